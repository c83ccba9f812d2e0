//! Puts a run together from its saved files, for an input that has no dumps.

use std::sync::Arc;

use super::checks::Checks;
use super::loaded::Loaded;
use super::options::{Detail, ReadOptions};
use super::saved_files::{self, Member};
use super::worker::Worker;
use crate::counters::{Counters, Interner, Tally};
use crate::diagnostics::{Diagnostic, Error, ErrorKind, Result, Severity, Topic};
use crate::layout::names::BenchRunnerName;
use crate::origin::Origin;
use crate::run::{Labels, Part, Run, merge_facts};
use crate::saved::{Parser, StatedLabels};
use crate::source::{Notes, Visited};
use crate::version::Version;
use crate::{key, limits};

pub fn assemble(name: &str, visited: Visited<Worker>, options: &ReadOptions) -> Result<Loaded> {
    let Visited { visitors: workers, mut notes, .. } = visited;
    let failed = |cause| Error::in_file(name, cause);
    let (mut keys, mut candidates, mut checks) = (None::<Interner>, Vec::new(), Checks::default());
    for mut worker in workers {
        let their_keys = match (worker.parser, &options.spare_parsers) {
            (Some(parser), Some(spares)) => Some(spares.end_run(parser).map_err(failed)?),
            (parser, _) => parser.map(Parser::into_keys),
        };
        match (&mut keys, their_keys) {
            (None, theirs) => keys = theirs,
            (Some(keys), Some(theirs)) => {
                let new_slots = keys.adopt(&theirs).map_err(failed)?;
                let files = worker.candidates.iter_mut().filter_map(|(_, file)| file.as_mut().ok());
                files.for_each(|file| file.renumber(&new_slots));
            }
            (Some(_), None) => {}
        }
        candidates.append(&mut worker.candidates);
        checks.absorb(worker.checks);
    }
    for (origin, cause) in notes.lost.drain(..) {
        checks.lost(&origin, cause);
    }
    let keys = Arc::new(keys.unwrap_or_default());
    let nothing = Counters::new(keys.clone(), Tally::default());
    let mut checked = checks.judge(&nothing);

    let members = saved_files::pick(name, candidates, &mut notes)?;
    if members.is_empty() {
        let may_be_empty = options.allows_empty && !notes.skipped_the_input();
        if checked.damaged.is_empty() && !may_be_empty {
            return Err(nothing_found(name, &notes));
        }
        let run = Run::new(name.to_owned(), nothing, Labels::built_in(Version::NEWEST));
        return Ok(Loaded { damaged: checked.damaged, ..Loaded::new(run, checked.diagnostics) });
    }
    limits::check_benchmarks(members.len() - 1).map_err(failed)?;
    let benchmark = own_benchmark(&members);
    let (run, mismatch) = add_up(name, members, keys, options)?;

    if let Some(mismatch) = mismatch.as_ref().filter(|mismatch| mismatch.severity() == Severity::Damage) {
        checked.damaged.push((Arc::new(Origin { name: mismatch.file().to_owned(), ..Origin::default() }), 1));
    }
    notes.forget_reports();
    let mut diagnostics: Vec<_> = notes.sentences().map(|note| Diagnostic::new(Severity::Note, name, note)).collect();
    diagnostics.extend(checked.diagnostics.into_iter().chain(mismatch));
    Ok(Loaded { was_saved: true, benchmark, damaged: checked.damaged, ..Loaded::new(run, diagnostics) })
}

/// For a benchmark's file that was given by itself.
fn own_benchmark(members: &[Member]) -> Option<String> {
    let [Member { origin, benchmark: None, file }] = members else { return None };
    file.benchmark.clone().or_else(|| Some(BenchRunnerName::parse(origin.last_name())?.benchmark?.to_owned()))
}

/// The total is the sum of the benchmarks' files. A total's file adds only its order of keys and its metadata.
fn add_up(
    name: &str,
    mut members: Vec<Member>,
    keys: Arc<Interner>,
    options: &ReadOptions,
) -> Result<(Run, Option<Diagnostic>)> {
    // bench_runner saves only the tables for a benchmark that left no dumps.
    if members.iter().any(|member| !member.file.total.tally.slots().is_empty()) {
        members.retain(|member| !member.file.total.tally.slots().is_empty());
    }
    let mut statements: Vec<(Arc<StatedLabels>, String)> = Vec::new();
    let mut run_facts = Vec::new();
    for Member { origin, file, benchmark } in &mut members {
        // Two that differ are enough to refuse, and a third allows for files from both a script and pystats.
        if statements.len() < 3 && statements.iter().all(|(known, _)| *known != file.labels) {
            statements.push((file.labels.clone(), origin.name.clone()));
        }
        let mut facts = file.total.facts.take_run_facts();
        if benchmark.is_some() {
            facts.counting.clear();
        }
        run_facts.push((origin.name.clone(), facts));
    }
    let mut facts = merge_facts(run_facts.iter().map(|(file, facts)| (&**file, facts))).map_err(|cause| {
        Error::in_file(name, format!("holds saved files of several runs, and {cause}")).of_kind(ErrorKind::Mismatch)
    })?;
    let named_version = BenchRunnerName::parse(members[0].origin.last_name()).and_then(|name| name.version);

    let mut members = members.into_iter().peekable();
    let saved_total = members.next_if(|member| member.benchmark.is_none());
    let mut benchmarks: Vec<(String, Part)> =
        members.filter_map(|member| Some((member.benchmark?, member.file.total))).collect();
    let mut total =
        Part::total(&keys, benchmarks.iter().map(|(_, part)| part)).map_err(|cause| Error::in_file(name, cause))?;

    let mut mismatch = None;
    if let Some(Member { origin, file, .. }) = saved_total {
        if benchmarks.is_empty() {
            (total, benchmarks) = (file.total, file.benchmarks);
        } else if let Some(entries) = total.tally.in_order_of(&file.total.tally)
            && (file.benchmarks.is_empty() || have_same_sums(&file.benchmarks, &benchmarks))
        {
            total.tally = Tally::of_one_file(&entries, total.tally.busy_processes());
        } else {
            let [saved, sum] = [file.total.tally, total.tally.clone()].map(|tally| Counters::new(keys.clone(), tally));
            mismatch = judge_mismatch(&saved, &sum, file.is_ours)
                .map(|(severity, cause)| Diagnostic::new(severity, &origin.name, cause).about(Topic::TotalMismatch));
        }
    }
    // A total's file repeats the counts of dumps that its benchmarks' files have.
    (facts.skipped_dumps, facts.damaged_files) = (run_facts[0].1.skipped_dumps, run_facts[0].1.damaged_files);
    total.facts = total.facts.with_run_facts(facts);
    if options.detail < Detail::Benchmarks {
        total.facts = total.facts.with_benchmarks(benchmarks.iter().map(|(name, part)| (&**name, &part.facts)));
        benchmarks.clear();
    }

    let mut run = Run::from_parts(name, Labels::built_in(Version::NEWEST), keys, total, benchmarks);
    run.relabel(labels(&run, &statements, named_version, options)?);
    Ok((run, mismatch))
}

fn have_same_sums(some: &[(String, Part)], others: &[(String, Part)]) -> bool {
    let is_same = |((name, part), (other_name, other)): (&(String, Part), &(String, Part))| {
        name == other_name && part.tally.in_order_of(&other.tally).is_some()
    };
    some.len() == others.len() && some.iter().zip(others).all(is_same)
}

/// What to say of a total that differs from the sum of the benchmarks' files.
fn judge_mismatch(saved: &Counters, sum: &Counters, is_ours: bool) -> Option<(Severity, String)> {
    const NOT_THE_SUM: &str = "this total is not the sum of the benchmarks' files beside it";
    let holds_them_all =
        sum.parsed().all(|counter| saved.position(counter.slot).map_or(0, |at| saved.tally().sum(at)) >= counter.sum);
    let extra_dumps = saved.count(key::FILE_COUNT).saturating_sub(sum.count(key::FILE_COUNT));
    if is_ours || !holds_them_all || extra_dumps == 0 {
        return Some((Severity::Damage, format!("{NOT_THE_SUM}, so some are missing or from another run")));
    }
    // bench_runner's total also has the dump of the script's own process, and those of benchmarks that failed.
    (extra_dumps > 1)
        .then(|| (Severity::Warning, format!("{NOT_THE_SUM}, but has {extra_dumps} dumps more; using their sum")))
}

/// The user's version goes first, then the file's own, then its name's if the keys allow that, then the keys'.
fn labels(
    run: &Run,
    statements: &[(Arc<StatedLabels>, String)],
    named: Option<Version>,
    options: &ReadOptions,
) -> Result<Labels> {
    let by_keys = || {
        let clues = run.clues();
        named.filter(|version| clues.allow(*version)).or(clues.version())
    };
    let stated = statements.iter().find_map(|(statement, _)| statement.python);
    let version = options.labels.python.or(stated).or_else(by_keys);
    let version = version.ok_or_else(|| Error::in_file(&run.name, "holds counters of different CPython versions"))?;

    let mut best: Option<(Labels, &str)> = None;
    for (statement, file) in statements {
        let labels = statement.labels(options.labels.python.or(statement.python).unwrap_or(version), run.counters());
        match &best {
            Some((known, other)) if !labels.outrank(known).ok_or_else(|| Labels::differ(file, other))? => {}
            _ => best = Some((labels, file)),
        }
    }
    Ok(best.map_or_else(|| Labels::built_in(version), |(labels, _)| labels))
}

fn nothing_found(input: &str, notes: &Notes) -> Error {
    const HOW: &str = "`pystats collect` runs benchmarks and saves their counts";
    let cause = match notes.skipped_files() {
        _ if notes.skipped_the_input() => "not a pystats dump, an archive of dumps, or saved JSON".to_owned(),
        Some(skipped) => format!("no pystats dumps found ({HOW}); {skipped}"),
        None => format!("no pystats dumps found; {HOW}"),
    };
    Error::in_file(input, cause).of_kind(ErrorKind::Empty)
}
