//! What can go wrong with a code host.

use std::time::SystemTime;

use url::Url;

use super::kind::HostKind;
use crate::secret::{SecretError, SecretSource};

/// A failure to ask a code host. No message holds a token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{text:?} does not name an owner on a code host; write {}", forms(*.kind))]
    BadSelector { kind: HostKind, text: String },
    #[error("the host's address must be an http:// or https:// URL without credentials or a query")]
    BadAddress,
    #[error("bad repository pattern: {0}")]
    BadGlob(#[from] globset::Error),
    #[error(transparent)]
    Token(#[from] SecretError),
    #[error("{url} refused access ({message}); {advice}")]
    Refused { url: String, message: String, advice: String },
    #[error("{url} was not found; check the name, and that the token may see it")]
    NotFound { url: String },
    /// The host must not be asked again before `retry_at`.
    #[error(
        "{url} is limiting requests; try again after {}{}",
        humantime::format_rfc3339_seconds(*.retry_at),
        token_advice(.missing_token)
    )]
    RateLimited {
        url: String,
        retry_at: SystemTime,
        /// Where a token was looked for, if the requests went without one.
        missing_token: Option<SecretSource>,
    },
    #[error("{url} failed: {message}")]
    Failed { url: String, message: String },
    #[error("the list of repositories is incomplete: {0}")]
    Incomplete(String),
    #[error(
        "{0} does not hold an RSA private key in PEM form; use the .pem file from the app's settings page"
    )]
    BadAppKey(SecretSource),
    #[error("the GitHub App {app} is not installed for {owner}; install it from the app's settings page")]
    AppNotInstalled { app: String, owner: String },
    #[error(
        "{0} needs the name of the token's user; give --token-user (`token_user` in a configuration file)"
    )]
    NeedsUser(HostKind),
    #[error(
        "permissions cannot be mirrored from {0}; remove this mirror, and give access with [[permissions.grant]]"
    )]
    NoMirror(HostKind),
}

impl Error {
    pub(super) fn failed(url: &Url, message: impl ToString) -> Self {
        Self::Failed { url: shown(url), message: message.to_string() }
    }
}

/// A URL for a message, without its query.
pub(super) fn shown(url: &Url) -> String {
    url[..url::Position::AfterPath].to_owned()
}

fn forms(kind: HostKind) -> String {
    kind.host().forms().iter().map(|form| format!("{kind}:{form}")).collect::<Vec<_>>().join(" or ")
}

fn token_advice(missing_token: &Option<SecretSource>) -> String {
    missing_token.as_ref().map_or_else(String::new, |place| {
        format!(
            ", or put a token in {place}: the limit without one is far lower (on GitHub, 60 requests an hour)"
        )
    })
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
