use git2::{DiffOptions, Patch};

use crate::Repository;
use crate::change::Contents;
use crate::error::Result;
use crate::lines::clipped;
use crate::repository::{lossy, resolve};
use crate::scope::{below, is_generated_or_vendored, is_program, is_test};
use crate::trees::{self, Delta, Entry};

const MAX_LINE_CHARS: usize = 1000;
const MAX_NAMED_FILES: usize = 10;

impl Repository {
    /// A unified diff against the first parent. Within hunks, each line opens with its old and its new number, each
    /// five wide and followed by a space, and then its sign. `paths` are files or folders, by old or new name.
    ///
    /// Program code comes before tests and the rest, so that a cut spares it. The cut falls between lines, within
    /// `max_bytes`, and is followed by one line that says what is left out.
    pub fn patch(&self, commit: &str, paths: Option<&[String]>, max_bytes: usize) -> Result<String> {
        self.with(|git| {
            let mut deltas = trees::changed_by(git, &resolve(git, commit)?)?;
            if let Some(paths) = paths {
                deltas.retain(|delta| paths.iter().any(|path| touches(delta, path)));
            }
            render(git, deltas, max_bytes)
        })
    }
}

pub(crate) fn touches(delta: &Delta, path: &str) -> bool {
    delta.sides().any(|entry| entry.path == path || below(path, &entry.path).is_some())
}

pub(crate) fn render(git: &git2::Repository, mut deltas: Vec<Delta>, max_bytes: usize) -> Result<String> {
    deltas.sort_by_key(|delta| {
        (is_generated_or_vendored(delta.path()), !is_program(delta.path()), !is_test(delta.path()))
    });
    let mut text = String::new();
    for (index, delta) in deltas.iter().enumerate() {
        for line in file_lines(git, delta)? {
            if text.len() + line.len() >= max_bytes {
                return Ok(text + &cut_note(&deltas[index..], max_bytes));
            }
            text += &line;
            text.push('\n');
        }
    }
    Ok(text)
}

fn cut_note(rest: &[Delta], max_bytes: usize) -> String {
    let named: Vec<&str> = rest.iter().take(MAX_NAMED_FILES).map(Delta::path).collect();
    let more = match rest.len() - named.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!("[cut at {max_bytes} bytes; not shown in full: {}{more}]\n", named.join(", "))
}

fn file_lines(git: &git2::Repository, delta: &Delta) -> Result<Vec<String>> {
    let name = |side: &Option<Entry>, prefix: &str| {
        side.as_ref().map_or("/dev/null".to_owned(), |entry| format!("{prefix}/{}", entry.path))
    };
    let mut lines = vec![format!("--- {}", name(&delta.old, "a")), format!("+++ {}", name(&delta.new, "b"))];
    let contents = match Contents::read(git, delta) {
        Ok(contents) => contents,
        Err(reason) => {
            lines.push(format!("[not shown: {reason}]"));
            return Ok(lines);
        }
    };
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    let patch = Patch::from_buffers(contents.before(), None, contents.after(), None, Some(&mut options))?;
    let number = |line: Option<u32>| line.map(|line| line.to_string()).unwrap_or_default();
    for index in 0..patch.num_hunks() {
        let (hunk, length) = patch.hunk(index)?;
        lines.push(clipped(&lossy(hunk.header()), MAX_LINE_CHARS));
        for at in 0..length {
            let line = patch.line_in_hunk(index, at)?;
            if matches!(line.origin(), ' ' | '+' | '-') {
                let (old, new) = (number(line.old_lineno()), number(line.new_lineno()));
                let content = clipped(&lossy(line.content()), MAX_LINE_CHARS);
                lines.push(format!("{old:>5} {new:>5} {}{content}", line.origin()));
            }
        }
    }
    Ok(lines)
}
