//! Random queries, against a scan of every file.

use std::cmp::Reverse;

use fastrand::Rng;
use nearmiss_zoekt::Query;
use regex_automata::meta::Regex;
use serde_json::json;

use crate::fixture::{Index, path_of, ranges};

const WORDS: [&str; 12] =
    ["alpha", "Beta", "gamma_2", "é", "->", " ", " ", "\n", "\n", "\r\n", "rare", "dir"];
/// Their syntax is the same in Go and Rust.
const PATTERNS: [&str; 14] = [
    "alpha",
    "beta",
    "rarerare",
    "^gamma",
    "a$",
    "é>?",
    r"a\n+r",
    r"2[^a]+dir",
    "^$",
    "dir1/f",
    ".*f1",
    r"\Aalpha",
    r"dir\z",
    "(rare|é)gamma_[0-9]",
];

/// Where it matches in the text, if it holds for this path and text.
type Oracle = Box<dyn Fn(&str, &str) -> Option<Vec<(usize, usize)>>>;

fn query(random: &mut Rng, depth: u32) -> (String, Oracle) {
    let choice = random.u32(..if depth == 0 { 3 } else { 7 });
    if choice < 3 {
        let pattern = random.choice(PATTERNS).unwrap();
        let regex = Regex::new(&format!("(?im){pattern}")).unwrap();
        let oracle = move |path: &str, text: &str| {
            let found = regex.find_iter(text).filter(|_| choice != 2).map(|it| (it.start(), it.end()));
            Some(found.collect::<Vec<_>>())
                .filter(|found| !found.is_empty() || choice != 1 && regex.is_match(path))
        };
        return (format!("{}{pattern}", ["", "c:", "f:"][choice as usize]), Box::new(oracle));
    }
    let ((a, left), (b, right)) = (query(random, depth - 1), query(random, depth - 1));
    match choice {
        3 => (format!("-{a}"), Box::new(move |path, text| left(path, text).is_none().then(Vec::new))),
        4 => {
            let either = move |path: &str, text: &str| {
                left(path, text).into_iter().chain(right(path, text)).reduce(|a, b| [a, b].concat())
            };
            (format!("( {a} or {b} )"), Box::new(either))
        }
        _ => (
            format!("( {a} {b} )"),
            Box::new(move |path, text| Some([left(path, text)?, right(path, text)?].concat())),
        ),
    }
}

#[test]
fn the_index_loses_no_match() {
    let mut random = Rng::with_seed(7);
    let file = |number: usize| {
        let text: String =
            (0..random.usize(..80) * (number % 9).min(1)).map(|_| random.choice(WORDS).unwrap()).collect();
        (format!("r{}/dir{}/f{number}", number % 2, number % 3), text)
    };
    let mut files: Vec<_> = (0..60).map(file).collect();
    files.sort();
    let index = Index::of(&files);
    for _ in 0..300 {
        let (text, oracle) = query(&mut random, 2);
        let expected = files.iter().filter_map(|(path, content)| {
            let mut ranges = oracle(&path[3..], content)?;
            ranges.sort_by_key(|&(start, end)| (start, Reverse(end)));
            ranges.dedup_by(|range, kept| range.0 < kept.1);
            Some((path.clone(), ranges))
        });
        let search =
            |chunks: bool| index.search(&format!("case:no {text}"), json!({ "ChunkMatches": chunks }));
        let mut found: Vec<_> = search(true).files.iter().map(|file| (path_of(file), ranges(file))).collect();
        found.sort();
        assert_eq!(found, expected.collect::<Vec<_>>(), "{text}");
        let lines = search(false);
        let shown: usize = lines.files.iter().map(|file| file.line_matches.len()).sum();
        assert_eq!((lines.files.len(), lines.match_count), (found.len(), shown as u64), "{text}");
    }
}

#[test]
fn any_text_is_answered_or_refused() {
    let (index, mut random) = (Index::of(&[("r/é.py", "def é(a):\n  {1}\n")]), Rng::with_seed(3));
    let pieces: Vec<_> =
        r#"( ) [ ] { } \ " - ^ $ | * ? , : 1 0 é a x p Q P< sym: f: type:repo or"#.split(' ').collect();
    let mut answered = 0;
    for _ in 0..4000 {
        let text: String = (0..random.usize(1..8)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let text = text.replacen(':', [":", ": "][random.usize(..2)], 1);
        if Query::parse(&text).is_ok() {
            answered += 1;
            assert_eq!(index.search(&text, json!({ "ChunkMatches": random.bool() })).crashes, 0, "{text}");
        }
    }
    assert!((500..3500).contains(&answered), "{answered}");
}
