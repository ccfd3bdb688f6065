//! The query phase: opens the tiers of a query, best first, until there are enough hits.

use std::sync::Arc;

use nearmiss_search::Result;
use nearmiss_search::ranked::{CompiledQuery, OpenStep, Search, Step, When};
use nearmiss_search::spell::Correction;

use super::hits::Hits;
use super::statistics::{OpenSteps, Opener};
use super::windows::{self, Stream};
use crate::fanout::Fanout;

/// The outcome of the query phase.
#[derive(Default)]
pub struct Ranking {
    pub hits: Hits,
    /// The steps that have matches or files to count.
    pub open: OpenSteps,
    /// What was taken for typos, the likeliest first.
    pub corrections: Vec<Correction>,
    /// Some matching files may not be counted.
    pub is_lower_bound: bool,
    /// Whether a next page would have hits.
    pub has_more: bool,
    /// How the query was read, in words.
    pub interpreted: String,
    /// The summaries of the retrievers that were run, each once.
    pub tried: Vec<&'static str>,
}

/// Finds at least `wanted` hits, or all that there are.
pub fn rank(fanout: &Fanout, search: &Search, wanted: usize) -> Result<Ranking> {
    let (query, mut ranking) = (search.compiled()?, Ranking::default());
    let (mut opened, mut first_found) = (Vec::<&Step>::new(), Vec::new());
    let mut opener = Opener::new(fanout, search, &query);
    let numbered: Vec<(usize, &Step)> = query.steps.iter().enumerate().collect();
    for tier in numbered.chunk_by(|a, b| a.1.tier == b.1.tier) {
        let has_hits = !ranking.hits.all.is_empty();
        let is_due = |step: &Step| {
            let has_run =
                opened.iter().any(|other| Arc::ptr_eq(&other.strategy.retriever, &step.strategy.retriever));
            !has_run && (step.when == When::Always || (step.when == When::AfterHits) == has_hits)
        };
        let tier: Vec<(usize, &Step)> = tier.iter().copied().filter(|(_, step)| is_due(step)).collect();
        if tier.is_empty() {
            continue;
        }
        if ranking.hits.all.len() >= wanted {
            ranking.is_lower_bound = true;
            break;
        }
        opened.extend(tier.iter().map(|(_, step)| step));

        let open = opener.open(&Vec::from_iter(tier.iter().map(|(number, _)| *number)))?;
        let (streams, found) = windows::rank(fanout, search, &query, &open, &mut ranking.hits, wanted)?;
        ranking.open.partitions.extend(open.partitions);
        for (open, stream) in open.steps.into_iter().zip(streams) {
            ranking.add_step(&query, open, stream);
        }
        if !has_hits {
            first_found = found;
        }
    }

    let count = ranking.hits.all.len();
    ranking.has_more |= count > wanted || ranking.is_lower_bound && count == wanted;
    ranking.interpreted = describe(&query, &first_found);
    for step in opened {
        if !ranking.tried.contains(&step.strategy.summary) {
            ranking.tried.push(step.strategy.summary);
        }
    }
    Ok(ranking)
}

impl Ranking {
    /// Takes in what one step has come to.
    fn add_step(&mut self, query: &CompiledQuery, open: OpenStep, stream: Stream) {
        let retriever = &query.steps[open.step].strategy.retriever;
        let has_seen_all = stream.is_exhausted && retriever.is_exhaustive(&open.statistics);
        self.is_lower_bound |= !has_seen_all && !query.counts_candidates(open.step);
        self.has_more |= !stream.is_exhausted;
        self.corrections.extend(retriever.corrections(&open.statistics));
        // A step without a new match may still have files to count, which earlier tiers listed.
        if stream.corrections.is_some() || query.counts_candidates(open.step) {
            self.open.steps.push(open);
        }
        self.corrections.extend(stream.corrections.into_iter().flatten());
    }
}

/// How the query was read. `found` has the step of each match of the first tier with hits, best first.
fn describe(query: &CompiledQuery, found: &[usize]) -> String {
    let (mut clauses, mut descriptions) = (Vec::new(), Vec::new());
    // The step with the best match speaks for its clause.
    for Step { clause, strategy, .. } in found.iter().map(|&step| &query.steps[step]) {
        if !clauses.contains(clause) {
            clauses.push(*clause);
            if !descriptions.contains(&strategy.description) {
                descriptions.push(strategy.description.clone());
            }
        }
    }
    if found.is_empty() {
        descriptions
            .extend(query.clauses.iter().filter(|it| !it.is_fallback).map(|it| it.analysed.describe()));
    }
    // The limits are those of the first clause, unless a pasted variant won.
    let winner = clauses.first().copied().filter(|&clause| query.clauses[clause].is_fallback);
    descriptions.join(", or ") + &query.clauses[winner.unwrap_or(0)].clause.describe_limits()
}
