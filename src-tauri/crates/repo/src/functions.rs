//! The named functions of a file, by tree-sitter.

use tree_sitter::{Node, Parser};

use crate::scope::Language;

/// A function. Its name is qualified by the classes and functions around it, as in `Parser.parse`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub name: String,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

pub(crate) fn innermost(functions: &[Span], start: u32, end: u32) -> Option<&Span> {
    functions
        .iter()
        .rev()
        .filter(|span| span.start <= start && end <= span.end)
        .min_by_key(|span| span.end - span.start)
}

fn syntax_tree(path: &str, text: &[u8]) -> Option<tree_sitter::Tree> {
    let grammar = match Language::of(path)? {
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Rust => tree_sitter_rust::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    parser.parse(text, None)
}

pub(crate) fn is_broken(path: &str, text: &[u8]) -> bool {
    syntax_tree(path, text).is_some_and(|tree| tree.root_node().has_error())
}

/// Outer functions come before those inside them. A file in another language has none.
pub(crate) fn parse(path: &str, text: &str) -> Vec<Span> {
    let Some(tree) = syntax_tree(path, text.as_bytes()) else { return Vec::new() };

    let mut functions = Vec::new();
    // The nodes above the cursor, and the names that some of them contribute, with their depths.
    let mut ancestors: Vec<Node> = Vec::new();
    let mut names: Vec<(usize, String)> = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let (node, parent) = (cursor.node(), ancestors.last().copied());
        names.truncate(names.partition_point(|&(depth, _)| depth < ancestors.len()));
        if let Some((name, whole)) = function(node, parent, text) {
            names.push((ancestors.len(), name));
            let name = names.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(".");
            let (start, end) = (whole.start_position(), whole.end_position());
            let end = (end.row + usize::from(end.column > 0)).max(start.row + 1);
            functions.push(Span { name, start: start.row as u32 + 1, end: end as u32 });
        } else if let Some(name) = container(node, text) {
            names.push((ancestors.len(), name));
        }
        if cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return functions;
            }
            ancestors.pop();
        }
    }
}

fn field(node: Node, name: &str, text: &str) -> Option<String> {
    text.get(node.child_by_field_name(name)?.byte_range()).map(str::to_owned)
}

/// A type's name without pointers and parameters.
fn bare(name: &str) -> String {
    name.trim_start_matches(['*', '&']).split(['<', '[']).next().unwrap_or_default().to_owned()
}

/// The name of a function, and the node that spans it together with its decorators or its assignment.
fn function<'t>(node: Node<'t>, parent: Option<Node<'t>>, text: &str) -> Option<(String, Node<'t>)> {
    match node.kind() {
        "function_definition" => {
            Some((field(node, "name", text)?, parent.filter(|up| up.kind() == "decorated_definition").unwrap_or(node)))
        }
        "function_declaration" | "generator_function_declaration" | "method_definition" | "function_item" => {
            Some((field(node, "name", text)?, node))
        }
        "method_declaration" => {
            let receiver = field(node.child_by_field_name("receiver")?.named_child(0)?, "type", text)?;
            Some((format!("{}.{}", bare(&receiver), field(node, "name", text)?), node))
        }
        "arrow_function" | "function_expression" | "generator_function" => {
            let parent = parent?;
            let name = match parent.kind() {
                "variable_declarator" | "public_field_definition" => field(parent, "name", text),
                "field_definition" => field(parent, "property", text),
                "assignment_expression" => field(parent, "left", text),
                "pair" => field(parent, "key", text).map(|key| key.trim_matches(['"', '\'']).to_owned()),
                "export_statement" => Some("default".to_owned()),
                _ => None,
            };
            name.map(|name| (name, parent)).or_else(|| Some((field(node, "name", text)?, node)))
        }
        _ => None,
    }
}

fn container(node: Node, text: &str) -> Option<String> {
    match node.kind() {
        "class_definition"
        | "class_declaration"
        | "abstract_class_declaration"
        | "class"
        | "trait_item"
        | "mod_item" => field(node, "name", text),
        "impl_item" => field(node, "type", text).map(|name| bare(&name)),
        _ => None,
    }
}
