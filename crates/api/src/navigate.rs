//! Definitions and references.

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::files::OutlineSymbol;
use crate::line::{Line, Mark};
use crate::search::EmptyFilter;

/// The definitions of a name, or the implementations of a type or method, best first.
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
    /// Whether the syntax led to it, rather than its name alone.
    pub is_resolved: bool,
}

/// One page of the files that use a name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct References {
    /// The name as it was typed, without any filters.
    pub typed: String,
    /// What was looked up: `typed` without its qualifiers, or if that is nowhere the nearest name.
    pub name: String,
    /// The definitions whose uses come first, up to 20.
    pub definitions: Vec<Definition>,
    pub total_files: usize,
    pub has_more: bool,
    /// How many lines each group has, in the files that were read for this page.
    pub groups: Vec<GroupCount>,
    /// Whether those were all files. If not, the counts are lower bounds.
    pub counts_are_exact: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// If nothing is found: the filters that select no file at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_filters: Vec<EmptyFilter>,
    /// Each file once, in order of its surest line.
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
    /// False for code that was searched for whole words only: it does not parse, or its language has no parser.
    pub is_parsed: bool,
    /// In the file's order. If there are too many, the surest.
    pub lines: Vec<Reference>,
}

/// A line that holds a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Reference {
    #[serde(flatten)]
    pub line: Line,
    /// Where the line's surest occurrence begins in the file's line, in bytes from 1. `group` and `role` are its.
    pub column: usize,
    pub group: ReferenceGroup,
    pub role: ReferenceRole,
    /// The function that the line stands in, as in `Cache.addPod`.
    pub within: Option<String>,
    pub is_definition: bool,
}

/// How a line relates to the definitions that were asked about, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReferenceGroup {
    /// A use, by its scopes, imports, receivers and declared types.
    Resolved,
    /// Code that may be a use.
    Uncertain,
    /// The definition itself, or a declaration of it.
    Definition,
    /// A comment, a string or prose.
    Text,
    /// Something else of the same name.
    Other,
}

impl ReferenceGroup {
    /// In order.
    pub const ALL: [Self; 5] = [Self::Resolved, Self::Uncertain, Self::Definition, Self::Text, Self::Other];
}

/// The number of lines in a group.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GroupCount {
    pub group: ReferenceGroup,
    pub lines: usize,
}

/// What a name does where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReferenceRole {
    Call,
    Read,
    Write,
    Import,
    Type,
    Definition,
    Comment,
    String,
    Prose,
}

impl ReferenceRole {
    /// As in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Read => "read",
            Self::Write => "write",
            Self::Import => "import",
            Self::Type => "type",
            Self::Definition => "definition",
            Self::Comment => "comment",
            Self::String => "string",
            Self::Prose => "prose",
        }
    }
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
    // A position stands for whatever name is there.
    if typed.trim_end_matches(':').rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok()) {
        return false;
    }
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
