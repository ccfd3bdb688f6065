//! The HTTP server: the API under `/api/v1`, and the web interface that is built on it.
//!
//! A request passes the `guard`, reaches a route in `api`, `mcp` or `page`, and puts its question
//! through an `asker`, which decides what it may see and runs the work on the live `index`.

mod api;
mod asker;
mod error;
mod guard;
mod index;
mod listener;
mod mcp;
mod monitoring;
mod page;
mod parameters;
mod routes;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use nearmiss_sources::secret::SecretSource;

pub use self::asker::{MaySee, Policy};
pub use self::index::Served;
pub use self::listener::Server;
pub use self::mcp::serve_stdio;

pub struct Settings {
    pub served: Served,
    pub address: SocketAddr,
    /// Empty, or a path that begins with a slash and does not end with one.
    pub path_prefix: String,
    /// Names, in lower case, by which the server may be reached besides its address.
    pub allowed_hosts: Vec<String>,
    /// Without one, webhooks are refused.
    pub webhook_secret: Option<SecretSource>,
    /// How long a search may run before it answers with what it has.
    pub time_limit: Duration,
    /// Without one, everybody sees everything.
    pub policy: Option<Policy>,
}

/// What all requests share.
struct Service {
    settings: Settings,
    index: index::LiveIndex,
    turns: asker::Turns,
    metrics: monitoring::Metrics,
}

impl Service {
    fn start(settings: Settings) -> Arc<Self> {
        let metrics = monitoring::Metrics::new();
        let index = index::LiveIndex::start(&settings.served, metrics.sync_failures.clone());
        Arc::new(Self { settings, index, turns: Default::default(), metrics })
    }
}
