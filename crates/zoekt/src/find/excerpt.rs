//! The blocks of one file in which a query may match.

use std::ops::Range;

use nearmiss_index::segment::{Blob, Segment};
use nearmiss_index::{BitSet, Result};

use crate::query::{Pattern, mark_stray_bytes};

/// Kept from file to file, for its buffers.
pub struct Excerpt {
    marks_stray_bytes: bool,
    text: Vec<u8>,
    runs: Vec<Run>,
}

struct Run {
    /// Where it begins in the file.
    offset: u32,
    within: Range<usize>,
}

impl Excerpt {
    pub fn new(patterns: &[Pattern]) -> Self {
        let marks_stray_bytes = patterns.iter().any(|pattern| pattern.takes_stray_bytes);
        Self { marks_stray_bytes, text: Vec::new(), runs: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.runs.clear();
    }

    /// Unpacks the blocks that are in any of the sets, unless that has been done.
    pub fn load(&mut self, segment: &Segment, blob: &Blob, wanted: &[Option<BitSet>]) -> Result<()> {
        if !self.runs.is_empty() {
            return Ok(());
        }
        let is_wanted = |block: &u32| wanted.iter().flatten().any(|blocks| blocks.contains(*block));
        let mut rest = blob.blocks.clone();
        while let Some(first) = rest.find(is_wanted) {
            let end = rest.find(|block| !is_wanted(block)).unwrap_or(blob.blocks.end);
            let start = self.text.len();
            segment.unpack(first..end, &mut self.text)?;
            self.runs.push(Run { offset: segment.block(first)?.offset, within: start..self.text.len() });
        }
        if self.marks_stray_bytes {
            mark_stray_bytes(&mut self.text);
        }
        Ok(())
    }

    /// Stretches of whole lines, each with its offset in the file.
    pub fn runs(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.runs.iter().map(|run| (run.offset, &self.text[run.within.clone()]))
    }

    /// The text before an offset of the file and from it on, as far as its run reaches.
    pub fn around(&self, offset: u32) -> (&[u8], &[u8]) {
        let runs = &self.runs[..self.runs.partition_point(|run| run.offset <= offset)];
        let split =
            |run: &Run| self.text[run.within.clone()].split_at_checked((offset - run.offset) as usize);
        runs.last().and_then(split).unwrap_or_default()
    }
}
