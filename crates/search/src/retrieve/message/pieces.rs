//! The words of a message or a literal, in any script.

use std::ops::Range;

use bstr::ByteSlice;
use nearmiss_index::text::words::for_each_word;

use crate::query::unicode::{is_in_word, is_unspaced};

/// Visits each word. In a script without spaces a value may begin anywhere, so each character is one.
pub fn for_each_piece(text: &[u8], mut visit: impl FnMut(Range<usize>)) {
    if text.is_ascii() {
        return for_each_word(text, visit);
    }
    let mut word_start = None;
    for (start, end, character) in text.char_indices() {
        if is_in_word(character) && !is_unspaced(character) {
            word_start.get_or_insert(start);
            continue;
        }
        if let Some(word_start) = word_start.take() {
            visit(word_start..start);
        }
        if is_unspaced(character) {
            visit(start..end);
        }
    }
    if let Some(word_start) = word_start {
        visit(word_start..text.len());
    }
}
