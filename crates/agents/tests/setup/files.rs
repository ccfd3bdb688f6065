//! Links, modes, and things that are not files.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use nearmiss_agents::Action;

use crate::home::{Home, RECORD, assert_refused, clients};

fn mode(home: &Home, path: &str) -> u32 {
    home.path(path).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_link_stays_a_link() {
    let home = Home::new();
    symlink(home.write("dotfiles/claude.json", "{}\n"), home.path(".claude.json")).unwrap();
    assert_eq!(home.install(&["claude"])[0], Ok(Action::Add));
    assert!(home.read("dotfiles/claude.json").contains("nearmiss"));
    assert_eq!(home.uninstall(&["claude"]), [Ok(Action::Remove), Ok(Action::Delete)]);
    assert!(home.path(".claude.json").is_symlink());
    assert_eq!(home.read(".claude.json"), "{}\n");
}

#[test]
fn linked_instructions_are_added_once() {
    let home = Home::with_project();
    home.write("app/AGENTS.md", "Be brief.\n");
    symlink("AGENTS.md", home.path("app/GEMINI.md")).unwrap();
    assert_eq!(home.install(&["codex", "gemini"]), [Ok(Action::Create), Ok(Action::Add), Ok(Action::Create)]);
    assert_eq!(home.read("app/GEMINI.md").matches("nearmiss:start").count(), 1);
}

#[test]
fn a_repositorys_links_reach_only_its_own_files() {
    for target in ["../.profile", ".git/config"] {
        let home = Home::with_project();
        home.write(".profile", "umask 022\n");
        symlink(target, home.path("app/GEMINI.md")).unwrap();
        assert_refused(&home.install(&["gemini"])[1], "leads out of the repository");
        assert_eq!(home.installed(), ["app/.gemini/settings.json"]);
    }
}

#[test]
fn modes_are_kept_and_new_settings_are_private() {
    let home = Home::new();
    fs::set_permissions(home.write(".cursor/mcp.json", "{}"), Permissions::from_mode(0o640)).unwrap();
    home.install(&["claude", "cursor"]);
    assert_eq!(
        [".cursor/mcp.json", ".claude.json", RECORD].map(|path| mode(&home, path)),
        [0o640, 0o600, 0o600]
    );
}

#[test]
fn a_read_only_file_is_refused() {
    let home = Home::new();
    fs::set_permissions(home.write(".claude.json", "{}"), Permissions::from_mode(0o444)).unwrap();
    assert_refused(&home.install(&["claude"])[0], "read-only; make it writable");
    assert_eq!(home.read(".claude.json"), "{}");
}

#[test]
fn what_stands_in_a_files_way_is_named() {
    let home = Home::new();
    symlink("gone", home.path(".claude.json")).unwrap();
    home.write(".claude/rules/nearmiss.md/inside", "");
    home.write(".codex", "");
    let (before, outcomes) = (home.tree(), home.install(&["claude", "codex"]));
    assert_refused(&outcomes[0], ".claude.json leads nowhere");
    assert_refused(&outcomes[1], "not a regular file");
    assert_refused(&outcomes[2], ".codex is a file, but should be a folder");
    assert_eq!(home.tree(), before);
}

#[test]
fn an_agent_is_found_by_its_program() {
    let mut home = Home::new();
    home.set("PATH", home.path("bin"));
    let (program, codex) = (home.write("bin/codex", ""), clients(&["codex"])[0]);
    assert!(!codex.is_installed(&home.environment));
    fs::set_permissions(program, Permissions::from_mode(0o755)).unwrap();
    assert!(codex.is_installed(&home.environment));
}
