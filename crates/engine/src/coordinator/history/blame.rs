//! A file's blame. In a working folder it is carried over to the file as it is on disk.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use nearmiss_api as api;
use nearmiss_index::history::Version;
use nearmiss_search::history::{BlamedLines, CommitInfo, SourceHistory, blame};
use nearmiss_search::navigate::{Repository, file};
use nearmiss_search::{Error, Result, VisibleSnapshot, Warning};
use nearmiss_sources::working::{CommittedFile, WorkingFolder};

use super::json;
use crate::question;

/// The blame of an indexed source's file.
pub fn of_indexed(visible: &VisibleSnapshot, asked: &question::Blame) -> Result<api::Blame> {
    let (files, source) =
        (Repository::of(visible, &asked.repo, &asked.rev)?, SourceHistory::of(visible, &asked.repo)?);
    // A sync publishes a source's files before its history.
    let pending = || Error::Unanswered(Warning::HistoryPending { sources: vec![asked.repo.clone()] });
    let revision = source.revision(&asked.rev).map_err(|_| pending())?;
    let row = files.find(&asked.path)?;
    let line_count = file::text(&files, row, 1..=1)?.line_count;
    let version: Version = *files.stamp(row)?.first_chunk().expect("a stamp is longer than a version");
    let blamed = blame(&source, revision, files.path(row)?, version, line_count)?.ok_or_else(pending)?;
    let lines = blamed.iter().map(|lines| (lines.start, lines.count, lines.commit));
    answer(&source, asked, lines, line_count)
}

/// The blame of a working folder's file. Without a revision, its lines are those on disk.
pub fn of_working(
    visible: &VisibleSnapshot,
    folder: &WorkingFolder,
    asked: &question::Blame,
) -> Result<api::Blame> {
    let (source, path) = (SourceHistory::of(visible, &asked.repo)?, asked.path.trim_matches('/'));
    let revision = source.revision(&asked.rev)?;
    let commit = source.history.details.revisions.get(revision).map_or("", |revision| &revision.commit);
    let file =
        folder.history().and_then(|history| history.committed_file(commit, path, asked.rev.is_empty()));
    let file =
        file.map_err(|error| Error::Unreadable(error.to_string()))?.ok_or_else(|| source.lacks(path))?;
    let blamed = blame(&source, revision, path.as_bytes(), file.version, file.line_count)?;
    let blamed = blamed.ok_or_else(|| source.lacks(path))?;
    answer(&source, asked, on_disk(&blamed, &file), file.lines_on_disk)
}

/// The start on disk, the count and the commit of each run of lines that is still there.
fn on_disk(blamed: &[BlamedLines], file: &CommittedFile) -> impl Iterator<Item = (u32, u32, u32)> {
    file.kept.iter().flat_map(|(old, new_start)| {
        let first = blamed.partition_point(|lines| lines.start + lines.count <= old.start);
        blamed[first..].iter().take_while(|lines| lines.start < old.end).map(move |lines| {
            let (start, end) = (lines.start.max(old.start), old.end.min(lines.start + lines.count));
            (new_start + (start - old.start), end - start, lines.commit)
        })
    })
}

/// `lines` has the start, count and commit of each run, in order. The lines between runs have no commit.
fn answer(
    source: &SourceHistory,
    asked: &question::Blame,
    lines: impl Iterator<Item = (u32, u32, u32)>,
    line_count: u32,
) -> Result<api::Blame> {
    let (mut ranges, mut commits) = (Vec::<api::BlameRange>::new(), BTreeMap::new());
    let mut extend_to = |end_line: u32, commit: Option<String>| {
        let done = ranges.last().map_or(0, |last| last.end_line);
        match ranges.last_mut() {
            _ if end_line <= done => {}
            Some(last) if last.commit == commit => last.end_line = end_line,
            _ => ranges.push(api::BlameRange { start_line: done + 1, end_line, commit }),
        }
    };
    for (start, count, number) in lines {
        let commit = match commits.entry(number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(json::commit(&CommitInfo::read(source, number)?)),
        };
        extend_to(start, None);
        extend_to(start + count, Some(commit.id.clone()));
    }
    extend_to(line_count, None);
    let (repo, path) = (source.name.to_owned(), asked.path.trim_matches('/').to_owned());
    Ok(api::Blame {
        repo,
        path,
        ranges,
        commits: commits.into_values().collect(),
        coverage: Default::default(),
    })
}
