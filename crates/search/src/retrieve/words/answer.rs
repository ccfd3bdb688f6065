//! The part of a file that answers: a definition about the terms, or else the lines that have most of them.

use nearmiss_lang::symbols::Kind;

use super::idf::TermWeights;
use super::mentions::{Defined, Mentions};
use super::rescore::{Window, between, union};
use crate::match_class::MatchClass;
use crate::passage::Passages;
use crate::rank::Features;
use crate::retrieve::retriever::{Finding, Shown};

/// How far into a definition its terms count.
const BODY_LINES: u32 = 60;
/// A file that is one long line has no more marks than this.
const MAX_MARKS: usize = 64;

/// `None` if the blocks that were read have no term.
pub fn finding(
    found: Mentions,
    weights: &TermWeights,
    few_lines: Window,
    features: Features,
) -> Option<Finding> {
    let (in_lines, lines) = (few_lines.score, &found.mentions[few_lines.mentions]);
    let score = |Defined { symbol, terms, coverage }: &Defined| {
        let up_to = |last| weights.share(terms | union(between(&found.mentions, symbol.first_line, last)));
        let is_minor = matches!(symbol.kind, Kind::Field | Kind::Variable | Kind::EnumMember | Kind::Module);
        0.3 * weights.share(*terms) * (1.0 + coverage)
            + 0.3 * up_to(symbol.line + 1)
            + 0.3 * up_to(symbol.last_line.min(symbol.line + BODY_LINES))
            - 0.15 * f32::from(is_minor || symbol.is_declaration)
    };
    // A definition is shown by its comment and its first lines.
    let in_header = |Defined { symbol, .. }: &Defined| {
        between(
            &found.mentions,
            symbol.first_line.max(symbol.line.saturating_sub(6)),
            symbol.last_line.min(symbol.line + 5),
        )
    };
    let best = found.definitions.iter().rev().map(|it| (score(it), it)).max_by(|a, b| a.0.total_cmp(&b.0));
    let shown =
        best.filter(|(score, it)| *score > 0.7 * in_lines && !in_header(it).is_empty()).map(|(_, it)| it);

    let in_definition = shown.into_iter().flat_map(in_header);
    let of_name = shown.iter().flat_map(|it| between(&found.mentions, it.symbol.line, it.symbol.line));
    let line = of_name.chain(in_definition.clone()).chain(lines).next()?.line;
    let marks = in_definition.take(MAX_MARKS).chain(lines.iter().take(MAX_MARKS));
    let finding =
        Finding::new(MatchClass::Words, features, line, marks.map(|it| (it.line, it.span.clone())).collect());
    let shown =
        shown.map(|it| Shown { symbol: it.symbol.clone(), is_match: weights.share(it.terms) > 0.999 });
    let mut passages = Passages::default();
    let mut read = found.passages;
    read.sort_by_key(|passage| (passage.first_line > line, line.abs_diff(passage.first_line)));
    read.into_iter().for_each(|passage| passages.keep(passage));
    Some(Finding { shown, passages, ..finding })
}
