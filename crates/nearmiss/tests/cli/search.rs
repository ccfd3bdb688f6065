//! `nearmiss search` as people and scripts see it. Ranking itself is tested in the search crate.

use bstr::ByteSlice;
use serde_json::{Value, json};

use crate::scratch::{Ran, Run, Scratch};

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pkg/cache.go", "package pkg\n\nfunc addPod(p *Pod) {\n\tstore(p)\n}\n");
    scratch.write("pkg/cache_test.go", "package pkg\n\nvar _ = addPod\n");
    scratch.write("tool.py", "print(add_pod, '--dry-run')\n");
    scratch
}

fn run(scratch: &Scratch, args: &str) -> Ran {
    scratch.nearmiss(&args.split(' ').collect::<Vec<_>>()).run()
}

fn paths(ran: &Ran) -> Vec<String> {
    let results: Value = serde_json::from_slice(&ran.stdout).unwrap();
    results["hits"].as_array().unwrap().iter().map(|hit| hit["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_typo_is_forgiven_with_no_set_up() {
    let ran = run(&project(), "adPod lang:go --limit 1");
    assert_eq!(
        ran.stdout,
        "pkg/cache.go:3  definition, near miss\n  3: func addPod(p *Pod) {\n  4  \tstore(p)\n  5  }\n"
    );
    assert!(ran.status == 0 && ran.stderr.contains_str("did you mean addPod?"), "{ran:?}");
}

#[test]
fn json_has_the_promised_fields() {
    let scratch = project();
    assert_eq!(run(&scratch, "--index ../index add . --name app").status, 0);
    let mut results: Value =
        serde_json::from_slice(&run(&scratch, "--index ../index search --json adPod lang:go").stdout)
            .unwrap();
    assert_eq!(results["interpreted"], "identifier adPod within 1 edit, in Go files");
    assert_eq!(
        (&results["total_files"], &results["total_is_exact"], &results["complete"]),
        (&json!(2), &json!(true), &json!(true))
    );
    assert_eq!(results["corrections"], json!([{"typed": "adPod", "found": "addPod", "edits": 1}]));
    assert_eq!(results["facets"]["language"], json!([{"value": "Go", "files": 2}]));
    assert!(results["hits"][0].as_object_mut().unwrap().remove("score").unwrap().is_number());
    let fragment = json!({"start_line": 3, "text": "func addPod(p *Pod) {\n\tstore(p)\n}\n", "matches": [{"line": 3, "start": 5, "end": 11}]});
    let hit = json!({
        "repo": "app", "path": "pkg/cache.go", "revisions": [], "language": "Go", "match": "typo",
        "definition": true, "line": 3, "copies": [], "fragments": [fragment],
    });
    assert_eq!(results["hits"][0], hit);
}

#[test]
fn negations_need_no_escape_but_mistyped_flags_are_refused() {
    let scratch = project();
    assert_eq!(paths(&run(&scratch, "addPod -is:test --json -lang:python")), ["pkg/cache.go"]);
    assert_eq!(paths(&run(&scratch, "search --json -- --dry-run")), ["tool.py"]);
    run(&scratch, "addPod --limt 3").assert_fails_with("--limit");
}

#[test]
fn the_exit_status_tells_nothing_from_a_mistake() {
    let scratch = project();
    let nothing = run(&scratch, "addPod lang:rust");
    assert!(
        nothing.status == 1 && nothing.stdout.is_empty() && nothing.stderr.contains_str("without lang:rust"),
        "{nothing:?}"
    );
    run(&scratch, "addPod lang:pyhton").assert_fails_with("did you mean python?");
    run(&scratch, "/add(/").assert_fails_with("unclosed group");
    run(&scratch, "--index ../nowhere addPod").assert_fails_with("there is no index");
}

#[test]
fn a_working_folder_is_never_stale_and_a_subfolder_stands_alone() {
    let scratch = project();
    assert_eq!(paths(&run(&scratch, "--json add_pod~0")).len(), 3);
    scratch.write("pkg/cache_test.go", "package pkg\n");
    scratch.write("pkg/new.go", "// addPod\n");
    std::fs::remove_file(scratch.tree().join("pkg/cache.go")).unwrap();
    assert_eq!(paths(&run(&scratch, "--json addPod")), ["pkg/new.go", "tool.py"]);
    assert_eq!(
        paths(&scratch.nearmiss(&["--json", "addPod"]).current_dir(scratch.tree().join("pkg")).run()),
        ["new.go"]
    );
}

#[test]
fn a_cache_that_cannot_be_written_does_not_stop_a_search() {
    let scratch = project();
    std::fs::write(scratch.home().join(".cache"), "a file where the folder should be").unwrap();
    assert_eq!(paths(&run(&scratch, "--json adPod --limit 1")), ["pkg/cache.go"]);
}

#[test]
fn editors_get_lines_and_columns_and_terminals_no_control_characters() {
    let scratch = project();
    scratch.write("odd.txt", "\x1b]0;title\x07 lonelyWord\n");
    assert_eq!(
        run(&scratch, "--vimgrep addPod --limit 1").stdout,
        "pkg/cache.go:3:6:func addPod(p *Pod) {\n"
    );
    let shown = scratch.nearmiss(&["lonelyWord", "--explain"]).env("CLICOLOR_FORCE", "1").run().stdout;
    assert!(
        shown.contains_str("␛]0;title␇") && shown.contains_str(" not code") && shown.contains_str("\x1b[31m"),
        "{shown:?}"
    );
}

#[test]
fn a_query_that_begins_like_a_command_writes_nothing_and_gets_a_hint() {
    let scratch = project();
    assert_eq!(run(&scratch, "add ./pkg").status, 0);
    for words in ["copy tree", "list dir", "help formatter"] {
        run(&scratch, words).assert_fails_with(&format!("nearmiss search {words}"));
    }
    assert!(!scratch.tree().join("tree").exists());
}

#[test]
fn habits_from_other_tools_get_a_hint() {
    let scratch = project();
    let hints = [
        ("-i addPod", "-i was read as part of the query"),
        ("addPod -C3", "-C3 was read as part of the query"),
        ("addPod pkg/", "add path:FOLDER"),
        ("addPod --lang go", "Filters are words of the query"),
        ("grpe addPod", "the command is `nearmiss grep`"),
        ("def main args", "nearmiss search def main args"),
        ("refs addPod --lang go", "Filters are words of the query"),
    ];
    for (args, hint) in hints {
        let ran = run(&scratch, args);
        assert!(ran.stderr.contains_str(hint), "{args}: {ran:?}");
    }
    scratch.write("server.go", "var server = 1\n");
    for args in ["server", "addPod -is:test", "def pkg::addPod"] {
        assert_eq!(run(&scratch, args).stderr, "", "{args}");
    }
}

#[test]
fn a_gap_is_marked_only_where_lines_are_left_out() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", format!("a\nneedle\nb\nneedle\nc\n{}needle\n", "d\n".repeat(9)));
    let shown = run(&scratch, "needle").stdout;
    assert_eq!(shown.find_iter("⋮").count(), 1, "{shown}");
}

#[test]
fn editors_get_the_copies_of_a_hit_at_their_own_lines() {
    let scratch = Scratch::new();
    let text = format!("{0}lonelyWord()\n{0}", "a line that all of the copies have\n".repeat(4));
    scratch.write("a/x.txt", &text);
    scratch.write("b/y.txt", &text);
    scratch.write("c/x.txt", format!("one more\n{text}"));
    assert_eq!(
        run(&scratch, "--vimgrep lonelyWord").stdout,
        "a/x.txt:5:1:lonelyWord()\nb/y.txt:5:1:lonelyWord()\nc/x.txt:6:1:lonelyWord()\n"
    );
}

#[test]
fn a_filter_that_selects_no_file_is_named_and_finds_nothing() {
    let ran = run(&project(), "addPod path:pgk");
    assert!(
        ran.status == 1 && ran.stderr.contains_str("path:pgk selects no file; did you mean path:pkg?"),
        "{ran:?}"
    );
}

#[test]
fn a_qualifier_orders_references_and_loses_none() {
    let scratch = Scratch::new();
    scratch.write("CHANGELOG.md", "Context.Get and Context::Get are faster.\n");
    scratch.write("a.go", "package a\n\nvar _ = other.Get(1)\n");
    scratch.write("z.go", "package a\n\nfunc f(c *Context) { c.Get(key) }\n");
    for name in ["Context.Get", "Context::Get", "(*Context).Get", "Context.Get(a.b)", "Context::Get::<T>()"] {
        let listed = scratch.nearmiss(&["refs", name]).run().stdout;
        let places: Vec<_> = listed.lines().map(|line| line[..6].as_bstr()).collect();
        assert_eq!(places, ["z.go:3", "a.go:3", "CHANGE"], "{name}");
    }
}

#[test]
fn a_subfolder_takes_paths_as_they_are_printed_there_and_absolute_ones() {
    let scratch = project();
    assert_eq!(run(&scratch, "addPod").status, 0);
    let folder = scratch.tree().join("pkg");
    for path in ["./cache.go", "pkg/cache.go:3", &folder.join("cache.go").display().to_string()] {
        let ran = scratch.nearmiss(&["--json", "addPod", &format!("path:{path}")]).current_dir(&folder).run();
        assert_eq!(paths(&ran), ["cache.go"], "{path}");
    }
}
