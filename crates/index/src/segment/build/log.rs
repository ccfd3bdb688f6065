//! Postings while a segment is being built: for each key, a chain of its lists from each batch.

use crate::BitSet;

/// How many blocks a batch has at most, so that a block's number in it is one byte.
pub const BATCH_BLOCKS: usize = 256;

const MASK_BYTES: usize = BATCH_BLOCKS / 8;

/// The blocks of one batch that hold one key.
#[derive(Clone, Copy, Default)]
pub struct Mask([u64; BATCH_BLOCKS / 64]);

impl Mask {
    #[inline]
    pub fn insert(&mut self, block: u8) {
        self.0[usize::from(block / 64)] |= 1 << (block % 64);
    }

    /// Appends the list: its count less one, then a byte for each block or, if shorter, the mask.
    pub fn append_to(&self, lists: &mut Vec<u8>) {
        let count: u32 = self.0.iter().map(|word| word.count_ones()).sum();
        lists.push((count - 1) as u8);
        if count as usize >= MASK_BYTES {
            lists.extend_from_slice(bytemuck::bytes_of(&self.0));
        } else {
            for (start, &word) in [0, 64, 128, 192].into_iter().zip(&self.0) {
                BitSet::ones(word).for_each(|bit| lists.push(start + bit as u8));
            }
        }
    }
}

/// A link is `previous link | batch | list`.
pub struct PostingLog {
    links: Vec<u8>,
    /// For each key, where its last link starts; 0 for none.
    last_links: Vec<u32>,
    /// For each batch, the number of its first block.
    first_blocks: Vec<u32>,
}

const LINK_HEADER: usize = 7;

impl PostingLog {
    pub fn new(key_count: u32) -> Self {
        Self { links: vec![0], last_links: vec![0; key_count as usize], first_blocks: Vec::new() }
    }

    pub fn size(&self) -> usize {
        self.links.len()
    }

    /// Adds one batch: a list for each of `keys`, as [`Mask::append_to`] wrote them.
    pub fn add(&mut self, first_block: u32, keys: impl Iterator<Item = u32>, mut lists: &[u8]) {
        let batch = self.first_blocks.len() as u64;
        self.first_blocks.push(first_block);
        for key in keys {
            if key as usize >= self.last_links.len() {
                self.last_links.resize(key as usize + 1, 0);
            }
            let previous = std::mem::replace(&mut self.last_links[key as usize], self.links.len() as u32);
            self.links.extend_from_slice(&(u64::from(previous) | batch << 32).to_le_bytes()[..LINK_HEADER]);
            let (list, rest) = lists.split_at(1 + MASK_BYTES.min(usize::from(lists[0]) + 1));
            self.links.extend_from_slice(list);
            lists = rest;
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.last_links).filter(|(_, link)| **link != 0).map(|(key, _)| key)
    }

    /// Replaces `blocks` with those that hold `key`, in order.
    pub fn read(&self, key: u32, blocks: &mut Vec<u32>) {
        blocks.clear();
        let mut link = self.last_links[key as usize] as usize;
        while link != 0 {
            let (header, list) = self.links[link..].split_first_chunk::<8>().expect("a link is whole");
            let header = u64::from_le_bytes(*header);
            let first_block = self.first_blocks[(header >> 32 & 0xff_ffff) as usize];
            let count = (header >> 56) as usize + 1;
            if count >= MASK_BYTES {
                let start = blocks.len();
                for (offset, word) in (first_block..).step_by(64).zip(list[..MASK_BYTES].as_chunks().0) {
                    BitSet::ones(u64::from_le_bytes(*word)).for_each(|bit| blocks.push(offset + bit));
                }
                blocks[start..].reverse();
            } else {
                blocks.extend(list[..count].iter().rev().map(|&block| first_block + u32::from(block)));
            }
            link = header as u32 as usize;
        }
        blocks.reverse();
    }
}
