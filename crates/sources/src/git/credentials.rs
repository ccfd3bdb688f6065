//! A login for a git server.

use std::process::Command;

use crate::secret::Secret;

/// An HTTP login that is given to one origin only, wherever git is redirected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credentials {
    pub(super) origin: String,
    pub(super) username: Secret,
    /// If there is no password, the user's credential helpers are asked for one.
    pub(super) password: Option<Secret>,
    /// The password is sent as a bearer token, without the user name.
    pub(super) is_bearer: bool,
}

impl Credentials {
    /// Has `command` log in when it fetches `url`.
    pub(super) fn give_to(&self, command: &mut Command, url: &str) {
        let section = format!("credential.{}", self.origin);
        command.env("NEARMISS_GIT_USERNAME", self.username.expose());
        let Some(password) = &self.password else {
            command.arg(format!("--config-env={section}.username=NEARMISS_GIT_USERNAME"));
            return;
        };
        if self.is_bearer {
            command.env("NEARMISS_GIT_HEADER", format!("Authorization: Bearer {}", password.expose()));
            command.arg(format!("--config-env=http.{}.extraHeader=NEARMISS_GIT_HEADER", self.origin));
            // Git would send the header on to wherever it is redirected. The setting for the whole URL wins
            // over any of the user's.
            command.env("NEARMISS_GIT_FALSE", "false");
            for scope in [&self.origin, url] {
                command.arg(format!("--config-env=http.{scope}.followRedirects=NEARMISS_GIT_FALSE"));
            }
            command.args(["-c", "credential.helper="]);
            return;
        }
        command.env("NEARMISS_GIT_PASSWORD", password.expose());
        // The empty value turns off the user's helpers, which would save the token.
        command.args(["-c", "credential.helper=", "-c", &format!("{section}.helper={CREDENTIAL_HELPER}")]);
    }

    pub(super) fn redact(&self, message: &str) -> String {
        let password = self.password.as_ref().filter(|password| !password.expose().is_empty());
        password.unwrap_or(&self.username).redact(message)
    }
}

/// `printf` is built into the shell, so the values are on no command line.
const CREDENTIAL_HELPER: &str = r#"!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$NEARMISS_GIT_USERNAME" "$NEARMISS_GIT_PASSWORD"; }; f"#;
