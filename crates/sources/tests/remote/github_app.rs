//! A GitHub App in place of a token. The keys are made by `openssl`, which also checks the signatures.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use data_encoding::BASE64URL_NOPAD;
use nearmiss_sources::catalog::now;
use nearmiss_sources::hosts::{self, GitHubApp, HostSelector};
use nearmiss_sources::secret::SecretSource;
use nearmiss_testkit::{Request, Response, Server};
use serde_json::{Value, json};

use crate::scene::{Scene, login, not_found, ok};
use crate::{files_under, selector};

fn openssl(folder: &Path, arguments: &str) -> bool {
    let output = Command::new("openssl").current_dir(folder).args(arguments.split(' ')).output();
    output.expect("openssl is on the PATH").status.success()
}

/// Whether the request has a current JWT of the app 7, signed with `key.pem`.
fn has_jwt(folder: &Path, request: &Request) -> bool {
    let login = login(request);
    let Some((message, signature)) = login.trim_start_matches("Bearer ").rsplit_once('.') else {
        return false;
    };
    let decode = |part: &str| BASE64URL_NOPAD.decode(part.as_bytes()).unwrap();
    let parts: Vec<Value> =
        message.split('.').map(|part| serde_json::from_slice(&decode(part)).unwrap()).collect();
    let [issued, expires] = ["iat", "exp"].map(|claim| parts[1][claim].as_u64().unwrap());
    fs::write(folder.join("message"), message).unwrap();
    fs::write(folder.join("signature"), decode(signature)).unwrap();
    (parts[0]["alg"] == "RS256" && parts[1]["iss"] == 7)
        && (issued < now() && (now()..now() + 600).contains(&expires))
        && openssl(folder, "dgst -sha256 -prverify key.pem -signature signature message")
}

/// How many tokens have been issued. Only the last is valid.
type Issued = Arc<Mutex<u32>>;

/// The app is installed for the organisation `acme` and the user `solo`.
fn start(scene: &Scene, lifetime: Duration) -> (Server, Issued) {
    let (issued, folder) = (Issued::default(), scene.folder.path().to_owned());
    assert!(openssl(&folder, "genrsa -traditional -out key.pem 2048"));
    let (for_git, for_api) = (issued.clone(), issued.clone());
    let may_clone = move |login: &str| login == format!("x-access-token:ghs_{}", for_git.lock().unwrap());
    let server = scene.serve("/acme/tool.git", may_clone, move |request| {
        let mut issued = for_api.lock().unwrap();
        let has_token = login(request) == format!("Bearer ghs_{issued}");
        let listed = |name| json!([{"id": 1, "full_name": name, "private": true}]);
        match (&*request.method, &request.url.path()["/api/v3".len()..]) {
            ("GET", "/orgs/acme/repos") if has_token => ok(listed("acme/tool")),
            ("GET", "/orgs/solo/repos") => not_found(),
            ("GET", "/installation/repositories") if has_token => {
                ok(json!({"total_count": 1, "repositories": listed("solo/diary")}))
            }
            _ if !has_jwt(&folder, request) => Response::new(401, r#"{"message":"Bad credentials"}"#),
            ("GET", "/orgs/acme/installation" | "/users/solo/installation") => ok(json!({"id": 42})),
            ("POST", "/app/installations/42/access_tokens") => {
                *issued += 1;
                let expires_at = humantime::format_rfc3339_seconds(SystemTime::now() + lifetime).to_string();
                Response::new(
                    201,
                    json!({"token": format!("ghs_{issued}"), "expires_at": expires_at}).to_string(),
                )
            }
            _ => not_found(),
        }
    });
    (server, issued)
}

fn as_app(scene: &Scene, server: &Server, owner: &str, key: &str) -> HostSelector {
    let app = GitHubApp::new("7", SecretSource::File(scene.folder.path().join(key)));
    HostSelector { app, ..selector(&format!("github:{}/{owner}", server.url())) }
}

#[test]
fn one_token_lists_and_clones_until_it_is_revoked() {
    let scene = Scene::new();
    let (server, issued) = start(&scene, Duration::from_secs(3600));
    assert_eq!(
        scene.add_host(as_app(&scene, &server, "acme", "key.pem")),
        ["host: Read(0)", "host/tool: Read(1)"]
    );
    assert_eq!(scene.sync(), ["host: Read(0)", "host/tool: Read(0)"]);
    assert_eq!(*issued.lock().unwrap(), 1);

    *issued.lock().unwrap() += 1;
    assert!(scene.sync()[0].contains("GitHub App 7"));
    assert_eq!(scene.sync(), ["host: Read(0)", "host/tool: Read(0)"]);
    for (path, bytes) in files_under(&scene.folder.path().join("index")) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("ghs_") && !text.contains("PRIVATE KEY"), "{path:?}");
    }
}

#[test]
fn a_token_is_renewed_before_it_expires() {
    let scene = Scene::new();
    let (server, issued) = start(&scene, Duration::from_secs(300));
    assert_eq!(
        scene.add_host(as_app(&scene, &server, "acme", "key.pem")),
        ["host: Read(0)", "host/tool: Read(1)"]
    );
    assert_eq!(*issued.lock().unwrap(), 2, "one for the listing and one for git");
}

#[test]
fn takes_either_form_of_key_and_names_what_is_wrong() {
    let scene = Scene::new();
    let ((server, _), folder) = (start(&scene, Duration::from_secs(3600)), scene.folder.path());
    assert!(openssl(folder, "pkcs8 -topk8 -nocrypt -in key.pem -out pkcs8.pem"));
    assert!(openssl(folder, "genrsa -out other.pem 2048"));
    fs::write(folder.join("text"), "hush").unwrap();
    let list = |owner, key| hosts::list(&as_app(&scene, &server, owner, key));
    assert_eq!(list("solo", "pkcs8.pem").unwrap()[0].name, "diary");
    for (owner, key, expected) in [
        ("stranger", "key.pem", "is not installed for stranger"),
        ("acme", "other.pem", "holds a key of the GitHub App 7"),
        ("acme", "text", "does not hold an RSA private key"),
    ] {
        let message = list(owner, key).unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains("hush"), "{message}");
    }
}
