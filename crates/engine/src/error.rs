//! Why the engine gives no answer. A server's refusal becomes the same error as a local one.

use std::fmt::Display;

use nearmiss_index::memory::OverMemory;
use nearmiss_search::{QueryError, Warning};
use nearmiss_sources::sync;
use serde::{Deserialize, Serialize};

/// The result of a call to the engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its text names the cause and, where there is one, the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What the error is about.
    pub kind: ErrorKind,
    /// The API's code for the error, if a server gave it.
    pub server_code: Option<String>,
    message: String,
}

/// What an [`Error`] is about. The API's errors carry it as `reason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The query is malformed or over a limit.
    BadQuery,
    /// The query holds a regex that does not compile.
    BadRegex,
    /// The page lies beyond the last result that can be reached.
    TooDeep,
    /// No visible source has the name.
    NoRepository,
    /// The source has no such branch or tag.
    NoRevision,
    /// The source has no such file or folder.
    NoPath,
    /// The file's text is not in the index.
    LeftOut,
    /// The source does not ask for history, or the working folder has none.
    NoHistory,
    /// Nothing has been indexed at the location.
    NoIndex,
    /// The index is damaged or cannot be read. The message may name its files, or any source.
    Unreadable,
    /// A source, such as the working folder, cannot be read or may not be indexed.
    Source,
    /// The server has not enough memory free for the request.
    OverMemory,
    /// The index is still being built, or a partition or server does not answer.
    #[serde(other)]
    Unavailable,
}

impl Error {
    /// An error that arose on this machine.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, server_code: None, message: message.to_string() }
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        let kind = match error {
            QueryError::BadRegex { .. } => ErrorKind::BadRegex,
            QueryError::TooDeep { .. } => ErrorKind::TooDeep,
            QueryError::OverMemory(_) => ErrorKind::OverMemory,
            _ => ErrorKind::BadQuery,
        };
        Self::new(kind, error)
    }
}

impl From<nearmiss_search::Error> for Error {
    fn from(error: nearmiss_search::Error) -> Self {
        use nearmiss_search::Error as Search;
        let kind = match error {
            Search::Query(error) => return error.into(),
            Search::Index(error) => return error.into(),
            Search::NoRepository(_) => ErrorKind::NoRepository,
            Search::NoRevision { .. } => ErrorKind::NoRevision,
            Search::NoPath { .. } => ErrorKind::NoPath,
            Search::NoName(_) => ErrorKind::BadQuery,
            Search::LeftOut { .. } => ErrorKind::LeftOut,
            Search::NoHistory(_) => ErrorKind::NoHistory,
            Search::Unreadable(_) => ErrorKind::Unreadable,
            Search::Unanswered(Warning::OverMemory { cause, .. }) => return cause.into(),
            Search::Unanswered(_) => ErrorKind::Unavailable,
        };
        Self::new(kind, error)
    }
}

impl From<nearmiss_index::Error> for Error {
    fn from(error: nearmiss_index::Error) -> Self {
        let kind = match error {
            nearmiss_index::Error::NoIndex(_) => ErrorKind::NoIndex,
            nearmiss_index::Error::OverMemory(_) => ErrorKind::OverMemory,
            _ => ErrorKind::Unreadable,
        };
        Self::new(kind, error)
    }
}

impl From<OverMemory> for Error {
    fn from(cause: OverMemory) -> Self {
        nearmiss_index::Error::from(cause).into()
    }
}

impl From<sync::Error> for Error {
    fn from(error: sync::Error) -> Self {
        match error {
            sync::Error::Index(error) => error.into(),
            sync::Error::NoRepository | sync::Error::NoCommits => Self::new(ErrorKind::NoHistory, error),
            sync::Error::UnknownCatalog(_) => Self::new(ErrorKind::Unreadable, error),
            _ => Self::new(ErrorKind::Source, error),
        }
    }
}
