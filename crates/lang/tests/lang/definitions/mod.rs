//! Which names are definitions, one kind of construct at a time.

mod embedded;
mod invented;
mod missed;

use std::ops::Range;

use nearmiss_lang::Language;
use nearmiss_lang::symbols::{Extractor, Symbol, extract};

use crate::symbols::check_invariants;

/// Each case is a language, a text, and its symbols in order as `Scope.name`. The text is also tried cut short
/// and without each of its bytes.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    let mut faults = Vec::new();
    for &(language, text, expected) in cases {
        let at = |range: &Range<u32>| &text[range.start as usize..range.end as usize];
        let describe = |symbol: &Symbol| {
            let scope = symbol.scope.as_ref().map(|scope| format!("{}.", at(scope))).unwrap_or_default();
            scope + symbol.alias.as_deref().unwrap_or(at(&symbol.name))
        };
        let symbols = extract(Extractor::Syntax, Language::from_name(language).unwrap(), text.as_bytes());
        let found = symbols.iter().map(describe).collect::<Vec<_>>().join(" ");
        for cut in 0..text.len() {
            let (before, after) = text.as_bytes().split_at(cut);
            for damaged in [before, &[before, &after[1..]].concat()] {
                check_invariants(Language::from_name(language).unwrap(), damaged);
            }
        }
        if found != expected {
            faults.push(format!("{language}: {text:?}\n   found: {found}\nexpected: {expected}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
