use std::io;
use std::path::{Path, PathBuf};

use crate::FORMAT_VERSION;

pub type Result<T, E = Error> = std::result::Result<T, E>;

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
