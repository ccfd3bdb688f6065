//! Changing an index. One writer at a time writes new files, syncs them and publishes a manifest,
//! so a reader sees the old state or the new, whenever the writer dies.

mod edit;
mod ingest;
mod merge;
mod progress;

use std::fs::{self, File, TryLockError};

pub use self::edit::ShardEdit;
pub use self::ingest::{Feeder, Ingest};
pub use self::merge::MergePolicy;
pub use self::progress::{Progress, ProgressReport};
use crate::directory::FileKind;
use crate::error::During;
use crate::manifest::{Layout, Manifest};
use crate::symbols::Extraction;
use crate::{Directory, Error, FileId, Result, Snapshot};

#[derive(Clone, Debug)]
pub struct Options {
    /// The size to which blocks are cut. An index keeps the one it was created with.
    pub block_size: usize,
    /// What one segment may take while it is built. Threads add about 20 MB each.
    pub memory_budget: usize,
    pub threads: usize,
}

impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { block_size: 8 << 10, memory_budget: 480 << 20, threads }
    }
}

impl Options {
    /// Runs `work` with a rayon pool of its own, so that it never holds up a server's searches.
    pub fn on_own_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match rayon::ThreadPoolBuilder::new().num_threads(self.threads).build() {
            Ok(pool) => pool.install(work),
            Err(_) => work(),
        }
    }
}

/// Holds the index's lock, which the system releases if the process dies.
pub struct Writer {
    directory: Directory,
    options: Options,
    snapshot: Snapshot,
    _lock: File,
}

impl Writer {
    /// Creates the index's folder if need be. If another writer is at work, `should_wait` decides
    /// between waiting for it and returning `None`.
    pub fn lock(
        directory: &Directory,
        options: Options,
        should_wait: impl FnOnce() -> bool,
    ) -> Result<Option<Self>> {
        directory.create()?;
        let lock = directory.open_lock()?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) if !should_wait() => return Ok(None),
            Err(TryLockError::WouldBlock) => lock.lock(),
            locked => locked.map_err(Into::into),
        }
        .during("lock", directory.root())?;

        let manifest = match directory.read_manifest() {
            Err(Error::NoIndex(_)) => {
                let layout = Layout { block_size: options.block_size, shards: Vec::new() };
                Manifest { number: 0, layout, catalog: String::new() }
            }
            read => read?,
        };
        directory.collect_garbage(&manifest);
        let options = Options { block_size: manifest.layout.block_size, ..options };
        Ok(Some(Self {
            directory: directory.clone(),
            options,
            snapshot: Snapshot::of(directory, manifest),
            _lock: lock,
        }))
    }

    /// The newest state.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn directory(&self) -> &Directory {
        &self.directory
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn publish_catalog(&mut self, catalog: String) -> Result<()> {
        self.publish(Manifest { catalog, ..self.snapshot.manifest.clone() })
    }

    /// Does nothing if the segment has been merged away since the extraction began.
    pub fn publish_symbols(&mut self, extraction: &Extraction) -> Result<()> {
        let Some(part) = self.snapshot.parts().find(|part| part.id() == extraction.segment) else {
            return Ok(());
        };
        let id = FileId::random();
        let path = self.directory.path(FileKind::Symbols, id);
        extraction.write(part, &path)?.sync_data().during("write", &path)?;
        let mut manifest = self.snapshot.manifest.clone();
        let segments = manifest.layout.shards.iter_mut().flat_map(|shard| &mut shard.segments);
        segments
            .filter(|segment| segment.id == extraction.segment)
            .for_each(|segment| segment.symbols = Some(id));
        self.publish(manifest)
    }

    /// Deletes damaged files, so that their content counts as missing and is made again.
    pub fn discard(&mut self, damaged: impl IntoIterator<Item = FileId>) {
        for id in damaged {
            for kind in [FileKind::Segment, FileKind::Symbols, FileKind::Table] {
                // It is of one kind only, and whatever stays is found by the next check.
                let _ = fs::remove_file(self.directory.path(kind, id));
            }
        }
        self.snapshot = Snapshot::of(&self.directory, self.snapshot.manifest.clone());
    }

    /// Forgets shards whose table does not open, and symbol files that do not. For when every
    /// source has been indexed again elsewhere: until then the faults mark answers as partial.
    pub fn forget_unreadable(&mut self) -> Result<()> {
        let mut manifest = self.snapshot.manifest.clone();
        manifest
            .layout
            .shards
            .retain(|entry| self.snapshot.shards().iter().any(|shard| shard.id == entry.id));
        for segment in manifest.layout.shards.iter_mut().flat_map(|shard| &mut shard.segments) {
            segment.symbols.take_if(|_| {
                !self.snapshot.parts().any(|part| part.id() == segment.id && part.symbols.is_some())
            });
        }
        if manifest.file_ids().eq(self.snapshot.manifest.file_ids()) {
            Ok(())
        } else {
            self.publish(manifest)
        }
    }

    fn publish(&mut self, mut manifest: Manifest) -> Result<()> {
        manifest.number += 1;
        self.directory.publish(&manifest)?;
        self.snapshot = Snapshot::of(&self.directory, manifest);
        self.directory.collect_garbage(&self.snapshot.manifest);
        Ok(())
    }
}

impl Drop for Writer {
    /// Removes what a failed update left behind. Publishing may have failed after the manifest
    /// became visible, so the one on disk says what is live.
    fn drop(&mut self) {
        match self.directory.read_manifest() {
            Ok(manifest) => self.directory.collect_garbage(&manifest),
            Err(Error::NoIndex(_)) => self.directory.collect_garbage(&self.snapshot.manifest),
            Err(_) => {}
        }
    }
}
