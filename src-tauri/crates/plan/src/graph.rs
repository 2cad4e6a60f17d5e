use std::collections::{BTreeMap, BTreeSet};

use probe_model::Job;
use probe_repo::{Scope, Snapshot, language_name};
use rayon::prelude::*;

use crate::Error;
use crate::index::Id;
use crate::languages::{Language, Resolvers};
use crate::outline::{Function, Outline};

/// Larger files are generated or data, and would take long to parse.
const MAX_PARSED_BYTES: usize = 4 << 20;

/// Pairs of one of a file's functions and a function in any file.
pub(crate) type Links = BTreeSet<(Id, Id)>;

/// The calls between the functions under a source root. Excluded files take part, though no pass audits them.
#[derive(Debug)]
pub struct Graph {
    /// In order of path. `callers` and `callees` have an item for each.
    pub(crate) files: Vec<File>,
    pub(crate) callers: Vec<Links>,
    pub(crate) callees: Vec<Links>,
    pub(crate) notes: Vec<String>,
}

/// Each end is a path and a function's qualified name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge<'g> {
    pub caller: (&'g str, &'g str),
    pub callee: (&'g str, &'g str),
}

#[derive(Debug)]
pub(crate) struct File {
    pub path: String,
    pub language: Option<Language>,
    pub is_audited: bool,
    pub text: String,
    pub lines: u64,
    pub characters: u64,
    pub outline: Outline,
    note: Option<String>,
}

impl Graph {
    pub fn build(snapshot: &Snapshot, scope: &Scope, job: &Job) -> Result<Graph, Error> {
        let scope = scope.fitted_to(snapshot);
        let paths: Vec<&String> = snapshot.paths().iter().filter(|path| scope.holds(path)).collect();
        if !paths.iter().any(|path| scope.audits(path)) {
            return Err(Error::NothingToAudit(scope.source_root));
        }
        job.start(paths.len());
        let read = |path: &&String| {
            let file = File::read(snapshot, path, scope.audits(path));
            job.advance(1).then_some(file).ok_or(Error::Cancelled)
        };
        let files: Vec<File> = paths.par_iter().map(read).collect::<Result<_, _>>()?;

        let resolvers = Resolvers::new(&files, snapshot, &scope.source_root);
        let resolve = |file| (!job.is_cancelled()).then(|| resolvers.calls(file)).ok_or(Error::Cancelled);
        let callees: Vec<Links> = (0..files.len()).into_par_iter().map(resolve).collect::<Result<_, _>>()?;
        let mut callers = vec![Links::new(); files.len()];
        for &(caller, callee) in callees.iter().flatten() {
            callers[callee.file].insert((callee, caller));
        }
        Ok(Graph { notes: notes(&files), files, callers, callees })
    }

    /// Every resolved call once, also within a file, in order of the caller's path and line.
    pub fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        let end = |id: Id| (self.files[id.file].path.as_str(), self.function(id).name.as_str());
        self.callees.iter().flatten().map(move |&(caller, callee)| Edge { caller: end(caller), callee: end(callee) })
    }

    /// `3 * partners + lines / 20 + functions / 2`, where partners are the callers and callees in other files.
    pub fn score(&self, path: &str) -> Option<f64> {
        let file = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(self.twentieths(file) as f64 / 20.0)
    }

    /// The score as a whole number, so that ties are exact.
    pub(crate) fn twentieths(&self, file: usize) -> u64 {
        let others = self.callers[file].iter().chain(&self.callees[file]).map(|&(_, other)| other);
        let partners = others.filter(|other| other.file != file).collect::<BTreeSet<_>>().len();
        let file = &self.files[file];
        60 * partners as u64 + file.lines + 10 * file.outline.functions.len() as u64
    }

    pub(crate) fn function(&self, id: Id) -> &Function {
        &self.files[id.file].outline.functions[id.function]
    }
}

impl File {
    fn read(snapshot: &Snapshot, path: &str, is_audited: bool) -> File {
        let (text, mut note) = match snapshot.text(path) {
            Ok(Some(text)) => (text, None),
            Ok(None) => (String::new(), Some("is binary, and is planned as if it were empty".to_owned())),
            Err(error) => (String::new(), Some(format!("cannot be read, and is planned as if it were empty: {error}"))),
        };
        let language = Language::of(path);
        let outline = language.and_then(|language| {
            let outline = if text.len() > MAX_PARSED_BYTES { None } else { language.outline(path, &text) };
            match outline.as_ref().map(|outline| outline.has_errors) {
                None => note = Some("is too large to parse, and is planned by size alone".to_owned()),
                Some(true) => note = Some("was parsed only in part, so some of its calls may be missed".to_owned()),
                Some(false) => {}
            }
            outline
        });
        File {
            path: path.to_owned(),
            language,
            is_audited,
            lines: text.lines().count() as u64,
            characters: text.chars().count() as u64,
            outline: outline.unwrap_or_default(),
            note: note.map(|note| format!("{path} {note}.")),
            text,
        }
    }
}

fn notes(files: &[File]) -> Vec<String> {
    let audited = || files.iter().filter(|file| file.is_audited);
    let mut unparsed: BTreeMap<&str, usize> = BTreeMap::new();
    for name in audited().filter(|file| file.language.is_none()).filter_map(|file| language_name(&file.path)) {
        *unparsed.entry(name).or_default() += 1;
    }
    let by_size = unparsed.into_iter().map(|(name, count)| {
        let files = if count == 1 { "file is" } else { "files are" };
        format!("There is no call graph for {name}, so {count} {files} planned by size alone.")
    });
    by_size.chain(audited().filter_map(|file| file.note.clone())).collect()
}
