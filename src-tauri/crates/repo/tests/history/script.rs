//! Builds bare repositories commit by commit.

use std::collections::BTreeMap;
use std::path::Path;

use git2::{IndexEntry, IndexTime, Oid, Signature, Time};
use probe_model::Job;
use probe_repo::{Lineage, Repository, Scope};
use tempfile::TempDir;

pub const DAY: i64 = 86_400;
/// Noon on 2025-01-01 in UTC.
pub const NEW_YEAR: i64 = 1_735_732_800;
/// A file with this content is committed as a submodule.
pub const SUBMODULE: &str = "<submodule>";

pub struct Script {
    folder: TempDir,
    pub git: git2::Repository,
    /// What the next commit holds.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The time of the next commit. Each commit moves it on by a day.
    pub time: i64,
    head: Option<String>,
    states: BTreeMap<String, BTreeMap<String, Vec<u8>>>,
}

impl Script {
    pub fn new() -> Script {
        let folder = tempfile::tempdir().unwrap();
        let git = git2::Repository::init_bare(folder.path()).unwrap();
        git.set_head("refs/heads/main").unwrap();
        Script { folder, git, files: BTreeMap::new(), time: NEW_YEAR, head: None, states: BTreeMap::new() }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&mut self, path: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.files.insert(path.to_owned(), content.as_ref().to_vec());
        self
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        let text = String::from_utf8(self.files[path].clone()).unwrap();
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, text.replacen(old, new, 1))
    }

    pub fn rename(&mut self, old: &str, new: &str) -> &mut Self {
        let content = self.files.remove(old).unwrap();
        self.write(new, content)
    }

    /// Continues from an earlier commit.
    pub fn checkout(&mut self, commit: &str) -> &mut Self {
        self.files = self.states[commit].clone();
        self.head = Some(commit.to_owned());
        self
    }

    pub fn commit(&mut self, message: &str) -> String {
        self.record(message, None)
    }

    /// Commits the present files with a second parent.
    pub fn merge(&mut self, other: &str, message: &str) -> String {
        self.record(message, Some(other))
    }

    fn record(&mut self, message: &str, other: Option<&str>) -> String {
        let mut index = git2::Index::new().unwrap();
        for (path, content) in &self.files {
            let (mode, id) = match content == SUBMODULE.as_bytes() {
                true => (0o160000, "1".repeat(40).parse().unwrap()),
                false => (0o100644, self.git.blob(content).unwrap()),
            };
            let (never, path) = (IndexTime::new(0, 0), path.clone().into_bytes());
            let (dev, ino, uid, gid, file_size, flags, flags_extended) = Default::default();
            let entry = IndexEntry {
                ctime: never,
                mtime: never,
                dev,
                ino,
                mode,
                uid,
                gid,
                file_size,
                id,
                flags,
                flags_extended,
                path,
            };
            index.add(&entry).unwrap();
        }
        let tree = self.git.find_tree(index.write_tree_to(&self.git).unwrap()).unwrap();
        let parents = self.head.as_deref().into_iter().chain(other);
        let parents: Vec<_> = parents.map(|id| self.git.find_commit(id.parse().unwrap()).unwrap()).collect();
        let author = Signature::new("Author", "author@example.org", &Time::new(self.time, 0)).unwrap();
        let id = self.git.commit(None, &author, &author, message, &tree, &parents.iter().collect::<Vec<_>>()).unwrap();
        self.git.reference("refs/heads/main", id, true, "").unwrap();
        self.time += DAY;
        self.head = Some(id.to_string());
        self.states.insert(id.to_string(), self.files.clone());
        id.to_string()
    }

    /// Deletes the object that a revision such as `ID:PATH` names.
    pub fn lose(&self, revision: &str) {
        let id: Oid = self.git.revparse_single(revision).unwrap().id();
        let name = id.to_string();
        std::fs::remove_file(self.path().join("objects").join(&name[..2]).join(&name[2..])).unwrap();
    }

    pub fn open(&self) -> Repository {
        Repository::open(self.path()).unwrap()
    }

    /// The lineage of `src` from a snapshot to the last commit.
    pub fn lineage(&self, snapshot: &str) -> Lineage {
        let repository = self.open();
        let window = repository.window(None, snapshot, "main").unwrap();
        repository.lineage(&window, &scope(), &Job::default()).unwrap()
    }
}

pub fn scope() -> Scope {
    Scope::new("src", &[]).unwrap()
}

/// A Python function of four lines and a blank one, whose first three lines no other function has.
pub fn function(name: &str) -> String {
    format!(
        "def {name}(argument):\n    {name}_total = measure_{name}(argument)\n    \
         result = scale_{name}({name}_total, 'metres')\n    return result\n\n"
    )
}

pub fn functions(names: &str) -> String {
    names.split(' ').map(function).collect()
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, probe_repo::Error>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}
