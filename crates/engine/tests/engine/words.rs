//! Keywords and sentences: no word is required, rare ones count most, and the snippet shows the answer.

use fastrand::Rng;
use nearmiss_index::write::Options;

use crate::fixture::{Fixture, marked, path_of, pick, search};

const HARBOUR: &str = "\
=== port/berths.py
import logging

def paint_fence(colour):
    return colour

def assign_berth(ship, berths):
    # The deepest free berth goes to the ship that has waited longest.
    return max(berths, key=depth)
=== port/tides.py
def tide_table(day):
    return [day, 'ship']
=== port/ship.py
class Ship:
    pass
=== port/mooring/threadpool.py
def run(job):
    return job.thread
=== port/settings.py
def load_cfg(path):
    return open(path)
=== port/manifest.py
class Parser:
    # Пошлина начисляется за каждый контейнер. 港口费用按集装箱计算
    pass
=== port/tests/test_berths.py
def test_assign_berth():
    assign_berth(ship, berths)
=== port/docs/berths.md
A ship is assigned one of the berths.
";

fn paths(query: &str) -> Vec<String> {
    search(&Fixture::index(HARBOUR), query, 10).hits.iter().map(path_of).collect()
}

#[test]
fn a_question_gives_the_function_that_answers_it_before_its_tests_and_documents() {
    let results = search(&Fixture::index(HARBOUR), "how are ships assigned their berths", 10);
    let first = &results.hits[0];
    assert_eq!((first.path.as_str(), first.line), ("berths.py", 6));
    assert!(first.fragments[0].text.starts_with("def assign_berth("), "{:?}", first.fragments);
    assert_eq!(marked(first)[..3], ["assign", "berth", "ship"]);
    assert_eq!(results.hits.len(), 5, "every file with one of the words follows");
    assert!(results.missing_words.is_empty());
}

#[test]
fn words_that_no_file_has_are_named_and_the_rest_are_searched() {
    let snapshot = Fixture::index(HARBOUR);
    let results = search(&snapshot, "tide forecasting", 10);
    assert_eq!(
        (path_of(&results.hits[0]), results.missing_words),
        ("port/tides.py".into(), vec!["forecasting".into()])
    );
    let results = search(&snapshot, "lunar forecasting", 10);
    assert_eq!((results.hits.len(), results.missing_words.len()), (0, 2));
    assert_eq!(search(&snapshot, "tide table path:ship", 10).missing_words, ["tide", "table"]);
}

#[test]
fn a_rare_word_counts_for_more_than_a_common_one() {
    let common =
        String::from_iter((0..20).map(|number| format!("=== r/{number}.go\nx := cargo({number})\n")));
    let snapshot = Fixture::index(&format!("{common}=== r/z.go\nx := ballast(1)\n"));
    assert_eq!(search(&snapshot, "cargo ballast", 1).hits[0].path, "z.go");
}

#[test]
fn a_word_is_found_abbreviated_derived_run_together_and_mistyped() {
    assert_eq!(paths("where is the configuration read")[0], "port/settings.py");
    assert_eq!(paths("parsing of lading bills")[0], "port/manifest.py");
    assert_eq!(paths("thread pool size")[0], "port/mooring/threadpool.py");
    let results = search(&Fixture::index(HARBOUR), "which coluor is wanted", 10);
    assert_eq!((results.hits[0].line, results.corrections[0].found.as_str()), (3, "colour"));
}

#[test]
fn words_of_other_scripts_are_found_in_other_forms_and_are_not_required() {
    assert_eq!(paths("как считается пошлину за контейнеры"), ["port/manifest.py"]);
    assert_eq!(paths("如何计算港口的费用"), ["port/manifest.py"]);
    assert_eq!(search(&Fixture::index(HARBOUR), "tide 潮汐预报", 1).missing_words, ["潮汐预报"]);
    assert_eq!(paths("tide приливы"), ["port/tides.py"]);
}

#[test]
fn words_are_found_in_paths_alone_and_far_into_a_long_line() {
    let results = search(&Fixture::index(HARBOUR), "mooring jobs", 10);
    assert_eq!((results.hits[0].path.as_str(), results.missing_words.len()), ("mooring/threadpool.py", 0));
    assert_eq!(paths("manifest forecasting"), ["port/manifest.py"]);
    let snapshot = Fixture::index(&format!("=== r/a.js\n{}hoistAnchor()", "x=1;".repeat(50_000)));
    assert_eq!(marked(&search(&snapshot, "anchors get hoisted", 1).hits[0]), ["hoist", "Anchor"]);
}

#[test]
fn short_words_find_the_name_that_has_them_among_others() {
    let snapshot =
        Fixture::index("=== r/a.go\nfunc findAndTieOldTug() {}\n=== r/tug.go\nvar tug, old = 1, 2\n");
    let results = search(&snapshot, "tug tie old", 1);
    assert_eq!(marked(&results.hits[0]), ["findAndTieOldTug"], "{}", results.interpreted);
}

#[test]
fn a_name_that_is_nowhere_gives_the_files_with_all_of_its_words() {
    assert_eq!(paths("deepestWaited"), ["port/berths.py"]);
    assert!(paths("deepestTide").is_empty() && paths("deepestLagoon").is_empty());
}

#[test]
fn marks_and_filters_stay_strict() {
    assert_eq!(paths("ship berth \"longest\""), ["port/berths.py"]);
    assert_eq!(paths("ship berth lang:markdown"), ["port/docs/berths.md"]);
    assert_eq!(paths("ship tide AND day"), ["port/tides.py"]);
    assert!(paths("ship lunar AND day").is_empty());
    assert!(paths("\"ship berth\"").is_empty());
    assert!(paths("Ship tide case:yes").is_empty());
}

#[test]
fn the_sidecar_of_stems_changes_no_answer() {
    const WORDS: [&str; 12] = [
        "Query", "queries", "cache", "Caching", "URLs", "url", "utf8", "utf", "retry", "Retried", "use",
        "using",
    ];
    let (fixture, mut random) =
        (Fixture::new(Options { block_size: 512, ..Options::default() }), Rng::with_seed(5));
    for file in 0..150 {
        let mut name = || {
            let rare = String::from_iter((0..4).map(|_| random.lowercase()));
            [
                pick(&mut random, &WORDS),
                pick(&mut random, &["", "_", "-"]),
                &rare,
                "_",
                pick(&mut random, &WORDS),
            ]
            .concat()
        };
        fixture.write(&format!("r/{file}.txt"), String::from_iter((0..80).map(|_| name() + "\n")));
    }
    let has_sidecar = || {
        let mut files = std::fs::read_dir(fixture.directory().root().join("data")).unwrap();
        files.any(|file| file.unwrap().path().extension().is_some_and(|it| it == "stems"))
    };
    let without = fixture.sync_text(false);
    assert!(!has_sidecar());
    let with = fixture.sync(false);
    assert!(has_sidecar());
    for query in ["caches of a query", "used url", "retrying utf8", "utf cached nowhere"] {
        let results = search(&with, query, 60);
        assert_eq!(results.hits.len(), 60);
        assert_eq!(results, search(&without, query, 60));
    }
}
