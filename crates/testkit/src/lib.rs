//! Real git repositories, a mock code host, and a real Gitea, NATS and S3, all on this machine. Failures panic.

mod daemon;
#[cfg(unix)]
mod gitea;
mod http;
mod mock_host;
mod nats;
mod repository;
mod seaweed;

#[cfg(unix)]
pub use gitea::Gitea;
pub use http::{Request, Response, Server};
pub use mock_host::{Fault, Flavour, Listed, MockHost, State};
pub use nats::{Nats, NatsLogin, NatsOptions};
pub use repository::{BareRepository, Edit, git};
pub use seaweed::Seaweed;

/// Waits for what another thread or process is bound to do.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let is_met = (0..2000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        condition()
    });
    assert!(is_met, "it never happened");
}
