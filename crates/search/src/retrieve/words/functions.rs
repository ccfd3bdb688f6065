//! The functions of one file that best match some words, by BM25 among themselves.

use std::ops::RangeInclusive;

use nearmiss_lang::stem::for_each_subword;

use super::scripts;
use super::terms::{MAX_TERMS, TermReader, TermSet, Terms, numbers};
use crate::query::without_filters;

/// BM25's usual saturation. Length counts for less than usual, as a long function does more things.
const K1: f32 = 1.2;
const B: f32 = 0.4;
/// A term in a function's name counts as this many lines.
const NAME_LINES: f32 = 3.0;

/// A function of a file.
pub struct Function<'a> {
    pub name: &'a str,
    /// From 1, with its comment.
    pub lines: RangeInclusive<u32>,
}

/// A function that has some of the words.
#[derive(Debug, PartialEq)]
pub struct RankedFunction {
    /// Its position among those that were given.
    pub position: usize,
    /// Its line with the most telling of the words.
    pub line: u32,
}

/// The functions that have any word of a query, best first. A line belongs to the innermost one around it.
pub fn rank_functions(query: &str, text: &str, functions: &[Function]) -> Vec<RankedFunction> {
    let terms = Terms::of(&scripts::split(&without_filters(query)));
    let mut reader = terms.reader();
    let lines: Vec<TermSet> = text.lines().map(|line| terms_of(line, &terms, &mut reader)).collect();
    let mut own_lines = vec![Vec::new(); functions.len()];
    for (line, owner) in owners(functions, lines.len()).into_iter().enumerate() {
        owner.into_iter().for_each(|owner| own_lines[owner].push(line));
    }
    let frequencies = functions.iter().zip(&own_lines).map(|(function, own)| {
        let mut counts = [0.0; MAX_TERMS];
        own.iter().flat_map(|&line| numbers(lines[line])).for_each(|term| counts[term] += 1.0);
        numbers(terms_of(function.name, &terms, &mut reader)).for_each(|term| counts[term] += NAME_LINES);
        counts
    });
    let frequencies: Vec<_> = frequencies.collect();
    let weights = terms.terms.iter().enumerate().map(|(number, term)| {
        let having = frequencies.iter().filter(|counts| counts[number] > 0.0).count();
        term.boost * (1.0 + functions.len() as f32 / (having as f32 + 0.5)).ln()
    });
    let weights: Vec<f32> = weights.collect();
    let usual_length = own_lines.iter().map(Vec::len).sum::<usize>() as f32 / functions.len() as f32;

    let scored = own_lines.iter().zip(&frequencies).enumerate().filter_map(|(position, (own, counts))| {
        let damping = K1 * (1.0 - B + B * own.len() as f32 / usual_length);
        let score: f32 =
            weights.iter().zip(counts).map(|(weight, count)| weight * count / (count + damping)).sum();
        let worth = |line: usize| numbers(lines[line]).map(|term| weights[term]).sum::<f32>();
        let line = own.iter().rev().max_by(|a, b| worth(**a).total_cmp(&worth(**b)))?;
        (score > 0.0).then_some((score, RankedFunction { position, line: *line as u32 + 1 }))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, ranked)| ranked).collect()
}

fn terms_of(text: &str, terms: &Terms, reader: &mut TermReader) -> TermSet {
    let (text, mut found) = (text.as_bytes(), 0);
    for_each_subword(text, |at| {
        let sense = if at.len() > 1 { reader.sense(&text[at]) } else { Default::default() };
        found |= sense.same | sense.related;
    });
    terms.needles().filter(|(_, needle)| !needle.find(text).is_empty()).fold(found, |all, (set, _)| all | set)
}

/// For each line, from 0, the function that began last and has not ended.
fn owners(functions: &[Function], line_count: usize) -> Vec<Option<usize>> {
    let mut waiting: Vec<usize> = (0..functions.len()).collect();
    waiting.sort_by_key(|&at| std::cmp::Reverse(*functions[at].lines.start()));
    let mut open = Vec::new();
    let owner = |line: u32| {
        while let Some(begun) = waiting.pop_if(|at| *functions[*at].lines.start() <= line) {
            open.push(begun);
        }
        while open.pop_if(|at| *functions[*at].lines.end() < line).is_some() {}
        open.last().copied()
    };
    (1..=line_count as u32).map(owner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_words_choose_the_function_and_its_line() {
        let text = "fn open() {\n  log(order)\n}\nfn pay() {\n  log(order)\n  fn inner() {\n    log(order)\n    \
            retryDeclined()\n  }\n}\nfn path() {}\n";
        let functions = [("open", 1..=3), ("pay", 4..=10), ("inner", 6..=9), ("path", 11..=11)];
        let functions = functions.map(|(name, lines)| Function { name, lines });
        let ranked = rank_functions("path:src orders are retried when declined", text, &functions);
        let ranked: Vec<_> = ranked.iter().map(|it| (functions[it.position].name, it.line)).collect();
        assert_eq!(ranked, [("inner", 8), ("open", 2), ("pay", 5)]);
    }
}
