//! Reading a stored diff: the numbered form that mining writes, or a plain unified one.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use ts_rs::TS;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([ 0-9]{5}|[0-9]{6,}) ([ 0-9]{5}|[0-9]{6,}) ([ +-]|$)(.*)$").expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum LineKind {
    File,
    /// A hunk's header, or a remark on what is left out.
    Note,
    Context,
    Added,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct DiffLine {
    pub kind: LineKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// Without its sign. For a file it is the path, or both paths where it was renamed.
    pub text: String,
}

impl DiffLine {
    pub(crate) fn is_code(&self) -> bool {
        !matches!(self.kind, LineKind::File | LineKind::Note)
    }

    pub(crate) fn opens(&self, file: &str) -> bool {
        self.kind == LineKind::File && self.text.split(RENAMED).any(|path| path == file)
    }
}

const RENAMED: &str = " → ";

pub(crate) fn lines(diff: &str) -> Vec<DiffLine> {
    let (mut lines, mut rest) = (Vec::new(), diff.lines().peekable());
    while let Some(line) = rest.next() {
        let paths = line.strip_prefix("--- ").and_then(|old| Some((old, rest.next_if(|new| new.starts_with("+++ "))?)));
        lines.push(paths.map_or_else(|| code(line), |(old, new)| file(old, &new[4..])));
    }
    lines
}

fn file(old: &str, new: &str) -> DiffLine {
    let text = match (old.strip_prefix("a/").unwrap_or(old), new.strip_prefix("b/").unwrap_or(new)) {
        ("/dev/null", path) | (path, "/dev/null") => path.to_owned(),
        (old, new) if old == new => new.to_owned(),
        (old, new) => format!("{old}{RENAMED}{new}"),
    };
    DiffLine { kind: LineKind::File, old: None, new: None, text }
}

fn code(line: &str) -> DiffLine {
    let numbered = NUMBERED.captures(line).map(|parts| {
        let (_, [old, new, sign, text]) = parts.extract();
        (old.trim().parse().ok(), new.trim().parse().ok(), (sign, text))
    });
    let plain = (None, None, line.split_at_checked(1).unwrap_or(("", line)));
    let (old, new, (sign, text)) = numbered.filter(|(old, new, _)| old.or(*new).is_some()).unwrap_or(plain);
    let (kind, text) = match sign {
        "+" => (LineKind::Added, text),
        "-" => (LineKind::Removed, text),
        " " | "" => (LineKind::Context, text),
        _ => (LineKind::Note, line),
    };
    DiffLine { kind, old, new, text: text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::LineKind::*;
    use super::*;

    #[test]
    fn numbered_and_plain_diffs_are_read_alike() {
        let diff = "--- a/x.py\n+++ b/y.py\n@@ -9,2 +9,2 @@\n    9     9  keep\n   10       --- old\n      123456 +new\n\
                    [cut]\n--- /dev/null\n+++ b/z.py\n+é\n             indented";
        let read: Vec<_> = lines(diff).into_iter().map(|line| (line.kind, line.old, line.new, line.text)).collect();
        let expected = [
            (File, None, None, "x.py → y.py"),
            (Note, None, None, "@@ -9,2 +9,2 @@"),
            (Context, Some(9), Some(9), "keep"),
            (Removed, Some(10), None, "-- old"),
            (Added, None, Some(123_456), "new"),
            (Note, None, None, "[cut]"),
            (File, None, None, "z.py"),
            (Added, None, None, "é"),
            (Context, None, None, "            indented"),
        ];
        assert_eq!(read, expected.map(|(kind, old, new, text)| (kind, old, new, text.to_owned())));
    }
}
