//! History stays under its repository's permissions.

use std::path::Path;

use nearmiss_engine::Rights;
use nearmiss_server::access::Scope;
use nearmiss_sources::catalog::Origin;
use nearmiss_testkit::{BareRepository, Edit, wait_until};
use serde_json::json;

use crate::site::{Site, source};

/// Repositories with history. Each once had the name `moor_NAME`.
fn with_history(folder: &Path, names: &[&str]) -> Vec<(String, Origin)> {
    let repository = |name: &&str| {
        let repository = BareRepository::create(folder.join(name));
        repository.commit("main", &[Edit::Write("a.c", &format!("moor_{name}();\nshared();\n"))]);
        repository.commit("main", &[Edit::Write("a.c", "shared();\n")]);
        let (name, mut origin) = source(name, &repository.file_url());
        if let Origin::Git(git) = &mut origin {
            git.history = true;
        }
        (name, origin)
    };
    names.iter().map(repository).collect()
}

#[test]
fn a_hidden_history_changes_no_answer() {
    let hiding = Site::configured(|folder| with_history(folder, &["open", "oven"]), "", |_| {});
    let lacking = Site::start(|folder| with_history(folder, &["open"]), |_| {}).indexed();
    for site in [&hiding, &lacking] {
        wait_until(|| site.get("search?q=type:commit")["complete"] == true);
    }
    assert_eq!(hiding.get("search?q=type:diff+moor_oven")["commits"][0]["match"], "exact");
    let hidden_id = hiding.get("log?repo=oven&path=a.c")["commits"][0]["id"].as_str().unwrap().to_owned();
    let guest = hiding.bearer("guest", Scope::Repositories(Rights::matching(["open"])));
    for route in [
        "search?q=type:commit",
        "search?q=type:commit+repo:oven",
        "search?q=type:commit+author:tset",
        "search?q=type:diff+shared",
        "search?q=type:diff+/moor_.*/",
        "search?q=type:diff+moor_oven",
        "search?q=type:diff+moor_ovne",
        "blame?repo=oven&path=a.c",
        "blame?repo=open&path=a.c",
        "log?repo=oven&path=a.c",
        &format!("commit?repo=oven&id={hidden_id}"),
        &format!("commit?repo=open&id={hidden_id}"),
    ] {
        let target = format!("api/v1/{route}");
        let (hidden, absent) =
            (hiding.send("GET", &target, &[("authorization", &guest)], ""), lacking.fetch(&target));
        assert_eq!((hidden.status(), hidden.body()), (absent.status(), absent.body()), "{route}");
    }

    let call = json!({"name": "search", "arguments": {"query": "type:diff moor_oven"}});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).to_string();
    let accept = ("accept", "application/json, text/event-stream");
    let headers = [("content-type", "application/json"), accept, ("authorization", &guest)];
    let reply = hiding.send("POST", "mcp", &headers, &body).into_body();
    for expected in ["Found 2 commits.", "moor_oven -> moor_open", "-1: moor_open();", "+1: moor_open();"] {
        assert!(reply.contains(expected), "{expected}: {reply}");
    }
}
