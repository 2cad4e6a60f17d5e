//! The outermost pieces of JSON in a reply.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

const THOUGHT_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

pub(super) struct Found<'a> {
    pub source: &'a str,
    pub value: Result<Value, String>,
}

/// Tags count only outside JSON, because an answer may quote them.
pub(super) fn json_in(text: &str) -> Vec<Found<'_>> {
    if let Ok(value) = parse(text) {
        return vec![Found { source: text, value: Ok(value) }];
    }
    let (mut found, mut rest) = (Vec::new(), text);
    // Those in the prose of the current line.
    let mut backticks = 0;
    while let Some(start) = rest.find(['{', '[', '<']) {
        let prose = &rest[..start];
        backticks = match prose.rsplit_once('\n') {
            Some((_, line)) => line.matches('`').count(),
            None => backticks + prose.matches('`').count(),
        };
        rest = &rest[start..];
        if let Some((_, close)) = THOUGHT_TAGS.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = rest.split_once(close).map_or("", |(_, after)| after);
        } else if let Some(after) = THOUGHT_TAGS.iter().find_map(|(_, close)| rest.strip_prefix(close)) {
            // The chat template opened the block, so everything so far was thought.
            found.clear();
            rest = after;
        } else if opens_json(rest) {
            let mut source = &rest[..bracketed_length(rest)];
            let value = parse(source);
            let is_quoted = backticks % 2 == 1;
            if value.is_err() {
                source = &source[..broken_length(source, is_quoted)];
            }
            rest = &rest[source.len()..];
            found.push(Found { source, value });
        } else {
            rest = &rest[1..];
        }
    }
    found
}

/// Broken JSON ends with the thought or the code span that it began in, or it would swallow the answer after it.
fn broken_length(source: &str, is_quoted: bool) -> usize {
    let span_end = source.lines().next().and_then(|line| line.find('`')).filter(|_| is_quoted);
    let thought_ends = THOUGHT_TAGS.iter().filter_map(|(_, close)| source.find(close));
    thought_ends.chain(span_end).min().unwrap_or(source.len())
}

/// Brackets in prose and code are seldom followed by what JSON needs next.
fn opens_json(text: &str) -> bool {
    let inside = text[1..].trim_start();
    match text.as_bytes()[0] {
        b'{' => inside.starts_with(['"', '}']),
        b'[' if inside.starts_with(['"', '{', '[', ']']) => true,
        b'[' => {
            serde_json::Deserializer::from_str(text).into_iter::<de::IgnoredAny>().next().is_some_and(|r| r.is_ok())
        }
        _ => false,
    }
}

/// Reaches to the closing bracket or the end, so that a part of a broken answer is never taken for the whole.
fn bracketed_length(text: &str) -> usize {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if in_string => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return index + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

fn parse(source: &str) -> Result<Value, String> {
    serde_json::from_str::<NoRepeats>(source)
        .and_then(|_| serde_json::from_str(source))
        .map_err(|error| error.to_string())
}

/// Any JSON in which no object gives a field twice. `Value` would silently keep the last.
struct NoRepeats;

impl<'de> Deserialize<'de> for NoRepeats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NoRepeats)
    }
}

impl<'de> Visitor<'de> for NoRepeats {
    type Value = NoRepeats;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut names = HashSet::new();
        while let Some((name, NoRepeats)) = fields.next_entry::<String, NoRepeats>()? {
            if let Some(name) = names.replace(name) {
                return Err(de::Error::custom(format!("the field `{name}` is given twice")));
            }
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<NoRepeats>()?.is_some() {}
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }
}
