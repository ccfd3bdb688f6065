//! Reading the configuration file, and what is said of its mistakes.

use std::path::Path;
use std::time::Duration;

use nearmiss_config::{Config, Error, ServerConfig};
use nearmiss_sources::hosts::HostSelector;
use nearmiss_sources::secret::SecretSource;
use nearmiss_sources::spec::SourceSpec;
use tempfile::TempDir;

fn selector(text: &str) -> HostSelector {
    match SourceSpec::parse(text).unwrap() {
        SourceSpec::Host(selector) => selector,
        other => panic!("{other:?} is not a host"),
    }
}

const SAMPLE: &str = r#"index = "index"

[server]
listen = "127.0.0.1:8080"
path_prefix = "code/"
poll_interval = "5m"
allowed_hosts = ["Code.test"]
webhook_secret_env = "HOOK"

[[source]]
location = "notes"
hidden = true

[[source]]
location = "https://h.test/a/tool.git"
name = "other"
branches = ["release/*"]
token_env = "TOKEN"

[[source]]
location = "gitlab:acme/team"
address = "https://h.test/lab/"
exclude = ["old-*"]
forks = false
token_file = "token"
"#;

fn load(folder: &Path, text: &str) -> Result<Config, Error> {
    std::fs::write(folder.join("nearmiss.toml"), text).unwrap();
    Config::load(&folder.join("nearmiss.toml"))
}

#[test]
fn reads_every_key_with_paths_relative_to_the_file() {
    let temporary = TempDir::new().unwrap();
    let folder = temporary.path();
    let config = load(folder, SAMPLE).unwrap();
    assert_eq!(config.index, Some(folder.join("index")));
    let server = ServerConfig {
        listen: Some("127.0.0.1:8080".into()),
        path_prefix: Some("/code".into()),
        poll_interval: Some(Duration::from_secs(300)),
        allowed_hosts: vec!["code.test".into()],
        webhook_secret: Some(SecretSource::Variable("HOOK".into())),
        ..ServerConfig::default()
    };
    assert_eq!(config.server, server);
    let [notes, tool, team] = &config.sources[..] else { panic!() };
    assert_eq!([&notes.name, &tool.name, &team.name], ["notes", "other", "team"]);
    assert_eq!(
        (&notes.spec, notes.hidden, notes.no_ignore),
        (&SourceSpec::Folder(folder.join("notes")), true, false)
    );
    assert_eq!(tool.branches, ["release/*"]);
    assert_eq!(tool.token, Some(SecretSource::Variable("TOKEN".into())));
    let expected = HostSelector {
        address: "https://h.test/lab".into(),
        exclude: vec!["old-*".into()],
        forks: false,
        token: Some(SecretSource::File(folder.join("token"))),
        ..selector("gitlab:acme/team")
    };
    assert_eq!(team.spec, SourceSpec::Host(expected));

    assert_eq!(load(folder, &format!("\u{feff}{}\r\n\r\n", SAMPLE.replace('\n', " \r\n"))).unwrap(), config);
    assert_eq!(load(folder, "").unwrap(), Config { path: config.path.clone(), ..Config::default() });
    assert_eq!(load(folder, "index = 's3://b/p'").unwrap().index.unwrap().to_str(), Some("s3://b/p"));
}

#[test]
fn files_are_read_as_they_are_saved_or_the_cause_is_named() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("nearmiss.toml");
    let secret = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        let read = SecretSource::File(path.clone()).read();
        read.map_or_else(|error| error.to_string(), |secret| secret.expose().to_owned())
    };
    let expected = load(folder.path(), SAMPLE).unwrap();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let wide = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        assert_eq!(secret(&wide("\u{feff}hush\r\n")), "hush");
        assert!(secret(&wide("hush\r\n")).ends_with("save it as UTF-8"));
        std::fs::write(&path, wide(&format!("\u{feff}{SAMPLE}"))).unwrap();
        assert_eq!(Config::load(&path).unwrap(), expected);
    }
    assert!(secret(b"caf\xe9").ends_with("save it as UTF-8"));
    assert!(secret(b"\r\n").ends_with("nearmiss.toml is empty; put the secret there"));
    assert!(secret(b"name\nhush").ends_with("on one line"));
}

#[test]
fn mistakes_get_their_line_and_their_fix() {
    let folder = TempDir::new().unwrap();
    for (right, wrong, expected) in [
        ("index =", "indx =", "line 1: unknown key `indx`; did you mean `index`?"),
        (
            "poll_interval",
            "Poll-Interval",
            "line 6: unknown key `Poll-Interval`; did you mean `poll_interval`?",
        ),
        ("[[source]]", "[[sources]]", "line 10: unknown key `sources`; did you mean `source`?"),
        ("location", "url", "line 11: unknown key `url`; did you mean `location`?"),
        ("listen", "zzz", "line 4: unknown key `zzz`; the keys here are listen, "),
        ("token_env = \"TOKEN", "token = \"hush", "line 18: unknown key `token`; did you mean `token_env`?"),
        ("location = \"notes\"", "", "line 10: missing key `location`"),
        ("\"5m\"", "300", "line 6: `poll_interval` takes a time"),
        ("\"5m\"", "\"0s\"", "line 6: `poll_interval` takes a time"),
        (":8080", "", "line 4: `listen` takes"),
        ("code/", "<code>", "line 5: `path_prefix` takes"),
        ("Code.test", "https://code.test", "line 7: `allowed_hosts` takes"),
        ("hidden", "forks", "line 12: `forks` is only for code hosts"),
        ("release/*", "release/[", "line 17: bad branch pattern"),
        ("old-*", "old-[", "line 23: bad repository pattern"),
        ("other", "notes", "line 14: two sources are named \"notes\""),
        ("TOKEN", "$TOKEN", "line 18: `token_env` takes the name"),
        ("forks = false", "token_env = 'A'", "line 25: give `token_env` or `token_file`, not both"),
        (
            SAMPLE,
            "[source]\nlocation = 'a'",
            "line 1: a list is needed here; a table that can be repeated has two brackets, as in [[source]]",
        ),
        ("listen", "tls_key", "line 4: give both `tls_certificate` and `tls_key`"),
        (SAMPLE, "[login]\nsession_lifetime = '1y'", "line 2: `session_lifetime` takes"),
        (
            SAMPLE,
            "[login.oidc]\nissuer = 'http://h.test'\nclient_id = ''\nurl = ''",
            "line 2: `issuer` takes an https",
        ),
        (SAMPLE, "[login.oidc]\nclient_secret = 'hush'", "line 2: unknown key `client_secret`; did you mean"),
        (SAMPLE, "[[permissions.grant]]\nrepos = ['*']", "line 2: this grant needs `users`"),
        (SAMPLE, "[[permissions.grant]]\neveryone = true\nrepos = ['[']", "line 3: error parsing glob"),
        (
            SAMPLE,
            "source = [{location = 'bitbucket:a'}]\n[[permissions.mirror]]\nsource = 'a'\nuser = '{login}'",
            "line 3: permissions cannot be mirrored from bitbucket",
        ),
        (
            SAMPLE,
            "[[source]]\nlocation = 'gitlab:a'\napp_id = 7",
            "line 3: `app_id` is only for owners on GitHub",
        ),
        (SAMPLE, "[[source]]\nlocation = 'github:a'\napp_id = 7", "line 3: `app_id` needs `app_key_file`"),
        (
            SAMPLE,
            "[[source]]\nlocation = 'github:a'\napp_key_env = 'K'",
            "line 3: an app's key needs `app_id`",
        ),
        (
            SAMPLE,
            "[[source]]\nlocation = 'github:a'\napp_id = 7\napp_key_env = 'K'\ntoken_env = 'T'",
            "not both",
        ),
        (SAMPLE, "[[source]]\nlocation = 'gitea:a'\ntoken_user = 'a:hush'", "line 3: `token_user` takes"),
        (SAMPLE, "[[source]]\nlocation = 'https://h.test/a'\ntoken_user = 'a'", "line 3: `token_user` needs"),
        (SAMPLE, "[[permissions.mirror]]\nsource = 'a'", "line 2: say whose the host's accounts are"),
        (SAMPLE, "[[permissions.mirror]]\nsource = 'a'\nuser = 'b'", "line 3: `user` must hold {login}"),
    ] {
        let message = load(folder.path(), &SAMPLE.replacen(right, wrong, 1)).unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains("hush"), "{message}");
    }
}

#[test]
fn a_source_takes_an_app_or_a_tokens_user() {
    let text = "source = [
        {location = 'github:a', app_id = 7, app_key_env = 'KEY'},
        {location = 'github:b', app_id = 'Iv1.8a61f9b3', app_key_env = 'KEY'},
        {location = 'gerrit:https://h.test', token_user = 'bot'},
        {location = 'https://h.test/c', token_user = 'bot', token_env = 'TOKEN'},
    ]";
    let sources = load(TempDir::new().unwrap().path(), text).unwrap().declared().sources;
    let expected = [
        "--app-id 7 --app-key-env KEY",
        "--app-id Iv1.8a61f9b3 --app-key-env KEY",
        "--token-user bot",
        "--token-env TOKEN --token-user bot",
    ];
    assert_eq!(sources.iter().map(|(_, origin)| origin.options()).collect::<Vec<_>>(), expected);
}

#[test]
fn a_key_in_the_wrong_table_is_told_where_it_belongs() {
    for (text, place) in [
        ("listen = '127.0.0.1:1'", "under [server]"),
        ("[server]\nindex = 'here'", "at the top, before any table"),
        ("[login]\nIssuer = 'https://login.example.com'", "under [login.oidc]"),
        ("[server]\ngroups = []", "under [permissions] or under [[permissions.grant]]"),
    ] {
        let error = Config::from_text("nearmiss.toml".as_ref(), text).unwrap_err().to_string();
        assert!(error.ends_with(&format!("it belongs {place}")), "{error}");
    }
}

#[test]
fn the_template_is_valid_as_it_is_and_with_every_setting_switched_on() {
    let parse = |text: &str| Config::from_text("nearmiss.toml".as_ref(), text).unwrap();
    assert!(parse(nearmiss_config::TEMPLATE).sources.is_empty());
    let lines = nearmiss_config::TEMPLATE.lines().filter(|line| !line.starts_with("# "));
    let all = parse(&Vec::from_iter(lines.map(|line| line.trim_start_matches('#'))).join("\n"));
    assert!(all.sources.len() == 3 && all.login.is_some_and(|login| login.oidc.is_some()));
}
