//! Bringing a private index up to date, beside other processes that do the same.

use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use nearmiss_index::Error::{Damaged, DamagedManifest, Io, SuspendedWriter, TooNew, TooOld};
use nearmiss_index::sidecar::Pass;
use nearmiss_index::write::{Options, Progress, Writer};
use nearmiss_index::{Directory, Snapshot};

use super::cache;
use super::folder::WorkingFolder;
use super::rows::Rows;
use crate::catalog::Origin;
use crate::folder::rules::Rules;
use crate::folder::{Walk, ancestors, table_path};
use crate::sync::{self, Error, Listing, Result, Syncer};

/// A private index has one source, the first to be given an id.
const SOURCE_ID: u64 = 1;
pub(super) const SOURCE_NAME: &str = "working";

/// What a request needs of the index.
#[derive(Clone, Default)]
pub struct Need {
    /// The request promises every match, so it does not rely on a watcher that the user has not started.
    pub is_exhaustive: bool,
    /// The paths that the request names, from the folder. Hidden folders among them are indexed for this
    /// request alone.
    pub named: Vec<String>,
}

/// An index that held a folder's present content a moment ago.
pub struct Refreshed {
    pub snapshot: Arc<Snapshot>,
    /// The detachable mount because of which the index is temporary, and not kept in the cache.
    unkept: Option<PathBuf>,
}

impl Refreshed {
    /// A note for the user, if the index could not be kept.
    pub fn advice(&self) -> Option<String> {
        let mount = self.unkept.as_ref()?.display();
        Some(format!(
            "{mount} can be locked or detached, so no index of it is kept; `nearmiss index` keeps one, for quicker searches"
        ))
    }
}

/// A listing that has seen every write which the index held at `generation`.
struct Dated {
    listing: Listing,
    generation: u64,
}

impl WorkingFolder {
    /// Brings the index up to date, in a temporary copy if the cache cannot or may not be written. `last` is
    /// an earlier result, which is reused if it is still current, since its pages are already mapped and
    /// checked.
    pub fn refresh(
        &self,
        need: &Need,
        last: Option<Arc<Snapshot>>,
        progress: &Progress,
    ) -> Result<Refreshed> {
        let is_published =
            |last: &Arc<Snapshot>| self.directory.generation().ok().flatten() == Some(last.generation());
        let has_symbols =
            |snapshot: &Snapshot| matches!(sync::pending_sidecars(snapshot, Pass::Combined), Ok(0));
        let snapshot = last.clone().filter(is_published).or_else(|| self.open().map(Arc::new));
        self.cache.mark_used(&self.directory);
        let watched = snapshot.as_ref().and_then(|it| self.watched_changes(it, need.is_exhaustive));
        let rules = snapshot.as_ref().filter(|_| watched.is_none()).and_then(|it| self.rule_inputs(it));
        let watched = watched.or_else(|| self.surveyed_changes(snapshot.as_ref()?, rules?));
        let judged = |snapshot: Arc<Snapshot>, unkept| {
            rules.inspect(|rules| self.note_judged(&snapshot, *rules));
            Ok(Refreshed { snapshot, unkept })
        };
        if let (Some(snapshot), Some((_, paths))) = (&snapshot, &watched)
            && paths.is_empty()
            && has_symbols(snapshot)
        {
            return Ok(Refreshed { snapshot: Arc::clone(snapshot), unkept: None });
        }
        let dated = self.list_with(watched, progress)?;
        let is_current = |snapshot: &Arc<Snapshot>| {
            sync::is_current(snapshot, SOURCE_ID, &dated.listing).unwrap_or(false) && has_symbols(snapshot)
        };
        if let Some(snapshot) = snapshot.into_iter().chain(last).find(is_current) {
            return judged(snapshot, None);
        }
        let unkept = self.forbidding_mount(&dated.listing);
        let updated = unkept.is_none().then(|| self.update_cached(&dated, true, progress));
        let snapshot = match updated {
            Some(Ok(())) => Snapshot::open(&self.directory)?,
            None | Some(Err(Error::Index(Io { .. } | SuspendedWriter(_)))) => {
                self.index_once(&dated.listing, progress)?
            }
            Some(Err(error)) => return Err(error),
        };
        judged(Arc::new(snapshot), unkept)
    }

    /// A refreshed index together with the hidden folders that `need` names. Those folders are never cached,
    /// since a later search or a server would then show them unasked.
    pub fn with_named(
        &self,
        refreshed: Arc<Snapshot>,
        need: &Need,
        progress: &Progress,
    ) -> Result<Arc<Snapshot>> {
        let is_hidden = |path: &&[u8]| path.starts_with(b".") || path.contains_str("/.");
        let named = need.named.iter().map(String::as_bytes).filter(is_hidden);
        let named = named.filter(|path| path.split_str("/").all(|part| !matches!(part, b"" | b"." | b"..")));
        let prefix = self.prefix();
        // Pair each named path with the outermost hidden folder on the way to it.
        let (named, mut outermost): (Vec<_>, Vec<_>) = named
            .map(|path| (path, ancestors(path).filter(is_hidden).last().unwrap_or(path)))
            .map(|(path, outermost)| ([&prefix, path].concat(), [&prefix, outermost].concat()))
            .unzip();
        outermost.sort_unstable();
        let Some(rows) = self.rows(&refreshed)?.filter(|_| !named.is_empty()) else { return Ok(refreshed) };
        let (folder, mut files) = (self.folder(), rows.listed()?);
        let walk = Walk::new(Rules::new(&folder, &self.checkouts, &named), self.cache.root(), None);
        if !walk.patch(&mut files, &table_path(&self.scope), &outermost)? {
            return Ok(refreshed);
        }
        Ok(Arc::new(self.index_once(&folder.listing(&self.scope, files), progress)?))
    }

    /// Brings the index in the cache up to date.
    pub fn update(&self, progress: &Progress) -> Result<()> {
        let dated = self.list(progress)?;
        if self.forbidding_mount(&dated.listing).is_some() {
            return Ok(());
        }
        self.update_cached(&dated, true, progress)
    }

    /// Like [`update`](Self::update), but gives way to another process that is updating already, and skips a
    /// folder that would crowd everything else out of the cache.
    pub fn update_unasked(&self) -> Result<()> {
        let progress = Progress::default();
        let dated = self.list(&progress)?;
        if dated.listing.size() > cache::MAX_SIZE || self.forbidding_mount(&dated.listing).is_some() {
            return Ok(());
        }
        self.update_cached(&dated, false, &progress)
    }

    /// Whether the guard allows an unasked update, the cache can be written, and nobody is writing it now.
    pub fn suits_unasked_update(&self) -> bool {
        let lock = || Writer::lock(&self.directory, Options::default(), || false);
        self.may_index_unasked() && !matches!(lock(), Ok(None) | Err(Io { .. } | SuspendedWriter(_)))
    }

    pub(super) fn list_all(&self) -> Result<Listing> {
        Ok(self.list_with(None, &Progress::default())?.listing)
    }

    fn list(&self, progress: &Progress) -> Result<Dated> {
        self.list_with(
            self.open().as_ref().and_then(|snapshot| self.watched_changes(snapshot, true)),
            progress,
        )
    }

    /// Looks only at what is known to have changed, or else at everything.
    fn list_with(&self, watched: Option<(Rows, Vec<Vec<u8>>)>, progress: &Progress) -> Result<Dated> {
        progress.begin("listing files", 0);
        let (folder, scope) = (self.folder(), table_path(&self.scope));
        let walk = Walk::new(Rules::new(&folder, &self.checkouts, &[]), self.cache.root(), None);
        if let Some((rows, paths)) = watched
            && let Ok(mut files) = rows.listed()
        {
            walk.patch(&mut files, &scope, &paths)?;
            return Ok(Dated { listing: folder.listing(&self.scope, files), generation: rows.generation });
        }
        let generation = self.directory.generation().ok().flatten().unwrap_or(0);
        Ok(Dated { listing: folder.listing(&self.scope, walk.list(&scope)?), generation })
    }

    fn update_cached(&self, dated: &Dated, waits: bool, progress: &Progress) -> Result<()> {
        let should_wait = || {
            progress.begin("waiting for another nearmiss to finish indexing", 0);
            waits
        };
        let update = || {
            self.cache.create(&self.directory)?;
            let Some(mut writer) = Writer::lock(&self.directory, Options::default(), should_wait)? else {
                return Ok(());
            };
            // A writer that has published meanwhile may have seen later writes, which this listing would
            // undo.
            let is_overtaken = writer.snapshot().generation() != dated.generation;
            let newer = is_overtaken.then(|| self.list(progress)).transpose()?;
            let listing = &newer.as_ref().unwrap_or(dated).listing;
            self.cache.offer_text(&mut writer, listing);
            self.write(writer, listing, progress)
        };
        if let Err(error) = update() {
            // Each format has a folder of its own in the cache, so another one here is damage too.
            let Error::Index(Damaged { .. } | DamagedManifest { .. } | TooNew { .. } | TooOld { .. }) = error
            else {
                return Err(error);
            };
            self.discard();
            update()?;
        }
        self.cache.clean(Some(&self.directory));
        Ok(())
    }

    /// Indexes a listing in a temporary copy of the index. The copy's files are deleted at once, and stay
    /// readable while they are open.
    fn index_once(&self, listing: &Listing, progress: &Progress) -> Result<Snapshot> {
        let scratch = self.cache.scratch().map_err(|cause| Io {
            action: "create",
            path: std::env::temp_dir(),
            cause,
        })?;
        let directory = Directory::disposable(scratch.path());
        if self.open().is_some() {
            directory.branch_from(&self.directory)?;
        }
        let writer = Writer::lock(&directory, Options::default(), || true)?.expect("it was told to wait");
        self.write(writer, listing, progress)?;
        Ok(Snapshot::open(&directory)?)
    }

    fn write(&self, writer: Writer, listing: &Listing, progress: &Progress) -> Result<()> {
        let directory = writer.directory().clone();
        Syncer::new(writer, progress)?.sync_listed(
            SOURCE_NAME.to_owned(),
            Origin::Folder(self.folder()),
            listing,
        )?;
        sync::build_sidecars(&directory, Pass::Combined, &Options::default(), progress)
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
            working.update(&progress).unwrap();
            working.update_cached(&older, true, &progress).unwrap();

            let snapshot = working.open().unwrap();
            let rows = working.rows(&snapshot).unwrap().unwrap();
            assert!(rows.find_anywhere(name.as_bytes()).unwrap().is_some(), "{name}");
        }
    }
}
