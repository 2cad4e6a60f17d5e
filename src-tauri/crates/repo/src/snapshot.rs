use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use git2::Oid;

use crate::Repository;
use crate::error::Result;
use crate::functions::{self, Span};
use crate::lines;
use crate::repository::{is_binary, lossy, read_blob, resolve};
use crate::scope::{Scope, language_name};
use crate::trees::{self, Kind};

/// The regular files of one commit, read from the object store. Links and submodules are left out.
#[derive(Debug)]
pub struct Snapshot {
    pub(crate) repository: Repository,
    pub(crate) tree: Oid,
    paths: BTreeSet<String>,
    pub(crate) blobs: HashMap<String, Oid>,
    functions: Mutex<HashMap<String, Arc<Vec<Span>>>>,
}

/// The audited files, their physical lines, and the language of most of those lines (empty without files).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    pub files: u64,
    pub lines: u64,
    pub language: String,
}

impl Repository {
    pub fn snapshot(&self, commit: &str) -> Result<Snapshot> {
        self.with(|git| {
            let tree = resolve(git, commit)?.tree_id();
            let files = trees::files(git, tree, "")?.into_iter().filter(|entry| entry.kind == Kind::File);
            let blobs: HashMap<String, Oid> = files.map(|entry| (entry.path, entry.id)).collect();
            let paths = blobs.keys().cloned().collect();
            Ok(Snapshot { repository: self.clone(), tree, paths, blobs, functions: Mutex::default() })
        })
    }
}

impl Snapshot {
    pub fn paths(&self) -> &BTreeSet<String> {
        &self.paths
    }

    /// `None` for an absent or binary file. Bytes that are not UTF-8 are replaced, which moves no line.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.read(path, |content| (!is_binary(content)).then(|| lossy(content)))?.flatten())
    }

    /// The lines, joined by line feeds, as far as the file goes. `None` if not even the first is there.
    pub fn lines(&self, path: &str, start: u32, end: u32) -> Result<Option<String>> {
        let Some(text) = self.text(path)?.filter(|_| (1..=end).contains(&start)) else { return Ok(None) };
        let lines: Vec<&str> = text.lines().take(end as usize).skip(start as usize - 1).collect();
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    /// The innermost named function around the lines, with its decorators.
    pub fn enclosing(&self, path: &str, start: u32, end: u32) -> Result<Option<Span>> {
        Ok(functions::innermost(&self.functions(path)?, start, end).cloned())
    }

    pub fn measure(&self, scope: &Scope) -> Result<Size> {
        let scope = scope.fitted_to(self);
        let mut files = 0;
        let mut by_language: BTreeMap<&str, u64> = BTreeMap::new();
        for path in self.paths.iter().filter(|path| scope.audits(path)) {
            files += 1;
            let lines = self.read(path, lines::count)?.unwrap_or_default();
            *by_language.entry(language_name(path).unwrap_or_default()).or_default() += u64::from(lines);
        }
        let language = by_language.iter().max_by_key(|&(_, lines)| lines).map_or("", |(name, _)| name);
        Ok(Size { files, lines: by_language.values().sum(), language: language.to_owned() })
    }

    pub(crate) fn functions(&self, path: &str) -> Result<Arc<Vec<Span>>> {
        let parsed = || self.functions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed().get(path) {
            return Ok(known.clone());
        }
        let found = Arc::new(functions::parse(path, &self.text(path)?.unwrap_or_default()));
        parsed().insert(path.to_owned(), found.clone());
        Ok(found)
    }

    fn read<T>(&self, path: &str, convert: impl FnOnce(&[u8]) -> T) -> Result<Option<T>> {
        let Some(&id) = self.blobs.get(path) else { return Ok(None) };
        self.repository.with(|git| Ok(Some(convert(read_blob(git, id, path)?.content()))))
    }
}
