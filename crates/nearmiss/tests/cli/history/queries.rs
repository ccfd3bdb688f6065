//! The query language of `type:commit` and `type:diff`, and how their answers are printed.

use bstr::ByteSlice;
use serde_json::json;

use super::{Checkout, json_of, subjects};
use crate::scratch::Run;

#[test]
fn texts_and_filters_select_commits() {
    let checkout = Checkout::with_payments();
    for (query, expected) in [
        ("type:diff retry_declined", "Stop Add Retry"),
        ("type:diff \"retry_declined\"", "Stop Retry"),
        ("type:diff retry_declined case:yes", "Stop Retry"),
        ("type:diff \"RETRY_declined\" case:no", "Stop Retry"),
        ("type:diff retry_delcined", "Stop Add Retry"),
        ("type:diff retry_delcined~0", ""),
        ("type:diff retry declined", "Stop Add Retry"),
        ("type:diff declined", "Stop Add Retry"),
        ("type:diff def  charge()", "Retry"),
        ("type:diff charge retry_declined", "Retry"),
        ("type:diff /^retry\\w+\\(/", "Add"),
        ("type:diff /charge\\(\\):\\s+retry/", ""),
        ("type:diff retry_declined lang:python", "Stop Retry"),
        ("type:diff retry_declined -lang:python", "Add"),
        ("type:diff retry_declined path:web/", "Add"),
        ("type:diff retry_declined file:^pay\\.py$", "Retry"),
        ("type:diff retry_declined path:./billing.py", "Stop"),
        ("type:diff retry_declined -charge", "Stop Add"),
        ("type:diff retry_declined message:leak", "Stop"),
        ("type:diff retry_declined -message:leak", "Add Retry"),
        ("type:diff chrage OR Client", "Add Retry"),
        ("type:diff author:bob", "Stop Add"),
        ("type:diff leak", ""),
        ("type:commit", "Stop Move Add Retry"),
        ("type:commit retry", "Retry Stop"),
        ("type:commit memroy", "Stop"),
        ("type:commit leak memory", "Stop"),
        ("type:commit banks random", "Retry"),
        ("type:commit charge", ""),
        ("type:commit path:billing.py", "Stop Move"),
        ("type:commit -the", "Stop Retry"),
        ("type:commit author:\"ada lovelace\"", "Move Retry"),
        ("type:commit -author:ada@", "Stop Add"),
        ("type:commit author:bob author:ada", "Stop Move Add Retry"),
        ("type:commit after:2024-03-03", "Stop Move"),
        ("type:commit before:2024-03-03", "Add Retry"),
        ("type:commit after:2024-03 before:2024-04", "Stop Move Add Retry"),
        ("type:commit after:2 weeks ago", ""),
        ("type:commit before:yesterday web", "Add"),
        ("type:commit repo:tree web", "Add"),
        ("type:commit -repo:tree web", ""),
    ] {
        assert_eq!(checkout.subjects(query).join(" "), expected, "{query}");
    }
    checkout.search("type:commit before:soon").assert_fails_with("2 weeks ago");
    checkout.search("type:diff /(/").assert_fails_with("bad regex");
    checkout.search("type:diff sym:charge").assert_fails_with("history has no definitions");
    assert!(checkout.search("type:commit author:lovelcae").stderr.contains_str("author:\"Ada Lovelace\"?"));
    let unquoted = ["search", "--json", "type:commit", "author:Bob Stone", "before:2 weeks ago"];
    assert_eq!(subjects(&json_of(&mut checkout.scratch.nearmiss(&unquoted))), ["Stop", "Add"]);
}

#[test]
fn an_answer_has_the_lines_the_corrections_and_pages() {
    let checkout = Checkout::with_payments();
    let answer = checkout.json("type:diff retry_delcined lang:python");
    assert_eq!(
        answer["corrections"],
        json!([{"typed": "retry_delcined", "found": "retry_declined", "edits": 1}])
    );
    assert_eq!(
        (&answer["total_commits"], &answer["total_files"], &answer["hits"]),
        (&json!(2), &json!(0), &json!([]))
    );
    let newest = &answer["commits"][0];
    assert_eq!(newest["id"], checkout.git(&["rev-parse", "HEAD"]));
    assert_eq!((&newest["date"], &newest["match"]), (&json!("2024-03-04T12:00:00+00:00"), &json!("typo")));
    assert_eq!(
        newest["changes"][0]["lines"],
        json!([{"is_added": false, "line": 2, "text": "    retry_declined()", "matches": [{"start": 4, "end": 18}]}])
    );
    assert!(checkout.json("retry_declined").get("commits").is_none());

    let page = |offset| {
        json_of(&mut checkout.scratch.nearmiss(&["search", "--json", "--limit=3", offset, "type:commit"]))
    };
    let (first, last) = (page("--offset=0"), page("--offset=3"));
    assert_eq!([subjects(&first), subjects(&last)].concat(), ["Stop", "Move", "Add", "Retry"]);
    assert_eq!((&first["has_more"], &last["has_more"]), (&json!(true), &json!(false)));
    assert_eq!(checkout.search("type:diff nothing_like_it").status, 1);
}

#[test]
fn commit_text_is_printed_as_text() {
    let checkout = Checkout::new();
    checkout.commit_as("Eve\x1b[2Jlyn", "Moor \x1b]2;driven\x07", &[("a\x1b.txt", "one\nmoor \x1b[31m\n")]);
    let id = checkout.git(&["rev-parse", "--short=10", "HEAD"]);
    let expected =
        format!("{id}  2024-03-01  Eve␛[2Jlyn\n  Moor ␛]2;driven␇\n  a␛.txt  added\n    2 + moor ␛[31m\n");
    assert_eq!(checkout.search("type:diff moor").stdout, expected);
    let for_editors = checkout.scratch.nearmiss(&["search", "--vimgrep", "type:diff moor"]).run();
    assert_eq!(for_editors.stdout, format!("a␛.txt:2:1:{id} +moor ␛[31m\n"));
}

#[test]
fn a_diff_that_is_too_large_is_named() {
    let checkout = Checkout::new();
    checkout.commit("Dump", &[("dump.sql", &"moor ".repeat(7 << 20)), ("note", "moor\n")]);
    checkout.search("type:diff moor").assert_fails_with("tree/dump.sql in");
    assert_eq!(checkout.subjects("type:diff moor"), ["Dump"]);
    assert_eq!(checkout.search("type:diff moor -path:dump.sql").status, 0);
    assert_eq!(checkout.search("type:commit dump").status, 0);
}
