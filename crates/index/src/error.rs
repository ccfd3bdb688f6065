//! What can go wrong with an index.

use std::io;
use std::path::{Path, PathBuf};

use crate::memory::OverMemory;
use crate::{FORMAT_VERSION, OLDEST_FORMAT, Partitioning};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read or write an index.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no index in {0}; create one with `nearmiss --index {0} add FOLDER`")]
    NoIndex(PathBuf),
    #[error("{path} is damaged ({fault}); run `nearmiss verify --repair` on this index")]
    Damaged { path: PathBuf, fault: &'static str },
    #[error(
        "{path} is damaged ({fault}); restore the index from a backup, or delete it and add its sources again"
    )]
    DamagedManifest { path: PathBuf, fault: &'static str },
    #[error(
        "{path} has format {found}, but this nearmiss reads format {FORMAT_VERSION}; upgrade nearmiss, or build a new index in another folder"
    )]
    TooNew { path: PathBuf, found: u32 },
    #[error(
        "{path} has format {found}, and the oldest that this nearmiss reads is {OLDEST_FORMAT}; build a new index in another folder"
    )]
    TooOld { path: PathBuf, found: u32 },
    #[error("cannot {action} {location}: {cause}")]
    Remote { action: &'static str, location: PathBuf, cause: String },
    #[error(
        "this needs {needed} of {location} at once, and its cache may take {budget}; raise NEARMISS_CACHE_SIZE, or spread it over more workers"
    )]
    OverBudget { location: PathBuf, needed: String, budget: String },
    #[error("the request was stopped: {0}")]
    OverMemory(#[from] OverMemory),
    /// Nothing was published, and the change can be made again on the newest state.
    #[error("another writer changed the same part of {0} meanwhile; try again")]
    Conflict(PathBuf),
    #[error("publishing to {0} took so long that its files may have been collected; sync again")]
    Overdue(PathBuf),
    #[error("there is an index in {0} already; copy to a new place")]
    Occupied(PathBuf),
    #[error("{folder} holds other things, such as {other}; give the index a new or empty folder")]
    NotEmpty { folder: PathBuf, other: PathBuf },
    #[error("a suspended nearmiss is writing the index in {0}; resume it (`fg`) or end it")]
    SuspendedWriter(PathBuf),
    #[error("an index has 1 to {most} partitions, not {0}", most = Partitioning::MAX_COUNT)]
    PartitionCount(u32),
    #[error("cannot {action} {path}: {cause}")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

/// Says which file an I/O error is about.
pub(crate) trait During<T> {
    fn during(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> During<T> for io::Result<T> {
    fn during(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.to_owned(), cause })
    }
}
