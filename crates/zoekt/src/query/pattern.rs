//! One regex of a query, with what lets the index narrow for it.

use std::sync::OnceLock;

use nearmiss_search::exact::Plan;
use regex_automata::MatchKind;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::prefilter::Prefilter;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use super::go_syntax;
use super::parse::Case;
use crate::{Error, Result};

const MOST_REGEX_BYTES: usize = 10 << 20;
/// How many starting points in a regex are tried for text that a path must hold.
const MOST_PREFILTER_TRIES: usize = 4;

/// What a pattern is matched on.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Text,
    Symbol,
    /// A path or a repository's name, which needs no plan.
    Name,
}

pub struct Pattern {
    pub regex: Regex,
    pub plan: Plan,
    /// What it matches, case apart, if that is one text.
    pub literal: Option<Box<[u8]>>,
    hir: Hir,
    prefilter: OnceLock<Option<Prefilter>>,
}

impl Pattern {
    /// `None` for an empty one, which holds for every file.
    pub(super) fn compile(typed: &str, case: Case, target: Target) -> Result<Option<Self>> {
        let bad =
            |cause: &dyn ToString| Error::BadRegex { typed: typed.to_owned(), cause: cause.to_string() };
        let translated = go_syntax::translate(typed).map_err(|cause| bad(&cause))?;
        let parse = |ignores_case| {
            let mut parser = ParserBuilder::new();
            let parsed = parser.multi_line(true).case_insensitive(ignores_case).build().parse(&translated);
            // The whole message would quote the translation.
            parsed.map_err(|error| match error {
                regex_syntax::Error::Parse(error) => bad(error.kind()),
                regex_syntax::Error::Translate(error) => bad(error.kind()),
                other => bad(&other),
            })
        };
        let as_typed = bare(&parse(false)?, true);
        let literal = match as_typed.kind() {
            HirKind::Empty => return Ok(None),
            HirKind::Literal(literal) => Some(literal.0.clone()),
            _ => None,
        };
        let is_sensitive = match (case, &literal) {
            (Case::Yes, _) => true,
            (Case::No, _) => false,
            (Case::Auto, Some(literal)) => String::from_utf8_lossy(literal).contains(char::is_uppercase),
            (Case::Auto, None) => has_capital(&as_typed),
        };
        let hir = if is_sensitive { as_typed } else { bare(&parse(true)?, true) };
        let limits =
            Regex::config().nfa_size_limit(Some(MOST_REGEX_BYTES)).which_captures(WhichCaptures::Implicit);
        let regex = Regex::builder().configure(limits).build_from_hir(&hir);
        let regex = regex.map_err(|_| bad(&"it is too large once its repetitions are written out"))?;
        let plan = match target {
            Target::Text => Plan::of(&hir, needs_whole_file(&hir)),
            // Assertions are about the name, and say nothing of the text around it.
            Target::Symbol => Plan::of(&bare(&hir, false), false),
            Target::Name => Plan::everything(),
        };
        Ok(Some(Self { regex, plan, literal, hir, prefilter: OnceLock::new() }))
    }

    /// Quickly finds text that every match holds, if there is any.
    pub fn prefilter(&self) -> Option<&Prefilter> {
        let build = || {
            let bare = bare(&self.hir, false);
            let parts =
                if let HirKind::Concat(parts) = bare.kind() { parts } else { std::slice::from_ref(&bare) };
            (0..parts.len().min(MOST_PREFILTER_TRIES)).find_map(|first| {
                Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &Hir::concat(parts[first..].to_vec()))
            })
        };
        self.prefilter.get_or_init(build).as_ref()
    }
}

/// Without groups, and perhaps without assertions.
fn bare(hir: &Hir, keeps_assertions: bool) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(|part| bare(part, keeps_assertions)).collect();
    match hir.kind() {
        HirKind::Look(_) if !keeps_assertions => Hir::empty(),
        HirKind::Capture(group) => bare(&group.sub, keeps_assertions),
        HirKind::Repetition(repeated) => {
            let Repetition { min, max, greedy, .. } = *repeated;
            Hir::repetition(Repetition {
                min,
                max,
                greedy,
                sub: Box::new(bare(&repeated.sub, keeps_assertions)),
            })
        }
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        _ => hir.clone(),
    }
}

/// As in Zoekt, the bounds of a class's ranges count, so `\w` has one.
fn has_capital(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.iter().any(u8::is_ascii_uppercase),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| range.start().is_ascii_uppercase() || range.end().is_ascii_uppercase())
        }
        other => other.subs().iter().any(has_capital),
    }
}

/// Whether it can cross a line's end, or asks for the file's.
fn needs_whole_file(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&'\n'))
        }
        HirKind::Look(_) => hir.properties().look_set().contains_anchor_haystack(),
        other => other.subs().iter().any(needs_whole_file),
    }
}
