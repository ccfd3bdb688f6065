//! The part of a file that a line-by-line search needs to see.

use std::ops::Range;

use nearmiss_index::Result;
use nearmiss_index::memory::{Reservation, UNCOUNTED_BYTES};
use nearmiss_index::segment::{Blob, Segment, make_room};

/// A blob's candidate blocks, unpacked. It is kept from file to file, for its buffers.
#[derive(Default)]
pub struct Excerpt {
    text: Vec<u8>,
    runs: Vec<Run>,
    reservation: Option<Reservation>,
}

/// What an [`Excerpt`] holds besides the candidate blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExcerptOptions {
    /// Lines of context before a match, which may lie in an earlier block.
    pub before: u32,
    /// Lines of context after a match.
    pub after: u32,
    /// Each line that is left out becomes an empty one, so that lines keep their numbers. That adds no
    /// match: the index leaves nothing out for a pattern that matches an empty line.
    pub keeps_line_numbers: bool,
}

/// Consecutive blocks.
struct Run {
    /// Where the run begins in the file.
    offset: u32,
    /// Where it lies in the excerpt.
    within: Range<usize>,
}

impl Excerpt {
    /// Replaces the excerpt with that of another blob, and returns its text. At least one empty line
    /// stands for each stretch that is left out.
    pub fn read(
        &mut self,
        segment: &Segment,
        blob: &Blob,
        is_candidate: impl Fn(u32) -> bool,
        options: ExcerptOptions,
    ) -> Result<&mut [u8]> {
        self.clear();
        let (runs, mut done) = (options.runs(segment, blob, is_candidate)?, blob.blocks.start);
        if blob.text_length as usize > UNCOUNTED_BYTES {
            let text = runs.iter().map(|run| segment.text_length(run.clone())).sum::<Result<usize>>()?;
            let line_at = |block| Result::<u32>::Ok(segment.block(block)?.first_line);
            let lines = runs
                .last()
                .map_or(Ok(0), |run| Result::<u32>::Ok(line_at(run.start)?.saturating_sub(line_at(done)?)))?;
            self.reservation = make_room(&mut self.text, text + lines as usize)?;
        }
        for blocks in runs {
            let first = segment.block(blocks.start)?;
            if blocks.start > done {
                let skipped = first.first_line.saturating_sub(segment.block(done)?.first_line);
                let empty_lines = if options.keeps_line_numbers { skipped.min(blob.text_length) } else { 1 };
                self.text.resize(self.text.len() + empty_lines as usize, b'\n');
            }
            done = blocks.end;
            let start = self.text.len();
            segment.unpack(blocks, &mut self.text)?;
            self.runs.push(Run { offset: first.offset, within: start..self.text.len() });
        }
        Ok(&mut self.text)
    }

    /// Empties the excerpt. A large buffer is given back.
    pub fn clear(&mut self) {
        if self.reservation.is_some() {
            self.text = Vec::new();
            self.reservation = None;
        }
        self.text.clear();
        self.runs.clear();
    }

    /// The stretches of whole lines that were read, each with its offset in the file.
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

impl ExcerptOptions {
    /// The candidate blocks and those that hold their context, with neighbours joined.
    fn runs(
        self,
        segment: &Segment,
        blob: &Blob,
        is_candidate: impl Fn(u32) -> bool,
    ) -> Result<Vec<Range<u32>>> {
        let first_line = |block| Result::<u32>::Ok(segment.block(block)?.first_line);
        let mut runs: Vec<Range<u32>> = Vec::new();
        for block in blob.blocks.clone().filter(|&block| is_candidate(block)) {
            let reached = runs.last().map_or(blob.blocks.start, |run| run.end);
            let (mut start, mut end) = (block, reached.max(block + 1));
            while start > reached && first_line(block)?.saturating_sub(first_line(start)?) < self.before {
                start -= 1;
            }
            while self.after > 0
                && end < blob.blocks.end
                && first_line(end)?.saturating_sub(first_line(block + 1)?) < self.after
            {
                end += 1;
            }
            match runs.last_mut() {
                Some(run) if run.end >= start => run.end = end,
                _ => runs.push(start..end),
            }
        }
        Ok(runs)
    }
}
