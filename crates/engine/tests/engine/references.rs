//! References and definitions, by what the syntax says.
//!
//! Each file in `references/` holds cases. A case begins with `??? QUERY`, and its files follow. A line that
//! holds the name ends in `<- GROUP ROLE`, and perhaps `in FUNCTION`; that mark is not indexed.

use std::collections::BTreeMap;

use nearmiss_api::{ReferenceGroup, References};
use nearmiss_engine::{Coordinator, Cursor, Page};
use nearmiss_index::Snapshot;
use nearmiss_index::write::Options;
use nearmiss_search::{Access, Place};

use crate::fixture::{Fixture, pick};

const ALL: Page = Page { offset: 0, limit: usize::MAX };
const CASES: [&str; 8] = [
    include_str!("references/c.txt"),
    include_str!("references/csharp.txt"),
    include_str!("references/go.txt"),
    include_str!("references/java.txt"),
    include_str!("references/python.txt"),
    include_str!("references/rust.txt"),
    include_str!("references/script.txt"),
    include_str!("references/words.txt"),
];

fn references(snapshot: &Snapshot, query: &str, page: Page) -> nearmiss_search::Result<References> {
    Coordinator::new(snapshot, Access::default(), None).references(query, page, Cursor::default(), 1000)
}

fn definitions(snapshot: &Snapshot, query: &str, cursor: Cursor) -> Vec<String> {
    let found = Coordinator::new(snapshot, Access::default(), None).definitions(query, 10, cursor).unwrap();
    found.definitions.iter().map(|it| format!("{}:{}", it.location.path, it.symbol.line)).collect()
}

/// The files without their marks, and the marks by `repo/path:line`.
pub fn take_marks(files: &str) -> (String, BTreeMap<String, String>) {
    let (mut text, mut marks, mut path, mut number) = (String::new(), BTreeMap::new(), "", 0);
    for line in files.lines() {
        (path, number) = line.strip_prefix("=== ").map_or((path, number + 1), |path| (path, 0));
        let (code, mark) = line.split_once("  <- ").unwrap_or((line, ""));
        marks.extend((!mark.is_empty()).then(|| (format!("{path}:{number}"), mark.to_owned())));
        text += &format!("{}\n", code.trim_end());
    }
    (text, marks)
}

/// Each case's query and files.
pub fn cases(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("??? ").skip(1).map(|case| case.split_once('\n').unwrap())
}

#[test]
fn every_line_is_in_its_group_with_its_role() {
    let mut wrong = Vec::new();
    for (queries, files) in CASES.into_iter().flat_map(cases) {
        let (text, marks) = take_marks(files);
        // Windows' line endings change nothing.
        let with_returns: String = text
            .lines()
            .map(|it| format!("{it}{}\n", if it.starts_with("===") { "" } else { "\r" }))
            .collect();
        for snapshot in [Fixture::index(&text), Fixture::index(&with_returns)] {
            for query in queries.split(" | ") {
                let mut expected = marks.clone();
                for file in references(&snapshot, query, ALL).unwrap().files {
                    for it in file.lines {
                        let place = format!("{}/{}:{}", file.location.repo, file.location.path, it.line.line);
                        let (plain, mark) =
                            (format!("{:?} {:?}", it.group, it.role).to_lowercase(), expected.remove(&place));
                        let whole = format!("{plain} in {}", it.within.unwrap_or_default());
                        if mark.as_ref().is_none_or(|mark| *mark != plain && *mark != whole) {
                            wrong.push(format!(
                                "{query}: {place} is `{whole}`, not {mark:?}: {}",
                                it.line.text
                            ));
                        }
                    }
                }
                wrong.extend(expected.keys().map(|place| format!("{query}: {place} is missing")));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const SHOP: &str = "\
=== shop/cart.py
class Cart:
    def total(self, tax):
        return tax + 1

class Order:
    def total(self): ...
=== shop/till.py
from cart import Cart, Order

def ring(cart: Cart, order: Order, other):
    return cart.total(2) + order.total() + other.total()
=== lab/till.py
import math
";

#[test]
fn a_position_leads_to_the_definition_that_is_meant_there() {
    let snapshot = Fixture::index(SHOP);
    let at = |query: &str| definitions(&snapshot, query, Cursor::default());
    assert_eq!(at("shop/till.py:4:17"), ["cart.py:2"]);
    assert_eq!(at("shop/till.py:4:34"), ["cart.py:6"]);
    assert_eq!(at("./shop/till.py:4:"), ["cart.py:2"]);
    assert_eq!(at("till.py:4:12 repo:shop"), ["till.py:3"], "a parameter");
    assert_eq!(at("cart.py:3:16"), ["cart.py:2"]);
    assert_eq!(at("shop/till.py:4:50"), ["cart.py:2", "cart.py:6"], "an unknown receiver leaves the name");

    let place = Place { repo: "shop", path: "till.py", revision: "" };
    let clicked = |line, column| {
        definitions(&snapshot, "total", Cursor { place, line: Some(line), column: Some(column) })
    };
    assert_eq!(clicked(4, 35), ["cart.py:6"]);
    assert_eq!(clicked(99, 1).len(), 2, "a page that is out of date");
}

#[test]
fn a_position_without_a_name_is_refused_with_the_reason() {
    let snapshot = Fixture::index(SHOP);
    for (query, reason) in [
        ("shop/till.py:2", "there is no name at till.py:2"),
        ("shop/till.py:4:400", "there is no name at till.py:4:400"),
        ("shop/till.py:0", "lines count from 1"),
        ("shop/till.py:99999999999", "outside the file"),
        ("shop/tll.py:1", "has no file \"shop/tll.py\""),
        ("till.py:1", "both lab and shop have till.py; write lab/till.py"),
    ] {
        let error = references(&snapshot, query, ALL).unwrap_err().to_string();
        assert!(error.contains(reason), "{query}: {error}");
    }
}

#[test]
fn pages_of_a_common_name_hold_each_file_once_and_say_that_their_counts_are_bounds() {
    let fixture = Fixture::new(Options::default());
    fixture.write("app/bell.py", "def ring(): ...\n");
    for number in 0..450 {
        let text = if number % 3 == 0 { "from bell import ring" } else { "# ring" };
        fixture.write(&format!("app/user{number}.py"), format!("{text}\nn = {number}\n"));
    }
    let snapshot = fixture.sync(false);
    let paths = |found: &References| Vec::from_iter(found.files.iter().map(|it| it.location.path.clone()));
    let all = references(&snapshot, "ring", ALL).unwrap();
    assert!(all.counts_are_exact && all.total_files == 451);
    assert_eq!(Vec::from_iter(all.groups.iter().map(|it| it.lines)), [150, 0, 1, 300, 0]);

    let pages: Vec<_> = (0..451)
        .step_by(27)
        .map(|offset| references(&snapshot, "ring", Page { offset, limit: 27 }).unwrap())
        .collect();
    assert_eq!(pages.iter().flat_map(paths).collect::<Vec<_>>(), paths(&all));
    assert!(pages.iter().all(|page| !page.counts_are_exact && page.coverage.complete));
    assert!(pages[0].files.iter().all(|file| file.lines[0].group == ReferenceGroup::Resolved));
}

#[test]
fn a_file_that_does_not_parse_falls_back_to_whole_words() {
    let deep = format!("x = {}ring(){}\n", "(".repeat(50_000), ")".repeat(50_000));
    let large = format!("ring()\n{}", "y = 1\n".repeat(200_000));
    let files = format!(
        "=== app/a.py\ndef ring(): ...\n=== app/broken.py\n) ring ]] def (\n=== app/large.py\n{large}=== app/deep.py\n{deep}"
    );
    let found = references(&Fixture::index(&files), "ring", ALL).unwrap();
    let mut unparsed: Vec<_> = found.files.iter().filter(|file| !file.is_parsed).collect();
    unparsed.retain(|file| file.location.path != "deep.py");
    assert_eq!(Vec::from_iter(unparsed.iter().map(|it| &*it.location.path)), ["broken.py", "large.py"]);
    assert!(unparsed.iter().all(|file| file.lines[0].group == ReferenceGroup::Uncertain));
    assert_eq!(found.total_files, 4);
}

#[test]
fn declarations_that_lead_in_circles_end() {
    let chain: String = (0..3000).map(|n| format!("type T{} = P<T{n}, T{n}>;\n", n + 1)).collect();
    let files = format!(
        "=== app/a.ts\nimport {{ ring }} from './b'; export * from './b';\nclass A extends B {{}} class B extends A {{}}\n\
         interface P<X, Y> {{ x: X }}\n{chain}declare const a: A, t: T3000;\nconst c = d, d = c;\na.ring; t.x.x.ring; c.ring();\n\
         === app/b.ts\nexport * from './a'; export {{ ring }} from './a';\n\
         === app/C.java\nclass C extends D {{ int n = ring(); }} class D extends C.E {{}}\n"
    );
    let found = references(&Fixture::index(&files), "ring", ALL).unwrap();
    assert_eq!(found.files.iter().map(|it| it.line_count).sum::<usize>(), 4);
}

/// Whatever the parser makes of a file, the lines are those of a search for whole words.
#[test]
fn no_line_is_lost_in_damaged_code() {
    let mut random = fastrand::Rng::with_seed(16);
    let sources =
        CASES[..7].iter().flat_map(|it| cases(it)).map(|(_, files)| take_marks(files).0).collect::<String>();
    let (fixture, mut files) = (Fixture::new(Options::default()), Vec::new());
    for (copy, file) in (0..6).flat_map(|copy| sources.split("=== ").skip(1).map(move |file| (copy, file))) {
        let (path, text) = file.split_once('\n').unwrap();
        let mut words: Vec<_> = text.split_inclusive([' ', '(', '.', '\n']).collect();
        for _ in 0..random.usize(1..8) {
            let at = random.usize(..words.len());
            words[at] =
                pick(&mut random, &["", "{", ")", "\"", "/*", " ring ", " ring.", "é", "<", "#", "\n"]);
        }
        let path = format!("r{copy}/{}/{path}", files.len() / 8);
        fixture.write(&path, words.concat());
        files.push((path, words.concat()));
    }
    let mut expected = Vec::new();
    for (path, text) in &files {
        let holds = |line: &str| {
            line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').any(|word| word == "ring")
        };
        expected.extend(
            (1..)
                .zip(text.lines())
                .filter(|(_, line)| holds(line))
                .map(|(number, _)| format!("{path}:{number}")),
        );
    }
    let found = references(&fixture.sync(false), "ring", ALL).unwrap();
    let lines =
        found.files.iter().flat_map(|file| file.lines.iter().map(move |it| (&file.location, it.line.line)));
    let listed: Vec<_> = lines.map(|(at, line)| format!("{}/{}:{line}", at.repo, at.path)).collect();
    assert!(expected.len() > 500);
    assert_eq!(expected.iter().find(|line| !listed.contains(line)), None);
}

#[test]
fn a_use_is_bound_among_hundreds_of_bodies_that_are_not_parsed() {
    let others: String =
        (0..400).map(|n| format!("func (b Bell) Get{n}() Bell {{ return b{} }}\n", " ".repeat(n))).collect();
    let rings = "func (b Bell) Ring() {}\nfunc wake(b Bell) { b.Get0().Get399().Ring() }\n";
    let snapshot =
        Fixture::index(&format!("=== app/bell.go\npackage app\ntype Bell struct{{}}\n{others}{rings}"));
    let found = references(&snapshot, "Bell.Ring", ALL).unwrap();
    let groups: Vec<_> = found.files[0].lines.iter().map(|it| it.group).collect();
    assert_eq!(groups, [ReferenceGroup::Definition, ReferenceGroup::Resolved]);
}
