//! Getting tokens for a code, what they are good for, and how they end.

use std::fs;
use std::path::PathBuf;

use nearmiss_engine::Rights;
use nearmiss_server::access::{AuditLog, Ledger, Scope};
use nearmiss_testkit::wait_until;
use serde_json::Value;
use ureq::http::Response;

use super::agent::{
    Agent, Changes, Consent, Tokens, URL, beside, call, error_of, json_of, scene, scene_with,
};
use crate::login::{OWN_PAGE, cookie_in};
use crate::provider::Scene;
use crate::site::{Site, column};

fn ledger_of(scene: &Scene) -> PathBuf {
    scene.site.folder.path().join("index/access/ledger.json")
}

#[test]
fn a_token_sees_what_its_user_does_and_only_through_mcp() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let scene = scene_with(|it| it.access.audit_log = Some(AuditLog::open(log.path().into()).unwrap()));
    let (site, agent) = (&scene.site, Agent::new(&scene));
    let token = agent.tokens(&agent.consent(&[])).access;
    let found = call(site, &token).into_body();
    assert!(found.contains("cache.go") && !found.contains("queue.py"), "{found}");

    let bearer = format!("Bearer {token}");
    for (method, route) in [("GET", "api/v1/sources"), ("GET", "metrics"), ("POST", "auth/token")] {
        assert_eq!(
            site.send(method, route, &[("authorization", &bearer), OWN_PAGE], "").status(),
            401,
            "{route}"
        );
    }
    let sealed = token.strip_prefix("nmt_agent_").unwrap();
    let bearer = site.bearer("browser", Scope::Repositories(Rights::matching(["*"])));
    let cookie =
        cookie_in(&site.send("POST", "auth/token", &[("authorization", &bearer), OWN_PAGE], ""), "session")
            .unwrap();
    let (name, _) = cookie.split_once('=').unwrap();
    assert_eq!(site.seen_by(&[("cookie", &format!("{name}={sealed}"))]), "401");
    let code = agent.consent(&[]).code(site);
    for wrong in [&token[..token.len() - 4], &format!("nmt_agent_{code}")] {
        assert_eq!(call(site, wrong).status(), 401);
    }

    let text = fs::read_to_string(log.path()).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let of_agent: Value = lines.filter(|line| line["agent"] == "Editor").take(3).collect();
    let routes = ["/auth/agent/consent", "/auth/agent/token", "/mcp"];
    assert_eq!(column(&of_agent, "user:route"), routes.map(|route| format!("user@example.com:{route}")));
    assert!(!text.contains(sealed) && !text.contains(&code));
}

#[test]
fn a_code_is_only_for_the_agent_that_asked() {
    let scene = scene();
    let site = &scene.site;
    let (agent, other) = (Agent::new(&scene), Agent::named(&scene, "Other", &["http://localhost/"]));
    let consent = agent.consent(&[]);
    let code = consent.code(site);
    let stored = fs::read(ledger_of(&scene)).unwrap();
    let cases: [(Changes, _); 8] = [
        (&[("code_verifier", "wrong")], "400 invalid_grant"),
        (&[("code_verifier", "")], "400 invalid_request"),
        (&[("client_id", &other.id)], "400 invalid_grant"),
        (&[("redirect_uri", "http://127.0.0.1:2/callback")], "400 invalid_grant"),
        (&[("resource", "https://other.example/mcp")], "400 invalid_target"),
        (&[("code", consent.ticket())], "400 invalid_grant"),
        (&[("code", "é")], "400 invalid_grant"),
        (&[("grant_type", "client_credentials")], "400 unsupported_grant_type"),
    ];
    for (changes, error) in cases {
        assert_eq!(error_of(&agent.exchange(site, &code, changes)), error, "{changes:?}");
    }
    assert_eq!(fs::read(ledger_of(&scene)).unwrap(), stored);

    let reply = agent.exchange(site, &code, &[]);
    assert_eq!(reply.headers()["cache-control"], "no-store");
    assert_eq!(json_of(&reply)["expires_in"], 3600);
}

#[test]
fn a_code_is_taken_once_and_showing_it_again_ends_its_tokens() {
    let scene = scene();
    let (site, agent) = (&scene.site, Agent::new(&scene));
    let code = agent.consent(&[]).code(site);
    let tokens = Tokens::of(&agent.exchange(site, &code, &[]));
    agent.exchange(site, &code, &[("code_verifier", "wrong")]);
    assert_eq!(call(site, &tokens.access).status(), 200);

    assert_eq!(error_of(&agent.exchange(site, &code, &[])), "400 invalid_grant");
    assert_eq!(call(site, &tokens.access).status(), 401);
    assert_eq!(error_of(&agent.refresh(site, &tokens.refresh, &[])), "400 invalid_grant");
}

#[test]
fn servers_of_one_index_share_the_steps() {
    let first = scene();
    let second = beside(&first, "", &format!("url = {URL:?}"));
    let (agent, sites) = (&Agent::new(&first), [&first.site, &second.site, &first.site, &second.site]);
    let at_once = |send: &(dyn Fn(&Site) -> Response<String> + Sync)| {
        std::thread::scope(|scope| {
            sites.map(|site| scope.spawn(move || send(site))).map(|it| it.join().unwrap())
        })
    };
    let consent = agent.consent(&[]);
    let code = consent.code(&second.site);
    let mut errors = at_once(&|site| agent.exchange(site, &code, &[])).map(|reply| error_of(&reply));
    errors.sort();
    assert_eq!(errors, ["200 ", "400 invalid_grant", "400 invalid_grant", "400 invalid_grant"]);

    let tokens = agent.tokens(&consent);
    let refreshed =
        at_once(&|site| agent.refresh(site, &tokens.refresh, &[])).map(|reply| Tokens::of(&reply));
    for (site, tokens) in sites.iter().zip(refreshed.iter().rev()) {
        assert_eq!(call(site, &tokens.access).status(), 200);
    }

    let unused = consent.code(&first.site);
    second.site.send_bare("POST", "auth/logout", &[("cookie", &consent.cookie), OWN_PAGE], "");
    assert_eq!(error_of(&agent.exchange(&first.site, &unused, &[])), "400 invalid_grant");
    assert_eq!(error_of(&agent.refresh(&first.site, &refreshed[0].refresh, &[])), "400 invalid_grant");
    wait_until(|| call(&first.site, &tokens.access).status() == 401);
}

#[test]
fn refresh_tokens_rotate_and_an_old_one_ends_them_all() {
    let scene = scene();
    let (site, agent) = (&scene.site, Agent::new(&scene));
    let first = agent.tokens(&agent.consent(&[]));
    let cases: [(Changes, _); 4] = [
        (&[("client_id", "other")], "400 invalid_grant"),
        (&[("resource", "https://other.example/mcp")], "400 invalid_target"),
        (&[("refresh_token", &first.access.replace("nmt_agent_", "nmt_refresh_"))], "400 invalid_grant"),
        (&[("refresh_token", "")], "400 invalid_request"),
    ];
    for (changes, error) in cases {
        assert_eq!(error_of(&agent.refresh(site, &first.refresh, changes)), error, "{changes:?}");
    }
    for wrong in [&first.refresh, &first.refresh.replace("nmt_refresh_", "nmt_agent_")] {
        assert_eq!(call(site, wrong).status(), 401);
    }

    let second = Tokens::of(&agent.refresh(site, &first.refresh, &[]));
    let third = Tokens::of(&agent.refresh(site, &second.refresh, &[]));
    let found = call(site, &third.access).into_body();
    assert!(found.contains("cache.go") && !found.contains("queue.py"), "{found}");

    for token in [&first.refresh, &third.refresh] {
        assert_eq!(error_of(&agent.refresh(site, token, &[])), "400 invalid_grant");
    }
    assert_eq!(call(site, &third.access).status(), 401);
}

#[test]
fn an_agent_signs_out_alone_with_either_token() {
    let scene = scene();
    let (site, agent) = (&scene.site, Agent::new(&scene));
    let consent = agent.consent(&[]);
    let all = [(); 3].map(|()| agent.tokens(&consent));
    for token in [&all[0].access, &all[0].access, &all[1].refresh, "unknown"] {
        assert_eq!(site.send_bare("POST", "auth/agent/revoke", &[], &format!("token={token}")).status(), 200);
    }
    assert_eq!(all.each_ref().map(|tokens| call(site, &tokens.access).status()), [401, 401, 200]);
    assert_eq!(all.map(|tokens| agent.refresh(site, &tokens.refresh, &[]).status()), [400, 400, 200]);
    assert_eq!(site.seen_by(&[("cookie", &consent.cookie)]), "org/kube");
}

#[test]
fn the_ledger_changes_only_with_consent_and_a_damaged_one_admits_nobody() {
    let scene = scene();
    let read = || serde_json::from_slice::<Value>(&fs::read(ledger_of(&scene)).unwrap()).unwrap();
    let (site, before, agent) = (&scene.site, read(), Agent::new(&scene));
    let consent = agent.consent(&[]);
    consent.answer(site, "deny");
    assert!(read() == before && before.get("approvals").is_none());
    let tokens = agent.tokens(&consent);
    assert_eq!(read()["approvals"].as_object().unwrap().len(), 1);
    assert_eq!(read()["tokens"], before["tokens"]);

    fs::write(ledger_of(&scene), "{").unwrap();
    assert_eq!(error_of(&agent.refresh(site, &tokens.refresh, &[])), "503 login_unavailable");
    wait_until(|| call(site, &tokens.access).status() == 503);
    fs::remove_file(ledger_of(&scene)).unwrap();
    assert_eq!(call(site, &tokens.access).status(), 401);
}

#[test]
fn tokens_follow_the_rules_of_sessions_and_are_for_one_site() {
    let scene = scene();
    let (agent, same) = (Agent::new(&scene), format!("url = {URL:?}"));
    let tokens = agent.tokens(&agent.consent(&[]));
    let status = |oidc_keys: &str| call(&beside(&scene, "", oidc_keys).site, &tokens.access).status();
    assert_eq!(status(&same), 200);
    assert_eq!(status(&format!("{same}\nrequired_claims.hd = 'example.com'")), 401);
    assert_eq!(status("url = 'https://other.example'"), 401);
    let brief = beside(&scene, "session_lifetime = '1s'", &same);
    wait_until(|| call(&brief.site, &tokens.access).status() == 401);
    assert_eq!(error_of(&agent.refresh(&brief.site, &tokens.refresh, &[])), "400 invalid_grant");
}

#[test]
fn consent_in_a_session_of_an_api_token_ends_with_that_token() {
    let scene = scene();
    let (site, agent) = (&scene.site, Agent::new(&scene));
    let bearer = site.bearer("browser", Scope::Repositories(Rights::matching(["tools"])));
    let signed_in = site.send("POST", "auth/token", &[("authorization", &bearer), OWN_PAGE], "");
    let cookie = cookie_in(&signed_in, "session").unwrap();
    let login = agent.authorize(&[]);
    let request = login.headers()["location"].to_str().unwrap().rsplit_once("%3D").unwrap().1;
    let page =
        site.send_bare("GET", &format!("auth/agent/consent?request={request}"), &[("cookie", &cookie)], "");
    let token = agent.tokens(&Consent { page, cookie }).access;
    let found = call(site, &token).into_body();
    assert!(found.contains("queue.py") && !found.contains("cache.go"), "{found}");

    Ledger::revoke_token(&site.store(), "browser").unwrap();
    wait_until(|| call(site, &token).status() == 401);
}
