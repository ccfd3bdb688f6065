//! Turns byte positions into lines, and widens each extent over the comment and attributes above it.

use super::definition::Definition;
use super::symbol::Symbol;

/// Returns the definitions as symbols, in order. `preamble` lists what a comment or attribute line starts
/// with.
pub(super) fn into_symbols(mut definitions: Vec<Definition>, text: &[u8], preamble: &[&str]) -> Vec<Symbol> {
    if definitions.is_empty() {
        return Vec::new();
    }
    definitions.sort_by_key(|definition| definition.name.start);
    let lines = Lines::new(text);
    let mut symbols = Vec::with_capacity(definitions.len());
    // The lines of the previous symbol: its name, its own start, and the start of its comment.
    let (mut previous_line, mut previous_start, mut previous_first) = (0, 0, 0);
    for Definition { name, alias, kind, is_declaration, scope, extent, .. } in definitions {
        let line = lines.containing(name.start, previous_line + 1);
        let start = lines.containing(extent.start, line).min(line);
        let first_line = if start == previous_start {
            previous_first
        } else {
            lines.top_of_preamble(start, previous_line, preamble)
        };
        let last_line = lines.containing(extent.end.max(name.end) - 1, line);
        (previous_line, previous_start, previous_first) = (line, start, first_line);
        symbols.push(Symbol { name, alias, kind, is_declaration, scope, line, first_line, last_line });
    }
    symbols
}

/// Lines count from 1.
struct Lines<'a> {
    text: &'a [u8],
    /// Where each line starts, and then the text's length.
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8]) -> Lines<'a> {
        let mut starts = Vec::with_capacity(text.len() / 32 + 2);
        starts.push(0);
        starts.extend(memchr::memchr_iter(b'\n', text).map(|at| at as u32 + 1));
        starts.push(text.len() as u32);
        Lines { text, starts }
    }

    fn containing(&self, offset: u32, guess: u32) -> u32 {
        match self.starts.get(guess as usize - 1..=guess as usize) {
            Some(&[start, end]) if (start..end).contains(&offset) => guess,
            _ => self.starts.partition_point(|&start| start <= offset) as u32,
        }
    }

    fn trimmed(&self, line: u32) -> &[u8] {
        let (start, end) = (self.starts[line as usize - 1], self.starts[line as usize]);
        crate::text::without_bom(&self.text[start as usize..end as usize]).trim_ascii()
    }

    /// The first line of the comments and attributes above `top`. Stays below line `floor`, so that no line
    /// is read for two symbols.
    fn top_of_preamble(&self, mut top: u32, floor: u32, preamble: &[&str]) -> u32 {
        while top > floor + 1 {
            let above = self.trimmed(top - 1);
            if preamble.iter().any(|mark| above.starts_with(mark.as_bytes())) && !above.starts_with(b"#!") {
                top -= 1;
            } else if above.ends_with(b"*/") {
                let opens = |line: &u32| self.trimmed(*line).windows(2).any(|pair| pair == b"/*");
                match (floor + 1..top).rev().find(opens) {
                    Some(line) if self.trimmed(line).starts_with(b"/*") => top = line,
                    _ => break,
                }
            } else {
                break;
            }
        }
        top
    }
}
