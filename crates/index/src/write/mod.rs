//! Changing an index. One writer at a time writes new files, syncs them and publishes a manifest,
//! so a reader sees the old state or the new, whenever the writer dies. A remote index may have a
//! writer on each machine, which opens only the shards that it asks for.

mod blob_numbers;
mod edit;
mod ingest;
mod lock;
mod merge;
mod options;
mod overlay;
mod publish;
mod rebase;
mod repair;
mod writer;

pub use self::edit::ShardEdit;
pub use self::ingest::{Feeder, Ingest};
pub use self::merge::MergePolicy;
pub use self::options::Options;
pub use self::overlay::Overlay;
pub use self::rebase::MergeCatalogs;
pub use self::writer::Writer;
pub use crate::progress::{Progress, ProgressReport};
