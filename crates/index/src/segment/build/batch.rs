//! A few hundred blocks, packed and inverted by one thread.

use std::borrow::Cow;

use super::Spellings;
use super::inverter::{GramInverter, WordInverter};
use super::log::BATCH_BLOCKS;
use crate::segment::codec::Packer;
use crate::segment::{BlobHash, BlobRecord, BlockRecord, HAS_NUL, HAS_UTF8_MARK};
use crate::text::grams::{Collector, Gram};
use crate::text::{self, UTF8_MARK, words};

/// Starts and numbers count from the batch's own beginning. A block's `blob` is how many blobs
/// have begun in the batch, so 0 continues the last blob of the batch before.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) packed: Vec<u8>,
    pub(super) originals: Vec<u8>,
    pub(super) blobs: Vec<BlobRecord>,
    pub(super) hashes: Vec<BlobHash>,
    pub(super) blocks: Vec<BlockRecord>,
    pub(super) grams: Vec<Gram>,
    pub(super) gram_lists: Vec<u8>,
    pub(super) words: Spellings,
    pub(super) word_hashes: Vec<u32>,
    pub(super) word_lists: Vec<u8>,
}

pub(crate) struct BatchBuilder {
    block_size: usize,
    batch: Batch,
    packer: Packer,
    collector: Collector,
    grams: GramInverter,
    words: WordInverter,
}

impl BatchBuilder {
    pub fn new(block_size: usize) -> Self {
        Self {
            block_size,
            batch: Batch::default(),
            packer: Packer::default(),
            collector: Collector::new(),
            grams: GramInverter::new(),
            words: WordInverter::default(),
        }
    }

    /// Adds a file, and returns the batches that are now complete. They end with a whole blob.
    pub fn add(&mut self, raw: &[u8], hash: BlobHash) -> Vec<Batch> {
        let text = text::decode(raw);
        let blocks: Vec<&[u8]> = text::blocks(&text, self.block_size).collect();
        let mut complete = Vec::new();
        if self.batch.blocks.len() + blocks.len() > BATCH_BLOCKS {
            complete.extend(self.seal());
        }

        let flag = |flag, holds| if holds { flag } else { 0 };
        self.batch.hashes.push(hash);
        self.batch.blobs.push(BlobRecord {
            block_start: self.batch.blocks.len() as u32,
            original_start: self.batch.originals.len() as u32,
            text_length: text.len() as u32,
            flags: flag(HAS_UTF8_MARK, raw.starts_with(UTF8_MARK))
                | flag(HAS_NUL, memchr::memchr(0, &text).is_some()),
        });
        if matches!(text, Cow::Owned(_)) {
            self.packer.pack(raw, &mut self.batch.originals);
        }

        let (mut first_line, mut offset) = (1, 0);
        for &block in &blocks {
            if self.batch.blocks.len() == BATCH_BLOCKS {
                complete.extend(self.seal());
            }
            self.add_block(block, first_line, offset);
            first_line += memchr::memchr_iter(b'\n', block).count() as u32;
            offset += block.len() as u32;
        }
        // Long lines make large blocks, which should not pile up.
        if blocks.len() > BATCH_BLOCKS || self.batch.packed.len() + self.batch.originals.len() > 4 << 20 {
            complete.extend(self.seal());
        }
        complete
    }

    /// Ends the current batch, unless it is empty.
    pub fn seal(&mut self) -> Option<Batch> {
        if self.batch.blobs.is_empty() && self.batch.blocks.is_empty() {
            return None;
        }
        let (grams, gram_lists) = self.grams.take();
        let (words, word_hashes, word_lists) = self.words.take();
        Some(Batch { grams, gram_lists, words, word_hashes, word_lists, ..std::mem::take(&mut self.batch) })
    }

    fn add_block(&mut self, block: &[u8], first_line: u32, offset: u32) {
        let number = self.batch.blocks.len() as u8;
        let (packed_start, blob) = (self.batch.packed.len() as u32, self.batch.blobs.len() as u32);
        self.batch.blocks.push(BlockRecord { packed_start, blob, first_line, offset });
        self.packer.pack(block, &mut self.batch.packed);
        self.collector.for_each(block, |gram| self.grams.note(gram, number));
        words::for_each_term(block, |term| self.words.note(block, term, number));
    }
}
