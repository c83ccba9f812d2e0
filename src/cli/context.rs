//! What all commands share: reading inputs as the flags say, and writing results without harming them.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::args::{Format, IoMode, Shared};
use super::{console, output};
use crate::api::Reader;
use crate::compare::BenchmarkFilter;
use crate::diagnostics::{Diagnostic, Error, Result};
use crate::ingest::{self, Detail, Loaded, ReadOptions, Sampling};
use crate::layout::steps::Holds;
use crate::source::{self, Io};

pub struct Context<'a> {
    pub flags: &'a Shared,
    pub benchmarks: BenchmarkFilter,
    /// Each input's real path, and whether saved JSON in it is part of the run.
    inputs: Vec<(PathBuf, bool)>,
}

impl<'a> Context<'a> {
    pub fn new(flags: &'a Shared) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = flags.jobs.map_or_else(cores, usize::from).min(source::max_workers());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
        pool.map_err(|error| Error::new(format!("cannot start {threads} workers: {error}; try a lower --jobs")))?;
        Ok(Self {
            flags,
            benchmarks: BenchmarkFilter::new(&flags.benchmark, &flags.exclude_benchmark),
            inputs: Vec::new(),
        })
    }

    /// The format asked for, or else the one that the output's extension suggests, or else the first allowed.
    pub fn format(&self, allowed: &[Format]) -> Result<Format> {
        let extension = self.flags.output.as_deref().and_then(Path::extension).and_then(|extension| extension.to_str());
        let implied = extension
            .and_then(|extension| Format::from_str(if extension == "htm" { "html" } else { extension }, true).ok());
        match self.flags.format.or(implied) {
            None => Ok(allowed[0]),
            Some(format) if allowed.contains(&format) => Ok(format),
            Some(_) => {
                let names: Vec<String> = allowed
                    .iter()
                    .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
                    .collect();
                Err(Error::new(format!("this command's formats are {}; pick one with --format", names.join(", "))))
            }
        }
    }

    pub fn options(&self, detail: Detail) -> Result<ReadOptions> {
        if self.flags.base_cpython.is_some() {
            return Err(Error::new("--base-cpython needs a comparison of two inputs"));
        }
        self.options_with(detail, None)
    }

    /// The flags, resolved by the library's own reader.
    fn options_with(&self, detail: Detail, checkout: Option<&Path>) -> Result<ReadOptions> {
        let mut reader = Reader::new().io(match self.flags.io {
            IoMode::Auto => Io::Auto,
            IoMode::Mmap => Io::Mmap,
            IoMode::Read => Io::Read,
        });
        reader = reader.skip_damaged(self.flags.skip_damaged).strict(self.flags.strict);
        if let Some(depth) = self.flags.benchmark_depth {
            reader = reader.benchmark_depth(depth);
        }
        if let Some(version) = self.flags.python {
            reader = reader.python(version);
        }
        let from_environment = std::env::var_os("PYSTATS_CPYTHON").filter(|path| !path.is_empty()).map(PathBuf::from);
        if let Some(checkout) = checkout.or(self.flags.cpython.as_deref()).or(from_environment.as_deref()) {
            reader = reader.cpython(checkout);
        }
        Ok(ReadOptions { detail, ..reader.resolve()? })
    }

    pub fn load(&mut self, path: &Path, options: &ReadOptions) -> Result<Loaded> {
        let mut loaded = self.read(path, options)?;
        self.pick_benchmarks(std::slice::from_mut(&mut loaded), options.detail)?;
        self.protect(path, loaded.was_saved);
        self.report(&loaded.diagnostics_with_omissions());
        Ok(loaded)
    }

    pub fn load_pair(&mut self, base: &Path, head: &Path, detail: Detail) -> Result<[Loaded; 2]> {
        self.load_pair_with(base, head, detail, Sampling::default())
    }

    pub fn load_pair_with(
        &mut self,
        base: &Path,
        head: &Path,
        detail: Detail,
        sampling: Sampling,
    ) -> Result<[Loaded; 2]> {
        if [base, head] == [Path::new(source::STDIN); 2] {
            return Err(Error::new("standard input can be only one of the inputs"));
        }
        let head_options = self.options_with(detail, None)?;
        let base_options = match &self.flags.base_cpython {
            Some(checkout) => self.options_with(detail, Some(checkout))?,
            None => head_options.clone(),
        };
        let mut load = |path: &Path, options: &ReadOptions| {
            let options = &ReadOptions { sampling, ..options.clone() };
            let loaded = self.read(path, options)?;
            // No omissions: bench_runner merges a comparison's stderr into its report, which says those itself.
            self.accept(&[path], &loaded);
            Ok::<_, Error>(loaded)
        };
        let mut pair = [load(base, &base_options)?, load(head, &head_options)?];
        self.pick_benchmarks(&mut pair, detail)?;
        Ok(pair)
    }

    /// Adds shards up.
    pub fn load_sum(&mut self, inputs: &[PathBuf], options: &ReadOptions, is_partial: bool) -> Result<Loaded> {
        let progress = (!self.flags.quiet).then_some(&*options.progress);
        let mut sum = console::with_progress(progress, || {
            ingest::load_sum(inputs, options, is_partial, |files, shard| self.accept(files, shard))
        })?;
        self.pick_benchmarks(std::slice::from_mut(&mut sum), options.detail)?;
        self.report(&sum.diagnostics_with_omissions());
        Ok(sum)
    }

    /// Benchmarks can be picked only if they are kept apart, whatever detail the command needs.
    fn read(&self, path: &Path, options: &ReadOptions) -> Result<Loaded> {
        let detail = if self.benchmarks.keeps_all() { options.detail } else { options.detail.max(Detail::Benchmarks) };
        self.watching(options, || ingest::load(path, &ReadOptions { detail, ..options.clone() }))
    }

    fn pick_benchmarks(&self, inputs: &mut [Loaded], detail: Detail) -> Result<()> {
        if self.benchmarks.keeps_all() {
            return Ok(());
        }
        for loaded in &mut *inputs {
            self.benchmarks.apply(loaded)?;
            if detail < Detail::Benchmarks {
                loaded.run.facts = loaded.run.facts_of_total();
                loaded.run.benchmarks.clear();
            }
        }
        self.benchmarks.check()?;
        match inputs.iter().find(|loaded| loaded.run.is_empty()) {
            Some(empty) => Err(Error::in_file(&empty.run.name, "it has none of the chosen benchmarks")),
            None => Ok(()),
        }
    }

    pub fn watching<T>(&self, options: &ReadOptions, work: impl FnOnce() -> T) -> T {
        console::with_progress((!self.flags.quiet).then_some(&options.progress), work)
    }

    fn accept(&mut self, paths: &[impl AsRef<Path>], loaded: &Loaded) {
        for path in paths {
            self.protect(path.as_ref(), loaded.was_saved);
        }
        self.report(&loaded.diagnostics);
    }

    pub fn report(&self, diagnostics: &[Diagnostic]) {
        if !self.flags.quiet {
            console::report(diagnostics);
        }
    }

    pub fn note(&self, message: impl std::fmt::Display) {
        if !self.flags.quiet {
            console::say("note", message);
        }
    }

    /// Keeps later output from replacing this input.
    pub fn protect(&mut self, path: &Path, reads_json: bool) {
        self.inputs.extend(path.canonicalize().map(|path| (path, reads_json)));
    }

    pub fn stage(&self, path: Option<&Path>, text: String) -> Result<output::Staged> {
        path.map_or(Ok(()), |path| self.refuse_to_replace_input(path))?;
        output::stage(path, text)
    }

    pub fn refuse_to_replace_input(&self, path: &Path) -> Result<()> {
        if !output::is_stdout(path) && self.is_input(path) {
            return Err(Error::in_file(path.display(), "this is one of the inputs, and will not be overwritten"));
        }
        Ok(())
    }

    /// An earlier report that lies among dumps is no input, and may be replaced.
    pub fn is_input(&self, path: &Path) -> bool {
        let Some(path) = path.canonicalize().ok().filter(|path| path.is_file()) else { return false };
        self.inputs.iter().filter(|(input, _)| path.starts_with(input)).any(|(input, reads_json)| {
            match ingest::holds(&path) {
                _ if *input == path => true,
                Holds::SavedRun => *reads_json,
                holds => holds != Holds::Nothing,
            }
        })
    }

    /// Writes the result, and perhaps a second file, both or neither.
    pub fn emit(&self, result: String, extra: Option<(&Path, String)>) -> Result<()> {
        let main_path = self.flags.output.as_deref();
        if let (Some((path, _)), Some(main_path)) = (&extra, main_path)
            && output::is_same_file(path, main_path)
        {
            return Err(Error::in_file(path.display(), "named for two different outputs"));
        }
        let extra = extra.map(|(path, text)| self.stage(Some(path), text)).transpose()?;
        output::commit(extra.into_iter().chain([self.stage(main_path, result)?]).collect())
    }
}
