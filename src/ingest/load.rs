//! Reads one input, and deals with its damage as the options say.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::left_out::LeftOut;
use super::loaded::Loaded;
use super::options::{OnDamage, ReadOptions};
use super::samples::{self, Sampler};
use super::shared_scan::SharedScan;
use super::worker::Worker;
use super::{dumps, saved_run};
use crate::diagnostics::{Diagnostic, Error, Result, Severity, counted, first_few};
use crate::source::{self, Input, Source};

/// Reads a folder, a file, an archive, or standard input.
pub fn load(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    load_input(Input::Path(path), &source::input_name(path), options)
}

/// Reads `files` as if they were all that a folder called `name` holds.
pub fn load_files(name: &str, files: &[PathBuf], options: &ReadOptions) -> Result<Loaded> {
    load_input(Input::Files(files), name, options)
}

pub fn load_input(input: Input, name: &str, options: &ReadOptions) -> Result<Loaded> {
    let mut loaded = without_damage(input, name, options)?;
    loaded.diagnostics.extend(loaded.samples.check(name, options.on_damage)?);
    if options.on_damage == OnDamage::Strict {
        loaded.require_no_doubt()?;
    }
    if !options.allows_empty {
        loaded.require_counts()?;
    }
    let run = &mut loaded.run;
    let wrong_checkout = options.labels.apply_checkout(run);
    // bench_runner names its one checkout even when it compares saved runs of other versions.
    loaded.diagnostics.extend(wrong_checkout.filter(|_| !loaded.was_saved && !run.is_empty()));
    loaded.diagnostics.extend(run.misfit_warning());
    loaded.diagnostics.sort_by_key(Diagnostic::severity);
    Ok(loaded)
}

fn without_damage(input: Input, name: &str, options: &ReadOptions) -> Result<Loaded> {
    let mut source = Source::new(input, name, options.source());
    let (mut left_out, mut damage) = (Arc::new(LeftOut::default()), Vec::new());
    loop {
        // The last reading's run took its keys, and its workers may not have been freed yet.
        let shared = Arc::new(SharedScan::default());
        let visited =
            source.visit(|| Sampler::new(Worker::new(options, shared.clone(), left_out.clone()), options.sampling))?;
        let (visited, samples, skipped) = samples::separate(visited);
        let has_dumps = |worker: &Worker| worker.has_dumps() || !worker.manifests.is_empty();
        let mut loaded = if !left_out.dumps.is_empty() || visited.visitors.iter().any(has_dumps) {
            dumps::sum(name, visited, &left_out, options)?
        } else {
            saved_run::assemble(name, visited, options)?
        };
        loaded.samples = samples;
        loaded.diagnostics.extend(skipped.map(|note| Diagnostic::new(Severity::Note, name, note)));
        let found = Vec::from_iter(loaded.diagnostics.extract_if(.., |found| found.severity() == Severity::Damage));
        if loaded.damaged.is_empty() {
            loaded.diagnostics.append(&mut damage);
            return Ok(loaded);
        }
        // Later readings find the same damage again, dump by dump.
        damage.extend(found.into_iter().filter(|_| !left_out.is_damaged(&loaded.damaged[0].0)));
        if options.on_damage != OnDamage::Skip {
            let files = first_few(loaded.damaged.iter().map(|(file, _)| file.last_name()), 3);
            let advice =
                if options.on_damage == OnDamage::Strict { "--strict refuses" } else { "--skip-damaged leaves out" };
            let cause = format!("{} ({files}), which {advice}", counted(loaded.damaged.len(), "damaged file"));
            return Err(Error::in_file(name, cause).damaged(damage));
        }
        let damaged = std::mem::take(&mut loaded.damaged);
        // Nothing of a damaged saved file was counted.
        if loaded.was_saved {
            loaded.run.facts.skipped_dumps += damaged.iter().map(|(_, dumps)| dumps).sum::<u64>();
            loaded.diagnostics.append(&mut damage);
            return Ok(loaded);
        }
        source.keep_files_whole();
        damaged.into_iter().for_each(|(file, dumps)| Arc::make_mut(&mut left_out).add(file, dumps));
    }
}
