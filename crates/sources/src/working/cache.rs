//! The user's cache of private indexes, one for each working folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use nearmiss_index::segment::hash_of;
use nearmiss_index::write::{Options, Writer};
use nearmiss_index::{Directory, FORMAT_VERSION, Snapshot};

use crate::catalog::{Catalog, Origin};
use crate::sync::{Error, Result};

/// Past this, the indexes that were used longest ago are deleted.
pub(super) const MAX_SIZE: u64 = 10 << 30;
/// How exactly the time of last use is kept.
const USE_RESOLUTION: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    pub fn of_user() -> Result<Self> {
        Ok(Self::at(
            etcetera::choose_base_strategy().map_err(|_| Error::NoHome)?.cache_dir().join("nearmiss"),
        ))
    }

    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Releases with different formats keep apart, so neither undoes the other's work.
    pub fn directory_for(&self, folder: &Path) -> Directory {
        let hash = data_encoding::HEXLOWER.encode(&hash_of(folder.as_os_str().as_encoded_bytes())[..12]);
        Directory::new(self.root.join(format!("{hash}-{FORMAT_VERSION}")))
    }

    pub(super) fn mark_used(&self, directory: &Directory) {
        if last_use(directory).elapsed().is_ok_and(|unused| unused > USE_RESOLUTION) {
            // A read-only cache is still good to read.
            let _ = File::open(directory.root()).and_then(|folder| folder.set_modified(SystemTime::now()));
        }
    }

    /// Deletes the indexes of folders that are gone, and the least used past the size limit.
    pub(super) fn clean(&self, in_use: &Directory) {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut others: Vec<Directory> = entries.map(|entry| Directory::new(entry.path())).collect();
        others.retain(|directory| directory.root() != in_use.root());
        others.sort_by_cached_key(|directory| std::cmp::Reverse(last_use(directory)));
        let mut total = size(in_use);
        for directory in others {
            let size = size(&directory);
            if total + size > MAX_SIZE || is_orphan(&directory) {
                self.delete(&directory);
            } else {
                total += size;
            }
        }
    }

    /// Leaves alone an index that is being written. What cannot be deleted is tried again later.
    pub(super) fn delete(&self, directory: &Directory) {
        let writer = Writer::lock(directory, Options::default(), || false);
        if !matches!(writer, Ok(None)) {
            let _ = fs::remove_dir_all(directory.root());
        }
    }
}

fn last_use(directory: &Directory) -> SystemTime {
    fs::metadata(directory.root()).and_then(|metadata| metadata.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

fn size(directory: &Directory) -> u64 {
    let entries = ignore::WalkBuilder::new(directory.root()).standard_filters(false).build();
    entries.flatten().filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
}

/// Whether its folder is gone, or its first build was given up long ago.
fn is_orphan(directory: &Directory) -> bool {
    let is_gone = |origin: &Origin| matches!(origin, Origin::Folder(folder) if matches!(folder.path.try_exists(), Ok(false)));
    match Snapshot::open(directory).map(|snapshot| Catalog::of(&snapshot)) {
        Ok(Ok(catalog)) => catalog.sources.iter().all(|source| is_gone(&source.origin)),
        Err(nearmiss_index::Error::NoIndex(_)) => {
            last_use(directory).elapsed().is_ok_and(|age| age > USE_RESOLUTION)
        }
        _ => false,
    }
}
