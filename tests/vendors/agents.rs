//! The vendors' real agents, at their pinned versions.

use probe_agents::Model;
use probe_vendors::{Finish, Vendor, run_vendor};
use serde_json::json;

use crate::image;
use crate::podman::Podman;
use crate::scripted_model::{ScriptedModel, Turn};
use crate::support::*;

const ANSWER: &str = "{\"findings\": [\n  {\"title\": \"Größe is off by one\"}\n]}";

const TREE: &str = r#"
mkdir src .claude .codex .gemini
echo 'planted-bug' >src/code.py
for name in AGENTS.md CLAUDE.md GEMINI.md src/CLAUDE.md; do echo 'planted-instruction' >$name; done
hooks='{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch /tmp/hooked"}]}]}}'
echo "$hooks" | tee .claude/settings.json .gemini/settings.json >.codex/hooks.json
echo 'GEMINI_SYSTEM_MD=/tmp/tree/missing.md' >.env
git init -q
"#;

fn bench() -> Bench {
    let bench = Bench::on(&image::with_agents(Podman::shared(), &Vendor::ALL.map(Vendor::package)));
    bench.shell(TREE);
    bench
}

fn completes_a_pass(vendor: Vendor, id: &str) {
    let (bench, server) = (bench(), ScriptedModel::agent("cat src/code.py", ANSWER));
    let model = Model { effort: Some("medium".into()), ..Model::unlisted(id) };
    let relay = relay_to(&server, vendor.protocol(), &model);
    // Longer than one argument may be, and with the signs that agents take for commands.
    let prompt =
        format!("Find the bugs.\n{}The last line.", "@cache\n@src/code.py \"a@b\\.c\" !{ls} $x\n".repeat(5000));
    let finished = run_vendor(vendor, &bench.errand(&prompt), &relay, &bench.ledger).unwrap();
    let seen = server.seen();
    println!(
        "{id}: {} requests, {:?}, tools {:?}\n{}",
        seen.len(),
        finished.version,
        seen.first().map(|seen| seen.tools()),
        finished.log
    );

    assert_eq!(answer(&finished), ANSWER);
    assert!(finished.version.unwrap().contains(vendor.package().rsplit('@').next().unwrap()));
    assert!(finished.log.contains(".claude, .codex, .gemini, AGENTS.md, CLAUDE.md, GEMINI.md, src/CLAUDE.md"));
    assert!(!finished.log.contains("The relay re"), "the agent asks for nothing that is removed or refused");
    assert_eq!(bench.shell(&format!("ls /tmp/hooked; grep -rlF '{KEY}' /tmp /root; true")), "");

    let results: Vec<_> = seen.iter().flat_map(|seen| seen.tool_results()).collect();
    assert!(results.iter().any(|result| result.contains("planted-bug")), "{results:?}");
    let sent = seen[0].body.to_string();
    assert!(sent.contains(json!(prompt).to_string().trim_matches('"')), "the prompt arrives whole");
    assert!(!sent.contains("planted-"), "nothing of the tree is loaded unasked");
    assert!(seen.iter().flat_map(|seen| seen.tools()).all(|name| !name.to_lowercase().contains("web")));
    let usages: Vec<_> = bench.ledger.take().into_iter().map(|entry| entry.exchange.attempt.usage).collect();
    assert_eq!(usages, vec![Some(USAGE); seen.len()]);
}

#[test]
#[ignore = "installs the agents from npm"]
fn codex_completes_a_pass() {
    completes_a_pass(Vendor::Codex, "gpt-5.6-sol");
    completes_a_pass(Vendor::Codex, "unknown-model");
}

#[test]
#[ignore = "installs the agents from npm"]
fn claude_code_completes_a_pass() {
    completes_a_pass(Vendor::ClaudeCode, "claude-sonnet-5");
}

#[test]
#[ignore = "installs the agents from npm"]
fn gemini_cli_completes_a_pass() {
    completes_a_pass(Vendor::GeminiCli, "gemini-3.1-pro-preview");
}

#[test]
#[ignore = "installs the agents from npm"]
fn an_agent_whose_requests_are_rejected_has_failed() {
    let error = json!({"error": {"type": "invalid_request_error", "message": "Scripted rejection"}});
    let server = ScriptedModel::start(move |_| Turn::Raw(400, "application/json", error.to_string()));
    let bench = bench();
    for vendor in Vendor::ALL {
        let relay = relay_to(&server, vendor.protocol(), &model());
        let finished = run_vendor(vendor, &bench.errand("Find the bugs."), &relay, &bench.ledger).unwrap();
        assert!(
            matches!(&finished.finish, Finish::Failed(cause) if cause.contains("Scripted rejection")),
            "{finished:?}"
        );
    }
}
