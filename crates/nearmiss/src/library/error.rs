//! The library's one error.

use std::fmt::Display;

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
    /// A source cannot be read, or its name is taken or unusable, or it has no history to ask about.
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

    // This is not `From`, which would make the inner types part of the API.
    pub(crate) fn of(error: impl Into<nearmiss_engine::Error>) -> Self {
        use nearmiss_engine::ErrorKind as Inner;
        let error = error.into();
        let kind = match error.kind {
            Inner::NoIndex => ErrorKind::NoIndex,
            Inner::Unreadable | Inner::Unavailable => ErrorKind::Index,
            Inner::Source | Inner::NoHistory => ErrorKind::Source,
            _ => ErrorKind::Query,
        };
        Self::new(kind, error)
    }
}
