//! How much of the index a search reads. These counts guard the speed without a clock.

use std::sync::LazyLock;

use nearmiss_index::Snapshot;
use nearmiss_index::segment::Work;
use nearmiss_index::write::Options;
use nearmiss_search::grep::Grep;

use crate::fixture::{Fixture, grep, marked, pick, search};

const FILES: usize = 400;
const PROSE: [&str; 10] = ["the", "out", "value", "when", "memory", "table", "of", "pages", "never", "free"];

/// Files of a few blocks. Every block has all the common words, but no two of them in the order of
/// `PROSE`; most names are rare; and one file has what the searches look for.
static CORPUS: LazyLock<(Fixture, u64)> = LazyLock::new(|| {
    let (fixture, mut random) = (Fixture::new(Options::default()), fastrand::Rng::with_seed(12));
    let syllables =
        ["ba", "ce", "di", "fo", "gu", "ha", "je", "ki", "lo", "mu", "na", "pe", "ri", "so", "tu", "ve"];
    let mut size = 0;
    for file in 0..FILES {
        let mut text =
            String::from("/* Anybody may use this file for any purpose, with or without a fee. */\n");
        let mut name = || [(); 4].map(|()| pick(&mut random, &syllables)).concat();
        let names: Vec<String> = (0..40).map(|_| format!("{}_{}", name(), name())).collect();
        for line in 0..160 {
            let [a, b, c] = [(); 3].map(|()| &names[random.usize(..names.len())]);
            let words = [7, 4, 1].map(|step| PROSE[(line + step) % PROSE.len()]).join(", ");
            text += &format!("/* {words} */\nstatic int {a}(int count) {{\n\treturn {b}(count) + {c};\n}}\n");
        }
        if file == 123 {
            text += "int drainWorkQueue(int x) {\n\tlog(\"out of memory\");\n\treturn x & (x - 1);\n}\n";
        }
        size += text.len() as u64;
        fixture.write(&format!("repo/{}/{file}.c", file / 40), text);
    }
    fixture.sync(false);
    (fixture, size)
});

fn work_of(search: impl FnOnce(&Snapshot)) -> Work {
    let snapshot = Snapshot::open(&CORPUS.0.directory()).unwrap();
    search(&snapshot);
    snapshot.parts().map(|part| part.segment.work()).sum()
}

fn assert_within(query: &str, work: Work, [blocks, postings, pages]: [u64; 3]) {
    let is_within =
        work.blocks_unpacked <= blocks && work.postings_decoded <= postings && work.pages_scanned <= pages;
    assert!(is_within, "{query}: {work:?}");
}

#[test]
fn exact_search_reads_little_more_than_what_matches() {
    for (query, files, most) in [
        ("drainWorkQueue", 1, [1, 30, 4]),
        ("(?i)ainworkque", 1, [1, 30, 4]),
        ("out of memory", 1, [2, 30, 8]),
        (r"x & \(x - 1\)", 1, [1, 30, 4]),
        (r"int \w+Queue\(", 1, [2, 30, 4]),
        ("drainWork|fillWork", 1, [1, 30, 4]),
        ("nowhereToBeFound", 0, [0, 30, 2]),
    ] {
        let work = work_of(|snapshot| {
            assert_eq!(grep(snapshot, &Grep::new(query)).len(), files, "{query}");
        });
        assert_within(query, work, most);
    }
}

#[test]
fn a_first_page_does_not_read_every_file_that_matches() {
    for (query, most) in [
        ("drainWorkQueue", [1, 30, 10]),
        ("dranWorkQeue", [2, 30, 10]),
        ("count", [30, 2000, 4]),
        ("how is the work queue drained", [60, 12_000, 4]),
        ("(int count) {", [30, 12_000, 4]),
    ] {
        let work = work_of(|snapshot| assert!(!search(snapshot, query, 10).hits.is_empty(), "{query}"));
        assert_within(query, work, most);
    }
}

#[test]
fn the_index_is_much_smaller_than_its_text() {
    let files = std::fs::read_dir(CORPUS.0.directory().root().join("data")).unwrap();
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(size * 100 < CORPUS.1 * 43, "{size} of {}", CORPUS.1);
}

#[test]
fn a_phrase_is_found_across_any_blanks_without_reading_files_that_only_have_its_words() {
    let (fixture, mut random) = (Fixture::new(Options::default()), fastrand::Rng::with_seed(3));
    for file in 0..100 {
        let mut blanks =
            |most| String::from_iter((0..random.usize(1..most)).map(|_| [' ', '\t'][random.usize(..2)]));
        let [indent, first, second] = [70, 4, 150].map(&mut blanks);
        fixture
            .write(&format!("repo/phrase{file}.txt"), format!("{file}{indent}must{first}not{second}block\n"));
        fixture.write(&format!("repo/{file}.txt"), format!("block  {file}  not  {file}  must  {file}\n"));
    }
    let snapshot = fixture.sync(false);
    let unpacked = || snapshot.parts().map(|part| part.segment.work().blocks_unpacked).sum::<u64>();
    let before = unpacked();
    assert_eq!(search(&snapshot, "must not block case:yes", 1).hits.len(), 1);
    assert!(unpacked() - before < 40, "{}", unpacked() - before);
    let hits = search(&snapshot, "must not block case:yes", 200).hits;
    let phrases = hits
        .iter()
        .filter(|hit| marked(hit).iter().any(|it| it.starts_with("must") && it.ends_with("block")));
    assert_eq!(phrases.count(), 100);
}
