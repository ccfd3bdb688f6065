//! Applies a plan to a segment, skipping any filter that costs more than it can save.

use std::ops::RangeInclusive;

use nearmiss_index::segment::{GramLists, Segment};
use nearmiss_index::text::grams::Gram;
use nearmiss_index::{BitSet, Result};

use super::need::Need;
use super::word::WordPattern;

/// Rough costs, in nanoseconds.
const BLOCK_COST: u64 = 6000;
const PAGE_COST: u64 = 800;
const POSTING_COST: u64 = 3;
const LOOKUP_COST: u64 = 10_000;
const GRAM_COST: u64 = 1000;

/// The share of the blocks that a gram is expected to rule out, until some have been tried.
const FIRST_SELECTIVITY: f32 = 0.2;

/// A word with less information than this rules out too little to pay for a long search of the vocabulary.
const MIN_SELECTIVE_BITS: f32 = 10.0;

/// Takes out of `blocks` those that cannot meet the need.
pub(super) fn narrow(segment: &Segment, need: &Need, spans_lines: bool, blocks: &mut BitSet) -> Result<()> {
    Narrower { segment, spans_lines, spent: 0 }.narrow(need, blocks)
}

struct Narrower<'a> {
    segment: &'a Segment,
    spans_lines: bool,
    /// The estimated cost so far, in nanoseconds.
    spent: u64,
}

impl<'a> Narrower<'a> {
    fn narrow(&mut self, need: &Need, blocks: &mut BitSet) -> Result<()> {
        match need {
            Need::All(needs) => self.narrow_by_all(needs, blocks),
            Need::Any(needs) => self.narrow_by_any(needs, blocks),
            Need::Gram(_) => self.narrow_by_all(std::slice::from_ref(need), blocks),
            Need::Word(word) => self.narrow_by_word(word, blocks),
        }
    }

    /// Grams first, rarest first, since their cost is known and small; then words, most selective first.
    fn narrow_by_all(&mut self, needs: &[Need], blocks: &mut BitSet) -> Result<()> {
        let (mut grams, mut words, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for need in needs {
            match need {
                Need::Gram(ranges)
                    if !ranges.last().map_or(Ok(true), |it| self.segment.grams().knows(it))? => {}
                Need::Gram(ranges) => {
                    let lists = self.find(ranges)?;
                    match lists.iter().map(GramLists::count).sum::<u64>() {
                        0 => return self.narrow_by_any(&[], blocks),
                        count => grams.push((count, lists)),
                    }
                }
                Need::Word(word) => words.push(word),
                _ => choices.push(need),
            }
        }
        grams.sort_by_key(|(count, _)| *count);
        words.sort_by(|a, b| b.information().total_cmp(&a.information()));
        // Neighbouring grams go together, so one rules out far less than its rarity suggests, and
        // how much the last few did is the best guess for the next.
        let (mut left, mut selectivity) = (blocks.count(), FIRST_SELECTIVITY);
        for (_, lists) in grams {
            let cost = GRAM_COST + lists.iter().map(GramLists::cost).sum::<u64>() * POSTING_COST;
            if cost as f32 <= selectivity * (u64::from(left) * BLOCK_COST) as f32 {
                self.spent += cost + LOOKUP_COST;
                let mut matching = BitSet::empty(self.segment.block_count());
                lists.iter().try_for_each(|list| list.add_to(&mut matching))?;
                self.keep(matching, blocks)?;
                let before = std::mem::replace(&mut left, blocks.count());
                selectivity = (selectivity * 2.0 + 1.0 - left as f32 / before as f32)
                    .min(3.0 * FIRST_SELECTIVITY)
                    / 3.0;
            }
        }
        // A whole word is one look-up, but part of one is a search of the vocabulary.
        let (whole, partial): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.is_whole());
        whole.into_iter().try_for_each(|word| self.narrow_by_word(word, blocks))?;
        choices.into_iter().try_for_each(|choice| self.narrow(choice, blocks))?;
        partial.into_iter().try_for_each(|word| self.narrow_by_word(word, blocks))
    }

    fn narrow_by_any(&mut self, needs: &[Need], blocks: &mut BitSet) -> Result<()> {
        let limit = self.spent + scan_cost(blocks).max(100 * LOOKUP_COST);
        let mut found = BitSet::empty(self.segment.block_count());
        for need in needs {
            // Thousands of patterns are quicker to match on the text than to look up one by one.
            if self.spent > limit || blocks.is_empty() {
                return Ok(());
            }
            let mut passing = blocks.clone();
            self.narrow(need, &mut passing)?;
            found.unite(&passing);
        }
        *blocks = found;
        Ok(())
    }

    fn find(&self, grams: &[RangeInclusive<Gram>]) -> Result<Vec<GramLists<'a>>> {
        grams.iter().map(|range| self.segment.grams().find(range)).collect()
    }

    fn narrow_by_word(&mut self, word: &WordPattern, blocks: &mut BitSet) -> Result<()> {
        let scan_cost = scan_cost(blocks);
        if scan_cost == 0 {
            return Ok(());
        }
        let budget = scan_cost / if word.information() < MIN_SELECTIVE_BITS { 100 } else { 2 };
        let vocabulary = self.segment.vocabulary();
        self.spent += LOOKUP_COST;
        let Some((terms, pages)) = word.terms(vocabulary, (budget / PAGE_COST).max(1) as u32)? else {
            return Ok(());
        };
        let cost = terms.iter().map(|term| u64::from(term.block_count) * POSTING_COST).sum::<u64>();
        self.spent += u64::from(pages) * PAGE_COST;
        if cost > scan_cost / 2 {
            return Ok(());
        }
        self.spent += cost;
        let mut matching = BitSet::empty(self.segment.block_count());
        for term in terms {
            vocabulary.postings(term)?.add_to(&mut matching);
        }
        self.keep(matching, blocks)
    }

    fn keep(&self, matching: BitSet, blocks: &mut BitSet) -> Result<()> {
        blocks.intersect(&if self.spans_lines { self.segment.whole_blobs(&matching)? } else { matching });
        Ok(())
    }
}

fn scan_cost(blocks: &BitSet) -> u64 {
    u64::from(blocks.count()) * BLOCK_COST
}
