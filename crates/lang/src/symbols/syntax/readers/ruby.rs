//! What Ruby defines by assignments, and by calls such as `attr_reader`.

use tree_sitter::Node;

use super::{Found, Placement, Site, named_children};
use crate::symbols::Kind;

/// `LOW, HIGH = 1, 9` and `@name = …`.
pub fn assignment<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let Some(left) = site.field("left") else { return Vec::new() };
    let targets = if left.kind() == "left_assignment_list" { named_children(left) } else { vec![left] };
    let define = |target: Node| match target.kind() {
        "constant" => Some(Found::new(target, Kind::Constant)),
        // Other methods use instance variables as caches, or to pass values to a view.
        "instance_variable" if site.scope.kind == Some(Kind::Constructor) => {
            Some(Found::new(target, Kind::Field).without_sign().placed(Placement::OnThis))
        }
        _ => None,
    };
    targets.into_iter().filter_map(define).collect()
}

/// A call that defines the symbols passed to it.
pub fn call<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let text = |field| site.field(field).map_or(&b""[..], |node| site.text_of(node));
    let (kind, count) = match (text("receiver"), text("method")) {
        (b"Struct", b"new") | (b"Data", b"define") => (Kind::Field, usize::MAX),
        (b"", method) if defines_attributes(method) => (Kind::Field, usize::MAX),
        (b"", b"belongs_to" | b"has_one" | b"has_many" | b"has_and_belongs_to_many") => (Kind::Field, 1),
        (b"", b"define_method" | b"define_singleton_method" | b"alias_method") => (Kind::Method, 1),
        (b"", b"scope") if site.scope.is_type() => (Kind::Method, 1),
        _ => return Vec::new(),
    };
    let arguments = site.field("arguments").map(named_children).unwrap_or_default();
    let symbols = arguments.into_iter().take(count).filter(|argument| argument.kind() == "simple_symbol");
    symbols.map(|symbol| Found::new(symbol, kind).without_sign().placed(Placement::Anywhere)).collect()
}

fn defines_attributes(method: &[u8]) -> bool {
    let is_accessor =
        [&b"attr_reader"[..], b"attr_writer", b"attr_accessor"].iter().any(|it| method.ends_with(it));
    is_accessor || matches!(method, b"attr" | b"class_attribute")
}
