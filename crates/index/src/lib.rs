//! The on-disk index. It knows no query syntax and no git.
//!
//! A [`Snapshot`] is one published state: shards, each a [`table::FileTable`] of paths over
//! immutable [`segment::Segment`]s of text. A [`write::Writer`] publishes the next state.

#[cfg(target_endian = "big")]
compile_error!("index files are mapped as little-endian records");

mod bitset;
mod container;
mod directory;
mod error;
mod manifest;
mod postings;
pub mod segment;
mod snapshot;
mod step;
pub mod symbols;
pub mod table;
pub mod text;
mod varint;
mod verify;
pub mod write;

pub use bitset::BitSet;
pub use directory::{Directory, create_private_folder};
pub use error::{Error, Result};
pub use manifest::FileId;
pub use postings::Postings;
pub use snapshot::{Part, Shard, Snapshot};

/// The version of every file in an index, tokeniser included.
pub const FORMAT_VERSION: u32 = 1;
