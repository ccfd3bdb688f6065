//! What an agent is told. Most agents read it in every conversation, so it is short.

use crate::{Launch, NAME, Searched};

/// A skill's front matter. The agent sees only the description until it chooses the skill.
pub(crate) const SKILL: &str = "\
---
name: nearmiss
description: Search code with nearmiss. Use it before grep, glob or reading files, to find where something is done, a definition, its callers or implementations, the source of an error message, or the commit that changed a name.
---

";

/// The front matter of a Cursor rule for every conversation.
pub(crate) const ALWAYS_APPLY: &str = "---\nalwaysApply: true\n---\n\n";

/// The front matter of VS Code's instructions for every file.
pub(crate) const APPLY_TO_ALL: &str =
    "---\ndescription: Use when searching or navigating code.\napplyTo: '**'\n---\n\n";

const TOOLS: &str = "\
## Searching code with nearmiss

To find code, use the `nearmiss` MCP tools before grep, glob or reading whole files:

- `search` takes the task in a sentence, or a half-remembered name, and gives the functions that matter. Start here.
- `grep` gives every exact match of a string or a regex.
- `find_definition` includes the body. `find_references` gives the real uses with their callers, or on request the implementations.
- `outline` shows what a file or folder holds, `history` what changed, and `read_file` the lines that you need.
";

const WORKTREES: &str = "- In a git worktree, pass its path as `folder`.\n";

const REPOSITORIES: &str = "- `list_repos` names the repositories that are searched.\n";

const SHELL: &str = r#"
From the shell: `nearmiss "QUESTION"`, `nearmiss grep` (ripgrep's flags), `nearmiss def NAME`,
`nearmiss refs [--implementations] NAME`, and `nearmiss type:diff NAME` for the commits that changed it.
"#;

impl Launch {
    /// The instructions, in Markdown.
    pub fn instructions(&self) -> String {
        let scope = if self.searched == Searched::WorkingFolder { WORKTREES } else { REPOSITORIES };
        let mut text = [TOOLS, scope, SHELL].concat();
        let prefix = self.shell_prefix();
        if prefix != NAME {
            text += &format!("In place of `nearmiss`, type:\n\n    {prefix}\n");
        }
        text
    }
}
