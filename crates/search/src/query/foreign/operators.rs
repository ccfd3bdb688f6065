//! Operators as other tools write them: `a or b`, `a|b`, and a regex without slashes.

use super::Part;
use super::filters::as_regex;
use crate::query::reading::{is_code_name, is_name};

/// Signs of a regex that code and paths seldom have.
const REGEX_SIGNS: [&str; 8] = [".*", ".+", "\\w+", "\\w*", "\\s+", "\\s*", "\\d+", "\\("];

/// Rewrites the terms, if they are plainly a boolean form or a regex.
pub fn translate(parts: &mut [Part]) {
    let mut terms: Vec<&mut String> = parts
        .iter_mut()
        .filter_map(|part| if let Part::Term(term) = part { Some(term) } else { None })
        .collect();
    if let [term] = &mut terms[..] {
        if let Some(translated) = alternatives(term).or_else(|| bare_regex(term)) {
            **term = translated;
        }
    } else if is_boolean(&terms) {
        for term in terms {
            if let Some(operator) = operator(term) {
                *term = operator.to_owned();
            }
        }
    }
}

fn operator(word: &str) -> Option<&'static str> {
    match word {
        "or" | "|" | "||" => Some("OR"),
        "and" | "&&" => Some("AND"),
        "not" => Some("NOT"),
        _ => None,
    }
}

/// Whether single names and operators take turns. One name must be from code, as `read or write` is prose.
fn is_boolean(terms: &[&mut String]) -> bool {
    let is_marked = |term: &str| term.len() > 2 && term.starts_with(['"', '/']) && term.ends_with(['"', '/']);
    let operands: Vec<_> = terms.split(|term| operator(term).is_some()).collect();
    let names = || operands.iter().copied().flatten().map(|term| term.trim_matches(['(', ')']));
    operands.iter().all(|operand| operand.len() <= 1)
        && operands.first().zip(operands.last()).is_some_and(|(a, b)| a.len() + b.len() == 2)
        && names().all(|name| is_name(name) || is_marked(name))
        && (names().any(|name| is_code_name(name) || is_marked(name))
            || names().all(|name| name.starts_with(char::is_uppercase)))
}

/// `a|b`, `(a|b)` and grep's `a\|b`.
fn alternatives(term: &str) -> Option<String> {
    let inner = term.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(term);
    let names: Vec<&str> = inner.split('|').map(|name| name.trim_end_matches('\\')).collect();
    (names.len() > 1 && names.iter().all(|name| is_name(name))).then(|| format!("({})", names.join(" OR ")))
}

/// `add.*Pod`. A `.*` at the end is an import, and a pattern with few letters would read every file.
fn bare_regex(term: &str) -> Option<String> {
    let has_signs = REGEX_SIGNS.iter().any(|sign| term.trim_end_matches([';', '*']).contains(sign));
    let has_word = term.split(|it: char| !it.is_ascii_alphabetic()).any(|word| word.len() >= 3);
    (has_signs && has_word && !term.contains(['"', '/']) && regex_syntax::parse(term).is_ok())
        .then(|| as_regex(term))
}
