//! Words beyond ASCII. The vocabulary has none of them, so they are found in the text, through its grams.

use nearmiss_index::sidecar::stems::LEVELS;
use nearmiss_index::{BitSet, Result};

use crate::passage::Passage;
use crate::query::unicode::{in_any_form, is_in_word, is_unspaced};
use crate::retrieve::needle::Needle;
use crate::scoped::ScopedSnapshot;
use crate::visible::VisibleSegment;

/// A shorter word is most likely a stop word.
const MIN_BYTES: usize = 5;

/// The words of a text in any script. One without spaces gives each pair of neighbouring characters.
pub fn split(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let kind = |it: &char| (is_in_word(*it), is_unspaced(*it));
    let mut words = Vec::new();
    for run in characters.chunk_by(|a, b| kind(a) == kind(b)) {
        match kind(&run[0]) {
            (_, true) => words.extend(run.windows(run.len().min(2)).map(String::from_iter)),
            (true, _) => words.push(String::from_iter(run)),
            _ => {}
        }
    }
    words.retain(|word| word.is_ascii() || word.len() >= MIN_BYTES || word.starts_with(is_unspaced));
    words
}

/// Finds a word in any case and normal form. Its last letters are left out, which stands in for a stemmer
/// in most languages that inflect.
pub fn needle(word: &str) -> Option<Needle> {
    let length = word.chars().count();
    let root = String::from_iter(word.chars().take(length - length.saturating_sub(4).min(2)));
    Needle::regex(&in_any_form(&root), true, word).ok()
}

/// Visits each block in scope that has the word, with how many of the [`LEVELS`] its matches reach.
pub fn for_each_block(
    scoped: ScopedSnapshot,
    segment: &VisibleSegment,
    needle: &Needle,
    mut visit: impl FnMut(u32, usize),
) -> Result<()> {
    let store = &segment.part.segment;
    let candidates = needle.plan.candidates_among(store, BitSet::full(store.block_count()))?;
    for block in candidates.iter().take_while(|_| !scoped.visible.must_stop()) {
        if scoped.scope.best_row(segment, store.block(block)?.blob)?.is_some() {
            let matches = needle.find(&Passage::of_block(segment.part, block)?.text).len();
            visit(block, LEVELS.iter().filter(|&&least| matches >= least.into()).count());
        }
    }
    Ok(())
}
