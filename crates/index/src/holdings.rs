//! Which sources a segment's blocks belong to.

use std::ops::Range;

use crate::{Part, Result};

/// Blocks in a row whose blobs the same sources have, in any revision. Dead blobs have none.
pub struct Holding {
    pub blocks: Range<u32>,
    /// Places in the shard's table.
    pub sources: Vec<u32>,
}

impl Part {
    /// In order. They are worked out on first use.
    pub fn holdings(&self) -> Result<&[Holding]> {
        if let Some(known) = self.holdings.get() {
            return Ok(known);
        }
        let ends: Vec<u32> = self.table.sources()?.iter().map(|source| source.rows.end).collect();
        let (mut holdings, mut sources) = (Vec::<Holding>::new(), Vec::new());
        for blob in 0..self.segment.blob_count() {
            sources.clear();
            sources.extend(
                self.rows_of(blob)?.iter().map(|&row| ends.partition_point(|&end| end <= row) as u32),
            );
            sources.dedup();
            if holdings.last().is_none_or(|last| last.sources != sources) {
                let start = self.segment.blob(blob)?.blocks.start;
                holdings.last_mut().into_iter().for_each(|last| last.blocks.end = start);
                holdings
                    .push(Holding { blocks: start..self.segment.block_count(), sources: sources.clone() });
            }
        }
        Ok(self.holdings.get_or_init(|| holdings))
    }
}
