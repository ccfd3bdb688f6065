//! PHP's properties, and constants that are defined by a call.

use super::super::grammar::follow;
use super::{Found, Placement, Site};
use crate::symbols::Kind;

/// `public $name;`
pub fn property<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    Vec::from_iter(site.field("name").map(|name| Found::new(name, Kind::Field).without_sign()))
}

/// `$this->name = …`
pub fn assignment<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let is_own = follow(site.node, "left/object").is_some_and(|object| site.text_of(object) == b"$this");
    // Other methods mostly assign what a parent class declares.
    let is_in_constructor = site.scope.kind == Some(Kind::Constructor);
    let name =
        follow(site.node, "left/name").filter(|name| is_own && is_in_constructor && name.kind() == "name");
    Vec::from_iter(name.map(|name| Found::new(name, Kind::Field).placed(Placement::OnThis)))
}

/// `define('NAME', …)`
pub fn call<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    if site
        .field("function")
        .is_none_or(|function| !matches!(site.text_of(function), b"define" | b"\\define"))
    {
        return Vec::new();
    }
    let string = follow(site.node, "arguments/:argument").and_then(|argument| argument.named_child(0));
    let name = string.filter(|it| it.named_child_count() == 1).and_then(|it| follow(it, ":string_content"));
    Vec::from_iter(name.map(|name| Found::new(name, Kind::Constant).placed(Placement::Anywhere)))
}
