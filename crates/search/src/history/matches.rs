//! The commits that have a term.

use std::collections::hash_map::Entry;

use bstr::ByteSlice;
use foldhash::HashMap;
use nearmiss_index::Result;
use nearmiss_lang::identifier::key_bytes;

use super::selection::{CommitRef, Selection};
use super::terms::{MIN_PARTIAL_KEY, Pattern};
use crate::match_class::MatchClass;
use crate::query::Target;
use crate::scan::{Excerpt, ExcerptOptions, Matcher, Scan, Scanner};
use crate::scoped::ScopedSnapshot;
use crate::spell::{Variant, expand};
use crate::visible::VisibleSegment;

/// Some commits, and how each matches.
#[derive(Default)]
pub(super) struct Matches(pub HashMap<CommitRef, Match>);

/// How one commit matches.
pub(super) struct Match {
    pub class: MatchClass,
    /// The rows that may hold its matching lines.
    pub rows: Vec<u32>,
}

/// A near miss of a name, and how many messages or changes have it.
pub(super) type NearMiss = (Variant, usize);

/// A message or a change that may match a pattern.
struct Candidate<'a> {
    commit: CommitRef,
    row: u32,
    segment: &'a VisibleSegment<'a>,
    blob: u32,
}

/// Confirms a pattern on one commit's candidates, up to the first that matches.
struct Confirmer<'a> {
    pattern: &'a Pattern,
    scan: &'a Scan,
}

/// The order of classes from the best. Regexes and texts as typed are equally good.
fn distance(class: MatchClass) -> u8 {
    match class {
        MatchClass::Exact => 0,
        MatchClass::Regex => 1,
        MatchClass::Case => 2,
        MatchClass::Style => 3,
        MatchClass::Partial => 4,
        MatchClass::Typo => 6,
        _ => 5,
    }
}

impl Matches {
    /// The commits that have a name in any case or style, inside a longer name, or within `edits`. A word's
    /// postings are exact, so no text is read.
    pub fn of_name(selection: &Selection, name: &str, edits: u8, target: Target) -> (Self, Vec<NearMiss>) {
        let scoped = ScopedSnapshot { visible: selection.visible, scope: &selection.scope };
        let mut expansions = vec![expand::spellings(scoped, name)];
        if key_bytes(name.as_bytes()).count() >= MIN_PARTIAL_KEY {
            expansions.push(expand::longer_names(scoped, name, false));
        }
        expansions.extend((1..=edits).map(|edits| expand::near_misses(scoped, name, edits)));
        // Letters that meet by chance across the words of another name are no match.
        let lower = name.to_ascii_lowercase();
        let is_chance = |it: &Variant| {
            it.similarity.is_mid_word && !it.spelling.to_ascii_lowercase().contains_str(&lower)
        };

        let (mut matches, mut near_misses) = (Self::default(), Vec::new());
        for expansion in expansions {
            let mut counts = vec![0; expansion.variants.len()];
            for (segment, terms) in selection.visible.segments.iter().zip(&expansion.terms) {
                for &(number, term) in terms.iter().take_while(|_| !selection.visible.must_stop()) {
                    let variant = &expansion.variants[number as usize];
                    let Some(term) = term.filter(|_| !is_chance(variant)) else { continue };
                    let blocks = segment.part.segment.vocabulary().postings(term).map(|it| it.to_vec());
                    let added = blocks.and_then(|blocks| {
                        let blobs = blocks.iter().map(|&block| Ok(segment.part.segment.block(block)?.blob));
                        let mut blobs = blobs.collect::<Result<Vec<_>>>()?;
                        blobs.dedup();
                        candidates(selection, segment, blobs, target, |Candidate { commit, row, .. }| {
                            counts[number as usize] += 1;
                            matches.add(commit, variant.class, [row]);
                        })
                    });
                    selection.visible.tolerate(added);
                }
            }
            let counted = expansion.variants.into_iter().zip(counts);
            near_misses
                .extend(counted.filter(|(variant, count)| variant.class == MatchClass::Typo && *count > 0));
        }
        (matches, near_misses)
    }

    /// The commits with a line that matches a pattern.
    pub fn of_pattern(selection: &Selection, pattern: &Pattern, target: Target) -> Self {
        let visible = selection.visible;
        let (scan, mut all) = (Scan::new(visible, &selection.scope, &pattern.plan), Vec::new());
        for segment in &visible.segments {
            let add = |blobs| candidates(selection, segment, blobs, target, |candidate| all.push(candidate));
            visible.tolerate(scan.blobs(segment).and_then(add));
        }
        all.sort_unstable_by_key(|candidate| (candidate.commit, candidate.row));
        let by_commit: Vec<&[Candidate]> = all.chunk_by(|a, b| a.commit == b.commit).collect();
        let confirmed = Scanner::new(visible, || Confirmer { pattern, scan: &scan }).confirm(&by_commit);
        Self(confirmed.into_iter().collect())
    }

    /// Adds a commit, or if it is there already keeps its better class.
    pub fn add(&mut self, commit: CommitRef, class: MatchClass, rows: impl IntoIterator<Item = u32>) {
        match self.0.entry(commit) {
            Entry::Vacant(new) => _ = new.insert(Match { class, rows: rows.into_iter().collect() }),
            Entry::Occupied(known) => {
                let known = known.into_mut();
                known.class = std::cmp::min_by_key(known.class, class, |class| distance(*class));
                known.rows.extend(rows);
            }
        }
    }

    /// The commits of either.
    pub fn or(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(commit, Match { class, rows })| self.add(commit, class, rows));
        self
    }

    /// The commits of both, each with its worse class.
    pub fn and(mut self, mut other: Self) -> Self {
        self.0.retain(|commit, ours| {
            let Some(theirs) = other.0.remove(commit) else { return false };
            ours.class = std::cmp::max_by_key(ours.class, theirs.class, |class| distance(*class));
            ours.rows.extend(theirs.rows);
            true
        });
        self
    }
}

/// Visits the admitted rows of these blobs.
fn candidates<'a>(
    selection: &Selection,
    segment: &'a VisibleSegment<'a>,
    blobs: Vec<u32>,
    target: Target,
    mut visit: impl FnMut(Candidate<'a>),
) -> Result<()> {
    for blob in blobs {
        for &row in segment.part.rows_of(blob)? {
            if let Some(commit) = selection.admit(segment.shard, row, target)? {
                visit(Candidate { commit, row, segment, blob });
            }
        }
    }
    Ok(())
}

impl Matcher<&[Candidate<'_>]> for Confirmer<'_> {
    type Found = (CommitRef, Match);

    fn confirm(&mut self, all: &&[Candidate], excerpt: &mut Excerpt) -> Result<Option<Self::Found>> {
        for (place, &Candidate { commit, segment, blob, .. }) in all.iter().enumerate() {
            let stored = &segment.part.segment;
            let is_candidate = |block| self.scan.contains(segment, block);
            excerpt.read(stored, &stored.blob(blob)?, is_candidate, ExcerptOptions::default())?;
            if let Some(class) = excerpt.runs().find_map(|(_, text)| self.pattern.class_in(text)) {
                let rows = all[place..].iter().map(|candidate| candidate.row).collect();
                return Ok(Some((commit, Match { class, rows })));
            }
        }
        Ok(None)
    }
}
