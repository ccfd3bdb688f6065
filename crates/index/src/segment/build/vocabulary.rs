//! Sorts a segment's terms and writes the vocabulary's sections.

use nearmiss_lang::identifier::{self, Signature};
use rayon::prelude::*;

use super::inverter::GramInverter;
use super::log::{BATCH_BLOCKS, PostingLog};
use super::{Spellings, write_gram_table};
use crate::container::ContainerWriter;
use crate::segment::sections;
use crate::segment::vocabulary::{CHUNK, KEY_END, PAGE_TERMS, PageRecord, key_class};
use crate::text::grams::{self, GRAM_COUNT, Gram};
use crate::text::words::MAX_TERM;
use crate::{Result, postings, varint};

const PIECE_TERMS: usize = BATCH_BLOCKS * PAGE_TERMS as usize;

pub(super) fn write(
    out: &mut ContainerWriter,
    spellings: Spellings,
    log: PostingLog,
    block_count: u32,
) -> Result<()> {
    let order = sorted(&spellings);
    let pieces: Vec<Piece> = (order.par_chunks(PIECE_TERMS).enumerate())
        .map_init(GramInverter::new, |inverter, (index, terms)| {
            let first = index * PIECE_TERMS;
            let before = first.checked_sub(1).map(|at| spellings.get(order[at]));
            let mut piece = Piece::default();
            piece.encode_pages(terms, &spellings, &log, block_count);
            piece.index_keys(terms.iter().map(|&term| spellings.get(term)), before, first as u32, inverter);
            piece
        })
        .collect();
    drop((order, spellings, log));

    let mut pages = Vec::new();
    let mut end = PageRecord { terms_start: 0, postings_start: 0 };
    let mut key_grams = PostingLog::new(GRAM_COUNT);
    for piece in &pieces {
        key_grams.add(pages.len() as u32, piece.grams.iter().copied(), &piece.gram_lists);
        pages.extend(piece.pages.iter().map(|page| PageRecord {
            terms_start: end.terms_start + page.terms_start,
            postings_start: end.postings_start + page.postings_start,
        }));
        end.terms_start += piece.terms.len() as u32;
        end.postings_start += piece.postings.len() as u32;
    }
    let page_count = pages.len() as u32;
    pages.push(end);
    out.section(sections::PAGES, &pages)?;
    out.section_from(
        sections::TERMS,
        pieces.iter().map(|piece| piece.terms.as_slice()).chain([&[0; CHUNK][..]]),
    )?;
    out.section_from(sections::TERM_POSTINGS, pieces.iter().map(|piece| piece.postings.as_slice()))?;
    write_gram_table(out, sections::KEY_GRAMS, key_grams, page_count)?;

    let mut by_length = vec![(Vec::new(), Vec::new()); MAX_TERM + 1];
    for key in pieces.into_iter().flat_map(|piece| piece.keys) {
        let (signatures, terms) = &mut by_length[usize::from(key.length)];
        signatures.push(key.signature.0);
        terms.push(key.term);
    }
    let mut starts = vec![0];
    for (signatures, _) in &by_length {
        starts.push(starts[starts.len() - 1] + signatures.len() as u32);
    }
    out.section(sections::LENGTHS, &starts)?;
    out.section_from(sections::SIGNATURES, by_length.iter().map(|(signatures, _)| signatures.as_slice()))?;
    out.section_from(sections::SIGNATURE_TERMS, by_length.iter().map(|(_, terms)| terms.as_slice()))
}

/// A run of pages that one thread encodes.
#[derive(Default)]
struct Piece {
    pages: Vec<PageRecord>,
    terms: Vec<u8>,
    postings: Vec<u8>,
    grams: Vec<Gram>,
    gram_lists: Vec<u8>,
    keys: Vec<KeyEntry>,
}

struct KeyEntry {
    signature: Signature,
    term: u32,
    length: u8,
}

impl Piece {
    fn encode_pages(&mut self, terms: &[u32], spellings: &Spellings, log: &PostingLog, block_count: u32) {
        let mut blocks = Vec::new();
        for page in terms.chunks(PAGE_TERMS as usize) {
            self.pages.push(PageRecord {
                terms_start: self.terms.len() as u32,
                postings_start: self.postings.len() as u32,
            });
            let (mut previous, mut single_block): (&[u8], u32) = (&[], 0);
            for &term in page {
                let spelling = spellings.get(term);
                let shared = previous.iter().zip(spelling).take_while(|(a, b)| a == b).count();
                self.terms.extend_from_slice(&[shared as u8, (spelling.len() - shared) as u8]);
                self.terms.extend_from_slice(&spelling[shared..]);
                previous = spelling;

                log.read(term, &mut blocks);
                if let [block] = blocks[..] {
                    varint::write(&mut self.terms, varint::step(single_block, block) << 1 | 1);
                    single_block = block;
                } else {
                    let start = self.postings.len();
                    postings::encode(&blocks, block_count, &mut self.postings);
                    varint::write(&mut self.terms, (blocks.len() as u32) << 1);
                    varint::write(&mut self.terms, (self.postings.len() - start) as u32);
                }
            }
        }
    }

    fn index_keys<'a>(
        &mut self,
        spellings: impl Iterator<Item = &'a [u8]>,
        before: Option<&[u8]>,
        first_term: u32,
        inverter: &mut GramInverter,
    ) {
        let mut previous = before.map(identifier::key).unwrap_or_default();
        let mut is_signed = before.is_some_and(|spelling| !identifier::is_number(spelling));
        let mut key = Vec::new();
        for (index, spelling) in (0..).zip(spellings) {
            identifier::write_key(spelling, &mut key);
            let shared = previous.iter().zip(&key).take_while(|(a, b)| a == b).count();
            is_signed &= shared == key.len() && shared == previous.len();
            if !is_signed && !key.is_empty() && !identifier::is_number(spelling) {
                self.keys.push(KeyEntry {
                    signature: Signature::of(&key),
                    term: first_term + index,
                    length: key.len() as u8,
                });
                is_signed = true;
            }
            // The grams within the shared part have been noted for this page already.
            let first_new = if index % PAGE_TERMS == 0 { 0 } else { shared.saturating_sub(2) };
            let class = |at| key.get(at).map_or(KEY_END, |&byte| key_class(byte));
            for at in first_new..key.len() {
                inverter
                    .note(grams::gram([class(at), class(at + 1), class(at + 2)]), (index / PAGE_TERMS) as u8);
            }
            std::mem::swap(&mut previous, &mut key);
        }
        (self.grams, self.gram_lists) = inverter.take();
    }
}

/// A term with the next ten characters of its key packed into a number, so that sorting compares
/// numbers and does not chase pointers.
struct SortEntry {
    characters: u64,
    term: u32,
    /// How much of the spelling has been packed so far.
    consumed: u32,
}

/// The terms in order of key, then of spelling.
fn sorted(spellings: &Spellings) -> Vec<u32> {
    let mut entries: Vec<SortEntry> =
        (0..spellings.count()).map(|term| SortEntry { characters: 0, term, consumed: 0 }).collect();
    sort_by_rest_of_key(&mut entries, spellings);
    entries.iter().map(|entry| entry.term).collect()
}

fn sort_by_rest_of_key(entries: &mut [SortEntry], spellings: &Spellings) {
    const WORTH_THREADS: usize = 1 << 14;
    let advance = |entry: &mut SortEntry| {
        let (mut characters, mut room) = (0, 10);
        for &byte in &spellings.get(entry.term)[entry.consumed as usize..] {
            if room == 0 {
                break;
            }
            entry.consumed += 1;
            if byte != b'_' && byte != b'-' {
                room -= 1;
                characters |= u64::from(key_class(byte.to_ascii_lowercase())) << (6 * room);
            }
        }
        entry.characters = characters;
    };
    let is_tie = |a: &SortEntry, b: &SortEntry| a.characters == b.characters;
    let settle = |tie: &mut [SortEntry]| match tie {
        [_] => {}
        [first, ..] if first.characters % 64 == u64::from(KEY_END) => {
            tie.sort_unstable_by_key(|entry| spellings.get(entry.term));
        }
        _ => sort_by_rest_of_key(tie, spellings),
    };
    if entries.len() < WORTH_THREADS {
        entries.iter_mut().for_each(advance);
        entries.sort_unstable_by_key(|entry| entry.characters);
        entries.chunk_by_mut(is_tie).for_each(settle);
    } else {
        entries.par_iter_mut().for_each(advance);
        entries.par_sort_unstable_by_key(|entry| entry.characters);
        entries.par_chunk_by_mut(is_tie).for_each(settle);
    }
}
