//! What a ranked search answers.

use serde::{Deserialize, Serialize};

use crate::history::CommitHit;

/// One page of a ranked search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Results {
    pub query: String,
    /// How the query was read, in words.
    pub interpreted: String,
    /// Matching files, copies included; a lower bound unless `total_is_exact`.
    pub total_files: usize,
    pub total_is_exact: bool,
    /// Whether a next page would have hits.
    pub has_more: bool,
    /// False when part of the index did not answer; `warnings` says why.
    pub complete: bool,
    pub warnings: Vec<String>,
    /// For an empty result: what was tried, and which filter emptied it.
    pub notes: Vec<String>,
    /// For an empty result: the filters that select no file at all. Their messages are among the notes too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_filters: Vec<EmptyFilter>,
    pub corrections: Vec<Correction>,
    /// The words of the query that no file has, when it was read as separate words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_words: Vec<String>,
    pub facets: Facets,
    pub hits: Vec<Hit>,
    /// For `type:commit` and `type:diff`, which find no files: how many commits match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total_commits: Option<usize>,
    /// For those queries, the page's commits: whole matches before looser ones, and then the newest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commits: Option<Vec<CommitHit>>,
}

impl Results {
    /// How many files match, or for a search of history how many commits.
    pub fn total(&self) -> usize {
        self.total_commits.unwrap_or(self.total_files)
    }

    /// How many files or commits this page has.
    pub fn shown(&self) -> usize {
        self.commits.as_ref().map_or(self.hits.len(), Vec::len)
    }

    /// Whether a hit is there because something typed was taken for a mistake.
    pub fn is_corrected(&self, hit: &Hit) -> bool {
        let shows = |name: &str| hit.fragments.iter().any(|fragment| fragment.text.contains(name));
        match hit.class {
            MatchClass::Typo | MatchClass::Path => !self.corrections.is_empty(),
            MatchClass::Words => self.corrections.iter().any(|correction| shows(&correction.found)),
            _ => false,
        }
    }

    /// A sentence about the `missing_words`, if there are any.
    pub fn note_on_missing_words(&self) -> Option<String> {
        (!self.missing_words.is_empty()).then(|| format!("no file has: {}", self.missing_words.join(", ")))
    }
}

/// A name that was searched for in place of the typed one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Correction {
    pub typed: String,
    pub found: String,
    pub edits: u8,
}

/// A filter that selects no file, whatever is searched for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EmptyFilter {
    /// As in a query. Several that select nothing only together have spaces between them.
    pub filter: String,
    pub message: String,
    /// A filter to put in its place, if one is near.
    pub suggestion: Option<String>,
}

/// How the counted files divide, most first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Facets {
    pub repo: Vec<FacetCount>,
    pub language: Vec<FacetCount>,
    /// `test`, `vendored` and `generated`.
    pub is: Vec<FacetCount>,
}

/// How many of the counted files have one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FacetCount {
    pub value: String,
    pub files: usize,
}

/// A matching file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Hit {
    pub repo: String,
    pub path: String,
    /// The searched branches and tags that hold this content; none for a folder.
    pub revisions: Vec<String>,
    pub language: String,
    pub score: f32,
    #[serde(rename = "match")]
    pub class: MatchClass,
    /// Whether the file defines what was asked for, which its first fragment then shows.
    pub definition: bool,
    /// The line of the best match.
    pub line: u32,
    /// That line on the code host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub copies: Vec<Copy>,
    pub fragments: Vec<Fragment>,
    /// What the score is made of, when asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanation: Vec<ScorePart>,
}

/// How a hit matches the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum MatchClass {
    Exact,
    Case,
    Style,
    Partial,
    Typo,
    Words,
    Message,
    Path,
    Regex,
}

impl MatchClass {
    /// The label that people see.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Exact => "as typed",
            Self::Case => "other case",
            Self::Style => "other style",
            Self::Partial => "inside a longer name",
            Self::Typo => "near miss",
            Self::Words => "these words",
            Self::Message => "message",
            Self::Path => "path",
            Self::Regex => "regex",
        }
    }
}

/// Another file with the same match as a hit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Copy {
    pub repo: String,
    pub path: String,
    /// The line of its best match.
    #[serde(default)]
    pub line: u32,
    /// Whether all of it is the same as the hit, and not only the lines around the match.
    #[serde(default)]
    pub identical: bool,
}

/// Whole lines, each ending in a line feed. A long line is cut around its match and marked with `…`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Fragment {
    pub start_line: u32,
    pub text: String,
    pub matches: Vec<Match>,
    /// The function or type that the fragment lies in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enclosing: Option<String>,
}

/// `start` and `end` are byte offsets into the line as returned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Match {
    pub line: u32,
    pub start: usize,
    pub end: usize,
}

/// One term of a hit's score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ScorePart {
    /// The name of a ranking feature.
    pub reason: String,
    #[serde(default)]
    pub value: f32,
    /// The value times the feature's weight.
    pub points: f32,
}
