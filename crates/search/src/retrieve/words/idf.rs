//! How much each term counts within one source.

use super::matching::Frequencies;
use super::terms::{MAX_TERMS, TermSet, Terms, numbers};

/// A source's frequencies are smoothed with this many files that are like all files in scope.
const SMOOTHING: f32 = 20.0;

/// The terms' shares of the query's summed IDF.
pub struct TermWeights {
    shares: [f32; MAX_TERMS],
    /// How much commoner the terms are in this source than in all files, as the mean of logarithms.
    pub source_affinity: f32,
    /// The source's share of all files, as a logarithm.
    pub source_size: f32,
}

/// How the terms count in the files of one source.
pub struct SourceWeights {
    pub by_idf: TermWeights,
    pub equal: TermWeights,
    /// The terms in the source's name.
    pub in_name: TermSet,
    /// How many terms there are.
    pub term_count: f32,
}

impl TermWeights {
    /// A word that is rare overall tells which source is meant, and one that is rare within it which file.
    /// So a term's IDF is the mean of the two. A term that no file has counts for nothing.
    pub fn new(terms: &Terms, all: &Frequencies, source: &Frequencies) -> Self {
        let idf = |rate: f32| (1.0 / rate).ln().max(0.0) + 0.1;
        let (mut shares, mut affinity, mut sum_overall) = ([0.0; MAX_TERMS], 0.0, f32::MIN_POSITIVE);
        for (number, term) in terms.terms.iter().enumerate().filter(|(number, _)| all.of(*number) > 0) {
            let overall = (all.of(number) as f32 + 0.5) / (all.files as f32 + 1.0);
            let within = (source.of(number) as f32 + SMOOTHING * overall) / (source.files as f32 + SMOOTHING);
            shares[number] = term.boost * (idf(overall) + idf(within));
            affinity += term.boost * idf(overall) * (within / overall).ln().clamp(-3.0, 3.0);
            sum_overall += term.boost * idf(overall);
        }
        let sum = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        Self {
            shares: shares.map(|share| share / sum),
            source_affinity: affinity / sum_overall,
            source_size: (source.files.max(1) as f32 / all.files.max(1) as f32).ln().min(0.0),
        }
    }

    /// The same terms, as if all were equally rare. A project's main things are common words in it.
    pub fn without_idf(&self, terms: &Terms) -> Self {
        let boost = |term: usize| {
            terms.terms.get(term).filter(|_| self.shares[term] > 0.0).map_or(0.0, |it| it.boost)
        };
        let sum = (0..MAX_TERMS).map(boost).sum::<f32>().max(f32::MIN_POSITIVE);
        Self { shares: std::array::from_fn(|term| boost(term) / sum), ..*self }
    }

    /// The share of some terms.
    #[inline]
    pub fn share(&self, set: TermSet) -> f32 {
        numbers(set).fold(0.0, |sum, term| sum + self.shares[term])
    }

    /// BM25, from 0 to 1. A term with the frequency `half` counts half of its share.
    #[inline]
    pub fn bm25(&self, frequencies: &[f32; MAX_TERMS], half: f32) -> f32 {
        let terms: [f32; MAX_TERMS] =
            std::array::from_fn(|term| self.shares[term] * frequencies[term] / (frequencies[term] + half));
        terms.iter().sum()
    }
}
