//! A request's path: the pattern in a router that matches it, such as `/users/:id/edit`.

use std::ops::Range;

use bstr::ByteSlice;
use nearmiss_index::Result;
use nearmiss_lang::identifier::{is_number, subwords};

use super::candidate::Candidate;
use super::message::{Voted, Voters};
use super::retriever::{Confirmer, Finding, Strategy};
use crate::match_class::MatchClass;
use crate::passage::{Passage, Passages};
use crate::query::Route;
use crate::rank::{Feature, Features};
use crate::visible::VisibleSnapshot;

const ROUTE: Feature = Feature::named("route");
const COVERAGE: Feature = Feature::named("share of the route matched");
const LITERAL: Feature = Feature::named("share of the route spelled out");
const NEARBY: Feature = Feature::named("share of the route nearby");
const IS_PREFIX: Feature = Feature::named("only the start of the route");
const SAME_METHOD: Feature = Feature::named("same method");
const DECLARED: Feature = Feature::named("declared as a route");
const IS_REQUEST: Feature = Feature::named("a request for the route");
const ROUTER_FILE: Feature = Feature::named("file of a router");

/// The words that stand before a pattern in routers' calls and annotations.
const ROUTER_WORDS: [&str; 20] = [
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "all",
    "any",
    "match",
    "route",
    "router",
    "path",
    "url",
    "mapping",
    "handle",
    "api",
    "resource",
    "resources",
    "controller",
    "group",
    "prefix",
];
/// Parts of the paths of files that declare routes.
const ROUTER_PATHS: [&str; 4] = ["route", "urls", "controller", "handler"];
/// A longer line is data or minified code.
const MAX_LINE: usize = 400;

/// The lines that declare a route, or build a request for it.
pub fn declared(route: &Route) -> Option<Strategy> {
    let (voters, route) = (Voters::of_route(&route.to_string()), route.clone());
    let description = format!("the route of {route}");
    Some(Strategy::new("as a route", description, Voted::new(voters, move || route.clone())))
}

impl Confirmer for Route {
    fn confirm(&self, visible: &VisibleSnapshot, candidate: &mut Candidate) -> Result<Option<Finding>> {
        let segment = candidate.segment(visible);
        let passage = Passage::of_block(segment.part, candidate.block)?;
        let path = segment.part.table.path(candidate.row)?.to_ascii_lowercase();
        let context = [&path[..], &passage.text.to_ascii_lowercase()].concat();
        let is_nearby: Vec<bool> =
            self.segments.iter().map(|it| context.contains_str(it.to_ascii_lowercase())).collect();
        let mut best: Option<(Features, Range<usize>)> = None;
        let lines = passage.text.lines().filter(|line| line.len() <= MAX_LINE);
        for line in lines.filter_map(|line| line.to_str().ok()) {
            for pattern in patterns(line) {
                if let Some(features) = features(self, line, pattern, &is_nearby)
                    && best.as_ref().is_none_or(|(best, _)| features.score() > best.score())
                {
                    let start = pattern.as_ptr() as usize - passage.text.as_ptr() as usize;
                    best = Some((features, start..start + pattern.len()));
                }
            }
        }
        let Some((features, range)) = best else { return Ok(None) };
        let features = features.with(ROUTER_FILE, ROUTER_PATHS.iter().any(|part| path.contains_str(part)));
        let span = passage.span(range);
        let line = passage.line_of(span.start);
        let finding = Finding::new(MatchClass::Message, features, line, vec![(line, span)]);
        Ok(Some(Finding { place: candidate.tag, passages: Passages::of(passage), ..finding }))
    }
}

/// What may be a pattern: a string, a word that begins with a slash, or the symbol in Ruby's `get :edit`.
fn patterns(line: &str) -> impl Iterator<Item = &str> {
    let strings = line.split(['"', '\'', '`']).skip(1).step_by(2).filter_map(|it| it.rsplit(' ').next());
    let paths =
        line.split_whitespace().filter(|word| word.starts_with('/')).map(|it| it.trim_end_matches(':'));
    let symbol = line.split_whitespace().nth(1).and_then(|word| word.strip_prefix(':'));
    strings.chain(paths).chain(symbol.map(|name| name.trim_end_matches(',')))
}

/// `None` unless the pattern matches the route, or a part of it in a router that may be mounted anywhere.
fn features(route: &Route, line: &str, pattern: &str, is_nearby: &[bool]) -> Option<Features> {
    let parts = segments(pattern);
    let count = route.segments.len();
    let last_start = count.checked_sub(parts.len())?;
    let (start, literals) =
        (0..=last_start).rev().find_map(|start| Some((start, route.literals_matched(&parts, start)?)))?;

    let before = &line[..pattern.as_ptr() as usize - line.as_ptr() as usize];
    let is_router_word = |word: &str| ROUTER_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    let is_declared = subwords(before.as_bytes()).into_iter().any(|word| is_router_word(&before[word]));
    // A client or a test fills the parameters in.
    let is_filled = |part: &&str| is_number(part.as_bytes()) || part.starts_with(['%', '$', '#']);
    let is_whole = parts.len() == count && pattern.contains('/');
    let has_method = |method: &str| line.to_ascii_uppercase().contains(method);
    let others = (0..count).filter(|at| !(start..start + parts.len()).contains(at));
    let share = |number: usize| number as f32 / count as f32;
    (is_whole || is_declared).then(|| {
        Features::default()
            .with(ROUTE, true)
            .with(COVERAGE, share(parts.len()))
            .with(LITERAL, share(literals))
            .with(NEARBY, share(others.filter(|&at| is_nearby[at]).count()))
            .with(IS_PREFIX, start < last_start)
            .with(SAME_METHOD, route.method.is_some_and(has_method))
            .with(IS_REQUEST, parts.iter().any(is_filled))
            .with(DECLARED, is_declared)
    })
}

/// The segments of a pattern, without a regex's anchors and an optional format.
fn segments(pattern: &str) -> Vec<&str> {
    let pattern = pattern.trim_start_matches('^').trim_end_matches(['$', '?']).trim_end_matches("(.:format)");
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    // The slash in `(?P<id>[^/]+)` separates nothing.
    for (at, sign) in pattern.match_indices(['/', '[', ']']) {
        depth += i32::from(sign == "[") - i32::from(sign == "]");
        if sign == "/" && depth == 0 {
            parts.push(&pattern[start..at]);
            start = at + 1;
        }
    }
    parts.push(&pattern[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}
