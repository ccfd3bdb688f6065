//! Finds the matching lines of one file, with ripgrep's searcher.

use std::io;
use std::ops::Range;

use grep_matcher::Matcher as _;
use grep_regex::RegexMatcher;
use grep_searcher::{BinaryDetection, Searcher, Sink, SinkContext, SinkMatch};
use nearmiss_index::Result;
use nearmiss_index::table::Row;

use super::query::Grep;
use crate::scan::{Candidate, Excerpt, ExcerptOptions, Matcher, Scan};
use crate::scope::Scope;
use crate::visible::VisibleSnapshot;

/// A file that matches. It borrows the buffers of the thread that found it.
pub struct FileMatches<'a> {
    /// The name of the file's source.
    pub source: &'a str,
    /// From the root of the source, or of the searched folder.
    pub path: &'a [u8],
    /// The file's language and flags.
    pub row: &'a Row,
    /// The searched revisions that have this version of the file.
    pub revisions: Vec<String>,
    /// The length of the whole text.
    pub size: u32,
    /// Whether each line is valid UTF-8 and the file's own bytes, less a line feed.
    pub is_verbatim: bool,
    lines: &'a Lines,
}

/// A line that matches, or one of context.
pub struct MatchedLine<'a> {
    /// Counted from 1.
    pub number: u32,
    /// Without its ending.
    pub text: &'a [u8],
    /// Ranges of `text`, in order. A line of context has none.
    pub matches: &'a [Range<usize>],
}

/// The lines found in one file, in buffers that are kept from file to file.
#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    matches: Vec<Range<usize>>,
    /// Each line's number, and its ranges of `text` and of `matches`.
    index: Vec<(u32, Range<usize>, Range<usize>)>,
    /// The matches in the lines that the searcher has just given, before each line gets its part of them.
    unsplit: Vec<Range<usize>>,
}

/// One thread's share of a grep.
pub(super) struct LineMatcher<'a, Render> {
    visible: &'a VisibleSnapshot<'a>,
    scope: &'a Scope,
    scan: &'a Scan,
    render: &'a Render,
    excerpt_options: ExcerptOptions,
    /// A clone has a cache of its own, so threads do not contend for one.
    regex: RegexMatcher,
    searcher: Searcher,
    lines: Lines,
    /// The rank of the source last met, and the names of its revisions.
    revisions: (Option<u32>, Vec<String>),
}

impl FileMatches<'_> {
    /// The matching lines and their context, in order.
    pub fn lines(&self) -> impl Iterator<Item = MatchedLine<'_>> {
        self.lines.index.iter().map(|(number, text, matches)| MatchedLine {
            number: *number,
            text: &self.lines.text[text.clone()],
            matches: &self.lines.matches[matches.clone()],
        })
    }
}

impl<'a, Render> LineMatcher<'a, Render> {
    /// `scan` holds the candidates of `grep`, and `regex` is its compiled pattern.
    pub fn new(
        visible: &'a VisibleSnapshot<'a>,
        scope: &'a Scope,
        scan: &'a Scan,
        grep: &Grep,
        regex: &RegexMatcher,
        render: &'a Render,
    ) -> Self {
        Self {
            visible,
            scope,
            scan,
            render,
            excerpt_options: ExcerptOptions {
                before: grep.context,
                after: grep.context,
                keeps_line_numbers: true,
            },
            regex: regex.clone(),
            searcher: grep.searcher(),
            lines: Lines::default(),
            revisions: Default::default(),
        }
    }

    fn revisions_of(&mut self, file: &Candidate, row: &Row) -> Result<Vec<String>> {
        if self.revisions.0 != Some(file.source_rank) {
            let table = &file.segment.part.table;
            let all = table.details(&table.source(row.source)?)?.revisions.into_iter();
            self.revisions = (Some(file.source_rank), all.map(|revision| revision.name).collect());
        }
        let searched = self.scope.revisions_of(file.segment, row)?.into_iter();
        Ok(searched.filter_map(|revision| self.revisions.1.get(revision).cloned()).collect())
    }
}

impl<T: Send, Render: Fn(FileMatches) -> T + Sync> Matcher<Candidate<'_>> for LineMatcher<'_, Render> {
    type Found = T;

    fn confirm(&mut self, file: &Candidate, excerpt: &mut Excerpt) -> Result<Option<T>> {
        let (stored, table) = (&file.segment.part.segment, &file.segment.part.table);
        let blob = stored.blob(file.blob)?;
        let mut sink = LineSink::new(&self.regex, &mut self.lines);
        let searched = if blob.has_nul {
            // ripgrep stops at the read that brings the NUL, so the file is read as it would be there.
            let mut searcher = self.searcher.clone();
            searcher.set_binary_detection(BinaryDetection::quit(0));
            searcher.search_reader(&self.regex, &stored.text(file.blob)?[..], &mut sink)
        } else {
            let is_candidate = |block| self.scan.contains(file.segment, block);
            let text = excerpt.read(stored, &blob, is_candidate, self.excerpt_options)?;
            self.searcher.search_slice(&self.regex, text, &mut sink)
        };
        searched.expect("the searcher and the regex agree on line endings");
        let is_verbatim = sink.is_verbatim && !blob.has_nul && !blob.was_decoded;
        if self.lines.index.is_empty() {
            return Ok(None);
        }
        let row = table.row(file.row)?;
        let revisions = self.revisions_of(file, row)?;
        Ok(Some((self.render)(FileMatches {
            source: self.visible.names[file.source_rank as usize],
            path: &table.path(file.row)?[self.visible.folder().len()..],
            row,
            revisions,
            size: blob.text_length,
            is_verbatim,
            lines: &self.lines,
        })))
    }
}

/// Takes the searcher's lines, and marks the matches in them.
struct LineSink<'a> {
    regex: &'a RegexMatcher,
    lines: &'a mut Lines,
    is_verbatim: bool,
}

impl<'a> LineSink<'a> {
    fn new(regex: &'a RegexMatcher, lines: &'a mut Lines) -> Self {
        lines.text.clear();
        lines.matches.clear();
        lines.index.clear();
        Self { regex, lines, is_verbatim: true }
    }

    /// Adds a line. `found` holds its matches, and is `None` for a line of context.
    fn push(&mut self, number: u64, line: &[u8], found: Option<impl Iterator<Item = Range<usize>>>) {
        let Lines { text, matches, index, .. } = self.lines;
        let (text_start, first_match) = (text.len(), matches.len());
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let shown = line.strip_suffix(b"\r").unwrap_or(line);
        self.is_verbatim &= shown.len() == line.len() && (line.is_ascii() || str::from_utf8(line).is_ok());
        if let Some(found) = found {
            matches.extend(found);
            // Only its matches tell this line from context, so it must have one.
            if matches.len() == first_match {
                matches.push(shown.len()..shown.len());
            }
        }
        text.extend_from_slice(shown);
        index.push((number as u32, text_start..text.len(), first_match..matches.len()));
    }
}

impl Sink for LineSink<'_> {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        let mut searched = found.bytes();
        if !searcher.multi_line_with_matcher(self.regex) {
            searched = searched.strip_suffix(b"\n").unwrap_or(searched);
            if searcher.line_terminator().is_crlf() {
                searched = searched.strip_suffix(b"\r").unwrap_or(searched);
            }
        }
        let mut ranges = std::mem::take(&mut self.lines.unsplit);
        ranges.clear();
        self.regex.find_iter(searched, |found| {
            ranges.push(found.start()..found.end());
            true
        })?;
        let (mut start, mut rest) = (0, &ranges[..]);
        for (number, line) in (found.line_number().unwrap_or_default()..).zip(found.lines()) {
            let (end, next) = (start + line.strip_suffix(b"\n").unwrap_or(line).len(), start + line.len());
            let touching = rest.iter().take_while(|range| range.start <= end);
            let within = touching.map(|range| range.start.max(start) - start..range.end.min(end) - start);
            self.push(number, line, Some(within));
            rest = &rest[rest.partition_point(|range| range.start < next && range.end <= next)..];
            start = next;
        }
        self.lines.unsplit = ranges;
        Ok(true)
    }

    fn context(&mut self, _: &Searcher, around: &SinkContext) -> io::Result<bool> {
        self.push(around.line_number().unwrap_or_default(), around.bytes(), None::<std::iter::Empty<_>>);
        Ok(true)
    }
}
