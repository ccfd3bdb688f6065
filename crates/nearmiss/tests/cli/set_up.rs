//! From no configuration to a server that answers.

use std::fs;

use bstr::ByteSlice;
use nearmiss_testkit::Edit::Write;
use nearmiss_testkit::{BareRepository, Response, Server};

use crate::scratch::{Run, Scratch};
use crate::serve::Serving;

const CHECK: [&str; 4] = ["--config", "nearmiss.toml", "serve", "--check"];

#[test]
fn a_new_file_overwrites_none_and_is_checked_without_a_change() {
    let scratch = Scratch::new();
    assert_eq!(scratch.nearmiss(&["init-config"]).run().status, 0);
    assert!(scratch.nearmiss(&CHECK).run().stdout.contains_str("add a [[source]]"));

    scratch.write("notes/a.txt", "text");
    BareRepository::create(scratch.tree().join("tool.git")).commit("main", &[Write("a.c", "int a;")]);
    let template = fs::read_to_string(scratch.tree().join("nearmiss.toml")).unwrap();
    let edited = template + "[[source]]\nlocation = 'notes'\n[[source]]\nlocation = 'tool.git'\n";
    let path = scratch.write("nearmiss.toml", &edited);
    scratch.nearmiss(&["init-config"]).run().assert_fails_with("already");
    assert_eq!(fs::read_to_string(path).unwrap(), edited);

    let ran = scratch.nearmiss(&CHECK).run();
    assert!(
        ran.status == 0 && ran.stdout.ends_with_str("ok      source notes\nok      source tool\n"),
        "{ran:?}"
    );
    assert!(!scratch.tree().join("nearmiss-index").exists() && !scratch.cache().exists());
}

#[test]
fn a_check_names_every_failure_with_its_fix() {
    let (scratch, refusing) = (Scratch::new(), Server::start(|_| Some(Response::new(401, ""))));
    let url = refusing.url();
    scratch.write("full/other", "");
    scratch.write(
        "nearmiss.toml",
        format!(
            "index = 'full'\n[server]\nlisten = '0.0.0.0:1'\nwebhook_secret_env = 'UNSET_SECRET'\n\
             [[source]]\nlocation = 'gone'\n[[source]]\nlocation = '{url}/tool.git'\n\
             [[source]]\nlocation = 'gitea:{url}/acme'\ntoken_env = 'HOST_TOKEN'\n\
             [login.oidc]\nissuer = '{url}'\nclient_id = 'search'\nurl = 'https://code.example.com'\n"
        ),
    );
    let ran = scratch.nearmiss(&CHECK).env("HOST_TOKEN", "hush").run();
    assert!(ran.status == 2 && !ran.stdout.contains_str("hush"), "{ran:?}");
    for (subject, fix) in [
        ("address", "--behind-tls-proxy"),
        ("webhook secret", "UNSET_SECRET"),
        ("provider", "check `issuer`"),
        ("index", "empty folder"),
        ("source gone", "gone"),
        ("source tool", "tool.git"),
        ("source acme", "HOST_TOKEN"),
    ] {
        let is_named =
            |line: &[u8]| line.starts_with_str(format!("FAILED  {subject}")) && line.contains_str(fix);
        assert!(ran.stdout.lines().any(is_named), "{subject}: {}", ran.stdout);
    }
}

#[test]
fn a_server_may_be_named_without_a_scheme() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "needle\n");
    let serving = Serving::start(&scratch, &["serve"]);
    let address = serving.url.strip_prefix("http://").unwrap();
    nearmiss_testkit::wait_until(|| scratch.nearmiss(&["--server", address, "needle"]).run().status == 0);
}
