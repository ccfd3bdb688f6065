//! The HTTP server: the API under `/api/v1`, and the web interface that is built on it.
//!
//! A request passes the `guard` and the gate of [`access`], which decides who is calling and what they may
//! see. It reaches a route in `api`, `mcp`, `zoekt` or `page`, and puts its question through a `caller`, which
//! runs the engine within the `limits`.

pub mod access;
mod api;
mod caller;
mod error;
mod guard;
mod hang_up;
mod limits;
mod listener;
mod mcp;
mod metrics;
mod monitoring;
mod page;
mod parameters;
mod peer;
mod routes;
mod served;
mod service;
mod settings;
mod tls;
mod worker_monitor;
mod zoekt;

pub use self::listener::{Server, until_signal};
pub use self::mcp::{serve_folders_on_stdio, serve_stdio};
pub use self::served::Served;
pub use self::settings::Settings;
pub use self::tls::{Tls, TlsError};
pub use self::worker_monitor::monitor_worker;
