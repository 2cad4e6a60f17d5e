//! Finding code inside prose: by its markup, and as the lines of any record's snippet.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

const REMOVED: &str = "[code removed]";
/// A shorter line of a snippet, such as `return result`, is nobody's code.
const SHORTEST_LINE: usize = 16;
/// Between backticks, anything shorter is a name or a phrase that the prose cannot do without.
const SHORTEST_INLINE: usize = 24;

static BLOCKS: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(?s:```.*?(?:```|\z)|~~~.*?(?:~~~|\z)|<pre\b.*?</pre>|<code\b.*?</code>)",
        // A diff, from its first header or from a removed line with an added one under it.
        r"(?m:^(?:diff --git|@@|--- .*\n\+\+\+ |(?:[ -].*\n)*-.*\n\+).*(?:\n[ +@\\-].*|\nindex .*)*)",
        r"(?m:^(?: {4}|\t).*\S.*(?:\n(?: {4}|\t).*)*)",
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});
static INLINE: LazyLock<Regex> = LazyLock::new(|| Regex::new("`[^`\n]+`").expect("the pattern is valid"));

/// Such a line, as `return annotation` or a bare name, is also plain prose.
fn is_a_phrase(line: &str) -> bool {
    line.split(' ').count() <= 3 && line.chars().all(|letter| letter.is_alphanumeric() || " _.,".contains(letter))
}

#[derive(Default)]
pub(super) struct Snippets {
    lines: HashSet<Box<[u8]>>,
    /// The lengths of the lines that begin with each prefix.
    lengths: HashMap<Box<[u8]>, BTreeSet<usize>>,
}

impl Snippets {
    pub fn add(&mut self, snippet: &str) {
        let lines = snippet.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_LINE && !is_a_phrase(line));
        for line in lines.map(str::as_bytes) {
            self.lengths.entry(line[..SHORTEST_LINE].into()).or_default().insert(line.len());
            self.lines.insert(line.into());
        }
    }

    pub fn remove_from(&self, prose: &str) -> String {
        let is_code = |span: &str| span.len() >= SHORTEST_INLINE && span.contains([' ', '(', '=']);
        let prose = BLOCKS.replace_all(prose, REMOVED);
        let prose = INLINE.replace_all(
            &prose,
            |span: &Captures| if is_code(&span[0]) { REMOVED.to_owned() } else { span[0].to_owned() },
        );

        let (mut kept, mut rest) = (String::with_capacity(prose.len()), prose.as_ref());
        while let Some(letter) = rest.chars().next() {
            let quoted = self.line_at(rest.as_bytes());
            kept.push_str(if quoted.is_some() { REMOVED } else { &rest[..letter.len_utf8()] });
            rest = &rest[quoted.unwrap_or(letter.len_utf8())..];
        }
        kept
    }

    /// The length of the longest line that `text` begins with.
    fn line_at(&self, text: &[u8]) -> Option<usize> {
        let lengths = self.lengths.get(text.get(..SHORTEST_LINE)?)?;
        lengths.range(..=text.len()).rev().copied().find(|&length| self.lines.contains(&text[..length]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_goes_and_prose_stays() {
        let mut snippets = Snippets::default();
        snippets.add("  total = price * quantity\n  pass\n  return annotation\n  RewriteForbiddenReturn,");
        for (prose, kept) in [
            ("So total = price * quantity is naïve; pass.", "So [code removed] is naïve; pass."),
            ("Fix:\n@@ -1 +1 @@\n context\n-old\n+new\nDone.", "Fix:\n[code removed]\nDone."),
            ("Fix:\n-old()\n+new()", "Fix:\n[code removed]"),
            ("Like:\n\n    a = 1\n    b = 2\nSee?", "Like:\n\n[code removed]\nSee?"),
            (
                "`parse` calls `open(path, mode, encoding=None)`<pre>x</pre>",
                "`parse` calls [code removed][code removed]",
            ),
            (
                "In return annotations, RewriteForbiddenReturn, too",
                "In return annotations, RewriteForbiddenReturn, too",
            ),
            ("Steps:\n- one\n- two", "Steps:\n- one\n- two"),
        ] {
            assert_eq!(snippets.remove_from(prose), kept);
        }
    }
}
