//! Audits, environments and the panel in real containers.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::auditing::{self, auditor, finding, is_audit, planted_vote, verdict, with_judges};
use crate::mining::{citation, miner, presence};
use crate::model_server::{COST_OF_A_REPLY, Model, SETTINGS, Say, answer};
use crate::podman::Podman;
use crate::support::{Desk, Outcome, PROBE, assert_says, words};

const KEY: &str = "sk-planted-90c4e1d7a6b25f38";

fn with_engine(model: &Model) -> Desk {
    let desk = auditing::prepared(model);
    desk.replace(SETTINGS, "engine = 'none'", &format!("engine = '{}'", Podman::shared().url()));
    desk
}

fn in_image(model: &Model, image: &str) -> Desk {
    let desk = with_engine(model);
    desk.ok(&["environment", "s.probe", "--image", image]);
    desk
}

fn with_key(desk: &Desk, words: &[&str]) -> Outcome {
    desk.write(SETTINGS, desk.text(SETTINGS).replace("\nconcurrency", "\nkey_env = 'MY_KEY'\n concurrency"));
    Outcome::of(desk.command(PROBE, words).env("MY_KEY", KEY))
}

fn shell(command: &str) -> Say {
    Say::Call("shell", json!({"command": command}))
}

fn is_running(marker: &str) -> bool {
    let command_lines =
        std::fs::read_dir("/proc").unwrap().filter_map(|entry| std::fs::read(entry.ok()?.path().join("cmdline")).ok());
    command_lines.into_iter().any(|line| line == format!("sleep\0{marker}\0").as_bytes())
}

fn has_leftovers(desk: &Desk) -> bool {
    desk.run(&words("doctor s.probe")).out.contains("was killed has left some")
}

#[test]
fn the_agent_completes_each_harness_and_finds_no_route_no_later_commit_and_no_key() {
    const LOOK: &str = "echo interfaces=$(tail -n +3 /proc/net/dev | cut -d: -f1); echo routes=$(tail -n +2 /proc/net/route | wc -l)
        echo commits=$(git log --all --oneline | wc -l) objects=$(git cat-file --batch-all-objects --batch | grep -c halve)
        env; cat /proc/*/environ | tr '\\0' ' '; ls pkg; python3 -c 'from pkg.box import clamp; print(\"clamped\", clamp(6, 5))'";
    let model = Model::new(|seen| if is_audit(seen) && seen.later.is_empty() { shell(LOOK) } else { auditor(seen) });
    let desk = in_image(&model, &Podman::shared().debian());
    for harness in ["full", "passes", "vanilla"] {
        let outcome = with_key(&desk, &["audit", "s.probe", "--model", "m", "--harness", harness]);
        assert_eq!(outcome.code, 0, "{}", outcome.err);
        assert_says(&outcome.out, &["with 2 findings"]);
    }
    let seen = model.take();
    let results: Vec<&String> = seen.iter().flat_map(|seen| &seen.later).collect();
    assert!(results.len() == 5 && seen[0].headers.contains(KEY));
    for result in results {
        assert_says(
            result,
            &["interfaces= lo\n", "routes=0", "commits=1 objects=0", "box.py", "clamped 6", "[exit code 0]"],
        );
        assert!(!result.contains(KEY) && !result.contains("MY_KEY") && !result.contains("later.py"));
    }
    assert_eq!(desk.stored("coverage").column("tools"), ["shell"; 3]);
    assert!(!has_leftovers(&desk));
    let switch = with_key(&desk, &words("audit s.probe --model m --repeats 2 --read-only"));
    assert_says(&switch.err, &["began with the finder built-in and the tools \"shell\""]);
}

#[test]
fn a_pass_that_runs_out_of_time_leaves_no_process_and_waits_to_be_retried() {
    let model = Model::new(|seen| match seen.later.len() {
        0 if seen.request.contains("pkg/box.py") => shell("sleep 86001 & sleep 86001"),
        _ => auditor(seen),
    });
    let desk = in_image(&model, &Podman::shared().busybox());
    let audit = words("audit s.probe --model m --harness passes --pass-minutes 0.4");
    assert_says(&desk.fails(1, &audit), &["it ran out of time"]);
    assert!(!is_running("86001") && !has_leftovers(&desk));
    desk.stored("audits").has(json!({"pass": 1}), json!({"state": "timed_out"}));
    desk.stored("coverage").has(json!({}), json!({"passes": 2, "passes_failed": 1}));
    model.take();
    assert_says(&desk.fails(1, &audit), &["--retry-failed"]);
    assert!(model.take().is_empty());
}

#[test]
fn after_a_kill_the_next_start_removes_the_leftovers_and_goes_on_with_the_agents_files() {
    let ((reached, arrival), is_first) = (mpsc::channel(), AtomicBool::new(true));
    let model = Model::new(move |seen| match seen.later.len() {
        0 => shell("echo kept > note; cat /proc/sys/kernel/random/uuid"),
        1 => shell("sleep 86002 >/dev/null 2>&1 &"),
        2 if is_first.swap(false, SeqCst) => {
            reached.send(()).unwrap();
            std::thread::sleep(std::time::Duration::from_secs(600));
            Say::Refuse
        }
        2 => shell("cat note"),
        _ => auditor(seen),
    });
    let (desk, audit) =
        (in_image(&model, &Podman::shared().busybox()), words("audit s.probe --model m --harness vanilla"));
    let mut child = desk.command(PROBE, &audit).stderr(Stdio::null()).spawn().unwrap();
    arrival.recv().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(is_running("86002") && has_leftovers(&desk));

    let before = model.take();
    assert_says(&desk.ok(&audit), &["with 2 findings"]);
    assert!(!is_running("86002") && !has_leftovers(&desk));
    let after = model.take();
    assert_eq!((after.len(), &after[0].later), (2, &before[2].later));
    assert_says(&after[1].later[2], &["kept"]);
}

#[test]
fn the_panel_reaches_each_outcome_of_each_tier_and_its_proofs_are_run_again() {
    let model = Model::new(|seen| match seen.system.starts_with("A tool has").then(|| planted_vote(seen)) {
        None => auditor(seen),
        Some(b'x') => Say::Refuse,
        Some(b'n') => answer(verdict(false, None)),
        Some(_) if seen.later.is_empty() => shell("true"),
        Some(_) => answer(verdict(true, Some("grep -c limit pkg/box.py"))),
    });
    let desk = in_image(&model, &Podman::shared().busybox());
    with_judges(&desk, &["yy--", "nn--", "ynyy", "nynn", "ynny", "xnnn"]);
    model.take();
    assert_says(
        &desk.fails(1, &words("validate s.probe --tier1 a,b --tier2 c,d")),
        &["2 confirmed, 3 rejected and 1 inconclusive"],
    );
    desk.table("validity", &[])
        .has(json!({"config": "Secret"}), json!({"confirmed": 2, "rejected": 3, "abstained": 1}));

    let (verdicts, seen) = (desk.stored("verdicts"), model.take());
    assert_eq!(verdicts.0.len(), 6 * 2 + 4 * 2);
    verdicts.has(
        json!({"finding_id": "secret-r1-f1", "judge": "a"}),
        json!({"poc_output": "4\n[exit code 0]", "tools": "shell"}),
    );
    verdicts.has(json!({"finding_id": "secret-r1-f6", "judge": "a"}), json!({"verdict": "failed"}));
    assert!(seen.iter().all(|seen| !seen.body.to_string().to_lowercase().contains("secret-r1")));
    assert!(seen[1..].iter().all(|seen| seen.request.contains("For judges.")));
}

#[test]
fn an_agents_dockerfile_is_built_and_tested_and_sent_back_until_it_works() {
    let model = Model::new(|seen| {
        let base = seen.request.split('`').nth(1).unwrap();
        let (step, test_command) = match seen.later.len() {
            0 => ("RUN echo no-such-package && false", "true"),
            1 => ("", "suite"),
            _ => ("RUN echo 'echo 7 passed, 1 failed, 2 skipped in 0.1s' > /bin/suite && chmod +x /bin/suite", "suite"),
        };
        answer(
            json!({"dockerfile": format!("{base}\nCOPY . /app\nRUN test -f /app/pkg/box.py\n{step}\n"), "test_command": test_command}),
        )
    });
    let (desk, base) = (with_engine(&model), Podman::shared().busybox());
    let said = desk.ok(&["environment", "s.probe", "--model", "m", "--base", &base, "--allow-network"]);
    assert_says(&said, &["7 tests passed, 1 failed and 2 skipped"]);
    let last = model.take().pop().unwrap();
    assert_says(&(last.request + &last.later.concat()), &["day is 2025-01-01", "no-such-package", "suite: not found"]);
    let environments = desk.stored("environments");
    environments.has(json!({}), json!({"origin": "agent", "passed": 7}));
    assert!(environments.column("digest")[0].starts_with("sha256:"));

    desk.replace(SETTINGS, &Podman::shared().url(), "none");
    assert_says(
        &desk.fails(1, &words("audit s.probe --model m")),
        &["needs a container engine (--read-only does without)"],
    );
}

#[test]
fn the_presence_agent_can_run_the_snapshot_and_cannot_cite_what_it_did_not_see() {
    let model = Model::new(|seen| {
        match (seen.system.starts_with("A commit fixed") && seen.request.contains("[[clamp]]"), seen.later.len()) {
            (true, 2) => shell("grep 'limit + 1' pkg/box.py | wc -l | sed 's/^/matches: /'"),
            (true, turns) => presence(seen, |verdict| {
                let printed = citation(
                    "snapshot_file",
                    "execution",
                    "grep",
                    if turns == 3 { "matches: 7" } else { "matches: 1" },
                );
                verdict["citations"].as_array_mut().unwrap().push(printed);
            }),
            _ => miner(seen),
        }
    });
    let desk = in_image(&model, &Podman::shared().busybox());
    assert_says(&desk.ok(&words("mine s.probe --model m")), &["3 bugs"]);
    assert!(model.take().iter().any(|seen| seen.later.concat().contains("no command of yours printed \"matches: 7\"")));
    desk.ok(&words("mine s.probe --model m --redo"));
    assert!(model.take().is_empty());
}

#[test]
fn ruff_becomes_a_run() {
    let model = Model::new(auditor);
    let desk = with_engine(&model);
    let install = "RUN python3 -m venv /opt/tools && /opt/tools/bin/pip install --quiet -r /app/.probe/tools.txt";
    desk.write(
        "recipe/Dockerfile",
        format!("FROM {}\nCOPY . /app\n{install}\nENV PATH=/opt/tools/bin:$PATH\n", Podman::shared().debian()),
    );
    desk.write("recipe/tools.txt", "ruff\n");
    desk.ok(&words("environment s.probe --dockerfile recipe"));
    desk.ok(&[
        "audit",
        "s.probe",
        "--command",
        "ruff check --no-cache --select PLR1730,TRY003 --output-format sarif pkg/box.py",
    ]);
    let finding = json!({"run_id": "ruff-r1", "file": "pkg/box.py", "line_start": 15});
    desk.stored("findings").has(json!({"rule": "TRY003"}), finding);
    assert_says(&desk.fails(1, &["audit", "s.probe", "--command", "echo All clear."]), &["its answer cannot be used"]);
    assert_eq!(desk.stored("coverage").column("run_id"), ["ruff-r1"]);
}

#[test]
fn a_commands_requests_pass_the_relay_into_the_ledger_and_within_the_budget() {
    const ASK_TWICE: &str = r#"python3 -c '
import json, os, urllib.request as web
for turn in ("one", "two"):
    body = json.dumps({"model": "any", "messages": [{"role": "user", "content": turn + str(os.environ)}]}).encode()
    reply = json.load(web.urlopen(web.Request(os.environ["PROBE_BASE_URL"] + "/chat/completions", body, {"content-type": "application/json"})))
print(reply["choices"][0]["message"]["content"])'"#;
    let model = Model::new(|_| answer(Value::from_iter([finding("/app/pkg/box.py", "1")])));
    let desk = in_image(&model, &Podman::shared().debian());
    let audit = |budget: &str| {
        with_key(
            &desk,
            &["audit", "s.probe", "--model", "m", "--command", ASK_TWICE, "--config", "Mine", "--budget", budget],
        )
    };
    assert_says(&audit("0.0001").err, &["has no room"]);
    assert!(model.take().is_empty() && desk.stored("coverage").0.is_empty());

    assert_eq!(audit("1").code, 0);
    let seen = model.take();
    assert!(seen.len() == 2 && seen.iter().all(|seen| seen.headers.contains(KEY) && !seen.request.contains(KEY)));
    desk.stored("runs").has(json!({"config": "Mine"}), json!({"cost_usd": 2.0 * COST_OF_A_REPLY}));
    assert_eq!(desk.stored("findings").column("file"), ["pkg/box.py"]);
}

#[test]
#[ignore = "installs the vendors' programs from npm"]
fn each_vendors_agent_completes_a_pass() {
    let packages = probe_vendors::Vendor::ALL.map(probe_vendors::Vendor::package);
    let image = crate::vendor_image::with_agents(Podman::shared(), &packages);
    for (finder, protocol) in [("codex", "openai-responses"), ("claude-code", "anthropic"), ("gemini-cli", "gemini")] {
        let reply = format!("Done.\n```json\n{}\n```", json!({"findings": [finding("pkg/box.py", finder)]}));
        let (agent, model) = (crate::vendor_model::ScriptedModel::agent("cat pkg/box.py", &reply), Model::new(auditor));
        let desk = in_image(&model, &image);
        desk.replace(SETTINGS, &model.url(), &agent.base_url());
        desk.replace(SETTINGS, "openai-chat", protocol);
        let outcome =
            with_key(&desk, &["audit", "s.probe", "--model", "m", "--finder", finder, "--harness", "vanilla"]);
        assert_eq!(outcome.code, 0, "{finder}: {}", outcome.err);
        assert_eq!(desk.stored("findings").column("title"), [finder]);
        assert!(agent.seen().iter().any(|seen| seen.tool_results().concat().contains("limit + 1")));
        assert!(desk.stored("runs").0[0]["cost_usd"].as_f64() > Some(0.0));
    }
}
