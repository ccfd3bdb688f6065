//! An agent and its user's browser, a step at a time.

use std::collections::HashMap;

use nearmiss_index::Directory;
use nearmiss_server::{Served, Settings};
use serde_json::{Value, json};
use ureq::http::Response;

use crate::provider::Scene;
use crate::site::Site;

/// The server's public address. Nothing is sent there, or to a redirect address.
pub const URL: &str = "https://code.example";
pub const REDIRECT: &str = "http://127.0.0.1:1/callback";
/// The example of RFC 7636.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
pub const STATE: &str = "a b&c=\"<é>";

/// Parameters that replace the usual ones.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

pub struct Agent<'a> {
    scene: &'a Scene,
    pub id: String,
}

/// The consent page, in a browser that has signed in.
pub struct Consent {
    pub page: Response<String>,
    pub cookie: String,
}

pub struct Tokens {
    pub access: String,
    pub refresh: String,
}

pub fn scene() -> Scene {
    scene_with(|_| {})
}

pub fn scene_with(adjust: impl FnOnce(&mut Settings)) -> Scene {
    Scene::configured("", &format!("url = {URL:?}"), adjust)
}

/// Another server of the scene's index.
pub fn beside(scene: &Scene, login_keys: &str, oidc_keys: &str) -> Scene {
    let directory = Directory::new(scene.site.folder.path().join("index"));
    let served = Served::Index { directory, poll_interval: None, declared: None };
    let start = |file: &str| Site::logging_in(|_| Vec::new(), file, |settings| settings.served = served);
    Scene::started_by(login_keys, oidc_keys, start)
}

pub fn register(site: &Site, client: &Value) -> Response<String> {
    site.send_bare(
        "POST",
        "auth/agent/register",
        &[("content-type", "application/json")],
        &client.to_string(),
    )
}

impl<'a> Agent<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self::named(scene, "Editor", &[REDIRECT])
    }

    pub fn named(scene: &'a Scene, name: &str, redirects: &[&str]) -> Self {
        let reply = register(&scene.site, &json!({"client_name": name, "redirect_uris": redirects}));
        assert_eq!(reply.status(), 201, "{}", reply.body());
        Self { scene, id: json_of(&reply)["client_id"].as_str().unwrap().to_owned() }
    }

    pub fn authorize(&self, changes: Changes) -> Response<String> {
        let usual =
            [("response_type", "code"), ("code_challenge", CHALLENGE), ("code_challenge_method", "S256")];
        let query = self.encode(&[&usual[..], &[("state", STATE)]].concat(), changes);
        self.scene.site.send_bare("GET", &format!("auth/agent/authorize?{query}"), &[], "")
    }

    /// Follows the redirects through the provider.
    pub fn consent(&self, changes: Changes) -> Consent {
        let reply = self.authorize(changes);
        assert_eq!(reply.status(), 303, "{}", reply.body());
        let login = reply.headers()["location"].to_str().unwrap();
        let (back, cookie) = self.scene.sign_in(login.strip_prefix(&format!("{URL}/auth/login")).unwrap());
        let page = self.scene.site.send_bare("GET", &back[URL.len() + 1..], &[("cookie", &cookie)], "");
        assert_eq!(page.status(), 200, "{}", page.body());
        Consent { page, cookie }
    }

    pub fn exchange(&self, site: &Site, code: &str, changes: Changes) -> Response<String> {
        let usual = [("grant_type", "authorization_code"), ("code", code), ("code_verifier", VERIFIER)];
        site.send_bare("POST", "auth/agent/token", &[], &self.encode(&usual, changes))
    }

    pub fn refresh(&self, site: &Site, token: &str, changes: Changes) -> Response<String> {
        let usual = [("grant_type", "refresh_token"), ("refresh_token", token)];
        site.send_bare("POST", "auth/agent/token", &[], &self.encode(&usual, changes))
    }

    /// The tokens that the user's consent yields.
    pub fn tokens(&self, consent: &Consent) -> Tokens {
        Tokens::of(&self.exchange(&self.scene.site, &consent.code(&self.scene.site), &[]))
    }

    fn encode(&self, usual: Changes, changes: Changes) -> String {
        let resource = format!("{URL}/mcp");
        let common = [("client_id", &*self.id), ("redirect_uri", REDIRECT), ("resource", &resource)];
        let kept = common.iter().chain(usual).filter(|(name, _)| changes.iter().all(|it| it.0 != *name));
        form_urlencoded::Serializer::new(String::new()).extend_pairs(kept.chain(changes)).finish()
    }
}

impl Consent {
    pub fn ticket(&self) -> &str {
        quoted_after(self.page.body(), r#"name="ticket" value=""#)
    }

    /// The address to which the answer sends the browser, and its parameters.
    pub fn answer(&self, site: &Site, answer: &str) -> (String, HashMap<String, String>) {
        let form = format!("ticket={}&answer={answer}", self.ticket());
        let reply = site.send_bare("POST", "auth/agent/consent", &[("cookie", &self.cookie)], &form);
        let target = quoted_after(reply.body(), "0; url=").replace("&amp;", "&");
        let (address, query) = target.split_once('?').unwrap();
        (address.to_owned(), form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    pub fn code(&self, site: &Site) -> String {
        self.answer(site, "allow").1["code"].clone()
    }
}

impl Tokens {
    pub fn of(reply: &Response<String>) -> Self {
        let field = |name: &str| {
            json_of(reply)[name].as_str().unwrap_or_else(|| panic!("{}", reply.body())).to_owned()
        };
        Self { access: field("access_token"), refresh: field("refresh_token") }
    }
}

fn quoted_after<'a>(page: &'a str, start: &str) -> &'a str {
    page.split_once(start).expect(page).1.split('"').next().unwrap()
}

pub fn json_of(reply: &Response<String>) -> Value {
    serde_json::from_str(reply.body()).unwrap_or_else(|_| panic!("{}", reply.body()))
}

/// A refusal's status and OAuth error code.
pub fn error_of(reply: &Response<String>) -> String {
    format!("{} {}", reply.status().as_str(), json_of(reply)["error"].as_str().unwrap_or_default())
}

/// Searches for a name that both sources have.
pub fn call(site: &Site, token: &str) -> Response<String> {
    let call = json!({"name": "grep", "arguments": {"query": "addPod"}});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call});
    let headers = [
        ("authorization", &*format!("Bearer {token}")),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    site.send_bare("POST", "mcp", &headers, &body.to_string())
}
