//! Code as tokens that formatters leave alone, each weighted by how much it says about a place.

use std::collections::HashMap;
use std::ops::Range;

use crate::Span;

/// A line of less weight, such as `}` or `return result`, could stand anywhere.
pub(super) const DISTINCTIVE: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub hash: u64,
    /// The line's index from 0.
    pub line: u32,
    /// The length of a word, and 0 for a keyword or a sign.
    pub weight: u32,
}

#[derive(Debug, Default)]
pub(super) struct Text {
    pub tokens: Vec<Token>,
    /// The position of each line's first token.
    starts: Vec<usize>,
    occurrences: HashMap<u64, u32>,
}

impl Text {
    pub fn new(content: &[u8]) -> Text {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        // Formatters add, remove and exchange these as they wrap lines.
        let is_layout = |byte: u8| byte.is_ascii_whitespace() || b",;()'\"`\\".contains(&byte);
        let mut text = Text::default();
        for (line, bytes) in (0..).zip(content.split_inclusive(|&byte| byte == b'\n')) {
            text.starts.push(text.tokens.len());
            for token in
                bytes.trim_ascii().chunk_by(|a, b| is_word(a) && is_word(b)).filter(|token| !is_layout(token[0]))
            {
                let weight = if is_word(&token[0]) && !is_keyword(token) { token.len() as u32 } else { 0 };
                text.tokens.push(Token { hash: hash(token.iter().map(|&byte| byte.into())), line, weight });
            }
            *text.occurrences.entry(text.line_hash(line as usize)).or_default() += 1;
        }
        text
    }

    pub fn lines(&self) -> usize {
        self.starts.len()
    }

    /// The positions of the tokens on some lines.
    pub fn positions(&self, lines: Range<usize>) -> Range<usize> {
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.tokens.len());
        start(lines.start)..start(lines.end)
    }

    pub fn weight(&self, lines: Range<usize>) -> u32 {
        weight(&self.tokens[self.positions(lines)])
    }

    /// Whether a line says enough, and occurs just once, to mark its place in this text.
    pub fn is_distinctive(&self, line: usize) -> bool {
        self.weight(line..line + 1) >= DISTINCTIVE && self.occurrences.get(&self.line_hash(line)) == Some(&1)
    }

    /// Whether no other line of a function reads like this one.
    pub fn is_alone_in(&self, line: usize, function: &Span) -> bool {
        let own = self.line_hash(line);
        (function.start as usize - 1..function.end as usize).all(|other| other == line || self.line_hash(other) != own)
    }

    /// The first and last line of the only occurrence of some tokens among some lines. Tokens that say little have to
    /// fill their lines.
    pub fn find_once(&self, wanted: &[Token], lines: Range<usize>) -> Option<(u32, u32)> {
        let tokens = &self.tokens[self.positions(lines)];
        let is_equal = |found: &&[Token]| found.iter().zip(wanted).all(|(a, b)| a.hash == b.hash);
        let mut matches = tokens.windows(wanted.len().max(1)).filter(is_equal);
        let found = matches.next().filter(|_| !wanted.is_empty() && matches.next().is_none())?;
        let (first, last) = (found[0].line, found[found.len() - 1].line);
        let fills_lines = self.positions(first as usize..last as usize + 1).len() == found.len();
        (fills_lines || weight(wanted) >= DISTINCTIVE).then_some((first, last))
    }

    fn line_hash(&self, line: usize) -> u64 {
        hash(self.tokens[self.positions(line..line + 1)].iter().map(|token| token.hash))
    }
}

pub(super) fn weight(tokens: &[Token]) -> u32 {
    tokens.iter().map(|token| token.weight).sum()
}

/// After FNV-1a, which on words this short is several times faster than the standard hasher.
fn hash(parts: impl Iterator<Item = u64>) -> u64 {
    parts.fold(0xcbf2_9ce4_8422_2325, |hash, part| (hash ^ part).wrapping_mul(0x0100_0000_01b3).rotate_left(5))
}

#[rustfmt::skip]
fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"if" | b"else" | b"elif" | b"for" | b"while" | b"do" | b"in" | b"of" | b"is" | b"not" | b"and" | b"or"
        | b"return" | b"yield" | b"break" | b"continue" | b"pass" | b"switch" | b"case" | b"default" | b"match"
        | b"try" | b"catch" | b"except" | b"finally" | b"raise" | b"throw" | b"with" | b"as" | b"new" | b"defer"
        | b"def" | b"fn" | b"func" | b"function" | b"class" | b"const" | b"let" | b"var" | b"mut" | b"pub"
        | b"async" | b"await" | b"import" | b"export" | b"from" | b"self" | b"this" | b"super" | b"err"
        | b"None" | b"null" | b"nil" | b"undefined" | b"true" | b"false" | b"True" | b"False" | b"Ok" | b"Some"
        | b"property" | b"staticmethod" | b"classmethod" | b"abstractmethod" | b"NotImplemented"
        | b"NotImplementedError" | b"Error" | b"Exception" | b"ValueError" | b"TypeError" | b"KeyError"
        | b"Parameters" | b"Returns" | b"Examples" | b"param" | b"returns" | b"example" | b"private" | b"override"
    )
}
