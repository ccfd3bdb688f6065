//! Why a question has no answer.

use serde::{Deserialize, Serialize};

use crate::query::QueryError;
use crate::warning::Warning;

/// Why a question has no answer. A source that the caller may not see is reported as one that does not exist.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("there is no repository named {0:?}")]
    NoRepository(String),
    #[error("{repo} has no indexed branch or tag named {revision:?}")]
    NoRevision { repo: String, revision: String },
    #[error("{repo} has no {kind} {path:?}")]
    NoPath { repo: String, kind: String, path: String },
    #[error("{path} is not in the index: {reason}")]
    LeftOut { path: String, reason: String },
    /// Why a position in a file leads to no name.
    #[error("{0}")]
    NoName(String),
    /// None of these sources asks for history.
    #[error("{}", Warning::WithoutHistory { sources: .0.clone() })]
    NoHistory(Vec<String>),
    /// The source is on a machine that cannot be asked now.
    #[error("{0}; try again shortly")]
    Unanswered(Warning),
    /// The message of a failure on another machine.
    #[error("{0}")]
    Unreadable(String),
    #[error(transparent)]
    #[serde(skip)]
    Query(#[from] QueryError),
    #[error(transparent)]
    #[serde(skip)]
    Index(#[from] nearmiss_index::Error),
}

/// An answer, or an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
