//! Examines a stage's candidates, most promising first, until the page is full.

use std::collections::BinaryHeap;

use nearmiss_index::Result;
use rayon::prelude::*;

use super::collector::{Collector, Found};
use super::condition::Condition;
use super::context::Context;
use super::readings::{Candidate, Offer, Reading};
use super::results::Correction;
use super::scope::Scope;
use super::stages::{Stage, Subject};
use crate::query::{Atom, Clause, QueryError, Test};

/// A round goes on until each reading has confirmed this many files, or has run out.
const ROUND: usize = 24;
/// Puts every stage's scores below those of the stage before.
const STAGE_POINTS: f32 = 50.0;

/// A clause, made ready.
pub struct Branch<'a> {
    pub subject: Subject<'a>,
    scope: &'a Scope<'a>,
    clause: &'a Clause,
    /// Each with whether it must hold.
    conditions: Vec<(Condition, bool)>,
}

#[derive(Default)]
pub struct Outcome {
    /// Every matching file of the stage has been counted.
    pub is_counted: bool,
    pub is_exhausted: bool,
    pub corrections: Vec<Correction>,
    /// Of the readings that found something, the best first.
    pub descriptions: Vec<String>,
}

struct Queue<'a> {
    branch: &'a Branch<'a>,
    reading: Box<dyn Reading + 'a>,
    candidates: BinaryHeap<Candidate>,
    description: String,
    is_counted: bool,
}

impl<'a> Branch<'a> {
    pub fn new(
        context: &'a Context<'a>,
        scope: &'a Scope<'a>,
        clause: &'a Clause,
    ) -> Result<Self, QueryError> {
        let others = clause
            .wanted
            .iter()
            .skip(1)
            .map(|atom| (atom, true))
            .chain(clause.unwanted.iter().map(|atom| (atom, false)));
        let condition = |(atom, must_hold)| {
            Ok((Condition::new(context, scope, atom, clause.is_case_sensitive)?, must_hold))
        };
        let conditions = others.map(condition).collect::<Result<_, QueryError>>()?;
        Ok(Self { subject: Subject::new(context, scope, clause), scope, clause, conditions })
    }

    /// The rest of a sentence that says how the query was read.
    pub fn describe_limits(&self) -> String {
        let quote = |atom: &Atom| match atom {
            Atom::Text(text) => text.clone(),
            Atom::Exact(text) => format!("\"{text}\""),
            Atom::Regex(pattern) => format!("/{pattern}/"),
            Atom::Definition(name) => format!("a definition of {name}"),
        };
        let wanted = self.clause.wanted.iter().skip(1).map(|atom| format!(", with {}", quote(atom)));
        let unwanted = self.clause.unwanted.iter().map(|atom| format!(", without {}", quote(atom)));
        let filters = self.clause.filters.iter().map(|filter| match filter.test {
            Test::Language(language) => {
                format!(", {}in {} files", if filter.is_negated { "not " } else { "" }, language.name())
            }
            _ => format!(", {}", filter.typed),
        });
        wanted.chain(unwanted).chain(filters).collect()
    }
}

pub fn run<'a>(
    context: &'a Context<'a>,
    stages: &[(&'a Branch<'a>, Stage)],
    level: usize,
    wanted: usize,
    collector: &mut Collector<'a>,
) -> Result<Outcome, QueryError> {
    let mut outcome = Outcome::default();
    let ways: Vec<_> =
        stages.iter().flat_map(|(branch, stage)| stage.ways.iter().map(move |&way| (*branch, way))).collect();
    let offers =
        ways.par_iter().map(|(branch, way)| branch.subject.open(*way)).collect::<Result<Vec<_>, _>>()?;
    let mut queues = Vec::new();
    for (&(branch, _), Offer { reading, candidates, description, are_sure, corrections }) in
        ways.iter().zip(offers)
    {
        let is_counted = are_sure && branch.conditions.is_empty();
        for candidate in candidates.iter().filter(|_| is_counted) {
            context.tolerate(collector.count(
                &context.pieces[candidate.piece as usize],
                branch.scope,
                candidate,
                reading.is_by_content(),
            ));
        }
        outcome.corrections.extend(corrections);
        queues.push(Queue { branch, reading, candidates: candidates.into(), description, is_counted });
    }

    while collector.hit_count() < wanted
        && queues.iter().any(|queue| !queue.candidates.is_empty())
        && !context.must_stop()
    {
        let mut round = Vec::new();
        for (number, queue) in queues.iter_mut().enumerate() {
            round.extend(
                queue
                    .next_round(context, collector)
                    .into_iter()
                    .map(|(found, hashes)| (found, hashes, number)),
            );
        }
        round.sort_by_cached_key(|(found, ..)| {
            std::cmp::Reverse(Candidate { prior: found.finding.score.total(), ..found.candidate })
        });
        for (mut found, surroundings, number) in round {
            // One reading speaks for each clause.
            let is_first = |queue: &Queue| {
                !queues.iter().any(|other| {
                    std::ptr::eq(other.branch, queue.branch)
                        && outcome.descriptions.contains(&other.description)
                })
            };
            if is_first(&queues[number]) {
                outcome.descriptions.push(queues[number].description.clone());
            }
            found
                .finding
                .score
                .parts
                .insert(0, ("stage", STAGE_POINTS * 10_usize.saturating_sub(level) as f32));
            context.tolerate(collector.add(found, &surroundings));
        }
    }
    outcome.is_exhausted = queues.iter().all(|queue| queue.candidates.is_empty());
    outcome.is_counted = queues
        .iter()
        .all(|queue| queue.is_counted || queue.candidates.is_empty() && queue.reading.is_complete());
    Ok(outcome)
}

impl<'a> Queue<'a> {
    fn next_round(&mut self, context: &'a Context<'a>, collector: &Collector) -> Vec<(Found<'a>, Vec<u64>)> {
        let (mut round, mut batch_size) = (Vec::new(), self.reading.round_size().unwrap_or(ROUND));
        while round.len() < ROUND && !self.candidates.is_empty() && !context.must_stop() {
            let is_new = |candidate: &Candidate| {
                !collector.is_listed(&context.pieces[candidate.piece as usize], candidate.row)
            };
            let batch: Vec<Candidate> =
                std::iter::from_fn(|| self.candidates.pop()).filter(is_new).take(batch_size).collect();
            let examined = batch
                .into_par_iter()
                .with_min_len(4)
                .filter_map(|candidate| context.tolerate(self.examine(context, candidate))?);
            round.extend(examined.collect::<Vec<_>>());
            batch_size = (batch_size * 2).min(1024);
        }
        round
    }

    fn examine(
        &self,
        context: &'a Context<'a>,
        candidate: Candidate,
    ) -> Result<Option<(Found<'a>, Vec<u64>)>> {
        let piece = context.pieces[candidate.piece as usize];
        let mut others = Vec::new();
        for (condition, must_hold) in &self.branch.conditions {
            let places = condition.places(&piece, candidate.blob)?;
            if places.is_empty() == *must_hold {
                return Ok(None);
            }
            others.extend(places);
        }
        let Some(mut finding) = self.reading.examine(&piece, &candidate)? else { return Ok(None) };
        finding.places.extend(others);
        finding.score = finding.score.and_file(piece.part.table.row(candidate.row)?);
        let found = Found {
            piece,
            scope: self.branch.scope,
            candidate,
            finding,
            is_by_content: self.reading.is_by_content(),
        };
        let surroundings = found.surroundings()?;
        Ok(Some((found, surroundings)))
    }
}
