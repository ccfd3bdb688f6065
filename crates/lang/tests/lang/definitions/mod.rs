//! Which names are definitions, one kind of construct at a time.

mod embedded;
mod invented;
mod missed;

use std::ops::Range;

use nearmiss_lang::Language;
use nearmiss_lang::symbols::{Extractor, Symbol, extract};

/// Each case is a language, a text, and its symbols in order as `Scope.name`.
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
        if found != expected {
            faults.push(format!("{language}: {text:?}\n   found: {found}\nexpected: {expected}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
