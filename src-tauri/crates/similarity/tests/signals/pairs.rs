use std::collections::{BTreeMap, BTreeSet, HashMap};

use probe_similarity::{Error, Filter, Pair, Record, Signals};

use crate::{all_signals, described, embedded, with_model, without_model};

type Row = HashMap<String, String>;

fn fixture(name: &str) -> Vec<Row> {
    let path = format!("{}/../../../tests/fixtures/signals/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

fn records<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Record<'a>> {
    let record = |row: &'a Row| Record {
        file: &row["file"],
        line_start: row["line_start"].parse().unwrap_or(0),
        line_end: row["line_end"].parse().unwrap_or(0),
        title: &row["title"],
        description: &row["description"],
        code_snippet: &row["code_snippet"],
    };
    rows.into_iter().map(record).collect()
}

/// `expected.csv` comes from an independent implementation in Python, on ONNX Runtime and SciPy.
fn expected() -> BTreeMap<(String, String), Signals> {
    let signals = |row: &Row| Signals::from_values(Signals::NAMES.map(|name| row[name].parse().unwrap()));
    fixture("expected").iter().map(|row| ((row["finding_id"].clone(), row["bug_id"].clone()), signals(row))).collect()
}

#[test]
fn in_the_fixture_each_signal_alone_admits_a_pair() {
    let expected = expected();
    for (signal, name) in Signals::NAMES.iter().enumerate() {
        let id = name.replace("_overlap", "s").replace('_', "-");
        let values = expected[&(format!("f-{id}"), format!("b-{id}"))].values();
        let reached: Vec<usize> = (0..6).filter(|&at| values[at] >= Signals::PAPER.values()[at]).collect();
        assert_eq!(reached, [signal], "{name}");
    }
}

#[test]
fn candidates_agree_with_the_reference() {
    let (findings, bugs, cache) = (fixture("findings"), fixture("bugs"), tempfile::tempdir().unwrap());
    let filter = embedded(with_model(cache.path()), &records(findings.iter().chain(&bugs))).unwrap();
    let mut found = BTreeMap::new();
    for (run, repo) in findings.iter().map(|row| (&row["run_id"], &row["repo"])).collect::<BTreeSet<_>>() {
        let left: Vec<&Row> = findings.iter().filter(|row| (&row["run_id"], &row["repo"]) == (run, repo)).collect();
        let right: Vec<&Row> = bugs.iter().filter(|row| &row["repo"] == repo).collect();
        for pair in filter.candidates(&records(left.clone()), &records(right.clone()), &Signals::PAPER).unwrap() {
            found.insert((left[pair.left]["finding_id"].clone(), right[pair.right]["bug_id"].clone()), pair.signals);
        }
    }
    let expected = expected();
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
    for (pair, signals) in found {
        let mut values = signals.values().into_iter().zip(expected[&pair].values());
        assert!(values.all(|(value, expected)| (value - expected).abs() < 1e-4), "{pair:?}: {signals:?}");
    }
    assert_eq!(filter.warnings(), [""; 0]);
}

#[test]
fn the_three_ways_to_compare_agree() {
    let (findings, bugs, cache) = (fixture("findings"), fixture("bugs"), tempfile::tempdir().unwrap());
    let (left, right) = (records(&findings[..7]), records(&bugs[..6]));
    let both = [&left[..], &right].concat();
    let filter = embedded(with_model(cache.path()), &both).unwrap();
    let places = |pairs: &[Pair]| -> Vec<_> { pairs.iter().map(|pair| (pair.left, pair.right)).collect() };

    let pairs = filter.candidates(&left, &right, &Signals::PAPER).unwrap();
    assert_eq!(places(&pairs), [(0, 0), (1, 1), (2, 2), (3, 3), (4, 4), (5, 5)]);
    let signals: Vec<Signals> = pairs.iter().map(|pair| pair.signals).collect();
    assert_eq!(filter.signals(&left, &right, &places(&pairs)).unwrap(), signals);
    let among = filter.candidates_among(&both, left.len(), &Signals::PAPER).unwrap();
    assert_eq!(Vec::from_iter(among.iter().map(|pair| pair.signals)), signals);

    let all =
        |first_new| places(&filter.candidates_among(&both[..4], first_new, &Signals::from_values([0.0; 6])).unwrap());
    assert_eq!(all(2), [(0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]);
    assert_eq!((all(0).len(), all(4).len(), all(99).len()), (6, 0, 0));
    assert_eq!(filter.candidates(&left, &[], &Signals::PAPER).unwrap(), []);
    assert!(matches!(filter.signals(&left, &right, &[(0, 6)]), Err(Error::NoSuchPair { left: 0, right: 6 })));
}

#[test]
fn a_missing_input_gives_zero() {
    let cache = tempfile::tempdir().unwrap();
    let at = |file, line_start, line_end| Record { file, line_start, line_end, ..Record::default() };
    let filter = embedded(without_model(cache.path()), &[at("", 0, 0)]).unwrap();
    for record in [at("", 0, 0), at("", 1, 5), at("a.py", 0, 0), at("a.py", 0, 5), at("a.py", 5, 0)] {
        assert_eq!(all_signals(&filter, &[record, record]), [Signals::from_values([0.0; 6])]);
    }
    assert_eq!(all_signals(&filter, &[at("a.py", 1, u32::MAX); 2])[0].line_overlap, 1.0);
}

#[test]
fn a_record_has_to_be_embedded_first() {
    let (filter, records) = (Filter::new(without_model("unused".as_ref())), described(&["A text."]));
    assert!(matches!(filter.candidates(&records, &records, &Signals::PAPER), Err(Error::NotEmbedded)));
}

#[test]
fn thresholds_that_are_not_set_are_the_paper_s() {
    let read = serde_json::from_str::<Signals>;
    assert_eq!(read(r#"{"calls": 0.5}"#).unwrap(), Signals { calls: 0.5, ..Signals::PAPER });
    assert!(read(r#"{"call": 0.5}"#).is_err());
}
