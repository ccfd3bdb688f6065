//! The request that counts every file that a search would list, however many pages that takes.

use std::borrow::Cow;

use nearmiss_index::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::counts::{CountedRows, Counts};
use super::search::{OpenStep, Search};
use super::searcher::Searcher;
use crate::error;
use crate::retrieve::{Candidate, Candidates};
use crate::visible::VisibleSnapshot;

/// Asks for the counts of all the files that some steps match.
#[derive(Serialize, Deserialize)]
pub struct Count<'a> {
    /// The query.
    pub search: Cow<'a, Search>,
    /// The steps of all tiers.
    pub steps: Cow<'a, [OpenStep]>,
}

impl Count<'_> {
    /// Reads each candidate that the index alone cannot vouch for. At the deadline the counts are lower bounds.
    pub fn run(&self, visible: &VisibleSnapshot) -> error::Result<Counts> {
        let (searcher, mut counted) = (Searcher::resume(visible, &self.search)?, CountedRows::none(visible));
        let (known, unknown): (Vec<_>, Vec<_>) =
            self.steps.iter().partition(|open| searcher.query.counts_candidates(open.step));
        for open in known {
            let queue = searcher.queue(visible, open);
            visible.tolerate(counted.add(visible, &searcher, open.step, queue.all()));
        }
        for open in unknown {
            let matching = matching(visible, &searcher, open);
            visible.tolerate(counted.add(visible, &searcher, open.step, matching.iter()));
        }
        Ok(visible.tolerate(Counts::of(visible, &counted)).unwrap_or_default())
    }
}

/// The candidates of a step that match.
fn matching(visible: &VisibleSnapshot, searcher: &Searcher, open: &OpenStep) -> Vec<Candidate> {
    let step = &searcher.query.steps[open.step];
    let Candidates { files, confirmer, .. } =
        step.strategy.retriever.candidates(searcher.scoped(visible, open.step), &open.statistics);
    let (conditions, scans) =
        (&searcher.query.clauses[step.clause].conditions, searcher.conditions(visible, open.step));
    let matches = |mut candidate: Candidate| -> Result<bool> {
        Ok(conditions.confirm(scans, &*confirmer, visible, &mut candidate)?.is_some())
    };
    let is_counted = |it: &Candidate| !visible.must_stop() && visible.tolerate(matches(*it)) == Some(true);
    files.into_par_iter().filter(is_counted).collect()
}
