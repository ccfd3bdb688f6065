use crate::site::{Site, sources};

#[test]
fn a_hidden_source_changes_no_answer() {
    let hiding = Site::seeing("org/*");
    let lacking = Site::start(|folder| sources(folder)[..1].to_vec(), |_| {}).indexed();
    let routes = [
        "search?q=secretHandshak",
        "suggest?q=secretH",
        "suggest?q=sercetHandshake",
        "suggest?q=repo:",
        "suggest?q=lang:",
        "examples",
        "grep?q=addPod",
        "paths?q=e",
        "definitions?name=addPod",
        "definitions?name=Queu",
        "definitions?name=addPod&repo=tools",
        "references?name=addPod",
        "references?name=secretHandshak",
        "tree?repo=tools",
        "file?repo=tools&path=queue.py",
        "raw?repo=tools&path=queue.py",
        "symbols?repo=tools&path=queue.py",
        "revisions?repo=tools",
        "left-out?repo=tools",
    ];
    for route in routes {
        let [hidden, absent] = [&hiding, &lacking].map(|site| site.fetch(&format!("api/v1/{route}")));
        assert_eq!((hidden.status(), hidden.body()), (absent.status(), absent.body()), "{route}");
    }
    assert!(!hiding.get("sources").to_string().contains("tools"));

    // A new route must be added above.
    for path in hiding.get("openapi.json")["paths"].as_object().unwrap().keys() {
        let name = path.strip_prefix("/api/v1/").unwrap();
        let is_tried = routes.iter().any(|route| route.split('?').next() == Some(name));
        assert!(is_tried || ["sources", "webhook"].contains(&name), "{path}");
    }
}
