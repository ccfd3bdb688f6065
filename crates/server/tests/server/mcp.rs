//! Who may ask at `/mcp`, and what they see. The tools are tested with the official client.

use nearmiss_server::access::Scope;
use nearmiss_sources::rights::Rights;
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
        ("read_file", json!({"path": "tools/queue.py"})),
        ("read_file", json!({"path": "queue.py", "repo": "tools"})),
        ("read_file", json!({"path": "org/kube/queue.py"})),
        ("find_definition", json!({"name": "Queu"})),
        ("find_references", json!({"name": "addPod"})),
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
