use std::process::Command;

use probe_agents::{Client, Protocol, Provider, Secret, read_key, store_key};
use serde_json::json;

use crate::support::*;

#[track_caller]
fn assert_keyless(shown: &str) {
    for start in 0..=KEY.len() - 8 {
        assert!(!shown.contains(&KEY[start..start + 8]), "{shown}");
    }
}

#[test]
fn an_echoed_key_is_scrubbed_whole_masked_or_escaped() {
    let masked = format!("{}********{}", &KEY[..12], &KEY[KEY.len() - 9..]);
    for protocol in PROTOCOLS {
        for echo in [KEY, &masked, &KEY[..20], &KEY[15..]] {
            let text = format!("é{echo}é and {echo}");
            let scripts = [
                status(401, json!({"error": {"message": text, "code": echo}})),
                status(400, json!({"error": {"message": text, "code": "cyber_policy"}})),
                plain(200, &text),
                plain(307, "").header("Location", &format!("/{echo}")),
                ok(saying(protocol, &text)),
                plain(200, &saying(protocol, &text).to_string().replace('Z', "\\u005a")),
            ];
            for script in scripts {
                let shown = format!("{:?}", attempt(protocol, script));
                assert_keyless(&shown);
                assert_contains(&shown, "[key]");
            }
        }
    }
}

#[test]
fn even_the_short_ends_of_a_masked_key_leave_a_cause() {
    let failure = failure(Protocol::OpenaiChat, plain(401, "Incorrect API key provided: sk-pl*****6Jd5."));
    assert_eq!(failure.cause, "HTTP 401: Incorrect API key provided: [key]*****[key].");
}

#[test]
fn calls_and_native_items_are_scrubbed() {
    let body = json!({"stop_reason": "tool_use", "content": [
        {"type": "thinking", "thinking": KEY, "signature": "EqQB"},
        {"type": "tool_use", "id": KEY, "name": KEY, "input": {KEY: [KEY]}},
    ]});
    let reply = reply(Protocol::Anthropic, body);
    assert_keyless(&serde_json::to_string(&reply).unwrap());
    assert_eq!(reply.tool_calls[0].arguments, r#"{"[key]":["[key]"]}"#);
}

#[test]
fn scrubbing_spares_answers_that_only_resemble_the_key() {
    let text = "{\"same\": true, \"reason\": \"keys start with sk-planted-\"}";
    let server = Server::start(ok(saying(Protocol::OpenaiChat, text)));
    for key in [KEY, "true", "x"] {
        let client = Client::with_key(&server.provider(Protocol::OpenaiChat), Secret::new(key).ok()).unwrap();
        assert_eq!(client.send(&model(), &question()).result.unwrap().text, text);
    }
}

#[test]
fn debug_output_and_errors_hold_no_key() {
    let server = Server::start(plain(200, ""));
    let provider = server.provider(Protocol::Gemini);
    assert_keyless(&format!("{:?} {:?}", client(&provider), Secret::new(KEY)));
    assert_keyless(&format!("{:?}", Secret::new(&format!("{KEY}\n{KEY}")).unwrap_err()));
    let misplaced = [
        Provider { key_env: Some(KEY.to_owned()), ..provider.clone() },
        Provider { key_env: Some(KEY[11..].to_owned()), ..provider.clone() },
        Provider { key_entry: Some(KEY.to_owned()), ..provider.clone() },
        Provider { base_url: format!("{}?key={KEY}", provider.base_url), ..provider.clone() },
        Provider { base_url: provider.base_url.replace("//", &format!("//me:{KEY}@")), ..provider.clone() },
        Provider { base_url: KEY.to_owned(), ..provider.clone() },
    ];
    for provider in misplaced {
        assert_keyless(&provider.check().unwrap_err());
    }
}

/// A test cannot safely change its own environment, so this one runs itself again in the one that it needs.
#[test]
fn only_the_named_places_are_read_and_loopback_takes_no_proxy() {
    if std::env::var_os("PLANTED_KEY").is_some() {
        return in_planted_environment();
    }
    let (proxy, folder) = (Server::start(plain(502, "")), tempfile::tempdir().unwrap());
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "keys::only_the_named_places_are_read_and_loopback_takes_no_proxy"])
        .env_clear()
        .envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
        .env("PLANTED_KEY", format!(" {KEY}\n"))
        .envs([("OPENAI_API_KEY", "ambient"), ("BLANK_KEY", " "), ("BROKEN_KEY", "two words")])
        .envs([("http_proxy", proxy.url()), ("all_proxy", proxy.url())])
        .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", folder.path().join("no-bus").display()))
        .output()
        .unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
    assert!(proxy.requests().is_empty());
}

fn in_planted_environment() {
    let server = Server::start(ok(saying(Protocol::OpenaiChat, "yes")));
    let naming = |variable: Option<&str>| {
        Client::new(&Provider { key_env: variable.map(str::to_owned), ..server.provider(Protocol::OpenaiChat) })
    };
    for (variable, header) in [(Some("PLANTED_KEY"), Some(format!("Bearer {KEY}"))), (None, None)] {
        naming(variable).unwrap().send(&model(), &question()).result.unwrap();
        assert_eq!(server.requests()[0].header("authorization"), header.as_deref());
    }
    for variable in ["UNSET_KEY", "BLANK_KEY", "BROKEN_KEY"] {
        assert_contains(&naming(Some(variable)).unwrap_err().to_string(), variable);
    }
    assert_eq!(read_key(Some("PLANTED_KEY"), Some("entry")).unwrap().unwrap().expose(), KEY);
    // Only here can the user's real keychain be put out of reach.
    if cfg!(target_os = "linux") {
        assert_contains(&store_key("entry", KEY).unwrap_err().to_string(), "the keychain cannot be used");
        let neither = read_key(Some("UNSET_KEY"), Some("entry")).unwrap_err().to_string();
        assert_contains(&neither, "UNSET_KEY is unset or empty, and the keychain cannot be used");
    }
}
