use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::scan::Vectors;

/// The last is longer than the fast path compares at once.
const KNOWN: [&str; 3] = ["a", "ab", "opcode[CALL_METHOD_DESCRIPTOR_FAST_WITH_KEYWORDS].pair_count[POP_TOP]"];

#[derive(Default, PartialEq, Debug)]
struct Recorded(Vec<(String, String)>);

impl Receiver for Recorded {
    fn known_counter(&self, key: &[u8]) -> Option<Slot> {
        (0..).zip(KNOWN).find_map(|(slot, known)| (known.as_bytes() == key).then_some(slot))
    }

    fn counts(&mut self, slots: &[Slot], counts: &[u64]) -> bool {
        self.0.extend(slots.iter().zip(counts).map(|(slot, count)| (KNOWN[*slot as usize].into(), count.to_string())));
        true
    }

    fn earlier_value(&self, _: &str) -> Option<&str> {
        Some("[1]")
    }

    fn entry(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.0.push((key.to_owned(), value.to_owned()));
        Ok(())
    }
}

/// Objects that are valid or nearly so.
fn object() -> impl Strategy<Value = String> {
    let space = prop::sample::select(&["", "", "", " ", " ", " ", " ", "\r\n\t", "\n  ", "\n  ", "\x0c"][..]);
    let key =
        prop::sample::select(&["a", "a", "a", "a", "ab", "", "é", "b: 1, ", "\\u0061", "a\\\"", "a\\\\", "a\t"][..]);
    let odd = prop::sample::select(
        &[
            "0",
            "00",
            "01",
            "-1",
            "1.5",
            "1e3",
            "1 2",
            "1x",
            "[1]",
            "[1]]",
            "[1, {\"}\": 2}]",
            "\"a\"",
            "null",
            "nullx",
            "",
        ][..],
    );
    let value = prop_oneof![3 => "[1-9][0-9]{0,22}", 1 => odd.prop_map(str::to_owned)];
    let entry = ([space.clone(), space.clone(), space.clone(), space], key, value)
        .prop_map(|([one, two, three, four], key, value)| format!("{one}\"{key}\"{two}:{three}{value}{four}"));
    let end = prop::sample::select(&["}", "}", "}", "}", "}\n", ",}", "", "}}", "} 1"][..]);
    (prop::collection::vec(entry, 0..4), end).prop_map(|(entries, end)| format!("{{{}{end}", entries.join(",")))
}

/// Objects with a counter on each line, and now and then a line that is nearly one.
fn object_in_lines() -> impl Strategy<Value = String> {
    let key = || prop::sample::select(&[KNOWN[0], KNOWN[1], KNOWN[2], "new"][..]);
    let usual = (key(), "0|[1-9][0-9]{0,20}").prop_map(|(key, count)| format!("  \"{key}\": {count},\n"));
    let odd = (key(), "0{0,17}[0-9]{0,3}|-1|1\\.5|\\{\n  \"a\": 1,\n  \"ab\": 2\n\\}", "[,\r 1]{0,2}\n?")
        .prop_map(|(key, value, end)| format!("  \"{key}\": {value}{end}"));
    let end = prop::sample::select(&["  \"a\": 1\n}", "  \"a\": 1\n}\n", "  \"a\": [1]}", "}", ""][..]);
    (prop::collection::vec(prop_oneof![20 => usual, 1 => odd], 0..40), end)
        .prop_map(|(lines, end)| format!("{{\n{}{end}", lines.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn plain_reading_takes_only_valid_json_and_reads_it_as_serde_does(json in object()) {
        let (mut plain, mut any) = (Recorded::default(), Recorded::default());
        let is_valid = read_any(json.as_bytes(), &mut any).is_ok();
        let is_plain = !any.0.is_empty() && !json.contains(['\\', '.', 'e']);
        if read_plain(json.as_bytes(), None, &mut plain).is_some() {
            prop_assert!(is_valid);
            prop_assert_eq!(plain, any);
        } else {
            prop_assert!(!(is_valid && is_plain));
        }
    }

    #[test]
    fn each_fast_path_reads_lines_as_the_plain_one_does(json in object_in_lines(), other in object_in_lines()) {
        let read = |json: &str, reader: Option<&mut LineReader>| {
            let mut entries = Recorded::default();
            read_plain(json.as_bytes(), reader, &mut entries).map(|()| entries)
        };
        for vectors in Vectors::ALL.into_iter().filter(|vectors| vectors.is_available()) {
            let mut reader = LineReader::new(vectors);
            // Each reading learns heads, and where the next file's counters may end.
            for json in [&json, &json, &other, &json] {
                prop_assert_eq!(read(json, Some(&mut reader)), read(json, None));
            }
        }
    }
}
