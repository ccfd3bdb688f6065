//! The private index of a working folder, which needs no set-up and is never trusted blindly.

mod cache;
mod fingerprints;
mod folder;
mod guard;
mod history;
mod judged;
mod prune;
pub mod rows;
mod sharing;
mod survey;
mod update;
mod wide;

pub use self::cache::Cache;
pub use self::folder::{Changes, WorkingFolder};
pub use self::history::{CommittedFile, WorkingHistory};
pub use self::update::{Need, Refreshed};
