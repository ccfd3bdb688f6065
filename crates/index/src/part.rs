//! A segment as a shard holds it.

use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::block_owners::{self, BlockOwners};
use crate::container::Container;
use crate::file_id::FileId;
use crate::segment::Segment;
use crate::table::FileTable;

/// A segment with its sidecars, and the table that says which files its blobs are.
pub struct Part {
    pub segment: Arc<Segment>,
    pub table: Arc<FileTable>,
    pub(crate) id: FileId,
    /// The sidecars that could be opened.
    pub(crate) sidecars: Vec<OpenSidecar>,
    /// The table's number for the segment's first blob.
    pub(crate) first_blob: u32,
    pub(crate) blob_count: u32,
    /// The memory budget ended this segment, so merging it with others would gain nothing.
    pub(crate) is_full: bool,
    pub(crate) block_owners: OnceLock<Vec<BlockOwners>>,
}

#[derive(Clone)]
pub(crate) struct OpenSidecar {
    /// The name of the sidecar's kind.
    pub name: &'static str,
    pub id: FileId,
    pub file: Arc<Container>,
}

impl Part {
    /// The segment's id.
    pub fn id(&self) -> FileId {
        self.id
    }

    /// The same segment under another table.
    pub(crate) fn with_table(&self, table: &Arc<FileTable>) -> Self {
        let (segment, sidecars) = (Arc::clone(&self.segment), self.sidecars.clone());
        Self { segment, table: Arc::clone(table), sidecars, block_owners: OnceLock::new(), ..*self }
    }

    /// The rows of the files that have this content; none if the blob is dead.
    #[inline]
    pub fn rows_of(&self, blob: u32) -> Result<&[u32]> {
        self.table.rows_of(self.first_blob.wrapping_add(blob))
    }

    /// The segment's number for the table's blob `number`, if this segment holds it.
    pub fn blob_of(&self, number: u32) -> Option<u32> {
        number.checked_sub(self.first_blob).filter(|&blob| blob < self.blob_count)
    }

    /// Which sources the segment's blocks belong to, in block order. Computed on first use.
    pub fn block_owners(&self) -> Result<&[BlockOwners]> {
        if let Some(known) = self.block_owners.get() {
            return Ok(known);
        }
        let found = block_owners::find(&self.segment, &self.table, self.first_blob)?;
        Ok(self.block_owners.get_or_init(|| found))
    }

    /// The file of the kind of sidecar that has this name.
    #[inline]
    pub(crate) fn sidecar(&self, name: &str) -> Option<&Container> {
        self.sidecars.iter().find(|sidecar| sidecar.name == name).map(|sidecar| &*sidecar.file)
    }
}
