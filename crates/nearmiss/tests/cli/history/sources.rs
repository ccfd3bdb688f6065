//! Git sources that ask for history.

use std::fs;

use bstr::ByteSlice;
use nearmiss_index::{Directory, Snapshot};
use nearmiss_testkit::Edit::Write;
use nearmiss_testkit::{BareRepository, Flavour, Listed, MockHost};
use serde_json::Value;

use super::{Checkout, json_of};
use crate::scratch::{Ran, Run, Scratch};

/// An index in a scratch folder's home.
struct Stored<'a>(&'a Scratch);

impl Stored<'_> {
    fn run(&self, args: &[&str]) -> Ran {
        self.0.nearmiss(&[&["--index", "../home/index"], args].concat()).run()
    }

    #[track_caller]
    fn succeed(&self, args: &[&str]) {
        let ran = self.run(args);
        assert_eq!(ran.status, 0, "{ran:?}");
    }

    #[track_caller]
    fn ids(&self, query: &str) -> Vec<String> {
        let answer: Value =
            json_of(&mut self.0.nearmiss(&["--index", "../home/index", "search", "--json", query]));
        assert_eq!(answer["complete"], true, "{answer}");
        answer["commits"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Whether any segment of history holds the text, live or dead.
    fn holds(&self, text: &str) -> bool {
        let snapshot = Snapshot::open(&Directory::new(self.0.home().join("index"))).unwrap();
        let mut segments = snapshot.history().parts().map(|part| &part.segment);
        segments.any(|it| (0..it.blob_count()).any(|blob| it.text(blob).unwrap().contains_str(text)))
    }
}

#[test]
fn a_host_s_history_is_fetched_follows_force_pushes_and_goes_when_turned_off() {
    let (scratch, host) = (Scratch::new(), MockHost::start(Flavour::Gitea));
    let (index, app) = (Stored(&scratch), host.add(Listed::new(1, "app")));
    let first = app.commit("main", &[Write("a.c", "old_moor();\n")]);
    app.commit("main", &[Write("a.c", "draft();\n")]);
    index.succeed(&["add", &host.selector()]);
    // The shallow clone's only commit is rewritten before history is asked for.
    let second = app.commit_onto("main", Some(&first), &[Write("a.c", "quay();\n")]);
    index.run(&["search", "type:diff old_moor"]).assert_fails_with("--history");

    index.succeed(&["add", &host.selector(), "--history"]);
    assert_eq!(index.ids("type:diff old_moor"), [&*second, &first]);
    assert_eq!(index.run(&["grep", "old_moor"]).status, 1);
    assert!(
        index.run(&["search", "--json", "type:diff quay"]).stdout.contains_str(format!("/commit/{second}"))
    );

    let rewritten = app.commit_onto("main", Some(&first), &[Write("a.c", "berth();\n")]);
    let side = app.commit_onto("side", Some(&rewritten), &[Write("b.c", "berth();\n")]);
    index.succeed(&["add", &host.selector(), "--branch", "side"]);
    assert_eq!(index.ids("type:diff old_moor"), [&*rewritten, &first]);
    assert!(index.ids("type:diff quay rev:*").is_empty());
    assert_eq!(index.ids("type:diff berth"), [&*rewritten]);
    assert_eq!(index.ids("type:diff berth rev:side"), [&*side, &rewritten]);

    host.state().repositories[0].name = "shop".to_owned();
    index.succeed(&["sync"]);
    assert_eq!(index.ids("type:diff berth repo:shop"), [&*rewritten]);
    index.succeed(&["compact"]);
    index.succeed(&["verify"]);
    assert!(index.holds("old_moor") && !index.holds("quay"));

    index.succeed(&["add", &host.selector(), "--reset"]);
    index.run(&["search", "type:diff berth"]).assert_fails_with("no history is indexed for acme/shop");
    assert!(!index.holds("old_moor"));
    assert_eq!(fs::read_dir(scratch.home().join("index/clones")).unwrap().count(), 0);
}

#[test]
fn a_configuration_asks_for_history_and_a_removed_source_leaves_none() {
    let checkout = Checkout::with_payments();
    let (scratch, index) = (&checkout.scratch, Stored(&checkout.scratch));
    let [other, empty] = ["other", "empty"].map(|name| BareRepository::create(scratch.home().join(name)));
    let moored = other.commit("main", &[Write("a.c", "moor();\n")]);
    let sources = [
        (checkout.url(), true),
        (other.file_url(), true),
        (empty.file_url(), true),
        ("../tree/web".into(), false),
    ];
    let table = |(url, history): &(String, bool)| {
        format!("[[source]]\nlocation = {url:?}\n{}", if *history { "history = true\n" } else { "" })
    };
    fs::write(scratch.home().join("nearmiss.toml"), sources.iter().map(table).collect::<String>()).unwrap();
    index.succeed(&["--config", "../home/nearmiss.toml", "sync"]);

    let found = index.run(&["search", "type:diff moor"]);
    assert!(found.status == 0 && found.stderr.contains_str("no history is indexed for web;"), "{found:?}");
    assert!(index.run(&["search", "type:commit repo:empty"]).stderr.contains_str("empty has no commits yet"));
    index.run(&["add", "web", "--history"]).assert_fails_with("file:///");
    index.succeed(&["remove", "tree"]);
    assert_eq!(index.ids("type:commit"), [moored]);
    assert!(index.holds("moor") && !index.holds("retry_declined"));
}

#[test]
fn damaged_history_spares_the_files_and_is_mended() {
    let checkout = Checkout::with_payments();
    let index = Stored(&checkout.scratch);
    index.succeed(&["add", &checkout.url(), "--history"]);
    let (expected, root) = (index.ids("type:diff retry_declined"), checkout.scratch.home().join("index"));
    for kind in ["segment", "table"] {
        let snapshot = Snapshot::open(&Directory::new(&root)).unwrap();
        let shard = &snapshot.history().shards()[0];
        let id = if kind == "table" { shard.table_id } else { shard.parts[0].id() };
        fs::remove_file(root.join(format!("data/{id}.{kind}"))).unwrap();
        index.succeed(&["search", "charge"]);
        index.run(&["search", "type:diff retry_declined"]).assert_fails_with("partial");
        assert_eq!(index.run(&["verify"]).status, 2);
        index.succeed(&["verify", "--repair"]);
        assert_eq!(index.ids("type:diff retry_declined"), expected);
    }
}

#[test]
fn a_shallow_remote_is_partial_until_it_is_whole() {
    let (scratch, host) = (Scratch::new(), MockHost::start(Flavour::Gitea));
    let (index, app) = (Stored(&scratch), host.add(Listed::new(1, "app")));
    let first = app.commit("main", &[Write("a.c", "moor();\n")]);
    let second = app.commit("main", &[Write("a.c", "quay();\n")]);
    fs::write(app.path.join("shallow"), format!("{second}\n")).unwrap();
    index.succeed(&["add", &host.clone_url("app"), "--history"]);
    index.succeed(&["sync"]);
    index.run(&["search", "type:diff moor"]).assert_fails_with("app is a shallow clone");
    fs::remove_file(app.path.join("shallow")).unwrap();
    index.succeed(&["sync"]);
    assert_eq!(index.ids("type:diff moor"), [second, first]);
}
