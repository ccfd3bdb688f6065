//! Instructions between two marker lines of a Markdown file.

use std::ops::Range;

use super::{append, trim_gap};
use crate::{Error, Result};

const START: &str = "<!-- nearmiss:start -->";
const END: &str = "<!-- nearmiss:end -->";

pub(super) fn find(text: &str) -> Result<Option<&str>> {
    Ok(markers(text)?.map(|[start, end]| &text[start.end..end.start]))
}

pub(super) fn add(text: &str, instructions: &str) -> String {
    append(text, &format!("{START}\n\n{instructions}\n{END}\n"))
}

pub(super) fn remove(text: &str) -> Result<String> {
    let Some([start, end]) = markers(text)? else { return Ok(text.to_owned()) };
    let (before, after) = (&text[..start.start], &text[end.end..]);
    // Text right after the block needs the blank line, or it would join the paragraph before.
    let needs_gap = after.lines().next().is_some_and(|line| !line.trim().is_empty());
    Ok([if needs_gap { before } else { trim_gap(before) }, after].concat())
}

/// Where the two marker lines are.
fn markers(text: &str) -> Result<Option<[Range<usize>; 2]>> {
    let (mut found, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if [START, END].contains(&line.trim()) {
            found.push((line.trim(), at..at + line.len()));
        }
        at += line.len();
    }
    match &found[..] {
        [] => Ok(None),
        [(START, start), (END, end)] => Ok(Some([start.clone(), end.clone()])),
        _ => Err(Error::Markers),
    }
}
