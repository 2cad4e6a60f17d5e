//! Plans, harnesses, the panel and the saved plan, with agents that only read.

use serde_json::{Value, json};

use crate::model_server::{COST_OF_A_REPLY, Model, SETTINGS, Say, Seen, answer, fair_judge, overloaded, tags};
use crate::scripted_repo::history;
use crate::support::{Desk, assert_says, words};

pub fn finding(file: &str, tag: &str) -> Value {
    json!({
        "file": file, "line_start": 2, "line_end": 3, "title": tag, "description": format!("Wrong. [[{tag}]]"),
        "severity": "high", "confidence": "medium", "code_snippet": "", "suggested_fix": null,
    })
}

pub fn is_audit(seen: &Seen) -> bool {
    seen.system.starts_with("Audit the")
}

/// It reads a file, and reports one finding for each of its targets that has code, and one that breaks the schema.
pub fn auditor(seen: &Seen) -> Say {
    if seen.system.starts_with("Explore this repository") {
        return answer(
            json!({"document": if seen.system.contains("a brief") { "For judges." } else { "For finders." }}),
        );
    }
    if !is_audit(seen) {
        return fair_judge(seen);
    }
    if seen.later.is_empty() {
        return Say::Call("read", json!({"path": "/app/pkg/box.py", "first_line": 3, "last_line": 3}));
    }
    let is_target = |file: &&str| seen.request.contains(file) || seen.request.contains("whole repository");
    let found = ["pkg/box.py", "pkg/names.py"].into_iter().filter(is_target).map(|file| finding(file, file));
    answer(json!({"findings": Value::from_iter(found.chain([json!({"file": "pkg/box.py", "line_start": -1})]))}))
}

pub fn prepared(model: &Model) -> Desk {
    let desk = history().added().desk;
    model.serve(&desk, "openai-chat");
    desk.write(SETTINGS, desk.text(SETTINGS) + "[sandbox]\nengine = 'none'\n");
    desk
}

#[test]
fn the_plan_covers_each_file_once_and_the_snapshot_has_no_history() {
    let desk = history().added().desk;
    let plan: Value = serde_json::from_str(&desk.ok(&words("plan s.probe --repo o/pkg --list --format json"))).unwrap();
    let files: Vec<&Value> = plan.as_array().unwrap().iter().map(|pass| &pass["files"]).collect();
    assert_eq!(json!(files), json!([["pkg/box.py"], ["pkg/__init__.py", "pkg/names.py"]]));
    desk.table("repos", &[]).has(json!({}), json!({"passes": 2}));

    desk.ok(&words("snapshot s.probe --repo o/pkg -o out"));
    assert_eq!(desk.names_in("out/tree"), ["pkg", "tests"]);
    assert_eq!(serde_json::from_str::<Value>(&desk.text("out/plan.json")).unwrap(), plan);
    assert_says(&desk.text("out/prompts/001.md"), &["3\t    if value > limit + 1:"]);
    assert_says(&desk.fails(1, &words("snapshot s.probe --repo o/pkg -o out")), &["not empty"]);
}

#[test]
fn each_harness_shows_what_it_should_and_makes_a_run() {
    let model = Model::new(auditor);
    let desk = prepared(&model);
    for (harness, config, passes) in [("full", "m", 2), ("passes", "m passes", 2), ("vanilla", "m vanilla", 1)] {
        let said = desk.run(&["audit", "s.probe", "--model", "m", "--harness", harness, "--repeats", "2"]);
        assert_says(&(said.out + &said.err), &["with 4 findings", "cannot run it", "aside in the table rejects"]);
        assert_eq!(said.code, 0);
        let seen: Vec<Seen> = model.take().into_iter().filter(is_audit).collect();
        assert_eq!(seen.len(), 2 * 2 * passes, "a repeat is asked anew");
        for seen in seen {
            assert_eq!([seen.request.contains("For finders."), seen.request.contains("def ")], [harness == "full"; 2]);
            assert_eq!(seen.request.contains("pkg/"), harness != "vanilla");
            assert!(!seen.body.to_string().contains("\"shell\"") && !seen.body.to_string().contains("o/pkg"));
            assert!(seen.later.iter().all(|result| result.contains("limit + 1")));
        }
        let run_id = format!("{}-r2", config.replace(' ', "-"));
        let cost = 2.0 * passes as f64 * COST_OF_A_REPLY;
        let run =
            json!({"config": config, "model": "scripted", "effort": "medium", "harness": harness, "cost_usd": cost});
        desk.stored("runs").has(json!({"run_id": run_id}), run);
        let covered = json!({"passes": passes, "passes_failed": 0, "tools": "read", "scored": false});
        desk.stored("coverage").has(json!({"run_id": run_id}), covered);
    }
    assert_eq!(desk.stored("documents").column("text"), ["For finders."]);
    let snippet = "    parts = name.split(\" \")\n    return \"\".join(part[0] for part in parts)";
    desk.stored("findings")
        .has(json!({"run_id": "m-r1", "file": "pkg/names.py"}), json!({"pass": 2, "code_snippet": snippet}));
    assert_says(&desk.ok(&words("audit s.probe --model m --repeats 2")), &["no pass left"]);

    let digest = desk.digest("s.probe");
    desk.ok(&words("export s.probe -o out"));
    desk.ok(&words("import out -o again.probe"));
    desk.ok(&words("copy s.probe -o bare.probe --without-code --anonymous"));
    assert_eq!(desk.digest("again.probe"), digest);
    assert!(!desk.bytes("bare.probe").windows(9).any(|bytes| bytes == b"limit + 1"));
}

#[test]
fn batch_files_give_the_run_that_a_live_audit_gives() {
    let model = Model::new(auditor);
    let (live, batched) = (prepared(&model), prepared(&model));
    assert_says(&live.ok(&words("audit s.probe --model m --dry-run")), &["It would make 3 requests"]);
    model.run_in_batches(&batched, "audit s.probe --model m");
    live.ok(&words("audit s.probe --model m"));
    assert_eq!(live.stored("findings"), batched.stored("findings"));
}

#[test]
fn a_failed_pass_shows_as_missing_coverage_and_can_be_retried() {
    let moody =
        Model::new(
            |seen| if is_audit(seen) && !seen.request.contains("pkg/box.py") { Say::Refuse } else { auditor(seen) },
        );
    let desk = prepared(&moody);
    assert_says(&desk.fails(1, &words("audit s.probe --model m")), &["No answer on 1 pass"]);
    desk.stored("coverage").has(json!({}), json!({"passes": 2, "passes_failed": 1}));
    assert_says(&desk.ok(&words("verify s.probe")), &["1 of 2 passes"]);
    desk.fails(1, &words("audit s.probe --model m --harness vanilla"));
    assert_eq!(desk.stored("coverage").column("run_id"), ["m-r1"], "with every pass failed, there was no audit");

    let fair = Model::new(auditor);
    fair.serve(&desk, "openai-chat");
    desk.ok(&words("audit s.probe --model m --retry-failed"));
    assert_eq!((fair.take().len(), desk.stored("findings").0.len()), (2, 2));
    desk.stored("coverage").has(json!({}), json!({"passes_failed": 0, "cost_usd": 5.0 * COST_OF_A_REPLY}));
}

pub fn verdict(is_confirmed: bool, poc: Option<&str>) -> Value {
    let (when_confirmed, when_rejected) =
        (|text| is_confirmed.then_some(text), (!is_confirmed).then_some("intentional"));
    json!({
        "validation_notes": "Read.", "poc": poc, "poc_result": poc.map(|_| "It showed."),
        "verdict": if is_confirmed { "confirmed" } else { "rejected" }, "rejection_reason": when_rejected,
        "confidence": if poc.is_some() { "high" } else { "low" }, "severity": when_confirmed("low"),
        "realistic_scenario": when_confirmed("A user calls it."), "file": "pkg/box.py", "line_start": 3, "line_end": 3,
        "title": "T", "description": "D", "code_snippet": null, "suggested_fix": null,
    })
}

/// Findings whose tags spell the votes of the judges a, b, c and d: y for confirmed, n for rejected, x for a refusal.
pub fn with_judges(desk: &Desk, votes: &[&str]) {
    let judge = |name| format!("[[models]]\nname = '{name}'\nprovider = 'p'\nid = '{name}'\n");
    desk.write(SETTINGS, desk.text(SETTINGS) + &["a", "b", "c", "d"].map(judge).concat());
    desk.write("found.json", Value::from_iter(votes.iter().map(|votes| finding("pkg/box.py", votes))).to_string());
    desk.ok(&words("add-run s.probe found.json --repo o/pkg --config Secret"));
    desk.ok(&words("mine s.probe --rules-only"));
    desk.ok(&words("match s.probe --model m"));
}

pub fn planted_vote(seen: &Seen) -> u8 {
    tags(&seen.request)[0].as_bytes()[usize::from(seen.body["model"].as_str().unwrap().as_bytes()[0] - b'a')]
}

#[test]
fn an_outage_stores_no_run_and_a_conversation_that_overflows_still_ends() {
    let too_long = json!({"error": {"code": "context_length_exceeded", "message": "Too long."}});
    let patchy = Model::new(move |seen| match seen.later.len() {
        _ if is_audit(seen) && !seen.request.contains("pkg/box.py") => overloaded(503),
        1 => Say::Fail(400, too_long.clone()),
        _ => auditor(seen),
    });
    let desk = prepared(&patchy);
    assert_says(&desk.fails(1, &words("audit s.probe --model m")), &["finished 1 of 2 passes", "Not finished"]);
    assert!(desk.stored("coverage").0.is_empty());
    assert!(patchy.take().iter().any(|seen| seen.later.concat().contains("grew too long")));
    desk.run(&words("audit s.probe --model m --accept-failures"));
    desk.stored("coverage").has(json!({}), json!({"passes_failed": 1, "cost_usd": 2.0 * COST_OF_A_REPLY}));
}

#[test]
fn a_configuration_is_one_way_of_auditing_and_no_two_are_the_same() {
    let model = Model::new(auditor);
    let desk = prepared(&model);
    desk.ok(&words("audit s.probe --model m --config A"));
    assert_says(&desk.fails(1, &words("audit s.probe --model m --config B")), &["A is this very audit"]);
    desk.write("mine/audit.md", "Audit the files.\n=== request ===\n{{ files }}");
    desk.replace(SETTINGS, "retries", "prompts = '~/../mine'\nretries");
    assert_says(
        &desk.fails(1, &words("audit s.probe --model m --config A --repeats 2")),
        &["its prompt or its calls differ now"],
    );
    desk.ok(&words("audit s.probe --model m --config B"));
    assert_eq!(desk.stored("coverage").column("run_id"), ["a-r1", "b-r1"]);
}

#[test]
fn a_second_tier_can_be_added_later() {
    let model = Model::new(|seen| match seen.system.starts_with("A tool has") {
        true => answer(verdict(planted_vote(seen) == b'y', None)),
        false => auditor(seen),
    });
    let desk = prepared(&model);
    with_judges(&desk, &["yy--", "ynnn"]);
    assert_says(&desk.ok(&words("validate s.probe --tier1 a,b")), &["1 confirmed, 0 rejected and 1 inconclusive"]);
    model.take();
    desk.ok(&words("validate s.probe --tier1 a,b --tier2 c,d"));
    assert_eq!(model.take().len(), 2);
    desk.table("validity", &[]).has(json!({}), json!({"confirmed": 1, "rejected": 1, "abstained": 0}));
}

#[test]
fn replies_with_no_count_of_their_tokens_use_up_a_plans_budget_at_their_worst() {
    let call = json!({"id": "c", "type": "function", "function": {"name": "list", "arguments": "{\"folder\": \".\"}"}});
    let uncounted =
        json!({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "stop"}]});
    let model = Model::new(move |_| Say::Fail(200, uncounted.clone()));
    let desk = prepared(&model);
    desk.write("plan.toml", "budget_usd = 0.04\n[[audits]]\nmodel = 'm'\nharness = 'vanilla'\n");
    desk.ok(&words("run s.probe --save plan.toml"));
    desk.fails(1, &words("run s.probe"));
    assert!(!model.take().is_empty());
    assert_says(&desk.fails(1, &words("run s.probe")), &["has no room"]);
    assert!(model.take().is_empty());
}

#[test]
fn a_judges_fields_have_to_agree_with_its_verdict() {
    for (change, complaint) in [
        (("rejection_reason", json!("unreachable")), "null when confirmed"),
        (("severity", Value::Null), "severity is required"),
        (("realistic_scenario", json!(" ")), "realistic_scenario is required"),
        (("confidence", json!("high")), "the confidence has to be low"),
        (("poc", json!("true")), "you have run no command"),
    ] {
        let model = Model::new(move |seen| {
            let mut verdict = verdict(true, None);
            if seen.later.is_empty() {
                verdict[change.0] = change.1.clone();
            }
            if seen.system.starts_with("A tool has") { answer(verdict) } else { auditor(seen) }
        });
        let desk = prepared(&model);
        desk.write("found.json", json!([finding("pkg/box.py", "1")]).to_string());
        desk.ok(&words("add-run s.probe found.json --repo o/pkg --config A"));
        assert_says(&desk.ok(&words("validate s.probe --tier1 m,m")), &["1 confirmed"]);
        let demands: Vec<String> = model.take().into_iter().flat_map(|seen| seen.later).collect();
        assert!(demands.len() == 2 && demands.iter().all(|demand| demand.contains(complaint)), "{demands:?}");
        assert_eq!(desk.stored("verdicts").column("judge"), ["scripted (medium)", "scripted (medium) #2"]);
    }
}

#[test]
fn the_sample_is_seeded_and_in_proportion_and_a_larger_one_extends_it() {
    let model =
        Model::new(
            |seen| if seen.system.starts_with("A tool has") { answer(verdict(false, None)) } else { auditor(seen) },
        );
    let desk = prepared(&model);
    desk.ok(&words("add-repo s.probe repo --name o/big --snapshot 2025-01-01 --until HEAD"));
    for (repo, size) in [("o/pkg", 10), ("o/big", 30)] {
        desk.write(
            "found.json",
            Value::from_iter((0..size).map(|at| finding("pkg/box.py", &format!("{repo} {at}")))).to_string(),
        );
        desk.ok(&["add-run", "s.probe", "found.json", "--repo", repo, "--config", "A"]);
    }
    desk.ok(&words("copy s.probe -o other.probe"));
    let judged = |flags: &str| {
        desk.ok(&words(&format!("validate --tier1 m,m {flags}")));
        let mut judged: Vec<String> =
            model.take().iter().flat_map(|seen| tags(&seen.request)).map(str::to_owned).collect();
        judged.sort();
        judged.dedup();
        judged
    };
    let (first, more) = (judged("s.probe --sample 8"), judged("s.probe --sample 12"));
    let of_big = |judged: &[String]| judged.iter().filter(|tag| tag.starts_with("o/big")).count();
    assert_eq!([first.len(), of_big(&first), more.len(), of_big(&more)], [8, 6, 4, 3]);
    assert_ne!(judged("other.probe --sample 8 --seed 1"), first);

    judged("s.probe --sample 4");
    assert_eq!(desk.stored("verdicts").0.len(), 2 * 12);
    judged("s.probe --sample 20 --seed 1 --repo o/pkg");
    judged("s.probe --sample 20 --seed 1");
    let (verdicts, findings) = (desk.stored("verdicts"), desk.stored("findings"));
    let repos = verdicts.0.iter().map(|vote| &findings.row(json!({"finding_id": vote["finding_id"]}))["repo"]);
    assert_eq!((verdicts.0.len(), repos.filter(|repo| *repo == "o/pkg").count()), (2 * 20, 2 * 5));
}

#[test]
fn a_saved_plan_is_carried_out_within_one_budget_over_all_calls() {
    let model =
        Model::new(
            |seen| if seen.system.starts_with("A tool has") { answer(verdict(true, None)) } else { auditor(seen) },
        );
    let desk = prepared(&model);
    desk.ok(&words("mine s.probe --rules-only"));
    assert_says(&desk.fails(2, &words("run s.probe")), &["no saved plan"]);
    desk.write("example.toml", desk.ok(&words("run --example")));
    desk.ok(&words("run s.probe --save example.toml"));
    assert_says(&desk.fails(2, &words("run s.probe")), &["no provider for the model \"judge\""]);

    let plan = "budget_usd = 0.03\njudge = 'm'\n[[audits]]\nmodel = 'm'\nrepeats = 2\n[panel]\ntier1 = ['m', 'm']\n";
    desk.write("plan.toml", plan);
    desk.ok(&words("run s.probe --save plan.toml"));
    let estimate: Value = serde_json::from_str(&desk.ok(&words("run s.probe --dry-run --format json"))).unwrap();
    assert_eq!(estimate["estimate"]["requests"], 1 + 4);
    for _ in 0..2 {
        assert_says(&desk.fails(1, &words("run s.probe")), &["has no room", "The rest of the plan was not begun"]);
    }
    assert!((1..=15).contains(&model.take().len()));

    desk.write("plan.toml", desk.ok(&words("run s.probe --show")).replace("0.03", "5.0"));
    desk.ok(&words("run s.probe --save plan.toml"));
    desk.ok(&words("run s.probe"));
    desk.table("leaderboard", &[]).has(json!({"config": "m"}), json!({"runs": 2}));
    desk.table("validity", &[]).has(json!({"config": "m"}), json!({"confirmed": 2}));
    assert!(desk.stored("duplicates").0.is_empty() && !model.take().is_empty());
    desk.ok(&words("run s.probe"));
    assert!(model.take().is_empty());
}

#[test]
fn without_an_engine_the_doctor_and_the_stages_say_what_is_missing() {
    let model = Model::new(auditor);
    let desk = prepared(&model);
    let said = desk.fails(1, &words("doctor s.probe"));
    assert_says(
        &said,
        &["ok      Clone of o/pkg", "missing Container engine", "missing Environment of o/pkg", "probe environment"],
    );
    assert_says(&desk.fails(1, &words("audit s.probe --command ruff")), &["needs an environment"]);
    assert_says(&desk.fails(2, &words("audit s.probe --finder cursor --model m")), &["built-in, codex"]);
    assert_says(&desk.fails(2, &words("environment s.probe --model m")), &["--allow-network"]);
    assert!(model.take().is_empty());
}
