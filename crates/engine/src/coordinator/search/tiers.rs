//! Which steps of a query run together, and when.
//!
//! Tiers run in order. But if none of a clause's matches so far is conclusive, the rivals of its later tiers
//! join the first tier that has any, and their matches compete by score.

use std::sync::Arc;

use nearmiss_search::Result;
use nearmiss_search::ranked::{CompiledQuery, Search, Standing, When};

use super::hits::Hits;
use super::statistics::Opener;
use super::windows::Windows;
use crate::fanout::Fanout;

/// Opens one search's tiers in turn.
pub struct Tiers<'a> {
    fanout: &'a Fanout<'a>,
    search: &'a Search,
    query: &'a CompiledQuery,
    opener: Opener<'a>,
    /// The first step that has been neither opened nor passed over.
    next: usize,
    /// The steps that have been opened, in that order.
    pub opened: Vec<usize>,
    /// The clauses that have had a conclusive match.
    settled: Vec<usize>,
    /// Rivals join even a conclusive match, so that the score from which they never win can be measured.
    pub always_contests: bool,
}

impl<'a> Tiers<'a> {
    pub fn new(fanout: &'a Fanout<'a>, search: &'a Search, query: &'a CompiledQuery) -> Self {
        let (opener, opened, settled) = (Opener::new(fanout, search, query), Vec::new(), Vec::new());
        Self { fanout, search, query, opener, next: 0, opened, settled, always_contests: false }
    }

    /// The steps of the next tier that has any to run.
    pub fn next_steps(&mut self, has_hits: bool) -> Option<Vec<usize>> {
        let steps = &self.query.steps;
        while let Some(first) = steps.get(self.next) {
            let tier = self.next..steps.partition_point(|step| step.tier <= first.tier);
            self.next = tier.end;
            let is_due = |when: When| when == When::Always || (when == When::AfterHits) == has_hits;
            let due = Vec::from_iter(tier.filter(|&step| is_due(steps[step].when) && !self.has_run(step)));
            if !due.is_empty() {
                return Some(due);
            }
        }
        None
    }

    /// Opens the steps and any rivals, with enough matches at hand to bring `hits` up to `wanted`.
    pub fn open(&mut self, steps: &[usize], hits: &Hits, wanted: usize) -> Result<Windows<'a>> {
        let (all, mut windows) = (&self.query.steps, Windows::new(self.fanout, self.search, self.query));
        let tier = all[steps[0]].tier;
        self.opened.extend(steps);
        windows.add(self.opener.open(steps, tier)?);
        windows.fill(hits, wanted)?;

        let mut contested = Vec::new();
        for found in windows.next_window() {
            let step = &all[found.step];
            let is_settled = found.is_conclusive && !self.always_contests;
            if is_settled || step.strategy.standing != Standing::Firm {
                (if is_settled { &mut self.settled } else { &mut contested }).push(step.clause);
            }
        }
        contested.retain(|clause| !self.settled.contains(clause));
        let first_rival = self.opened.len();
        for (number, step) in all.iter().enumerate().skip(self.next) {
            if step.strategy.standing == Standing::Rival
                && contested.contains(&step.clause)
                && !self.has_run(number)
            {
                self.opened.push(number);
            }
        }
        windows.add(self.opener.open(&self.opened[first_rival..], tier)?);
        Ok(windows)
    }

    /// A retriever may have a place in several tiers, and runs in the first that opens.
    fn has_run(&self, step: usize) -> bool {
        let retriever = |step: usize| &self.query.steps[step].strategy.retriever;
        self.opened.iter().any(|&other| Arc::ptr_eq(retriever(other), retriever(step)))
    }
}
