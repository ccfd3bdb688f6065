//! The blocks and files in which a pattern may match.

use std::ops::Range;

use nearmiss_index::segment::Blob;
use nearmiss_index::{BitSet, Result};
use rayon::prelude::*;

use crate::passage::{Passage, Span};
use crate::plan::Plan;
use crate::scope::Scope;
use crate::visible::{VisibleSegment, VisibleSnapshot};

/// The candidate blocks of one pattern, in every segment.
pub struct Scan {
    /// By segment; `None` for a segment that is not searched.
    blocks: Vec<Option<BitSet>>,
    /// A match may cross blocks, so a blob is unpacked whole.
    spans_lines: bool,
}

/// A file in scope that may match.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// The segment that stores the file's text.
    pub segment: &'a VisibleSegment<'a>,
    /// The file's text in that segment.
    pub blob: u32,
    /// The file in its shard's table.
    pub row: u32,
    /// With the row, this gives the order of source and path.
    pub source_rank: u32,
    /// About how many bytes its candidate blocks hold.
    pub bytes: u32,
}

impl Scan {
    /// Narrows the segments in scope, on all cores. A segment with damaged postings is searched whole.
    pub fn new(visible: &VisibleSnapshot, scope: &Scope, plan: &Plan) -> Self {
        let narrow = |segment: &VisibleSegment| {
            let segment = &segment.part.segment;
            Ok(Some(plan.candidates(segment).unwrap_or_else(|_| BitSet::full(segment.block_count()))))
        };
        Self::of_blocks(scope.map_segments(visible, narrow), plan.spans_lines())
    }

    /// Narrows every segment and fails on damage, for an index that is better rebuilt than searched whole.
    pub fn strict(visible: &VisibleSnapshot, plan: &Plan) -> Result<Self> {
        let blocks =
            visible.segments.par_iter().map(|segment| plan.candidates(&segment.part.segment).map(Some));
        Ok(Self::of_blocks(blocks.collect::<Result<_>>()?, plan.spans_lines()))
    }

    /// For candidate blocks that were found without a plan, such as a term's postings.
    pub fn of_blocks(blocks: Vec<Option<BitSet>>, spans_lines: bool) -> Self {
        Self { blocks, spans_lines }
    }

    /// A segment's candidate blocks; `None` if the segment is not searched.
    pub fn blocks(&self, segment: &VisibleSegment) -> Option<&BitSet> {
        self.blocks[segment.number].as_ref()
    }

    /// Whether a match may cross blocks.
    pub fn spans_lines(&self) -> bool {
        self.spans_lines
    }

    /// Whether a block is a candidate.
    #[inline]
    pub fn contains(&self, segment: &VisibleSegment, block: u32) -> bool {
        self.blocks(segment).is_some_and(|blocks| blocks.contains(block))
    }

    /// Whether a blob has a candidate block.
    pub fn may_match(&self, segment: &VisibleSegment, blob: &Blob) -> bool {
        blob.blocks.clone().any(|block| self.contains(segment, block))
    }

    /// A segment's blobs that have a candidate block, in order.
    pub fn blobs(&self, segment: &VisibleSegment) -> Result<Vec<u32>> {
        self.blocks(segment).map_or(Ok(Vec::new()), |blocks| segment.part.segment.blobs_among(blocks))
    }

    /// The files in scope that have a candidate block, in the order in which they are stored.
    pub fn files<'a>(&self, visible: &'a VisibleSnapshot<'a>, scope: &Scope) -> Vec<Candidate<'a>> {
        self.files_of(visible, scope, |segment| self.blobs(segment))
    }

    /// Every file in scope, for output that also tells of the files without a match.
    pub fn all_files<'a>(&self, visible: &'a VisibleSnapshot<'a>, scope: &Scope) -> Vec<Candidate<'a>> {
        self.files_of(visible, scope, |segment| Ok((0..segment.part.segment.blob_count()).collect()))
    }

    fn files_of<'a>(
        &self,
        visible: &'a VisibleSnapshot<'a>,
        scope: &Scope,
        blobs: impl Fn(&VisibleSegment) -> Result<Vec<u32>> + Sync,
    ) -> Vec<Candidate<'a>> {
        let list = |segment: &VisibleSegment| {
            let (segment, mut files, mut rows) = (&visible.segments[segment.number], Vec::new(), Vec::new());
            for blob in blobs(segment)? {
                let Blob { blocks, text_length, .. } = segment.part.segment.blob(blob)?;
                let block_bytes = text_length / blocks.len().max(1) as u32;
                let bytes =
                    block_bytes * blocks.filter(|&block| self.contains(segment, block)).count() as u32;
                scope.admitted_rows(segment, blob, |row| rows.push(row))?;
                for row in rows.drain(..) {
                    let source_rank = visible.source(segment.shard, segment.part.table.row(row)?.source).rank;
                    files.push(Candidate { segment, blob, row, source_rank, bytes });
                }
            }
            Ok(files)
        };
        scope.map_segments(visible, list).concat()
    }

    /// Unpacks a blob's candidate blocks one by one, as they are asked for, and yields those in which
    /// `find` has matches. For a pattern that spans lines, the one passage is the whole blob.
    pub fn matches(
        &self,
        visible: &VisibleSnapshot,
        segment: &VisibleSegment,
        blob: u32,
        find: impl Fn(&[u8]) -> Vec<Range<usize>>,
    ) -> Result<impl Iterator<Item = Result<(Passage, Vec<Span>)>>> {
        let all = segment.part.segment.blob(blob)?.blocks;
        let candidates = all.clone().filter(move |&block| self.contains(segment, block));
        let candidates = candidates.take(if self.spans_lines { 1 } else { usize::MAX });
        let in_time = candidates.enumerate().take_while(|(done, _)| *done == 0 || !visible.must_stop());
        Ok(in_time.filter_map(move |(_, block)| {
            let blocks = if self.spans_lines { all.clone() } else { block..block + 1 };
            Passage::read(segment.part, blocks).map(|passage| confirm(passage, &find)).transpose()
        }))
    }
}

/// The passage with the matches that `find` has in it, if there are any.
pub fn confirm(passage: Passage, find: impl Fn(&[u8]) -> Vec<Range<usize>>) -> Option<(Passage, Vec<Span>)> {
    let spans: Vec<Span> = find(&passage.text).into_iter().map(|found| passage.span(found)).collect();
    (!spans.is_empty()).then_some((passage, spans))
}
