//! The browser's part: the agent's request, and the user's answer.

use data_encoding::BASE64URL_NOPAD;

use super::agent::{Agent, Changes, REDIRECT, STATE, URL, scene};

#[test]
fn a_bad_request_is_shown_and_goes_nowhere() {
    let scene = scene();
    let agent = Agent::named(&scene, "Editor", &[REDIRECT, "https://editor.example/back"]);
    let written = BASE64URL_NOPAD.encode(br#"{"redirect_uris": ["javascript:alert(1)"]}"#);
    let (long, mcp) = ("s".repeat(1500), format!("{URL}/mcp"));
    let cases: [Changes; 16] = [
        &[("client_id", "unknown")],
        &[("client_id", &written), ("redirect_uri", "javascript:alert(1)")],
        &[("redirect_uri", "")],
        &[("redirect_uri", "http://127.0.0.1:1/other")],
        &[("redirect_uri", "http://127.0.0.1:1/callback?more")],
        &[("redirect_uri", "http://localhost:1/callback")],
        &[("redirect_uri", "https://editor.example:8443/back")],
        &[("redirect_uri", "https://editor.example/back/more")],
        &[("redirect_uri", REDIRECT), ("redirect_uri", "https://other.example/")],
        &[("response_type", "token")],
        &[("code_challenge", "")],
        &[("code_challenge", "short")],
        &[("code_challenge_method", "plain")],
        &[("resource", "https://other.example/mcp")],
        &[("resource", &mcp), ("resource", "https://code.example/other")],
        &[("state", &long)],
    ];
    for changes in cases {
        let reply = agent.authorize(changes);
        assert_eq!(reply.status(), 400, "{changes:?}");
        assert!(reply.body().contains(changes[0].0) && !reply.body().contains("refresh"), "{}", reply.body());
    }
    let fine: [Changes; 4] = [
        &[("resource", ""), ("state", ""), ("scope", "any")],
        &[("resource", "HTTPS://CODE.example/mcp/")],
        &[("resource", &mcp), ("resource", URL)],
        &[("state", &long[..1100])],
    ];
    for changes in fine {
        agent.consent(changes);
    }
}

#[test]
fn the_page_says_who_asks_and_where_the_code_goes() {
    let scene = scene();
    let remote = "https://editor.example/a&lt;?kept=1";
    let agent = Agent::named(&scene, "<b>\"Editor\u{202e}\n", &[REDIRECT, remote]);
    let consent = agent.consent(&[("redirect_uri", remote)]);
    let shown =
        [">&lt;b&gt;&quot;Editor<", "user@example.com", "web site <strong>editor.example<", "/a&amp;lt;<"];
    for text in shown.iter().chain(&["12 hours"]) {
        assert!(consent.page.body().contains(text), "{text}: {}", consent.page.body());
    }
    let policy = consent.page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && policy.contains("form-action 'self';"));
    let (address, sent) = consent.answer(&scene.site, "allow");
    assert_eq!([&address, &sent["kept"], &sent["state"]], ["https://editor.example/a&lt;", "1", STATE]);

    let other_port = "http://127.0.0.1:2/callback";
    let consent = agent.consent(&[("redirect_uri", other_port)]);
    assert!(consent.page.body().contains("a program on this computer"));
    let (address, sent) = consent.answer(&scene.site, "deny");
    assert_eq!(
        [&address, &sent["error"], &sent["state"], &sent["iss"]],
        [other_port, "access_denied", STATE, URL]
    );
    assert!(!sent.contains_key("code"));
}

#[test]
fn only_the_session_that_saw_the_page_can_answer() {
    let scene = scene();
    let agent = Agent::new(&scene);
    let (consent, other) = (agent.consent(&[]), agent.consent(&[]));
    let status = |header, ticket: &str| {
        let form = format!("ticket={ticket}&answer=allow");
        scene.site.send_bare("POST", "auth/agent/consent", &[header], &form).status()
    };
    let (own, bearer) = (("cookie", &*consent.cookie), format!("Bearer {}", agent.tokens(&consent).access));
    let login = agent.authorize(&[]);
    let request = login.headers()["location"].to_str().unwrap().rsplit_once("%3D").unwrap().1;
    assert_eq!([other.ticket(), request, "x"].map(|ticket| status(own, ticket)), [403; 3]);
    for header in [("cookie", ""), ("authorization", &bearer)] {
        assert_eq!(status(header, consent.ticket()), 403);
    }
    assert_eq!(status(own, consent.ticket()), 200);
}
