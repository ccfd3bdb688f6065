//! Sources and links as text. Nothing here opens a connection.

use nearmiss_sources::git::{ObjectId, web_url, without_credentials};
use nearmiss_sources::spec::SourceSpec;
use nearmiss_testkit::BareRepository;
use tempfile::TempDir;

#[test]
fn tells_kinds_of_source_apart_and_names_them() {
    let folder = TempDir::new().unwrap();
    BareRepository::create(folder.path().join("bare"));
    BareRepository::create(folder.path().join("work/.git"));
    for (text, kind, name) in [
        ("work/", "Folder", "work"),
        ("work/.git/..", "Folder", "work"),
        ("-x", "Folder", "-x"),
        ("./github:acme", "Folder", "github:acme"),
        ("bare", "Git", "bare"),
        ("work/.git", "Git", "work"),
        ("away.git", "Git", "away"),
        ("file:///srv/my%20tool.git/", "Git", "my tool"),
        ("https://me:pw@h.test/a/tool.git", "Git", "tool"),
        ("ssh://git@h.test:2222/a/tool", "Git", "tool"),
        ("git@h.test:tool.git", "Git", "tool"),
        ("git@[::1]:/srv/tool.git", "Git", "tool"),
        ("GitHub:acme", "Host", "acme"),
        ("gitlab:https://h.test/acme/team/", "Host", "team"),
    ] {
        let spec = SourceSpec::parse_in(text, folder.path()).unwrap();
        assert!(format!("{spec:?}").starts_with(kind), "{text}: {spec:?}");
        assert_eq!(spec.default_name().unwrap(), name);
    }
}

#[test]
fn refuses_what_is_no_source_without_showing_passwords() {
    for text in [
        "",
        "github:",
        "github:a/b",
        "gitlab:a/../b",
        "gitea:a?b",
        "gitea:https://h.test",
        "gitea:https://me:hush@h.test/acme",
        "ftp://me:hush@h.test/a",
        "ext::program",
        "-option:path",
        "ssh://-option/path",
    ] {
        assert!(!SourceSpec::parse(text).unwrap_err().to_string().contains("hush"), "{text}");
    }
}

#[test]
fn strips_credentials() {
    for (url, expected) in [
        ("https://me:p@ss@h.test/a@b.git", "https://h.test/a@b.git"),
        ("HTTPS://token@h.test/a", "HTTPS://h.test/a"),
        ("ssh://git:pw@h.test/a", "ssh://git@h.test/a"),
        ("git@h.test:a", "git@h.test:a"),
    ] {
        assert_eq!(without_credentials(url), expected);
    }
}

#[test]
fn links_to_lines() {
    let commit = ObjectId::from_bytes(&[0xab; 20]).unwrap();
    let link = |url, path: &[u8], line| {
        web_url(url, commit, path, line).map(|link| link.replace(&commit.to_string(), "ID"))
    };
    assert_eq!(
        link("git@github.com:a/b.git", b"c d/#?\xff.rs", Some(3)).unwrap(),
        "https://github.com/a/b/blob/ID/c%20d/%23%3F%FF.rs#L3"
    );
    assert_eq!(
        link("https://me:pw@gitlab.test:8443/a/b/c.git", b"R.md", Some(1)).unwrap(),
        "https://gitlab.test:8443/a/b/c/-/blob/ID/R.md?plain=1#L1"
    );
    assert_eq!(
        link("ssh://git@codeberg.org:22/a/b", b"R.md", None).unwrap(),
        "https://codeberg.org/a/b/src/commit/ID/R.md"
    );
    assert_eq!(link("https://h.test/a/b", b"c", None), None);
    assert_eq!(link("/srv/github/a.git", b"c", None), None);
}
