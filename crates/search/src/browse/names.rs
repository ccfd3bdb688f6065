//! The names that a half-typed or mistyped one may stand for, judged by visible files alone.

use std::collections::BinaryHeap;

use nearmiss_index::Result;
use nearmiss_index::segment::{Term, TermView, Vocabulary};
use nearmiss_lang::identifier::{MAX_EDITS, edit_distance, is_number, key, key_bytes};
use nearmiss_lang::symbols::Kind;

use super::lossy;
use crate::ranked::context::{Context, Piece};
use crate::ranked::scope::Scope;
use crate::ranked::{score, slips};

/// Uses beyond this many blocks add nothing.
const MANY_USES: u32 = 512;
const DEFINED: f32 = 4.0;

pub struct Name {
    pub spelling: String,
    /// What it is defined as, if it is.
    pub kind: Option<Kind>,
    points: f32,
}

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub context: &'a Context<'a>,
    pub scope: &'a Scope<'a>,
    pub must_be_defined: bool,
    pub limit: usize,
}

/// Takes a term, and points for how well it fits.
type Offer<'a> = &'a mut dyn FnMut(TermView, f32);

impl Names<'_> {
    /// In any case and style.
    pub fn starting_with(self, typed: &str) -> Vec<Name> {
        let wanted = key(typed.as_bytes());
        self.best(|vocabulary, offer| {
            vocabulary.pages_starting_with(&wanted)?.try_for_each(|page| {
                vocabulary.scan_page(page, |view| {
                    if key_bytes(view.spelling).take(wanted.len()).eq(wanted.iter().copied()) {
                        let is_as_typed = view.spelling.starts_with(typed.as_bytes());
                        offer(view, if is_as_typed { 4.0 } else { 0.0 } - 0.1 * view.spelling.len() as f32);
                    }
                })
            })
        })
    }

    /// For a name that begins nothing: those it is a near miss of, or of whose start it is.
    pub fn corrections(self, typed: &str) -> Vec<Name> {
        self.merge([self.nearest(typed), self.nearly_starting_with(typed)])
    }

    /// Names that begin with what is one edit from `typed`.
    fn nearly_starting_with(self, typed: &str) -> Vec<Name> {
        let wanted = key(typed.as_bytes());
        // One edit leaves the head or the tail whole. A short tail is in too many names to look for.
        let (head, tail) = match wanted.len() {
            0..5 => return Vec::new(),
            5..7 => (&wanted[..3], None),
            length => (&wanted[..length / 2], Some(&wanted[length / 2 + 1..])),
        };
        self.best(|vocabulary, offer| {
            let mut pages: Vec<u32> = vocabulary.pages_starting_with(head)?.collect();
            if let Some(tail) = tail {
                pages.extend(vocabulary.pages_containing(&[tail], false)?.iter());
                pages.sort_unstable();
                pages.dedup();
            }
            let (mut start, mut cost) = (Vec::new(), None);
            pages.into_iter().try_for_each(|page| {
                vocabulary.scan_page(page, |view| {
                    let next = || key_bytes(view.spelling).take(wanted.len() + 1);
                    if !next().eq(start.iter().copied()) {
                        start.clear();
                        start.extend(next());
                        let starts = (wanted.len() - 1..=start.len()).map(|length| &start[..length]);
                        let near = starts.filter(|start| edit_distance(&wanted, start, 1).is_some());
                        cost = near.map(|start| slips::unlikelihood(&wanted, start, 1)).reduce(f32::min);
                    }
                    if let Some(cost) = cost {
                        let begun = &view.spelling[..view.spelling.len().min(typed.len())];
                        let keeps_style = edit_distance(typed.as_bytes(), begun, MAX_EDITS).is_some();
                        let rest = (view.spelling.len() - begun.len()) as f32;
                        offer(view, fit_of_slip(1, cost, keeps_style) - 0.1 * rest);
                    }
                })
            })
        })
    }

    /// The other spellings of `typed`, or else the names that are fewest edits away.
    pub fn nearest(self, typed: &str) -> Vec<Name> {
        let wanted = key(typed.as_bytes());
        let most_edits = MAX_EDITS.min(u8::try_from(wanted.len() / 3).unwrap_or(MAX_EDITS));
        let at_distance = |edits: u8| {
            self.best(|vocabulary, offer| {
                let visit = |view: TermView| {
                    let keeps_style =
                        edit_distance(typed.as_bytes(), view.spelling, MAX_EDITS) == Some(edits);
                    let cost = slips::unlikelihood(&wanted, &key(view.spelling), edits);
                    offer(view, fit_of_slip(edits, cost, keeps_style));
                };
                let is_near = |other: &[u8]| edit_distance(&wanted, other, edits) == Some(edits);
                match edits {
                    0 => vocabulary.spellings(&wanted, visit),
                    _ => vocabulary.similar(&wanted, edits, is_near, visit),
                }
            })
        };
        (0..=most_edits).map(at_distance).find(|names| !names.is_empty()).unwrap_or_default()
    }

    /// A name counts as much as it does in the part where it counts most.
    fn best(self, find: impl Fn(Vocabulary, Offer) -> Result<()> + Sync) -> Vec<Name> {
        self.merge(self.context.on_each_piece(self.scope, |piece| self.best_in(piece, &find)))
    }

    fn merge(self, found: impl IntoIterator<Item = Vec<Name>>) -> Vec<Name> {
        let mut names: Vec<Name> = found.into_iter().flatten().collect();
        names.sort_by(Name::order);
        let mut seen = foldhash::HashSet::default();
        names.retain(|name| seen.insert(name.spelling.clone()));
        names.truncate(self.limit);
        names
    }

    /// A term's stored count includes dead and hidden files, so it only says which to look at first.
    fn best_in(self, piece: &Piece, find: impl Fn(Vocabulary, Offer) -> Result<()>) -> Result<Vec<Name>> {
        const SCALE: f32 = 1024.0;
        let (mut spellings, mut offers, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
        find(piece.part.segment.vocabulary(), &mut |view, fit| {
            if !is_number(view.spelling) {
                let bound = fit + score::doublings(view.term.block_count.min(MANY_USES)) + DEFINED;
                bounds.push(((bound * SCALE).ceil() as i32, offers.len()));
                offers.push((spellings.len()..spellings.len() + view.spelling.len(), view.term, fit));
                spellings.extend_from_slice(view.spelling);
            }
        })?;
        let (mut bounds, mut names) = (BinaryHeap::from(bounds), Vec::<Name>::new());
        while let Some((bound, at)) = bounds.pop() {
            let last = names.get(self.limit.saturating_sub(1));
            if last.is_some_and(|last| last.points * SCALE > bound as f32) || self.context.must_stop() {
                break;
            }
            let (spelling, term, fit) = offers[at].clone();
            if let Some(name) = self.weigh(piece, &spellings[spelling], term, fit)? {
                names.insert(names.partition_point(|other| other.order(&name).is_lt()), name);
                names.truncate(self.limit);
            }
        }
        Ok(names)
    }

    fn weigh(self, piece: &Piece, spelling: &[u8], term: Term, fit: f32) -> Result<Option<Name>> {
        let segment = &piece.part.segment;
        let is_visible =
            |block| Result::<_>::Ok(self.scope.best_row(piece, segment.block(block)?.blob)?.is_some());
        let mut kind = None;
        for definition in piece.part.definitions_of(spelling)? {
            if is_visible(definition.block())? {
                kind = Some(definition.kind());
                break;
            }
        }
        if self.must_be_defined && kind.is_none() {
            return Ok(None);
        }
        let mut uses = 0;
        segment.vocabulary().postings(term)?.for_each(|block| {
            uses += u32::from(uses < MANY_USES && self.context.tolerate(is_visible(block)) == Some(true));
        });
        let points = fit + score::doublings(uses) + kind.map_or(0.0, |_| DEFINED);
        Ok((uses > 0).then(|| Name { spelling: lossy(spelling), kind, points }))
    }
}

/// A slip seldom changes the style too.
fn fit_of_slip(edits: u8, unlikelihood: f32, keeps_style: bool) -> f32 {
    4.0 * (f32::from(keeps_style) - f32::from(edits)) - 2.0 * unlikelihood
}

impl Name {
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.points.total_cmp(&self.points).then_with(|| self.spelling.cmp(&other.spelling))
    }
}
