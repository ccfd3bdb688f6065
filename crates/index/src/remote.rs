//! An index that is kept elsewhere, with a folder as its cache. This crate does no networking: it
//! asks a [`Remote`] for what it needs.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::container::Container;
use crate::file_kind::FileKind;
use crate::manifest::Manifest;
pub use crate::manifest_files::{manifest_name, manifest_number};
use crate::segment::Segment;
use crate::table::FileTable;
use crate::{Error, Result};

/// How long uploaded files and replaced manifests are safe from collection.
pub const GRACE: Duration = Duration::from_secs(3 * 3600);

/// Storage that holds an index. Data files are identified by their names in the cache's `data` folder.
pub trait Remote: Debug + Send + Sync {
    /// The remote's address, as the user names it.
    fn location(&self) -> &Path;

    /// The number of the newest manifest.
    fn generation(&self) -> Result<Option<u64>>;

    /// A cheaper [`generation`](Self::generation) for readers that ask all the time. It sees a new manifest
    /// at once, but may take a while to notice that the index was deleted or made anew.
    fn poll_generation(&self) -> Result<Option<u64>>;

    fn read_manifest(&self, number: u64) -> Result<Option<Vec<u8>>>;

    /// Publishes a manifest. Returns `false`, and changes nothing, if another writer has taken the number.
    fn create_manifest(&self, number: u64, bytes: &[u8]) -> Result<bool>;

    fn upload(&self, files: &[PathBuf]) -> Result<()>;

    /// Brings files into the cache.
    fn fetch(&self, wanted: &Wanted) -> Result<Fetched>;

    /// Deletes what the cache holds, so that the next reader sees the remote's own bytes.
    fn clear_cache(&self) -> Result<()>;

    /// Deletes unpublished files from the cache, and now and then the remote's garbage. The caller
    /// holds the cache's writer lock.
    fn collect_garbage(&self);

    /// Deletes the remote's garbage now, and the cache's replaced files. If some garbage must stay for
    /// readers and writers, returns the time from which another purge will delete the last of it.
    fn purge(&self) -> Result<Option<SystemTime>>;

    /// Reads a small file that is kept beside the index; empty if there is none.
    fn read_document(&self, name: &str) -> Result<Vec<u8>>;

    /// Compare-and-swap: stores `new` if `old` is still what is stored, and returns whether it was.
    fn replace_document(&self, name: &str, old: &[u8], new: &[u8]) -> Result<bool>;
}

/// The data files that [`Remote::fetch`] is to bring into the cache.
pub struct Wanted {
    pub names: Vec<String>,
    /// The total bytes of the named files.
    pub size: u64,
    /// Every file of the same state, wanted or not. Files outside this set are evicted first.
    pub live: HashSet<String>,
}

/// The result of [`Remote::fetch`].
#[derive(Default)]
pub struct Fetched {
    /// The files stay in the cache while this is open.
    pub lease: Option<Arc<File>>,
    /// What is wrong with each file that is missing or damaged.
    pub refused: HashMap<String, &'static str>,
}

/// Reads every byte of the file at `path`, which is to become the data file `name`. Returns its fault.
pub fn find_fault(name: &str, path: &Path) -> Result<Option<&'static str>> {
    let checked = match FileKind::of(Path::new(name)) {
        Some(FileKind::Segment) => Segment::open(path).and_then(|segment| segment.verify()),
        Some(FileKind::Sidecar(kind)) => {
            Container::open(path, kind.get().section_count()).and_then(|file| file.verify())
        }
        _ => FileTable::open(path).and_then(|table| table.verify()),
    };
    match checked {
        Err(Error::Damaged { fault, .. }) => Ok(Some(fault)),
        other => other.map(|()| None),
    }
}

/// Whether a writer may have made a data file of this name.
pub fn is_data_file(name: &str) -> bool {
    FileKind::of(Path::new(name)).is_some()
}

/// Whether `bytes` are an undamaged manifest in a format that this release reads.
pub fn is_manifest(bytes: &[u8]) -> bool {
    Manifest::decode(bytes, 0, Path::new("")).is_ok()
}

/// The data files that a manifest names.
pub fn files_of_manifest(bytes: &[u8], path: &Path) -> Result<HashSet<String>> {
    Ok(Manifest::decode(bytes, 0, path)?.file_names().collect())
}
