//! Zoekt's query language and replies, over a nearmiss index. This crate knows no HTTP.
//!
//! [`search`] and [`list`] each have a `Request`, an `answer` for the shards of one snapshot, and a
//! `merge` that makes the reply from any number of answers. A source lies in one shard, and all that
//! is decided before the merge is decided source by source, so the reply is the same however the
//! shards are divided. `query` parses, and `find` evaluates.

pub mod divided;
mod find;
mod json;
pub mod list;
pub mod print;
mod query;
mod repository;
pub mod search;
mod session;

pub use self::json::{Bytes, read_request};
pub use self::query::{MOST_QUERY_BYTES, Query};

/// What is wrong with a request. None depends on the index.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the request is not the JSON that is expected: {0}")]
    BadJson(String),
    #[error("missing query: give it as \"Q\"")]
    NoQuery,
    #[error("query: {0}")]
    Syntax(&'static str),
    #[error("query: {filter} takes {choices}, not {typed:?}")]
    BadValue { filter: &'static str, choices: &'static str, typed: String },
    #[error("query: {typed:?} is not a valid regex: {cause}")]
    BadRegex { typed: String, cause: String },
    #[error("query: it has more than {most} {what}; split it into several")]
    TooLarge { most: usize, what: &'static str },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
