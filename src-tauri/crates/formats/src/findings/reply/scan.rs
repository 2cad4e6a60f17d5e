//! Finding the JSON values in Markdown.
//!
//! A value ends where the JSON parser says, and not at the next fence, because snippets hold fences of their own.

use serde_json::value::RawValue;

use crate::findings::json::{Likeness, without_position};
use crate::read::text::Lines;

/// The tags of blocks that are not some other language's code.
const PLAIN_TAGS: [&str; 6] = ["", "text", "txt", "plaintext", "markdown", "md"];

pub(super) struct Found<'a> {
    pub value: &'a RawValue,
    pub line: usize,
    /// The fence around it.
    pub fence: Option<Fence>,
    /// Whether only blank space lies between it and the value before.
    pub adjoins: bool,
    /// Whether nothing but a closing fence follows it.
    pub is_last: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fence {
    pub line: usize,
    pub language: Language,
    mark: u8,
    length: usize,
    content: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Json,
    Plain,
    Code,
}

pub(super) struct Scan<'a> {
    pub found: Vec<Found<'a>>,
    /// The first lines of the blocks that are tagged as JSON and are not.
    pub invalid: Vec<usize>,
    /// The fence that is still open at the end.
    pub unclosed: Option<Fence>,
}

/// JSON that is meant as findings has to be valid.
pub(super) fn scan(text: &str) -> Result<Scan<'_>, String> {
    let (bytes, mut lines) = (text.as_bytes(), Lines::new(text));
    let (mut found, mut invalid, mut fence) = (Vec::new(), Vec::new(), None::<Fence>);
    let (mut at, mut starts_line, mut follows_value, mut in_code_span) = (0, true, false, false);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_whitespace() {
            starts_line |= byte == b'\n';
            in_code_span &= byte != b'\n';
            at += 1;
            continue;
        }
        let (mut next, mut is_value) = (at + 1, false);
        if matches!(byte, b'`' | b'~') {
            let length = bytes[at..].iter().take_while(|&&other| other == byte).count();
            next = at + length;
            match fence {
                _ if length < 3 => in_code_span ^= byte == b'`' && fence.is_none(),
                Some(open) => {
                    let stands_alone = starts_line && rest_of_line(&text[next..]).trim().is_empty();
                    fence =
                        fence.filter(|_| byte != open.mark || length < open.length || !(stands_alone || follows_value));
                }
                None => {
                    fence = opening(text, next, starts_line).map(|(language, content)| {
                        next = content;
                        Fence { line: lines.at(at), language, mark: byte, length, content }
                    });
                }
            }
        } else if matches!(byte, b'[' | b'{') && !in_code_span {
            let rest = &text[at..];
            let language = fence.map_or(Language::Plain, |fence| fence.language);
            let starts_block = fence.is_some_and(|fence| text[fence.content..at].trim_start().is_empty());
            let has_keys = rest[1..].trim_start().starts_with(if byte == b'[' { &['{'][..] } else { &['"', '\''] });
            if starts_block || follows_value || language != Language::Code && (starts_line || has_keys) {
                let line = lines.at(at);
                match serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next() {
                    Some(Ok(value)) => {
                        (next, is_value) = (at + value.get().len(), true);
                        let is_last = text[next..].trim_start().trim_start_matches(['`', '~']).trim_start().is_empty();
                        found.push(Found { value, line, fence, adjoins: follows_value, is_last });
                    }
                    Some(Err(error)) if error.is_eof() => {
                        return Err(format!("it is cut off: the JSON that starts at line {line} does not end"));
                    }
                    Some(Err(error)) => {
                        let may_be_findings = language == Language::Json || language == Language::Plain && has_keys;
                        if may_be_findings && names_findings(rest, error.line(), fence.is_some()) {
                            let (line, cause) = (line + error.line() - 1, without_position(&error));
                            return Err(format!("its findings are not valid JSON: {cause} at line {line}"));
                        }
                        invalid.extend((language == Language::Json && (starts_block || follows_value)).then_some(line));
                    }
                    None => {}
                }
            }
        }
        (at, starts_line, follows_value) = (next, false, is_value);
    }
    Ok(Scan { found, invalid, unclosed: fence })
}

fn rest_of_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// The language of the block whose marks end at `at`, and where its content starts. Prose may only mention one.
fn opening(text: &str, at: usize, starts_line: bool) -> Option<(Language, usize)> {
    let rest = text[at..].trim_start_matches(' ');
    let after_tag = rest.trim_start_matches(|character: char| character.is_alphanumeric() || "+-#".contains(character));
    let tag = rest[..rest.len() - after_tag.len()].to_lowercase();
    let language = match tag.as_str() {
        tag if tag.contains("json") || tag == "sarif" => Language::Json,
        tag if PLAIN_TAGS.contains(&tag) => Language::Plain,
        _ => Language::Code,
    };
    let (info, content) = (rest_of_line(after_tag), text.len() - after_tag.len());
    if language == Language::Json && info.trim_start().starts_with(['[', '{']) {
        return Some((language, content));
    }
    let opens = if starts_line { !info.contains('`') } else { !tag.is_empty() && info.trim().is_empty() };
    opens.then_some((language, content + info.len()))
}

/// Whether JSON that fails on its line `bad_line` has the keys of findings before its block or paragraph ends.
fn names_findings(text: &str, bad_line: usize, is_fenced: bool) -> bool {
    let is_inside = |(index, line): &(usize, &str)| {
        *index < bad_line || !line.trim_start().starts_with(['`', '~']) && (is_fenced || !line.trim().is_empty())
    };
    let lines = text.lines().enumerate().take_while(is_inside);
    let keys = lines.flat_map(|(_, line)| line.split(':').rev().skip(1)).filter_map(|before| {
        before.trim_end_matches(['"', '\'', ' ']).rsplit(|mark: char| !mark.is_alphanumeric() && mark != '_').next()
    });
    Likeness::of(keys) >= if text.starts_with('[') { Likeness::Slight } else { Likeness::Plain }
}
