//! The filter, the judge, and a person's say over both.

use serde_json::{Value, json};

use crate::model_server::{Model, PROTOCOLS, SETTINGS, Say, answer, fair_judge, overloaded, tags};
use crate::support::{Desk, assert_says, fixture, words};

/// Four bugs and five findings on the same lines, so all 20 pairs pass the filter. Findings 1 to 3 match the bugs 1, 1 and 2.
pub fn planted(model: &Model, protocol: &str) -> Desk {
    let bugs: String = (1..=4).map(|bug| format!("b{bug},o/r,a.py,1,2,Bug {bug} [[{bug}]],x = 1\n")).collect();
    let desk =
        Desk::with(&[("bugs.csv", &format!("bug_id,repo,file,line_start,line_end,description,code_snippet\n{bugs}"))]);
    let finding = |(number, tag)| json!({"file": "a.py", "line_start": 1, "line_end": 2, "description": format!("Finding {number} [[{tag}]]"), "code_snippet": "x = 1"});
    desk.write("found.json", Value::from_iter((1..).zip([1, 1, 2, 8, 9]).map(finding)).to_string());
    let desk = desk.imported();
    desk.ok(&words("add-run s.probe found.json --repo o/r --config A"));
    model.serve(&desk, protocol);
    desk
}

#[track_caller]
pub fn assert_planted_score(desk: &Desk) {
    desk.table("leaderboard", &[])
        .has(json!({"config": "A"}), json!({"recall": 0.5, "precision": 0.6, "failed_judgements": 0}));
}

#[test]
fn every_provider_recovers_the_planted_matches() {
    for protocol in PROTOCOLS {
        let model = Model::new(fair_judge);
        let desk = planted(&model, protocol);
        assert!(desk.table("leaderboard", &[]).0.is_empty(), "a run has no score before it is matched");
        assert_says(
            &desk.ok(&words("match s.probe --model m")),
            &["20 of 20 pairs: 3 matches", "20 replies for $0.04"],
        );
        assert_planted_score(&desk);
        for seen in model.take() {
            let body = seen.body.to_string();
            assert_eq!(tags(&seen.request).len(), 2, "one pair to a request");
            assert!(["a-r1", "overlap", "identifiers"].iter().all(|secret| !body.contains(secret)), "{body}");
        }
        assert_says(&desk.ok(&words("match s.probe --model m --rescore")), &["used 20 from the ledger"]);
        assert_eq!((model.take().len(), desk.stored("matches").0.len()), (0, 20));
    }
}

#[test]
fn batch_files_give_the_study_that_a_live_run_gives() {
    for protocol in ["openai-chat", "openai-responses"] {
        let model = Model::new(fair_judge);
        let (live, batched) = (planted(&model, protocol), planted(&model, protocol));
        assert_eq!(model.run_in_batches(&batched, "match s.probe --model m"), 1);
        live.ok(&words("match s.probe --model m"));
        assert_planted_score(&batched);
        assert_eq!(batched.digest("s.probe"), live.digest("s.probe"));
        assert_says(&batched.ok(&words("status s.probe")), &["20 answered; spent $0.02"]);
    }
}

#[test]
fn the_filter_alone_stores_the_reference_candidates_and_no_score() {
    let desk = Desk::empty();
    for table in ["bugs.csv", "findings.csv"] {
        desk.write(&format!("in/{table}"), std::fs::read(fixture("signals").join(table)).unwrap());
    }
    let (desk, model) = (desk.imported(), Model::new(fair_judge));
    model.serve(&desk, "openai-chat");
    desk.ok(&words("match s.probe --filter-only"));

    let (candidates, expected) =
        (desk.table("candidates", &[]), std::fs::read_to_string(fixture("signals/expected.csv")).unwrap());
    let columns: Vec<&str> = expected.lines().next().unwrap().split(',').collect();
    assert_eq!(candidates.0.len(), expected.lines().count() - 1);
    for cells in expected.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let row = candidates.row(json!({"finding_id": cells[0], "bug_id": cells[1]}));
        for (column, cell) in columns.iter().zip(cells).skip(2) {
            assert!((row[column].as_f64().unwrap() - cell.parse::<f64>().unwrap()).abs() < 0.001, "{column} of {row}");
        }
    }
    assert!(desk.table("leaderboard", &[]).0.is_empty());

    desk.ok(&words("match s.probe --model m"));
    let judged = desk.stored("matches");
    assert_eq!(judged.0.len(), candidates.0.len());
    desk.ok(&words("match s.probe --model m --no-filter"));
    assert!(desk.stored("matches").0.len() > judged.0.len());
}

#[test]
fn a_refusal_or_an_unusable_answer_is_a_failure_and_never_a_non_match() {
    for protocol in PROTOCOLS {
        let moody = Model::new(|seen| match tags(&seen.request)[..] {
            ["2", "2"] => Say::Refuse,
            ["8", "3"] => Say::Text("They look alike.".into()),
            ["9", "3"] if seen.later.is_empty() => answer(json!({"reasoning": "Hm.", "is_duplicate": "perhaps"})),
            _ => fair_judge(seen),
        });
        let desk = planted(&moody, protocol);
        assert_says(&desk.fails(1, &words("match s.probe --model m")), &["No answer on 2 pairs", "--retry-failed"]);
        let seen = moody.take();
        assert_eq!(seen.len(), 20 + 2 + 1, "two repairs that fail, and one that works");
        assert!(seen.iter().any(|seen| seen.later.iter().any(|demand| demand.contains("is_duplicate"))));
        let matches = desk.stored("matches");
        matches.has(json!({"finding_id": "a-r1-f3", "bug_id": "b2"}), json!({"verdict": "failed"}));
        matches.has(json!({"finding_id": "a-r1-f4", "bug_id": "b3"}), json!({"verdict": "failed"}));
        matches.has(json!({"finding_id": "a-r1-f5", "bug_id": "b3"}), json!({"verdict": "no_match"}));
        desk.table("leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": 0.25, "failed_judgements": 2}));

        let fair = Model::new(fair_judge);
        fair.serve(&desk, protocol);
        desk.fails(1, &words("match s.probe --model m"));
        assert_eq!(fair.take().len(), 0);
        desk.ok(&words("match s.probe --model m --retry-failed"));
        assert_eq!(fair.take().len(), 2);
        assert_planted_score(&desk);
    }
}

#[test]
fn an_outage_leaves_no_score_and_the_next_run_asks_only_what_is_left() {
    let patchy = Model::new(|seen| if tags(&seen.request) == ["2", "2"] { overloaded(503) } else { fair_judge(seen) });
    let desk = planted(&patchy, "openai-chat");
    assert_says(
        &desk.fails(1, &words("match s.probe --model m")),
        &["The server is busy", "Not finished: a-r1 on o/r"],
    );
    assert_eq!(patchy.take().len(), 20 + 2);
    assert!(desk.table("leaderboard", &[]).0.is_empty());
    assert_says(&desk.ok(&words("status s.probe")), &["0 of 1 audits scored", "3 × "]);

    let fair = Model::new(fair_judge);
    fair.serve(&desk, "openai-chat");
    desk.ok(&words("match s.probe --model m"));
    assert_eq!(fair.take().len(), 1);
    assert_planted_score(&desk);
}

#[test]
fn a_person_outranks_every_judge_and_the_judges_verdict_is_kept() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.ok(&words("match s.probe --model m"));
    assert_says(
        &desk.fails(2, &["overrule", "s.probe", "a-r1-f4", "b4", "match", "--reason", " "]),
        &["give a reason"],
    );
    assert_says(&desk.fails(2, &words("overrule s.probe f4 b4 match --reason Same.")), &["no finding \"f4\""]);
    desk.ok(&words("overrule s.probe a-r1-f4 b4 match --reason Same."));
    desk.replace(SETTINGS, "'scripted'", "'another'");
    desk.ok(&words("match s.probe --model m --rescore"));

    desk.table("leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": 0.75, "precision": 0.8}));
    let pair = |judge: Value| json!({"finding_id": "a-r1-f4", "bug_id": "b4", "judge": judge});
    desk.stored("matches").has(pair(json!("scripted (medium)")), json!({"verdict": "no_match"}));
    assert_says(&desk.ok(&words("verify s.probe")), &["says match, where the model said no_match (Same.)"]);
}

#[test]
fn a_new_judge_also_rules_on_the_old_judges_matches_that_the_filter_drops() {
    let model = Model::new(fair_judge);
    let desk = Desk::with(&[
        ("bugs.csv", "bug_id,repo,description\nb,o/r,The socket never times out.\n"),
        ("findings.csv", "finding_id,run_id,repo,description\nf,A,o/r,A label is misspelt on page two.\n"),
        ("matches.csv", "finding_id,bug_id\nf,b\n"),
    ])
    .imported();
    model.serve(&desk, "openai-chat");
    assert_says(&desk.ok(&words("match s.probe --model m")), &["scored already"]);
    desk.table("leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": 1}));
    desk.ok(&words("match s.probe --model m --rescore"));
    assert!(desk.stored("candidates").0.is_empty());
    desk.table("leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": 0}));
}

#[test]
fn a_judge_is_scored_against_labels_and_stores_no_verdict() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    // The judge says match on the first three. So it is right on two, wrong on one, and misses one.
    let labels = [
        (1, 1, true),
        (2, 1, true),
        (3, 2, false),
        (4, 4, true),
        (5, 1, false),
        (5, 2, false),
        (5, 3, false),
        (5, 4, false),
    ];
    let rows: String = labels.iter().map(|(finding, bug, label)| format!("a-r1-f{finding},b{bug},{label}\n")).collect();
    desk.write("labels.csv", format!("finding_id,bug_id,match\n{rows}"));
    let outcome: Value =
        serde_json::from_str(&desk.ok(&words("calibrate s.probe labels.csv --model m --repeats 2 --format json")))
            .unwrap();

    let scores = crate::support::Rows(outcome["calibration"]["scores"].as_array().unwrap().clone());
    scores.has(
        json!({"decider": "judge, run 2"}),
        json!({"precision": 2.0 / 3.0, "recall": 2.0 / 3.0, "kappa": 7.0 / 15.0}),
    );
    scores.has(json!({"decider": "filter"}), json!({"precision": 0.375, "recall": 1, "kappa": 0}));
    scores.has(json!({"decider": "tuned filter"}), json!({"recall": 1}));
    assert_eq!(model.take().len(), 16, "a repeat is a request of its own");
    assert!(desk.stored("matches").0.is_empty());

    desk.write("labels.csv", "finding_id,bug_id,match\na-r1-f1,b7,true\n");
    assert_says(&desk.fails(1, &words("calibrate s.probe labels.csv")), &["\"b7\", which is no bug of o/r"]);
}

#[test]
fn a_judge_that_often_fails_makes_no_score_and_takes_none_away() {
    let fair = Model::new(fair_judge);
    let flaky = Model::new(|seen| if tags(&seen.request)[1] == "1" { Say::Refuse } else { fair_judge(seen) });
    let (unscored, scored) = (planted(&flaky, "openai-chat"), planted(&fair, "openai-chat"));
    assert_says(&unscored.fails(1, &words("match s.probe --model m")), &["No answer on 5 pairs", "--accept-failures"]);
    assert!(unscored.table("leaderboard", &[]).0.is_empty());
    unscored.ok(&words("match s.probe --model m --accept-failures"));
    unscored.table("leaderboard", &[]).has(json!({"config": "A"}), json!({"failed_judgements": 5}));
    fair.serve(&unscored, "openai-chat");
    unscored.replace(SETTINGS, "'scripted'", "'another'");
    unscored.ok(&words("match s.probe --model m --retry-failed"));
    assert!(fair.take().is_empty(), "another judge finished the first one's score");

    scored.ok(&words("match s.probe --model m"));
    flaky.serve(&scored, "openai-chat");
    scored.replace(SETTINGS, "'scripted'", "'another'");
    scored.fails(1, &words("match s.probe --model m --rescore"));
    assert_planted_score(&scored);
}

#[test]
fn stored_verdicts_are_charged_with_the_matches_that_never_reached_the_judge() {
    let desk = Desk::small().imported();
    Model::new(fair_judge).serve(&desk, "openai-chat");
    desk.write("labels.csv", "finding_id,bug_id,match\nf01,001,true\nf08,001,true\n");
    let outcome: Value = serde_json::from_str(&desk.ok(&words("calibrate s.probe labels.csv --format json"))).unwrap();
    let scores = crate::support::Rows(outcome["calibration"]["scores"].as_array().unwrap().clone());
    scores.has(json!({"decider": "stored verdicts"}), json!({"recall": 0.5, "undecided": 0}));
}
