//! Approximates TypeScript's checker: a call follows imports, re-exports, `this` and stated types, and a method of an
//! unknown object means the only method of its name.

use std::collections::{HashMap, HashSet};

use super::script_outline::RESULT;
use super::{Language, builtins};
use crate::graph::File;
use crate::index::{Id, Index, Local, folder, last_name, words};
use crate::outline::Import;

const EXTENSIONS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
/// Bounds chains of re-exports and of base classes, which can be circular.
const MAX_STEPS: usize = 32;
/// How many variables a type is followed through.
const MAX_VARIABLES: usize = 6;

#[derive(Clone, Copy)]
enum Meaning<'f> {
    /// What a file declares at its top under a name.
    Declared(usize, &'f str),
    Module(usize),
    Function(Id),
    /// The language's own, or another package's.
    Foreign,
    Unknown,
}

pub(super) struct Resolver<'f> {
    index: Index<'f>,
    by_path: HashMap<&'f str, usize>,
    /// The names of each file's top-level functions, classes and objects with methods.
    declared: Vec<HashSet<&'f str>>,
    source_root: String,
    globals: HashSet<&'static str>,
    builtin_methods: HashSet<&'static str>,
}

impl<'f> Resolver<'f> {
    pub fn new(files: &'f [File], source_root: &str) -> Self {
        let index = Index::new(files, Language::Script);
        let mut declared = vec![HashSet::new(); files.len()];
        for (file, source) in index.sources() {
            let functions = source.outline.functions.iter().filter(|function| function.parent.is_none());
            let names = functions.map(|function| function.owner.as_ref().unwrap_or(&function.own_name));
            let names = names.chain(source.outline.types.keys()).filter(|name| !name.is_empty());
            declared[file].extend(names.map(String::as_str));
        }
        Resolver {
            by_path: index.sources().map(|(file, source)| (source.path.as_str(), file)).collect(),
            index,
            declared,
            source_root: source_root.to_owned(),
            globals: words(builtins::SCRIPT_GLOBALS),
            builtin_methods: words(builtins::SCRIPT_METHODS),
        }
    }

    pub fn resolve(&self, from: Id, receiver: &[String], name: &str) -> Option<Id> {
        if receiver.is_empty() {
            return self.plain(from, name);
        }
        self.callable(self.member(self.value(from, receiver, MAX_VARIABLES), name, true))
    }

    /// What a chain means inside a function.
    fn value(&self, from: Id, chain: &[String], variables: usize) -> Meaning<'f> {
        let Some((first, rest)) = chain.split_first() else { return Meaning::Unknown };
        let own_class = || self.index.owner(from).map_or(Meaning::Unknown, |owner| Meaning::Declared(from.file, owner));
        let start = match (first.as_str(), self.index.local(from, first)) {
            ("this", _) => own_class(),
            ("super", _) => self.base(own_class()),
            (_, Some(Local::Variable(Some(chain)))) if variables > 0 => self.value(from, chain, variables - 1),
            (_, Some(Local::Variable(_))) => Meaning::Unknown,
            (_, Some(Local::Function(id))) => Meaning::Function(id),
            (_, None) => self.name(from.file, first, &mut Vec::new()),
        };
        rest.iter().enumerate().fold(start, |object, (at, name)| match name.as_str() {
            RESULT => self.result(object),
            name => self.member(object, name, rest.get(at + 1).is_some_and(|next| next == RESULT)),
        })
    }

    /// A foreign function, such as `Object.assign`, can return one of the project's objects.
    fn result(&self, called: Meaning<'f>) -> Meaning<'f> {
        let stated = |id: Id| Some(self.stated(id.file, self.index.function(id).returns.as_ref()?));
        let is_own = |result: &Meaning| matches!(result, Meaning::Declared(..));
        self.callable(called).and_then(stated).filter(is_own).unwrap_or(Meaning::Unknown)
    }

    fn plain(&self, from: Id, name: &str) -> Option<Id> {
        match self.index.local(from, name) {
            Some(Local::Function(id)) => Some(id),
            Some(Local::Variable(_)) => None,
            None if name == "super" => self.callable(self.base(Meaning::Declared(from.file, self.index.owner(from)?))),
            None => match self.name(from.file, name, &mut Vec::new()) {
                // Scripts without imports share their functions, and an import's path may be an alias.
                Meaning::Unknown => {
                    let imports = &self.index.outline(from.file).imports;
                    let name = match imports.get(name) {
                        Some(import) if self.module(from.file, &import.module).is_some() => return None,
                        Some(import) => import.name.as_deref().filter(|name| *name != "default").unwrap_or(name),
                        None => imports.is_empty().then_some(name)?,
                    };
                    self.index.unique(name, |_, function| function.is_top_level())
                }
                meaning => self.callable(meaning),
            },
        }
    }

    /// The function that runs when something is called or constructed.
    fn callable(&self, meaning: Meaning<'f>) -> Option<Id> {
        match if let Meaning::Module(file) = meaning { self.default(file) } else { meaning } {
            Meaning::Function(id) => Some(id),
            class @ Meaning::Declared(file, name) => {
                let constructor = |(file, class)| self.index.method(file, class, "constructor");
                self.index.top_level(file, name).or_else(|| self.lineage(class).find_map(constructor))
            }
            _ => None,
        }
    }

    /// A class and those that it extends, each with its file.
    fn lineage(&self, class: Meaning<'f>) -> impl Iterator<Item = (usize, &'f str)> {
        let classes = std::iter::successors(Some(class), |&class| Some(self.base(class))).take(MAX_STEPS);
        classes.map_while(|class| if let Meaning::Declared(file, name) = class { Some((file, name)) } else { None })
    }

    fn base(&self, class: Meaning<'f>) -> Meaning<'f> {
        let Meaning::Declared(file, name) = class else { return Meaning::Unknown };
        let base = self.index.outline(file).types.get(name).and_then(Option::as_ref);
        match base.map_or(Meaning::Unknown, |base| self.stated(file, base)) {
            Meaning::Module(file) => self.default(file),
            base => base,
        }
    }

    /// What a type's name, such as `Model` or `models.Model`, means in a file.
    fn stated(&self, file: usize, names: &[String]) -> Meaning<'f> {
        let Some((first, rest)) = names.split_first() else { return Meaning::Unknown };
        rest.iter().fold(self.name(file, first, &mut Vec::new()), |outer, name| match outer {
            Meaning::Module(file) => self.export(file, name, &mut Vec::new()),
            Meaning::Foreign => Meaning::Foreign,
            _ => Meaning::Unknown,
        })
    }

    fn member(&self, object: Meaning<'f>, name: &str, is_called: bool) -> Meaning<'f> {
        let declared = |(file, class): (usize, &str)| {
            let field = || self.index.outline(file).fields.get(&(class.to_owned(), name.to_owned()));
            let method = self.index.method(file, class, name).map(Meaning::Function);
            method.or_else(|| field().map(|its_type| self.stated(file, its_type)))
        };
        let by_name = || {
            let is_fair = is_called && !self.builtin_methods.contains(name);
            self.index.unique(name, |_, function| is_fair && function.owner.is_some()).map(Meaning::Function)
        };
        let found = match object {
            Meaning::Foreign => Some(Meaning::Foreign),
            Meaning::Module(file) => match self.export(file, name, &mut Vec::new()) {
                Meaning::Unknown => self.lineage(self.default(file)).find_map(declared),
                export => Some(export),
            },
            _ => {
                let itself = || matches!(name, "call" | "apply" | "prototype").then_some(object);
                self.lineage(object).find_map(declared).or_else(itself).or_else(by_name)
            }
        };
        found.unwrap_or(Meaning::Unknown)
    }

    fn default(&self, file: usize) -> Meaning<'f> {
        self.export(file, "default", &mut Vec::new())
    }

    /// What a name means at the top of a file. `asked` holds the exports that this search has tried.
    fn name(&self, file: usize, name: &str, asked: &mut Vec<(usize, String)>) -> Meaning<'f> {
        if let Some(import) = self.index.outline(file).imports.get(name) {
            return self.follow(file, import, asked);
        }
        match self.declared[file].get(name).copied() {
            Some(name) => Meaning::Declared(file, name),
            None if self.globals.contains(name) => Meaning::Foreign,
            None => Meaning::Unknown,
        }
    }

    fn export(&self, file: usize, name: &str, asked: &mut Vec<(usize, String)>) -> Meaning<'f> {
        if asked.len() > MAX_STEPS * MAX_STEPS || asked.iter().any(|tried| tried.0 == file && tried.1 == name) {
            return Meaning::Unknown;
        }
        asked.push((file, name.to_owned()));
        let outline = self.index.outline(file);
        if let Some(export) = outline.exports.get(name) {
            return self.follow(file, export, asked);
        }
        let is_found = |meaning: &Meaning| matches!(meaning, Meaning::Declared(..) | Meaning::Module(_));
        let own = Some(self.name(file, name, asked)).filter(is_found);
        let modules = outline.globs.iter().filter_map(|module| self.module(file, module));
        own.or_else(|| modules.map(|module| self.export(module, name, asked)).find(is_found))
            .unwrap_or(Meaning::Unknown)
    }

    fn follow(&self, file: usize, import: &Import, asked: &mut Vec<(usize, String)>) -> Meaning<'f> {
        match (self.module(file, &import.module), &import.name) {
            (_, Some(name)) if import.module.is_empty() => self.name(file, name, asked),
            (Some(module), Some(name)) => self.export(module, name, asked),
            (Some(module), None) => Meaning::Module(module),
            (None, _) if is_alias(&import.module) => Meaning::Unknown,
            (None, _) => Meaning::Foreign,
        }
    }

    /// The file that a specifier means. One that is not relative is tried from the source root.
    fn module(&self, file: usize, specifier: &str) -> Option<usize> {
        let (start, rest) = match specifier.split_once('/').unwrap_or((specifier, "")) {
            ("." | "..", _) => (folder(&self.index.files[file].path), specifier),
            (first, rest) if matches!(first, "@" | "~" | "#") || first == last_name(&self.source_root) => {
                (self.source_root.as_str(), rest)
            }
            // A single word is far more often a package, such as `util`, than a file of that name.
            (_, "") => return None,
            _ => (self.source_root.as_str(), specifier),
        };
        let mut names = Vec::new();
        for name in start.split('/').chain(rest.split('/')) {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()?),
                name => names.push(name),
            }
        }
        let path = names.join("/");
        // TypeScript imports `a.ts` as `a.js`.
        let stem = EXTENSIONS.iter().find_map(|extension| path.strip_suffix(extension)).unwrap_or(&path);
        let index = if path.is_empty() { "index".to_owned() } else { format!("{path}/index") };
        let guesses =
            [stem, &index].into_iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}{extension}")));
        std::iter::once(path.clone()).chain(guesses).find_map(|guess| self.by_path.get(guess.as_str()).copied())
    }
}

/// No package's name starts like this.
fn is_alias(specifier: &str) -> bool {
    specifier.starts_with(['~', '#', '$']) || specifier.starts_with("@/")
}
