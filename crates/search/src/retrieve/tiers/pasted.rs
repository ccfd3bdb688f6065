//! The tiers that only pasted text has: places in files, lines of code, and operators that are text.

use super::{Tier, When};
use crate::query::AnalysedQuery;
use crate::retrieve::{message, name, path, text};

/// The one tier of a query whose operators are taken as pasted text.
pub fn of_pasted(query: &AnalysedQuery, is_verbatim: bool) -> Tier {
    if is_verbatim {
        return (When::WithoutHits, vec![text::phrase(query)]);
    }
    let message = message::printed(query).filter(|_| query.words.len() >= 4);
    (When::WithoutHits, vec![path::exact(query), text::phrase(query), message])
}

/// Whether the text is a qualified name, a path or a stack frame.
pub fn is_place(query: &AnalysedQuery) -> bool {
    query.qualified.is_some() || query.locations.iter().any(|location| location.is_subject)
}

/// Adds to the tiers of a text of several words.
pub fn add_places_and_code(query: &AnalysedQuery, tiers: &mut Vec<Tier>) {
    match query.locations.iter().find(|location| location.is_subject) {
        // A file's name is followed by the text that mentions it. A stack frame means just the file.
        Some(location) => {
            tiers[0].0 = if location.line.is_some() { When::WithoutHits } else { When::Always };
            tiers.insert(0, (When::Always, vec![path::exact(query)]));
            if let Some(function) = name::of_frame(query).filter(|_| location.line.is_some()) {
                tiers.insert(1, (When::WithoutHits, vec![Some(function)]));
            }
        }
        None => tiers[0].1.push(path::exact(query)),
    }
    // With as many signs as words it is a line of code, which is likeliest as it was typed.
    let signs = query.text.bytes().filter(|&byte| byte.is_ascii_punctuation() && byte != b'_').count();
    if !is_place(query) && signs >= query.words.len().max(1) && query.text.trim().contains(' ') {
        tiers.insert(0, (When::Always, vec![text::as_spaced(query)]));
    }
}
