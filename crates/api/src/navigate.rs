//! Definitions and references.

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::files::OutlineSymbol;
use crate::line::{Line, Mark};
use crate::search::EmptyFilter;

/// The definitions of a name, best first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Definitions {
    /// The name as it was typed, without any filters.
    pub typed: String,
    /// What was looked up: `typed` without its qualifiers, or the nearest name that is defined.
    pub name: String,
    pub has_more: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// If nothing is found: the filters that select no file at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_filters: Vec<EmptyFilter>,
    pub definitions: Vec<Definition>,
}

/// One definition, and the file that it is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Definition {
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    pub symbol: OutlineSymbol,
    /// The line of the name.
    pub text: String,
    pub matches: Vec<Mark>,
}

/// One page of the files that use a name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct References {
    /// The name as it was typed, without any filters.
    pub typed: String,
    /// What was looked up: `typed` without its qualifiers, or if that is nowhere the nearest name.
    pub name: String,
    pub total_files: usize,
    pub has_more: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// If nothing is found: the filters that select no file at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_filters: Vec<EmptyFilter>,
    pub files: Vec<ReferenceFile>,
}

/// A file that uses a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ReferenceFile {
    #[serde(flatten)]
    pub location: Location,
    /// How many lines hold the name, which may be more than are returned.
    pub line_count: usize,
    pub lines: Vec<Reference>,
}

/// A line that holds a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Reference {
    #[serde(flatten)]
    pub line: Line,
    pub is_definition: bool,
}

/// The file that a definition or reference is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Location {
    pub repo: String,
    pub path: String,
    /// Only if it is not the default one.
    pub revision: Option<String>,
    pub language: String,
}

/// Whether an answer's `name` is another than the `typed` one, and not merely its last part, as `b` is of `a.b`.
pub fn is_correction(typed: &str, name: &str) -> bool {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let stands_alone =
        |at: usize| !typed[..at].ends_with(is_in_word) && !typed[at + name.len()..].starts_with(is_in_word);
    !typed.match_indices(name).any(|(at, _)| stands_alone(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_inside_the_typed_word_is_a_correction_and_its_last_part_is_not() {
        assert!(is_correction("OldCranePool", "CranePool") && is_correction("crane_pool_size", "crane_pool"));
        assert!(!is_correction("port::CranePool", "CranePool") && !is_correction("hoist()", "hoist"));
    }
}
