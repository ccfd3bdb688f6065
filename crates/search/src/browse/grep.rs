//! Every line that matches, as ripgrep would find it, a few files at a time.

use std::io;
use std::ops::ControlFlow;

use bstr::ByteSlice;
use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use nearmiss_index::segment::Blob;
use nearmiss_index::{BitSet, Snapshot};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::line::Line;
use super::{Coverage, Result, lossy, within_limit};
use crate::QueryError;
use crate::exact::{Case, Excerpt, Pattern, Plan};
use crate::query::{Clause, filter};
use crate::ranked::Request;
use crate::ranked::context::{Context, Piece};
use crate::ranked::scope::Scope;

pub const MOST_CONTEXT: u32 = 100;
const MOST_REGEX_BYTES: usize = 10 << 20;
/// A batch ends at whichever of these comes first.
const BATCH_FILES: usize = 512;
const BATCH_BYTES: u64 = 16 << 20;

/// How to read the request's query. A filter means what it does in a ranked query; an empty one is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grep<'a> {
    pub is_literal: bool,
    pub case: Case,
    pub is_whole_word: bool,
    /// A carriage return before a line feed is part of the line's ending.
    pub has_crlf: bool,
    /// Lines before and after each match.
    pub context: u32,
    pub repo: &'a str,
    pub path: &'a str,
    pub language: &'a str,
    pub revision: &'a str,
}

/// One line of a streamed answer. `done` is the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum GrepEvent {
    File(GrepFile),
    Done(GrepSummary),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GrepFile {
    pub repo: String,
    pub path: String,
    pub revisions: Vec<String>,
    pub language: String,
    pub size: u32,
    /// Whether each of `lines` is the file's own bytes, less a line feed.
    pub is_verbatim: bool,
    /// Those without matches are context.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GrepSummary {
    pub files: usize,
    /// Matching lines.
    pub lines: usize,
    #[serde(flatten)]
    pub coverage: Coverage,
}

struct Candidate<'a> {
    piece: Piece<'a>,
    row: u32,
    blob: Blob,
    repo: &'a str,
    path: &'a [u8],
}

struct Scan<'a> {
    context: &'a Context<'a>,
    scope: &'a Scope<'a>,
    options: Grep<'a>,
    /// For each part, the blocks that may match.
    blocks: Vec<Option<BitSet>>,
}

/// Hands `emit` the matching files in order of repository and path, up to the request's limit.
pub fn grep(
    snapshot: &Snapshot,
    request: &Request,
    options: Grep,
    mut emit: impl FnMut(Vec<GrepFile>) -> ControlFlow<()>,
) -> Result<GrepSummary> {
    let (matcher, plan) = options.compile(request.query)?;
    let (context, clause) = (Context::new(snapshot, request), options.filters()?);
    let scope = Scope::new(&context, &clause.filters);
    let listed = context.on_each_piece(&scope, |piece| list(&context, &scope, piece, &plan));
    let (candidates, blocks): (Vec<_>, _) = listed.into_iter().unzip();
    let mut candidates: Vec<Candidate> = candidates.into_iter().flatten().collect();
    candidates.par_sort_unstable_by_key(|file| (file.repo, file.path, file.row));

    let scan = Scan { context: &context, scope: &scope, options, blocks };
    let (mut summary, mut rest, mut is_cut) = (GrepSummary::default(), &candidates[..], false);
    while !rest.is_empty() && !is_cut && !context.must_stop() {
        let mut bytes = 0;
        let has_room = |file: &&Candidate| {
            let before = bytes;
            bytes += u64::from(file.blob.text_length);
            before < BATCH_BYTES
        };
        let batch;
        (batch, rest) = rest.split_at(rest.iter().take(BATCH_FILES).take_while(has_room).count());
        let found = batch.par_iter().with_min_len(8).map_init(
            || (options.searcher(), Vec::new()),
            |(searcher, text), file| context.tolerate(scan.search(file, &matcher, searcher, text)).flatten(),
        );
        let mut found: Vec<GrepFile> = found.flatten_iter().collect();
        is_cut = found.len() > request.limit - summary.files;
        found.truncate(request.limit - summary.files);
        summary.files += found.len();
        summary.lines +=
            found.iter().flat_map(|file| &file.lines).filter(|it| !it.matches.is_empty()).count();
        is_cut |= !found.is_empty() && emit(found).is_break();
    }
    summary.coverage = Coverage::of(&context);
    if is_cut {
        summary.coverage.warn(&format!("it stopped after {} files, and more may match", summary.files));
    }
    Ok(summary)
}

impl Grep<'_> {
    fn compile(&self, pattern: &str) -> Result<(RegexMatcher, Plan), QueryError> {
        if within_limit(pattern)?.is_empty() {
            return Err(QueryError::Empty);
        }
        let mut builder = RegexMatcherBuilder::new();
        builder
            .multi_line(true)
            .fixed_strings(self.is_literal)
            .case_insensitive(self.case == Case::Insensitive)
            .case_smart(self.case == Case::Smart)
            .word(self.is_whole_word)
            .size_limit(MOST_REGEX_BYTES)
            .dfa_size_limit(MOST_REGEX_BYTES)
            .line_terminator(Some(b'\n'));
        if self.has_crlf {
            builder.crlf(true);
        }
        let bad = |error: grep_regex::Error| QueryError::BadRegex {
            typed: pattern.to_owned(),
            cause: error.to_string(),
        };
        let matcher = builder.build(pattern).map_err(bad)?;
        let Self { is_literal, case, is_whole_word, .. } = *self;
        let texts = &[pattern.to_owned()];
        Ok((matcher, Pattern { texts, is_literal, case, is_whole_word, ..Pattern::default() }.plan()))
    }

    fn filters(&self) -> Result<Clause, QueryError> {
        let mut clause = Clause::default();
        let given =
            [("repo", self.repo), ("path", self.path), ("lang", self.language), ("rev", self.revision)];
        for (prefix, value) in given.into_iter().filter(|(_, value)| !value.is_empty()) {
            let name = filter::Name::of(prefix).expect("these are filters");
            clause.add_filter(name, within_limit(value)?, &format!("{prefix}:{value}"), false)?;
        }
        Ok(clause)
    }

    fn searcher(&self) -> Searcher {
        let (mut builder, context) = (SearcherBuilder::new(), self.context as usize);
        builder.line_terminator(if self.has_crlf {
            LineTerminator::crlf()
        } else {
            LineTerminator::byte(b'\n')
        });
        builder.before_context(context).after_context(context).bom_sniffing(false).build()
    }
}

fn list<'a>(
    context: &Context<'a>,
    scope: &Scope,
    piece: &Piece<'a>,
    plan: &Plan,
) -> nearmiss_index::Result<(Vec<Candidate<'a>>, Option<BitSet>)> {
    let (segment, table) = (&piece.part.segment, &piece.part.table);
    // With its postings damaged, a segment's text can still be searched whole.
    let blocks = plan.candidates(segment).unwrap_or_else(|_| BitSet::full(segment.block_count()));
    let (mut files, mut rows, mut previous) = (Vec::new(), Vec::new(), None);
    for block in blocks.iter() {
        let blob = segment.block(block)?.blob;
        if previous.replace(blob) != Some(blob) {
            scope.admitted_rows(piece, blob, |row| rows.push(row))?;
        }
        for row in rows.drain(..) {
            let repo = context.source(piece.shard, table.row(row)?.source).name;
            let path = &table.path(row)?[context.folder().len()..];
            files.push(Candidate { piece: *piece, row, blob: segment.blob(blob)?, repo, path });
        }
    }
    Ok((files, Some(blocks)))
}

impl Scan<'_> {
    fn search(
        &self,
        file: &Candidate,
        matcher: &RegexMatcher,
        searcher: &mut Searcher,
        text: &mut Vec<u8>,
    ) -> nearmiss_index::Result<Option<GrepFile>> {
        let Candidate { piece, blob, .. } = file;
        let Some(blocks) = self.blocks[piece.number].as_ref().filter(|_| !self.context.must_stop()) else {
            return Ok(None);
        };
        let excerpt =
            Excerpt { before: self.options.context, after: self.options.context, keeps_line_numbers: true };
        excerpt.read(&piece.part.segment, blob, blocks, text)?;
        let mut found = Lines { matcher, lines: Vec::new(), is_verbatim: !blob.has_nul && !blob.was_decoded };
        searcher
            .search_slice(matcher, text, &mut found)
            .expect("the searcher and the matcher agree on line endings");
        if found.lines.is_empty() {
            return Ok(None);
        }
        let (table, row) = (&piece.part.table, piece.part.table.row(file.row)?);
        let all = table.details(&table.source(row.source)?)?.revisions;
        let revisions = self.scope.revisions_of(piece, row)?.into_iter().filter_map(|place| all.get(place));
        Ok(Some(GrepFile {
            repo: file.repo.to_owned(),
            path: lossy(file.path),
            revisions: revisions.map(|revision| revision.name.clone()).collect(),
            language: row.language().name().to_owned(),
            size: blob.text_length,
            is_verbatim: found.is_verbatim,
            lines: found.lines,
        }))
    }
}

struct Lines<'a> {
    matcher: &'a RegexMatcher,
    lines: Vec<Line>,
    is_verbatim: bool,
}

impl Lines<'_> {
    fn push(
        &mut self,
        searcher: &Searcher,
        number: Option<u64>,
        line: &[u8],
        is_match: bool,
    ) -> io::Result<bool> {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let shown = line.strip_suffix(b"\r").unwrap_or(line);
        self.is_verbatim &= shown.len() == line.len() && line.is_utf8();
        let mut matches = Vec::new();
        if is_match {
            self.matcher.find_iter(
                if searcher.line_terminator().is_crlf() { shown } else { line },
                |found| {
                    matches.push(found.start()..found.end());
                    true
                },
            )?;
            // The matches are what tells this line from context.
            if matches.is_empty() {
                matches.push(shown.len()..shown.len());
            }
        }
        self.lines.push(Line::whole(number.unwrap_or_default() as u32, shown, &matches));
        Ok(true)
    }
}

impl Sink for Lines<'_> {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        self.push(searcher, found.line_number(), found.bytes(), true)
    }

    fn context(&mut self, searcher: &Searcher, around: &SinkContext) -> io::Result<bool> {
        self.push(searcher, around.line_number(), around.bytes(), false)
    }
}
