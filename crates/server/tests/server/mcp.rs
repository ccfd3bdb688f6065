//! Who may ask at `/mcp`, and what they see. The tools are tested with the official client.

use nearmiss_engine::Rights;
use nearmiss_server::access::Scope;
use serde_json::{Value, json};
use ureq::http::Response;

use crate::site::{Site, sources};

fn call(site: &Site, tool: &str, arguments: &Value, headers: &[(&str, &str)]) -> Response<String> {
    let call = json!({"name": tool, "arguments": arguments});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call});
    let usual = [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
    site.send("POST", "mcp", &[&usual, headers].concat(), &body.to_string())
}

#[test]
fn refuses_web_pages_and_foreign_hosts() {
    let site = Site::with(|settings| settings.allowed_hosts = vec!["code.example".to_owned()]);
    let status = |header| call(&site, "list_repos", &json!({}), &[header]).status();
    assert_eq!(status(("host", "code.example")), 200);
    assert_eq!(status(("host", "other.example")), 403);
    assert_eq!(status(("origin", "https://other.example")), 403);
    assert_eq!(status(("origin", "null")), 403);
}

#[test]
fn a_hidden_source_changes_no_reply() {
    let hiding = Site::seeing("org/*");
    let staff = hiding.bearer("staff", Scope::Repositories(Rights::Everything));
    let lacking = Site::start(|folder| sources(folder)[..1].to_vec(), |_| {}).indexed();
    let calls = [
        ("search", json!({"query": "secretHandshak"})),
        ("grep", json!({"query": "addPod"})),
        ("grep", json!({"query": "addPod", "repo": "toosl"})),
        ("grep", json!({"query": "addPod", "path": "tools/queeu.py"})),
        ("read_file", json!({"path": "tools/queue.py"})),
        ("read_file", json!({"path": "queue.py", "repo": "tools"})),
        ("read_file", json!({"path": "org/kube/queue.py"})),
        ("find_definition", json!({"name": "Queu"})),
        ("find_references", json!({"name": "addPod", "offset": 1})),
        ("find_references", json!({"name": "tools/queue.py:2"})),
        ("outline", json!({"path": "tools/queue.py"})),
        ("list_repos", json!({"query": "tools"})),
    ];
    for (tool, arguments) in &calls {
        let [hidden, absent] = [&hiding, &lacking].map(|site| call(site, tool, arguments, &[]).into_body());
        assert_eq!(hidden, absent, "{tool} {arguments}");
        let shown = call(&hiding, tool, arguments, &[("authorization", &staff)]).into_body();
        assert!(shown != hidden && shown.contains("tools"), "{shown}");
    }
}

#[test]
fn reads_another_branch() {
    let site = Site::new();
    let read = |rev| call(&site, "read_file", &json!({"path": "org/kube/pkg/next.go:3", "rev": rev}), &[]);
    assert!(read("next").body().contains("3: func evictPod"));
    assert!(read("gone").body().contains("leave out rev"));
}

/// The reply's text, and whether it is an error.
fn answer(site: &Site, tool: &str, arguments: Value) -> (String, bool) {
    let reply: Value = serde_json::from_str(call(site, tool, &arguments, &[]).body()).unwrap();
    (reply["result"]["content"][0]["text"].as_str().unwrap().to_owned(), reply["result"]["isError"] == true)
}

#[test]
fn every_tool_takes_a_path_however_it_is_written() {
    let site = Site::new();
    let mut paths = ["tools/queue.py", "tools/queue.py:2", r"tools\queue.py:2:9"].map(String::from).to_vec();
    paths.push(format!("{}/tools/queue.py", site.folder.path().display()));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("tools", site.folder.path().join("link")).unwrap();
        paths.push(format!("{}/link/queue.py:2", site.folder.path().display()));
    }
    for path in paths {
        for (tool, arguments) in [
            ("search", json!({"query": format!("addPod path:{path}")})),
            ("grep", json!({"query": "addPod", "path": path})),
            ("read_file", json!({"path": path})),
            ("find_definition", json!({"name": "addPod", "path": path})),
            ("find_references", json!({"name": "secretHandshake", "path": path})),
            ("outline", json!({"path": path})),
        ] {
            let (text, is_error) = answer(&site, tool, arguments);
            let first = text.lines().find(|line| line.starts_with("tools/") || line.starts_with("org/"));
            assert!(
                !is_error && first.is_some_and(|it| it.starts_with("tools/queue.py:")),
                "{tool} {path}: {text}"
            );
            assert!(!text.contains("Note:"), "{tool} {path}: {text}");
        }
    }
    let (listed, _) = answer(&site, "read_file", json!({"repo": "org/kube", "path": r".\pkg\"}));
    assert!(listed.starts_with("org/kube/pkg is a folder"), "{listed}");
}

#[test]
fn numbers_and_switches_are_taken_as_agents_send_them() {
    let site = Site::new();
    let plain = json!({"query": "4000", "context": 1, "literal": true, "word": false, "max_chars": 2000});
    let odd = json!({"query": 4000, "context": "1", "literal": "True", "word": 0, "max_chars": 2000.0, "offset": ""});
    let expected = answer(&site, "grep", plain);
    assert!(expected.0.contains("3999- line 3999"), "{expected:?}");
    assert_eq!(answer(&site, "grep", odd), expected);
    let (refusal, is_error) = answer(&site, "search", json!({"query": "addPod", "limit": 2.5}));
    assert!(is_error && refusal.starts_with("limit: "), "{refusal}");
}

#[test]
fn a_filter_that_selects_no_file_is_an_error_with_a_suggestion() {
    let site = Site::new();
    for (tool, arguments, meant) in [
        ("grep", json!({"query": "addPod", "repo": "toosl"}), "repo:tools"),
        ("grep", json!({"query": "addPod", "path": "org/kube/pkg/schedular"}), "path:org/kube/pkg/scheduler"),
        ("grep", json!({"query": "addPod", "rev": "nxet"}), "rev:next"),
        ("grep", json!({"query": "addPod", "lang": "pyhton"}), "python"),
        ("search", json!({"query": "addPod repo:kube@nxet"}), "repo:kube@next"),
        ("read_file", json!({"path": "queue.py", "repo": "toosl"}), "tools"),
        ("find_references", json!({"name": "addPod", "repo": "kube"}), "org/kube"),
        ("find_definition", json!({"name": "addPod", "repo": "org/kube", "rev": "nxet"}), "next"),
    ] {
        let (text, is_error) = answer(&site, tool, arguments);
        assert!(is_error && text.contains(&format!("did you mean {meant}?")), "{tool}: {text}");
    }
    let (text, is_error) =
        answer(&site, "grep", json!({"query": "absentWord", "path": "pkg/next.go", "rev": "next"}));
    assert!(!is_error && text.starts_with("No line matches"), "{text}");
}
