//! Rust's items, which are symbols inside a function too.

use super::{Found, Placement, Site};
use crate::symbols::Kind;

/// `const` and `static`.
pub fn value<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let kind = if site.node.kind() == "const_item" { Kind::Constant } else { Kind::Variable };
    Vec::from_iter(site.field("name").map(|name| Found::new(name, kind).placed(Placement::Anywhere)))
}

/// `impl Trait for a::Type<T>` is the scope `Type`.
pub fn implementation<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let inner = |node: &tree_sitter::Node<'tree>| {
        node.child_by_field_name("type").or(node.child_by_field_name("name"))
    };
    let name = std::iter::successors(site.field("type"), inner).last();
    Vec::from_iter(name.map(|name| Found::new(name, Kind::Class).placed(Placement::Extension)))
}
