use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Language {
    Python,
    TypeScript,
    Tsx,
    JavaScript,
    Go,
    Rust,
}

impl Language {
    pub(crate) fn of(path: &str) -> Option<Language> {
        match path.rsplit_once('.')?.1 {
            "py" => Some(Self::Python),
            "ts" => Some(Self::TypeScript),
            "tsx" => Some(Self::Tsx),
            "js" | "jsx" => Some(Self::JavaScript),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::TypeScript | Self::Tsx => "TypeScript",
            Self::JavaScript => "JavaScript",
            Self::Go => "Go",
            Self::Rust => "Rust",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    Test,
    /// Generated or vendored.
    Generated,
    Other,
}

/// Which files are audited, and which count as source in later commits.
#[derive(Clone, Debug)]
pub struct Scope {
    /// A folder without a slash at either end, or `.` for the whole repository.
    pub source_root: String,
    /// Globs over whole paths. `*` stays within a folder, `**` does not, and a folder excludes all that it holds.
    pub exclude: Vec<String>,
    excluded: GlobSet,
    /// Where the source root and single audited files move during a window. Only a lineage knows them.
    pub(crate) moved_roots: BTreeSet<String>,
    pub(crate) moved_files: BTreeSet<String>,
}

impl Scope {
    pub fn new(source_root: &str, exclude: &[String]) -> Result<Scope> {
        let folders: Vec<&str> = source_root.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if source_root.starts_with('/') || folders.contains(&"..") {
            return Err(Error::Invalid(format!(
                "the source root {source_root:?} has to be a folder in the repository"
            )));
        }
        let invalid = |error: globset::Error| Error::Invalid(format!("an exclude pattern is not valid: {error}"));
        let mut globs = GlobSetBuilder::new();
        for pattern in exclude {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            for pattern in [pattern, &format!("{pattern}/**")] {
                globs.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?);
            }
        }
        Ok(Scope {
            source_root: if folders.is_empty() { ".".to_owned() } else { folders.join("/") },
            exclude: exclude.to_vec(),
            excluded: globs.build().map_err(invalid)?,
            moved_roots: BTreeSet::new(),
            moved_files: BTreeSet::new(),
        })
    }

    /// Whether a file of the snapshot is audited: source code under the root that is no test and is not excluded.
    pub fn audits(&self, path: &str) -> bool {
        below(&self.source_root, path).is_some_and(is_program) && !self.excluded.is_match(path)
    }

    /// Folders above the source root do not make a file a test or a vendored one.
    pub fn role(&self, path: &str) -> Role {
        let roots = || std::iter::once(&self.source_root).chain(&self.moved_roots);
        let inside = roots().filter_map(|root| below(root, path)).min_by_key(|inside| inside.len());
        let is_source = |inside: &str| self.audits(&join(&self.source_root, inside)) && !self.excluded.is_match(path);
        let local = inside.unwrap_or(path);
        if is_generated_or_vendored(local) {
            Role::Generated
        } else if is_test(local) {
            Role::Test
        } else if inside.is_some_and(is_source) || self.moved_files.contains(path) {
            Role::Source
        } else {
            Role::Other
        }
    }

    /// Whether a lineage follows the file. It may lie outside the root, where source files can move.
    pub(crate) fn follows(&self, path: &str) -> bool {
        match below(&self.source_root, path) {
            Some(inside) if self.source_root != "." => is_program(inside),
            _ => self.audits(path) || is_program(path) && !is_generated_or_vendored(path),
        }
    }
}

/// The rest of a path that lies in `folder`, where `.` and the empty text stand for the top.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if matches!(folder, "." | "") { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if matches!(folder, "." | "") { name.to_owned() } else { format!("{folder}/{name}") }
}

fn split(path: &str) -> (std::str::Split<'_, char>, &str) {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    (folders.split('/'), name)
}

/// Source code in a known language, other than tests and type declarations.
pub(crate) fn is_program(path: &str) -> bool {
    Language::of(path).is_some() && !path.ends_with(".d.ts") && !is_test(path)
}

pub fn is_test(path: &str) -> bool {
    let (mut folders, name) = split(path);
    let is_go = name.ends_with(".go");
    folders.any(|folder| matches!(folder, "tests" | "test" | "__tests__") || is_go && folder == "testdata")
        || name.starts_with("test_") && name.ends_with(".py")
        || matches!(name, "conftest.py" | "tests.rs")
        || ["_test.py", "_test.go", "_test.rs", "_tests.rs"].iter().any(|ending| name.ends_with(ending))
        || name.contains(".test.")
        || name.contains(".spec.")
}

pub fn is_generated_or_vendored(path: &str) -> bool {
    const FOLDERS: &str = "vendor vendored _vendor _vendored third_party third-party thirdparty node_modules \
                           site-packages generated _generated __generated__ __snapshots__";
    const ENDINGS: &str = ".min.js .min.css .bundle.js .js.map .css.map _pb2.py _pb2_grpc.py .pb.go _pb.js _pb.ts \
                           _generated.py _generated.go _generated.rs .gen.go .gen.ts .lock .lockb -lock.json \
                           -lock.yaml go.sum .snap";
    let (mut folders, name) = split(path);
    // Deeper down, `dist` is as likely to be a package about distributions or distances.
    path.starts_with("dist/")
        || folders.any(|folder| FOLDERS.split(' ').any(|known| known == folder))
        || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || name.contains(".generated.")
}
