//! The library's one error.

use std::fmt::Display;

use nearmiss_search::browse;
use nearmiss_sources::sync;

/// The result of a call to the library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its text names the cause and, where there is one, the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing has been added to the index yet.
    NoIndex,
    /// The index cannot be read or written, is damaged, or was made by a later version.
    Index,
    /// The query or pattern is malformed or over a limit.
    Query,
    /// A source cannot be read, or its name is taken or unusable.
    Source,
}

impl Error {
    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    // These are not `From`, which would make the inner types part of the API.
    pub(crate) fn of_index(error: nearmiss_index::Error) -> Self {
        let is_absent = matches!(error, nearmiss_index::Error::NoIndex(_));
        Self::new(if is_absent { ErrorKind::NoIndex } else { ErrorKind::Index }, error)
    }

    pub(crate) fn of_sync(error: sync::Error) -> Self {
        match error {
            sync::Error::Index(error) => Self::of_index(error),
            sync::Error::UnknownCatalog(_) => Self::new(ErrorKind::Index, error),
            _ => Self::new(ErrorKind::Source, error),
        }
    }

    pub(crate) fn of_grep(error: browse::Error) -> Self {
        match error {
            browse::Error::Index(error) => Self::of_index(error),
            _ => Self::new(ErrorKind::Query, error),
        }
    }
}
