//! The tool `history`.

use serde_json::json;

use super::{Agent, canonical, commit};
use crate::scratch::Scratch;

fn shop() -> (Scratch, Agent) {
    let scratch = Scratch::new();
    scratch.write("pay ments/card.py", "def charge():\n    retry_declined()\n");
    commit(&scratch, "Charge cards");
    scratch.write("pay ments/card.py", "def charge():\n    give_up()\n");
    commit(&scratch, "Stop retrying\n\nIt charged customers twice.");
    scratch.write("notes.txt", "hello\n");
    commit(&scratch, "Add notes");
    let agent = Agent::in_tree(&scratch);
    (scratch, agent)
}

fn subjects(reply: &str) -> Vec<&str> {
    reply.lines().filter_map(|line| line.split_once(" 2024-03-01 Ada: ")?.1.split(" (").next()).collect()
}

#[test]
fn finds_commits_by_a_name_by_words_and_by_path() {
    let (scratch, mut agent) = shop();
    let (both, file) =
        (&["Stop retrying", "Charge cards"][..], canonical(scratch.tree().join("pay ments/card.py")));
    for (arguments, expected) in [
        (json!({}), &["Add notes", "Stop retrying", "Charge cards"][..]),
        (json!({"query": "retryDeclind"}), both),
        (json!({"query": "customers"}), &["Stop retrying"]),
        (json!({"query": "charged twice author:ada"}), &["Stop retrying"]),
        (json!({"query": "hello", "path": "pay ments"}), &[]),
        (json!({"path": "pay ments/card.py"}), both),
        (json!({"path": file}), both),
        (json!({"path": "pay ments"}), both),
    ] {
        assert_eq!(subjects(&agent.body("history", arguments.clone())), expected, "{arguments}");
    }
    let found = agent.body("history", json!({"query": "retry_declined"}));
    assert!(found.contains("Stop retrying\n  pay ments/card.py\n  -2: retry_declined()\n"), "{found}");
    for arguments in [json!({"path": "absent.py"}), json!({"query": "charge path:absent.py"})] {
        assert!(agent.refusal("history", arguments).contains("absent.py"));
    }
    assert!(agent.refusal("history", json!({"commit": "HEAD"})).contains("give a hash"));
}

#[test]
fn blames_lines_and_shows_the_commit() {
    let (scratch, mut agent) = shop();
    scratch.write("pay ments/card.py", "def charge():\n    give_up()\n    log()\n");
    let blame = agent.body("history", json!({"path": "pay ments/card.py:2-3"}));
    assert!(subjects(&blame) == ["Stop retrying"] && blame.ends_with("\n3: not committed"), "{blame}");
    let id = blame.lines().find_map(|line| line.strip_prefix("2: ")?.split(' ').next()).unwrap();
    let shown = agent.body("history", json!({"commit": id}));
    assert_eq!(agent.body("history", json!({"query": id})), shown);
    let expected =
        "\n  It charged customers twice.\npay ments/card.py (modified)\n-2: retry_declined()\n+2: give_up()";
    assert!(shown.ends_with(expected), "{shown}");
}

#[test]
fn a_folder_without_history_says_so() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "a\n");
    assert!(Agent::in_tree(&scratch).refusal("history", json!({"query": "a"})).contains("git"));
}
