//! The requests of one ranked search may reach different workers: with or without its earlier work, with
//! another generation of the index, or none at all.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nearmiss_api::Results;
use nearmiss_engine::{Coordinator, HANDLERS, Page, RemotePartitions, Unavailable, open_visible, wire};
use nearmiss_index::Snapshot;
use nearmiss_index::segment::Work;
use nearmiss_index::write::Options;
use nearmiss_search::{Access, RequestCache};

use crate::fixture::{Fixture, marked, path_of, search};

const SOURCES: [&str; 2] = ["ant", "bee"];
const QUERIES: [&str; 5] =
    ["addShip", "adShip", "ship add", "fleet.adShip", "cannot add ship 17 to the fleet"];
const LIMIT: usize = 60;

/// One partition for each source. `worker` says who answers a partition in each round of requests.
struct Cluster<F> {
    worker: F,
    rounds: AtomicUsize,
}

impl<'a, F: Fn(usize, usize) -> Option<(&'a Snapshot, RequestCache)> + Sync> RemotePartitions for Cluster<F> {
    fn numbers(&self) -> Vec<usize> {
        (0..SOURCES.len()).collect()
    }

    fn holder_of(&self, source: &str) -> Option<usize> {
        SOURCES.iter().position(|name| *name == source)
    }

    fn sources_in(&self, partition: usize) -> Vec<String> {
        vec![SOURCES[partition].to_owned()]
    }

    fn send(&self, messages: Vec<(usize, Vec<u8>)>) -> Vec<Result<Vec<u8>, Unavailable>> {
        let round = self.rounds.fetch_add(1, Relaxed);
        let answer = |(partition, message): (usize, Vec<u8>)| {
            let (snapshot, cache) = (self.worker)(partition, round).ok_or(Unavailable::NoAnswer)?;
            let mut visible = open_visible(snapshot, Access::default());
            visible.cache = cache;
            Ok(wire::answer(HANDLERS, &visible, &message))
        };
        messages.into_iter().map(answer).collect()
    }
}

/// The answer, and how many rounds of requests it took.
fn search_cluster<'a>(
    query: &str,
    worker: impl Fn(usize, usize) -> Option<(&'a Snapshot, RequestCache)> + Sync,
) -> (Results, usize) {
    let (empty, cluster) = (Fixture::new(Options::default()), Cluster { worker, rounds: 0.into() });
    empty.writer().set_partition_count(1).unwrap();
    let catalog = Snapshot::open(&empty.directory()).unwrap();
    let coordinator = Coordinator::new(&catalog, Access::default(), Some(&cluster));
    (coordinator.search(query, Page { offset: 0, limit: LIMIT }, false).unwrap(), cluster.rounds.into_inner())
}

fn write_ship(fixture: &Fixture, source: &str, number: usize, edition: &str) {
    let name = ["addShip", "add_ship", "addShips"][number % 3];
    let text = format!(
        "// {source} {number}{edition}\nfunc {name}() {{\n\tlog(\"cannot add ship %d to the fleet\")\n}}\n"
    );
    fixture.write(&format!("{source}/fleet/{number}.go"), text);
}

fn fixture(source: &str) -> Fixture {
    let fixture = Fixture::new(Options::default());
    (0..50).for_each(|number| write_ship(&fixture, source, number, ""));
    fixture
}

#[test]
fn a_worker_that_keeps_its_cache_works_no_more_than_one_machine() {
    let fixture = fixture("ant");
    fixture.sync(false);
    let work_of = |search: &dyn Fn(&Snapshot) -> Results| {
        let snapshot = Snapshot::open(&fixture.directory()).unwrap();
        let hits = search(&snapshot).hits;
        let work: Work = snapshot.parts().map(|part| part.segment.work()).sum();
        (hits, [work.blocks_unpacked, work.postings_decoded, work.pages_scanned])
    };
    for query in QUERIES {
        let (cache, other) = (RequestCache::default(), Fixture::index("=== bee/binary\n\0"));
        let through = |snapshot: &Snapshot, cache: &(dyn Fn() -> RequestCache + Sync)| {
            let worker = |partition, _| {
                Some(if partition == 0 { (snapshot, cache()) } else { (&other, RequestCache::default()) })
            };
            search_cluster(query, worker).0
        };
        let alone = work_of(&|snapshot| search(snapshot, query, LIMIT));
        assert_eq!(work_of(&|snapshot| through(snapshot, &|| cache.clone())), alone, "{query}");
        let (hits, work) = work_of(&|snapshot| through(snapshot, &RequestCache::default));
        assert!(!hits.is_empty() && hits == alone.0 && work != alone.1, "{query}");
    }
}

#[test]
fn a_partition_that_is_lost_at_any_point_is_left_out_whole() {
    let snapshots = SOURCES.map(|source| fixture(source).sync(false));
    for query in QUERIES {
        let (_, rounds) = search_cluster(query, |at, _| Some((&snapshots[at], RequestCache::default())));
        let expected = search(&snapshots[1], query, LIMIT);
        for lost_at in 0..rounds {
            let (found, _) = search_cluster(query, |at, round| {
                (at == 1 || round < lost_at).then(|| (&snapshots[at], RequestCache::default()))
            });
            assert_eq!((&found.hits, found.total_files), (&expected.hits, expected.total_files), "{query}");
            assert!(!found.complete && found.warnings == ["no search worker answered for ant"], "{query}");
        }
    }
}

#[test]
fn a_new_generation_at_any_point_repeats_no_hit_and_shows_no_old_text() {
    let (changing, other) = (fixture("ant"), fixture("bee").sync(false));
    let old = changing.sync(false);
    // The rows of the files that stay move too.
    (0..50).step_by(5).for_each(|number| changing.delete(&format!("ant/fleet/{number}.go")));
    (1..50).step_by(5).for_each(|number| write_ship(&changing, "ant", number, " edited"));
    let new = changing.sync(false);
    for query in QUERIES {
        let ask = |changes_at: usize| {
            search_cluster(query, |partition, round| {
                let ant = if round < changes_at { &old } else { &new };
                Some(([ant, &other][partition], RequestCache::default()))
            })
        };
        let (_, rounds) = ask(usize::MAX);
        for changes_at in 1..rounds {
            let (found, _) = ask(changes_at);
            let paths: HashSet<String> = found.hits.iter().map(path_of).collect();
            assert!(found.complete && found.hits.len() == paths.len(), "{query} at {changes_at}");
            assert!(!paths.is_empty(), "{query} at {changes_at}");
            for hit in &found.hits {
                let text = std::fs::read_to_string(changing.path_of(&path_of(hit)));
                let is_current = |text: String| text.contains(&hit.fragments[0].text);
                assert!(hit.repo == "bee" || text.is_ok_and(is_current), "{query} at {changes_at}");
                assert!(!marked(hit).is_empty(), "{query} at {changes_at}");
            }
        }
    }
}

#[test]
fn a_hit_that_keeps_changing_makes_the_answer_partial() {
    let (changing, other) = (fixture("ant"), Fixture::index("=== bee/empty.txt\n"));
    let old = changing.sync(false);
    write_ship(&changing, "ant", 7, " edited");
    let generations = [old, changing.sync(false)];
    // This query takes two requests, so each fetch meets the other generation.
    let (found, _) = search_cluster("\"// ant 7\"", |partition, round| {
        Some(([&generations[round % 2], &other][partition], RequestCache::default()))
    });
    assert!(!found.complete && found.warnings[0].contains("changed during the search"), "{found:?}");
}
