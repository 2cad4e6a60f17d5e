use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::Snapshot;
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

/// Languages that are audited without being parsed, each with its extensions.
const OTHER_LANGUAGES: &str = "C c h, C++ cc cpp cxx hh hpp hxx, C# cs, Clojure clj cljc cljs, Dart dart, Elixir ex, \
    Erlang erl, F# fs, Fortran f f90, Groovy groovy, Haskell hs, Java java, JavaScript cjs mjs, Julia jl, Kotlin kt, \
    Lua lua, OCaml ml, Objective-C m mm, PHP php, Perl pl pm, R R r, Ruby rb, Scala scala, Shell bash sh, \
    Solidity sol, Swift swift, TypeScript cts mts, Zig zig";

/// The language of a source file, by its extension.
pub fn language_name(path: &str) -> Option<&'static str> {
    let extension = path.rsplit_once('.')?.1;
    Language::of(path).map(Language::name).or_else(|| {
        let mut languages = OTHER_LANGUAGES.split(", ").filter_map(|language| language.split_once(' '));
        languages.find(|(_, known)| known.split(' ').any(|known| known == extension)).map(|(name, _)| name)
    })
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
    admits_other_languages: bool,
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
            admits_other_languages: false,
            moved_roots: BTreeSet::new(),
            moved_files: BTreeSet::new(),
        })
    }

    /// Whether a file of the snapshot is audited: source code under the root that is no test and is not excluded.
    pub fn audits(&self, path: &str) -> bool {
        self.holds(path) && !self.excluded.is_match(path)
    }

    /// Whether a file is source code under the root that is no test, be it excluded or not.
    pub fn holds(&self, path: &str) -> bool {
        below(&self.source_root, path)
            .is_some_and(|inside| is_program(inside) || self.admits_other_languages && is_other_program(inside))
    }

    /// This scope, widened to C, Java, Ruby and the like if it audits no file of the snapshot as it is.
    pub fn fitted_to(&self, snapshot: &Snapshot) -> Scope {
        let is_empty = !snapshot.paths().iter().any(|path| self.audits(path));
        Scope { admits_other_languages: self.admits_other_languages || is_empty, ..self.clone() }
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

fn is_other_program(path: &str) -> bool {
    Language::of(path).is_none() && language_name(path).is_some() && !is_any_test(path)
}

/// As [`is_test`], with the habits of the languages that are not parsed.
pub(crate) fn is_any_test(path: &str) -> bool {
    let (mut folders, name) = split(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_own_test = folders.any(|folder| matches!(folder, "spec" | "Tests") || folder.ends_with(".Tests"))
        || stem.starts_with("test_")
        || ["_test", "_unittest", "_spec", "Test", "Tests"].iter().any(|ending| stem.ends_with(ending));
    is_test(path) || Language::of(path).is_none() && is_own_test
}

/// Manuals, change logs and the like.
pub(crate) fn is_documentation(path: &str) -> bool {
    const FOLDERS: &str = "doc docs changelog changelog.d changes news newsfragments .changeset .github";
    const NAMES: &str = "authors changelog changes contributors history news readme thanks";
    let (mut folders, name) = split(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_among = |names: &str, name: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    matches!(extension, "md" | "mdx" | "rst" | "adoc")
        || path.contains('/') && folders.next().is_some_and(|top| is_among(FOLDERS, top))
        || matches!(extension, "" | "txt") && is_among(NAMES, stem)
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
