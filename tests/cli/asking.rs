//! The ledger: no paid answer is lost or paid for twice, no budget is exceeded, and no key gets out.

use std::collections::HashSet;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use crate::matching::{assert_planted_score, planted};
use crate::model_server::{COST_OF_A_REPLY, Model, PROTOCOLS, SETTINGS, Say, answer, fair_judge, overloaded, tags};
use crate::support::{Desk, Outcome, PROBE, assert_says, words};

const MATCH: &str = "match s.probe --model m";

/// A fair judge that tells of its `nth` request, and answers that and the later ones only once it is released.
fn stalling(nth: usize) -> (Model, mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((reached, arrival), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let (count, released) = (AtomicUsize::new(0), Mutex::new(released));
    let model = Model::new(move |seen| {
        if count.fetch_add(1, SeqCst) + 1 >= nth {
            reached.send(()).ok();
            released.lock().unwrap().recv().ok();
        }
        fair_judge(seen)
    });
    (model, arrival, release)
}

fn start(desk: &Desk) -> Child {
    desk.command(PROBE, &words(MATCH)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn stored_questions(desk: &Desk) -> HashSet<String> {
    let answered = desk.stored("requests").0.into_iter().filter(|request| request["state"] == "answered");
    let body = |request: Value| serde_json::from_str::<Value>(request["body"].as_str().unwrap()).unwrap();
    answered
        .map(|request| {
            body(request)["messages"][0].as_object().unwrap().values().next().unwrap().as_str().unwrap().to_owned()
        })
        .collect()
}

#[test]
fn a_stage_killed_at_any_point_resumes_to_the_undisturbed_result() {
    let fair = Model::new(fair_judge);
    let undisturbed = planted(&fair, "openai-chat");
    undisturbed.ok(&words(MATCH));

    let (desk, mut stored_so_far) = (planted(&fair, "openai-chat"), 0);
    // At once, in the filter, and then with more and more answers stored and others on their way.
    for pause in [0, 40, 400] {
        let (model, _arrival, _release) = stalling(1);
        model.serve(&desk, "openai-chat");
        let mut child = start(&desk);
        std::thread::sleep(std::time::Duration::from_millis(pause));
        child.kill().and_then(|()| child.wait()).unwrap();
        desk.ok(&words("verify s.probe"));
    }
    for nth in [1, 6, 7, 6] {
        let (before, (model, arrival, _release)) = (stored_questions(&desk), stalling(nth));
        model.serve(&desk, "openai-chat");
        let mut child = start(&desk);
        arrival.recv().unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(model.take().iter().all(|seen| !before.contains(&seen.request)), "a stored answer was asked for again");
        assert!(desk.table("leaderboard", &[]).0.is_empty(), "half a run has no score");
        let stored = stored_questions(&desk).len();
        assert!(stored + 4 >= stored_so_far + nth, "more was lost than the four requests under way");
        stored_so_far = stored;
    }
    fair.serve(&desk, "openai-chat");
    fair.take();
    desk.ok(&words(MATCH));
    assert_eq!(fair.take().len(), 20 - stored_so_far);
    assert_eq!(desk.digest("s.probe"), undisturbed.digest("s.probe"));
    assert!(!desk.names_in(".").iter().any(|name| name.starts_with("s.probe") && name != "s.probe"));
}

#[test]
fn a_study_left_in_the_middle_of_a_commit_reads_as_it_was_before() {
    let desk = Desk::small().imported();
    let digest = desk.digest("s.probe");
    let connection = rusqlite::Connection::open(desk.path("s.probe")).unwrap();
    connection.execute_batch("BEGIN; DELETE FROM matches; UPDATE runs SET cost_usd = 0").unwrap();
    connection.cache_flush().unwrap();
    for suffix in ["", "-journal"] {
        desk.write(&format!("torn.probe{suffix}"), desk.bytes(&format!("s.probe{suffix}")));
    }
    let torn = desk.bytes("torn.probe");
    assert_eq!(desk.digest("torn.probe"), digest);
    assert!(desk.bytes("torn.probe") == torn, "reading changed the file");
    desk.ok(&words("rename torn.probe --config B Z"));
    desk.table_of("torn.probe", "leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": 0.375}));
}

#[test]
fn a_second_writer_is_turned_away_while_readers_go_on_and_an_interrupt_loses_nothing() {
    let (model, arrival, release) = stalling(9);
    let desk = planted(&model, "openai-chat");
    let child = start(&desk);
    (0..4).for_each(|_| arrival.recv().unwrap());
    for second in [MATCH, "remove s.probe --config A", "import in -o s.probe --force"] {
        assert_says(
            &desk.fails(1, &words(second)),
            &[&format!("another process is writing to it (process {})", child.id())],
        );
    }
    assert_says(&desk.ok(&words("status s.probe")), &["A process is writing", "8 answered"]);
    desk.ok(&words("verify s.probe"));

    desk.tool("sh", &["-c", &format!("kill -INT {}", child.id())]);
    let (mut child, mut note) = (child, [0; 14]);
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut note).unwrap();
    assert_eq!(&note, b"note: stopping");
    drop(release);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["Cancelled"]);
    assert_eq!((model.take().len(), stored_questions(&desk).len()), (12, 12));
    desk.ok(&words(MATCH));
    assert_eq!(model.take().len(), 8);
    assert_planted_score(&desk);
}

#[test]
fn a_budget_is_never_exceeded_and_each_call_goes_on_from_the_last() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    assert_says(&desk.fails(1, &words(&format!("{MATCH} --budget 0.001"))), &["the budget of $0.0010 has no room"]);
    assert_eq!(model.take().len(), 0);

    let mut asked = Vec::new();
    while asked.iter().sum::<usize>() < 20 {
        let code = desk.run(&words(&format!("{MATCH} --budget 0.02"))).code;
        asked.push(model.take().len());
        let spent = *asked.last().unwrap() as f64 * COST_OF_A_REPLY;
        assert!(spent > 0.0 && spent <= 0.02, "{asked:?}");
        assert_eq!(code == 0, asked.iter().sum::<usize>() == 20);
    }
    assert!(asked.len() > 1);
    assert_planted_score(&desk);
}

#[test]
fn a_budget_bounds_a_batch_and_needs_prices() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.fails(1, &words(&format!("{MATCH} --budget 0.01 --batch-out requests.jsonl")));
    let requests = desk.text("requests.jsonl").lines().count();
    assert!(requests > 0 && requests as f64 * COST_OF_A_REPLY / 2.0 <= 0.01, "{requests}");
    let unlisted = "match s.probe --model other --budget 1 --batch-out requests.jsonl";
    assert_says(&desk.fails(2, &words(unlisted)), &["needs the prices of \"other\""]);
    assert_says(
        &desk.fails(2, &words("match s.probe --model other")),
        &["no provider for the model \"other\"; they have m"],
    );
}

#[test]
fn a_dry_run_counts_what_is_left_and_changes_no_byte() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.fails(1, &words(&format!("{MATCH} --budget 0.02")));
    let (left, before) = (20 - model.take().len(), desk.bytes("s.probe"));
    let outcome: Value = serde_json::from_str(&desk.ok(&words(&format!("{MATCH} --dry-run --format json")))).unwrap();
    let estimate = &outcome["estimate"];
    assert_eq!(estimate["requests"], left);
    assert!(
        estimate["likely_usd"].as_f64() > Some(0.0)
            && estimate["most_usd"].as_f64() > Some(left as f64 * COST_OF_A_REPLY)
    );
    assert!(model.take().is_empty() && desk.bytes("s.probe") == before);
}

#[test]
fn throttling_is_waited_out_within_the_concurrency_and_an_empty_account_stops_the_stage() {
    let (count, under_way, most) = (AtomicUsize::new(0), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let peak = most.clone();
    let model = Model::new(move |seen| {
        peak.fetch_max(under_way.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(20));
        under_way.fetch_sub(1, SeqCst);
        if count.fetch_add(1, SeqCst) < 6 { overloaded(429) } else { fair_judge(seen) }
    });
    let desk = planted(&model, "openai-chat");
    assert_says(&desk.ok(&words(MATCH)), &["with 6 retries"]);
    assert!(most.load(SeqCst) <= 4);
    assert_planted_score(&desk);

    let broke =
        Model::new(|_| Say::Fail(429, json!({"error": {"type": "insufficient_quota", "message": "No credit."}})));
    let desk = planted(&broke, "openai-chat");
    assert_says(&desk.fails(1, &words(MATCH)), &["Stopped with at least 20 requests left", "No credit"]);
    assert!(broke.take().len() <= 4 && desk.stored("matches").0.is_empty());
}

#[test]
fn a_model_that_never_answers_usably_is_not_asked_to_the_end() {
    let model = Model::new(|_| Say::Refuse);
    let desk = planted(&model, "openai-chat");
    assert_says(&desk.fails(1, &words(MATCH)), &["12 questions in a row failed"]);
    assert!(model.take().len() < 20);
    desk.fails(1, &words(MATCH));
    assert!(desk.table("leaderboard", &[]).0.is_empty());
}

#[test]
fn equal_questions_are_paid_for_once() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.ok(&words("add-run s.probe found.json --repo o/r --config A --repeat 2"));
    assert_says(&desk.ok(&words(MATCH)), &["40 of 40 pairs"]);
    assert_eq!(model.take().len(), 20);
}

#[test]
fn a_batch_files_faults_cost_only_their_own_lines() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.fails(1, &words(&format!("{MATCH} --batch-out requests.jsonl")));
    assert_says(&desk.fails(1, &words(&format!("{MATCH} --batch-in requests.jsonl"))), &["no line can be used"]);

    let mut answers = model.answer_batch(&desk.text("requests.jsonl"));
    let id = serde_json::from_str::<Value>(&answers[0]).unwrap()["custom_id"].take();
    answers[0] = json!({"custom_id": id, "response": null, "error": {"code": "batch_expired", "message": "Too late."}})
        .to_string();
    answers[1].truncate(60);
    answers[2] = answers[2].replace("\"custom_id\":\"", "\"custom_id\":\"0");
    desk.write("answers.jsonl", format!("\u{feff}{}\r\n", answers.join("\r\n")));
    assert_says(&desk.fails(1, &words(&format!("{MATCH} --batch-out answers.jsonl"))), &["is not a file of requests"]);
    for _ in 0..2 {
        let said = desk.fails(1, &words(&format!("{MATCH} --batch-in answers.jsonl --batch-out requests.jsonl")));
        assert_says(&said, &["2 lines left unread, beginning with line 2", "Wrote 3 requests"]);
        assert_eq!(desk.stored("attempts").0.len(), 18, "a file read twice costs once");
    }
    desk.ok(&words(MATCH));
    assert_eq!(model.take().len(), 3);
    assert_planted_score(&desk);
}

#[test]
fn a_key_reaches_its_provider_and_nothing_else() {
    const KEY: &str = "sk-planted-5f1c9e27b3a84d60";
    for protocol in PROTOCOLS {
        // A careless server repeats the key, in an error and in an answer.
        let model = Model::new(|seen| match tags(&seen.request)[..] {
            ["9", "1"] => Say::Fail(500, json!({"error": {"message": format!("Cannot bill {KEY}.")}})),
            ["9", "2"] => answer(json!({"reasoning": seen.headers, "is_duplicate": false})),
            _ => fair_judge(seen),
        });
        let desk = planted(&model, protocol);
        let run = |line: &str| {
            let outcome =
                Outcome::of(desk.command(PROBE, &words(line)).envs([("MY_KEY", KEY), ("OPENAI_API_KEY", KEY)]));
            desk.write(&format!("logs/{}", line.replace(' ', "_")), outcome.out + &outcome.err);
        };
        run("match s.probe --model m --budget 0.01");
        assert!(
            model.take().iter().all(|seen| !seen.headers.contains(KEY)),
            "a key that the settings do not name was sent"
        );

        desk.replace(SETTINGS, "concurrency", "key_env = 'MY_KEY'\nconcurrency");
        assert_says(&desk.fails(1, &words(MATCH)), &["MY_KEY"]);
        run(MATCH);
        let seen = model.take();
        assert!(!seen.is_empty() && seen.iter().all(|seen| seen.headers.contains(KEY)));
        [
            "match s.probe --model m --batch-out out.jsonl",
            "status s.probe",
            "requests s.probe",
            "settings",
            "export s.probe -o export",
        ]
        .into_iter()
        .for_each(run);
        desk.write("pasted.toml", format!("[[providers]]\nname = 'p'\nkey = '{KEY}'\n"));
        run("settings --settings pasted.toml");
        std::fs::remove_file(desk.path("pasted.toml")).unwrap();

        assert_says(&desk.text("export/attempts.csv"), &["Cannot bill"]);
        let search = Outcome::of(&mut desk.command("grep", &["-rl", KEY, "."]));
        assert_eq!((search.code, search.out.as_str()), (1, ""));
    }
}

#[test]
fn a_users_prompt_is_used_and_each_verdict_names_its_prompt() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.ok(&words(MATCH));
    desk.ok(&words("prompts -o mine"));
    desk.replace("mine/match.md", "Two reports", "Ahoy. Two reports");
    desk.replace(SETTINGS, "retries", "prompts = '~/../mine'\nretries");
    model.take();
    desk.ok(&words(&format!("{MATCH} --rescore")));
    assert_eq!(model.take().iter().filter(|seen| seen.system.starts_with("Ahoy.")).count(), 20);
    let matches = desk.stored("matches");
    assert_eq!(matches.column("prompt").into_iter().collect::<HashSet<_>>().len(), 2);
    let shown = desk.ok(&["requests", "s.probe", matches.column("request_id")[39]]);
    assert_says(&shown, &["--- instructions ---\nAhoy.", "Finding 5", "--- reply ---", "cost_usd: 0.002"]);

    desk.replace("mine/match.md", "report.description", "report.descripton");
    assert_says(&desk.fails(1, &words(&format!("{MATCH} --rescore"))), &["match.md cannot be filled in"]);
    desk.write("mine/mtach.md", "");
    assert_says(&desk.fails(1, &words(MATCH)), &["mtach.md replaces no prompt"]);
}

#[test]
fn the_ledger_survives_export_and_import() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    desk.ok(&words(MATCH));
    let (digest, status) = (desk.digest("s.probe"), desk.ok(&words("status s.probe")));
    for format in ["csv", "jsonl", "parquet"] {
        desk.ok(&["export", "s.probe", "-o", format, "--format", format]);
        desk.ok(&["import", format, "-o", "s.probe", "--force"]);
        assert_eq!((&desk.digest("s.probe"), &desk.ok(&words("status s.probe"))), (&digest, &status));
    }
    model.take();
    desk.ok(&words(&format!("{MATCH} --rescore")));
    assert!(model.take().is_empty());
}

#[test]
fn the_example_settings_are_valid_and_a_faulty_file_names_its_line() {
    let desk = Desk::empty();
    desk.write(SETTINGS, desk.ok(&words("settings --example")));
    assert_says(&desk.ok(&["settings"]), &["judge: the-providers-model-id through openai"]);
    desk.replace(SETTINGS, "concurrency = 8", "concurency = 8");
    assert_says(&desk.fails(1, &["settings"]), &["line 8", "concurency"]);
}

#[test]
fn requests_that_were_rejected_before_do_not_stop_the_next_call() {
    let too_long = || Say::Fail(400, json!({"error": {"code": "context_length_exceeded", "message": "Too long."}}));
    let model = Model::new(move |seen| if tags(&seen.request)[0] == "9" { fair_judge(seen) } else { too_long() });
    let desk = planted(&model, "openai-chat");
    desk.replace(SETTINGS, "concurrency = 4", "concurrency = 1");
    assert_says(&desk.fails(1, &words(MATCH)), &["12 questions in a row failed"]);
    assert_says(&desk.ok(&words(&format!("{MATCH} --accept-failures"))), &["Judged 4 of 20 pairs"]);
}

#[test]
fn requests_that_are_out_in_a_batch_are_not_sent_again_unannounced() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    assert!(!desk.fails(1, &words(&format!("{MATCH} --batch-out first.jsonl"))).contains("paid for twice"));
    assert_says(
        &desk.fails(1, &words(&format!("{MATCH} --batch-out second.jsonl"))),
        &["holds 20 requests of these too"],
    );
}

#[test]
fn two_servers_cannot_share_a_models_id() {
    let model = Model::new(fair_judge);
    let desk = planted(&model, "openai-chat");
    let twin = "[[providers]]\nname = 'q'\nprotocol = 'openai-chat'\nbase_url = 'http://127.0.0.1:1/v1'\n\
                [[models]]\nname = 'n'\nprovider = 'q'\nid = 'scripted'\neffort = 'medium'\n";
    desk.write(SETTINGS, desk.text(SETTINGS) + twin);
    assert_says(&desk.fails(1, &["settings"]), &["would share their stored answers"]);
}
