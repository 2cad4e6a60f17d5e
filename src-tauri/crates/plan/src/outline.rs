//! What one file defines, imports and calls, in terms that all languages share.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::{Node, Parser};

/// Definitions that are nested deeper belong to the one around them, which bounds the length of names.
const MAX_NESTING: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// Outer functions come before those inside them.
    pub functions: Vec<Function>,
    /// Each class or type, with the name of the class that it extends.
    pub types: HashMap<String, Option<Vec<String>>>,
    /// The stated type of each field, by its class and its name.
    pub fields: HashMap<(String, String), Vec<String>>,
    /// By the name that this file uses.
    pub imports: HashMap<String, Import>,
    /// By the name that other files use. An empty module stands for this file.
    pub exports: HashMap<String, Import>,
    /// Modules of which every name is imported or, in JavaScript, exported again.
    pub globs: Vec<String>,
    /// A Go file's package.
    pub package: String,
    pub has_errors: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub module: String,
    /// `None` for the module itself.
    pub name: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Function {
    /// Qualified by what surrounds it, as in `Parser.parse`.
    pub name: String,
    pub own_name: String,
    /// The class, type or object of a method. It is empty if that has no name.
    pub owner: Option<String>,
    /// The function around it.
    pub parent: Option<usize>,
    pub start: u32,
    pub end: u32,
    pub bytes: Range<usize>,
    pub returns: Option<Vec<String>>,
    /// Parameters and variables, each with a chain that leads to its type if the code shows one.
    pub locals: HashMap<String, Option<Vec<String>>>,
    /// Each call as a chain of names, such as `self.items.add`. Any other expression in it is an empty name.
    pub calls: Vec<Vec<String>>,
}

/// Collects an outline while a language's visitor is shown each named node, parents first.
pub(crate) struct Reader<'t> {
    pub outline: Outline,
    source: &'t str,
    ancestors: Vec<Node<'t>>,
    open: Vec<Definition>,
    skipped_until: usize,
}

/// A function or a type that the walk is inside of.
struct Definition {
    name: String,
    end: usize,
    function: Option<usize>,
}

pub(crate) fn read(
    grammar: &tree_sitter::Language,
    source: &str,
    visit: for<'t> fn(&mut Reader<'t>, Node<'t>) -> Option<()>,
) -> Option<Outline> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let tree = parser.parse(source, None)?;
    let outline = Outline { has_errors: tree.root_node().has_error(), ..Outline::default() };
    let mut reader = Reader { outline, source, ancestors: Vec::new(), open: Vec::new(), skipped_until: 0 };
    // Recursion would overflow the stack on deeply nested code.
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if node.is_named() && node.start_byte() >= reader.skipped_until {
            while reader.open.pop_if(|definition| definition.end <= node.start_byte()).is_some() {}
            visit(&mut reader, node);
        }
        if cursor.goto_first_child() {
            reader.ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(reader.outline);
            }
            reader.ancestors.pop();
        }
    }
}

pub(crate) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

impl<'t> Reader<'t> {
    pub fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, name: &str) -> Option<&'t str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    /// The nodes around the visited one, nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'t>> + '_ {
        self.ancestors.iter().rev().copied()
    }

    pub fn parent(&self) -> Option<Node<'t>> {
        self.ancestors().next()
    }

    /// Leaves the rest of a node unvisited.
    pub fn skip(&mut self, node: Node) {
        self.skipped_until = node.end_byte();
    }

    /// The innermost function around the visited node.
    pub fn current(&self) -> Option<usize> {
        self.open.iter().rev().find_map(|definition| definition.function)
    }

    /// The type directly around the visited node.
    pub fn current_type(&self) -> Option<&str> {
        self.open.last().filter(|definition| definition.function.is_none()).map(|definition| definition.name.as_str())
    }

    /// Makes the functions directly inside the node methods of `name`.
    pub fn open_type(&mut self, name: &str, node: Node) {
        if self.open.len() < MAX_NESTING {
            self.open.push(Definition { name: name.to_owned(), end: node.end_byte(), function: None });
        }
    }

    /// `whole` spans the function with its decorators or its assignment. `owner` is for a method outside its type.
    pub fn open_function(&mut self, own_name: &str, owner: Option<&str>, whole: Node) {
        if self.open.len() >= MAX_NESTING {
            return;
        }
        let names = self.open.iter().map(|definition| definition.name.as_str()).chain(owner).chain([own_name]);
        let (start, end) = (whole.start_position(), whole.end_position());
        let function = Function {
            name: names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join("."),
            own_name: own_name.to_owned(),
            owner: owner.or(self.current_type()).map(str::to_owned),
            parent: self.current(),
            start: start.row as u32 + 1,
            end: (end.row + usize::from(end.column > 0)).max(start.row + 1) as u32,
            bytes: whole.byte_range(),
            returns: None,
            locals: HashMap::new(),
            calls: Vec::new(),
        };
        let index = Some(self.outline.functions.len());
        self.open.push(Definition { name: own_name.to_owned(), end: whole.end_byte(), function: index });
        self.outline.functions.push(function);
    }

    pub fn call(&mut self, chain: Vec<String>) {
        if let Some(function) = self.current().filter(|_| chain.last().is_some_and(|name| !name.is_empty())) {
            self.outline.functions[function].calls.push(chain);
        }
    }

    /// Blocks are not told apart, so a name that one function declares with two types has none.
    pub fn local(&mut self, name: &str, its_type: Option<Vec<String>>) {
        if let Some(function) = self.current() {
            let known = self.outline.functions[function].locals.entry(name.to_owned()).or_insert(its_type.clone());
            known.take_if(|known| Some(&*known) != its_type.as_ref());
        }
    }

    pub fn import(&mut self, local: &str, module: &str, name: Option<&str>) {
        let import = Import { module: module.to_owned(), name: name.map(str::to_owned) };
        self.outline.imports.insert(local.to_owned(), import);
    }

    /// Reads `a.b.c`. Each of `links` is a kind of node with the fields on its left and its right.
    pub fn chain(&self, mut node: Node, links: &[[&str; 3]]) -> Vec<String> {
        let mut names = Vec::new();
        while let Some([_, left, right]) = links.iter().find(|[kind, ..]| *kind == node.kind()) {
            names.extend(self.field(node, right).map(str::to_owned));
            let Some(next) = node.child_by_field_name(left) else { break };
            node = next;
        }
        let is_name = node.kind().ends_with("identifier") && node.child_count() == 0
            || matches!(node.kind(), "this" | "self" | "super" | "crate");
        names.push(if is_name { self.text(node).to_owned() } else { String::new() });
        names.reverse();
        names
    }
}
