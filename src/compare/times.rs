//! pyperf's timings beside the counts: which go with which benchmark, and how they changed.

use indexmap::{IndexMap, IndexSet};

use crate::ingest::MeasurementFile;
use crate::layout::names::BenchRunnerName;
use crate::measurements::{Sample, pyperf};
use crate::number::median;

/// Which benchmark was timed, and where.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Timed {
    /// Empty if neither the file nor its name says.
    pub machine: String,
    /// Tells two builds of one commit apart.
    pub variant: String,
    /// pyperf's name for it.
    pub benchmark: String,
}

impl Timed {
    /// The samples of one input's files, a benchmark and a metric at a time. Folders that time the same benchmark
    /// are variants, in place of the input's own.
    pub fn samples<'a>(variant: &str, files: &'a [MeasurementFile]) -> Vec<(Self, &'a [Sample])> {
        let benchmarks = |file: &'a MeasurementFile| {
            file.found.samples.chunk_by(|one, next| (&one.part, &one.metric) == (&next.part, &next.metric))
        };
        let mut folders = IndexMap::<&str, IndexSet<&str>>::new();
        for file in files {
            benchmarks(file).for_each(|samples| _ = folders.entry(&samples[0].part).or_default().insert(&file.folder));
        }
        let mut all = Vec::new();
        for file in files {
            let machine = Self::machine_of(file);
            for samples in benchmarks(file) {
                let benchmark = samples[0].part.clone();
                let is_folder_telling = folders[&*benchmark].len() > 1 && !file.folder.is_empty();
                let variant = if is_folder_telling { &file.folder } else { variant }.to_owned();
                all.push((Self { machine: machine.clone(), variant, benchmark }, samples));
            }
        }
        all
    }

    /// bench_runner's name for the machine, and then its host name.
    fn machine_of(file: &MeasurementFile) -> String {
        let runner =
            BenchRunnerName::parse(file.origin.last_name()).map(|name| format!("{}-{}", name.runner, name.machine));
        Vec::from_iter(runner.into_iter().chain(file.found.host.clone())).join("/")
    }

    /// The benchmark of a run whose counts this time goes with: that of the same name, or else its script.
    pub fn counted_as(&self, is_counted: impl Fn(&str) -> bool) -> Option<&str> {
        [Some(&*self.benchmark), pyperf::script_of(&self.benchmark)].into_iter().flatten().find(|name| is_counted(name))
    }
}

/// The mean time of each benchmark in one run, in seconds.
#[derive(Default)]
pub struct Times(pub IndexMap<Timed, f64>);

impl Times {
    pub fn of(files: &[MeasurementFile]) -> Self {
        let mut sums = IndexMap::<Timed, (f64, f64)>::new();
        for (timed, samples) in Timed::samples("", files) {
            let (sum, weights) = sums.entry(timed).or_default();
            for sample in samples.iter().filter(|sample| sample.metric == pyperf::TIME) {
                *sum += sample.value.unwrap_or(0.0) * sample.weight as f64;
                *weights += sample.value.map_or(0.0, |_| sample.weight as f64);
            }
        }
        let means = sums.into_iter().map(|(timed, (sum, weights))| (timed, sum / weights));
        Self(means.filter(|(_, mean)| mean.is_normal()).collect())
    }

    /// The geometric mean of the changes in the benchmarks that are `wanted`, as a fraction. Each side's runs are
    /// given from the nearest to the change on, and only those of one machine count.
    pub fn change(sides: [&[&Self]; 2], wanted: impl Fn(&Timed) -> bool) -> Option<f64> {
        let level = |runs: &[&Self], timed: &Timed| {
            let times: Vec<f64> = runs.iter().filter_map(|run| run.0.get(timed).copied()).collect();
            // One bad night cannot move the median of three, but would move that of two.
            if times.len() < 3 { times.first().copied() } else { Some(median(times)) }
        };
        let timed: IndexSet<&Timed> =
            sides[1].iter().flat_map(|run| run.0.keys()).filter(|timed| wanted(timed)).collect();
        let ratios =
            timed.into_iter().filter_map(|timed| Some((timed, level(sides[1], timed)? / level(sides[0], timed)?)));
        let ratios: Vec<(&Timed, f64)> = ratios.collect();
        let machine = &ratios.first()?.0.machine;
        let logs: Vec<f64> =
            ratios.iter().filter(|(timed, _)| timed.machine == *machine).map(|(_, ratio)| ratio.ln()).collect();
        Some((logs.iter().sum::<f64>() / logs.len() as f64).exp_m1())
    }
}
