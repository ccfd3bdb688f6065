//! The private index of a working folder, which needs no set-up and is never trusted blindly.

mod cache;

use std::path::{Path, PathBuf};

use nearmiss_index::write::{Options, Progress, Writer};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;

pub use self::cache::Cache;
use crate::catalog::Origin;
use crate::folder::Folder;
use crate::sync::{self, Error, Listing, Result, Syncer};

/// A private index has one source, the first to be given an id.
const SOURCE_ID: u64 = 1;

/// A folder, and the index that covers it: its own or an ancestor's.
#[derive(Clone, Debug)]
pub struct WorkingFolder {
    /// What the index's paths are relative to.
    pub root: PathBuf,
    /// From the root to the folder; empty if they are the same.
    pub scope: PathBuf,
    pub directory: Directory,
    cache: Cache,
}

/// An index that held a folder's present content a moment ago.
pub struct Refreshed {
    pub snapshot: Snapshot,
    /// Holds the index when the cache cannot be written.
    _scratch: Option<tempfile::TempDir>,
}

impl WorkingFolder {
    pub fn of(folder: &Path, cache: Cache) -> Result<Self> {
        let folder =
            folder.canonicalize().map_err(|cause| Error::Folder { path: folder.to_owned(), cause })?;
        let has_index = |root: &&Path| matches!(cache.directory_for(root).generation(), Ok(Some(_)));
        let root = folder.ancestors().find(has_index).unwrap_or(&folder).to_owned();
        let scope = folder.strip_prefix(&root).expect("the root is an ancestor").to_owned();
        Ok(Self { directory: cache.directory_for(&root), root, scope, cache })
    }

    /// The index as it is, however stale; `None` if there is none that opens whole.
    pub fn open(&self) -> Option<Snapshot> {
        let snapshot =
            Snapshot::open(&self.directory).ok().filter(|snapshot| snapshot.faults().is_empty())?;
        self.cache.mark_used(&self.directory);
        Some(snapshot)
    }

    /// Brings the index up to date, in a temporary copy if the cache cannot be written.
    pub fn refresh(&self, progress: &Progress) -> Result<Refreshed> {
        let listing = self.list(progress)?;
        if let Some(snapshot) = self.open()
            && sync::is_current(&snapshot, SOURCE_ID, &listing).unwrap_or(false)
            && sync::pending_symbols(&snapshot, Extractor::Lines).is_ok_and(|bytes| bytes == 0)
        {
            return Ok(Refreshed { snapshot, _scratch: None });
        }
        match self.update_cached(&listing, Extractor::Lines, true, progress) {
            Ok(()) => Ok(Refreshed { snapshot: Snapshot::open(&self.directory)?, _scratch: None }),
            Err(error @ Error::Index(nearmiss_index::Error::Io { .. })) => {
                let scratch = tempfile::tempdir().map_err(|_| error)?;
                let directory = Directory::new(scratch.path());
                if self.open().is_some() {
                    directory.branch_from(&self.directory)?;
                }
                self.update_in(&directory, &listing, Extractor::Lines, true, progress)?;
                Ok(Refreshed { snapshot: Snapshot::open(&directory)?, _scratch: Some(scratch) })
            }
            Err(error) => Err(error),
        }
    }

    /// Brings the index in the cache up to date, running the extractors up to `last`.
    pub fn update(&self, last: Extractor, progress: &Progress) -> Result<()> {
        self.update_cached(&self.list(progress)?, last, true, progress)
    }

    /// Like [`update`](Self::update), but it gives way to any other process that is at it already,
    /// and leaves alone a folder that would crowd everything else out of the cache.
    pub fn update_unasked(&self) -> Result<()> {
        let progress = Progress::default();
        let listing = self.list(&progress)?;
        if listing.size() > cache::MAX_SIZE {
            return Ok(());
        }
        self.update_cached(&listing, Extractor::Lines, false, &progress)
    }

    /// Whether this looks like a project, the cache can be written, and nobody is writing it now.
    pub fn suits_unasked_update(&self) -> bool {
        let is_system = ["/proc", "/sys", "/dev"].iter().any(|system| self.root.starts_with(system));
        let holds_home = etcetera::home_dir().is_ok_and(|home| home.starts_with(self.root.join(&self.scope)));
        let lock = || Writer::lock(&self.directory, Options::default(), || false);
        !is_system && !holds_home && !matches!(lock(), Ok(None) | Err(nearmiss_index::Error::Io { .. }))
    }

    /// Deletes the index, which is only a cache, for when it has turned out to be damaged.
    pub fn discard(&self) {
        self.cache.delete(&self.directory);
    }

    fn folder(&self) -> Folder {
        Folder { path: self.root.clone(), no_ignore: false, hidden: false }
    }

    fn list(&self, progress: &Progress) -> Result<Listing> {
        progress.begin("listing files", 0);
        self.folder().list(&self.scope, self.cache.root())
    }

    fn update_cached(
        &self,
        listing: &Listing,
        last: Extractor,
        waits: bool,
        progress: &Progress,
    ) -> Result<()> {
        use nearmiss_index::Error::{Damaged, DamagedManifest};

        let update = || self.update_in(&self.directory, listing, last, waits, progress);

        if let Err(error) = update() {
            let Error::Index(Damaged { .. } | DamagedManifest { .. }) = error else { return Err(error) };
            self.discard();
            update()?;
        }
        self.cache.clean(&self.directory);
        Ok(())
    }

    fn update_in(
        &self,
        directory: &Directory,
        listing: &Listing,
        last: Extractor,
        waits: bool,
        progress: &Progress,
    ) -> Result<()> {
        let options = Options::default();
        let should_wait = || {
            progress.begin("waiting for another nearmiss to finish indexing", 0);
            waits
        };
        let Some(writer) = Writer::lock(directory, options.clone(), should_wait)? else { return Ok(()) };
        Syncer::new(writer, progress)?.sync_listed(
            "working".to_owned(),
            Origin::Folder(self.folder()),
            listing,
        )?;
        sync::extract_symbols(directory, last, &options, progress)
    }
}
