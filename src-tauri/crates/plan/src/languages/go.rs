//! Go, where a call follows packages and stated types, or else means the only method of its name.

use std::collections::{HashMap, HashSet};

use probe_repo::Snapshot;
use tree_sitter::Node;

use super::{Language, builtins};
use crate::graph::File;
use crate::index::{Id, Index, Local, folder, last_name, words};
use crate::outline::{Reader, children};

const LINKS: &[[&str; 3]] = &[
    ["selector_expression", "operand", "field"],
    ["qualified_type", "package", "name"],
    ["generic_type", "type", "none"],
];

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "package_clause" => reader.outline.package = reader.text(node.named_child(0)?).to_owned(),
        "function_declaration" => reader.open_function(reader.field(node, "name")?, None, node),
        "method_declaration" => {
            let owner = stated_type(reader, node.child_by_field_name("receiver")?.named_child(0)?)?;
            reader.open_function(reader.field(node, "name")?, Some(owner.last()?), node);
        }
        "func_literal" if reader.current().is_none() => {
            let variable = reader.ancestors().find(|above| above.kind() == "var_spec")?;
            reader.open_function(reader.field(variable, "name")?, None, variable);
        }
        "call_expression" => {
            let called = node.child_by_field_name("function")?;
            let called = if called.kind() == "index_expression" { called.named_child(0)? } else { called };
            reader.call(reader.chain(called, LINKS));
        }
        // The grammar cannot tell `f[T](x)` from a conversion.
        "type_conversion_expression" => reader.call(stated_type(reader, node)?),
        "parameter_declaration" | "variadic_parameter_declaration" | "var_spec" => {
            for name in node.children_by_field_name("name", &mut node.walk()) {
                reader.local(reader.text(name), stated_type(reader, node));
            }
        }
        "short_var_declaration" | "range_clause" => {
            let values = node.child_by_field_name("right").filter(|right| right.kind() == "expression_list");
            let mut values = values.map(children).unwrap_or_default().into_iter();
            for name in children(node.child_by_field_name("left")?) {
                let value = values.next().map(|value| value.child_by_field_name("operand").unwrap_or(value));
                let literal = value.filter(|value| value.kind() == "composite_literal");
                reader.local(reader.text(name), literal.and_then(|literal| stated_type(reader, literal)));
            }
        }
        "import_spec" => {
            let path = reader.field(node, "path")?.trim_matches(['"', '`']);
            match reader.field(node, "name") {
                Some(".") => reader.outline.globs.push(path.to_owned()),
                // The name of a package that is not renamed is known only once its files are read.
                alias => reader.import(alias.unwrap_or(path), path, None),
            }
        }
        _ => {}
    }
    Some(())
}

fn stated_type(reader: &Reader, node: Node) -> Option<Vec<String>> {
    let stated = node.child_by_field_name("type")?;
    Some(reader.chain(if stated.kind() == "pointer_type" { stated.named_child(0)? } else { stated }, LINKS))
}

pub(super) struct Resolver<'f> {
    index: Index<'f>,
    /// The folder and the name of the package at each import path.
    packages: HashMap<String, (&'f str, &'f str)>,
    builtin_methods: HashSet<&'static str>,
}

impl<'f> Resolver<'f> {
    pub fn new(files: &'f [File], snapshot: &Snapshot) -> Self {
        let index = Index::new(files, Language::Go);
        let module = |path: &String| {
            let text = snapshot.text(path).ok()??;
            let name = text.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
            Some((folder(path).to_owned(), name.trim_matches('"').to_owned()))
        };
        let manifests = snapshot.paths().iter().filter(|path| last_name(path) == "go.mod");
        let modules: HashMap<String, String> = manifests.filter_map(module).collect();
        let mut packages = HashMap::new();
        for (_, source) in index.sources().filter(|(_, source)| source.outline.package != "main") {
            let own = folder(&source.path);
            let mut above = std::iter::successors(Some(own), |path| (!path.is_empty()).then(|| folder(path)));
            if let Some((top, module)) = above.find_map(|top| modules.get_key_value(top)) {
                let path = format!("{module}/{}", own[top.len()..].trim_start_matches('/'));
                packages.insert(path.trim_end_matches('/').to_owned(), (own, source.outline.package.as_str()));
            }
        }
        Resolver { index, packages, builtin_methods: words(builtins::GO_METHODS) }
    }

    pub fn resolve(&self, from: Id, receiver: &[String], name: &str) -> Option<Id> {
        let own = folder(&self.index.files[from.file].path);
        let local = self.index.local(from, receiver.first().map_or(name, String::as_str));
        let stated = match (receiver, local) {
            ([], Some(_)) => return None,
            ([], None) => {
                let globs = self.index.outline(from.file).globs.iter().filter_map(|path| self.packages.get(path));
                let mut folders = std::iter::once(own).chain(globs.map(|&(folder, _)| folder));
                return self
                    .index
                    .top_level(from.file, name)
                    .or_else(|| folders.find_map(|at| self.find(at, None, name)));
            }
            ([_], Some(Local::Variable(Some([owner])))) => self.find(own, Some(owner), name),
            ([_], Some(Local::Variable(Some([package, owner])))) => {
                self.find(self.package(from.file, package).flatten()?, Some(owner), name)
            }
            ([first, rest @ ..], None) => match self.package(from.file, first) {
                Some(package) if rest.is_empty() || package.is_none() => return self.find(package?, None, name),
                _ => None,
            },
            _ => None,
        };
        let is_visible =
            |id: Id| name.starts_with(char::is_uppercase) || folder(&self.index.files[id.file].path) == own;
        stated.or_else(|| {
            self.index.unique(name, |id, found| {
                found.owner.is_some() && is_visible(id) && !self.builtin_methods.contains(name)
            })
        })
    }

    fn find(&self, package: &str, owner: Option<&str>, name: &str) -> Option<Id> {
        let is_inside = |id: Id| folder(&self.index.files[id.file].path) == package;
        self.index.unique(name, |id, function| function.owner.as_deref() == owner && is_inside(id))
    }

    /// If a file imports a package under this name, its folder, which another project's package lacks.
    fn package(&self, file: usize, name: &str) -> Option<Option<&'f str>> {
        let imports = &self.index.outline(file).imports;
        if let Some(import) = imports.get(name) {
            return Some(self.packages.get(&import.module).map(|&(folder, _)| folder));
        }
        let own = imports.keys().filter_map(|path| self.packages.get(path)).filter(|(_, package)| *package == name);
        let is_foreign =
            || imports.keys().any(|path| path.rsplit('/').take(2).any(|part| part.split('.').next() == Some(name)));
        own.map(|&(folder, _)| folder).min().map(Some).or_else(|| is_foreign().then_some(None))
    }
}
