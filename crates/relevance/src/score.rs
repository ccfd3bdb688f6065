//! How well the first pages answer judged queries.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result};
use nearmiss_engine::{Coordinator, Page};
use nearmiss_index::Snapshot;
use nearmiss_search::Access;

use crate::judged::Judged;

const PAGE: Page = Page { offset: 0, limit: 10 };

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub lists_misses: bool,
    pub is_everywhere: bool,
}

#[derive(Clone, Copy)]
struct Outcome {
    reciprocal_rank: f64,
    ndcg: f64,
    milliseconds: f64,
}

/// Prints a line for each class, and one for all.
pub fn run(snapshot: &Snapshot, queries: &[Judged], options: Options) -> Result<()> {
    let coordinator = Coordinator::new(snapshot, Access::default(), None);
    let mut classes = BTreeMap::<&str, Vec<Outcome>>::new();
    for query in queries {
        let (text, start) = (query.text(options.is_everywhere), Instant::now());
        // A server, too, runs a request inside its pool of threads.
        let hits =
            rayon::scope(|_| coordinator.search(&text, PAGE, false)).with_context(|| text.clone())?.hits;
        let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
        let ranks = (1..).zip(&hits).filter(|(_, hit)| query.is_answer(&hit.repo, hit.path.as_bytes()));
        let ranks: Vec<u32> = ranks.map(|(rank, _)| rank).collect();
        if options.lists_misses && ranks.first() != Some(&1) {
            let wanted = Vec::from_iter(query.answers.iter().map(|answer| answer.path.as_str())).join(", ");
            let got = hits.first().map(|hit| format!("{}/{} ({})", hit.repo, hit.path, hit.class.describe()));
            println!(
                "{} {ranks:?} {text:?}\n    wanted {wanted}\n    got    {}",
                query.class,
                got.unwrap_or_default()
            );
        }
        let (reciprocal_rank, ndcg) = measures(&ranks, query.answers.len());
        classes.entry(&query.class).or_default().push(Outcome { reciprocal_rank, ndcg, milliseconds });
    }
    classes.iter().for_each(|(class, outcomes)| report(class, outcomes));
    report("all", &classes.into_values().flatten().collect::<Vec<_>>());
    Ok(())
}

/// The reciprocal rank and the NDCG of a page with answers at these ranks.
fn measures(ranks: &[u32], answers: usize) -> (f64, f64) {
    let gain = |rank: u32| 1.0 / f64::from(rank + 1).log2();
    let ideal: f64 = (1..=answers.clamp(1, PAGE.limit) as u32).map(gain).sum();
    (
        ranks.first().map_or(0.0, |&rank| 1.0 / f64::from(rank)),
        ranks.iter().map(|&rank| gain(rank)).sum::<f64>() / ideal,
    )
}

fn report(class: &str, outcomes: &[Outcome]) {
    let mean =
        |measure: fn(&Outcome) -> f64| outcomes.iter().map(measure).sum::<f64>() / outcomes.len() as f64;
    let mut times: Vec<f64> = outcomes.iter().map(|outcome| outcome.milliseconds).collect();
    times.sort_by(f64::total_cmp);
    let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    println!(
        "{class:<14} n={:<5} mrr={:.3} ndcg={:.3} median={:.1}ms p99={:.1}ms",
        outcomes.len(),
        mean(|outcome| outcome.reciprocal_rank),
        mean(|outcome| outcome.ndcg),
        percentile(50),
        percentile(99)
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_fall_with_the_ranks_and_with_missing_answers() {
        assert_eq!(measures(&[1, 2], 2), (1.0, 1.0));
        assert_eq!(measures(&[3], 1), (1.0 / 3.0, 0.5));
        assert_eq!(measures(&[], 1), (0.0, 0.0));
        assert!((measures(&[1], 2).1 - 0.613).abs() < 0.001);
    }
}
