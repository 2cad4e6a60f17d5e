//! The read-only tools of an agent that examines a repository's history.

mod page;
mod search;

use git2::Oid;
use page::Page;

use crate::change::text_or_reason;
use crate::error::{Error, Result};
use crate::lines::clipped;
use crate::repository::{self, lossy, read_commit, resolve};
use crate::trees::{self, Entry, Kind};
use crate::{Commit, Repository, patch};

const MAX_LINE_CHARS: usize = 500;
const MAX_MESSAGE_CHARS: usize = 3000;
const MAX_LISTED_FILES: usize = 50;

/// Every answer is text of about [`History::MAX_BYTES`] at most, which says where it is cut.
///
/// A revision is `snapshot` (or `HEAD`), a commit id or a prefix of one, followed by any `^` and `~N`.
#[derive(Clone, Debug)]
pub struct History {
    repository: Repository,
    snapshot: Oid,
    messages: bool,
}

impl History {
    pub const MAX_BYTES: usize = 16_000;

    /// Without `messages`, no answer reveals a commit message, nor a branch's name.
    pub fn new(repository: &Repository, snapshot: &str, messages: bool) -> Result<History> {
        let snapshot = repository.with(|git| Ok(resolve(git, snapshot)?.id()))?;
        Ok(History { repository: repository.clone(), snapshot, messages })
    }

    /// The full id of a revision.
    pub fn resolve(&self, rev: &str) -> Result<String> {
        self.repository.with(|git| Ok(self.commit(git, rev)?.id().to_string()))
    }

    /// As in git, a commit is its own ancestor.
    pub fn is_ancestor(&self, ancestor: &str, descendant: &str) -> Result<bool> {
        self.repository.with(|git| {
            repository::is_ancestor(git, self.commit(git, ancestor)?.id(), self.commit(git, descendant)?.id())
        })
    }

    /// One whole line without its ending, or `None` if the revision has no such text file or line.
    pub fn line(&self, rev: &str, path: &str, line: u32) -> Result<Option<String>> {
        self.repository.with(|git| {
            let entry = trees::find(git, self.commit(git, rev)?.tree_id(), tidy(path))?;
            let Some(entry) = entry.filter(|entry| entry.kind == Kind::File && line > 0) else { return Ok(None) };
            let blob = repository::read_text(git, entry.id, path)?;
            Ok(blob.and_then(|blob| lossy(blob.content()).lines().nth(line as usize - 1).map(str::to_owned)))
        })
    }

    /// Lines of a file, each after its number and a tab.
    pub fn show_file(&self, rev: &str, path: &str, start: Option<u32>, end: Option<u32>) -> Result<String> {
        let text = self.repository.with(|git| {
            let blob = text_or_reason(git, &self.entry(git, rev, path)?);
            Ok(lossy(blob.map_err(|reason| Error::Invalid(format!("{path} cannot be shown: {reason}")))?.content()))
        })?;
        let total = text.lines().count();
        let (start, end) = (start.unwrap_or(1).max(1) as usize, end.map_or(total, |end| total.min(end as usize)));
        if total == 0 {
            return Ok(format!("{path} is empty at {rev}.\n"));
        }
        if start > end {
            return Err(Error::Invalid(format!("that range holds no line; {path} has {total} lines at {rev}")));
        }
        let mut page = Page::default();
        for (number, line) in (1..).zip(text.lines()).take(end).skip(start - 1) {
            if !page.push(&format!("{number}\t{}", clipped(line, MAX_LINE_CHARS))) {
                return Ok(page.cut(&format!("the file has {total} lines; go on from line {number}")));
            }
        }
        Ok(page.or(""))
    }

    /// A commit's details, its changed files and its diff against the first parent, all or for one file or folder.
    pub fn show_commit(&self, rev: &str, path: Option<&str>) -> Result<String> {
        self.repository.with(|git| {
            let found = self.commit(git, rev)?;
            let commit = Commit::read(&found);
            let parents: Vec<String> = found.parent_ids().map(|id| id.to_string()).collect();
            let mut text = format!("commit {}\nparents {}\ndate {}\n", commit.id, parents.join(" "), commit.date());
            if self.messages {
                text += &format!("\n{}\n", clipped(&commit.message, MAX_MESSAGE_CHARS));
            }
            let mut deltas = trees::changed_by(git, &found)?;
            text += &format!("\nChanged files ({}):\n", deltas.len());
            for delta in deltas.iter().take(MAX_LISTED_FILES) {
                text += &match (&delta.old, &delta.new) {
                    (None, _) => format!("added {}\n", delta.path()),
                    (_, None) => format!("removed {}\n", delta.path()),
                    (Some(old), _) if old.path != delta.path() => format!("renamed {} to {}\n", old.path, delta.path()),
                    _ => format!("changed {}\n", delta.path()),
                };
            }
            if deltas.len() > MAX_LISTED_FILES {
                text += &format!("[cut: {} more files]\n", deltas.len() - MAX_LISTED_FILES);
            }
            if let Some(path) = path.map(tidy) {
                deltas.retain(|delta| patch::touches(delta, path));
                if deltas.is_empty() {
                    return Ok(format!("{text}\nThe commit changes nothing at that path.\n"));
                }
            }
            Ok(format!("{text}\n{}", patch::render(git, deltas, Self::MAX_BYTES.saturating_sub(text.len()))?))
        })
    }

    /// What a folder holds. Folders end in a slash.
    pub fn list(&self, rev: &str, folder: &str) -> Result<String> {
        self.repository.with(|git| {
            let entry = self.entry(git, rev, folder)?;
            if entry.kind != Kind::Folder {
                return Err(Error::Invalid(format!("{folder} is not a folder")));
            }
            let children = trees::children(git, &entry)?;
            let mut page = Page::default();
            for (shown, child) in children.iter().enumerate() {
                let mark = match child.kind {
                    Kind::File => "",
                    Kind::Folder => "/",
                    Kind::Link => " (symbolic link)",
                    Kind::Submodule => " (submodule)",
                };
                if !page.push(&format!("{}{mark}", child.path)) {
                    return Ok(page.cut(&format!("{} more entries", children.len() - shown)));
                }
            }
            Ok(page.or("The folder is empty."))
        })
    }

    /// Git's own syntax is too wide here: `:/text` would search the messages.
    fn commit<'r>(&self, git: &'r git2::Repository, rev: &str) -> Result<git2::Commit<'r>> {
        let rev = rev.trim();
        let (name, steps) = rev.split_at(rev.find(['^', '~']).unwrap_or(rev.len()));
        let is_named = matches!(name, "snapshot" | "HEAD");
        let is_id = name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !(is_named || is_id) || !steps.bytes().all(|byte| b"^~".contains(&byte) || byte.is_ascii_digit()) {
            let rev = clipped(rev, 100);
            return Err(Error::Invalid(format!("{rev:?} is not a revision; give `snapshot`, a commit id or `ID^`")));
        }
        let base = if is_named { read_commit(git, self.snapshot).ok() } else { git.find_commit_by_prefix(name).ok() };
        base.and_then(|base| resolve(git, &format!("{}{steps}", base.id())).ok())
            .ok_or_else(|| Error::UnknownRevision(rev.to_owned()))
    }

    fn entry(&self, git: &git2::Repository, rev: &str, path: &str) -> Result<Entry> {
        trees::find(git, self.commit(git, rev)?.tree_id(), tidy(path))?
            .ok_or_else(|| Error::Invalid(format!("{path} does not exist at {rev}")))
    }

    fn headline(&self, commit: &git2::Commit) -> String {
        let commit = Commit::read(commit);
        let subject = if self.messages { clipped(commit.subject(), 200) } else { String::new() };
        format!("{} {} {subject}", &commit.id[..12], commit.date()).trim_end().to_owned()
    }
}

/// Forgives the usual ways of writing a path, and gives the top folder as the empty text.
fn tidy(path: &str) -> &str {
    match path.trim_start_matches("./").trim_matches('/') {
        "." => "",
        path => path,
    }
}
