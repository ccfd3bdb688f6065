//! One published state of an index, opened for reading.

use std::sync::Arc;

use crate::directory::FileKind;
use crate::manifest::{Manifest, SegmentEntry, ShardEntry};
use crate::segment::Segment;
use crate::symbols::SymbolFile;
use crate::table::FileTable;
use crate::{Directory, Error, FileId, Result};

/// Stays whole and unchanged however the index moves on.
pub struct Snapshot {
    pub(crate) manifest: Manifest,
    shards: Vec<Shard>,
    faults: Vec<Error>,
    symbol_faults: Vec<Error>,
}

/// Sources that share their stored content.
pub struct Shard {
    pub id: FileId,
    pub table: Arc<FileTable>,
    pub parts: Vec<Part>,
}

/// A segment, with what says which files its blobs are.
pub struct Part {
    pub segment: Segment,
    pub symbols: Option<SymbolFile>,
    pub table: Arc<FileTable>,
    /// The table's number for the segment's first blob.
    pub(crate) first_blob: u32,
    pub(crate) entry: SegmentEntry,
}

impl Snapshot {
    /// A file that cannot be opened is left out and becomes one of the [`faults`](Self::faults).
    pub fn open(directory: &Directory) -> Result<Self> {
        loop {
            let snapshot = Self::of(directory, directory.read_manifest()?);
            let is_whole = snapshot.faults.is_empty() && snapshot.symbol_faults.is_empty();
            // A missing file is no damage if a writer has moved on and collected it.
            if is_whole || directory.generation()? == Some(snapshot.generation()) {
                return Ok(snapshot);
            }
        }
    }

    pub(crate) fn of(directory: &Directory, manifest: Manifest) -> Self {
        let entries = manifest.layout.shards.clone();
        let mut snapshot =
            Self { manifest, shards: Vec::new(), faults: Vec::new(), symbol_faults: Vec::new() };
        for entry in entries {
            match snapshot.open_shard(directory, entry) {
                Ok(shard) => snapshot.shards.push(shard),
                Err(fault) => snapshot.faults.push(fault),
            }
        }
        snapshot
    }

    fn open_shard(&mut self, directory: &Directory, shard: ShardEntry) -> Result<Shard> {
        let path = directory.path(FileKind::Table, shard.table);
        let table = Arc::new(FileTable::open(&path)?);
        if shard.lost_files > 0 {
            self.faults
                .push(Error::Damaged { path, fault: "some of its files were lost with a damaged segment" });
        }
        let (mut parts, mut next_blob) = (Vec::new(), 0);
        for entry in shard.segments {
            let first_blob = next_blob;
            next_blob += entry.blob_count;
            let symbols = entry.symbols.map(|id| SymbolFile::open(&directory.path(FileKind::Symbols, id)));
            let symbols =
                symbols.and_then(|opened| opened.map_err(|fault| self.symbol_faults.push(fault)).ok());
            match Segment::open(&directory.path(FileKind::Segment, entry.id)) {
                Ok(segment) => {
                    parts.push(Part { segment, symbols, table: Arc::clone(&table), first_blob, entry })
                }
                Err(fault) => self.faults.push(fault),
            }
        }
        Ok(Shard { id: shard.id, table, parts })
    }

    pub fn generation(&self) -> u64 {
        self.manifest.number
    }

    /// What the writer said of the sources when it published this state.
    pub fn catalog(&self) -> &str {
        &self.manifest.catalog
    }

    pub fn shards(&self) -> &[Shard] {
        &self.shards
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.shards.iter().flat_map(|shard| &shard.parts)
    }

    /// Why some text cannot be searched. With any, every answer is partial.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }

    /// Why some definitions are unknown.
    pub fn symbol_faults(&self) -> &[Error] {
        &self.symbol_faults
    }

    /// Bytes on disk.
    pub fn size(&self) -> u64 {
        let parts =
            self.parts().map(|part| part.segment.size() + part.symbols.as_ref().map_or(0, SymbolFile::size));
        parts.chain(self.shards.iter().map(|shard| shard.table.size())).sum()
    }
}

impl Shard {
    /// The part that holds the table's blob `number`, and the blob's number there; `None` if that
    /// segment is damaged.
    pub fn locate(&self, number: u32) -> Option<(&Part, u32)> {
        self.parts.iter().find_map(|part| part.blob_of(number).map(|blob| (part, blob)))
    }
}

impl Part {
    pub fn id(&self) -> FileId {
        self.entry.id
    }

    /// The rows of the files that have this content; none if the blob is dead.
    #[inline]
    pub fn rows_of(&self, blob: u32) -> Result<&[u32]> {
        self.table.rows_of(self.first_blob.wrapping_add(blob))
    }

    /// The segment's number for the table's blob `number`, if it is here.
    pub fn blob_of(&self, number: u32) -> Option<u32> {
        number.checked_sub(self.first_blob).filter(|&blob| blob < self.entry.blob_count)
    }
}
