//! Files that differ little from a model, against the plain path alone.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use pystats::unstable::{Counted, Summary, Vectors, Worker, reduce};

use crate::support::*;

type Outcome = (Vec<Option<Summary>>, Vec<Counted>);

/// In path order, and in pieces too short for a whole line, which leaves every line to the plain path.
fn on_the_plain_path(files: &[String]) -> Outcome {
    let mut worker = Worker::with_ranges(Vectors::Portable);
    let summaries = (0..).zip(files).map(|(number, file)| worker.scan_numbered(number, file.as_bytes().chunks(7)).ok());
    let summaries = summaries.collect();
    assert_eq!(worker.usage().near_copies, 0);
    (summaries, reduce(&[worker.finish()]).unwrap())
}

/// Each turn is a file's number and its worker's. Also returns how many files were near-copies.
fn in_turns(vectors: Vectors, files: &[String], turns: &[(usize, usize)]) -> (Outcome, u64) {
    let first = Worker::with_ranges(vectors);
    let mut workers = [first.fork(), first.fork(), first];
    let mut summaries: Vec<_> = files.iter().map(|_| None).collect();
    for &(file, worker) in turns {
        summaries[file] = workers[worker].scan_numbered(file as u64, [files[file].as_bytes()]).ok();
    }
    let near_copies = workers.iter().map(|worker| worker.usage().near_copies).sum();
    ((summaries, reduce(&workers.map(Worker::finish)).unwrap()), near_copies)
}

/// Reads the files in order on three workers in turn. Returns how many were near-copies.
fn check(vectors: Vectors, files: &[String]) -> u64 {
    let turns: Vec<_> = (0..files.len()).map(|file| (file, file % 3)).collect();
    let (outcome, near_copies) = in_turns(vectors, files, &turns);
    assert!(outcome == on_the_plain_path(files));
    near_copies
}

/// Gives another count to the last line that holds `key`.
fn with_count(dump: &str, key: &str, count: impl ToString) -> String {
    let at = dump.rfind(key).unwrap();
    let end = at + dump[at..].find(['\r', '\n']).unwrap();
    [dump[..end].trim_end_matches(|digit: char| digit.is_ascii_digit()), &count.to_string(), &dump[end..]].concat()
}

#[derive(Debug, Clone)]
enum Edit {
    Count(String),
    Byte(u8),
    MissingLine,
    AddedLine(&'static str),
    Cut,
    Hole(usize),
    CarriageReturn,
}

impl Edit {
    fn apply(&self, text: &mut String, place: Index) {
        let at = place.index(text.len().max(1));
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let Some(end) = text[at..].find('\n').map(|newline| at + newline) else { return };
        match self {
            Edit::Count(count) => {
                let line = text[start..end].trim_end_matches('\r');
                let head = line.trim_end_matches(|digit: char| digit.is_ascii_digit());
                text.replace_range(start + head.len()..start + line.len(), count);
            }
            Edit::Byte(byte) => text.replace_range(at..=at, &char::from(*byte).to_string()),
            Edit::MissingLine => text.replace_range(start..=end, ""),
            Edit::AddedLine(line) => text.insert_str(end + 1, line),
            Edit::Cut => text.truncate(at),
            Edit::Hole(length) => text.replace_range(at..text.len().min(at + length), ""),
            Edit::CarriageReturn => text.insert(end, '\r'),
        }
    }
}

fn edits() -> impl Strategy<Value = Vec<(Edit, Index)>> {
    let added =
        ["uop[_NEW].a : 5\n", "Frames pushed: 1\n", "Widgets: 3\n", "hello\n", "\n", "[10:00:00] Frames pushed: 2\n"];
    let edit = prop_oneof![
        30 => "0|[1-9][0-9]{0,9}".prop_map(Edit::Count),
        4 => "[0-9]{17,21}|0[0-9]||1 |1 2|-1|1\u{1b}\\[0m2".prop_map(Edit::Count),
        2 => (0..128u8).prop_map(Edit::Byte),
        1 => Just(Edit::MissingLine),
        2 => select(added.to_vec()).prop_map(Edit::AddedLine),
        1 => Just(Edit::Cut),
        1 => (1..5000usize).prop_map(Edit::Hole),
        1 => Just(Edit::CarriageReturn),
    ];
    prop::collection::vec((edit, any::<Index>()), 0..4)
}

pub fn any_edits_in_any_order_on_any_workers_read_as_on_the_plain_path(vectors: Vectors) {
    const FILES: usize = 6;
    let dumps = select([&REAL_DUMPS[..], &[DUMP_WITH_UOPS]].concat());
    let order = Just(Vec::from_iter(0..FILES)).prop_shuffle();
    let cases = (dumps, any::<bool>(), edits(), prop::collection::vec((edits(), 0..3usize), FILES), order);
    let near_copies = std::cell::Cell::new(0);
    let outcome = seeded_runner().run(&cases, |(dump, is_crlf, common_edits, files, order)| {
        let edited = |mut text: String, edits: &[(Edit, Index)]| {
            edits.iter().for_each(|(edit, place)| edit.apply(&mut text, *place));
            text
        };
        let original = edited(dump.replace('\n', if is_crlf { "\r\n" } else { "\n" }), &common_edits);
        let turns: Vec<_> = order.into_iter().map(|file| (file, files[file].1)).collect();
        let files: Vec<_> = files.iter().map(|(edits, _)| edited(original.clone(), edits)).collect();
        let (outcome, count) = in_turns(vectors, &files, &turns);
        near_copies.set(near_copies.get() + count);
        prop_assert!(outcome == on_the_plain_path(&files));
        Ok(())
    });
    outcome.unwrap();
    assert!(near_copies.get() > 0);
}

pub fn every_byte_of_a_model_is_compared(vectors: Vectors) {
    let lines: String = (0..68).map(|n| format!("uop[_{n}].a : {}\n", n * n * n)).collect();
    let mut near_copies = 0;
    for model in [lines.clone(), lines.replace('\n', "\r\n"), lines.replace('\n', " \n")] {
        for at in 1010..model.len() {
            let spliced = |text: &str, removed: usize| [&model[..at], text, &model[at + removed..]].concat();
            let copies = [spliced("7", 1), spliced("x", 1), spliced("\n", 1), spliced("7", 0), spliced("", 1)];
            near_copies += check(vectors, &[std::slice::from_ref(&model), &copies[..]].concat());
        }
    }
    assert!(near_copies > 0);
}

pub fn changed_counts_take_the_short_way_on_every_worker(vectors: Vectors) {
    for dump in REAL_DUMPS.into_iter().chain([DUMP_WITH_UOPS]) {
        for dump in [dump.to_owned(), dump.replace('\n', "\r\n")] {
            let copy = |count: u64| with_count(&with_count(&dump, "Frames pushed", count), ":", count / 2);
            assert_eq!(check(vectors, &[dump.clone(), copy(0), copy(7), dump.clone(), copy(10u64.pow(19) - 1)]), 4);
        }
    }
}

/// A counter after the closing line is one only if no program's output stands beside it.
pub fn a_dump_with_new_counters_takes_the_short_way(vectors: Vectors) {
    let dump = |count, end| REAL_DUMPS[3].replace("Frames pushed", &format!("Widgets: {count}\nFrames pushed")) + end;
    let files = [dump(1, "Gadgets: 1\n"), dump(22, "Gadgets: 2\n"), dump(0, "Gadgets: 3\nGoodbye\n"), dump(4, "")];
    assert_eq!(check(vectors, &files), 3);
}

pub fn a_changed_count_can_wake_an_idle_dump_or_unbalance_a_whole_one(vectors: Vectors) {
    let zeroed = |line: &str| if line.contains("specializable") { line.to_owned() } else { with_count(line, ":", 0) };
    let idle: String = REAL_DUMPS[3].split_inclusive('\n').map(zeroed).collect();
    let busy = with_count(&idle, "Object frees", 5);
    assert_eq!(check(vectors, &[idle.clone(), busy.clone()]), 1);
    assert_eq!(check(vectors, &[busy, idle]), 1);

    for key in ["opcode[LOAD_FAST].execution_count", "opcode[LOAD_FAST].pair_count", "Optimization uops executed"] {
        let files = [DUMP_WITH_UOPS.to_owned(), with_count(DUMP_WITH_UOPS, key, 1u64 << 50), DUMP_WITH_UOPS.to_owned()];
        assert_eq!(check(vectors, &files), 2);
        let is_damaged = |summary: Option<Summary>| summary.unwrap().damage.is_some();
        assert_eq!(Vec::from_iter(on_the_plain_path(&files).0.into_iter().map(is_damaged)), [false, true, false]);
    }
}

pub fn more_copies_than_one_tally_of_them_holds_add_up_past_64_bits(vectors: Vectors) {
    const FILES: u64 = 70_000;
    const LARGE: u64 = 9_000_000_000_000_000_000;
    let text = |last: u64| format!("{}uop[2].a:{last}\n", format!("uop[1].a:{LARGE}\n").repeat(40));
    let mut worker = Worker::new(vectors);
    (0..FILES).for_each(|last| _ = worker.scan([text(last).as_bytes()]).unwrap());
    assert_eq!(worker.usage().near_copies, FILES - 1);
    let sums: Vec<u128> = worker.take_sums().into_iter().map(|(_, sum)| sum).collect();
    assert_eq!(sums, [40 * u128::from(FILES) * u128::from(LARGE), (0..FILES).sum::<u64>().into()]);
}

/// More benchmarks than there is room for, each in a folder of its own.
pub fn models_for_which_there_is_no_shared_room_lose_no_count(vectors: Vectors) {
    const BENCHMARKS: u64 = 100;
    let lines: String = (0..1500).map(|n| format!("uop[_{n:080}].a : {n}\n")).collect();
    let file = |number: u64| format!("uop[_A].a : {}\n{lines}uop[_B].a : {number}\n", number / 4);
    let near_copies = check(vectors, &Vec::from_iter((0..4 * BENCHMARKS).map(file)));
    assert!(near_copies < 3 * BENCHMARKS);

    let mut worker = Worker::new(vectors);
    (0..4 * BENCHMARKS).for_each(|number| _ = worker.scan([file(number).as_bytes()]).unwrap());
    assert!(worker.usage().near_copies > 2 * BENCHMARKS);
    assert_eq!(worker.take_sums(), naive(&String::from_iter((0..4 * BENCHMARKS).map(file))));
}

pub fn workers_that_learn_at_the_same_time_agree_with_one(vectors: Vectors) {
    const WORKERS: usize = 8;
    let dumps = [REAL_DUMPS[2], DUMP_WITH_UOPS];
    let files: Vec<_> = (0..48).map(|number| with_count(dumps[number / 3 % 2], "Frames pushed", number)).collect();
    let expected = on_the_plain_path(&files).1;
    for _ in 0..10 {
        let first = Worker::with_ranges(vectors);
        let work = |share: usize| {
            let mut worker = first.fork();
            for (number, file) in (0..).zip(&files).skip(share).step_by(WORKERS) {
                worker.scan_numbered(number, [file.as_bytes()]).unwrap();
            }
            worker.finish()
        };
        let workers = std::thread::scope(|scope| {
            let threads: [_; WORKERS] = std::array::from_fn(|share| scope.spawn(move || work(share)));
            threads.map(|thread| thread.join().unwrap())
        });
        assert!(reduce(&workers).unwrap() == expected);
    }
}
