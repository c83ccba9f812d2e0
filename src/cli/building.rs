//! The options that `ab` and `bisect` share.

use std::path::PathBuf;

use clap::ValueHint;

use super::commands::collect::CollectOptions;
use super::context::Context;
use crate::collect::{Observer, interrupt};
use crate::diagnostics::{Error, Result};
use crate::revisions::{Cache, Measurer, Recipe, Repository};

/// Between them these keep every family of instructions and the garbage collector busy, and need no package besides pyperformance.
const DEFAULT_BENCHMARKS: [&str; 6] = ["float", "generators", "json_dumps", "nbody", "regex_compile", "richards_super"];

#[derive(clap::Args)]
pub struct BuildOptions {
    /// The git checkout of CPython, which is only read
    #[arg(long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub repo: PathBuf,
    /// Arguments for configure besides --enable-pystats, quoted as in a shell
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true)]
    configure: Vec<String>,
}

impl BuildOptions {
    pub fn open(&self, context: &Context) -> Result<(Repository, Cache)> {
        if cfg!(windows) {
            return Err(Error::new("ab and bisect build with configure and make, so on Windows they need WSL"));
        }
        let flags = context.flags;
        if flags.cpython.is_some() || flags.base_cpython.is_some() || flags.python.is_some() {
            return Err(Error::new(
                "each build's own source names its opcodes, so --cpython, --base-cpython and --python do not apply; \
                 --repo names the checkout",
            ));
        }
        interrupt::catch()?;
        Ok((Repository::open(&self.repo)?, Cache::open()?))
    }

    pub fn measurer<'a>(
        &self,
        (repository, cache): &'a (Repository, Cache),
        mut options: CollectOptions,
        context: &mut Context,
        observer: &'a dyn Observer,
    ) -> Result<Measurer<'a>> {
        let mut arguments = Vec::new();
        for text in &self.configure {
            let unclosed = || Error::new(format!("--configure {text}: a quote is not closed"));
            arguments.extend(shlex::split(text).ok_or_else(unclosed)?);
        }
        if !options.names_benchmarks() {
            options.pyperformance = DEFAULT_BENCHMARKS.map(str::to_owned).into();
        }
        let plan = options.plan(&cache.active_build().join("python"), context, observer)?;
        // Minutes of building must not end on an output file that cannot be written.
        drop(context.stage(context.flags.output.as_deref(), String::new())?);
        Ok(Measurer { repository, cache, recipe: Recipe::new(arguments, plan.jobs), plan, observer })
    }
}
