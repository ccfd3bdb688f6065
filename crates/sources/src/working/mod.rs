//! The private index of a working folder, which needs no set-up and is never trusted blindly.

mod cache;
pub mod rows;
mod survey;
mod update;

use std::path::{Path, PathBuf};

use nearmiss_index::{Directory, Snapshot};

pub use self::cache::Cache;
use self::rows::Rows;
pub use self::update::Refreshed;
use crate::folder::{Folder, ancestors, table_path};
use crate::sync::{Error, Result};
use crate::watch::{self, Unwatched};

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

/// Where a folder may differ from its index.
pub struct Changes {
    /// Files, and folders of which nothing is known, from the root. Deleted files may be missing.
    pub paths: Vec<Vec<u8>>,
    /// Why the folder had to be walked to find them.
    pub unwatched: Option<Unwatched>,
}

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
}

fn source_at(root: &Path) -> Folder {
    Folder { path: root.to_owned(), no_ignore: false, hidden: false }
}
