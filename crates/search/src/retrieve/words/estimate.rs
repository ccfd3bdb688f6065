//! The features of a file that the index knows. They choose which files are read, with weights of their
//! own, and count again in the score.

use nearmiss_index::table::Row;
use nearmiss_lang::Traits;

use super::idf::{SourceWeights, TermWeights};
use super::matching::BlockTerms;
use super::paths::PathTerms;
use super::terms::{MAX_TERMS, numbers};
use crate::rank::{self, Feature, doublings};

/// Gives each name a weight in the estimate and one in the score.
macro_rules! features {
    ($($name:literal,)*) => {
        const ESTIMATE: [Feature; COUNT] = [$(Feature::named(concat!("estimate: ", $name))),*];
        const SCORE: [Feature; COUNT] = [$(Feature::named(concat!("words: ", $name))),*];
        const COUNT: usize = [$($name),*].len();
    };
}

features! {
    "in the file",
    "in the best block",
    "BM25 of the names used",
    "spread through the file",
    "in the file name",
    "similar in the file name",
    "share of the file name",
    "in the file name, by its share",
    "in the file name, of a short query",
    "the file name is a phrase of the query",
    "the file name is the first term",
    "in the path, however common",
    "in the folder",
    "share of the folder",
    "in the path",
    "in the repository's name",
    "common in the repository",
    "size of the repository",
    "size",
    "size over 64 KB",
    "test",
    "vendored or generated",
    "not code",
    "example or documentation",
    "named by its folder",
    "depth",
}

/// What the index knows of one file.
pub struct IndexedFile<'a> {
    pub row: &'a Row,
    pub size: u32,
    pub blocks: &'a [BlockTerms],
    pub path: PathTerms,
}

/// The values of the features, in the order of their list.
pub struct IndexFeatures([f32; COUNT]);

impl IndexFeatures {
    #[inline]
    pub fn of(file: &IndexedFile, source: &SourceWeights) -> Self {
        let (weights, equal) = (&source.by_idf, &source.equal);
        let (mut same, mut best, mut sum) = (0, 0.0_f32, 0.0);
        let mut frequencies = [0.0; MAX_TERMS];
        for block in file.blocks.iter().filter(|block| block.levels[0] | block.related != 0) {
            same |= block.levels[0];
            let score = block_score(block, weights);
            (best, sum) = (best.max(score), sum + score);
            for (level, more) in block.levels.into_iter().zip([1.0, 2.0, 4.0]) {
                numbers(level).for_each(|term| frequencies[term] += more);
            }
        }
        let (PathTerms { name, parent, folders, .. }, traits) = (file.path, file.row.traits());
        let size = doublings(file.size.max(256)) - 13.0;
        let in_name = weights.share(name.same | name.similar);
        Self([
            weights.share(same),
            best,
            weights.bm25(&frequencies, 1.0 + file.size as f32 / 16384.0),
            sum / file.blocks.len().max(1) as f32,
            weights.share(name.same),
            weights.share(name.similar),
            name.coverage,
            in_name * name.coverage,
            equal.share(name.same) * name.coverage / source.term_count,
            f32::from(name.coverage == 1.0 && name.same & name.same >> 1 != 0),
            f32::from(name.same & 1) * name.coverage * name.coverage,
            equal.share(name.same | name.similar | folders),
            weights.share((parent.same | parent.similar) & !name.same),
            parent.coverage,
            weights.share(name.same | name.similar | folders),
            weights.share(source.in_name),
            weights.source_affinity,
            weights.source_size,
            size.min(3.0),
            (size - 3.0).max(0.0),
            traits.contains(Traits::TEST).into(),
            (traits.contains(Traits::VENDORED) || traits.contains(Traits::GENERATED)).into(),
            (!file.row.language().is_code()).into(),
            file.path.is_in_side_folder.into(),
            file.path.is_package.into(),
            doublings(u32::from(file.row.depth) + 1),
        ])
    }

    #[inline]
    pub fn estimate(&self) -> f32 {
        rank::score(self.of_estimate())
    }

    #[inline]
    pub fn of_estimate(&self) -> impl Iterator<Item = (Feature, f32)> {
        ESTIMATE.into_iter().zip(self.0)
    }

    pub fn of_score(&self) -> impl Iterator<Item = (Feature, f32)> {
        SCORE.into_iter().zip(self.0)
    }
}

/// From 0 to 1, for a block with every term at the highest level.
#[inline]
pub fn block_score(block: &BlockTerms, weights: &TermWeights) -> f32 {
    let [some, several, many] = block.levels;
    0.55 * weights.share(some)
        + 0.25 * weights.share(several)
        + 0.2 * weights.share(many)
        + 0.25 * weights.share(block.related & !some)
}
