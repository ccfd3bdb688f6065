//! The private index of a working folder, which needs no set-up and is never trusted blindly.

mod cache;
pub mod rows;
mod survey;

use std::path::{Path, PathBuf};

use nearmiss_index::write::{Options, Progress, Writer};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;

pub use self::cache::Cache;
use self::rows::Rows;
use crate::catalog::Origin;
use crate::folder::{Folder, Walk, ancestors, table_path};
use crate::sync::{self, Error, Listing, Result, Syncer};
use crate::watch::{self, Unwatched};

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

/// Where a folder may differ from its index.
pub struct Changes {
    /// Files, and folders of which nothing is known, from the root. Deleted files may be missing.
    pub paths: Vec<Vec<u8>>,
    /// Why the folder had to be walked to find them.
    pub unwatched: Option<Unwatched>,
}

/// A listing, after the generation that the index had before it was made.
type Dated<'a> = (u64, &'a Listing);

impl WorkingFolder {
    pub fn of(folder: &Path, cache: Cache) -> Result<Self> {
        let folder =
            folder.canonicalize().map_err(|cause| Error::Folder { path: folder.to_owned(), cause })?;
        let has_index = |root: &&Path| matches!(cache.directory_for(root).generation(), Ok(Some(_)));
        let scope_in = |root: &Path| folder.strip_prefix(root).expect("the root is an ancestor");
        // A folder that its ancestor ignores needs an index of its own.
        let covers = |root: &&Path| {
            *root == folder || !source_at(root).rules().matched(scope_in(root), true).is_ignore()
        };
        let root = folder.ancestors().find(has_index).filter(covers).unwrap_or(&folder).to_owned();
        let scope = scope_in(&root).to_owned();
        Ok(Self { directory: cache.directory_for(&root), root, scope, cache })
    }

    /// The index as it is, however stale; `None` if there is none that opens whole.
    pub fn open(&self) -> Option<Snapshot> {
        let snapshot =
            Snapshot::open(&self.directory).ok().filter(|snapshot| snapshot.faults().is_empty())?;
        self.cache.mark_used(&self.directory);
        Some(snapshot)
    }

    /// The folder's rows in an index that was opened for it.
    pub fn rows<'a>(&self, snapshot: &'a Snapshot) -> Result<Option<Rows<'a>>> {
        Ok(Rows::under(snapshot, &table_path(&self.scope))?)
    }

    /// Covers every write that was made before the call. Whether a left-out row is still left out
    /// is for the caller's rules to say.
    pub fn changes(&self, rows: &Rows) -> Result<Changes> {
        Ok(match self.ask_watcher(rows)? {
            Ok(paths) => Changes { paths, unwatched: None },
            Err(why) => Changes { paths: survey::changes(&self.root, rows)?, unwatched: Some(why) },
        })
    }

    /// Whether a watcher vouches that `snapshot` holds every write made before the call.
    pub fn is_known_to_hold(&self, snapshot: &Snapshot) -> bool {
        self.watched_changes(snapshot).is_some_and(|(_, paths)| paths.is_empty())
    }

    /// Brings the index up to date, in a temporary copy if the cache cannot be written.
    pub fn refresh(&self, progress: &Progress) -> Result<Refreshed> {
        let (listed_at, snapshot) = (self.generation(), self.open());
        let has_symbols =
            |snapshot: &Snapshot| matches!(sync::pending_symbols(snapshot, Extractor::Lines), Ok(0));
        let watched = snapshot.as_ref().and_then(|snapshot| self.watched_changes(snapshot));
        let listing = match (&snapshot, watched) {
            (Some(snapshot), Some((_, paths))) if paths.is_empty() && has_symbols(snapshot) => None,
            (_, watched) => Some(self.list_with(watched, progress)?),
        };
        let is_current = |snapshot: &Snapshot| {
            let holds = |listing| sync::is_current(snapshot, SOURCE_ID, listing).unwrap_or(false);
            listing.as_ref().is_none_or(|listing| holds(listing) && has_symbols(snapshot))
        };
        if let Some(snapshot) = snapshot.filter(is_current) {
            return Ok(Refreshed { snapshot, _scratch: None });
        }
        let listing = listing.expect("without one the index is current");
        match self.update_cached((listed_at, &listing), Extractor::Lines, true, progress) {
            Ok(()) => Ok(Refreshed { snapshot: Snapshot::open(&self.directory)?, _scratch: None }),
            Err(error @ Error::Index(nearmiss_index::Error::Io { .. })) => {
                let scratch = tempfile::tempdir().map_err(|_| error)?;
                let directory = Directory::new(scratch.path());
                if self.open().is_some() {
                    directory.branch_from(&self.directory)?;
                }
                self.update_in(&directory, (listed_at, &listing), Extractor::Lines, true, progress)?;
                Ok(Refreshed { snapshot: Snapshot::open(&directory)?, _scratch: Some(scratch) })
            }
            Err(error) => Err(error),
        }
    }

    /// Brings the index in the cache up to date, running the extractors up to `last`.
    pub fn update(&self, last: Extractor, progress: &Progress) -> Result<()> {
        self.update_cached((self.generation(), &self.list(progress)?), last, true, progress)
    }

    /// Like [`update`](Self::update), but it gives way to any other process that is at it already,
    /// and leaves alone a folder that would crowd everything else out of the cache.
    pub fn update_unasked(&self) -> Result<()> {
        let progress = Progress::default();
        let (listed_at, listing) = (self.generation(), self.list(&progress)?);
        if listing.size() > cache::MAX_SIZE {
            return Ok(());
        }
        self.update_cached((listed_at, &listing), Extractor::Lines, false, &progress)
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

    /// All that the index covers.
    pub(crate) fn whole(&self) -> Self {
        Self { scope: PathBuf::new(), ..self.clone() }
    }

    pub(crate) fn folder(&self) -> Folder {
        source_at(&self.root)
    }

    pub(crate) fn cache_root(&self) -> &Path {
        self.cache.root()
    }

    fn ask_watcher(&self, rows: &Rows) -> Result<Result<Vec<Vec<u8>>, Unwatched>> {
        let mut report = match watch::ask(&self.directory) {
            Ok(report) if report.version == rows.version() => report,
            Ok(_) => return Ok(Err(Unwatched::Indexing)),
            Err(why) => return Ok(Err(why)),
        };
        // The watcher sees nothing inside a folder that it leaves out.
        for folder in ancestors(&rows.prefix) {
            if report.changed.iter().any(|path| path == folder) || rows.find_anywhere(folder)?.is_some() {
                return Ok(Err(Unwatched::Indexing));
            }
        }
        report.changed.retain(|path| path.starts_with(&rows.prefix));
        Ok(Ok(report.changed))
    }

    fn watched_changes<'a>(&self, snapshot: &'a Snapshot) -> Option<(Rows<'a>, Vec<Vec<u8>>)> {
        let rows = self.rows(snapshot).ok()??;
        let paths = self.ask_watcher(&rows).ok()?.ok()?;
        Some((rows, paths))
    }

    fn generation(&self) -> u64 {
        self.directory.generation().ok().flatten().unwrap_or(0)
    }

    fn list(&self, progress: &Progress) -> Result<Listing> {
        self.list_with(self.open().as_ref().and_then(|snapshot| self.watched_changes(snapshot)), progress)
    }

    /// Looks only at what a watcher says has changed, or with none at everything.
    fn list_with(&self, watched: Option<(Rows, Vec<Vec<u8>>)>, progress: &Progress) -> Result<Listing> {
        progress.begin("listing files", 0);
        let folder = self.folder();
        if let Some((rows, paths)) = watched
            && let Ok(mut files) = rows.listed()
        {
            Walk::new(&folder, self.cache.root(), None).patch(
                &mut files,
                &table_path(&self.scope),
                &paths,
            )?;
            return Ok(folder.listing(&self.scope, files));
        }
        folder.list(&self.scope, self.cache.root())
    }

    fn update_cached(&self, listing: Dated, last: Extractor, waits: bool, progress: &Progress) -> Result<()> {
        use nearmiss_index::Error::{Damaged, DamagedManifest, TooNew};

        let update = || self.update_in(&self.directory, listing, last, waits, progress);

        if let Err(error) = update() {
            // Each format has a folder of its own in the cache, so a newer one here is damage too.
            let Error::Index(Damaged { .. } | DamagedManifest { .. } | TooNew { .. }) = error else {
                return Err(error);
            };
            self.discard();
            update()?;
        }
        self.cache.clean(&self.directory);
        Ok(())
    }

    fn update_in(
        &self,
        directory: &Directory,
        (listed_at, listing): Dated,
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
        // Whoever has published meanwhile may have seen later writes, which this listing would undo.
        let newer = (writer.snapshot().generation() != listed_at).then(|| self.list(progress)).transpose()?;
        Syncer::new(writer, progress)?.sync_listed(
            "working".to_owned(),
            Origin::Folder(self.folder()),
            newer.as_ref().unwrap_or(listing),
        )?;
        sync::extract_symbols(directory, last, &options, progress)
    }
}

fn source_at(root: &Path) -> Folder {
    Folder { path: root.to_owned(), no_ignore: false, hidden: false }
}
