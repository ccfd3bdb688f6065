//! Files as people and programs write them, and broken ones.

use nearmiss_agents::Action;

use crate::home::{Home, RECORD, assert_refused};

const JSON: &str = ".cursor/mcp.json";
const TOML: &str = ".codex/config.toml";
const MARKDOWN: &str = ".codex/AGENTS.md";
const AGENTS: &[&str] = &["codex", "cursor"];

const SAMPLES: &[(&str, &str)] = &[
    (JSON, ""),
    (JSON, " \n"),
    (JSON, "{}"),
    (JSON, "// only a comment"),
    (JSON, "{\n  \"mcpServers\": {}\n}\n"),
    (JSON, "{\n  \"mcpServers\": {\n    // none yet\n  }\n}\n"),
    (JSON, r#"{"z":1.50,"mcpServers":{"db":{"env":{"KEY":"hunter2"}}},"a":[1e999,12345678901234567890123]}"#),
    (
        JSON,
        "// top\n{\n\t\"mcpServers\": {\n\t\t/* mine */\n\t\t\"db\": {\"command\": \"é\"}, // why\n\t},\n}\n",
    ),
    (JSON, "{\n    \"theme\": \"dark\" // no comma\n}\n// the end\n"),
    (TOML, ""),
    (TOML, "# only a comment"),
    (
        TOML,
        "model = 'o3' # mine\nsince = 2024-01-02\n\n[mcp_servers.db]\nenv = { KEY = \"hunter2\" }\n\n[tui]\n",
    ),
    (TOML, "[mcp_servers]\ndb.command = \"db\"\n"),
    (TOML, "mcp_servers.db.command = \"db\"\nmodel = \"o3\"\n"),
    (TOML, "mcp_servers = { db = { command = \"db\" } } # inline\n"),
    (TOML, "mcp_servers = {\n  # mine\n  db = { command = \"db\" }, # why\n}\n"),
    (TOML, "mcp_servers = {}\n"),
    (TOML, "note = '''\n[mcp_servers.nearmiss]\n'''\n"),
    (MARKDOWN, ""),
    (MARKDOWN, "No line end"),
    (MARKDOWN, "# Rules\n\nThe password is hunter2.\n\n\n"),
];

/// Each sample, also as Windows saves it.
fn samples() -> impl Iterator<Item = (&'static str, String)> {
    SAMPLES.iter().flat_map(|(path, text)| {
        [text.to_string(), format!("\u{feff}{}", text.replace('\n', "\r\n"))].map(|text| (*path, text))
    })
}

/// Whether `whole` has all of `part`'s characters in order, spacing aside.
fn keeps(whole: &str, part: &str) -> bool {
    let mut whole = whole.chars();
    part.chars().filter(|it| !it.is_whitespace()).all(|wanted| whole.any(|it| it == wanted))
}

#[test]
fn install_only_adds_and_uninstall_restores_every_byte() {
    for (path, text) in samples() {
        let home = Home::new();
        home.write(path, &text);
        let (before, outcomes) = (home.tree(), home.install(AGENTS));
        assert!(outcomes.contains(&Ok(Action::Add)), "{text:?}: {outcomes:?}");
        let edited = home.read(path);
        assert!(keeps(&edited, &text), "{text:?} became {edited:?}");
        if text.contains("\r\n") {
            assert!(
                edited.starts_with('\u{feff}') && !edited.replace("\r\n", "").contains('\n'),
                "{edited:?}"
            );
        }
        assert!(!home.read(RECORD).contains("hunter2"));
        assert_eq!(home.install(AGENTS), vec![Ok(Action::UpToDate); 4], "{edited:?}");
        home.uninstall(AGENTS);
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn uninstall_keeps_what_was_written_since() {
    for (path, text) in samples() {
        let home = Home::new();
        home.write(path, &text);
        home.install(AGENTS);
        let later = if path == JSON { "\n// later\n" } else { "\n# later\n" };
        home.write(path, home.read(path) + later);
        let outcomes = home.uninstall(AGENTS);
        assert!(outcomes.contains(&Ok(Action::Remove)), "{text:?}: {outcomes:?}");
        let rest = home.read(path);
        assert!(keeps(&rest, &(text.clone() + later)), "{text:?} became {rest:?}");
        assert_eq!(rest.matches("nearmiss").count(), text.matches("nearmiss").count(), "{rest:?}");
    }
}

#[test]
fn an_entry_follows_the_files_layout() {
    let home = Home::new();
    home.write(JSON, "{\n\t\"mcpServers\": {\n\t\t\"db\": {} // mine\n\t}\n}\n");
    home.install(AGENTS);
    let entry = "\t\t\"nearmiss\": {\n\t\t\t\"type\": \"stdio\",\n\t\t\t\"command\": \"nearmiss\",\n\t\t\t\"args\": [\"mcp\"]\n\t\t}\n";
    assert_eq!(
        home.read(JSON),
        format!("{{\n\t\"mcpServers\": {{\n\t\t\"db\": {{}}, // mine\n{entry}\t}}\n}}\n")
    );
}

#[test]
fn a_broken_file_is_left_as_it_is_and_the_others_are_changed() {
    let deep = "[".repeat(100_000);
    let cases: &[(&str, &[u8], &str)] = &[
        (JSON, b"{\n  \"key\": \"hunter2\"\n  \"b\": 1\n}", "not valid JSON at line 2"),
        (JSON, b"{\"key\": hunter2}", "not valid JSON at line 1"),
        (JSON, b"{\"mcpServers\": {", "not valid JSON"),
        (JSON, deep.as_bytes(), "not valid JSON"),
        (JSON, br#"{"cut": "\ud83d"}"#, "unpaired high surrogate"),
        (JSON, b"[]", "the file should hold names"),
        (JSON, b"{\"mcpServers\": []}", "\"mcpServers\" should hold names"),
        (JSON, b"{\"mcpServers\": {}, \"mcpServers\": {\"db\": {}}}", "twice"),
        (JSON, b"\xff\xfe{\0}\0", "save it as UTF-8"),
        (JSON, b"{\0}\0", "save it as UTF-8"),
        (TOML, b"a = 1\nkey = \"hunter2\n", "not valid TOML at line 2"),
        (TOML, b"[tui]\n[tui]\n", "not valid TOML at line 2"),
        (TOML, b"[[mcp_servers]]\n", "\"mcp_servers\" should hold names"),
        (MARKDOWN, b"caf\xe9", "save it as UTF-8"),
        (MARKDOWN, b"<!-- nearmiss:start -->\nMine\n", "nearmiss:end"),
        (MARKDOWN, b"<!-- nearmiss:end -->\nMine\n<!-- nearmiss:start -->\n", "nearmiss:end"),
    ];
    for (path, bytes, message) in cases {
        let mut home = Home::new();
        home.is_forced = true;
        let path = home.write(path, bytes);
        let (failed, done): (Vec<_>, Vec<_>) = home.install(AGENTS).into_iter().partition(Result::is_err);
        assert_eq!(done, vec![Ok(Action::Create); 3], "{message}");
        assert_refused(&failed[0], message);
        assert!(!format!("{failed:?}").contains("hunter2"), "{failed:?}");
        home.uninstall(AGENTS);
        assert_eq!(std::fs::read(path).unwrap(), *bytes);
    }
}
