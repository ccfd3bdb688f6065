//! In a working folder the private index does one thing: it proves that a file has no match.
//! Every other file is read from disk, so an index that is stale, or absent, costs only time.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ignore::DirEntry;
use nearmiss_index::{BitSet, Snapshot};
use nearmiss_sources::folder::{stamp, table_path};
use nearmiss_sources::working::{Cache, WorkingFolder};

use super::flags::Mode;
use super::settings::Settings;

/// An index is built, or brought up to date, once reading the files it lacks costs this much.
const WORTH_INDEXING: u64 = 48 << 20;
/// Opening a file costs about as much as reading this many bytes.
const OPEN_COST: u64 = 24 << 10;

pub struct Proofs {
    folders: Vec<FolderProof>,
}

struct FolderProof {
    /// As it was typed, which is how the walk's paths begin.
    typed: PathBuf,
    working: WorkingFolder,
    /// What the index's paths in this folder begin with.
    scope: Vec<u8>,
    /// With the candidate blocks of each of its parts.
    index: Option<(Snapshot, Vec<BitSet>)>,
    /// The cost of the files that the index did not know.
    unknown_cost: AtomicU64,
}

impl Proofs {
    pub fn prepare(settings: &Settings) -> Self {
        let mut folders = Vec::new();
        let typed: Vec<&PathBuf> = settings.inputs.paths.iter().filter(|path| path.is_dir()).collect();
        // With many folders named, looking for their indexes costs more than it can save.
        if (1..=16).contains(&typed.len())
            && settings.mode != Mode::Files
            && let Ok(cache) = Cache::of_user()
            && let plan = settings.plan()
            && !plan.is_everything()
        {
            for typed in typed {
                let Ok(working) = WorkingFolder::of(typed, cache.clone()) else { continue };
                let index = working.open().and_then(|snapshot| {
                    let candidates =
                        snapshot.parts().map(|part| plan.candidates(&part.segment)).collect::<Result<_, _>>();
                    Some((snapshot, candidates.inspect_err(|_| working.discard()).ok()?))
                });
                let scope = table_path(&working.scope.join(""));
                folders.push(FolderProof {
                    typed: typed.clone(),
                    working,
                    scope,
                    index,
                    unknown_cost: AtomicU64::new(0),
                });
            }
        }
        Self { folders }
    }

    /// The file's size, if it is sure to have no match.
    pub fn no_match(&self, file: &DirEntry) -> Option<u64> {
        let path = file.path().as_os_str().as_encoded_bytes();
        let (folder, rest) = self.folders.iter().find_map(|folder| {
            Some((folder, path.strip_prefix(folder.typed.as_os_str().as_encoded_bytes())?))
        })?;
        folder.no_match(file, rest.strip_prefix(b"/").unwrap_or(rest)).ok()?
    }

    /// The folders in which an index would have saved real time.
    pub fn worth_indexing(&self) -> impl Iterator<Item = (&Path, &WorkingFolder)> {
        let worthy = self.folders.iter().filter(|folder| folder.unknown_cost.load(Relaxed) >= WORTH_INDEXING);
        worthy.map(|folder| (folder.typed.as_path(), &folder.working))
    }
}

impl FolderProof {
    fn no_match(&self, file: &DirEntry, relative: &[u8]) -> nearmiss_index::Result<Option<u64>> {
        let Some((snapshot, candidates)) = &self.index else { return Ok(self.note_unknown(file)) };
        let [shard] = snapshot.shards() else { return Ok(None) };
        let (table, path) = (&shard.table, [&self.scope, relative].concat());
        let row = table.seek(0..table.row_count(), &path)?;
        if row == table.row_count() || table.path(row)? != path {
            return Ok(self.note_unknown(file));
        }
        let Ok(metadata) = file.metadata() else { return Ok(None) };
        let Some(number) = table.row(row)?.blob() else { return Ok(None) };
        if *table.stamp(row)? != stamp::of(&metadata) {
            return Ok(self.note_unknown(file));
        }
        for (part, candidates) in shard.parts.iter().zip(candidates) {
            if let Some(blob) = part.blob_of(number) {
                let mut blob = part.segment.blob(blob)?;
                let may_match =
                    blob.has_nul || blob.was_decoded || blob.blocks.any(|block| candidates.contains(block));
                return Ok((!may_match).then_some(metadata.len()));
            }
        }
        Ok(None)
    }

    fn note_unknown(&self, file: &DirEntry) -> Option<u64> {
        if self.unknown_cost.load(Relaxed) < WORTH_INDEXING {
            self.unknown_cost.fetch_add(OPEN_COST + file.metadata().ok()?.len(), Relaxed);
        }
        None
    }
}
