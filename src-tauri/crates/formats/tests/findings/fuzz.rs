//! Damaged files of every text form give rows or an error, and never a panic. `PROPTEST_CASES` sets how many are tried.

use probe_formats::{Folder, findings};
use probe_model::{Job, Row, Sink};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::OPTIONS;

const SEEDS: [(&str, &str); 5] = [
    (
        "bugs.csv",
        "Bugs\nbug_id;repo;file;line_start;description;fix_time\n1;r;.\\a.py;1,0;\"é \"\"x\"\"\nb\";Tue Mar 4 10:00:00 2025 +0100\n",
    ),
    ("bugs.tsv", "bug_id\trepo\tdescription\tfix_time\tfile\n1\tr\tsay \"it\t4 March 2025\tfile:///C:/a%20b.py\n"),
    (
        "bugs.jsonl",
        "{\"bug_id\": 1, \"repo\": \"r\", \"description\": \"\\u00e9\", \"line_end\": NaN, \"fix_time\": 1741082400, \"x\": [{}]}\n",
    ),
    (
        "bugs.json",
        "Here [it] is:\n```json\n{\"findings\": [{\"file\": \"/app/a.py\", \"line_start\": \"3\", \"description\": \"```\"}]}\n```\n",
    ),
    ("bugs.json", include_str!("two-tools.sarif")),
];
const TOKENS: [&str; 20] = [
    "\"",
    "\\",
    "\n",
    "\r",
    "\t",
    ",",
    ";",
    "[",
    "]",
    "{",
    "}",
    "```",
    "é",
    "🙂",
    "NaN",
    "-1",
    "99999999999999999999",
    "%",
    "../",
    "\0",
];

struct Nowhere;

impl Sink for Nowhere {
    fn columns(&mut self, _: &str, _: &[String]) -> std::io::Result<()> {
        Ok(())
    }

    fn push(&mut self, _: &str, _: Row) -> std::io::Result<()> {
        Ok(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(3000), rng_seed: prop::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_damage_makes_a_reader_panic((name, seed) in select(&SEEDS[..]), edits in prop::collection::vec((any::<Index>(), 0..6usize, select(&TOKENS[..])), 1..6)) {
        let mut bytes = seed.as_bytes().to_vec();
        for (place, removed, token) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), token.bytes());
        }
        if let Ok(found) = findings::read(&bytes, name, &OPTIONS) {
            let lines = |row: &Row| row.get("line_start")?.as_u64().zip(row.get("line_end")?.as_u64());
            prop_assert!(found.rows.iter().filter_map(lines).all(|(start, end)| start <= end));
        }
        let folder = Folder::embedded([(name.to_owned(), &*bytes.leak())].into_iter());
        if let Err(error) = probe_formats::import(&folder, &[], &mut Nowhere, &Job::default()) {
            prop_assert!(error.to_string().contains(name));
        }
    }
}
