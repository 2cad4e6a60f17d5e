//! A click on a mark has to list the records that its value was computed from.

use probe_api::records::{ListQuery, ListSource};
use probe_api::{Session, Theme};
use probe_model::{Dimension, Filter, RecordKind, Selection, SortColumn};

use crate::figures::every_figure;
use crate::support::{Desk, SIMULATED};

pub fn query(source: ListSource) -> ListQuery {
    ListQuery { source, filter: Filter::default(), search: String::new(), sort: None, descending: false }
}

/// Each group as "Label: id id".
pub fn groups(session: &Session, query: &ListQuery) -> Vec<String> {
    let ids = |group| {
        session
            .summaries(query, group, 0, 100)
            .unwrap()
            .into_iter()
            .map(|summary| format!(" {}", summary.id))
            .collect::<String>()
    };
    session
        .listing(query)
        .unwrap()
        .groups
        .iter()
        .enumerate()
        .map(|(index, group)| format!("{}:{}", group.label, ids(index)))
        .collect()
}

#[test]
fn a_selection_lists_its_own_records() {
    let desk = Desk::small().imported();
    let session = Session::open(&desk.path("s.probe")).unwrap();
    let behind = |selection| groups(&session, &query(ListSource::Selection { selection }));
    let (a, b) = ("A".to_owned(), "B".to_owned());
    assert_eq!(
        behind(Selection::Score { config: Some(a.clone()), repos: vec!["org/alpha".into()] }),
        ["Found: 001", "Missed: 002 003", "Matched: f01 f02 f05", "Unmatched: f03 f06"]
    );
    assert_eq!(
        behind(Selection::Run { run_id: "c1".into() }),
        ["Found:", "Missed: 001 002 003", "Matched:", "Unmatched:"]
    );
    assert_eq!(
        behind(Selection::Label { dimension: Dimension::Category, label: "Unhandled degenerate value".into() }),
        ["Reference bugs: 002 003", "Findings: f04 f07"]
    );
    assert_eq!(
        behind(Selection::Ensemble { config: a.clone(), runs: 2, k: 2 }),
        ["Found: 001", "Missed: 002 003 005", "Matched: f01", "Unmatched:"]
    );
    assert_eq!(
        behind(Selection::Pair { a, b, repos: vec![], first: Some("only_b".into()) }),
        ["Only B: 002 003", "Both:", "Only A: 001 005", "Neither:"]
    );
    assert_eq!(
        behind(Selection::Validity { config: None, matched: None }),
        ["Confirmed: f01 f04", "Rejected: f02", "Abstained: f03"]
    );
    assert_eq!(behind(Selection::FixActivity { repo: None, month: "2025-03".into() }), ["Bug-fixing commits: 0a3 0b2"]);
}

#[test]
fn records_can_be_searched_and_sorted() {
    let desk = Desk::small().imported();
    let session = Session::open(&desk.path("s.probe")).unwrap();
    let (bugs, findings) =
        (query(ListSource::All { kind: RecordKind::Bug }), query(ListSource::All { kind: RecordKind::Finding }));
    assert_eq!(groups(&session, &bugs), ["All: 001 002 003 004 005", "Found: 001 002 003 005", "Excluded: 004"]);
    assert_eq!(groups(&session, &findings)[3..], ["Not scored: f09", "Fixed tree: f10"]);
    assert_eq!(groups(&session, &ListQuery { search: "NOTHING fails".into(), ..findings.clone() })[0], "All: f06 f07");
    assert_eq!(groups(&session, &ListQuery { search: "%".into(), ..findings })[0], "All:");
    assert_eq!(
        groups(&session, &ListQuery { sort: Some(SortColumn::Severity), descending: true, ..bugs })[0],
        "All: 005 004 003 001 002"
    );
}

#[test]
fn a_persons_verdict_is_shown_over_the_one_it_overrules() {
    let desk = Desk::small().imported();
    let detail = Session::open(&desk.path("s.probe")).unwrap().detail(RecordKind::Bug, 5, &["a1".to_owned()]).unwrap();
    let verdicts: Vec<_> = detail
        .counterparts
        .iter()
        .flat_map(|pair| &pair.verdicts)
        .map(|verdict| (verdict.verdict.as_str(), verdict.by_person))
        .collect();
    assert_eq!(verdicts, [("match", true), ("no_match", false)]);
}

#[test]
fn the_marks_of_every_figure_lead_to_records() {
    let session = Session::open(SIMULATED.as_ref()).unwrap();
    for request in every_figure() {
        let figure = session
            .page(&request, 7.0, Theme::Dark, &Default::default())
            .unwrap()
            .figure
            .unwrap_or_else(|| panic!("{request:?} is empty"));
        let selections: Vec<Selection> = figure.hits.into_iter().filter_map(|hit| hit.tip.selection).collect();
        let counts = [0, selections.len() / 2, selections.len() - 1].map(|index| {
            let listing =
                session.listing(&query(ListSource::Selection { selection: selections[index].clone() })).unwrap();
            assert_eq!(listing.missing, None, "{request:?}");
            listing.groups.iter().map(|group| group.count).sum::<usize>()
        });
        assert!(counts[0] > 0, "{request:?}: {counts:?}");
    }
}
