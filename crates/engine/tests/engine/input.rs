//! Searches whose text, mode and filters arrive apart, and their full counts.

use nearmiss_api::Results;
use nearmiss_engine::Coordinator;
use nearmiss_engine::question::{Question, Search};
use nearmiss_index::Snapshot;
use nearmiss_index::write::Options;
use nearmiss_search::Access;

use crate::fixture::{Fixture, path_of};

/// `parameters` are as in a query string, but not encoded.
fn ask(snapshot: &Snapshot, q: &str, parameters: &str) -> nearmiss_search::Result<Results> {
    let pairs = parameters.split('&').filter_map(|pair| pair.split_once('=')).chain([("q", q)]);
    let encoded = serde_urlencoded::to_string(Vec::from_iter(pairs)).unwrap();
    let question: Search = serde_urlencoded::from_str(&encoded).unwrap();
    question.answer(&Coordinator::new(snapshot, Access::default(), None))
}

#[test]
fn text_is_taken_as_typed_and_choices_hold_for_all_of_it() {
    let snapshot = Fixture::index(
        "=== app/db.go\nopen(user:password) // GPL-2.0 OR MIT\nif err != nil { errors.New(\"EOF\") }
=== app/lib/err.c\nint err_code; // MIT
=== app/library/note.txt\nlang:go is a filter
=== App@2/b.go\nvar password = 1 // GPL-2.0 OR MIT too
=== App@2/b_test.go\nvar password = 2",
    );
    for (q, parameters, expected) in [
        ("user:password", "mode=exact", "app/db.go"),
        (" err ", "mode=exact", "app/db.go"),
        ("GPL-2.0 OR MIT", "mode=exact&repo=app", "app/db.go"),
        ("GPL-2.0 OR MIT", "mode=exact&repo=App@2", "App@2/b.go"),
        ("errors.new(\"eof\")", "mode=exact&case=false", "app/db.go"),
        ("errors.new(\"eof\")", "mode=exact&case=true", ""),
        (r"errors\.new\(.eof", "mode=regex&case=false", "app/db.go"),
        ("lang:go is", "mode=exact", "app/library/note.txt"),
        ("MIT -lang:go", "mode=exact", "app/lib/err.c"),
        ("MIT|nothing lang:c", "mode=regex", "app/lib/err.c"),
        ("err lang:go OR filter lang:text OR MIT lang:c", "folder=lib", "app/lib/err.c"),
        ("MIT lang:c,go", "lang=C", "app/lib/err.c"),
        ("password", "repo=App@2&hide=vendored,test", "App@2/b.go"),
    ] {
        let found = ask(&snapshot, q, parameters).unwrap();
        assert_eq!(Vec::from_iter(found.hits.iter().map(path_of)).join(" "), expected, "{q} {parameters}");
        assert_eq!(found.query, q);
    }
    for (q, parameters, expected) in [
        ("*.go", "mode=regex", "bad regex"),
        ("foo\\", "mode=regex", "bad regex"),
        (&r"\w".repeat(999), "mode=regex", "more than 24 MB"),
        ("a", "hide=x", "no such kind"),
    ] {
        assert!(ask(&snapshot, q, parameters).unwrap_err().to_string().contains(expected), "{q}");
    }
}

#[test]
fn a_full_count_is_what_paging_finds_and_predicts_each_choice() {
    let fixture = Fixture::new(Options::default());
    for number in 0..150 {
        let repo = ["ant", "ant", "bee", "cat", "dog"][number % 5];
        let name = ["addPod", "addPod", "add_pod", "addPodLater", "adPod", "other", "addPod"][number % 7];
        let file = ["a.ts", "b.tsx", "c_test.go", "d.go"][number % 4];
        let note = if number % 3 == 0 { "TODO :" } else { "TODO:" };
        // Some contents are in several files.
        fixture.write(&format!("{repo}/{number}/{file}"), format!("{name}({}) // {note}\n", number % 140));
    }
    let snapshot = fixture.sync(false);
    for (q, mode) in
        [("addPod", ""), ("TODO:", "mode=exact"), (r"Pod\(1", "mode=regex"), ("addPod -Later", "")]
    {
        let listed = |choice: &str| {
            let all = ask(&snapshot, q, &format!("{mode}&{choice}&limit=1000")).unwrap();
            all.hits.iter().map(|hit| 1 + hit.copies.len()).sum::<usize>()
        };
        let counted = ask(&snapshot, q, &format!("{mode}&count=1&limit=0")).unwrap();
        assert_eq!((counted.total_files, counted.total_is_exact), (listed(""), true), "{q}");
        assert_eq!((counted.facets.repo.len(), counted.facets.language.len()), (4, 3), "{q}");
        for (name, counts) in [("repo", &counted.facets.repo), ("lang", &counted.facets.language)] {
            for count in counts {
                assert_eq!(count.files, listed(&format!("{name}={}", count.value)), "{q} {}", count.value);
            }
        }
        assert_eq!(counted.total_files - counted.facets.is[0].files, listed("hide=test"), "{q}");
    }
}

#[test]
fn a_search_for_definitions_is_partial_until_they_are_extracted() {
    let fixture = Fixture::new(Options::default());
    fixture.write("app/a.go", "package a\n\nfunc addPod() {}\n");
    let early = ask(&fixture.sync_text(false), "sym:addPod", "").unwrap();
    assert!(early.hits.is_empty() && !early.complete, "{early:?}");
    let late = ask(&fixture.sync(false), "sym:addPod", "").unwrap();
    assert!(late.hits.len() == 1 && late.complete, "{late:?}");
}
