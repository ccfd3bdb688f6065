//! Finding one's way in the code: files and folders, definitions and references, completions.
//!
//! Each function answers from one visible snapshot. What the caller may not see is as if it did not exist.

pub mod complete;
mod components;
pub mod definitions;
pub mod examples;
pub mod file;
pub mod filter_values;
pub mod implementations;
pub mod paths;
pub mod position;
mod project;
mod ranker;
pub mod references;
mod repository;
pub mod sources;
pub mod tree;
pub mod uses;

pub use self::project::IndexedRepository;
pub use self::ranker::{CurrentFile, FileRanker, RankedFile};
pub use self::repository::{Place, Repository};
