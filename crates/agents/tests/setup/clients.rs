//! Which files each agent gets, and what they say.

use nearmiss_agents::{Action, CLIENTS, Launch, Searched};
use serde_json::json;

use crate::home::{ALL, Home, launch};

#[test]
fn each_agent_gets_an_entry_in_its_own_format() {
    let home = Home::new();
    assert_eq!(home.install(ALL), vec![Ok(Action::Create); 12]);

    let stdio = json!({"nearmiss": {"type": "stdio", "command": "nearmiss", "args": ["mcp"]}});
    assert_eq!(home.settings(".claude.json"), json!({"mcpServers": stdio}));
    assert_eq!(home.settings(".cursor/mcp.json"), json!({"mcpServers": stdio}));
    assert_eq!(home.settings(".config/Code/User/mcp.json"), json!({"servers": stdio}));
    assert_eq!(
        home.settings(".gemini/settings.json"),
        json!({"mcpServers": {"nearmiss": {"command": "nearmiss", "args": ["mcp"]}}})
    );
    assert_eq!(
        home.settings(".config/opencode/opencode.json"),
        json!({"mcp": {"nearmiss": {"type": "local", "command": ["nearmiss", "mcp"]}}})
    );
    let codex = "[mcp_servers.nearmiss]\ncommand = \"nearmiss\"\nargs = [\"mcp\"]\nenv_vars = [";
    assert!(home.read(".codex/config.toml").starts_with(codex));
}

#[test]
fn each_agent_is_told_of_the_tools_and_the_shell() {
    let home = Home::new();
    home.install(ALL);
    for (path, start) in [
        (".claude/rules/nearmiss.md", "## "),
        (".codex/AGENTS.md", "<!-- nearmiss:start -->\n"),
        (".cursor/skills/nearmiss/SKILL.md", "---\nname: nearmiss\ndescription: "),
        (".gemini/GEMINI.md", "<!-- nearmiss:start -->\n"),
        (".copilot/instructions/nearmiss.instructions.md", "---\ndescription: "),
        (".config/opencode/skills/nearmiss/SKILL.md", "---\nname: nearmiss\ndescription: "),
    ] {
        let text = home.read(path);
        assert!(text.starts_with(start), "{path}: {text}");
        for words in ["`search`", "`find_references`", "`folder`", "`nearmiss def NAME`"] {
            assert!(text.contains(words), "{path}: {text}");
        }
    }
}

#[test]
fn a_second_run_changes_nothing_and_uninstall_leaves_no_trace() {
    for home in [Home::new(), Home::with_project()] {
        let before = home.tree();
        home.install(ALL);
        let installed = home.tree();
        assert!(home.install(ALL).iter().all(|outcome| *outcome == Ok(Action::UpToDate)));
        assert_eq!(home.tree(), installed);
        assert!(home.uninstall(ALL).iter().all(|outcome| *outcome == Ok(Action::Delete)));
        assert_eq!(home.tree(), before);
        assert_eq!(home.uninstall(ALL), []);
    }
}

#[test]
fn a_project_gets_its_own_files_which_the_users_uninstall_leaves() {
    let mut home = Home::with_project();
    home.install(ALL);
    home.project = None;
    assert_eq!(home.uninstall(ALL), []);
    let expected = [
        "app/.agents/skills/nearmiss/SKILL.md",
        "app/.claude/rules/nearmiss.md",
        "app/.codex/config.toml",
        "app/.cursor/mcp.json",
        "app/.cursor/rules/nearmiss.mdc",
        "app/.gemini/settings.json",
        "app/.github/instructions/nearmiss.instructions.md",
        "app/.mcp.json",
        "app/.vscode/mcp.json",
        "app/GEMINI.md",
        "app/opencode.json",
    ];
    assert_eq!(home.installed(), expected);
}

#[test]
fn the_file_that_an_agent_prefers_is_used_if_it_exists() {
    let home = Home::new();
    home.write(".codex/AGENTS.md", "Be brief.\n");
    home.write(".codex/AGENTS.override.md", "Be thorough.\n");
    home.write(".config/opencode/AGENTS.md", "Be brief.\n");
    home.write(".config/opencode/opencode.jsonc", "{}\n");
    home.install(&["codex", "opencode"]);
    let expected = [
        ".codex/AGENTS.override.md",
        ".codex/config.toml",
        ".config/opencode/AGENTS.md",
        ".config/opencode/opencode.jsonc",
    ];
    assert_eq!(home.installed(), expected);
}

#[test]
fn variables_move_the_files_and_uninstall_finds_them_without() {
    let mut home = Home::new();
    for (name, folder) in
        [("CLAUDE_CONFIG_DIR", "a"), ("CODEX_HOME", "b"), ("GEMINI_CLI_HOME", "c"), ("XDG_CONFIG_HOME", "d")]
    {
        home.set(name, home.path(folder));
    }
    home.set("VSCODE_PORTABLE", "");
    home.install(ALL);
    for path in [
        "a/.claude.json",
        "b/config.toml",
        "c/.gemini/settings.json",
        "d/Code/User/mcp.json",
        "d/opencode/opencode.json",
    ] {
        assert!(home.read(path).contains("nearmiss"));
    }
    home.environment.variables.clear();
    home.uninstall(ALL);
    assert_eq!(home.tree(), [].into());
}

#[test]
fn vs_code_has_another_folder_on_each_system() {
    for (system, folder) in [("macos", "Library/Application Support"), ("windows", "AppData/Roaming")] {
        let mut home = Home::new();
        home.environment.system = system;
        home.install(&["vscode"]);
        assert!(home.read(&format!("{folder}/Code/User/mcp.json")).contains("nearmiss"));
    }
}

#[test]
fn an_agent_is_found_by_its_folder() {
    let home = Home::new();
    home.write(".gemini/installation_id", "");
    home.write(".config/Code/User/settings.json", "{}");
    let found = CLIENTS.iter().filter(|client| client.is_installed(&home.environment));
    assert_eq!(found.map(|client| client.id).collect::<Vec<_>>(), ["gemini", "vscode"]);
}

#[test]
fn a_bucket_gets_its_own_services_variables() {
    for (address, wanted, other) in [
        ("s3://code/main", "AWS_REGION", "AZURE_"),
        ("gs://code/main", "GOOGLE_APPLICATION_CREDENTIALS", "AWS_"),
        ("az://code/main", "AZURE_STORAGE_ACCOUNT_NAME", "AWS_"),
    ] {
        let mut home = Home::new();
        home.launch = launch(&["--index", address], Searched::at(address.as_ref()));
        home.install(ALL);
        let settings = home.read(".codex/config.toml");
        assert!(settings.contains(wanted) && !settings.contains(other), "{settings}");
    }
}

#[test]
fn variables_are_passed_by_name_and_never_by_value() {
    let mut home = Home::new();
    home.set("NEARMISS_TOKEN", "hunter2");
    home.launch = launch(&["--server", "https://code.example"], Searched::Server);
    home.install(ALL);

    let names = home.settings(".codex/config.toml")["mcp_servers"]["nearmiss"]["env_vars"].clone();
    for name in ["XDG_CACHE_HOME", "XDG_DATA_HOME", "NEARMISS_INDEX", "NEARMISS_TOKEN", "HTTPS_PROXY"] {
        assert!(names.as_array().unwrap().contains(&json!(name)), "{name}");
    }
    let passed = |path| home.settings(path)["mcpServers"]["nearmiss"]["env"].clone();
    assert_eq!(passed(".gemini/settings.json"), json!({"NEARMISS_TOKEN": "${NEARMISS_TOKEN}"}));
    assert_eq!(passed(".cursor/mcp.json"), json!({"NEARMISS_TOKEN": "${env:NEARMISS_TOKEN}"}));
    assert!(!format!("{:?}", home.tree()).contains("hunter2"));
    assert!(home.read(".codex/AGENTS.md").contains("    nearmiss --server https://code.example\n"));
}

#[test]
fn an_awkward_path_is_escaped_or_refused() {
    let (mut home, program) = (Home::new(), r#"C:\José's "tools"\nearmiss"#);
    home.launch = Launch::new(program.into(), Vec::new(), Searched::WorkingFolder).unwrap();
    home.install(ALL);
    assert_eq!(home.settings(".codex/config.toml")["mcp_servers"]["nearmiss"]["command"], program);
    assert_eq!(home.settings(".claude.json")["mcpServers"]["nearmiss"]["command"], program);

    for program in ["/opt/${x}/nearmiss", "/opt/$x/nearmiss", "/opt/{env:x}/nearmiss", "/opt/a\nb"] {
        assert!(Launch::new(program.into(), Vec::new(), Searched::WorkingFolder).is_err(), "{program}");
    }
}
