//! The outline of a TypeScript or JavaScript file, with ES and CommonJS modules.

use tree_sitter::Node;

use crate::outline::{Import, Reader, children};

const LINKS: &[[&str; 3]] = &[
    ["member_expression", "object", "property"],
    ["nested_type_identifier", "module", "name"],
    ["generic_type", "name", "none"],
];
/// How far up an unnamed function looks for the variable that names it.
const MAX_WRAPPERS: usize = 12;
const MAX_CHAIN: usize = 16;
/// In a chain, the result of calling what comes before.
pub(super) const RESULT: &str = "()";

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) -> Option<()> {
    let chain = |reader: &Reader, field: &str| Some(expression(reader, node.child_by_field_name(field)?));
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            reader.open_function(unquoted(reader.field(node, "name")?), None, node);
            record_return_type(reader, node);
        }
        "arrow_function" | "function_expression" | "generator_function" => {
            open_expression(reader, node);
            record_return_type(reader, node);
            reader.local(reader.field(node, "parameter")?, None);
        }
        "class_declaration" | "abstract_class_declaration" | "class" => {
            let name = reader.field(node, "name").or_else(|| holder(reader)).unwrap_or_default();
            let heritage = children(node).into_iter().find(|child| child.kind() == "class_heritage");
            let clause = heritage.and_then(|heritage| heritage.named_child(0));
            let base = clause.filter(|clause| clause.kind() != "implements_clause");
            let base = base.map(|base| reader.chain(base.child_by_field_name("value").unwrap_or(base), LINKS));
            reader.outline.types.insert(name.to_owned(), base);
            reader.open_type(name, node);
        }
        "public_field_definition" | "field_definition" => {
            let name = reader.field(node, "name").or(reader.field(node, "property"))?;
            let made =
                || Some(expression(reader, node.child_by_field_name("value")?.child_by_field_name("constructor")?));
            let its_type = stated_type(reader, node).or_else(made)?;
            reader.outline.fields.insert((reader.current_type()?.to_owned(), name.to_owned()), its_type);
        }
        "object" => reader.open_type(holder(reader).unwrap_or_default(), node),
        "call_expression" => reader.call(chain(reader, "function")?),
        "new_expression" => reader.call(chain(reader, "constructor")?),
        "jsx_opening_element" | "jsx_self_closing_element" => {
            let name = chain(reader, "name")?;
            if name.len() > 1 || name[0].starts_with(char::is_uppercase) {
                reader.call(name);
            }
        }
        "variable_declarator" => declare_variable(reader, node)?,
        "required_parameter" | "optional_parameter" => {
            declare(reader, node.child_by_field_name("pattern")?, stated_type(reader, node));
        }
        "formal_parameters" | "array_pattern" | "object_pattern" | "rest_pattern" => {
            children(node).into_iter().for_each(|child| declare(reader, child, None));
        }
        "assignment_pattern" | "object_assignment_pattern" | "for_in_statement" => {
            declare(reader, node.child_by_field_name("left")?, None);
        }
        "pair_pattern" => declare(reader, node.child_by_field_name("value")?, None),
        "import_statement" => import(reader, node)?,
        "export_statement" => export(reader, node)?,
        "assignment_expression" => export_assigned(reader, node)?,
        _ => {}
    }
    Some(())
}

/// Reads an expression such as `this.model.series().get` as a chain. An object and its class are not told apart.
fn expression(reader: &Reader, mut node: Node) -> Vec<String> {
    let mut after = Vec::new();
    for _ in 0..MAX_CHAIN {
        let inner = match node.kind() {
            "member_expression" => {
                after.push(reader.field(node, "property").unwrap_or_default());
                node.child_by_field_name("object")
            }
            "call_expression" => {
                after.push(RESULT);
                node.child_by_field_name("function")
            }
            "as_expression" => node.named_child(1),
            "new_expression" | "non_null_expression" | "parenthesized_expression" | "await_expression" => {
                node.named_child(0)
            }
            _ => break,
        };
        let Some(inner) = inner else { break };
        node = inner;
    }
    let start = if node.kind() == "member_expression" { vec![String::new()] } else { reader.chain(node, LINKS) };
    start.into_iter().chain(after.into_iter().rev().map(str::to_owned)).collect()
}

fn record_return_type(reader: &mut Reader, node: Node) -> Option<()> {
    let returns = reader.chain(node.child_by_field_name("return_type")?.named_child(0)?, LINKS);
    let current = reader.current()?;
    let function = &mut reader.outline.functions[current];
    // A callback's type is not that of the function around it.
    if function.bytes.end == node.end_byte() {
        function.returns.get_or_insert(returns);
    }
    Some(())
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`'])
}

/// The name of the variable or the export that holds the visited node.
fn holder<'t>(reader: &Reader<'t>) -> Option<&'t str> {
    let is_wrapper = |node: &Node| matches!(node.kind(), "as_expression" | "satisfies_expression");
    let parent = reader.ancestors().find(|node| !is_wrapper(node))?;
    match parent.kind() {
        "variable_declarator" => reader.field(parent, "name"),
        "export_statement" => Some("default"),
        "assignment_expression" if reader.field(parent, "left") == Some("module.exports") => Some("default"),
        _ => None,
    }
}

/// A callback is part of the function around it. Outside any, as in `const f = wrap(() => {})`, it is one itself.
fn open_expression<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let reach = if reader.current().is_none() { MAX_WRAPPERS } else { 1 };
    let named = reader.ancestors().take(reach).find_map(|above| {
        let target = match above.kind() {
            "variable_declarator" | "public_field_definition" => above.child_by_field_name("name")?,
            "field_definition" => above.child_by_field_name("property")?,
            "assignment_expression" => above.child_by_field_name("left")?,
            "pair" => return Some((vec![unquoted(reader.field(above, "key")?).to_owned()], above)),
            "export_statement" => return Some((vec!["default".to_owned()], above)),
            _ => return None,
        };
        Some((reader.chain(target, LINKS), above))
            .filter(|(names, _)| names.last().is_some_and(|name| !name.is_empty()))
    });
    let Some((names, whole)) = named else {
        if let Some(name) = reader.field(node, "name") {
            reader.open_function(name, None, node);
        }
        return;
    };
    match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["module", "exports"] => reader.open_function("default", None, whole),
        [name] | ["exports", name] | ["module", "exports", name] => reader.open_function(name, None, whole),
        ["this", name] => {
            let around = reader.current().map(|function| &reader.outline.functions[function]);
            let owner = around.map(|around| around.owner.as_ref().unwrap_or(&around.own_name).clone());
            reader.open_function(name, Some(&owner.unwrap_or_default()), whole);
        }
        [.., owner, "prototype", name] | [.., owner, name] => reader.open_function(name, Some(owner), whole),
        [] => {}
    }
}

fn declare(reader: &mut Reader, node: Node, its_type: Option<Vec<String>>) {
    if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") {
        reader.local(reader.text(node), its_type);
    }
}

fn stated_type(reader: &Reader, node: Node) -> Option<Vec<String>> {
    Some(reader.chain(node.child_by_field_name("type")?.named_child(0)?, LINKS))
}

fn declare_variable(reader: &mut Reader, node: Node) -> Option<()> {
    let (target, value) = (node.child_by_field_name("name")?, node.child_by_field_name("value"));
    let Some((module, member)) = value.and_then(|value| required(reader, value)) else {
        let its_type = stated_type(reader, node).or(value.map(|value| expression(reader, value)));
        declare(reader, target, its_type);
        return Some(());
    };
    reader.skip(node);
    if target.kind() == "identifier" {
        reader.import(reader.text(target), module, member);
    }
    for item in children(target) {
        let part = |field| reader.field(item, field).unwrap_or(reader.text(item));
        let (local, name) = (part("value"), part("key"));
        reader.import(local, module, Some(name));
    }
    Some(())
}

/// The module and the member in `require("module")`, `require("module").member` or `await import("module")`.
fn required<'t>(reader: &Reader<'t>, node: Node) -> Option<(&'t str, Option<&'t str>)> {
    let call =
        if matches!(node.kind(), "member_expression" | "await_expression") { node.named_child(0)? } else { node };
    let is_import = reader.field(call, "function").is_some_and(|name| matches!(name, "require" | "import"));
    let module = call.child_by_field_name("arguments")?.named_child(0).filter(|_| is_import)?;
    Some((unquoted(reader.text(module)), reader.field(node, "property")))
}

fn import(reader: &mut Reader, node: Node) -> Option<()> {
    let clause = node.named_child(0)?;
    let module = unquoted(reader.field(node, "source").or(reader.field(clause, "source"))?);
    for part in children(clause) {
        match part.kind() {
            "identifier" => {
                reader.import(reader.text(part), module, (clause.kind() == "import_clause").then_some("default"))
            }
            "namespace_import" => reader.import(reader.text(part.named_child(0)?), module, None),
            _ => {
                specifiers(reader, part).into_iter().for_each(|(name, alias)| reader.import(alias, module, Some(name)))
            }
        }
    }
    Some(())
}

/// Each name in `{ a, b as c }`, before and after renaming.
fn specifiers<'t>(reader: &Reader<'t>, list: Node) -> Vec<(&'t str, &'t str)> {
    let pair = |item| reader.field(item, "name").map(|name| (name, reader.field(item, "alias").unwrap_or(name)));
    children(list).into_iter().filter_map(pair).collect()
}

fn add_export(reader: &mut Reader, outer: &str, module: &str, name: Option<&str>) {
    reader
        .outline
        .exports
        .insert(outer.to_owned(), Import { module: module.to_owned(), name: name.map(str::to_owned) });
}

/// A declaration that is exported under its own name needs no record, as other files find it by that name.
fn export(reader: &mut Reader, node: Node) -> Option<()> {
    let module = reader.field(node, "source").map_or("", unquoted);
    let token = |kind: &str| node.children(&mut node.walk()).find(|child| child.kind() == kind);
    if let Some(clause) = token("export_clause") {
        for (name, alias) in specifiers(reader, clause) {
            add_export(reader, alias, module, Some(name));
        }
    } else if let Some(namespace) = token("namespace_export") {
        add_export(reader, reader.text(namespace.named_child(0)?), module, None);
    } else if token("*").is_some() {
        reader.outline.globs.push(module.to_owned());
    } else if token("default").is_some() {
        let value = node.child_by_field_name("declaration").or(node.child_by_field_name("value"))?;
        let name = if value.kind() == "identifier" { reader.text(value) } else { reader.field(value, "name")? };
        add_export(reader, "default", "", Some(name));
    }
    Some(())
}

fn export_assigned(reader: &mut Reader, node: Node) -> Option<()> {
    let (target, value) = (reader.field(node, "left")?, node.child_by_field_name("right")?);
    let outer = match target.strip_prefix("module.").unwrap_or(target) {
        "exports" => "default",
        member => member.strip_prefix("exports.")?,
    };
    if let Some((module, member)) = required(reader, value) {
        add_export(reader, outer, module, member);
    } else if value.kind() == "object" && outer == "default" {
        for pair in children(value) {
            if let Some((key, name)) = reader.field(pair, "key").zip(pair.child_by_field_name("value"))
                && name.kind() == "identifier"
            {
                add_export(reader, unquoted(key), "", Some(reader.text(name)));
            }
        }
    } else if matches!(value.kind(), "identifier" | "class") {
        let name = if value.kind() == "class" { reader.field(value, "name")? } else { reader.text(value) };
        add_export(reader, outer, "", Some(name));
    }
    Some(())
}
