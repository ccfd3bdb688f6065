//! Whether a query holds for one file, and where it matches.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use bstr::ByteSlice;
use nearmiss_index::segment::Blob;
use nearmiss_index::table::Row;
use nearmiss_index::{BitSet, Part, Result};

use super::excerpt::Excerpt;
use super::narrow::Narrowing;
use super::{Finder, score};
use crate::query::{Node, Pattern, mark_stray_bytes};
use crate::repository::Repository;

/// A file with more gives these, and ends its repository's search.
const MOST_FILE_MATCHES: usize = 1 << 20;
const MATCHES_A_CLOCK_READING: usize = 256;

/// How matches are to be shown, which decides how they are counted.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    None,
    Lines,
    Chunks,
}

#[derive(Default)]
pub struct Hit {
    pub row: u32,
    pub score: f64,
    /// In order and apart. For [`Detail::Lines`] none is empty or holds a line feed.
    pub spans: Vec<Span>,
    /// The spans are in the path, and not in the text.
    pub is_in_path: bool,
    pub match_count: u32,
    /// The places of the revisions that `branch:` selected it for.
    pub revisions: Vec<usize>,
    pub is_cut: bool,
}

#[derive(Clone, Copy)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub score: f32,
    /// `sym:` found it.
    pub is_symbol: bool,
}

pub struct Examiner<'a> {
    pub finder: &'a Finder<'a>,
    pub narrowing: &'a Narrowing<'a>,
    pub repository: &'a Repository<'a>,
    pub row: u32,
    pub detail: Detail,
}

struct Stored<'a> {
    part: &'a Part,
    blob: Blob,
    blocks: &'a [Option<BitSet>],
}

struct Evaluation<'a> {
    finder: &'a Finder<'a>,
    repository: &'a Repository<'a>,
    row: &'a Row,
    path: &'a [u8],
    /// `None` for a file that is left out, whose path can still match.
    stored: Option<Stored<'a>>,
    excerpt: &'a mut Excerpt,
    in_text: Vec<Span>,
    in_path: Vec<Span>,
    revisions: Vec<usize>,
    is_cut: bool,
}

impl Examiner<'_> {
    pub fn examine(&self, tree: &Node, excerpt: &mut Excerpt) -> Result<Option<Hit>> {
        let Self { finder, repository, detail, .. } = *self;
        let row = repository.shard.table.row(self.row)?;
        let place = |(place, part): (usize, &Part)| Some((place, part.blob_of(row.blob()?)?));
        let stored = match repository.shard.parts.iter().enumerate().find_map(place) {
            Some((place, blob)) => {
                let (part, blocks) =
                    (&repository.shard.parts[place], self.narrowing.of_part(repository, place));
                Some(Stored { part, blob: part.segment.blob(blob)?, blocks })
            }
            None if row.blob().is_some() => return Ok(None),
            None => None,
        };
        excerpt.clear();
        let mut path = Cow::Borrowed(repository.path(self.row)?);
        if !path.is_ascii() {
            mark_stray_bytes(path.to_mut());
        }
        let (path, (in_text, in_path, revisions, is_cut)) = (&*path, Default::default());
        let mut evaluation = Evaluation {
            finder,
            repository,
            row,
            path,
            stored,
            excerpt,
            in_text,
            in_path,
            revisions,
            is_cut,
        };
        // Once time is up, a pattern may not have been tried, so its negation proves nothing.
        if !evaluation.holds(tree, detail != Detail::None)? || finder.session.was_stopped() {
            return Ok(None);
        }
        Ok(Some(Hit { row: self.row, ..evaluation.into_hit(detail)? }))
    }
}

impl Evaluation<'_> {
    /// If `shows`, the matches of the parts that hold are kept.
    fn holds(&mut self, node: &Node, shows: bool) -> Result<bool> {
        let patterns = self.finder.patterns;
        Ok(match node {
            Node::Constant(holds) => *holds,
            Node::All(nodes) => {
                let lengths = (self.in_text.len(), self.in_path.len(), self.revisions.len());
                for node in nodes {
                    if !self.holds(node, shows)? {
                        self.in_text.truncate(lengths.0);
                        self.in_path.truncate(lengths.1);
                        self.revisions.truncate(lengths.2);
                        return Ok(false);
                    }
                }
                true
            }
            Node::Any(nodes) => {
                let mut holds = false;
                for node in nodes {
                    holds |= (shows || !holds) && self.holds(node, shows)?;
                }
                holds
            }
            Node::Not(node) => !self.holds(node, false)?,
            Node::Unshown(node) => self.holds(node, false)?,
            Node::Language(language) => self.row.language() == *language,
            Node::Revisions(places) => {
                let all = self.repository.shard.table.revisions(self.row)?;
                keep(places.iter().copied().filter(|&place| all.contains(place)), shows, &mut self.revisions)
            }
            Node::Path(place) => keep(spans(&patterns[*place], 0, self.path), shows, &mut self.in_path),
            Node::Content(place) => self.load(*place)? && self.in_content(&patterns[*place], shows),
            Node::Symbol(place) => self.load(*place)? && self.in_symbols(*place, shows)?,
            Node::Somewhere(_) | Node::Name(_) | Node::Flag(_) | Node::Branch(_) | Node::Among(_) => {
                unreachable!("these are settled for the repository")
            }
        })
    }

    /// False if the index rules the pattern out.
    fn load(&mut self, pattern: usize) -> Result<bool> {
        let Some(Stored { part, blob, blocks }) = &self.stored else { return Ok(false) };
        let Some(own) = &blocks[pattern] else { return Ok(false) };
        if !blob.blocks.is_empty() && !blob.blocks.clone().any(|block| own.contains(block))
            || self.finder.session.must_stop()
        {
            return Ok(false);
        }
        self.excerpt.load(&part.segment, blob, blocks).and(Ok(true))
    }

    fn in_content(&mut self, pattern: &Pattern, shows: bool) -> bool {
        let is_empty = self.stored.as_ref().is_some_and(|stored| stored.blob.blocks.is_empty());
        let runs = self.excerpt.runs().chain(is_empty.then_some((0, &[][..])));
        let (session, room) = (self.finder.session, MOST_FILE_MATCHES.saturating_sub(self.in_text.len()));
        let found = (1..).zip(runs.flat_map(|(offset, text)| spans(pattern, offset, text)));
        let found =
            found.take_while(|(count, _)| count % MATCHES_A_CLOCK_READING != 0 || !session.must_stop());
        let holds = keep(found.map(|(_, span)| span).take(room + 1), shows, &mut self.in_text);
        self.is_cut |= self.in_text.len() > MOST_FILE_MATCHES;
        holds
    }

    fn in_symbols(&mut self, place: usize, shows: bool) -> Result<bool> {
        let Some(Stored { part, blob, blocks }) = &self.stored else { return Ok(false) };
        let (pattern, mut holds) = (&self.finder.patterns[place], false);
        // As in Zoekt, plain text is found wherever it is in a name, and a regex once.
        let most = if pattern.literal.is_some() { usize::MAX } else { 1 };
        for block in
            blob.blocks.clone().filter(|&it| blocks[place].as_ref().is_some_and(|own| own.contains(it)))
        {
            for symbol in part.symbols_in(block)? {
                let name =
                    self.excerpt.around(symbol.name.start).1.get(..symbol.name.len()).unwrap_or_default();
                let found = spans(pattern, symbol.name.start, name).take(most);
                holds |= keep(found.map(|span| Span { is_symbol: true, ..span }), shows, &mut self.in_text);
            }
        }
        Ok(holds)
    }

    fn into_hit(self, detail: Detail) -> Result<Hit> {
        let Self { row, path, stored, excerpt, mut in_text, mut in_path, revisions, is_cut, .. } = self;
        drop_overlaps(&mut in_text);
        drop_overlaps(&mut in_path);
        in_path.iter_mut().for_each(|span| span.score = score::in_path(path, span));
        if let Some(Stored { part, blob, .. }) = &stored {
            score::in_text(part, blob, excerpt, &mut in_text)?;
        }
        let (score, is_in_path) = (score::of_file(row, &in_text, &in_path), in_text.is_empty());
        let mut spans = match (is_in_path, in_path.is_empty()) {
            (true, true) => vec![Span::at(0, 0..path.len())],
            (true, false) => in_path,
            (false, _) => in_text,
        };
        let match_count = match detail {
            Detail::Lines if is_in_path => 1,
            Detail::Lines => split_at_lines(&mut spans, excerpt),
            Detail::Chunks | Detail::None => spans.len() as u32,
        };
        Ok(Hit { score, spans, is_in_path, match_count, revisions, is_cut, ..Hit::default() })
    }
}

impl Span {
    fn at(offset: u32, range: Range<usize>) -> Self {
        Self {
            start: offset + range.start as u32,
            end: offset + range.end as u32,
            score: 0.0,
            is_symbol: false,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

fn spans(pattern: &Pattern, offset: u32, text: &[u8]) -> impl Iterator<Item = Span> {
    pattern.regex.find_iter(text).map(move |found| Span::at(offset, found.range()))
}

/// Whether anything is found.
fn keep<T>(mut found: impl Iterator<Item = T>, shows: bool, kept: &mut Vec<T>) -> bool {
    let Some(first) = found.next() else { return false };
    if shows {
        kept.extend([first].into_iter().chain(found));
    }
    true
}

/// The earlier match wins, and then the longer.
fn drop_overlaps(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| (span.start, Reverse(span.end), !span.is_symbol));
    spans.dedup_by(|span, kept| span.start < kept.end);
}

/// Returns how many lines have a span.
fn split_at_lines(spans: &mut Vec<Span>, excerpt: &Excerpt) -> u32 {
    let (mut lines, mut line_end) = (0, 0);
    for span in std::mem::take(spans) {
        let mut start = span.start;
        while start < span.end {
            if start >= line_end {
                let rest = excerpt.around(start).1;
                let length = rest.find_byte(b'\n').unwrap_or(rest.len()) as u32;
                // A match that begins at a line's very end has nothing in that line.
                line_end = start + length;
                lines += u32::from(length > 0);
            }
            if start < line_end {
                spans.push(Span { start, end: span.end.min(line_end), ..span });
            }
            start = line_end + 1;
        }
    }
    lines
}
