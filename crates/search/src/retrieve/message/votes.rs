//! Blocks get votes for the words of a message that they hold, by IDF, and for its pairs of words.

use std::ops::Range;
use std::sync::OnceLock;

use nearmiss_index::text::grams::{self, Gram};
use nearmiss_index::{BitSet, Result};
use nearmiss_lang::identifier::is_number;

use super::pieces::for_each_piece;
use super::tally::Tally;
use crate::scoped::ScopedSnapshot;
use crate::spell::expand;
use crate::visible::VisibleSegment;

/// Only this many words vote, from the start of the message.
const MAX_VOTERS: usize = 40;
/// A word beyond ASCII is looked up by this many of its grams.
const MAX_WORD_GRAMS: usize = 12;
/// A rare word is as likely a value as the message's own, so its IDF counts only up to this.
const MAX_VOTES: u32 = 7;
/// For two words that may stand together in a block as they do in the message.
pub const PAIR_VOTES: u32 = 5;
/// For a word of a route that may have a slash on the same side in a block.
const SLASH_VOTES: u32 = 2;

/// The words of a message that vote.
pub struct Voters {
    text: Vec<u8>,
    words: Vec<Range<usize>>,
    /// Whether a slash beside a word earns votes too.
    is_route: bool,
    /// For each segment, the blocks that hold each word.
    postings: OnceLock<Vec<Vec<BitSet>>>,
}

impl Voters {
    /// Numbers and single letters have no vote.
    pub fn of(text: &[u8]) -> Self {
        let mut words = Vec::new();
        for_each_piece(text, |word| words.push(word));
        words.retain(|word| word.len() > 1 && !is_number(&text[word.clone()]));
        words.truncate(MAX_VOTERS);
        Self { text: text.to_vec(), words, is_route: false, postings: OnceLock::new() }
    }

    /// The words of a request, whose neighbours in a router's pattern are slashes and parameters.
    pub fn of_route(text: &str) -> Self {
        Self { is_route: true, ..Self::of(text.as_bytes()) }
    }

    /// How many blocks the sources in scope have, and then how many of them hold each word. A block
    /// counts once for each source that has it, as it would if they shared nothing.
    pub fn frequencies(&self, scoped: ScopedSnapshot) -> Vec<u64> {
        let postings = self.postings(scoped);
        let in_segments = scoped.map_segments(|segment| {
            let mut counts = vec![0; 1 + self.words.len()];
            for run in segment.part.block_owners()? {
                let sources =
                    run.sources.iter().filter(|&&place| scoped.scope.covers_source(segment.shard, place));
                let sources = sources.count() as u64;
                counts[0] += sources * run.blocks.len() as u64;
                for (count, blocks) in
                    counts[1..].iter_mut().zip(&postings[segment.number]).filter(|_| sources > 0)
                {
                    *count += sources * count_within(blocks, &run.blocks);
                }
            }
            Ok(counts)
        });
        (0..=self.words.len())
            .map(|at| in_segments.iter().filter_map(|counts| counts.get(at)).sum())
            .collect()
    }

    /// Each segment's votes, given the [`frequencies`](Self::frequencies) of all partitions.
    pub fn tally(&self, scoped: ScopedSnapshot, frequencies: &[u64]) -> Vec<Option<Tally>> {
        let Some((all_blocks, frequencies)) = frequencies.split_first() else { return Vec::new() };
        let word = |at: usize| &self.text[self.words[at].clone()];
        let votes = (0..self.words.len()).zip(frequencies).map(|(at, &blocks)| {
            let is_repeat = (0..at).any(|earlier| word(earlier).eq_ignore_ascii_case(word(at)));
            if is_repeat { 0 } else { (all_blocks / blocks.max(1)).max(2).ilog2().min(MAX_VOTES) }
        });
        let (votes, postings): (Vec<u32>, _) = (votes.collect(), self.postings(scoped));
        scoped.map_segments(|segment| {
            let (sets, mut tally) =
                (&postings[segment.number], Tally::new(segment.part.segment.block_count()));
            sets.iter().zip(&votes).for_each(|(blocks, &votes)| tally.add(blocks, votes));
            let pairs = self.words.windows(2).zip(sets.windows(2));
            for (pair, sets) in pairs.filter(|(pair, _)| pair[1].start - pair[0].end <= 2) {
                let mut together = sets[0].clone();
                together.intersect(&sets[1]);
                if !together.is_empty() {
                    narrow_by_gram(segment, &self.text[pair[0].end - 2..pair[1].start + 2], &mut together)?;
                    tally.add(&together, PAIR_VOTES);
                }
            }
            for (word, blocks) in self.words.iter().zip(sets).filter(|_| self.is_route) {
                let edges = [word.start.saturating_sub(1)..word.start + 2, word.end - 2..word.end + 1];
                for edge in
                    edges.into_iter().filter_map(|it| self.text.get(it)).filter(|it| it.contains(&b'/'))
                {
                    let mut with_slash = blocks.clone();
                    narrow_by_gram(segment, edge, &mut with_slash)?;
                    tally.add(&with_slash, SLASH_VOTES);
                }
            }
            Ok(Some(tally))
        })
    }

    fn postings(&self, scoped: ScopedSnapshot) -> &[Vec<BitSet>] {
        self.postings.get_or_init(|| {
            scoped.map_segments(|segment| {
                self.words.iter().map(|word| blocks_with(segment, &self.text[word.clone()])).collect()
            })
        })
    }
}

/// The blocks that hold a word. The vocabulary has only ASCII, so grams answer for any other word.
fn blocks_with(segment: &VisibleSegment, word: &[u8]) -> Result<BitSet> {
    if word.is_ascii() {
        return expand::blocks_with(segment, word);
    }
    let mut blocks = BitSet::full(segment.part.segment.block_count());
    let mut word_grams: Vec<Gram> = non_ascii_grams(word).collect();
    if word_grams.len() < 2 {
        word_grams.extend(grams::within(word));
    }
    for gram in word_grams.into_iter().take(MAX_WORD_GRAMS) {
        keep_with_gram(segment, gram, &mut blocks)?;
    }
    Ok(blocks)
}

fn non_ascii_grams(text: &[u8]) -> impl Iterator<Item = Gram> {
    let triples = text.array_windows::<3>().filter(|bytes| !bytes.iter().any(u8::is_ascii));
    triples.map(|bytes| grams::non_ascii_triple(*bytes))
}

/// Keeps the blocks that have the gram across the gap between two words.
fn narrow_by_gram(segment: &VisibleSegment, gap: &[u8], blocks: &mut BitSet) -> Result<()> {
    let mut gap_grams: Vec<Gram> = non_ascii_grams(gap).collect();
    if gap_grams.is_empty() {
        gap_grams.extend(grams::within(gap));
    }
    // The middle gram, since the rarest would differ from one segment to the next.
    gap_grams.get(gap_grams.len() / 2).map_or(Ok(()), |&gram| keep_with_gram(segment, gram, blocks))
}

fn keep_with_gram(segment: &VisibleSegment, gram: Gram, blocks: &mut BitSet) -> Result<()> {
    let mut with_gram = BitSet::empty(segment.part.segment.block_count());
    segment.part.segment.grams().find(&(gram..=gram))?.add_to(&mut with_gram)?;
    blocks.intersect(&with_gram);
    Ok(())
}

fn count_within(set: &BitSet, range: &Range<u32>) -> u64 {
    let word = |number: u32| number as usize / 64;
    let below_in_word = |number: u32| {
        set.words().get(word(number)).map_or(0, |bits| (bits & ((1 << (number % 64)) - 1)).count_ones())
    };
    let between = set.words().get(word(range.start)..word(range.end)).unwrap_or_default();
    let between: u32 = between.iter().map(|bits| bits.count_ones()).sum();
    (between + below_in_word(range.end)).saturating_sub(below_in_word(range.start)).into()
}
