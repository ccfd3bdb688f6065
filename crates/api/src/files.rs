//! Files, folders and outlines.

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::line::Mark;

/// Some or all lines of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct File {
    pub repo: String,
    pub path: String,
    pub revision: Option<String>,
    pub language: String,
    /// Of the whole text, in bytes.
    pub size: u32,
    /// Of the whole text.
    pub line_count: u32,
    /// The number of the first line of `text`.
    pub start_line: u32,
    /// With its line endings. Bytes that are not UTF-8 are replaced.
    pub text: String,
    /// Whether `text` has any such replacement. `raw` has the true bytes.
    #[serde(default)]
    pub has_invalid_utf8: bool,
    /// Whether `text` ends before the last line that was asked for.
    pub is_truncated: bool,
    /// Those of `test`, `vendored` and `generated` that apply.
    pub is: Vec<String>,
    /// The file on its code host.
    pub url: Option<String>,
    /// Why the index does not hold the text.
    pub left_out: Option<String>,
}

/// The symbols of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Outline {
    /// In the order of the file.
    pub symbols: Vec<OutlineSymbol>,
}

/// A definition or declaration in a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OutlineSymbol {
    pub name: String,
    pub kind: String,
    /// The type, receiver or namespace that it belongs to.
    pub scope: Option<String>,
    /// The line of the name.
    pub line: u32,
    /// Where it starts, with its comment and attributes, if that is known to be above `line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_line: Option<u32>,
    pub end_line: u32,
    pub is_declaration: bool,
}

/// What a folder holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Tree {
    pub repo: String,
    pub path: String,
    pub revision: Option<String>,
    /// Folders first, and then by name.
    pub entries: Vec<Entry>,
}

/// A file or folder within a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Entry {
    pub name: String,
    pub path: String,
    pub kind: EntryKind,
    pub size: Option<u32>,
    pub language: Option<String>,
    /// Why the index does not hold the text.
    pub left_out: Option<String>,
}

/// Whether an entry is a folder or a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Folder,
    File,
}

/// The files that fit a few letters of a path, best first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Paths {
    pub files: Vec<FoundPath>,
    /// The line that the query names, as `main.go:12` does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// A path with the typed letters marked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FoundPath {
    pub repo: String,
    pub path: String,
    pub matches: Vec<Mark>,
}
