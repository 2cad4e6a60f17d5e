//! Rust, where a call follows `use`, paths, `self` and stated types, or else means the only method of its name.

use std::collections::HashSet;

use probe_repo::Snapshot;
use tree_sitter::Node;

use super::{Language, builtins};
use crate::graph::File;
use crate::index::{Id, Index, Local, folder, last_name, words};
use crate::outline::{Function, Reader, children};

const PATHS: &[[&str; 3]] = &[
    ["scoped_identifier", "path", "name"],
    ["scoped_type_identifier", "path", "name"],
    ["generic_type", "type", "none"],
    ["generic_function", "function", "none"],
    ["reference_type", "type", "none"],
];
/// Follows the receiver in the chain of a method call, which tells `a.b()` from `a::b()`.
const DOT: &str = ".";

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    match node.kind() {
        "attribute_item" => {
            let text = reader.text(node);
            let is_test = matches!(text, "#[cfg(test)]" | "#[test]") || text.ends_with("::test]");
            let mut following = std::iter::successors(is_test.then_some(node), Node::next_named_sibling);
            reader.skip(following.find(|next| next.kind() != "attribute_item" && !next.is_extra()).unwrap_or(node));
        }
        "macro_definition" => reader.skip(node),
        "function_item" => reader.open_function(reader.field(node, "name")?, None, node),
        "impl_item" => reader.open_type(reader.chain(node.child_by_field_name("type")?, PATHS).last()?, node),
        "trait_item" => reader.open_type(reader.field(node, "name")?, node),
        "mod_item" => drop(reader.outline.types.insert(reader.field(node, "name")?.to_owned(), None)),
        "call_expression" => {
            let called = node.child_by_field_name("function")?;
            let called = if called.kind() == "generic_function" { called.named_child(0)? } else { called };
            if called.kind() == "field_expression" {
                let value = called.child_by_field_name("value")?;
                let receiver = if matches!(value.kind(), "self" | "identifier") { reader.text(value) } else { "" };
                reader.call([receiver, DOT, reader.field(called, "field")?].map(str::to_owned).into());
            } else {
                reader.call(reader.chain(called, PATHS));
            }
        }
        "token_tree" => macro_calls(reader, node),
        "parameter" | "let_declaration" => {
            let stated = node.child_by_field_name("type").map(|stated| reader.chain(stated, PATHS));
            reader.local(reader.field(node, "pattern")?, stated);
        }
        "closure_parameters" => {
            for name in children(node).into_iter().filter(|name| name.kind() == "identifier") {
                reader.local(reader.text(name), None);
            }
        }
        "use_declaration" => import(reader, node.child_by_field_name("argument")?),
        _ => {}
    }
    Some(())
}

/// A macro's arguments are bare tokens, among which a name before a parenthesis is taken for a call.
fn macro_calls(reader: &mut Reader, node: Node) {
    let tokens: Vec<&str> = node.children(&mut node.walk()).map(|token| reader.text(token)).collect();
    let is_name = |token: &str| token.starts_with(|first: char| first.is_alphabetic() || first == '_');
    for at in (1..tokens.len()).filter(|&at| tokens[at].starts_with('(') && is_name(tokens[at - 1])) {
        let (mut before, mut chain) = (&tokens[..at - 1], vec![tokens[at - 1]]);
        while let [rest @ .., name, "::"] = before {
            chain.push(name);
            before = rest;
        }
        match before {
            [.., DOT, _, DOT] => chain.extend([DOT, ""]),
            [.., receiver, DOT] => chain.extend([DOT, if is_name(receiver) { receiver } else { "" }]),
            [.., "fn"] => continue,
            _ => {}
        }
        reader.call(chain.into_iter().rev().map(str::to_owned).collect());
    }
}

fn import(reader: &mut Reader, tree: Node) {
    let mut pending = vec![(Vec::new(), tree)];
    while let Some((mut path, node)) = pending.pop() {
        let own = match node.kind() {
            "use_list" => None,
            "use_wildcard" => node.named_child(0),
            "scoped_use_list" | "use_as_clause" => node.child_by_field_name("path"),
            _ => Some(node),
        };
        let is_repeat = |own: &Node| own.kind() == "self" && !path.is_empty();
        let names = own.filter(|own| !is_repeat(own)).map(|own| reader.chain(own, PATHS));
        path.extend(names.into_iter().flatten());
        match node.kind() {
            "use_list" | "scoped_use_list" => {
                let items = children(node.child_by_field_name("list").unwrap_or(node));
                pending.extend(items.into_iter().filter(|item| !item.is_extra()).map(|item| (path.clone(), item)));
            }
            "use_wildcard" => reader.outline.globs.push(path.join("::")),
            _ => {
                let local = reader.field(node, "alias").or(path.last().map(String::as_str));
                reader.import(local.unwrap_or_default(), &path.join("::"), None);
            }
        }
    }
}

pub(super) struct Resolver<'f> {
    index: Index<'f>,
    /// The names with which a path into the project can start in any file.
    modules: HashSet<String>,
    builtin_functions: HashSet<&'static str>,
    builtin_methods: HashSet<&'static str>,
}

impl<'f> Resolver<'f> {
    pub fn new(files: &'f [File], snapshot: &Snapshot) -> Self {
        let index = Index::new(files, Language::Rust);
        let package = |path: &String| {
            let text = snapshot.text(path).ok()??;
            let mut lines = text.lines().skip_while(|line| line.trim() != "[package]");
            let name = lines.find_map(|line| line.strip_prefix("name")?.trim_start().strip_prefix('='))?;
            Some(name.split(['"', '\'']).nth(1)?.replace('-', "_"))
        };
        let manifests = snapshot.paths().iter().filter(|path| last_name(path) == "Cargo.toml");
        let modules = manifests.filter_map(package).chain(["crate", "self", "super"].map(str::to_owned)).collect();
        let [builtin_functions, builtin_methods] = [builtins::RUST_FUNCTIONS, builtins::RUST_METHODS].map(words);
        Resolver { index, modules, builtin_functions, builtin_methods }
    }

    pub fn resolve(&self, from: Id, receiver: &[String], name: &str) -> Option<Id> {
        let (index, outline) = (&self.index, self.index.outline(from.file));
        let mut path: Vec<&str> = receiver.iter().map(String::as_str).chain([name]).collect();
        match path[..] {
            [value, DOT, _] => {
                let stated = match index.local(from, value) {
                    Some(Local::Variable(Some(its_type))) => its_type.last().map(String::as_str),
                    _ => index.owner(from).filter(|_| value == "self"),
                };
                let is_method = |_, found: &Function| found.owner.is_some() && !self.builtin_methods.contains(name);
                stated.and_then(|owner| self.method(from, owner, name)).or_else(|| index.unique(name, is_method))
            }
            ["Self", _] => self.method(from, index.owner(from)?, name),
            [_] if !outline.imports.contains_key(name) || index.local(from, name).is_some() => {
                match index.local(from, name) {
                    Some(Local::Function(id)) => Some(id),
                    Some(Local::Variable(_)) => None,
                    None => index.top_level(from.file, name).or_else(|| {
                        let globs = outline.globs.iter().filter(|_| !self.builtin_functions.contains(name));
                        globs
                            .map(|glob| glob.split("::").chain([name]).collect::<Vec<_>>())
                            .find_map(|path| self.path(from, &path))
                    }),
                }
            }
            _ => {
                if let Some(import) = outline.imports.get(path[0]) {
                    path.splice(..1, import.module.split("::"));
                }
                self.path(from, &path)
            }
        }
    }

    /// The last two names decide, since a re-export can hide the rest of the true path.
    fn path(&self, from: Id, path: &[&str]) -> Option<Id> {
        let [.., qualifier, name] = *path else { return None };
        let index = &self.index;
        // An outline's types are the modules that its file declares.
        let is_own = self.modules.contains(path[0]) || index.outline(from.file).types.contains_key(path[0]);
        if qualifier.starts_with(char::is_uppercase) {
            return if is_own || path.len() == 2 { self.method(from, qualifier, name) } else { None };
        }
        let own_path = &index.files[from.file].path;
        let is_in_module = |id: Id| {
            let path = &index.files[id.file].path;
            match qualifier {
                "self" => id.file == from.file,
                "crate" => matches!(last_name(path), "lib.rs" | "main.rs") && own_path.starts_with(folder(path)),
                "super" => module(path) == folder(module(own_path)),
                _ => last_name(module(path)) == qualifier,
            }
        };
        let is_in_crate = |id: Id| index.files[id.file].path.split("src/").next() == own_path.split("src/").next();
        let free =
            |fits: &dyn Fn(Id) -> bool| index.unique(name, |id, found| is_own && found.is_top_level() && fits(id));
        free(&is_in_module).or_else(|| free(&|id| is_in_module(id) && is_in_crate(id))).or_else(|| free(&|_| true))
    }

    fn method(&self, from: Id, owner: &str, name: &str) -> Option<Id> {
        let elsewhere = || self.index.unique(name, |_, found| found.owner.as_deref() == Some(owner));
        if owner.is_empty() { None } else { self.index.method(from.file, owner, name).or_else(elsewhere) }
    }
}

/// A file's module as a path of folders.
fn module(path: &str) -> &str {
    if matches!(last_name(path), "mod.rs" | "lib.rs" | "main.rs") { folder(path) } else { path.trim_end_matches(".rs") }
}
