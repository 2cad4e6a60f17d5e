//! How a finder ends.

use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use probe_agents::Protocol;
use probe_vendors::{Finish, Vendor, run_command, run_vendor};
use serde_json::{Value, json};

use crate::scripted_model::{ScriptedModel, Turn};
use crate::support::*;

const CHAT: Protocol = Protocol::OpenaiChat;

fn hello() -> Value {
    request(CHAT, true, json!({}))
}

/// It answers only once the sender is dropped.
fn silent_model() -> (ScriptedModel, mpsc::Sender<()>) {
    let (sender, receiver) = mpsc::channel();
    let receiver = Mutex::new(receiver);
    let server = ScriptedModel::start(move |_| Turn::Say(format!("{:?}", receiver.lock().unwrap().recv())));
    (server, sender)
}

#[test]
fn a_command_has_answered_if_it_prints_or_succeeds() {
    let bench = Bench::new();
    let run = |script| run_command(script, &bench.errand(&"prompt\n".repeat(100_000)), None).unwrap();
    let linter = run("pwd; wc -l; echo grumble >&2; exit 1");
    assert_eq!(answer(&linter), "/tmp/tree\n100000\n");
    assert!(linter.log.contains("Exit code 1.") && linter.log.contains("grumble"), "{}", linter.log);
    assert_eq!(answer(&run("true")), "");
    assert!(
        matches!(run("no-such-linter").finish, Finish::Failed(cause) if cause.contains("no-such-linter: not found"))
    );
    assert!(
        matches!(run("yes | head -c 70000000").finish, Finish::Failed(cause) if cause.contains("more than 64 MiB"))
    );
}

#[test]
fn a_refusal_of_the_meter_sends_nothing_and_ends_the_finder() {
    let (mut bench, server) = (Bench::new(), saying("Fine"));
    bench.ledger.most_entries = Some(1);
    let finished = bench.run(&format!("{CLIENT}; sleep 800"), &relay_to(&server, CHAT, &model()), &[hello(), hello()]);
    assert_eq!(finished.finish, Finish::Stopped("the budget is used up".into()));
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn a_bad_key_ends_the_finder() {
    let server = ScriptedModel::start(|_| Turn::Raw(401, "text/plain", format!("Wrong key {KEY}")));
    let bench = Bench::new();
    let finished = bench.run(&format!("{CLIENT}; sleep 800"), &relay_to(&server, CHAT, &model()), &[hello()]);
    assert_eq!(finished.finish, Finish::Stopped("HTTP 401: Wrong key [key]".into()));
    assert!(!bench.ledger.take().remove(0).exchange.attempt.result.unwrap_err().may_be_billed);
}

#[test]
fn a_timeout_does_not_wait_for_the_provider() {
    let (server, _silence) = silent_model();
    let bench = Bench { timeout: Duration::from_secs(15), ..Bench::new() };
    assert_eq!(bench.run(CLIENT, &relay_to(&server, CHAT, &model()), &[hello()]).finish, Finish::TimedOut);
    let failure = bench.ledger.take().remove(0).exchange.attempt.result.unwrap_err();
    assert!(failure.may_be_billed && failure.cause == "the finder ended before the answer did", "{failure:?}");
}

#[test]
fn cancelling_ends_the_finder_and_records_the_request_under_way() {
    let (bench, (server, _silence)) = (Bench::new(), silent_model());
    let relay = relay_to(&server, CHAT, &model());
    let finished = thread::scope(|scope| {
        let running = scope.spawn(|| bench.run(CLIENT, &relay, &[hello()]));
        while server.seen().is_empty() && !running.is_finished() {
            thread::sleep(Duration::from_millis(20));
        }
        bench.job.cancel();
        running.join().unwrap()
    });
    assert_eq!(finished.finish, Finish::Stopped("cancelled".into()));
    assert!(bench.ledger.take().remove(0).exchange.attempt.result.unwrap_err().may_be_billed);
}

#[test]
fn a_finder_that_has_lost_the_relay_has_failed_whatever_it_prints() {
    let script = "kill $(grep -lx perl /proc/[0-9]*/comm | cut -d/ -f3); sleep 10; echo '[]'";
    let finished = Bench::new().run(script, &relay_to(&saying(""), CHAT, &model()), &[]);
    assert!(matches!(&finished.finish, Finish::Failed(cause) if cause.contains("relay's script")), "{finished:?}");
}

#[test]
fn a_missing_agent_and_a_wrong_protocol_say_what_to_do() {
    let (bench, server) = (Bench::new(), saying(""));
    for vendor in Vendor::ALL {
        assert_eq!(json!(vendor), vendor.name());
        let error = |protocol| {
            let relay = relay_to(&server, protocol, &model());
            run_vendor(vendor, &bench.errand(""), &relay, &bench.ledger).unwrap_err().to_string()
        };
        assert!(error(vendor.protocol()).contains(&format!("npm install --global {}", vendor.package())));
        assert!(error(CHAT).contains(&format!("protocol = {}", json!(vendor.protocol()))));
    }
}
