//! Each language has a visitor that outlines a file, and a resolver that says which function a call means.

mod builtins;
mod go;
mod python;
mod rust;
mod script_calls;
mod script_outline;

use probe_repo::Snapshot;

use crate::graph::{File, Links};
use crate::index::Id;
use crate::outline::{self, Outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Python,
    /// TypeScript and JavaScript, which call each other.
    Script,
    Go,
    Rust,
}

impl Language {
    pub fn of(path: &str) -> Option<Language> {
        match path.rsplit_once('.')?.1 {
            "py" => Some(Self::Python),
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Some(Self::Script),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    pub fn outline(self, path: &str, text: &str) -> Option<Outline> {
        match self {
            Self::Python => outline::read(&tree_sitter_python::LANGUAGE.into(), text, python::visit),
            Self::Go => outline::read(&tree_sitter_go::LANGUAGE.into(), text, go::visit),
            Self::Rust => outline::read(&tree_sitter_rust::LANGUAGE.into(), text, rust::visit),
            Self::Script => {
                let grammar = match path.rsplit('.').next() {
                    Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
                    Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX,
                    _ => tree_sitter_javascript::LANGUAGE,
                };
                outline::read(&grammar.into(), text, script_outline::visit)
            }
        }
    }
}

pub(crate) struct Resolvers<'f> {
    files: &'f [File],
    python: python::Resolver<'f>,
    script: script_calls::Resolver<'f>,
    go: go::Resolver<'f>,
    rust: rust::Resolver<'f>,
}

impl<'f> Resolvers<'f> {
    pub fn new(files: &'f [File], snapshot: &Snapshot, source_root: &str) -> Self {
        Resolvers {
            files,
            python: python::Resolver::new(files, snapshot),
            script: script_calls::Resolver::new(files, source_root),
            go: go::Resolver::new(files, snapshot),
            rust: rust::Resolver::new(files, snapshot),
        }
    }

    /// Each caller in a file with each function that it calls.
    pub fn calls(&self, file: usize) -> Links {
        let source = &self.files[file];
        let mut links = Links::new();
        for (function, caller) in source.outline.functions.iter().enumerate() {
            let from = Id { file, function };
            let callees = caller.calls.iter().filter_map(|chain| {
                let (name, receiver) = chain.split_last()?;
                match source.language? {
                    Language::Python => self.python.resolve(from, receiver, name),
                    Language::Script => self.script.resolve(from, receiver, name),
                    Language::Go => self.go.resolve(from, receiver, name),
                    Language::Rust => self.rust.resolve(from, receiver, name),
                }
            });
            links.extend(callees.map(|callee| (from, callee)));
        }
        links
    }
}
