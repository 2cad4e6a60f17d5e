//! What holds on every protocol.

use probe_agents::{
    Conversation, Message, Native, Protocol, Provider, Reply, SchemaMode, ToolCall, likely_input_tokens,
    most_input_tokens, request_body,
};
use serde_json::{Value, json};

use crate::support::*;

fn turns(body: &Value) -> &Vec<Value> {
    ["input", "messages", "contents"].iter().find_map(|name| body[name].as_array()).unwrap()
}

fn foreign_reply(protocol: Protocol) -> Reply {
    let other = if protocol == Protocol::Gemini { Protocol::Anthropic } else { Protocol::Gemini };
    Reply {
        tool_calls: vec![ToolCall {
            id: "read:0".into(),
            name: "read_file".into(),
            arguments: r#"{"path":"a"}"#.into(),
        }],
        native: Some(Native { protocol: other, items: vec![json!({"foreign": true})], hidden_tokens: 0 }),
        ..Reply::saying("Looking.")
    }
}

#[test]
fn another_protocols_reply_is_rebuilt_from_its_text_and_calls() {
    let arguments = r#"{"path":"a"}"#;
    let expected = [
        json!([
            {"role": "assistant", "content": "Looking."},
            {"type": "function_call", "call_id": "read:0", "name": "read_file", "arguments": arguments},
            {"type": "function_call_output", "call_id": "read:0", "output": "x = 1"},
        ]),
        json!([
            {"role": "assistant", "content": "Looking.", "tool_calls": [
                {"id": "read:0", "type": "function", "function": {"name": "read_file", "arguments": arguments}},
            ]},
            {"role": "tool", "tool_call_id": "read:0", "content": "x = 1"},
        ]),
        json!([
            {"role": "assistant", "content": [
                {"type": "text", "text": "Looking."},
                {"type": "tool_use", "id": "read_0", "name": "read_file", "input": {"path": "a"}},
            ]},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "read_0", "content": "x = 1", "is_error": false},
            ]},
        ]),
        json!([
            {"role": "model", "parts": [
                {"text": "Looking."},
                {"functionCall": {"name": "read_file", "args": {"path": "a"}},
                    "thoughtSignature": "skip_thought_signature_validator"},
            ]},
            {"role": "user", "parts": [{"functionResponse": {"name": "read_file", "response": {"output": "x = 1"}}}]},
        ]),
    ];
    for (protocol, expected) in PROTOCOLS.into_iter().zip(expected) {
        let body = sent(protocol, &answered(&foreign_reply(protocol))).body;
        let (turns, expected) = (turns(&body), expected.as_array().unwrap());
        assert_eq!(turns[turns.len() - expected.len()..], expected[..]);
    }
}

#[test]
fn an_empty_reply_can_be_followed_by_a_repair() {
    for protocol in PROTOCOLS {
        let mut conversation = question();
        let empty = reply(protocol, saying(protocol, ""));
        conversation.messages.extend([Message::Assistant(empty), Message::User("Again.".to_owned())]);
        let body = sent(protocol, &conversation).body;
        assert_contains(&turns(&body).iter().nth_back(1).unwrap().to_string(), "(no answer)");
    }
}

#[test]
fn the_bound_exceeds_every_byte_that_is_sent() {
    for protocol in PROTOCOLS {
        let mut long = answered(&foreign_reply(protocol));
        long.system = "規則".repeat(5000);
        long.messages.extend((0..200).map(|_| Message::User("🙂".to_owned())));
        long.messages.push(Message::Assistant(reply(protocol, saying(protocol, &"ж".repeat(9000)))));
        for conversation in [Conversation::default(), question(), long] {
            for schema_mode in [SchemaMode::JsonSchema, SchemaMode::Prompt] {
                let provider = Provider { schema_mode, ..Provider::new("any", protocol, "") };
                let bytes = request_body(&provider, &model(), &conversation).to_string().len() as u64;
                assert!(most_input_tokens(&conversation) >= bytes, "{protocol:?} sends {bytes} bytes");
            }
        }
    }
}

#[test]
fn the_bound_covers_reasoning_that_is_longer_than_its_signature() {
    let mut body = saying(Protocol::Gemini, "yes");
    body["usageMetadata"] = json!({"promptTokenCount": 10, "thoughtsTokenCount": 50_000});
    let mut conversation = question();
    conversation.messages.push(Message::Assistant(reply(Protocol::Gemini, body)));
    assert!(most_input_tokens(&conversation) > most_input_tokens(&question()) + 50_000);
}

#[test]
fn the_likely_count_is_near_one_token_a_short_word() {
    let conversation =
        Conversation { messages: vec![Message::User("the cat ".repeat(500))], ..Conversation::default() };
    assert!((900..1250).contains(&likely_input_tokens(&conversation)));
}
