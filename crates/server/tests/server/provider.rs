//! What a provider, or a browser, can get wrong. Signing in at a real one is among the browser's tests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use data_encoding::BASE64URL_NOPAD;
use nearmiss_server::Settings;
use nearmiss_sources::catalog::now;
use nearmiss_testkit::{Response, Server};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use crate::login::cookie_in;
use crate::site::{Site, sources};

const FRONT_PAGE: &str = "http://localhost:1/";

pub struct Scene {
    pub site: Site,
    provider: Server,
    key: EcdsaKeyPair,
    id_token: Arc<Mutex<String>>,
    user_info: Arc<Mutex<Value>>,
}

fn new_key() -> EcdsaKeyPair {
    let (kind, random) = (&ECDSA_P256_SHA256_FIXED_SIGNING, SystemRandom::new());
    EcdsaKeyPair::from_pkcs8(kind, EcdsaKeyPair::generate_pkcs8(kind, &random).unwrap().as_ref(), &random)
        .unwrap()
}

fn signed(key: &EcdsaKeyPair, algorithm: &str, claims: &Value) -> String {
    let parts =
        [&json!({"alg": algorithm}), claims].map(|part| BASE64URL_NOPAD.encode(part.to_string().as_bytes()));
    let signature = key.sign(&SystemRandom::new(), parts.join(".").as_bytes()).unwrap();
    let signature = if algorithm == "none" { &[] } else { signature.as_ref() };
    format!("{}.{}", parts.join("."), BASE64URL_NOPAD.encode(signature))
}

impl Scene {
    fn new() -> Self {
        Self::with("")
    }

    /// With more keys in `[login.oidc]`.
    fn with(keys: &str) -> Self {
        Self::configured("", &format!("url = {FRONT_PAGE:?}\n{keys}"), |_| {})
    }

    /// With more keys in `[login]`, and `url` and more in `[login.oidc]`. All scenes have the same session key.
    pub fn configured(login_keys: &str, oidc_keys: &str, adjust: impl FnOnce(&mut Settings)) -> Self {
        Self::started_by(login_keys, oidc_keys, |file| Site::configured(sources, file, adjust))
    }

    /// Likewise, with the site that `start` makes of the configuration file.
    pub fn started_by(login_keys: &str, oidc_keys: &str, start: impl FnOnce(&str) -> Site) -> Self {
        let (key, id_token) = (new_key(), Arc::<Mutex<String>>::default());
        let [x, y] = [1..33, 33..65].map(|half| BASE64URL_NOPAD.encode(&key.public_key().as_ref()[half]));
        let user_info = Arc::new(Mutex::new(json!({"sub": "1", "groups": ["cloud"]})));
        let served_info = Arc::clone(&user_info);
        let next_token = Arc::clone(&id_token);
        let provider = Server::start(move |request| {
            let at = |path: &str| request.url.origin().ascii_serialization() + path;
            let body = match request.url.path() {
                "/keys" => json!({"keys": [{"kty": "EC", "crv": "P-256", "x": x, "y": y}]}),
                "/token" => {
                    json!({"access_token": "a", "token_type": "Bearer", "id_token": *next_token.lock().unwrap()})
                }
                "/me" => served_info.lock().unwrap().clone(),
                _ => json!({
                    "issuer": at(""), "authorization_endpoint": at("/authorize"), "token_endpoint": at("/token"),
                    "userinfo_endpoint": at("/me"), "jwks_uri": at("/keys"), "response_types_supported": ["code"],
                    "subject_types_supported": ["public"], "id_token_signing_alg_values_supported": ["ES256", "none"],
                }),
            };
            Some(Response::new(200, body.to_string()).header("content-type", "application/json"))
        });
        let key_file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        std::fs::write(&key_file, "k".repeat(32)).unwrap();
        let file = format!(
            "[login]\nsession_key_file = {key_file:?}\n{login_keys}\n\
             [login.oidc]\nissuer = {:?}\nclient_id = 'search'\n{oidc_keys}\n\
             [[permissions.grant]]\ngroups = ['cloud']\nrepos = ['org/*']",
            provider.url()
        );
        Self { site: start(&file), provider, key, id_token, user_info }
    }

    /// The state, the cookie, and claims that would be right.
    fn begin(&self, query: &str) -> (String, String, Value) {
        let reply = self.site.send_bare("GET", &format!("auth/login{query}"), &[], "");
        let (_, query) = reply.headers()["location"].to_str().unwrap().split_once('?').unwrap();
        let asked: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        assert_eq!(asked["code_challenge_method"], "S256");
        let claims = json!({
            "iss": self.provider.url(), "aud": "search", "sub": "1", "iat": now(), "exp": now() + 600,
            "nonce": asked["nonce"], "email": "user@example.com", "email_verified": true,
        });
        (asked["state"].clone(), cookie_in(&reply, "login").unwrap(), claims)
    }

    /// Signs in at `auth/login` with this query. Gives the address that the browser returns to, and its cookie.
    pub fn sign_in(&self, query: &str) -> (String, String) {
        let (state, cookie, claims) = self.begin(query);
        *self.id_token.lock().unwrap() = signed(&self.key, "ES256", &claims);
        let callback = format!("auth/callback?code=c&state={state}");
        let reply = self.site.send_bare("GET", &callback, &[("cookie", &cookie)], "");
        (reply.headers()["location"].to_str().unwrap().to_owned(), cookie_in(&reply, "session").unwrap())
    }

    /// Where the browser is sent, and what it then sees.
    fn finish(&self, state: &str, cookie: &str, id_token: String) -> [String; 2] {
        *self.id_token.lock().unwrap() = id_token;
        let reply = self.site.send_bare(
            "GET",
            &format!("auth/callback?code=c&state={state}"),
            &[("cookie", cookie)],
            "",
        );
        let target = reply.headers()["location"].to_str().unwrap().strip_prefix(FRONT_PAGE).unwrap();
        [
            target.to_owned(),
            self.site.seen_by(&[("cookie", &cookie_in(&reply, "session").unwrap_or_default())]),
        ]
    }
}

#[test]
fn returns_only_to_its_own_pages() {
    let scene = Scene::new();
    for (next, target) in
        [("repos%3Fa%23b", "repos?a#b"), ("//other.example", "//other.example"), ("%0D%0Ax", "")]
    {
        let (state, cookie, claims) = scene.begin(&format!("?next={next}"));
        assert_eq!(scene.finish(&state, &cookie, signed(&scene.key, "ES256", &claims)), [target, "org/kube"]);
    }
}

#[test]
fn refuses_a_wrong_id_token() {
    let scene = Scene::new();
    let wrong_claims = [
        ("nonce", json!("another")),
        ("aud", json!("another")),
        ("iss", json!("https://other.example")),
        ("exp", json!(now() - 600)),
        ("email_verified", json!(false)),
        ("email", json!("")),
        ("sub", json!("not who the user info is about")),
    ];
    let refusal = ["?sign-in-failed=provider", "401"];
    for (claim, value) in wrong_claims {
        let (state, cookie, mut claims) = scene.begin("");
        claims[claim] = value;
        assert_eq!(scene.finish(&state, &cookie, signed(&scene.key, "ES256", &claims)), refusal, "{claim}");
    }
    for (key, algorithm) in [(&new_key(), "ES256"), (&scene.key, "none"), (&scene.key, "HS256")] {
        let (state, cookie, claims) = scene.begin("");
        assert_eq!(scene.finish(&state, &cookie, signed(key, algorithm, &claims)), refusal, "{algorithm}");
    }
}

#[test]
fn refuses_an_answer_that_this_browser_did_not_ask_for() {
    let scene = Scene::new();
    let ((state, cookie, claims), (_, other, _)) = (scene.begin(""), scene.begin(""));
    let renamed = format!("{}={}", cookie.split_once('=').unwrap().0, other.split_once('=').unwrap().1);
    for (state, cookie) in [(&*state, ""), (&state, &other), (&state, &renamed), ("", &cookie)] {
        let outcome = scene.finish(state, cookie, signed(&scene.key, "ES256", &claims));
        assert_eq!(outcome, ["?sign-in-failed=expired", "401"]);
    }
}

#[test]
fn lets_in_only_those_with_every_required_claim() {
    // The groups are only in the user info.
    let scene = Scene::with("required_claims = { hd = ['example.com', 'example.org'], groups = 'cloud' }");
    let cases = [
        (json!({"hd": "example.org"}), "org/kube"),
        (json!({"hd": "example.com", "groups": ["other", "cloud"]}), "org/kube"),
        (json!({}), "401"),
        (json!({"hd": null}), "401"),
        (json!({"hd": "example.com.other.example"}), "401"),
        (json!({"hd": "example.com", "groups": ["other"]}), "401"),
    ];
    for (more, seen) in cases {
        let (state, cookie, mut claims) = scene.begin("");
        claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        assert_eq!(scene.finish(&state, &cookie, signed(&scene.key, "ES256", &claims))[1], seen, "{more}");
    }
}

#[test]
fn requiring_a_claim_ends_the_sessions_that_began_without_it() {
    let (_, session) = Scene::new().sign_in("");
    let seen = |keys| Scene::with(keys).site.seen_by(&[("cookie", &session)]);
    assert_eq!(["", "required_claims.hd = 'example.com'"].map(seen), ["org/kube", "401"]);
}

/// Signs in with an ID token that has `more` claims, or lacks those that are null there.
fn outcome(keys: &str, more: Value, user_info: Value) -> [String; 2] {
    let scene = Scene::with(keys);
    *scene.user_info.lock().unwrap() = user_info;
    let (state, cookie, mut claims) = scene.begin("");
    let all = claims.as_object_mut().unwrap();
    all.extend(more.as_object().unwrap().clone());
    all.retain(|_, value| !value.is_null());
    scene.finish(&state, &cookie, signed(&scene.key, "ES256", &claims))
}

const LET_IN: [&str; 2] = ["", "org/kube"];
const REFUSED: [&str; 2] = ["?sign-in-failed=provider", "401"];

#[test]
fn entra_id_vouches_for_a_domain_or_an_object_id_and_says_when_groups_are_left_out() {
    let info = || json!({"sub": "1", "email": "user@example.com"});
    let token =
        |edov: Value| json!({"email_verified": null, "xms_edov": edov, "oid": "0-1", "groups": ["cloud"]});
    assert_eq!(outcome("", token(json!(true)), info()), LET_IN);
    assert_eq!(outcome("", token(json!(false)), info()), REFUSED);
    assert_eq!(outcome("", token(Value::Null), info()), REFUSED);
    assert_eq!(outcome("user_claim = 'oid'", token(Value::Null), info()), LET_IN);

    let overage = json!({
        "_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "https://graph.example/groups"}},
    });
    assert_eq!(outcome("", overage, info()), ["?sign-in-failed=groups", "401"]);
}

#[test]
fn okta_verifies_an_address_only_in_the_user_info() {
    for (is_verified, expected) in [(true, LET_IN), (false, REFUSED)] {
        let info = json!({"sub": "1", "email": "user@example.com", "email_verified": is_verified});
        assert_eq!(outcome("", json!({"email_verified": null, "groups": ["cloud"]}), info), expected);
    }
}

#[test]
fn auth0_writes_a_time_as_a_date_and_others_a_boolean_as_text() {
    for (is_verified, expected) in [("true", LET_IN), ("false", REFUSED)] {
        let token = json!({"updated_at": "2024-05-06T07:08:09.123Z", "email_verified": is_verified, "groups": ["cloud"]});
        assert_eq!(outcome("", token, json!({"sub": "1"})), expected);
    }
}

#[test]
fn zitadel_names_its_project_in_the_audience() {
    let trusting = "trusted_audiences = ['project']";
    for (keys, audience, party, expected) in [
        (trusting, &["search", "project"][..], "search", LET_IN),
        ("", &["search", "project"], "search", REFUSED),
        (trusting, &["search", "project"], "another", REFUSED),
        (trusting, &["project"], "search", REFUSED),
    ] {
        let token = json!({"aud": audience, "azp": party, "groups": ["cloud"]});
        assert_eq!(outcome(keys, token, json!({"sub": "1"})), expected, "{keys} {audience:?} {party}");
    }
}
