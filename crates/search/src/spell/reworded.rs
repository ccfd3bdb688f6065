//! The defined names that a half-remembered one may mean: `MissedTickBehavior` for `MissedTickPolicy`.

use bstr::ByteSlice;
use nearmiss_index::segment::Vocabulary;
use nearmiss_index::{BitSet, Result};
use nearmiss_lang::identifier::{key, stable_hash};

use super::occurrences::definitions_of_term;
use super::rewording::TypedWords;
use super::variant::{NameStats, Similarity, Variant};
use crate::match_class::MatchClass;
use crate::parallel::scan_pages;
use crate::query::default_edits;
use crate::rank::{self, FILE_NAME};
use crate::scoped::ScopedSnapshot;
use crate::term_matcher::TermMatcher;
use crate::visible::VisibleSegment;

/// How many names are offered.
const MAX_NAMES: usize = 16;

/// One partition's best names. Their files are not counted.
pub fn names(scoped: ScopedSnapshot, typed: &str) -> Vec<NameStats> {
    let Some(words) = TypedWords::of(typed) else { return Vec::new() };
    best(scoped.map_segments(|segment| names_in(scoped, segment, typed, &words)).concat())
}

/// The best of the names of several segments or partitions. A name scores what its best definition does, so
/// the best of all are among the best of each.
pub fn best(mut names: Vec<NameStats>) -> Vec<NameStats> {
    NameStats::merge(&mut names);
    names.sort_by(|a, b| score(b).total_cmp(&score(a)));
    names.truncate(MAX_NAMES);
    names
}

/// The score of a name's best file.
pub fn score(name: &NameStats) -> f32 {
    rank::score(name.variant.features(name.files)) + name.best_file
}

fn names_in(
    scoped: ScopedSnapshot,
    segment: &VisibleSegment,
    typed: &str,
    words: &TypedWords,
) -> Result<Vec<NameStats>> {
    let (vocabulary, anchors) = (segment.part.segment.vocabulary(), words.anchors());
    let ((matcher, groups), mut names) = (TermMatcher::of_groups(&anchors), Vec::new());
    let pages = pages(vocabulary, &anchors, words.required())?;
    let close = scan_pages(
        vocabulary,
        &pages,
        &matcher,
        || scoped.visible.must_stop(),
        |matcher, view, close| {
            let found = matcher.patterns_in(view);
            if found != 0
                && groups.iter().filter(|&group| group & found != 0).count() >= words.required()
                && words.may_be_close(view.spelling)
            {
                close.push((view.spelling.to_vec(), view.term));
            }
        },
    )?;
    let typed_key = key(typed.as_bytes());
    for (spelling, term) in close.into_iter().take_while(|_| !scoped.visible.must_stop()) {
        let mut definitions = definitions_of_term(segment, &spelling)?;
        let Some(rewording) = definitions.first().and_then(|_| words.compare(&spelling)) else { continue };
        let own = key(&spelling);
        let edits =
            strsim::osa_distance(&typed_key.to_str_lossy(), &own.to_str_lossy()).min(u8::MAX.into()) as u8;
        let class = match edits {
            0 => continue,
            _ if own.contains_str(&typed_key) => MatchClass::Partial,
            _ if edits <= default_edits(typed) => MatchClass::Typo,
            _ => MatchClass::Words,
        };
        let similarity = Similarity { edits, rewording: Some(rewording), ..Similarity::default() };
        let stem_hash = stable_hash(own.iter().copied());
        let mut name = NameStats::new(Variant { spelling, class, similarity });
        // Definitions are found by a hash. One that a macro makes up, or of another spelling, counts only
        // where this segment happens to have the term.
        let blocks = vocabulary.postings(term)?.to_vec();
        definitions.retain(|definition| blocks.binary_search(&definition.block()).is_ok());
        for definition in definitions {
            if let Some((_, row)) =
                scoped.scope.best_row(segment, segment.part.segment.block(definition.block())?.blob)?
            {
                let defined = (definition.kind(), definition.is_declaration());
                let score = rank::file(row) + FILE_NAME.score(row.stem_hash == stem_hash);
                name.add_file(score, row.traits().is_own_code(), Some(defined));
            }
        }
        names.extend(name.defined_as.is_some().then_some(name));
    }
    Ok(names)
}

/// The pages that may have a term with an anchor of each of `required` words.
fn pages(vocabulary: Vocabulary, anchors: &[Vec<&[u8]>], required: usize) -> Result<BitSet> {
    let none = BitSet::empty(vocabulary.page_count());
    // The pages with at least one of the words so far, with at least two, and so on.
    let mut with = vec![none.clone(); required];
    for of_word in anchors {
        let mut own = none.clone();
        for anchor in of_word {
            own.unite(&vocabulary.pages_containing(&[anchor], false)?);
        }
        for count in (1..required).rev() {
            let mut more = with[count - 1].clone();
            more.intersect(&own);
            with[count].unite(&more);
        }
        with[0].unite(&own);
    }
    Ok(with.pop().unwrap_or(none))
}
