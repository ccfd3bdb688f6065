//! Tokens, the proxy's header, sessions and the audit log.

use std::fs;
use std::time::Duration;

use nearmiss_engine::Rights;
use nearmiss_server::Served;
use nearmiss_server::access::{AuditLog, Ledger, Scope};
use nearmiss_testkit::wait_until;
use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::Response;

use crate::site::{Site, sources};

const GRANTS: &str = r#"
[permissions.groups]
toolmakers = ["Maker@example.com"]
[[permissions.grant]]
groups = ["toolmakers"]
repos = ["tools"]
[[permissions.grant]]
users = ["Kube@example.com"]
groups = ["cloud"]
repos = ["org/*"]
"#;
pub const OWN_PAGE: (&str, &str) = ("x-requested-with", "test");

/// The cookie of this name that a reply sets, as a browser would send it back.
pub fn cookie_in(reply: &Response<String>, name: &str) -> Option<String> {
    let lines = reply.headers().get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    lines.filter_map(|line| line.split(';').next()).find(|pair| pair.contains(name)).map(str::to_owned)
}

fn behind(proxy: &str) -> String {
    format!(
        "[login.proxy]\naddresses = [{proxy:?}]\nuser_header = 'X-User'\ngroups_header = 'X-Groups'\n{GRANTS}"
    )
}

#[test]
fn a_token_sees_its_scope_until_it_is_revoked_or_expires() {
    let site = Site::configured(sources, GRANTS, |_| {});
    let seen = |bearer: &str| site.seen_by(&[("authorization", bearer)]);
    let scoped = site.bearer("scoped", Scope::Repositories(Rights::matching(["tool?"])));
    let of_user = site.bearer("laptop", Scope::User("KUBE@example.com".into()));
    let monitor = site.bearer("monitor", Scope::Metrics);
    assert_eq!([&scoped, &of_user, &monitor].map(|bearer| seen(bearer)), ["tools", "org/kube", ""]);
    let metrics = |bearer: &String| site.send("GET", "metrics", &[("authorization", bearer)], "");
    assert_eq!([&scoped, &monitor].map(|bearer| metrics(bearer).status()), [403, 200]);
    assert!(!metrics(&monitor).body().contains("kube"));

    let token = scoped.strip_prefix("Bearer ").unwrap();
    let basic = data_encoding::BASE64.encode(format!("anybody:{token}").as_bytes());
    assert_eq!([seen(&format!("Basic {basic}")), seen(&format!("bearer  {token}"))], ["tools", "tools"]);
    let stored = fs::read_to_string(site.folder.path().join("index/access/ledger.json")).unwrap();
    assert!(!stored.contains(&token[4..]));
    for wrong in ["Bearer", "Bearer nmt_", "Basic !", token, &scoped[..scoped.len() - 1]] {
        assert_eq!(seen(wrong), "401", "{wrong}");
    }

    Ledger::revoke_token(&site.store(), "scoped").unwrap();
    let brief = Ledger::create_token(&site.store(), "brief", Scope::Metrics, Some(Duration::from_secs(1)));
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!([seen(&scoped), seen(&format!("Bearer {}", brief.unwrap()))], ["401", "401"]);

    fs::write(site.folder.path().join("index/access/ledger.json"), "{").unwrap();
    wait_until(|| seen(&of_user) == "503");
}

#[test]
fn tokens_that_are_made_at_once_are_all_kept() {
    let site = &Site::seeing("*");
    std::thread::scope(|scope| {
        (0..8).for_each(|number| drop(scope.spawn(move || site.bearer(&number.to_string(), Scope::Metrics))));
    });
    assert_eq!(Ledger::read(&site.store()).unwrap().tokens.len(), 9);
}

#[test]
fn only_a_named_proxy_may_say_who_is_asking() {
    let site = Site::configured(sources, &behind("127.0.0.0/8"), |_| {});
    let cases: [(&[_], _); 8] = [
        (&[("x-user", "kube@EXAMPLE.com")], "org/kube"),
        (&[("x-user", "maker@example.com"), ("x-groups", "other, cloud")], "org/kube tools"),
        (&[("x-user", "maker@example.com"), ("authorization", "Bearer the.proxy's.own")], "tools"),
        (&[("x-user", "stranger")], ""),
        (&[("x-user", "stranger"), ("x-groups", "cloud"), ("x-groups", "other")], ""),
        (&[("x-user", "kube@example.com"), ("x-user", "stranger")], "401"),
        (&[("x-user", ""), ("x-groups", "cloud")], "401"),
        (&[], "401"),
    ];
    for (headers, seen) in cases {
        assert_eq!(site.seen_by(headers), seen, "{headers:?}");
    }
    let site = Site::configured(sources, &behind("127.0.0.2"), |_| {});
    assert_eq!(site.seen_by(&[("x-user", "kube@example.com"), ("x-forwarded-for", "127.0.0.2")]), "401");
}

#[test]
fn a_session_holds_and_ends_on_every_server_with_the_key() {
    let keys = TempDir::new().unwrap();
    fs::write(keys.path().join("key"), "k".repeat(32)).unwrap();
    let with_key = format!("[login]\nsession_key_file = {:?}", keys.path().join("key"));
    let first = Site::configured(sources, &with_key, |_| {});
    let beside_first = |file| {
        let directory = nearmiss_index::Directory::new(first.folder.path().join("index"));
        let served = Served::Index { directory, poll_interval: None, declared: None };
        Site::logging_in(|_| Vec::new(), file, |settings| settings.served = served)
    };
    let (second, keyless) = (beside_first(&with_key), beside_first(""));

    let bearer = first.bearer("browser", Scope::Repositories(Rights::matching(["tools"])));
    let sign_in = |headers: &[_]| {
        first.send("POST", "auth/token", &[&[("authorization", &*bearer)], headers].concat(), "")
    };
    assert_eq!(sign_in(&[]).status(), 403);
    let secure = sign_in(&[OWN_PAGE, ("x-forwarded-proto", "https")]);
    let line = secure.headers()["set-cookie"].to_str().unwrap();
    assert!(
        ["__Host-", "; HttpOnly", "; Secure", "; SameSite=Lax"].iter().all(|part| line.contains(part)),
        "{line}"
    );

    let [cookie, other] = [(); 2].map(|()| cookie_in(&sign_in(&[OWN_PAGE]), "session").unwrap());
    let seen = |site: &Site, cookie: &str| site.seen_by(&[("cookie", &format!("theirs=1; {cookie}"))]);
    assert_eq!([&first, &second, &keyless].map(|site| seen(site, &cookie)), ["tools", "tools", "401"]);
    for forged in [&cookie[..cookie.len() - 4], &cookie.replacen('=', "=AAAA", 1), "nearmiss-session="] {
        assert_eq!(seen(&first, forged), "401");
    }

    assert_eq!(second.send_bare("POST", "auth/logout", &[("cookie", &cookie)], "").status(), 403);
    assert_eq!(second.send_bare("POST", "auth/logout", &[("cookie", &cookie), OWN_PAGE], "").status(), 204);
    assert_eq!([seen(&second, &cookie), seen(&second, &other)], ["401", "401"]);
    wait_until(|| seen(&first, &cookie) == "401");

    let again = cookie_in(&sign_in(&[OWN_PAGE]), "session").unwrap();
    assert_eq!(seen(&second, &again), "tools");
    Ledger::revoke_token(&first.store(), "browser").unwrap();
    wait_until(|| seen(&second, &again) == "401");
}

#[test]
fn a_session_runs_out() {
    let site = Site::configured(sources, "[login]\nsession_lifetime = '1s'", |_| {});
    let cookie = cookie_in(&site.send("POST", "auth/token", &[OWN_PAGE], ""), "session").unwrap();
    wait_until(|| site.seen_by(&[("cookie", &cookie)]) == "401");
    assert!(site.send_bare("GET", "auth/session", &[("cookie", &cookie)], "").body().contains("has expired"));
}

#[test]
fn records_who_asked_for_what_or_does_not_answer() {
    let logs = TempDir::new().unwrap();
    let path = logs.path().join("audit.log");
    let site = Site::configured(sources, &behind("127.0.0.1"), |settings| {
        settings.access.audit_log = Some(AuditLog::open(path.clone()).unwrap());
    });
    fs::rename(&path, logs.path().join("rotated")).unwrap();
    let user = [("x-user", "kube@example.com"), ("x-forwarded-for", "192.0.2.9, 192.0.2.1")];
    site.send_bare("GET", "api/v1/search?q=add%0A%22Pod", &user, "");
    site.send_bare("GET", "api/v1/raw?repo=tools&path=queue.py", &user, "");
    site.send_bare("GET", "api/v1/search?q=refused", &[], "");
    site.send("POST", "mcp", &[], r#"{"query": "evictPod"}"#);

    let text = fs::read_to_string(&path).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [searched, opened, called] = &lines[..] else { panic!("{text}") };
    let expected = json!({
        "time": searched["time"], "user": "kube@example.com", "address": "192.0.2.1",
        "route": "/api/v1/search", "parameters": {"q": "add\n\"Pod"}, "status": 200,
    });
    assert_eq!(*searched, expected);
    assert!(opened["parameters"]["path"] == "queue.py" && opened["status"] == 404);
    assert!(called["token"] == "owner" && called["body"].as_str().unwrap().contains("evictPod"));
    assert!(!text.contains("nmt_"));

    logs.close().unwrap();
    site.assert_refuses("search?q=addPod", 503, "audit_unavailable", "log");
}
