//! Building a segment.
//!
//! Each thread inverts its text in [`batch`]es small enough to stay in cache. The one
//! [`SegmentBuilder`] then sees only a batch's distinct words, a small share of all its words.

mod batch;
mod log;
mod occurrences;
mod order;
mod spellings;
mod term_table;
mod vocabulary;
mod word_table;

use rayon::prelude::*;

pub(crate) use self::batch::{Batch, BatchBuilder};
use self::log::{Group, PostingLog};
use self::term_table::TermTable;
use super::codec::Dictionary;
use super::layout::{BlobHash, BlobRecord, BlockRecord, GramRecord, WITHOUT_DICTIONARY, sections};
use crate::container::ContainerWriter;
use crate::text::grams::GRAM_COUNT;
use crate::{Result, postings};

/// Keeps offsets within 32 bits and block numbers within 20, with room for the largest file on top.
const MAX_PACKED_TEXT: u64 = 768 << 20;
const MAX_BLOCKS: usize = 1 << 18;

/// Writes one segment from batches.
pub(crate) struct SegmentBuilder {
    out: ContainerWriter,
    blobs: Vec<BlobRecord>,
    hashes: Vec<BlobHash>,
    blocks: Vec<BlockRecord>,
    originals: Vec<u8>,
    dictionaries: Vec<Dictionary>,
    grams: PostingLog,
    term_table: TermTable,
    terms: PostingLog,
}

impl SegmentBuilder {
    pub fn new(out: ContainerWriter) -> Self {
        Self {
            out,
            blobs: Vec::new(),
            hashes: Vec::new(),
            blocks: Vec::new(),
            originals: Vec::new(),
            dictionaries: Vec::new(),
            grams: PostingLog::default(),
            term_table: TermTable::default(),
            terms: PostingLog::default(),
        }
    }

    /// Batches that share a blob must be added in a row.
    pub fn add(&mut self, mut batch: Batch) -> Result<()> {
        let (first_block, first_blob) = (self.blocks.len() as u32, self.blobs.len() as u32);
        let (packed_start, original_start) = (self.out.length() as u32, self.originals.len() as u32);
        self.out.write_body(&batch.packed)?;
        self.originals.extend_from_slice(&batch.originals);
        self.hashes.extend_from_slice(&batch.hashes);
        self.blobs.extend(batch.blobs.iter().map(|blob| BlobRecord {
            block_start: first_block + blob.block_start,
            original_start: original_start + blob.original_start,
            ..*blob
        }));
        let dictionary =
            batch.dictionary.as_ref().map_or(WITHOUT_DICTIONARY, |_| self.dictionaries.len() as u32);
        self.dictionaries.extend(batch.dictionary.as_deref());
        self.blocks.extend(batch.blocks.iter().map(|block| BlockRecord {
            packed_start: packed_start + block.packed_start,
            blob: first_blob + block.blob - 1,
            dictionary,
            ..*block
        }));

        self.grams.add(first_block, batch.gram_lists);
        // Every word has a list, and they are in the order of the words.
        batch.word_lists.keys = self.term_table.number(&batch.words);
        self.terms.add(first_block, batch.word_lists);
        Ok(())
    }

    pub fn blob_count(&self) -> u32 {
        self.blobs.len() as u32
    }

    /// Whether to finish now, so that building and finishing stay within `memory_budget`.
    pub fn is_full(&self, memory_budget: usize) -> bool {
        const BYTES_A_TERM: usize = 48;
        let spellings = self.term_table.spellings();
        let held = self.grams.size() + self.terms.size() + spellings.size() + self.originals.len();
        // Finishing needs a second form of most of this data at the same time.
        held * 3 / 2 + spellings.count() as usize * BYTES_A_TERM > memory_budget
            || self.out.length() > MAX_PACKED_TEXT
            || self.blocks.len().max(self.blobs.len()) > MAX_BLOCKS
    }

    /// Uses the threads of the current rayon pool.
    pub fn finish(self) -> Result<ContainerWriter> {
        let Self {
            mut out,
            mut blobs,
            hashes,
            mut blocks,
            originals,
            dictionaries,
            grams,
            term_table,
            terms,
        } = self;
        let spellings = term_table.into_spellings();
        let block_count = blocks.len() as u32;
        blobs.push(BlobRecord {
            block_start: block_count,
            original_start: originals.len() as u32,
            ..BlobRecord::default()
        });
        blocks.push(BlockRecord { packed_start: out.length() as u32, ..BlockRecord::default() });
        out.section(sections::BLOBS, &blobs)?;
        out.section(sections::BLOB_HASHES, &hashes)?;
        out.section(sections::BLOCKS, &blocks)?;
        out.section(sections::ORIGINALS, &originals)?;
        out.section(sections::DICTIONARIES, dictionaries.as_flattened())?;
        write_gram_table(&mut out, sections::TEXT_GRAMS, grams, block_count)?;
        vocabulary::write(&mut out, spellings, terms, block_count)?;
        Ok(out)
    }
}

fn write_gram_table(
    out: &mut ContainerWriter,
    first_section: usize,
    log: PostingLog,
    bound: u32,
) -> Result<()> {
    const GROUP: usize = 256;
    let encode = |(index, group): (usize, Group)| {
        let (mut records, mut bytes) = (Vec::new(), Vec::new());
        group.for_each(|place, numbers| {
            let (gram, count) = ((index * GROUP + place) as u32, numbers.len() as u32);
            records.push(GramRecord { gram, count, postings_start: bytes.len() as u32 });
            postings::encode(numbers, bound, &mut bytes);
        });
        (records, bytes)
    };
    let groups = log.into_groups::<GROUP>(GRAM_COUNT as usize);
    let pieces: Vec<_> = groups.into_par_iter().enumerate().with_max_len(4).map(encode).collect();

    let (mut records, mut start) = (Vec::new(), 0);
    for (piece, bytes) in &pieces {
        records.extend(
            piece
                .iter()
                .map(|record| GramRecord { postings_start: start + record.postings_start, ..*record }),
        );
        start += bytes.len() as u32;
    }
    records.push(GramRecord { gram: u32::MAX, count: 0, postings_start: start });
    let (record_section, postings_section) = sections::gram_table(first_section);
    out.section(record_section, &records)?;
    out.section_from(postings_section, pieces.iter().map(|(_, bytes)| bytes.as_slice()))
}
