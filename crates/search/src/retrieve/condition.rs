//! What a file must hold, or must not, besides what it is ranked by.

use std::sync::Arc;

use nearmiss_index::Result;
use nearmiss_lang::identifier::key_bytes;

use super::candidate::Candidate;
use super::needle::Needle;
use super::needle_scan::NeedleScan;
use super::retriever::{Confirmer, Finding};
use crate::match_class::MatchClass;
use crate::passage::{Passage, Span};
use crate::query::{Atom, Clause, QueryError, TextMark};
use crate::scoped::ScopedSnapshot;
use crate::visible::{VisibleSegment, VisibleSnapshot};

/// A clause's terms after its first, compiled. Each comes with whether it must hold or must not.
pub struct Conditions {
    texts: Vec<(Arc<Needle>, bool)>,
    definitions: Vec<(String, bool)>,
    text_marks: Vec<TextMark>,
}

/// The candidate blocks of a clause's [`Conditions`] in one snapshot.
pub struct ConditionScans(Vec<(NeedleScan, bool)>);

impl Conditions {
    /// Fails on a bad regex.
    pub fn of(clause: &Clause) -> Result<Self, QueryError> {
        let (mut texts, mut definitions) = (Vec::new(), Vec::new());
        let wanted = clause.wanted.iter().skip(1).map(|atom| (atom, true));
        for (atom, must_hold) in wanted.chain(clause.unwanted.iter().map(|atom| (atom, false))) {
            match atom {
                Atom::Definition(name) => definitions.push((name.clone(), must_hold)),
                _ => texts.push((Arc::new(Needle::of_atom(atom, clause.is_case_sensitive)?), must_hold)),
            }
        }
        Ok(Self { texts, definitions, text_marks: clause.text_marks.clone() })
    }

    /// Whether every file meets them.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.definitions.is_empty() && self.text_marks.is_empty()
    }

    /// Narrows the segments in scope for each text.
    pub fn scan(&self, scoped: ScopedSnapshot) -> ConditionScans {
        let scan =
            |(needle, must_hold): &(Arc<Needle>, bool)| (NeedleScan::new(scoped, needle.clone()), *must_hold);
        ConditionScans(self.texts.iter().map(scan).collect())
    }

    /// The match in a candidate, if it has one and meets all conditions.
    pub fn confirm(
        &self,
        scans: &ConditionScans,
        confirmer: &dyn Confirmer,
        visible: &VisibleSnapshot,
        candidate: &mut Candidate,
    ) -> Result<Option<Finding>> {
        let (segment, blob) = (candidate.segment(visible), candidate.blob);
        let Some(more_marks) = self.check(scans, visible, segment, blob)? else { return Ok(None) };
        let Some(mut finding) = confirmer.confirm(visible, candidate)? else { return Ok(None) };
        if !self.are_explained_by(&finding, segment, blob)? {
            return Ok(None);
        }
        finding.marks.extend(more_marks);
        Ok(Some(finding))
    }

    /// What to mark in a blob, if the blob meets all conditions.
    fn check(
        &self,
        scans: &ConditionScans,
        visible: &VisibleSnapshot,
        segment: &VisibleSegment,
        blob: u32,
    ) -> Result<Option<Vec<(u32, Span)>>> {
        let mut all = Vec::new();
        for (name, must_hold) in &self.definitions {
            let marks = definitions_in(segment, blob, name.as_bytes())?;
            if marks.is_empty() == *must_hold {
                return Ok(None);
            }
            all.extend(marks);
        }
        for (scan, must_hold) in &scans.0 {
            let first = scan.first_matches(visible, segment, blob)?;
            // A scan that was stopped proves no absence.
            if first.is_none() == *must_hold || first.is_none() && visible.has_stopped() {
                return Ok(None);
            }
            all.extend(first.iter().flat_map(|(passage, spans)| passage.with_lines(spans)));
        }
        Ok(Some(all))
    }

    /// Whether the lines of a finding account for each operator that was taken as pasted text.
    fn are_explained_by(&self, finding: &Finding, segment: &VisibleSegment, blob: u32) -> Result<bool> {
        // A phrase has all of the text.
        if self.text_marks.is_empty() || matches!(finding.class, MatchClass::Exact | MatchClass::Case) {
            return Ok(true);
        }
        let marked = || finding.marks.iter().map(|(line, _)| *line);
        let lines = marked().fold(finding.line, u32::min)..=marked().fold(finding.line, u32::max);
        let passage = finding.passages.around(segment.part, blob, lines.clone())?;
        let text = String::from_utf8_lossy(passage.text_of(lines));
        Ok(self.text_marks.iter().all(|mark| mark.is_explained_by(&text)))
    }
}

/// Where a blob defines a name, in any case or style.
fn definitions_in(segment: &VisibleSegment, blob: u32, name: &[u8]) -> Result<Vec<(u32, Span)>> {
    let (blocks, mut marks) = (segment.part.segment.blob(blob)?.blocks, Vec::new());
    for definition in segment.part.definitions_like(name)?.iter().filter(|it| blocks.contains(&it.block())) {
        let passage = Passage::of_block(segment.part, definition.block())?;
        let symbols = passage.symbols(segment.part)?;
        let named = symbols.iter().filter(|symbol| key_bytes(passage.name_of(symbol)).eq(key_bytes(name)));
        marks.extend(named.map(|symbol| (symbol.line, symbol.name.clone())));
    }
    Ok(marks)
}
