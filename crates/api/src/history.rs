//! Commits: as a search finds them, in a file's log, and in its blame.

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::line::{Line, Mark};
use crate::search::MatchClass;

/// A commit's author, dates and subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Commit {
    /// The full hash.
    pub id: String,
    pub author: String,
    pub email: String,
    /// When it was committed, in RFC 3339 with the committer's time zone. Filters and order use this date.
    pub date: String,
    /// When it was first written, which a rebase keeps.
    pub author_date: String,
    /// The first line of its message.
    pub subject: String,
    /// The commit on the code host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Commit {
    /// As much of the hash as people are shown.
    pub fn short_id(&self) -> &str {
        self.id.get(..10).unwrap_or(&self.id)
    }

    /// The day of `date`, as in `2024-03-15`.
    pub fn day(&self) -> &str {
        self.date.split('T').next().unwrap_or_default()
    }
}

/// A commit that `type:commit` or `type:diff` found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CommitHit {
    pub repo: String,
    #[serde(flatten)]
    pub commit: Commit,
    #[serde(rename = "match")]
    pub class: MatchClass,
    /// The whole message, up to 64 KiB.
    pub message: String,
    /// The first matching lines of the message. The subject is line 1.
    pub message_lines: Vec<Line>,
    /// For `type:diff`, the first matching files, each with its first matching lines.
    pub changes: Vec<FileChange>,
    /// Whether more files match.
    pub has_more_changes: bool,
}

/// What a commit did to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileChange {
    pub path: String,
    /// Where a renamed file was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    pub status: ChangeStatus,
    /// How many lines were added, matching or not.
    pub added: u32,
    /// How many lines were removed, matching or not.
    pub removed: u32,
    /// Why the lines are not in the index, such as `binary`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
    pub lines: Vec<ChangedLine>,
    /// How many more lines there are than `lines` shows.
    pub more_lines: usize,
}

/// What happened to a file as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ChangeStatus {
    Added,
    Modified,
    Renamed,
    Deleted,
}

impl ChangeStatus {
    /// The word that people see.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Renamed => "renamed",
            Self::Deleted => "deleted",
        }
    }
}

/// A line that a commit added or removed. A long line is cut around its match and marked with `…`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChangedLine {
    /// False for a removed line.
    pub is_added: bool,
    /// In the new file if it was added, and in the old one if it was removed.
    pub line: u32,
    /// Without a sign, and without its ending.
    pub text: String,
    pub matches: Vec<Mark>,
}

impl ChangedLine {
    /// The line's sign in a diff.
    pub fn sign(&self) -> char {
        if self.is_added { '+' } else { '-' }
    }
}

/// One commit with its diff. A merge has no changes of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CommitDiff {
    pub repo: String,
    #[serde(flatten)]
    pub commit: Commit,
    /// The whole message, up to 64 KiB.
    pub message: String,
    /// Up to 1,000 files, with up to 5,000 lines in all.
    pub changes: Vec<FileChange>,
    /// How many more files it changed.
    pub more_changes: usize,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// One page of the commits that changed a file, newest first and across renames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileLog {
    pub repo: String,
    pub path: String,
    pub commits: Vec<LogEntry>,
    /// On all pages.
    pub total_commits: usize,
    pub has_more: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// One commit of a file's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LogEntry {
    #[serde(flatten)]
    pub commit: Commit,
    /// What it did to the file, without the lines.
    pub change: FileChange,
}

/// Which commit last changed each line of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Blame {
    pub repo: String,
    pub path: String,
    /// In order. Together they cover every line.
    pub ranges: Vec<BlameRange>,
    /// The commits that `ranges` name, newest first.
    pub commits: Vec<Commit>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// Neighbouring lines that one commit wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BlameRange {
    pub start_line: u32,
    /// The last line.
    pub end_line: u32,
    /// The commit's `id`; null for lines of a working folder that are not committed yet.
    pub commit: Option<String>,
}
