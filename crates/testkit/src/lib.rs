//! Real git repositories, a mock code host and a real Gitea, all on this machine. Failures panic.

#[cfg(unix)]
mod gitea;
mod http;
mod mock_host;
mod repository;

#[cfg(unix)]
pub use gitea::Gitea;
pub use http::{Request, Response, Server};
pub use mock_host::{Fault, Flavour, Listed, MockHost, State};
pub use repository::{BareRepository, Edit, git};
