//! Writes git objects directly, so that a tree can hold what git itself would refuse.

use std::collections::BTreeMap;

use git2::{ObjectType, Oid, Signature};
use probe_model::Job;
use probe_plan::{Graph, Plan};
use probe_repo::{Repository, Scope, Snapshot};
use tempfile::TempDir;

pub const FILE: &str = "100644";
pub const FOLDER: &str = "40000";

pub struct Script {
    folder: TempDir,
    git: git2::Repository,
}

impl Script {
    pub fn new() -> Script {
        let folder = tempfile::tempdir().unwrap();
        Script { git: git2::Repository::init_bare(folder.path()).unwrap(), folder }
    }

    pub fn blob(&self, content: impl AsRef<[u8]>) -> Oid {
        self.git.blob(content.as_ref()).unwrap()
    }

    /// Each entry is a mode, a name and an object.
    pub fn tree(&self, entries: &[(&str, &str, Oid)]) -> Oid {
        let bytes =
            entries.iter().flat_map(|(mode, name, id)| [format!("{mode} {name}\0").as_bytes(), id.as_bytes()].concat());
        self.git.odb().unwrap().write(ObjectType::Tree, &bytes.collect::<Vec<u8>>()).unwrap()
    }

    pub fn snapshot(&self, tree: Oid) -> Snapshot {
        let author = Signature::now("Author", "author@example.org").unwrap();
        let commit = self.git.commit(None, &author, &author, "Add", &self.git.find_tree(tree).unwrap(), &[]).unwrap();
        Repository::open(self.folder.path()).unwrap().snapshot(&commit.to_string()).unwrap()
    }

    pub fn files(&self, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Snapshot {
        self.snapshot(self.nested(files.iter().map(|(path, text)| (path.as_ref(), text.as_ref())).collect()))
    }

    fn nested(&self, files: Vec<(&str, &str)>) -> Oid {
        let (mut entries, mut folders) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
        for (path, text) in files {
            match path.split_once('/') {
                Some((folder, rest)) => folders.entry(folder).or_default().push((rest, text)),
                None => entries.push((FILE, path, self.blob(text))),
            }
        }
        entries.extend(folders.into_iter().map(|(name, files)| (FOLDER, name, self.nested(files))));
        entries.sort_by_key(|&(mode, name, _)| format!("{name}{}", if mode == FOLDER { "/" } else { "" }));
        self.tree(&entries)
    }
}

pub fn scope(root: &str) -> Scope {
    Scope::new(root, &[]).unwrap()
}

pub fn absent() -> Oid {
    "1".repeat(40).parse().unwrap()
}

pub fn plan(root: &str, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Plan {
    let script = Script::new();
    probe_plan::plan(&script.files(files), &scope(root), &Job::default()).unwrap()
}

pub fn graph(files: &[(&str, &str)]) -> Graph {
    let script = Script::new();
    Graph::build(&script.files(files), &scope("."), &Job::default()).unwrap()
}
