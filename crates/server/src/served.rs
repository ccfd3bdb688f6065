//! What a server answers from, and the background work that keeps it current.

use std::sync::Arc;
use std::time::Duration;

use nearmiss_cluster::connection::Connection;
use nearmiss_cluster::jobs::Scheduler;
use nearmiss_cluster::search::TopologyFollower;
use nearmiss_engine::{Engine, Partitioned};
use nearmiss_index::Directory;
use nearmiss_sources::sync::{self, Declaration, Outcome};
use nearmiss_sources::working::WorkingFolder;
use prometheus_client::metrics::counter::Counter;

/// What a server answers from.
pub enum Served {
    /// A folder whose index is brought up to date before each answer.
    Working(WorkingFolder),
    /// An index in a folder or a bucket.
    Index {
        directory: Directory,
        /// The pause between syncs; `None` leaves the syncing to other processes.
        poll_interval: Option<Duration>,
        /// Sources that the index is to have, as for `Syncer::declare`.
        declared: Option<Declaration>,
    },
    /// Search workers hold the shards, and this server reads only the manifests.
    /// Its syncs are jobs for the indexing workers.
    Cluster {
        directory: Directory,
        connection: Connection,
        poll_interval: Option<Duration>,
        declared: Option<Declaration>,
    },
    /// An engine that needs no background work, such as one that asks another server.
    Engine(Arc<Engine>),
}

impl Served {
    /// Starts the engine, and in a cluster the scheduler of syncs. Failed syncs are counted in `failures`.
    pub(crate) fn start(&self, failures: Counter) -> (Arc<Engine>, Option<Scheduler>) {
        match self {
            Self::Engine(engine) => (Arc::clone(engine), None),
            Self::Working(folder) => (Engine::serve_folder(folder.clone()).into(), None),
            Self::Index { directory, poll_interval, declared } => {
                let report = move |synced| log(synced, &failures);
                (
                    Engine::serve_index(directory.clone(), *poll_interval, declared.clone(), report).into(),
                    None,
                )
            }
            Self::Cluster { directory, connection, poll_interval, declared } => {
                let scheduler = poll_interval.map(|interval| {
                    Scheduler::start(connection.clone(), directory.clone(), interval, declared.clone())
                });
                let follower = TopologyFollower::start(connection.clone(), directory.clone());
                let newest = move || Some(follower.topology()? as Arc<dyn Partitioned>);
                (Engine::serve_cluster(newest).into(), scheduler)
            }
        }
    }

    /// Whether this server sees to syncing, and so has a use for webhooks.
    pub(crate) fn syncs(&self) -> bool {
        matches!(
            self,
            Self::Index { poll_interval: Some(_), .. } | Self::Cluster { poll_interval: Some(_), .. }
        )
    }
}

fn log(synced: sync::Result<Vec<Outcome>>, failures: &Counter) {
    let outcomes = synced.unwrap_or_else(|error| {
        failures.inc();
        tracing::error!(cause = error.to_string(), "the index cannot be synced");
        Vec::new()
    });
    outcomes.iter().for_each(Outcome::log);
    failures.inc_by(outcomes.iter().filter(|outcome| outcome.result.is_err()).count() as u64);
}
