//! What JavaScript and TypeScript define by assignments, object literals and patterns.

use tree_sitter::Node;

use super::super::grammar::follow;
use super::{Found, Placement, Site, named_children};
use crate::symbols::Kind;

/// How many wrappers such as `as const` are looked through.
const MAX_WRAPPERS: usize = 4;

/// `const name = …` and `const { a, b: [c] } = …`.
pub fn variable<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let (Some(name), value) = (site.field("name"), site.field("value")) else { return Vec::new() };
    let is_constant = site.ancestors.last().is_some_and(|it| site.text_of(*it).starts_with(b"const"));
    let kind = if is_constant { Kind::Constant } else { Kind::Variable };
    if name.kind() == "identifier" {
        return vec![Found::new(name, value.and_then(kind_of_value).unwrap_or(kind))];
    }
    if site.scope.is_function() || value.is_some_and(|value| is_import(site, value)) {
        return Vec::new();
    }
    let (mut found, mut patterns) = (Vec::new(), vec![name]);
    while let Some(pattern) = patterns.pop() {
        match pattern.kind() {
            "identifier" => found.push(Found::new(pattern, kind)),
            // The property that it is named after is defined elsewhere.
            "shorthand_property_identifier_pattern" => {
                found.push(Found { is_declaration: true, ..Found::new(pattern, kind) });
            }
            "pair_pattern" => patterns.extend(pattern.child_by_field_name("value")),
            "assignment_pattern" | "object_assignment_pattern" => {
                patterns.extend(pattern.child_by_field_name("left"))
            }
            _ => patterns.extend(named_children(pattern)),
        }
    }
    found
}

/// `key: value` in an object literal.
pub fn pair<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let (Some(key), Some(value)) = (site.field("key"), site.field("value")) else { return Vec::new() };
    let is_argument = site.ancestors.iter().rev().nth(1).is_some_and(|it| it.kind() == "arguments");
    let kind = match kind_of_value(value) {
        // A callback among a call's options.
        Some(_) if value.kind() == "arrow_function" && is_argument && site.scope.is_function() => None,
        Some(Kind::Function) => Some(Kind::Method),
        None if site.text_of(value) == site.text_of(key) || is_import(site, value) => None,
        None if is_in_named_object(site) => Some(Kind::Field),
        kind => kind,
    };
    let name = match key.kind() {
        "property_identifier" => Some(key),
        "string" if kind == Some(Kind::Method) => {
            follow(key, ":string_fragment").filter(|it| is_word(site.text_of(*it)))
        }
        _ => None,
    };
    Vec::from_iter(name.zip(kind).map(|(name, kind)| Found::new(name, kind)))
}

/// `exports.a = …`, `A.prototype.b = …`, `this.c = …` and `d.e = function () {}`.
pub fn assignment<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    Vec::from_iter(assigned_member(site))
}

/// As [`assignment`], but a TypeScript class declares its fields, so assigning one defines nothing.
pub fn typed_assignment<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    Vec::from_iter(assigned_member(site).filter(|found| found.placement != Placement::OnThis))
}

/// A function or class that is a value and has a name of its own.
pub fn named_value<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let Some(name) = site.field("name") else { return Vec::new() };
    // `const a = function a() {}` defines `a` once.
    let holder = site.ancestors.last().and_then(|parent| {
        ["name", "key", "left/property"].into_iter().find_map(|path| follow(*parent, path))
    });
    let is_repeated = holder.is_some_and(|holder| site.text_of(holder) == site.text_of(name));
    Vec::from_iter(kind_of_value(site.node).filter(|_| !is_repeated).map(|kind| Found::new(name, kind)))
}

fn assigned_member<'tree>(site: &Site<'_, 'tree>) -> Option<Found<'tree>> {
    let (object, name) = (follow(site.node, "left/object")?, follow(site.node, "left/property")?);
    let next = |value: &Node<'tree>| {
        value.child_by_field_name("right").filter(|_| value.kind() == "assignment_expression")
    };
    let value = std::iter::successors(site.field("right"), next).take(MAX_WRAPPERS).last()?;
    let kind = kind_of_value(value);
    let last_part = object.child_by_field_name("property").unwrap_or(object);
    let member_of = |owner: Node<'tree>, kind| Found {
        qualifier: Some(owner.child_by_field_name("property").unwrap_or(owner))
            .filter(|it| it.child_count() == 0),
        ..Found::new(name, kind).placed(Placement::Anywhere)
    };
    match (site.text_of(last_part), site.text_of(name)) {
        (b"module", b"exports") | (b"exports", b"default" | b"__esModule") => None,
        // The members of the object that is assigned belong to the class.
        (_, b"prototype") => Some(Found::new(last_part, Kind::Class).placed(Placement::Extension)),
        (b"this", _) => Some(Found::new(name, kind.unwrap_or(Kind::Field)).placed(Placement::OnThis)),
        // Compilers announce exports with `void 0`.
        _ if matches!(site.text_of(value), b"void 0" | b"undefined")
            || value.kind() == "assignment_expression" =>
        {
            None
        }
        (b"exports", _) => Some(Found::new(name, kind.unwrap_or(Kind::Variable)).placed(Placement::Anywhere)),
        (b"prototype", _) => {
            Some(member_of(object.child_by_field_name("object")?, kind.unwrap_or(Kind::Field)))
        }
        // In a function, this sets a callback.
        _ if site.scope.is_function()
            && (value.kind() == "arrow_function" || site.text_of(name).starts_with(b"on")) =>
        {
            None
        }
        (b"window" | b"global" | b"globalThis", _) if kind.is_some() || !site.scope.is_function() => {
            Some(Found::new(name, kind.unwrap_or(Kind::Variable)))
        }
        _ => Some(member_of(object, kind?)),
    }
}

fn kind_of_value(value: Node) -> Option<Kind> {
    match value.kind() {
        "arrow_function" | "function_expression" | "generator_function" => Some(Kind::Function),
        "class" => Some(Kind::Class),
        _ => None,
    }
}

/// Whether a pair's object is the value of a module's variable, what the module exports, or a component's
/// `props`.
fn is_in_named_object(site: &Site) -> bool {
    let is_wrapper = |node: &&Node| match node.kind() {
        "as_expression" | "satisfies_expression" | "parenthesized_expression" | "arguments" => true,
        "call_expression" => site.text_of(**node).starts_with(b"Object.freeze"),
        _ => false,
    };
    let holder = site.ancestors.iter().rev().skip(1).take(MAX_WRAPPERS).find(|node| !is_wrapper(node));
    holder.is_some_and(|holder| match holder.kind() {
        "variable_declarator" | "export_statement" | "assignment_expression" => true,
        "pair" => site.text_of(*holder).starts_with(b"props:"),
        _ => false,
    })
}

/// `require(…)` and `await import(…)`, or a member of either.
fn is_import(site: &Site, value: Node) -> bool {
    let inner = |node: &Node<'_>| {
        matches!(
            node.kind(),
            "await_expression" | "member_expression" | "as_expression" | "parenthesized_expression"
        )
    };
    let mut value = value;
    while inner(&value)
        && let Some(child) = value.named_child(0)
    {
        value = child;
    }
    value.child_by_field_name("function").is_some_and(|it| matches!(site.text_of(it), b"require" | b"import"))
}

fn is_word(text: &[u8]) -> bool {
    text.iter().all(|&byte| crate::identifier::is_word_byte(byte) || !byte.is_ascii())
}
