//! Choosing the files, and the function bodies in them, that are worth parsing.
//!
//! Parsing is ten times slower than the line rules, and in most files of some languages it would add nothing.

use std::sync::OnceLock;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::symbols::definition::{Definition, Span};

/// A regex for text that looks like a definition. A match ends with the first byte of the name or the bracket
/// after it, if there is a name.
pub(in crate::symbols) struct Clues {
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

impl Clues {
    pub const fn new(pattern: &'static str) -> Clues {
        Clues { pattern, compiled: OnceLock::new() }
    }

    /// Where the clues end that are not the name of a `known` definition. Both lists are in order.
    pub(super) fn unexplained(&self, text: &[u8], known: &[Definition]) -> Vec<u32> {
        let regex = self.compiled.get_or_init(|| {
            let config = syntax::Config::new().unicode(false).utf8(false).multi_line(true);
            Regex::builder()
                .syntax(config)
                .build(self.pattern)
                .expect("every language's fixture compiles its clues")
        });
        let (mut clues, mut start) = (Vec::new(), 0);
        // Stopping at the earliest end keeps the time linear.
        while let Some(found) = regex.search_half(&Input::new(text).range(start..).earliest(true)) {
            start = found.offset();
            let last = start as u32 - 1;
            let before = known[..known.partition_point(|definition| definition.name.start <= last)].last();
            if before.is_none_or(|definition| definition.name.end < last) {
                clues.push(start as u32);
            }
        }
        clues
    }
}

/// Whether one of the sorted `clues` ends in `body`, or with the brace that opens it.
pub(super) fn has_clue(body: &Span, clues: &[u32]) -> bool {
    clues.get(clues.partition_point(|&clue| clue < body.start)).is_some_and(|&clue| clue <= body.end)
}
