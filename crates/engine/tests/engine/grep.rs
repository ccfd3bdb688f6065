//! Grep over remote partitions, which answer a page at a time.

use std::ops::ControlFlow;
use std::sync::Mutex;

use nearmiss_api::GrepSummary;
use nearmiss_engine::{Coordinator, HANDLERS, RemotePartitions, Unavailable, open_visible, wire};
use nearmiss_index::Snapshot;
use nearmiss_index::write::Options;
use nearmiss_search::Access;
use nearmiss_search::grep::Grep;

use crate::fixture::{Fixture, grep_files};

const SOURCES: [&[&str]; 2] = [&["ant", "cat"], &["bee"]];
const FILES: usize = 7;

/// Each partition has replicas that answer in turn, the last for ever. `None` is one that is down.
struct Replicas {
    partitions: [Vec<Option<Snapshot>>; 2],
    /// For each partition, the sizes of its replies so far.
    replies: Mutex<[Vec<usize>; 2]>,
}

impl RemotePartitions for Replicas {
    fn numbers(&self) -> Vec<usize> {
        vec![0, 1]
    }

    fn holder_of(&self, source: &str) -> Option<usize> {
        SOURCES.iter().position(|sources| sources.contains(&source))
    }

    fn sources_in(&self, partition: usize) -> Vec<String> {
        SOURCES[partition].iter().map(|&source| source.to_owned()).collect()
    }

    fn send(&self, messages: Vec<(usize, Vec<u8>)>) -> Vec<Result<Vec<u8>, Unavailable>> {
        let answer = |(partition, message): (usize, Vec<u8>)| {
            let (replicas, sizes) =
                (&self.partitions[partition], &mut self.replies.lock().unwrap()[partition]);
            let snapshot =
                replicas[sizes.len().min(replicas.len() - 1)].as_ref().ok_or(Unavailable::NoAnswer)?;
            let reply = wire::answer(HANDLERS, &open_visible(snapshot, Access::default()), &message);
            sizes.push(reply.len());
            Ok(reply)
        };
        messages.into_iter().map(answer).collect()
    }
}

impl Replicas {
    fn new(first: Vec<Option<Snapshot>>) -> Self {
        Self { partitions: [first, vec![Some(partition(1).sync_text(false))]], replies: Mutex::default() }
    }

    fn grep(&self, limit: usize) -> (Vec<String>, GrepSummary) {
        let (outline, mut paths) = (Fixture::new(Options::default()), Vec::new());
        outline.write("none/empty.txt", "");
        let outline = outline.sync_text(false);
        let coordinator = Coordinator::new(&outline, Access::default(), Some(self));
        let summary = grep_files(&coordinator, &Grep::new("needle"), limit, |files| {
            paths.extend(files.iter().map(|file| format!("{}/{}", file.repo, file.path)));
            ControlFlow::Continue(())
        });
        (paths, summary.unwrap())
    }
}

fn paths_in(sources: &[&str]) -> Vec<String> {
    sources.iter().flat_map(|source| (0..FILES).map(move |file| format!("{source}/{file}.txt"))).collect()
}

/// Each file gives a megabyte of matching lines, so that a source takes more than one page.
fn partition(number: usize) -> Fixture {
    let (fixture, line) = (Fixture::new(Options::default()), format!("needle {}\n", "hay ".repeat(1024)));
    paths_in(SOURCES[number]).iter().for_each(|path| fixture.write(path, line.repeat(256)));
    fixture
}

#[test]
fn pages_are_bounded_and_neither_repeat_nor_skip_a_file_when_rows_move() {
    let fixture = partition(0);
    let older = fixture.sync_text(false);
    fixture.delete("ant/0.txt");
    fixture.delete("ant/1.txt");
    let replicas = Replicas::new(vec![Some(older), Some(fixture.sync_text(false))]);
    let (paths, summary) = replicas.grep(usize::MAX);
    assert_eq!(paths, paths_in(&["ant", "bee", "cat"]));
    assert_eq!((summary.files, summary.lines, summary.coverage.complete), (21, 21 * 256, true));
    let replies = replicas.replies.into_inner().unwrap();
    assert!(replies[0].len() > 2 && replies.concat().iter().all(|&size| size < 6 << 20), "{replies:?}");
}

#[test]
fn a_limit_is_reported_only_if_more_files_match() {
    let replicas = Replicas::new(vec![Some(partition(0).sync_text(false))]);
    for (limit, is_complete) in [(0, false), (4, false), (9, false), (21, true)] {
        let (paths, summary) = replicas.grep(limit);
        assert_eq!(paths, paths_in(&["ant", "bee", "cat"])[..limit]);
        assert_eq!(summary.coverage.complete, is_complete, "{limit}");
    }
}

#[test]
fn a_partition_lost_halfway_is_named_and_the_others_go_on() {
    let (paths, summary) = Replicas::new(vec![Some(partition(0).sync_text(false)), None]).grep(usize::MAX);
    let (before, after) = paths.split_at(paths.len() - FILES);
    assert!(
        (1..FILES).contains(&before.len())
            && paths_in(&["ant"]).starts_with(before)
            && after == paths_in(&["bee"])
    );
    assert_eq!(summary.coverage.warnings, ["no search worker answered for ant, cat"]);
}

#[test]
fn a_file_that_changes_between_its_pages_makes_the_answer_partial() {
    let (fixture, text) = (partition(0), "needle and hay\n".repeat(400_000));
    fixture.write("ant/0.txt", &text);
    let older = fixture.sync_text(false);
    fixture.write("ant/0.txt", format!("new\n{text}"));
    let (paths, summary) = Replicas::new(vec![Some(older), Some(fixture.sync_text(false))]).grep(usize::MAX);
    assert_eq!(paths, paths_in(&["ant", "bee", "cat"]));
    assert_eq!(summary.coverage.warnings, ["some hits changed during the search; search again"]);
}
