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

/// Waits for what another thread or process is bound to do.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let is_met = (0..2000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        condition()
    });
    assert!(is_met, "it never happened");
}
