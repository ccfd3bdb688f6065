//! Grams: what the index knows of three neighbouring bytes.
//!
//! Bytes fall into 64 classes (letters without case, all digits as one), so a gram is 18 bits and
//! the table that collects them stays in cache. Text is indexed only by grams that reach outside a
//! word, since the vocabulary answers for what lies inside one. Bytes beyond ASCII share one class,
//! and get finer grams of their own.

use std::ops::RangeInclusive;

pub type Gram = u32;

/// One of the 64 classes of bytes.
pub type Class = u8;

const WORD_CLASSES: Class = 28;
const SPACE: Class = 60;
const CONTROL: Class = 61;
pub const NON_ASCII: Class = 62;

const CLASS_GRAMS: Gram = 1 << 18;
const PAIR_GRAMS: Gram = 1 << 14;
const TRIPLE_GRAMS: Gram = 1 << 16;
pub(crate) const GRAM_COUNT: Gram = CLASS_GRAMS + PAIR_GRAMS + TRIPLE_GRAMS;

const CLASSES: [Class; 256] = {
    let mut classes = [NON_ASCII; 256];
    let mut punctuation = WORD_CLASSES;
    let mut byte = 0_u8;
    while byte < 0x80 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' => byte.to_ascii_lowercase() - b'a',
            b'0'..=b'9' => 26,
            b'_' => 27,
            b' ' | b'\t' => SPACE,
            _ if byte.is_ascii_control() => CONTROL,
            _ => {
                punctuation += 1;
                punctuation - 1
            }
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}

#[inline]
pub fn gram(classes: [Class; 3]) -> Gram {
    classes.iter().fold(0, |gram, &class| gram << 6 | Gram::from(class))
}

/// The grams that begin with one, two or three given classes. Every position starts a gram, the
/// last two of a block included, so this finds patterns shorter than a gram.
pub fn starting_with(classes: &[Class]) -> RangeInclusive<Gram> {
    let padded = |filler| gram([0, 1, 2].map(|at| classes.get(at).copied().unwrap_or(filler)));
    padded(0)..=padded(63)
}

/// The gram of two neighbouring bytes beyond ASCII.
pub fn non_ascii_pair(first: u8, second: u8) -> Gram {
    CLASS_GRAMS + (Gram::from(first & 0x7f) << 7 | Gram::from(second & 0x7f))
}

/// The gram of three neighbouring bytes beyond ASCII; several triples share one.
pub fn non_ascii_triple(bytes: [u8; 3]) -> Gram {
    let packed = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
    CLASS_GRAMS + PAIR_GRAMS + (packed.wrapping_mul(0x9e37_79b1) >> 16)
}

/// Finds the distinct grams of one block after another.
pub(crate) struct Collector {
    /// The `round` in which each class gram was last met.
    last_seen: Box<[u8; CLASS_GRAMS as usize]>,
    round: u8,
    found: Box<[Gram; STRIDE]>,
}

const STRIDE: usize = 4096;

impl Collector {
    pub fn new() -> Self {
        let last_seen = vec![0; CLASS_GRAMS as usize].try_into().expect("the length is the array's");
        Self { last_seen, round: 0, found: Box::new([0; STRIDE]) }
    }

    /// Visits each gram of `block` at least once.
    pub fn for_each(&mut self, block: &[u8], mut visit: impl FnMut(Gram)) {
        if self.round == u8::MAX {
            self.last_seen.fill(0);
            self.round = 0;
        }
        self.round += 1;
        let round = self.round;
        let mut window = gram([CONTROL; 3]);
        for stretch in block.chunks(STRIDE).chain([&b"\n\n"[..]]) {
            // Whether a gram is new cannot be predicted, so this loop has no branch.
            let mut count = 0;
            for &byte in stretch {
                window = window << 6 | Gram::from(class(byte));
                let gram = window % CLASS_GRAMS;
                self.found[count % STRIDE] = gram;
                count += usize::from(std::mem::replace(&mut self.last_seen[gram as usize], round) != round);
            }
            let mut kept = 0;
            for at in 0..count {
                let gram = self.found[at % STRIDE];
                self.found[kept % STRIDE] = gram;
                kept +=
                    usize::from((gram >> 12).max(gram >> 6 & 63).max(gram & 63) >= Gram::from(WORD_CLASSES));
            }
            self.found[..kept].iter().copied().for_each(&mut visit);
        }
        if !block.is_ascii() {
            for run in block.split(u8::is_ascii) {
                run.windows(2).for_each(|pair| visit(non_ascii_pair(pair[0], pair[1])));
                run.windows(3).for_each(|bytes| visit(non_ascii_triple([bytes[0], bytes[1], bytes[2]])));
            }
        }
    }
}
