//! Every line that matches a pattern, streamed in order of source and path.
//!
//! A local partition is narrowed once and streamed. A remote one answers a page at a time, from a cursor.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use nearmiss_api::{GrepFile, GrepSummary, Line};
use nearmiss_index::memory::Reservation;
use nearmiss_search::grep::{Cursor, FileMatches, Found, Grep, GrepSearch, Portion};
use nearmiss_search::{Result, VisibleSnapshot, Warning};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Coordinator;
use super::pieces::Piece;
use crate::fanout::Fanout;
use crate::partition::Request;

/// The text that a local partition searches between two calls of `emit`.
const LOCAL_BATCH_BYTES: u64 = 16 << 20;
/// A page ends only between batches, so a remote partition's batches are smaller.
const PAGE_BATCH_BYTES: u64 = 4 << 20;
/// A page ends once it is about this large.
const MAX_PAGE_BYTES: usize = 2 << 20;
/// A page also ends after this many batches, so that the first files of a sparse pattern arrive soon.
const MAX_PAGE_BATCHES: usize = 64;

/// The matching lines of a file or of a slice.
#[derive(Serialize, Deserialize)]
struct Matches {
    file: GrepFile,
    portion: Portion,
}

/// [`Matches`] that a front end has rendered.
struct Rendered<T> {
    value: T,
    portion: Portion,
    /// Of a slice: its file's source and path.
    file: Option<(String, String)>,
    is_empty: bool,
    matching_lines: usize,
}

impl Coordinator<'_> {
    /// Hands `emit` the pieces of up to `limit` matching files, in batches that may be empty. Each goes through
    /// `render` on the thread that found it, which is told whether it is a whole file. If `emit` breaks, the
    /// summary does not say that files are missing.
    pub fn grep<T: Send>(
        &self,
        grep: &Grep,
        limit: usize,
        render: impl Fn(GrepFile, bool) -> T + Sync,
        emit: impl FnMut(Vec<Piece<T>>) -> ControlFlow<()>,
    ) -> Result<GrepSummary> {
        let ((filters, _budget), fanout) = (grep.filters()?, self.fanout());
        fanout.warn_of_unsynced(&filters);
        let render = |Matches { file, portion }| Rendered {
            portion,
            file: (portion != Portion::Whole).then(|| (file.repo.clone(), file.path.clone())),
            is_empty: file.lines.is_empty(),
            matching_lines: file.matching_lines(),
            value: render(file, portion == Portion::Whole),
        };
        let mut summary = if let Some(visible) = fanout.local() {
            let search = GrepSearch::new(visible, grep, &filters, &Cursor::default())?;
            let render = |file: FileMatches| render(to_api(file));
            let batches = search.batches(LOCAL_BATCH_BYTES, &render).map(|batch| Ok(batch.found));
            stream(&fanout, batches, limit, emit)?
        } else {
            // A partition could report a bad regex only as a plain message.
            grep.regex()?;
            let render = |matches| Found { value: render(matches), size: 0, reservation: None };
            let batches = Merge::new(&fanout, grep, limit)
                .map(|files| Ok(files?.into_par_iter().with_min_len(32).map(&render).collect()));
            stream(&fanout, batches, limit, emit)?
        };
        if summary.files == 0 {
            summary.empty_filters = fanout.empty_filters(&filters)?;
        }
        summary.coverage = fanout.coverage();
        Ok(summary)
    }
}

/// Emits each batch while the pool's other threads find the next.
fn stream<T: Send>(
    fanout: &Fanout,
    mut batches: impl Iterator<Item = Result<Vec<Found<Rendered<T>>>>> + Send,
    limit: usize,
    mut emit: impl FnMut(Vec<Piece<T>>) -> ControlFlow<()>,
) -> Result<GrepSummary> {
    let (mut summary, mut next, mut open_file) = (GrepSummary::default(), batches.next(), None);
    while let Some(batch) = next.take().transpose()? {
        let (mut pieces, mut is_past_limit) = (Vec::with_capacity(batch.len()), false);
        for Found {
            value: Rendered { value, portion, file, is_empty, matching_lines }, reservation, ..
        } in batch
        {
            let (is_first, is_last) = (file.is_none() || file != open_file, portion != Portion::Inner);
            open_file = file.filter(|_| !is_last);
            if is_first && is_empty {
                continue;
            }
            is_past_limit = is_first && summary.files == limit;
            if is_past_limit {
                break;
            }
            summary.files += usize::from(is_first);
            summary.lines += matching_lines;
            pieces.push(Piece { value, is_first, is_last, reservation });
        }
        let flow = rayon::in_place_scope(|tasks| {
            if !is_past_limit {
                tasks.spawn(|_| next = batches.next());
            }
            let flow = emit(pieces);
            if let (ControlFlow::Break(()), Some(visible)) = (flow, fanout.local()) {
                visible.give_up();
            }
            flow
        });
        if flow.is_break() {
            break;
        }
        if is_past_limit {
            fanout.warn(Warning::StoppedAtLimit { files: summary.files });
        }
    }
    Ok(summary)
}

fn to_api(file: FileMatches) -> Matches {
    let portion = file.portion;
    let file = GrepFile {
        repo: file.source.to_owned(),
        path: String::from_utf8_lossy(file.path).into_owned(),
        language: file.row.language().name().to_owned(),
        size: file.size,
        is_verbatim: file.is_verbatim,
        is_hidden: file.row.is_hidden(),
        lines: file.lines().map(|line| Line::whole(line.number, line.text, line.matches)).collect(),
        revisions: file.revisions,
    };
    Matches { file, portion }
}

/// Asks a partition for its next matching files.
#[derive(Serialize, Deserialize)]
pub struct NextMatches {
    grep: Grep,
    start: Cursor,
    /// The page ends once it has more files than this.
    limit: usize,
}

/// A partition's matching files, from one cursor up to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct MatchPage {
    files: VecDeque<Matches>,
    /// `None` if the partition has no more.
    next: Option<Cursor>,
    /// They last until the page has been encoded.
    #[serde(skip)]
    reservations: Vec<Reservation>,
}

impl Request for NextMatches {
    const KIND: &'static str = "grep";
    type Reply = MatchPage;

    fn run(&self, visible: &VisibleSnapshot) -> Result<MatchPage> {
        let visible = visible.restricted(|source| source >= self.start.source.as_str());
        let (filters, _budget) = self.grep.filters()?;
        let search = GrepSearch::new(&visible, &self.grep, &filters, &self.start)?;
        let (mut page, mut bytes) = (MatchPage::default(), 0);
        for batch in search.batches(PAGE_BATCH_BYTES, &to_api).take(MAX_PAGE_BATCHES) {
            for Found { value, size, reservation } in batch.found {
                bytes += size + value.file.path.len();
                page.files.push_back(value);
                page.reservations.extend(reservation);
            }
            page.next = batch.next;
            if bytes >= MAX_PAGE_BYTES || page.files.len() > self.limit {
                break;
            }
        }
        // The reply then warns that time is up, and another request would fare no better.
        page.next.take_if(|_| visible.has_stopped());
        Ok(page)
    }
}

impl MatchPage {
    /// The first source from which the partition may still give a file.
    fn source(&self) -> Option<&str> {
        self.files.front().map(|it| &*it.file.repo).or(self.next.as_ref().map(|next| &*next.source))
    }
}

/// Merges the pages of remote partitions. A source lies in one partition, so its name alone decides the order.
struct Merge<'a> {
    fanout: &'a Fanout<'a>,
    grep: &'a Grep,
    /// How many more files are wanted.
    limit: usize,
    /// What is left of each unfinished partition's last page.
    pages: Vec<(usize, MatchPage)>,
}

impl<'a> Merge<'a> {
    fn new(fanout: &'a Fanout<'a>, grep: &'a Grep, limit: usize) -> Self {
        let unasked = |number| (number, MatchPage { next: Some(Cursor::default()), ..MatchPage::default() });
        Self { fanout, grep, limit, pages: fanout.partitions().into_iter().map(unasked).collect() }
    }

    /// Replaces each used-up page with the next. A partition that has no more, or does not reply, drops out.
    fn refill(&mut self) -> Result<()> {
        let used_up = self.pages.extract_if(.., |(_, page)| page.files.is_empty());
        let request = |start| NextMatches { grep: self.grep.clone(), start, limit: self.limit };
        let requests: Vec<_> =
            used_up.filter_map(|(number, page)| Some((number, request(page.next?)))).collect();
        if !requests.is_empty() {
            self.pages.extend(self.fanout.ask_each(requests.iter().map(|(number, it)| (*number, it)))?);
        }
        Ok(())
    }

    /// `None` if the partition whose turn it is must be asked again first.
    fn next_file(&mut self) -> Option<Matches> {
        let pages = self.pages.iter_mut().map(|(_, page)| page).filter(|page| page.source().is_some());
        pages.min_by(|a, b| a.source().cmp(&b.source()))?.files.pop_front()
    }
}

impl Iterator for Merge<'_> {
    type Item = Result<Vec<Matches>>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Err(error) = self.refill() {
            return Some(Err(error));
        }
        let batch: Vec<Matches> = std::iter::from_fn(|| self.next_file()).collect();
        self.limit = self.limit.saturating_sub(batch.len());
        (!self.pages.is_empty()).then_some(Ok(batch))
    }
}
