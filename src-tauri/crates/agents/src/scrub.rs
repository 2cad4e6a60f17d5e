//! Takes the key out of whatever a server sends back.

use serde_json::Value;

use crate::{Attempt, Ending, Secret};

const REPLACEMENT: &str = "[key]";
const MASKS: [&str; 4] = ["***", "...", "…", "•"];

/// The shortest pieces of a key that are taken for an echo of it.
#[derive(Clone, Copy)]
struct Shortest {
    whole: usize,
    piece: usize,
    beside_mask: usize,
}

/// Nothing depends on the words of a cause, so it is scrubbed eagerly.
const IN_CAUSE: Shortest = Shortest { whole: 1, piece: 8, beside_mask: 4 };
/// A reply must survive a placeholder key such as `none`, and a mention of a vendor's prefix such as `sk-ant-api03-`.
const IN_REPLY: Shortest = Shortest { whole: 8, piece: 14, beside_mask: 8 };

pub(crate) fn attempt(attempt: &mut Attempt, key: &Secret) {
    let key = key.expose();
    let reply = match &mut attempt.result {
        Ok(reply) => reply,
        Err(failure) => return text(&mut failure.cause, key, IN_CAUSE),
    };
    text(&mut reply.text, key, IN_REPLY);
    if let Ending::Refused(reason) = &mut reply.ending {
        text(reason, key, IN_CAUSE);
    }
    for call in &mut reply.tool_calls {
        for field in [&mut call.id, &mut call.name, &mut call.arguments] {
            text(field, key, IN_REPLY);
        }
    }
    for item in reply.native.iter_mut().flat_map(|native| &mut native.items) {
        json(item, key, IN_REPLY);
    }
}

/// A body or an event as the server wrote it. JSON is searched in its strings, where escapes cannot hide the key.
pub(crate) fn written(written: &str, key: &Secret, is_error: bool) -> String {
    let shortest = if is_error { Shortest { whole: IN_REPLY.whole, ..IN_CAUSE } } else { IN_REPLY };
    let mut scrubbed = written.to_owned();
    if let Ok(original) = serde_json::from_str::<Value>(written) {
        let mut value = original.clone();
        json(&mut value, key.expose(), shortest);
        if value != original {
            scrubbed = value.to_string();
        }
    } else {
        text(&mut scrubbed, key.expose(), shortest);
    }
    scrubbed
}

fn json(value: &mut Value, key: &str, shortest: Shortest) {
    match value {
        Value::String(string) => text(string, key, shortest),
        Value::Array(items) => items.iter_mut().for_each(|item| json(item, key, shortest)),
        Value::Object(fields) => {
            for (mut name, mut field) in std::mem::take(fields) {
                text(&mut name, key, shortest);
                json(&mut field, key, shortest);
                fields.insert(name, field);
            }
        }
        _ => {}
    }
}

/// Keys are ASCII, so a piece of one starts and ends on character boundaries.
fn text(text: &mut String, key: &str, shortest: Shortest) {
    if key.len() < shortest.whole {
        return;
    }
    let probe = shortest.beside_mask.min(key.len());
    let (mut scrubbed, mut copied, mut start) = (String::new(), 0, 0);
    while start + probe <= text.len() {
        let is_piece = |end: usize| text.get(start..end).is_some_and(|piece| key.contains(piece));
        let Some(end) = (start + probe..).take_while(|&end| is_piece(end)).last() else {
            start += 1;
            continue;
        };
        let is_masked = MASKS.iter().any(|mask| text[..start].ends_with(mask) || text[end..].starts_with(mask));
        if end - start >= shortest.piece.min(key.len()) || is_masked {
            scrubbed.push_str(&text[copied..start]);
            scrubbed.push_str(REPLACEMENT);
            (copied, start) = (end, end);
        } else {
            start += 1;
        }
    }
    if copied > 0 {
        *text = scrubbed + &text[copied..];
    }
}
