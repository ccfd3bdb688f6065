//! Building a segment.
//!
//! Each thread inverts its text in [`batch`]es small enough to stay in cache. The one
//! [`SegmentBuilder`] then sees only a batch's distinct words, a small share of all its words.

mod batch;
mod inverter;
mod log;
mod vocabulary;

use std::fs::File;
use std::path::Path;

use hashbrown::HashTable;

pub(crate) use self::batch::{Batch, BatchBuilder};
use self::log::PostingLog;
use super::gram_table::GramRecord;
use super::{BlobHash, BlobRecord, BlockRecord, sections};
use crate::container::ContainerWriter;
use crate::text::grams::GRAM_COUNT;
use crate::{Result, postings};

/// Keeps offsets within 32 bits and block numbers within 20, with room for the largest file on top.
const MAX_PACKED_TEXT: u64 = 768 << 20;
const MAX_BLOCKS: usize = 1 << 18;

pub(crate) struct SegmentBuilder {
    out: ContainerWriter,
    blobs: Vec<BlobRecord>,
    hashes: Vec<BlobHash>,
    blocks: Vec<BlockRecord>,
    originals: Vec<u8>,
    grams: PostingLog,
    spellings: Spellings,
    /// Each term's number and hash.
    term_numbers: HashTable<(u32, u32)>,
    terms: PostingLog,
}

impl SegmentBuilder {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self {
            out: ContainerWriter::create(path)?,
            blobs: Vec::new(),
            hashes: Vec::new(),
            blocks: Vec::new(),
            originals: Vec::new(),
            grams: PostingLog::new(GRAM_COUNT),
            spellings: Spellings::default(),
            term_numbers: HashTable::new(),
            terms: PostingLog::new(0),
        })
    }

    /// Batches that share a blob must be added in a row.
    pub fn add(&mut self, batch: &Batch) -> Result<()> {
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
        self.blocks.extend(batch.blocks.iter().map(|block| BlockRecord {
            packed_start: packed_start + block.packed_start,
            blob: first_blob + block.blob - 1,
            ..*block
        }));

        self.grams.add(first_block, batch.grams.iter().copied(), &batch.gram_lists);
        let numbers = (0..).zip(&batch.word_hashes).map(|(word, &hash)| {
            let spelling = batch.words.get(word);
            let is_same =
                |&(number, other): &(u32, u32)| other == hash && self.spellings.get(number) == spelling;
            let entry = self.term_numbers.entry(spread(hash), is_same, |&(_, hash)| spread(hash));
            entry.or_insert_with(|| (self.spellings.push(spelling), hash)).get().0
        });
        let numbers: Vec<u32> = numbers.collect();
        self.terms.add(first_block, numbers.into_iter(), &batch.word_lists);
        Ok(())
    }

    pub fn blob_count(&self) -> u32 {
        self.blobs.len() as u32
    }

    /// Whether to finish now, so that building and finishing stay within `memory_budget`.
    pub fn is_full(&self, memory_budget: usize) -> bool {
        const BYTES_A_TERM: usize = 48;
        let held = self.grams.size() + self.terms.size() + self.spellings.bytes.len() + self.originals.len();
        // Finishing holds the encoded form beside most of this.
        held * 3 / 2 + self.term_numbers.len() * BYTES_A_TERM > memory_budget
            || self.out.length() > MAX_PACKED_TEXT
            || self.blocks.len().max(self.blobs.len()) > MAX_BLOCKS
    }

    /// Uses the threads of the current rayon pool.
    pub fn finish(self) -> Result<File> {
        let Self { mut out, mut blobs, hashes, mut blocks, originals, grams, spellings, term_numbers, terms } =
            self;
        drop(term_numbers);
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
        write_gram_table(&mut out, sections::TEXT_GRAMS, grams, block_count)?;
        vocabulary::write(&mut out, spellings, terms, block_count)?;
        out.finish()
    }
}

fn write_gram_table(
    out: &mut ContainerWriter,
    first_section: usize,
    log: PostingLog,
    bound: u32,
) -> Result<()> {
    use rayon::prelude::*;

    let grams: Vec<u32> = log.keys().collect();
    let encode = |grams: &[u32]| {
        let (mut records, mut bytes, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for &gram in grams {
            log.read(gram, &mut numbers);
            records.push(GramRecord {
                gram,
                count: numbers.len() as u32,
                postings_start: bytes.len() as u32,
            });
            postings::encode(&numbers, bound, &mut bytes);
        }
        (records, bytes)
    };
    let pieces: Vec<_> = grams.par_chunks(512).map(encode).collect();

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

/// Widens a hash to the 64 bits of which a hash table uses both ends.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Numbered byte strings in one allocation.
struct Spellings {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

impl Default for Spellings {
    fn default() -> Self {
        Self { bytes: Vec::new(), starts: vec![0] }
    }
}

impl Spellings {
    fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    #[inline]
    fn push(&mut self, spelling: &[u8]) -> u32 {
        self.bytes.extend_from_slice(spelling);
        self.starts.push(self.bytes.len() as u32);
        self.count() - 1
    }

    #[inline]
    fn get(&self, number: u32) -> &[u8] {
        &self.bytes[self.starts[number as usize] as usize..self.starts[number as usize + 1] as usize]
    }
}
