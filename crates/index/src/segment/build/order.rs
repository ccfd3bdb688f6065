//! Sorts a segment's terms.

use rayon::prelude::*;

use super::spellings::{AHEAD, Spellings};
use crate::segment::vocabulary::{KEY_END, key_class};

/// A term with the next ten characters of its key packed into a number, so that sorting compares
/// numbers and does not chase pointers.
struct SortEntry {
    characters: u64,
    term: u32,
    /// How much of the spelling has been packed so far.
    consumed: u32,
}

/// The terms in order of key, then of spelling.
pub fn sorted(spellings: &Spellings) -> Vec<u32> {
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
    let advance = |entries: &mut [SortEntry]| {
        spellings.warm(entries.iter().map(|entry| entry.term));
        entries.iter_mut().for_each(advance);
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
        entries.chunks_mut(AHEAD).for_each(advance);
        entries.sort_unstable_by_key(|entry| entry.characters);
        entries.chunk_by_mut(is_tie).for_each(settle);
    } else {
        entries.par_chunks_mut(AHEAD).for_each(advance);
        entries.par_sort_unstable_by_key(|entry| entry.characters);
        entries.par_chunk_by_mut(is_tie).for_each(settle);
    }
}
