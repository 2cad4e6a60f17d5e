//! Finds functions by name among the files of one language.

use std::collections::{HashMap, HashSet};

use crate::graph::File;
use crate::languages::Language;
use crate::outline::{Function, Outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id {
    pub file: usize,
    pub function: usize,
}

/// What a name means inside a function, if that function or one around it declares it.
pub(crate) enum Local<'f> {
    Function(Id),
    /// With its type's name, if that is known.
    Variable(Option<&'f [String]>),
}

pub(crate) struct Index<'f> {
    pub files: &'f [File],
    language: Language,
    /// In order of file.
    by_name: HashMap<&'f str, Vec<Id>>,
}

impl<'f> Index<'f> {
    pub fn new(files: &'f [File], language: Language) -> Self {
        let mut index = Index { files, language, by_name: HashMap::new() };
        for (file, source) in index.sources() {
            // Of the overloads and redefinitions of one function, the last one counts.
            let mut seen = HashSet::new();
            for (function, found) in source.outline.functions.iter().enumerate().rev() {
                if seen.insert((&found.name, found.parent, found.owner.is_some())) {
                    index.by_name.entry(&found.own_name).or_default().push(Id { file, function });
                }
            }
        }
        index
    }

    pub fn sources(&self) -> impl Iterator<Item = (usize, &'f File)> + use<'f> {
        let language = Some(self.language);
        self.files.iter().enumerate().filter(move |(_, file)| file.language == language)
    }

    pub fn outline(&self, file: usize) -> &'f Outline {
        &self.files[file].outline
    }

    pub fn function(&self, id: Id) -> &'f Function {
        &self.outline(id.file).functions[id.function]
    }

    /// The only function of that name that fits.
    pub fn unique(&self, name: &str, fits: impl Fn(Id, &Function) -> bool) -> Option<Id> {
        only(self.by_name.get(name)?.iter().copied().filter(|&id| fits(id, self.function(id))))
    }

    fn in_file(&self, file: usize, name: &str, fits: impl Fn(&Function) -> bool) -> Option<Id> {
        let named = self.by_name.get(name)?;
        let own = named[named.partition_point(|id| id.file < file)..].iter().take_while(|id| id.file == file);
        own.copied().find(|&id| fits(self.function(id)))
    }

    pub fn top_level(&self, file: usize, name: &str) -> Option<Id> {
        self.in_file(file, name, Function::is_top_level)
    }

    pub fn method(&self, file: usize, owner: &str, name: &str) -> Option<Id> {
        self.in_file(file, name, |function| function.owner.as_deref() == Some(owner))
    }

    pub fn local(&self, from: Id, name: &str) -> Option<Local<'f>> {
        self.outward(from).find_map(|id| {
            let is_inside = |nested: &Function| nested.parent == Some(id.function) && nested.owner.is_none();
            let variable = || self.function(id).locals.get(name).map(|its_type| Local::Variable(its_type.as_deref()));
            self.in_file(id.file, name, is_inside).map(Local::Function).or_else(variable)
        })
    }

    /// The type that `self` or `this` has in a function.
    pub fn owner(&self, from: Id) -> Option<&'f str> {
        self.outward(from).find_map(|id| self.function(id).owner.as_deref())
    }

    fn outward(&self, from: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(from), |&id| self.function(id).parent.map(|function| Id { function, ..id }))
    }
}

impl Function {
    pub fn is_top_level(&self) -> bool {
        self.owner.is_none() && self.parent.is_none()
    }
}

pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn words(list: &'static str) -> HashSet<&'static str> {
    list.split_whitespace().collect()
}
