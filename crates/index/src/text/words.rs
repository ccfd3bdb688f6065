//! The words of a text, as the vocabulary holds them.

use std::ops::Range;

use wide::u8x16;

use crate::BitSet;

/// The longest term. A longer word is indexed as overlapping pieces of this length.
pub const MAX_TERM: usize = 255;

/// Any run of this many bytes of a word lies whole within one of its terms.
pub const MAX_FRAGMENT: usize = 64;

/// Visits each word, and after the last word of `a-b-c` the whole compound as well.
#[inline]
pub fn for_each_term(text: &[u8], mut visit: impl FnMut(Range<usize>)) {
    let mut compound_start = None;
    for_each_word(text, |word| {
        let is_joined = text.get(word.end) == Some(&b'-')
            && text.get(word.end + 1).is_some_and(u8::is_ascii_alphabetic)
            && (compound_start.is_some() || text[word.start].is_ascii_alphabetic());
        let mut start = word.start;
        loop {
            let end = word.end.min(start + MAX_TERM);
            visit(start..end);
            if end == word.end {
                break;
            }
            start = end - MAX_FRAGMENT;
        }
        if is_joined {
            compound_start.get_or_insert(word.start);
        } else if let Some(start) = compound_start.take()
            && word.end - start <= MAX_TERM
        {
            visit(start..word.end);
        }
    });
}

/// Visits each run of ASCII letters, digits and `_`.
#[inline]
pub fn for_each_word(text: &[u8], mut visit: impl FnMut(Range<usize>)) {
    let (chunks, rest) = text.as_chunks::<64>();
    // The padding ends a word that runs to the end of the text.
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);

    let (mut carry, mut start) = (0, 0);
    for (index, chunk) in chunks.iter().chain([&last]).enumerate() {
        let mask = word_mask(chunk);
        let before = mask << 1 | carry;
        let mut starts = BitSet::ones(mask & !before).map(|bit| index * 64 + bit as usize);
        if carry == 0 {
            start = starts.next().unwrap_or_default();
        }
        for bit in BitSet::ones(!mask & before) {
            visit(start..index * 64 + bit as usize);
            start = starts.next().unwrap_or_default();
        }
        carry = mask >> 63;
    }
}

/// One bit for each byte that belongs to a word.
#[inline]
fn word_mask(chunk: &[u8; 64]) -> u64 {
    let within = |bytes: u8x16, low: u8, high: u8| {
        let offset = bytes - u8x16::splat(low);
        offset.min(u8x16::splat(high - low)).simd_eq(offset)
    };
    chunk.as_chunks::<16>().0.iter().enumerate().fold(0, |mask, (index, &lane)| {
        let bytes = u8x16::from_array(lane);
        let is_word = within(bytes | u8x16::splat(0x20), b'a', b'z')
            | within(bytes, b'0', b'9')
            | bytes.simd_eq(u8x16::splat(b'_'));
        mask | u64::from(is_word.to_bitmask()) << (16 * index)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_equal_a_plain_split() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let gap_odds = random.u8(2..90);
            let text: Vec<u8> = (0..random.usize(0..300))
                .map(|_| if random.u8(..gap_odds) == 0 { random.u8(..) } else { random.alphanumeric() as u8 })
                .collect();
            let mut found = Vec::new();
            for_each_word(&text, |word| found.push(&text[word]));
            let split = text.split(|&byte| !nearmiss_lang::identifier::is_word_byte(byte));
            assert_eq!(found, split.filter(|word| !word.is_empty()).collect::<Vec<_>>());
        }
    }

    #[test]
    fn hyphenated_compounds_are_terms_too() {
        let text = "--max-pod-age n-1 2-b";
        let mut found = Vec::new();
        for_each_term(text.as_bytes(), |term| found.push(&text[term]));
        assert_eq!(found, ["max", "pod", "age", "max-pod-age", "n", "1", "2", "b"]);
    }
}
