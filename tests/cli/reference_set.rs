//! What the stages leave in a study, as tables, figures and records: the funnel, the candidates and their marks.

use std::fmt::Write;

use probe_api::records::{LineKind, ListQuery, ListSource, Verdict};
use probe_api::{Request, Session, TableFormat, Theme};
use probe_model::{RecordKind, Selection};
use serde_json::json;

use crate::drill_down::{groups, query};
use crate::figures::{every_figure, labels};
use crate::support::{Desk, SIMULATED, assert_says};

const HEURISTIC: &str = "Heuristic reference set";

/// One repository mined with a model, one by rules alone, and one not yet.
fn mined() -> Desk {
    Desk::of_fixture("mined")
}

fn open(desk: &Desk) -> Session {
    Session::open(&desk.path("s.probe")).unwrap()
}

fn stage(name: &str) -> ListQuery {
    query(ListSource::Selection { selection: Selection::Funnel { stage: name.to_owned() } })
}

fn figure(desk: &Desk, words: &[&str]) -> String {
    desk.ok(&[&["figure", "s.probe", "-o", "f.svg"], words].concat());
    labels(&desk.text("f.svg")).join(" ")
}

#[test]
fn candidates_are_every_stored_pair_under_the_filter() {
    let desk = mined().imported();
    let all = desk.table("candidates", &[]);
    assert_eq!(
        all.0[0],
        json!({
            "finding_id": "f1", "bug_id": "m1", "line_overlap": 1.0, "full_text": 0.91, "description": 0.82,
            "snippet_tokens": 0.73, "identifiers": 0.64, "calls": 0.55, "reference_set": "heuristic",
        })
    );
    all.has(json!({"finding_id": "f3"}), json!({"calls": null}));
    let rows = |flags: &[&str]| desk.table("candidates", flags).0.len();
    assert_eq!(
        [rows(&[]), rows(&["--config", "B"]), rows(&["--language", "Go"]), rows(&["--severity", "low"])],
        [6, 1, 1, 0]
    );
    assert_says(&Desk::small().imported().run(&["table", "s.probe", "candidates"]).err, &["--filter-only"]);
}

#[test]
fn the_bound_counts_the_bugs_with_a_candidate_and_is_no_score() {
    let desk = mined().imported();
    // Of m1, m2 and r1, the run a1 reaches two and a2 one. The excluded m3 counts nowhere.
    let bound = json!({"runs": 2, "repos": 2, "pairs": 7, "passed": 4, "with_candidate": 1.5, "upper_bound": 0.5});
    let bounds = desk.table("recall-bound", &[]);
    bounds.has(json!({"config": "A"}), bound).has(json!({"config": "B"}), json!({"repos": 1, "pairs": 4, "bugs": 2}));
    assert!(bounds.0[0].get("recall").is_none());
    desk.table("recall-bound", &["--severity", "high"]).has(json!({"config": "A"}), json!({"upper_bound": 0.75}));
    assert_eq!(desk.table("leaderboard", &["--config", "A"]).0.len(), 0);
    assert_says(&figure(&desk, &["recall-bound"]), &["≤ 50.0", "not a score"]);
    assert_says(&desk.ok(&["table", "s.probe", "recall-bound", "--format", "tex"]), &["not a score"]);
    let marked = query(ListSource::Selection { selection: Selection::Candidates { config: "A".into() } });
    assert_eq!(groups(&open(&desk), &marked), ["With a candidate: m1 r1", "With none: m2"]);

    let notes = || desk.run(&["table", "s.probe", "recall-bound"]).err;
    assert!(!notes().contains("can exceed"));
    desk.ok(&["overrule", "s.probe", "f6", "m2", "match", "--reason", "The same handle."]);
    assert_says(&notes(), &["Recall can exceed the bound", "1 bug with no candidate"]);
}

#[test]
fn a_very_long_table_is_cut_short_on_screen_and_whole_in_files() {
    let (mut bugs, mut findings) =
        ("bug_id,repo,description\n".to_owned(), "finding_id,run_id,repo,description\n".to_owned());
    let mut candidates = "finding_id,bug_id,calls\n".to_owned();
    for one in 0..80 {
        writeln!(bugs, "b{one},r,x").unwrap();
        writeln!(findings, "f{one},run,r,x").unwrap();
        (0..80).for_each(|other| writeln!(candidates, "f{one},b{other},0.5").unwrap());
    }
    let desk =
        Desk::with(&[("bugs.csv", &bugs), ("findings.csv", &findings), ("candidates.csv", &candidates)]).imported();
    let (session, request, job) =
        (open(&desk), Request { name: "candidates".into(), ..Request::default() }, Default::default());
    let shown = session.table_state(&request, &job).unwrap();
    assert_eq!(shown.table.cells.len(), 5_000);
    assert_says(&shown.notes.concat(), &["first 5,000 of 6,400 rows"]);
    assert_says(&session.table_text(&request, TableFormat::Csv, true, &job).unwrap().text, &["the last 1,400 rows"]);

    assert_eq!(desk.table("candidates", &[]).0.len(), 6_400);
    desk.ok(&["report", "s.probe", "-o", "out"]);
    assert_says(&desk.text("out/index.html"), &["first 5,000 of 6,400 rows"]);
    assert!(!desk.text("out/index.html").contains(">f79<"));
    desk.ok(&["table", "s.probe", "candidates", "-o", "t.md"]);
    assert_says(&desk.text("t.md"), &["f79"]);
    assert_eq!(desk.text("out/tables/candidates.csv").lines().count(), 6_401);
    desk.ok(&["verify", "s.probe", "--table", "out/tables/candidates.csv", "t.md"]);
    desk.replace("out/tables/candidates.csv", ",0.5,", ",0.6,");
    assert_says(&desk.fails(1, &["verify", "s.probe", "--table", "out/tables/candidates.csv"]), &["column calls"]);
}

#[test]
fn the_funnel_counts_what_each_stage_left_and_lost() {
    let desk = mined().imported();
    let funnel = desk.table("funnel", &[]);
    for (stage, values) in [
        ("Commits", json!({"count": 9, "change": null, "dropped": null, "repos": 2})),
        ("Bug-fix commits", json!({"count": 5, "change": -4.0 / 9.0, "dropped": 3, "failed": 1})),
        ("Candidate bugs", json!({"count": 7, "change": 0.4, "dropped": 1, "failed": 0})),
        ("Anchored candidates", json!({"count": 6, "dropped": 1})),
        ("Present candidates", json!({"count": 5, "dropped": 1})),
        ("Deduplicated bugs", json!({"count": 4, "change": -0.2, "dropped": 1})),
        ("After exclusions", json!({"count": 3, "dropped": 1, "failed": null})),
    ] {
        funnel.has(json!({"stage": stage}), values);
    }
    assert_eq!(desk.table("funnel", &["--repo", "org/rules"]).0.len(), 6);
    desk.table("drops", &[])
        .has(json!({"step": "rules", "ground": "bot"}), json!({"items": 2, "share": 2.0 / 9.0}))
        .has(json!({"outcome": "failed"}), json!({"step": "classifier", "ground": null, "items": 1}));

    let session = open(&desk);
    assert_eq!(
        groups(&session, &stage("Bug-fix commits")),
        [
            "Dropped by rules: bot: c1 d2",
            "Failed in classifier: c3",
            "Dropped by classifier: not-a-fix: c2",
            "Bug-fix commits: c4 c5 c6 c7 d1"
        ]
    );
    assert_eq!(session.summaries(&stage("Anchored candidates"), 0, 0, 9).unwrap()[0].status, "Its lines are new.");
    assert_eq!(
        groups(&session, &stage("Deduplicated bugs")),
        [
            "Reference bugs: m1 m2 r1",
            "Of them, flagged: m2",
            "Excluded: m3",
            "Dropped by deduplication: duplicate: c6#3"
        ]
    );
    for (request, inches) in every_figure().iter().flat_map(|request| [(request, 3.03), (request, 6.75)]) {
        let figure = session.page(request, inches, Theme::Light, &Default::default()).unwrap().figure;
        assert_eq!(figure.map(|figure| figure.warnings).unwrap_or_default(), [""; 0], "{request:?}");
    }
}

#[test]
fn what_was_not_mined_or_not_recorded_is_unknown_and_not_zero() {
    let desk = mined().imported();
    desk.table("repos", &[]).has(json!({"repo": "org/due"}), json!({"bugs": null, "commits": 40}));
    desk.table("repo-summary", &[]).has(json!({"quantity": "Reference bugs"}), json!({"repos": 2, "min": 1}));
    // The finding in org/due would halve the precision once more if it counted.
    desk.table("leaderboard", &[]).has(json!({"config": "B"}), json!({"repos": 1, "precision": 0.5}));
    assert_eq!(open(&desk).info().unmined, ["org/due"]);
    for table in ["funnel", "leaderboard", "recall-bound"] {
        assert_says(
            &desk.run(&["table", "s.probe", table, "--repo", "org/due"]).err,
            &["no reference set yet", "probe mine"],
        );
    }
    assert_says(&figure(&desk, &["repos"]), &["The bugs of 1 repository are not known yet"]);
    assert!(!desk.text("f.remake.txt").contains(" 0 "));

    desk.write("in/funnel.csv", desk.text("in/funnel.csv") + "org/due,rules,e1,kept,,,,,,,\n");
    let desk = desk.imported();
    desk.table("funnel", &["--repo", "org/due"]).has(json!({"stage": "Deduplicated bugs"}), json!({"count": null}));
    desk.table("funnel", &[]).has(json!({"stage": "Bug-fix commits"}), json!({"count": 5, "change": null, "repos": 2}));

    let imported = Desk::small().imported();
    (imported.table("funnel", &[]))
        .has(json!({"stage": "Candidate bugs"}), json!({"count": null, "dropped": null}))
        .has(json!({"stage": "After exclusions"}), json!({"count": 4}));
    assert_eq!(
        groups(&open(&imported), &stage("After exclusions")),
        ["Reference bugs: 001 002 003 005", "Of them, flagged:", "Excluded: 004"]
    );
}

#[test]
fn the_built_in_studies_have_funnels() {
    assert_says(
        &figure(&Desk::example("paper"), &["funnel"]),
        &["13,254", "4,296 −67.6%", "4,763 +10.9%", "3,345 −29.8%", "2,501 −25.2%", "2,457 −1.8%"],
    );
    let desk = Desk::empty();
    let funnel = desk.table_of(&SIMULATED, "funnel", &[]);
    let number = |stage: usize, column: &str| funnel.0[stage][column].as_u64().unwrap();
    assert_eq!([0, 1, 5].map(|stage| number(stage, "count")), [13_254, 4_296, 2_457]);
    for stage in [1, 3, 4, 5] {
        assert_eq!(number(stage - 1, "count"), number(stage, "count") + number(stage, "dropped"));
    }
    let bounds = desk.table_of(&SIMULATED, "recall-bound", &[]);
    for score in desk.table_of(&SIMULATED, "leaderboard", &[]).0 {
        assert!(bounds.row(json!({"config": score["config"]}))["upper_bound"].as_f64() >= score["recall"].as_f64());
    }
}

#[test]
fn a_rules_only_reference_set_is_marked_wherever_it_is_in_view() {
    let desk = mined().imported();
    for (flags, is_marked) in [(&[][..], true), (&["--repo", "org/model"], false)] {
        for format in ["text", "json", "csv", "md", "tex"] {
            let table = desk.run(&[&["table", "s.probe", "leaderboard", "--format", format], flags].concat());
            assert_eq!(table.out.to_lowercase().contains("heuristic"), is_marked, "{format}");
            assert_eq!(table.err.contains(HEURISTIC), is_marked);
        }
        assert_eq!(figure(&desk, &[&["by-repo"], flags].concat()).contains(HEURISTIC), is_marked);
        assert_eq!(desk.text("f.remake.txt").contains(HEURISTIC), is_marked);
        desk.ok(&[&["report", "s.probe", "-o", "out"], flags].concat());
        assert_eq!(desk.text("out/index.html").split("<nav>").next().unwrap().contains(HEURISTIC), is_marked);
    }
    desk.ok(&["table", "s.probe", "repos", "-o", "t.csv"]);
    desk.ok(&["verify", "s.probe", "--table", "t.csv"]);
    desk.replace("t.csv", ",heuristic", ",");
    assert_says(&desk.fails(1, &["verify", "s.probe", "--table", "t.csv"]), &["does not say that its reference set"]);

    let session = open(&desk);
    let bugs = session.summaries(&stage("After exclusions"), 0, 0, 9).unwrap();
    assert_eq!(bugs.iter().map(|bug| bug.heuristic).collect::<Vec<_>>(), [false, false, true]);
    assert!(session.info().heuristic && !open(&Desk::small().imported()).info().heuristic);
}

#[test]
fn a_bug_comes_with_its_fix_its_history_and_its_unjudged_candidates() {
    let desk = mined().imported();
    let session = open(&desk);
    let bug = session.detail(RecordKind::Bug, 1, &["a2".to_owned(), "b1".to_owned()]).unwrap();
    let diff = bug.fix.unwrap().diff;
    assert_eq!((diff[0].kind, diff[0].text.as_str()), (LineKind::File, "src/parse.py"));
    assert_eq!((diff[3].kind, diff[3].old, diff[3].new), (LineKind::Removed, Some(11), None));
    let said = |verdicts: &[Verdict]| verdicts.iter().map(|one| one.verdict.clone()).collect::<Vec<_>>();
    assert_eq!(said(&bug.history.exclusions), ["excluded", "restored"]);
    assert_eq!(said(&bug.history.flags), ["failed"]);
    assert_eq!(said(&bug.history.steps), ["kept"; 7]);
    let [judged, unjudged] = &bug.counterparts[..] else { panic!("{:?}", bug.counterparts) };
    assert_eq!(judged.verdicts[0].request_id.as_deref(), Some("q1"));
    assert_eq!((unjudged.record.summary.id.as_str(), unjudged.signals[0]), ("f4", ("line_overlap", 0.5)));

    let key = session.summaries(&stage("Deduplicated bugs"), 3, 0, 1).unwrap()[0].key;
    assert_eq!(session.detail(RecordKind::Passage, key, &[]).unwrap().bug.unwrap().summary.id, "m1");
    let linkable = Selection::Findings { repo: "org/model".into(), run_ids: vec!["a1".into()] };
    let linkable = query(ListSource::Selection { selection: linkable });
    assert_eq!(groups(&session, &linkable), ["Findings: f1 f2"]);
}

#[test]
fn verify_lists_what_weakens_a_mined_study() {
    assert_says(
        &mined().imported().ok(&["verify", "s.probe"]).split_whitespace().collect::<Vec<_>>().join(" "),
        &[
            "Heuristic reference set org/rules:",
            "Not mined yet org/due:",
            "org/model: mining failed on 1 item (1 in classifier)",
            "Mined without GitHub links org/model:",
            "doubts 1 bug that the scores count: m2 ",
            "no verdict in 1 check",
            "a1: 1 record could not be read",
            "thresholds across runs full_text=0.5: b1 full_text=0.7: a1 and a2",
            "m3 is excluded from the reference set: grader-9 excluded it (It works as designed.)",
            "m1 is back in the reference set: grader-9 excluded it (By mistake.); grader-9 restored it (It is real.)",
        ],
    );
}

#[test]
fn redacted_copies_lose_what_they_must_and_still_import_and_verify() {
    let desk = mined().imported();
    let ledger =
        ["asked_in_full", "replied_in_full", "gateway-4", "gateway-5", "unread_record", "filer-3", "committer-7"];
    let (code, names) = (["vexillary", "range(len(items)", "weigh(items)"], ["grader-9", "hollowmere", "03:17"]);
    for (flag, gone, kept) in [("--without-code", code, names), ("--anonymous", names, code)] {
        desk.ok(&["copy", "s.probe", "-o", "copy.probe", flag, "--force"]);
        desk.ok(&["export", "s.probe", "-o", "out", flag, "--force"]);
        desk.ok(&["import", "out", "-o", "back.probe", "--force"]);
        assert_eq!(desk.digest("back.probe"), desk.digest("copy.probe"));
        for study in ["s.probe", "copy.probe", "back.probe"] {
            let bytes = String::from_utf8_lossy(&desk.bytes(study)).into_owned();
            assert_says(&bytes, &kept);
            for planted in ledger.iter().chain(&gone) {
                assert_eq!(bytes.contains(planted), study == "s.probe", "{planted} in {study} under {flag}");
            }
        }
        for table in ["leaderboard", "funnel", "drops", "recall-bound", "candidates"] {
            assert_eq!(desk.table_of("back.probe", table, &[]), desk.table(table, &[]));
        }
        assert_says(&desk.text("out/matches.csv"), &[",q1"]);
        assert_says(&desk.text("out/duplicates.csv"), &["f1,f4,q1"]);
        assert_says(&desk.text("out/bugs.csv"), &["rules,lines,before"]);
    }
}
