//! Syncing through a JetStream work queue. A job only says which sources to look at, so doing it
//! twice or late does no harm, and the next poll replaces one that is lost.

mod indexer;
mod plan;
mod queue;
mod scheduler;

pub use self::indexer::Indexer;
pub use self::scheduler::{Scheduler, request_sync};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the job queue: {0}; NATS must be running, with JetStream enabled")]
    Queue(String),
    #[error(transparent)]
    Sync(#[from] nearmiss_sources::sync::Error),
    #[error(transparent)]
    Index(#[from] nearmiss_index::Error),
}
