//! `nearmiss.toml`: an index's location, its sources, the server's settings and the login.
//!
//! Each table has a file of its own. [`trust`] decides whether a file that was not named is obeyed.

mod config;
mod error;
mod login;
mod permissions;
mod problem;
mod server;
mod source;
pub mod trust;
mod value;

pub use self::config::{Config, TEMPLATE};
pub use self::error::Error;
pub use self::login::{LoginConfig, MAX_SESSION_LIFETIME, OidcConfig, ProxyConfig};
pub use self::permissions::{Grant, MirrorConfig, PermissionsConfig, user_name};
pub use self::server::ServerConfig;
pub use self::source::SourceConfig;
