//! Finds patterns of up to 64 bytes in the terms of a vocabulary page.

use nearmiss_index::segment::TermView;

/// Shift-and: bit `n` of a state says that the text so far ends with the pattern up to position
/// `n`. The states of a term's prefix are kept for the next term, which mostly shares it.
#[derive(Clone)]
pub struct TermMatcher {
    /// For each byte, the positions at which it may stand.
    positions: [u64; 256],
    /// All ones for a byte that is passed over.
    passed_over: [u64; 256],
    /// The first position of each pattern, and the last.
    firsts: u64,
    lasts: u64,
    starts_term: bool,
    ends_term: bool,
    /// After each number of bytes: the state, and all states so far together.
    states: Vec<(u64, u64)>,
}

impl TermMatcher {
    fn blank() -> Self {
        Self {
            positions: [0; 256],
            passed_over: [0; 256],
            firsts: 0,
            lasts: 0,
            starts_term: false,
            ends_term: false,
            states: Vec::new(),
        }
    }

    /// Matches a spelling that holds one of the given bytes at each position in a row.
    pub fn of_spelling<Bytes: Iterator<Item = u8>>(
        positions: impl Iterator<Item = Bytes>,
        starts_term: bool,
        ends_term: bool,
    ) -> Self {
        let mut matcher = Self { firsts: 1, starts_term, ends_term, ..Self::blank() };
        for (position, bytes) in positions.enumerate() {
            matcher.lasts = 1 << position;
            bytes.for_each(|byte| matcher.positions[usize::from(byte)] |= 1 << position);
        }
        matcher
    }

    /// Matches a term whose key holds each of `keys`, or their beginnings if they are very long.
    pub fn of_keys(keys: &[&[u8]]) -> Self {
        let mut matcher = Self::blank();
        for key in keys.iter().filter(|key| !key.is_empty()).take(64) {
            matcher.add_key(&key[..key.len().min((64 / keys.len()).max(1))]);
        }
        matcher
    }

    /// Looks for groups of keys, and gives each group's bits among [`patterns_in`](Self::patterns_in). Of
    /// too many keys, the last of each group are left out.
    pub fn of_groups(groups: &[Vec<&[u8]>]) -> (Self, Vec<u64>) {
        let (mut matcher, mut bits) = (Self::blank(), vec![0; groups.len()]);
        for place in 0..groups.iter().map(Vec::len).max().unwrap_or(0) {
            for (group, bits) in groups.iter().zip(&mut bits) {
                let fits = |key: &&&[u8]| key.len() <= matcher.lasts.leading_zeros() as usize;
                *bits |= group.get(place).filter(fits).map_or(0, |key| matcher.add_key(key));
            }
        }
        (matcher, bits)
    }

    /// Returns the bit of the key's last position.
    fn add_key(&mut self, key: &[u8]) -> u64 {
        b"_-".iter().for_each(|&byte| self.passed_over[usize::from(byte)] = u64::MAX);
        let first = u64::BITS - self.lasts.leading_zeros();
        for (position, byte) in (first..).zip(key) {
            self.positions[usize::from(*byte)] |= 1 << position;
            self.positions[usize::from(byte.to_ascii_uppercase())] |= 1 << position;
        }
        let last = 1 << (first + key.len() as u32 - 1);
        (self.firsts, self.lasts) = (self.firsts | 1 << first, self.lasts | last);
        last
    }

    /// Whether a term has every pattern. The terms of a page must come in order.
    #[inline]
    pub fn accepts(&mut self, view: TermView) -> bool {
        self.patterns_in(view) == self.lasts
    }

    /// The last positions of the patterns that a term has. The terms of a page must come in order.
    #[inline]
    pub fn patterns_in(&mut self, view: TermView) -> u64 {
        if self.states.len() <= view.spelling.len() {
            self.states.resize(2 * view.spelling.len() + 1, (0, 0));
        }
        let (mut state, mut seen) = self.states[view.shared];
        let later = if self.starts_term { 0 } else { self.firsts };
        let mut firsts = if view.shared == 0 { self.firsts } else { later };
        for (&byte, kept) in view.spelling[view.shared..].iter().zip(&mut self.states[view.shared + 1..]) {
            state = (state << 1 | firsts) & self.positions[usize::from(byte)]
                | state & self.passed_over[usize::from(byte)];
            seen |= state;
            *kept = (state, seen);
            firsts = later;
        }
        (if self.ends_term { state } else { seen }) & self.lasts
    }
}
