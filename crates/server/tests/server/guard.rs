use std::time::Duration;

use nearmiss_testkit::wait_until;

use crate::site::Site;

#[test]
fn names_a_bad_parameter() {
    let site = Site::new();
    let cases = [
        ("search?q=a&limit=many", "limit"),
        ("search?q=a&limit=1001", "limit"),
        ("search?q=a&offset=-1", "offset"),
        ("search?q=a&offset=18446744073709551615", "offset"),
        ("search?q=a&explain=maybe", "explain"),
        ("search?query=a", "query"),
        ("search?q=a&q=b", "`q`"),
        ("grep?q=a&case=upper", "case"),
        ("grep?q=a&context=101", "context"),
        ("file?repo=tools", "path"),
        ("file?repo=tools&path=long.txt&start=3&end=2", "end"),
        ("definitions", "name"),
    ];
    for (route, name) in cases {
        site.assert_refuses(route, 400, "bad_parameter", name);
    }
    site.assert_refuses("search", 400, "bad_query", "empty");
    for route in [
        "search?q",
        "suggest?q",
        "paths?q",
        "grep?q",
        "definitions?name",
        "references?name",
        "implementations?name",
    ] {
        site.assert_refuses(&format!("{route}={}", "a".repeat(17_000)), 400, "bad_query", "limit");
    }
    site.assert_refuses("serach", 404, "not_found", "openapi.json");
    assert!(site.send("POST", "api/v1/search", &[], "").body().contains("method_not_allowed"));
}

#[test]
fn refuses_foreign_hosts() {
    let site = Site::with(|settings| settings.allowed_hosts = vec!["code.example".to_owned()]);
    let status = |host| site.send("GET", "api/v1/sources", &[("host", host)], "").status();
    for host in ["localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:9", "Code.Example:443"] {
        assert_eq!(status(host), 200, "{host}");
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1"] {
        assert_eq!(status(host), 403, "{host}");
    }
}

#[test]
fn keeps_indexed_text_inert_and_paths_inside() {
    let site = Site::new();
    let raw = site.fetch("api/v1/raw?repo=org/kube&path=pkg/scheduler.md");
    assert_eq!(raw.body(), "<script>alert(1)</script>\n");
    assert_eq!(raw.headers()["content-type"], "text/plain; charset=utf-8");
    assert_eq!(raw.headers()["x-content-type-options"], "nosniff");
    assert!(raw.headers()["content-security-policy"].to_str().unwrap().contains("sandbox"));

    let outside = site.folder.path().join("kube.git/HEAD");
    for path in ["../kube.git/HEAD", outside.to_str().unwrap(), ".private/key"] {
        site.assert_refuses(&format!("raw?repo=tools&path={path}"), 404, "not_found", "");
    }
    assert_eq!(site.fetch("assets/../../../Cargo.toml").status(), 404);
    assert_eq!(site.fetch("../../Cargo.toml").body(), site.fetch("").body());
}

#[test]
fn serves_the_page_under_a_prefix() {
    let site = Site::with(|settings| settings.path_prefix = "/code".to_owned());
    assert!(site.server.url().ends_with("/code/"));
    let page = site.fetch("some/page.go?q=x");
    assert!(page.body().contains(r#"<base href="/code/""#));
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("script-src 'self';") && !policy.contains("unsafe"));
    let tag = page.headers()["etag"].to_str().unwrap();
    assert_eq!(site.send("GET", "", &[("if-none-match", tag)], "").status(), 304);
    assert!(
        site.fetch("opensearch.xml").body().contains(&format!("{}?q={{searchTerms}}", site.server.url()))
    );
    let stripped = site.server.url().replace("/code/", "/healthz");
    assert_eq!(ureq::get(stripped).call().unwrap().body_mut().read_to_string().unwrap(), "ok\n");
}

#[test]
fn describes_its_routes_and_counts_requests() {
    let site = Site::new();
    let description = site.get("openapi.json");
    for reference in description.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name}");
    }
    assert_eq!(description["paths"]["/api/v1/search"]["get"]["parameters"][0]["name"], "q");
    site.get("search?q=confidential");
    let metrics = site.fetch("metrics").into_body();
    assert!(
        metrics.contains(r#"nearmiss_http_requests_total{route="/api/v1/search",status="200"} 1"#),
        "{metrics}"
    );
    assert!(!metrics.contains("confidential"));
}

#[test]
fn gauges_show_a_sync_without_another_request() {
    let site = Site::start(crate::site::sources, |_| {});
    let gauge = |name: &str| -> u64 {
        let (metrics, start) = (site.fetch("metrics").into_body(), format!("nearmiss_{name} "));
        metrics.lines().find_map(|line| line.strip_prefix(&start)).unwrap().parse().unwrap()
    };
    let names =
        ["index_generation", "index_bytes", "last_sync_timestamp_seconds", "oldest_sync_timestamp_seconds"];
    wait_until(|| names.into_iter().all(|name| gauge(name) > 0));
}

#[test]
fn says_when_time_ran_out() {
    let site = Site::start(crate::site::sources, |settings| settings.time_limit = Duration::ZERO);
    wait_until(|| site.get("sources")["complete"] == true);
    let found = site.get("search?q=addPod");
    assert!(found["complete"] == false && found["warnings"][0].as_str().unwrap().contains("time"), "{found}");
    assert!(site.fetch("api/v1/grep?q=addPod").body().contains(r#""complete":false"#));
}
