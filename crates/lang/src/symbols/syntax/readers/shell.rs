//! The shell's variables.

use super::{Found, Site, named_children};
use crate::symbols::Kind;

/// `export A=1 B=2`
pub fn declaration<'tree>(site: &Site<'_, 'tree>) -> Vec<Found<'tree>> {
    let names = named_children(site.node).into_iter().filter_map(|it| it.child_by_field_name("name"));
    names.filter(|name| name.kind() == "variable_name").map(|name| Found::new(name, Kind::Variable)).collect()
}
