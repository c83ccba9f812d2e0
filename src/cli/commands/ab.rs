//! `pystats ab`.

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::changes::{FORMATS, summarize};
use super::collect::{CollectOptions, Terminal};
use crate::cli::building::BuildOptions;
use crate::cli::context::Context;
use crate::cli::gate::{GateArgs, conclude};
use crate::cli::{Status, output};
use crate::collect::Observer;
use crate::compare::Comparison;
use crate::diagnostics::{Error, Result};
use crate::revisions::{Cache, Repository, Revision, Role};
use crate::saved;

const SAVED_RUNS: [&str; 2] = ["base.json", "head.json"];

/// Build two revisions of CPython, count both, and fail on a regression
///
/// BASE is by default the merge base of HEAD with main, and HEAD the working tree, with its uncommitted changes and
/// new files. Builds and runs are cached, and the checkout is never changed.
#[derive(clap::Args)]
#[command(
    override_usage = "pystats ab [OPTIONS] [BASE [HEAD]] [SCRIPT]... [-- <ARGUMENT>...]",
    after_help = "\
Formats: markdown, table, json, html.

Examples:
  pystats ab --pyperformance nbody,richards
  pystats ab v3.13.4 HEAD bench.py --repo ~/cpython
  pystats ab HEAD^1 HEAD --configure=--enable-experimental-jit=interpreter --save runs/"
)]
pub struct Args {
    #[command(flatten)]
    build: BuildOptions,
    /// Keep both runs in DIR, as base.json and head.json
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    save: Option<PathBuf>,
    /// Delete the cached builds and runs, and do nothing else
    #[arg(long)]
    clear_cache: bool,
    #[command(flatten)]
    collect: CollectOptions,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(context: &mut Context, args: &Args) -> Result<Status> {
    let terminal = Terminal::new(context.flags.quiet);
    if args.clear_cache {
        let freed = Cache::open()?.lock(&terminal)?.clear()?;
        context.note(format!("deleted {} MB of builds and runs", freed / 1_000_000));
        return Ok(Status::Done);
    }
    let format = context.format(&FORMATS)?;
    let opened @ (repository, cache) = &args.build.open(context)?;
    let mut options = args.collect.clone();
    let mut named = take_revisions(&mut options.scripts, repository, &args.build.repo)?.into_iter();
    let base = named.next().map_or_else(|| repository.fork_point(), Ok)?;
    let head = named.next().map_or_else(|| repository.working_tree(&cache.home), Ok)?;
    let measurer = args.build.measurer(opened, options, context, &terminal)?;
    let saved_files = args.save.as_deref().map(|folder| prepare_to_save(folder, context)).transpose()?;

    terminal.note(&format!("comparing {} with {}", head.title(), base.title()));
    if let Some(doubt) = repository.doubt(&base, &head)? {
        terminal.warn(&doubt);
    }
    let gate = args.gate.gate();
    let measured = measurer.pair(&base, &head, Role::Head).and_then(|mut runs| {
        let verdict = gate.check(&Comparison::new(&runs[0], &runs[1]))?;
        measurer.add_functions([&base, &head], &mut runs, &verdict.failures)?;
        Ok(runs)
    });
    terminal.finish();
    let runs = measured?;
    context.benchmarks.check()?;

    let (text, changes) = summarize(&runs[0], &runs[1], Some(&gate), format)?;
    let mut staged = vec![context.stage(context.flags.output.as_deref(), text)?];
    for (file, run) in saved_files.iter().flatten().zip(&runs) {
        staged.push(context.stage(Some(file), saved::to_json(run))?);
    }
    output::commit(staged)?;
    Ok(changes.check.map_or(Status::Done, |verdict| conclude(context, &verdict)))
}

/// Takes up to two revisions off the front of the scripts. As in git, a word that could be either is refused.
fn take_revisions(words: &mut Vec<PathBuf>, repository: &Repository, folder: &Path) -> Result<Vec<Revision>> {
    let mut revisions = Vec::new();
    while let Some(word) = words.first().filter(|_| revisions.len() < 2) {
        let name = word.to_string_lossy();
        // A folder is a script only if Python can run it.
        let is_script = word.is_file() || word.join("__main__.py").is_file();
        match (is_script, repository.find(&name)) {
            (true, None) => break,
            (true, Some(commit)) => {
                let advice = format!("write ./{name} for the script, or {commit} for the commit");
                return Err(Error::new(format!(
                    "{name} is both a script and a commit of {}; {advice}",
                    folder.display()
                )));
            }
            (false, _) => {
                let revision = repository.revision(&name);
                revisions.push(revision.map_err(|error| Error::new(format!("{error}, and there is no such script")))?);
            }
        }
        words.remove(0);
    }
    Ok(revisions)
}

/// Finds out before the builds whether the runs can be saved.
fn prepare_to_save(folder: &Path, context: &Context) -> Result<[PathBuf; 2]> {
    std::fs::create_dir_all(folder).map_err(|error| output::cannot_write(&folder.display().to_string(), &error))?;
    let files = SAVED_RUNS.map(|name| folder.join(name));
    for file in &files {
        if context.flags.output.as_deref().is_some_and(|output| output::is_same_file(file, output)) {
            return Err(Error::in_file(file.display(), "named for two different outputs"));
        }
        drop(context.stage(Some(file), String::new())?);
    }
    Ok(files)
}
