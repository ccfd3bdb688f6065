//! Bringing a private index up to date, beside other processes that do the same.

use nearmiss_index::write::{Options, Progress, Writer};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;

use super::rows::Rows;
use super::{WorkingFolder, cache};
use crate::catalog::Origin;
use crate::folder::{Walk, table_path};
use crate::sync::{self, Error, Listing, Result, Syncer};

/// A private index has one source, the first to be given an id.
const SOURCE_ID: u64 = 1;

/// An index that held a folder's present content a moment ago.
pub struct Refreshed {
    pub snapshot: Snapshot,
    /// Holds the index when the cache cannot be written.
    _scratch: Option<tempfile::TempDir>,
}

/// A listing that has seen every write which the index held at `generation`.
struct Dated {
    listing: Listing,
    generation: u64,
}

impl WorkingFolder {
    /// Brings the index up to date, in a temporary copy if the cache cannot be written.
    pub fn refresh(&self, progress: &Progress) -> Result<Refreshed> {
        let snapshot = self.open();
        let has_symbols =
            |snapshot: &Snapshot| matches!(sync::pending_symbols(snapshot, Extractor::Lines), Ok(0));
        let watched = snapshot.as_ref().and_then(|snapshot| self.watched_changes(snapshot));
        let dated = match (&snapshot, watched) {
            (Some(snapshot), Some((_, paths))) if paths.is_empty() && has_symbols(snapshot) => None,
            (_, watched) => Some(self.list_with(watched, progress)?),
        };
        let is_current = |snapshot: &Snapshot| {
            let holds = |listing| sync::is_current(snapshot, SOURCE_ID, listing).unwrap_or(false);
            dated.as_ref().is_none_or(|dated| holds(&dated.listing) && has_symbols(snapshot))
        };
        if let Some(snapshot) = snapshot.filter(is_current) {
            return Ok(Refreshed { snapshot, _scratch: None });
        }
        let dated = dated.expect("without one the index is current");
        match self.update_cached(&dated, Extractor::Lines, true, progress) {
            Ok(()) => Ok(Refreshed { snapshot: Snapshot::open(&self.directory)?, _scratch: None }),
            Err(error @ Error::Index(nearmiss_index::Error::Io { .. })) => {
                let scratch = tempfile::tempdir().map_err(|_| error)?;
                let directory = Directory::new(scratch.path());
                if self.open().is_some() {
                    directory.branch_from(&self.directory)?;
                }
                self.update_in(&directory, &dated, Extractor::Lines, true, progress)?;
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
        let dated = self.list(&progress)?;
        if dated.listing.size() > cache::MAX_SIZE {
            return Ok(());
        }
        self.update_cached(&dated, Extractor::Lines, false, &progress)
    }

    /// Whether this looks like a project, the cache can be written, and nobody is writing it now.
    pub fn suits_unasked_update(&self) -> bool {
        let is_system = ["/proc", "/sys", "/dev"].iter().any(|system| self.root.starts_with(system));
        let holds_home = etcetera::home_dir().is_ok_and(|home| home.starts_with(self.root.join(&self.scope)));
        let lock = || Writer::lock(&self.directory, Options::default(), || false);
        !is_system && !holds_home && !matches!(lock(), Ok(None) | Err(nearmiss_index::Error::Io { .. }))
    }

    fn list(&self, progress: &Progress) -> Result<Dated> {
        self.list_with(self.open().as_ref().and_then(|snapshot| self.watched_changes(snapshot)), progress)
    }

    /// Looks only at what a watcher says has changed, or with none at everything.
    fn list_with(&self, watched: Option<(Rows, Vec<Vec<u8>>)>, progress: &Progress) -> Result<Dated> {
        progress.begin("listing files", 0);
        let folder = self.folder();
        if let Some((rows, paths)) = watched
            && let Ok(mut files) = rows.listed()
        {
            let scope = table_path(&self.scope);
            Walk::new(&folder, self.cache.root(), None).patch(&mut files, &scope, &paths)?;
            return Ok(Dated { listing: folder.listing(&self.scope, files), generation: rows.generation });
        }
        let generation = self.directory.generation().ok().flatten().unwrap_or(0);
        Ok(Dated { listing: folder.list(&self.scope, self.cache.root())?, generation })
    }

    fn update_cached(&self, dated: &Dated, last: Extractor, waits: bool, progress: &Progress) -> Result<()> {
        use nearmiss_index::Error::{Damaged, DamagedManifest, TooNew};

        let update = || self.update_in(&self.directory, dated, last, waits, progress);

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
        dated: &Dated,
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
        let is_overtaken = writer.snapshot().generation() != dated.generation;
        let newer = is_overtaken.then(|| self.list(progress)).transpose()?;
        Syncer::new(writer, progress)?.sync_listed(
            "working".to_owned(),
            Origin::Folder(self.folder()),
            &newer.as_ref().unwrap_or(dated).listing,
        )?;
        sync::extract_symbols(directory, last, &options, progress)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::working::Cache;

    #[test]
    fn an_older_listing_does_not_undo_what_was_published_since() {
        let [folder, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let working = WorkingFolder::of(folder.path(), Cache::at(cache.path().to_owned())).unwrap();
        let progress = Progress::default();
        for name in ["before the first index", "after it"] {
            let older = working.list(&progress).unwrap();
            fs::write(folder.path().join(name), "text").unwrap();
            working.update(Extractor::Lines, &progress).unwrap();
            working.update_cached(&older, Extractor::Lines, true, &progress).unwrap();

            let snapshot = working.open().unwrap();
            let rows = working.rows(&snapshot).unwrap().unwrap();
            assert!(rows.find_anywhere(name.as_bytes()).unwrap().is_some(), "{name}");
        }
    }
}
