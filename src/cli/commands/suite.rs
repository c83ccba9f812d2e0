//! `pystats suite`: every report of a run, from one reading.

use std::path::PathBuf;

use clap::ValueHint;
use rayon::prelude::*;

use crate::cli::context::Context;
use crate::cli::incomplete;
use crate::cli::output::{self, Staged};
use crate::cli::suite_folder::{self, benchmark_stem};
use crate::collect::interrupt;
use crate::diagnostics::{Error, Result};
use crate::document::{Block, Cell, Document};
use crate::ingest::Detail;
use crate::render::markdown::{self, Dialect};
use crate::run::Run;
use crate::{page, saved, script_report};

const MAX_PREFIX_BYTES: usize = 200;

type Render<'a> = Box<dyn Fn() -> String + Sync + Send + 'a>;

/// Write the total report and one for each benchmark, in one pass
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  pystats suite dumps/ --out-dir results/\n  pystats suite dumps.zip --out-dir results/ --prefix nightly"
)]
pub struct Args {
    /// A run with one folder for each benchmark
    pub input: PathBuf,
    /// Where to write; it is made if need be
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out_dir: PathBuf,
    /// Name the files P-pystats… instead of pystats…
    #[arg(long, value_name = "P")]
    pub prefix: Option<String>,
}

pub fn run(context: &mut Context, Args { input, out_dir, prefix }: &Args) -> Result<()> {
    if context.flags.output.is_some() || context.flags.format.is_some() {
        return Err(Error::new("suite writes markdown, JSON and HTML into --out-dir, and takes no -o or --format"));
    }
    let stem = stem(prefix.as_deref().unwrap_or_default())?;
    let options = context.options(Detail::Spreads)?;
    let run = &context.load(input, &options)?.run;
    if run.benchmarks.is_empty() {
        context.note("this input has no folder for each benchmark, so only its total is written; `pystats collect` keeps benchmarks apart");
    }

    // The total goes into place first. It holds the whole run, so a reader can tell if the rest never followed.
    let mut files: Vec<(String, Render)> = vec![
        (format!("{stem}.json"), Box::new(|| saved::to_json(run))),
        (format!("{stem}.md"), Box::new(|| script_report::markdown(run, None))),
        (format!("{stem}.html"), Box::new(|| page::run(run))),
        ("index.md".to_owned(), Box::new(|| index(run, &stem))),
    ];
    for benchmark in &run.benchmarks {
        let stem = benchmark_stem(&stem, &benchmark.name);
        files.push((format!("{stem}.json"), Box::new(|| saved::benchmark_to_json(benchmark))));
        files.push((format!("{stem}.md"), Box::new(|| script_report::markdown(benchmark, None))));
    }
    let cannot_write = |error| output::cannot_write(&out_dir.display().to_string(), &error);
    // From here on, a signal must not leave unfinished files behind.
    interrupt::catch()?;
    let _in_use = suite_folder::enter(out_dir).map_err(cannot_write)?;
    let stage = |(name, render): &(String, Render)| {
        let path = out_dir.join(name);
        interrupt::check()?;
        context.refuse_to_replace_input(&path)?;
        suite_folder::refuse_to_replace_others(&path)?;
        output::stage_as(Some(&path), render(), &suite_folder::unfinished_prefix())
    };
    let staged: Vec<Result<Staged>> = files.par_iter().with_max_len(2).map(stage).collect();
    let staged = staged.into_iter().collect::<Result<_>>()?;
    let current = files.iter().map(|(name, _)| &**name).collect();
    suite_folder::remove_earlier_benchmarks(context, out_dir, &stem, &current).map_err(cannot_write)?;
    output::commit(staged)
}

/// Always ends in `pystats`, so that the directory reads back as a suite.
fn stem(prefix: &str) -> Result<String> {
    if prefix.contains(std::path::is_separator) {
        return Err(Error::new("--prefix is part of a file name, and cannot hold a folder"));
    }
    if prefix.len() > MAX_PREFIX_BYTES {
        return Err(Error::new(format!("--prefix is past the limit of {MAX_PREFIX_BYTES} bytes")));
    }
    if prefix.ends_with("pystats") {
        return Ok(prefix.to_owned());
    }
    let separator = if prefix.is_empty() || prefix.ends_with(['-', '_', '.']) { "" } else { "-" };
    Ok(format!("{prefix}{separator}pystats"))
}

fn index(run: &Run, stem: &str) -> String {
    let link = |label: &str, extension| Cell::Link(label.into(), format!("{stem}.{extension}"));
    let total = vec![
        Cell::text("All benchmarks: "),
        link("report", "md"),
        Cell::text(", "),
        link("page", "html"),
        Cell::text(", "),
        link("JSON", "json"),
    ];
    let benchmarks =
        page::benchmark_table(run, |name| Cell::Link(name.into(), format!("{}.md", benchmark_stem(stem, name))));
    let title = format!("pystats for CPython {}", run.version());
    let index = Document { title, blocks: vec![Block::Line(total), benchmarks] };
    markdown::render(&incomplete::document(index, run), Dialect::Plain)
}
