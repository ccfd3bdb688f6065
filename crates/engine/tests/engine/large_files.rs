//! Files that are indexed through temporary files, and searched a slice at a time.

use std::fs;
use std::process::Command;

use nearmiss_index::write::Options;
use nearmiss_search::grep::Grep;

use crate::fixture::{Fixture, grep, marked, pick, search};

fn names(random: &mut fastrand::Rng, count: usize, gaps: &[&str]) -> String {
    let letters = ["a", "B", "c", "d", "E", "f", "g", "1", "_", "-"];
    let mut name =
        || String::from_iter((0..random.usize(1..12)).map(|_| pick(random, &letters))) + pick(random, gaps);
    String::from_iter((0..count).map(|_| name()))
}

#[test]
fn postings_that_outgrow_the_budget_give_the_same_segment() {
    let mut random = fastrand::Rng::with_seed(5);
    let gaps = [" ", ".", "(", "  ", "\n"];
    let text =
        names(&mut random, 400_000, &gaps) + &names(&mut random, 600_000, &gaps[..4]) + "\nlast line\n";
    let [in_memory, spilled] = [480 << 20, 3 << 20].map(|memory_budget| {
        let fixture = Fixture::new(Options { memory_budget, threads: 1, ..Options::default() });
        fixture.write("app/names.txt", &text);
        let snapshot = fixture.sync_text(false);
        let word = text[6_000_000..].split([' ', '.', '(']).find(|word| word.len() > 9).unwrap();
        assert!(snapshot.verify().is_empty() && grep(&snapshot, &Grep::new(word)).len() == 1);
        let files = Vec::from_iter(fs::read_dir(fixture.directory().root().join("data")).unwrap().flatten());
        let segment = files.iter().find(|file| file.path().extension().unwrap() == "segment").unwrap();
        (files.len(), fs::read(segment.path()).unwrap())
    });
    assert!(in_memory == spilled);
}

#[test]
fn slices_give_the_lines_and_context_that_ripgrep_does() {
    let (fixture, mut random) = (Fixture::new(Options::default()), fastrand::Rng::with_seed(6));
    fixture.write("app/names.txt", names(&mut random, 90_000, &[" ", " ", " ", " ", "\n", "\n\n"]));
    let snapshot = fixture.sync_text(false);
    for (pattern, context) in
        [("a", 0), ("^$", 1), ("aBc", 0), ("aBcd", 100), ("aBc", 7), (r"^\S+$", 2), (r"^\w{9}\w?\w?$|^$", 1)]
    {
        let files = grep(&snapshot, &Grep { context, ..Grep::new(pattern) });
        let print = |line: &nearmiss_api::Line| {
            format!("{}{}{}\n", line.line, if line.matches.is_empty() { '-' } else { ':' }, line.text)
        };
        let mut ripgrep = Command::new("rg");
        ripgrep.args(["--no-config", "-n", "--no-context-separator", "-C", &context.to_string(), pattern]);
        let expected = ripgrep.arg(fixture.path_of("app/names.txt")).output().unwrap().stdout;
        assert!(
            files.len() == 1 && String::from_iter(files[0].lines.iter().map(print)).as_bytes() == expected,
            "{pattern}"
        );
    }
}

#[test]
fn definitions_past_the_first_piece_have_their_own_lines() {
    let (fixture, filler) = (Fixture::new(Options::default()), format!("// {}\n", "hay ".repeat(255)));
    fixture.write(
        "app/big.c",
        format!("int first(void) {{}}\n{}struct late {{\n  int field;\n}};\n", filler.repeat(17_000)),
    );
    let snapshot = fixture.sync(false);
    for (name, line) in [("first", 1), ("late", 17_002), ("field", 17_003)] {
        let hit = &search(&snapshot, &format!("sym:{name}"), 1).hits[0];
        assert_eq!((marked(hit)[0], hit.fragments[0].matches[0].line), (name, line));
    }
}
