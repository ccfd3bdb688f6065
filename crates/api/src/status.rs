//! What a server says of itself.

use serde::{Deserialize, Serialize};

use crate::sources::Sources;

/// A server's sources, and the state of its index.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Status {
    pub version: String,
    /// Grows whenever the index changes.
    pub generation: u64,
    /// 0 for a user who may not see every source.
    pub index_bytes: u64,
    /// The one source is a working folder, which has no syncs: each answer has its latest changes.
    #[serde(default)]
    pub is_working_folder: bool,
    pub indexing: Option<Indexing>,
    #[serde(flatten)]
    pub sources: Sources,
}

/// What a server is indexing now.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Indexing {
    pub task: String,
    pub done_bytes: u64,
    /// 0 if it is not known.
    pub total_bytes: u64,
    /// Some sources have never been indexed, so answers are partial.
    pub is_first: bool,
}
