//! What a retriever must know of the whole index before it can order its candidates.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::candidate::Content;
use crate::spell::NameStats;

/// What one pass of a retriever has counted among the files in scope. A retriever fills the fields that it needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    /// For each of some terms, the names that it may mean, in the order of their spellings.
    pub(crate) names: Vec<Vec<NameStats>>,
    /// Numbers that add up, such as document frequencies.
    pub(crate) counts: Vec<u64>,
    /// For each set of terms, as bits, how many files have just those.
    pub(crate) term_sets: BTreeMap<u16, u32>,
    /// The most promising blocks, best first.
    pub(crate) blocks: Vec<RankedBlock>,
}

/// A block, named in the same way in every partition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedBlock {
    pub estimate: f32,
    pub source: String,
    pub content: Content,
    /// Its place among its file's blocks.
    pub place: u32,
}

impl Statistics {
    /// Adds another partition's statistics of the same pass.
    pub fn merge(&mut self, other: Self) {
        self.names.resize_with(self.names.len().max(other.names.len()), Vec::new);
        for (names, more) in self.names.iter_mut().zip(other.names) {
            names.extend(more);
            NameStats::merge(names);
        }
        self.counts.resize(self.counts.len().max(other.counts.len()), 0);
        for (count, more) in self.counts.iter_mut().zip(other.counts) {
            *count += more;
        }
        for (set, files) in other.term_sets {
            *self.term_sets.entry(set).or_default() += files;
        }
        // The blocks of one source come from one partition, and are in order already.
        self.blocks.extend(other.blocks);
        self.blocks.sort_by(|a, b| b.estimate.total_cmp(&a.estimate).then(a.source.cmp(&b.source)));
    }

    /// The names of one term; none if no partition replied.
    pub(crate) fn names_of(&self, term: usize) -> &[NameStats] {
        self.names.get(term).map_or(&[], Vec::as_slice)
    }
}
