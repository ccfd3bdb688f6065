//! An answer depends on the files that may be seen, and not on how they lie in segments, shards or
//! partitions. Here each partition is an index of its own.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use fastrand::Rng;
use nearmiss_engine::question::{self, Question};
use nearmiss_engine::{Coordinator, HANDLERS, Page, RemotePartitions, Unavailable, open_visible, wire};
use nearmiss_index::Snapshot;
use nearmiss_index::write::Options;
use nearmiss_search::grep::Grep;
use nearmiss_search::{Access, Place, RequestCache};

use crate::fixture::{Fixture, grep_files, pick};
use crate::ranking;

const REPOS: [&str; 6] = ["ant", "bee", "cache", "dog", "eel", "fox"];
const WORDS: [&str; 12] =
    ["add", "pod", "cache", "node", "failed", "to", "open", "read", "volume", "queue", "the", "größe"];

type Files = Vec<(String, String)>;

/// Partitions that are reached through the wire format.
struct Workers {
    snapshots: Vec<Snapshot>,
    caches: Vec<RequestCache>,
    /// Every so many requests, one goes to a replica that has seen none of the earlier ones.
    requests: AtomicUsize,
}

impl RemotePartitions for Workers {
    fn numbers(&self) -> Vec<usize> {
        (0..self.snapshots.len()).collect()
    }

    fn holder_of(&self, source: &str) -> Option<usize> {
        self.numbers().into_iter().find(|&partition| self.sources_in(partition).iter().any(|it| it == source))
    }

    fn sources_in(&self, partition: usize) -> Vec<String> {
        let sources = self.snapshots[partition].shards().iter().flat_map(|it| it.table.sources().unwrap());
        sources.map(|source| source.name.to_owned()).collect()
    }

    fn send(&self, messages: Vec<(usize, Vec<u8>)>) -> Vec<Result<Vec<u8>, Unavailable>> {
        let answer = |(partition, message): (usize, Vec<u8>)| {
            let mut visible = open_visible(&self.snapshots[partition], Access::default());
            if !self.requests.fetch_add(1, Relaxed).is_multiple_of(7) {
                visible.cache = self.caches[partition].clone();
            }
            Ok(wire::answer(HANDLERS, &visible, &message))
        };
        messages.into_iter().map(answer).collect()
    }
}

fn name(random: &mut Rng) -> String {
    let words: Vec<&str> = (0..random.usize(1..4)).map(|_| pick(random, &WORDS[..11])).collect();
    match random.u8(..5) {
        0 | 1 => words.join("_"),
        2 => words.join("_").to_uppercase(),
        _ => words.iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect(),
    }
}

fn sentence(random: &mut Rng) -> String {
    (0..random.usize(2..7)).map(|_| pick(random, &WORDS)).collect::<Vec<_>>().join(" ")
}

/// Many of them are copies of each other, whole or nearly, within and across repositories.
fn files(random: &mut Rng, repos: &[&str], count: usize) -> Files {
    let mut files = Files::new();
    for number in 0..count {
        let line = |random: &mut Rng| match random.u8(..7) {
            0 => format!("func {}() {{\n}}\n", name(random)),
            1 => format!("func (c *{}) {}() {{\n}}\n", name(random), name(random)),
            2 => format!("var _ = log(\"{} %s {}\")\n", sentence(random), sentence(random)),
            3 => format!("// {}\n", sentence(random)),
            _ => format!("var _ = {}.{}()\n", name(random), name(random)),
        };
        let original = random.choice(&files).filter(|_| random.u8(..3) == 0).cloned();
        let (file_name, text) = match original {
            Some((path, text)) => {
                let added = if random.bool() { line(random) } else { String::new() };
                (path.rsplit('/').next().unwrap().to_owned(), text + &added)
            }
            None => {
                (format!("{}.go", name(random)), (0..random.usize(1..25)).map(|_| line(random)).collect())
            }
        };
        let folder = pick(random, &["", "pod/", "vendor/", "testdata/", "node/queue/"]);
        files.push((format!("{}/{folder}{number}/{file_name}", pick(random, repos)), text));
    }
    files
}

/// In several steps, so that there are several segments, with dead files among them.
fn index(random: &mut Rng, wanted: &[&(String, String)]) -> Snapshot {
    let fixture = Fixture::new(Options { block_size: 256, ..Options::default() });
    // This publishes the index even if no file follows.
    fixture.writer().set_partition_count(1).unwrap();
    let (mut rest, mut dead) = (wanted.to_vec(), Files::new());
    random.shuffle(&mut rest);
    while !rest.is_empty() {
        let step = rest.split_off(if random.bool() { rest.len() / 5 } else { 0 });
        dead.iter().for_each(|(path, _)| fixture.delete(path));
        dead = files(random, &[step[0].0.split('/').next().unwrap()], step.len() / 20);
        dead.iter_mut().for_each(|(path, _)| path.push_str(".old"));
        step.into_iter().chain(&dead).for_each(|(path, text)| fixture.write(path, text));
        fixture.sync_text(false);
    }
    dead.iter().for_each(|(path, _)| fixture.delete(path));
    fixture.sync(false)
}

fn query(random: &mut Rng) -> String {
    let mistyped = |random: &mut Rng, mut text: String| {
        text.insert(text.floor_char_boundary(random.usize(..text.len())), random.lowercase());
        text
    };
    let (first, second, words) = (name(random), name(random), sentence(random));
    let text = match random.u8(..14) {
        0 | 1 => first,
        2 => mistyped(random, first),
        3 => first[1..].to_lowercase(),
        4 => words,
        5 => mistyped(random, words),
        6 => format!("{words} 17 {}", sentence(random)),
        7 => format!("{first}.{second}"),
        8 => format!("{}.{}", pick(random, &["cache", "pod"]), mistyped(random, second)),
        9 => format!("{}.go", mistyped(random, first)),
        10 => format!("\"{words}\""),
        11 => format!("/{first}\\W+{}/", pick(random, &["\\w", "Add", "$"])),
        12 => format!("sym:{first} or {second} repo:e"),
        _ => format!("{first} -{second}"),
    };
    let filters = [
        " repo:e",
        " -is:vendored",
        " path:pod",
        " repo:cahce",
        " lang:c",
        " path:bee/node",
        " path:node/qeue",
        " -read",
    ];
    text + pick(random, &[&[""; 5][..], &filters].concat())
}

/// Every kind of answer, as text that shows where two differ.
fn answers(coordinator: Coordinator, query: &str, page: Page, place: Place) -> Vec<String> {
    let (mut lines, limit) = (Vec::new(), page.limit);
    let options = Grep { is_literal: true, ..Grep::new(query) };
    let scanned = grep_files(&coordinator, &options, limit, |files| {
        lines.extend(files);
        ControlFlow::Continue(())
    });
    let near = if page.offset == 0 { place } else { Place::default() };
    let whole_path = format!("{}/{}", place.repo, place.path);
    let path = format!("{whole_path}x");
    let mistyped = Grep { path, ..options };
    let [repo, file, rev] = [place.repo, place.path, place.revision].map(str::to_owned);
    let word = query.split(' ').next().unwrap();
    let filtered =
        format!("{word} {}", query.rsplit(' ').next().filter(|it| it.contains(':')).unwrap_or("repo:e"));
    vec![
        format!("{:#?}", coordinator.search(query, page, true)),
        format!(
            "{:#?}",
            question::Search { q: query.to_owned(), count: true, ..Default::default() }.answer(&coordinator)
        ),
        format!("{scanned:?} {lines:#?}"),
        format!("{:#?}", grep_files(&coordinator, &mistyped, limit, |_| ControlFlow::Continue(()))),
        format!("{:#?}", coordinator.suggest(query, limit)),
        format!("{:#?}", coordinator.definitions(word, limit, near.into())),
        format!(
            "{:#?}",
            coordinator.definitions(word, limit, Place { path: &whole_path, ..Place::default() }.into())
        ),
        format!("{:#?}", coordinator.references(word, page, near.into(), 3)),
        format!("{:#?}", coordinator.definitions(&filtered, limit, near.into())),
        format!("{:#?}", coordinator.references(&filtered, page, near.into(), 3)),
        format!(
            "{:#?}",
            coordinator.references(&format!("{whole_path}:2"), page, Place::default().into(), 3)
        ),
        format!("{:#?}", coordinator.implementations(word, limit, near.into())),
        format!("{:#?}", coordinator.paths(word, limit, near)),
        format!(
            "{:#?}",
            question::File {
                repo: repo.clone(),
                path: file.clone(),
                rev: rev.clone(),
                start: Some(2),
                end: Some(5)
            }
            .answer(&coordinator)
        ),
        format!(
            "{:#?}",
            question::Outline { repo: repo.clone(), path: file, rev: rev.clone() }.answer(&coordinator)
        ),
        format!("{:#?}", question::Tree { repo, path: String::new(), rev }.answer(&coordinator)),
    ]
}

fn assert_same(actual: Vec<String>, expected: &[String], case: &str) {
    for (actual, expected) in actual.iter().zip(expected).filter(|(actual, expected)| actual != expected) {
        let same = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
        let around =
            |text: &str| text.lines().skip(same.saturating_sub(12)).take(20).collect::<Vec<_>>().join("\n");
        assert_eq!(
            actual.lines().nth(same),
            expected.lines().nth(same),
            "{case}\n{}\nand not\n{}",
            around(actual),
            around(expected)
        );
    }
}

/// Compares one index of `files` with a random division of them, and with an index that has a hidden source too.
fn compare(random: &mut Rng, files: &Files, queries: impl Iterator<Item = String>) {
    let whole = index(random, &files.iter().collect::<Vec<_>>());
    let mut hidden = self::files(random, &["a-secret"], files.len() / 3);
    hidden.extend(files.iter().step_by(4).map(|(path, text)| (format!("a-secret/{path}"), text.clone())));
    let with_hidden = index(random, &files.iter().chain(&hidden).collect::<Vec<_>>());

    let (count, salt) = (random.u64(2..6), random.u64(..));
    let partition_of = |path: &str| {
        Rng::with_seed(path.bytes().take(3).fold(salt, |all, byte| all.rotate_left(8) ^ u64::from(byte)))
            .u64(..count)
    };
    let own =
        |partition| files.iter().filter(|(path, _)| partition_of(path) == partition).collect::<Vec<_>>();
    let workers = Workers {
        snapshots: (0..count).map(|partition| index(random, &own(partition))).collect(),
        caches: (0..count).map(|_| RequestCache::default()).collect(),
        requests: AtomicUsize::new(0),
    };
    let outline = index(random, &[]);
    let one = Coordinator::new(&whole, Access::default(), None);
    let divided = Coordinator::new(&outline, Access::default(), Some(&workers));
    let restricted = Access { may_see: Some(&|name| name != "a-secret"), ..Access::default() };
    let beside_hidden = Coordinator::new(&with_hidden, restricted, None);

    assert_eq!(divided.examples().unwrap(), one.examples().unwrap());
    let late = Access { deadline: Some(Instant::now()), ..Access::default() };
    let late = Coordinator::new(&outline, late, Some(&workers));
    let hits = |it: Coordinator| it.search("func", Page { offset: 0, limit: 60 }, false).unwrap().hits;
    assert_eq!(hits(late), hits(one), "only the partitions' clocks stop a search");
    for query in queries {
        let (limit, offset) = *random.choice(&[(1, 0), (10, 0), (10, 0), (7, 20), (150, 0)]).unwrap();
        let (repo, path) = random.choice(files).unwrap().0.split_once('/').unwrap();
        let place = Place { repo: if random.u8(..10) == 0 { "a-secret" } else { repo }, path, revision: "" };
        let answers = |coordinator| answers(coordinator, &query, Page { offset, limit }, place);
        let (expected, case) = (answers(one), format!("{query:?}, {limit} from {offset}"));

        assert_same(answers(divided), &expected, &format!("divided: {case}"));
        assert_same(answers(beside_hidden), &expected, &format!("beside a hidden source: {case}"));
    }
}

#[test]
fn any_division_of_random_files_gives_the_same_answers() {
    let seeds = std::env::var("NEARMISS_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let count = [30, 150, 400][seed as usize % 3];
        let files = files(&mut random, &REPOS, count);
        let queries: Vec<String> = (0..80).map(|_| query(&mut random)).collect();
        compare(&mut random, &files, queries.into_iter());
    }
}

#[test]
fn any_division_of_the_recorded_files_gives_the_same_answers() {
    let files = format!("\n{}", ranking::FILES);
    let files = files.split("\n=== ").skip(1).map(|file| file.split_once('\n').unwrap());
    let files = files.map(|(path, text)| (path.to_owned(), format!("{text}\n"))).collect();
    compare(&mut Rng::with_seed(1), &files, ranking::queries().map(str::to_owned));
}
