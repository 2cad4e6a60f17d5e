//! Removes comments from source code. SZZ needs this for both sides of every fix, which a parser is too slow for.

use crate::scope::Language;

/// The code without its comments and Python's docstrings. Every line keeps its number.
pub(crate) fn strip(source: &[u8], language: Language) -> String {
    let mut code = Vec::with_capacity(source.len() + 1);
    let mut depth = 0usize;
    let mut at = 0;
    let is_python = language == Language::Python;
    let is_script = matches!(language, Language::JavaScript | Language::TypeScript | Language::Tsx);
    while at < source.len() {
        let rest = &source[at..];
        let line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        let (length, is_comment) = match rest {
            [b'#', ..] if is_python => (line(), true),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] if is_python => {
                let is_docstring = depth == 0 && drop_docstring_prefix(&mut code);
                (3 + closed(&rest[3..], &rest[..3], true).unwrap_or(rest.len() - 3), is_docstring)
            }
            [b'/', b'/', ..] if !is_python => (line(), true),
            [b'/', b'*', ..] if !is_python => (2 + closed(&rest[2..], b"*/", false).unwrap_or(rest.len() - 2), true),
            [b'/', ..] if is_script && expects_operand(&code) => (pattern(&rest[..line()]), false),
            [b'`', ..] if !is_python => (1 + closed(&rest[1..], b"`", is_script).unwrap_or(0), false),
            [b'"', ..] if language == Language::Rust => (rust_string(rest, &code), false),
            // Any other apostrophe in Rust opens a lifetime, or a character that can open nothing.
            [b'\'', b'"', b'\'', ..] if language == Language::Rust => (3, false),
            [b'\'', b'\\', _, ..] if language == Language::Rust => (3, false),
            [b'\'', ..] if language == Language::Rust => (1, false),
            [b'"' | b'\'', ..] => (1 + closed(&rest[1..line()], &rest[..1], true).unwrap_or(0), false),
            [b'(' | b'[' | b'{', ..] => {
                depth += 1;
                (1, false)
            }
            [b')' | b']' | b'}', ..] => {
                depth = depth.saturating_sub(1);
                (1, false)
            }
            _ => {
                (1 + rest[1..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b' ').count(), false)
            }
        };
        if is_comment {
            code.extend(rest[..length].iter().filter(|&&byte| byte == b'\n'));
        } else {
            code.extend_from_slice(&rest[..length]);
        }
        at += length;
    }
    if source.last().is_some_and(|&last| last != b'\n') {
        code.push(b'\n');
    }
    String::from_utf8(code).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The length up to and including `end`.
fn closed(text: &[u8], end: &[u8], has_escapes: bool) -> Option<usize> {
    let mut at = 0;
    while at < text.len() {
        if text[at] == end[0] && text[at..].starts_with(end) {
            return Some(at + end.len());
        }
        at += if has_escapes && text[at] == b'\\' { 2 } else { 1 };
    }
    None
}

/// Whether a string that follows `code` is a statement of its own. If so, its prefix goes with it.
fn drop_docstring_prefix(code: &mut Vec<u8>) -> bool {
    let start = memchr::memrchr(b'\n', code).map_or(0, |at| at + 1);
    let opens_line = matches!(code[start..].trim_ascii(), b"" | b"r" | b"R" | b"u");
    let is_docstring = opens_line && !code[..start].trim_ascii_end().ends_with(b"\\");
    if is_docstring {
        code.truncate(start);
    }
    is_docstring
}

/// Where an operand is due, a slash opens a regular expression instead of dividing.
fn expects_operand(code: &[u8]) -> bool {
    let code = code.trim_ascii_end();
    code.last().is_none_or(|last| b"(,=:[!&|?{;>".contains(last)) || code.ends_with(b"return")
}

/// The length of the regular expression that opens the line, or 1 if it never closes.
fn pattern(line: &[u8]) -> usize {
    let (mut at, mut in_class) = (1, false);
    while let Some(byte) = line.get(at) {
        match byte {
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return at + 1,
            _ => {}
        }
        at += 1;
    }
    1
}

fn rust_string(rest: &[u8], code: &[u8]) -> usize {
    let hashes = code.iter().rev().take_while(|&&byte| byte == b'#').count();
    let is_raw = code[..code.len() - hashes].ends_with(b"r");
    let end = format!("\"{}", "#".repeat(if is_raw { hashes } else { 0 }));
    1 + closed(&rest[1..], end.as_bytes(), !is_raw).unwrap_or(0)
}
