//! Sorted lists of numbers below a bound, stored as coded gaps or, when dense, as a bitmap.
//!
//! Files are indexed in path order, so a word's blocks come in clusters. Exp-Golomb gaps reward
//! that, where bit-packing pays for the widest gap of each group.

use std::ops::Range;

use crate::BitSet;

const SHIFT_BITS: u32 = 4;

/// A stored list, not yet decoded.
#[derive(Clone, Copy, Debug)]
pub struct Postings<'a> {
    count: u32,
    form: Form<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Form<'a> {
    Single(u32),
    Gaps { bytes: &'a [u8], bound: u32 },
    Bitmap(&'a [u8]),
}

impl<'a> Postings<'a> {
    pub(crate) fn single(number: u32) -> Self {
        Self { count: 1, form: Form::Single(number) }
    }

    pub(crate) fn stored(bytes: &'a [u8], count: u32, bound: u32) -> Self {
        let form =
            if is_bitmap(bytes.len(), bound) { Form::Bitmap(bytes) } else { Form::Gaps { bytes, bound } };
        Self { count: count.min(bound), form }
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        match self.form {
            Form::Single(number) => visit(number),
            Form::Bitmap(bytes) => {
                for (start, at) in (0..).step_by(64).zip((0..bytes.len()).step_by(8)) {
                    BitSet::ones(load(bytes, at)).for_each(|bit| visit(start + bit));
                }
            }
            Form::Gaps { bytes, bound } => {
                let head = load(bytes, 0);
                let shift = low_bits(head, SHIFT_BITS);
                let mut number = low_bits(head >> SHIFT_BITS, width(bound));
                let mut position = (SHIFT_BITS + width(bound)) as usize;
                visit(number);
                for _ in 1..self.count {
                    let bits = load(bytes, position / 8) >> (position % 8);
                    let zeros = bits.trailing_zeros().min(31 - shift);
                    let length = zeros + shift;
                    let gap = (1 << length | low_bits(bits >> (zeros + 1), length)) - (1 << shift);
                    number = number.wrapping_add(gap).wrapping_add(1);
                    position += (zeros + 1 + length) as usize;
                    visit(number);
                }
            }
        }
    }

    pub fn for_each_within(&self, range: Range<u32>, mut visit: impl FnMut(u32)) {
        match self.form {
            Form::Bitmap(bytes) => range
                .filter(|&number| load(bytes, number as usize / 8) >> (number % 8) & 1 == 1)
                .for_each(visit),
            _ => self.for_each(|number| {
                if range.contains(&number) {
                    visit(number);
                }
            }),
        }
    }

    pub fn add_to(&self, set: &mut BitSet) {
        match self.form {
            Form::Bitmap(bytes) => set.unite_bitmap(bytes),
            _ => self.for_each(|number| set.insert(number)),
        }
    }
}

/// Appends a non-empty, increasing list of numbers below `bound`, itself below 2^27 so that a
/// code fits one 64-bit load.
pub(crate) fn encode(numbers: &[u32], bound: u32, out: &mut Vec<u8>) {
    let start = out.len();
    // From here up a bitmap is hardly larger than the gaps, and far quicker to read.
    if numbers.len() < bound as usize / 5 {
        encode_gaps(numbers, bound, out);
        if !is_bitmap(out.len() - start, bound) {
            return;
        }
        out.truncate(start);
    }
    out.resize(start + bound.div_ceil(8) as usize, 0);
    for &number in numbers {
        out[start + (number / 8) as usize] |= 1 << (number % 8);
    }
}

fn encode_gaps(numbers: &[u32], bound: u32, out: &mut Vec<u8>) {
    let gaps = || numbers.windows(2).map(|pair| pair[1] - pair[0] - 1);
    let mean_width = gaps().map(|gap| width(gap) as usize).sum::<usize>() / (numbers.len() - 1).max(1);
    let shift = (mean_width as u32).saturating_sub(1).min((1 << SHIFT_BITS) - 1);

    // No code is longer than seven bytes.
    let mut end = out.len();
    out.resize(end + 7 * numbers.len() + 16, 0);
    let (room, mut pending, mut filled) = (&mut out[..], 0_u64, 0);
    let mut write = |bits: u64, length: u32| {
        pending |= bits << filled;
        filled += length;
        room[end..end + 8].copy_from_slice(&pending.to_le_bytes());
        end += (filled / 8) as usize;
        pending >>= filled & !7;
        filled %= 8;
    };
    write(u64::from(shift) | u64::from(numbers[0]) << SHIFT_BITS, SHIFT_BITS + width(bound));
    for gap in gaps() {
        let value = u64::from(gap) + (1 << shift);
        let length = value.ilog2();
        let zeros = length - shift;
        write((1 | (value ^ 1 << length) << 1) << zeros, zeros + 1 + length);
    }
    write(0, 7);
    out.truncate(end);
}

fn is_bitmap(length: usize, bound: u32) -> bool {
    length >= bound.div_ceil(8) as usize
}

#[inline]
fn width(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}

#[inline]
fn low_bits(bits: u64, count: u32) -> u32 {
    (bits & ((1 << count) - 1)) as u32
}

/// Eight bytes from `at`, with zeros past the end.
#[inline]
fn load(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_every_density_come_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let bits = random.u32(0..22);
            let bound = random.u32(1..=1 << bits);
            let mut numbers: Vec<u32> = (0..random.u32(1..300)).map(|_| random.u32(0..bound)).collect();
            numbers.sort_unstable();
            numbers.dedup();
            let mut bytes = Vec::new();
            encode(&numbers, bound, &mut bytes);
            let postings = Postings::stored(&bytes, numbers.len() as u32, bound);
            let mut decoded = Vec::new();
            postings.for_each(|number| decoded.push(number));
            assert_eq!(decoded, numbers);
            let mut set = BitSet::empty(bound);
            postings.add_to(&mut set);
            assert_eq!(set.iter().collect::<Vec<_>>(), numbers);
        }
    }
}
