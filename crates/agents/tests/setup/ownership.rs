//! Telling what the set-up wrote from what the user or an agent did.

use nearmiss_agents::Action::*;
use nearmiss_agents::{Error, Searched};
use serde_json::json;

use crate::home::{ALL, Home, RECORD, assert_refused, clients, launch};

#[test]
fn the_users_own_entry_is_kept_unless_forced() {
    let (mut home, own) =
        (Home::new(), r#"{"mcpServers": {"nearmiss": {"url": "https://code.example/mcp"}}}"#);
    home.write(".claude.json", own);
    assert_eq!(home.install(&["claude"]), [Ok(KeepEdited), Ok(Create)]);
    assert_eq!(home.uninstall(&["claude"]), [Ok(KeepEdited), Ok(Delete)]);
    assert_eq!(home.read(".claude.json"), own);

    home.is_forced = true;
    assert_eq!(home.install(&["claude"]), [Ok(Overwrite), Ok(Create)]);
    let entry = json!({"type": "stdio", "command": "nearmiss", "args": ["mcp"]});
    assert_eq!(home.settings(".claude.json")["mcpServers"]["nearmiss"], entry);
}

#[test]
fn edited_parts_are_kept_unless_forced() {
    let mut home = Home::new();
    home.install(&["codex"]);
    home.replace(".codex/config.toml", r#"["mcp"]"#, r#"["mcp", "/src"]"#);
    home.replace(".codex/AGENTS.md", "Start here.", "Use it last.");
    let edited = home.tree();
    assert_eq!(home.install(&["codex"]), [Ok(KeepEdited), Ok(KeepEdited)]);
    assert_eq!(home.uninstall(&["codex"]), [Ok(KeepEdited), Ok(KeepEdited)]);
    assert_eq!(home.tree(), edited);

    home.is_forced = true;
    assert_eq!(home.uninstall(&["codex"]), [Ok(Delete), Ok(Delete)]);
    assert_eq!(home.tree(), [].into());
}

#[test]
fn settings_added_to_the_entry_outlast_install_but_not_uninstall() {
    let (mut home, path) = (Home::new(), ".codex/config.toml");
    home.install(&["codex"]);
    let added =
        "\n[tui]\n# mine\nbell = true\n\n[mcp_servers.nearmiss.tools.search]\napproval_mode = \"approve\"\n";
    home.write(path, home.read(path) + added);
    assert_eq!(home.install(&["codex"])[0], Ok(UpToDate));
    home.launch = launch(&["--all"], Searched::Index);
    assert_eq!(home.install(&["codex"])[0], Ok(KeepEdited));
    assert_eq!(home.uninstall(&["codex"])[0], Ok(Remove));
    assert_eq!(home.read(path), "\n[tui]\n# mine\nbell = true\n");
}

#[test]
fn an_agent_may_rewrite_its_file() {
    let home = Home::new();
    home.install(&["claude", "opencode"]);
    let mut settings = home.settings(".claude.json");
    settings["numStartups"] = json!(2);
    home.write(".claude.json", settings.to_string());
    let path = ".config/opencode/opencode.json";
    home.write(path, json!({"mcp": {"servers": home.settings(path)["mcp"]}}).to_string());

    assert_eq!(home.install(&["claude", "opencode"]), vec![Ok(UpToDate); 4]);
    home.uninstall(ALL);
    assert_eq!(home.settings(".claude.json"), json!({"numStartups": 2}));
    assert_eq!(home.settings(path), json!({"mcp": {"servers": {}}}));
}

#[test]
fn another_command_replaces_the_earlier_one() {
    let mut home = Home::new();
    home.write(".gemini/settings.json", "{ \"theme\": \"dark\" } // mine\n");
    let before = home.tree();
    home.install(ALL);
    home.launch = launch(&["--all"], Searched::Index);
    assert_eq!(home.install(ALL), vec![Ok(Update); 12]);
    assert_eq!(home.settings(".claude.json")["mcpServers"]["nearmiss"]["args"], json!(["--all", "mcp"]));
    home.uninstall(ALL);
    assert_eq!(home.tree(), before);
}

#[test]
fn shared_instructions_stay_until_their_last_agent_goes() {
    let home = Home::with_project();
    home.write("app/AGENTS.md", "Be brief.\n");
    assert_eq!(home.install(&["codex"]), [Ok(Create), Ok(Add)]);
    assert_eq!(home.install(&["opencode"]), [Ok(Create), Ok(UpToDate)]);
    assert_eq!(home.uninstall(&["codex"]), [Ok(Delete), Ok(KeepShared)]);
    assert_eq!(home.uninstall(&["opencode"]), [Ok(Delete), Ok(Remove)]);
    assert_eq!(home.read("app/AGENTS.md"), "Be brief.\n");
}

#[test]
fn a_change_after_the_preview_is_not_lost() {
    let home = Home::new();
    home.write(".claude.json", "{}");
    let setup = home.setup();
    let step = &setup.install(&clients(&["claude"]), &home.launch).unwrap()[0];
    assert_eq!(setup.preview(step).unwrap(), Add);

    home.write(".claude.json", r#"{"mcpServers": {"nearmiss": {}}}"#);
    assert!(matches!(setup.apply(step, Add), Err(Error::Changed)));
    home.write(".claude.json", r#"{"numStartups": 2}"#);
    setup.apply(step, Add).unwrap();
    assert_eq!(home.settings(".claude.json")["numStartups"], 2);
}

#[test]
fn uninstall_waits_for_a_broken_file_to_be_mended() {
    let home = Home::new();
    home.install(&["claude"]);
    home.replace(".claude.json", "{", "{?");
    assert_refused(&home.uninstall(ALL)[0], "not valid JSON at line 1");
    home.replace(".claude.json", "{?", "{");
    assert_eq!(home.uninstall(ALL), [Ok(Delete)]);
}

#[test]
fn the_advice_for_a_damaged_record_works() {
    let mut home = Home::new();
    home.install(ALL);
    let record = home.write(RECORD, "{");
    let error = home.setup().uninstall(&clients(ALL)).err().unwrap().to_string();
    assert!(error.contains("agents.json") && error.contains("delete it, and give --force"), "{error}");
    std::fs::remove_file(record).unwrap();
    home.is_forced = true;
    home.uninstall(ALL);
    assert_eq!(home.installed(), [""; 0]);
}
