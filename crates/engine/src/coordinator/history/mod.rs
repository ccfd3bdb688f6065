//! Answers about commits: `search` for `type:commit` and `type:diff`, and `blame` for a file's lines.

pub(crate) mod blame;
pub(crate) mod json;
pub(crate) mod search;
pub(crate) mod suggest;
