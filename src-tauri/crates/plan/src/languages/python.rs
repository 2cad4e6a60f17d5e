//! Python, where a call means the only function of its name in the project.

use std::collections::{HashMap, HashSet};

use probe_repo::Snapshot;
use tree_sitter::Node;

use super::{Language, builtins};
use crate::graph::File;
use crate::index::{Id, Index, Local, only, words};
use crate::outline::{Import, Reader, children};

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        // A function opens before its decorators, so that their calls count as its own.
        "decorated_definition" => {
            let inner = node.child_by_field_name("definition").filter(|inner| inner.kind() == "function_definition")?;
            reader.open_function(reader.field(inner, "name")?, None, node);
        }
        "function_definition" if reader.parent()?.kind() != "decorated_definition" => {
            reader.open_function(reader.field(node, "name")?, None, node);
        }
        "class_definition" => {
            let name = reader.field(node, "name")?;
            reader.outline.types.insert(name.to_owned(), None);
            reader.open_type(name, node);
        }
        "call" => {
            reader.call(reader.chain(node.child_by_field_name("function")?, &[["attribute", "object", "attribute"]]))
        }
        "parameters" | "lambda_parameters" | "pattern_list" | "tuple_pattern" | "as_pattern_target" => {
            children(node).into_iter().for_each(|child| declare(reader, child));
        }
        "default_parameter"
        | "typed_parameter"
        | "typed_default_parameter"
        | "assignment"
        | "for_statement"
        | "for_in_clause"
        | "named_expression" => declare(reader, node.named_child(0)?),
        "import_statement" | "import_from_statement" => {
            let from = reader.field(node, "module_name");
            for item in node.children_by_field_name("name", &mut node.walk()) {
                let name = reader.field(item, "name").unwrap_or(reader.text(item));
                let local = reader.field(item, "alias").or(name.split('.').next())?;
                reader.import(local, from.unwrap_or(name), from.and(Some(name)));
            }
        }
        _ => {}
    }
    Some(())
}

fn declare(reader: &mut Reader, node: Node) {
    if node.kind() == "identifier" {
        reader.local(reader.text(node), None);
    }
}

pub(super) struct Resolver<'f> {
    index: Index<'f>,
    /// The names with which an absolute import of the project's own code can start.
    packages: HashSet<&'f str>,
    classes: HashMap<&'f str, Vec<usize>>,
    builtin_functions: HashSet<&'static str>,
    builtin_methods: HashSet<&'static str>,
}

impl<'f> Resolver<'f> {
    pub fn new(files: &'f [File], snapshot: &Snapshot) -> Self {
        let index = Index::new(files, Language::Python);
        let (mut packages, mut classes) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
        for (file, source) in index.sources() {
            // Within a package, a `json.py` is not what `import json` means.
            let mut folders = source.path.match_indices('/').map(|(at, _)| &source.path[..at]);
            let package = folders.find(|folder| snapshot.paths().contains(&format!("{folder}/__init__.py")));
            packages.extend(package.unwrap_or(source.path.trim_end_matches(".py")).split('/'));
            for class in source.outline.types.keys() {
                classes.entry(class.as_str()).or_default().push(file);
            }
        }
        let [builtin_functions, builtin_methods] = [builtins::PYTHON_FUNCTIONS, builtins::PYTHON_METHODS].map(words);
        Resolver { index, packages, classes, builtin_functions, builtin_methods }
    }

    pub fn resolve(&self, from: Id, receiver: &[String], name: &str) -> Option<Id> {
        let index = &self.index;
        let Some(first) = receiver.first() else { return self.plain(from, name) };
        let is_self = receiver.len() == 1 && matches!(first.as_str(), "self" | "cls");
        let own = index.owner(from).filter(|_| is_self).and_then(|owner| index.method(from.file, owner, name));
        let import = index.outline(from.file).imports.get(first).filter(|_| index.local(from, first).is_none());
        let is_foreign = match import {
            Some(import) => !self.is_own(import),
            None => self.builtin_methods.contains(name) && !is_self,
        };
        let named = || self.named(name).filter(|&id| index.function(id).owner.is_some() || !is_self);
        own.or_else(|| if is_foreign { None } else { named() })
    }

    fn plain(&self, from: Id, name: &str) -> Option<Id> {
        let index = &self.index;
        match index.local(from, name) {
            Some(Local::Function(id)) => return Some(id),
            Some(Local::Variable(_)) => return None,
            None => {}
        }
        let outline = index.outline(from.file);
        let own = index.top_level(from.file, name);
        if own.is_some() || outline.types.contains_key(name) {
            return own.or_else(|| index.method(from.file, name, "__init__"));
        }
        let name = match outline.imports.get(name) {
            Some(import) => import.name.as_deref().filter(|_| self.is_own(import))?,
            None => Some(name).filter(|name| !self.builtin_functions.contains(name))?,
        };
        self.named(name).filter(|&id| index.function(id).owner.is_none() || self.classes.contains_key(name))
    }

    /// The only function of a name, or the constructor of the only class.
    fn named(&self, name: &str) -> Option<Id> {
        match self.classes.get(name) {
            Some(files) => self.index.method(*only(files.iter())?, name, "__init__"),
            None => self.index.unique(name, |_, function| function.parent.is_none() || function.owner.is_some()),
        }
    }

    fn is_own(&self, import: &Import) -> bool {
        import.module.split('.').next().is_some_and(|first| first.is_empty() || self.packages.contains(first))
    }
}
