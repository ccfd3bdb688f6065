//! Notes which blocks of a batch hold each gram and each word. Every byte indexed passes here.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;

use super::log::Mask;
use super::{Spellings, spread};
use crate::text::grams::{GRAM_COUNT, Gram};

pub struct GramInverter {
    /// For each gram, one more than its place in `entries`; 0 for none.
    places: Vec<u32>,
    grams: Vec<Gram>,
    masks: Vec<Mask>,
}

impl GramInverter {
    pub fn new() -> Self {
        Self { places: vec![0; GRAM_COUNT as usize], grams: Vec::new(), masks: Vec::new() }
    }

    #[inline]
    pub fn note(&mut self, gram: Gram, block: u8) {
        let place = &mut self.places[gram as usize];
        if *place == 0 {
            self.grams.push(gram);
            self.masks.push(Mask::default());
            *place = self.grams.len() as u32;
        }
        self.masks[*place as usize - 1].insert(block);
    }

    /// Returns the grams and their lists, and starts afresh.
    pub fn take(&mut self) -> (Vec<Gram>, Vec<u8>) {
        let mut lists = Vec::with_capacity(self.masks.len() * 8);
        self.masks.drain(..).for_each(|mask| mask.append_to(&mut lists));
        self.grams.iter().for_each(|&gram| self.places[gram as usize] = 0);
        (std::mem::take(&mut self.grams), lists)
    }
}

const HEAD: usize = 16;

/// One cache line: most words are told apart, and noted, without touching another.
#[repr(align(64))]
struct WordEntry {
    head: u128,
    blocks: Mask,
    length: u32,
    hash: u32,
}

#[derive(Default)]
pub struct WordInverter {
    numbers: HashTable<u32>,
    entries: Vec<WordEntry>,
    spellings: Spellings,
}

impl WordInverter {
    #[inline]
    pub fn note(&mut self, text: &[u8], word: Range<usize>, block: u8) {
        let head = head_of(text, &word);
        let spelling = &text[word];
        let hash = hash_of(head, spelling);
        let is_same = |&number: &u32| {
            let entry = &self.entries[number as usize];
            entry.head == head
                && entry.length as usize == spelling.len()
                && (spelling.len() <= HEAD || self.spellings.get(number) == spelling)
        };
        let number = match self.numbers.find(spread(hash), is_same) {
            Some(&number) => number,
            None => self.insert(spelling, head, hash),
        };
        self.entries[number as usize].blocks.insert(block);
    }

    #[inline(never)]
    fn insert(&mut self, spelling: &[u8], head: u128, hash: u32) -> u32 {
        let number = self.spellings.push(spelling);
        self.entries.push(WordEntry { head, blocks: Mask::default(), length: spelling.len() as u32, hash });
        self.numbers
            .insert_unique(spread(hash), number, |&number| spread(self.entries[number as usize].hash));
        number
    }

    /// Returns the words, their hashes and their lists, and starts afresh.
    pub fn take(&mut self) -> (Spellings, Vec<u32>, Vec<u8>) {
        let mut lists = Vec::with_capacity(self.entries.len() * 4);
        self.entries.iter().for_each(|entry| entry.blocks.append_to(&mut lists));
        self.numbers.clear();
        (std::mem::take(&mut self.spellings), self.entries.drain(..).map(|entry| entry.hash).collect(), lists)
    }
}

/// A word's first bytes, padded with zeros.
#[inline]
fn head_of(text: &[u8], word: &Range<usize>) -> u128 {
    const MASKS: [u128; HEAD + 1] = {
        let mut masks = [u128::MAX; HEAD + 1];
        let mut length = 0;
        while length < HEAD {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    let rest = &text[word.start..];
    let bytes = match rest.first_chunk() {
        Some(bytes) => u128::from_le_bytes(*bytes),
        None => rest.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte)),
    };
    bytes & MASKS[(word.end - word.start).min(HEAD)]
}

#[inline]
fn hash_of(head: u128, spelling: &[u8]) -> u32 {
    // Seeded anew in each process, so that no file can be written to collide.
    static STATE: std::sync::LazyLock<foldhash::fast::RandomState> =
        std::sync::LazyLock::new(Default::default);
    let hash = if spelling.len() <= HEAD { STATE.hash_one(head) } else { STATE.hash_one(spelling) };
    (hash >> 32) as u32 ^ hash as u32
}
