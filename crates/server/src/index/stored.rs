//! An index in a folder, which this server or any other process may be syncing.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use nearmiss_index::write::Options;
use nearmiss_index::{Directory, Snapshot};
use nearmiss_sources::catalog::{Catalog, Origin};
use nearmiss_sources::sync::{Change, Outcome, RefreshSettings, Refresher, Result};
use prometheus_client::metrics::counter::Counter;

use super::FirstBuild;

pub struct Stored {
    directory: Directory,
    /// With its folder's time, since an index that is built anew counts generations from 1 again.
    opened: Mutex<Option<(Arc<Snapshot>, Option<SystemTime>)>>,
    pub refresher: Option<Refresher>,
}

impl Stored {
    pub(super) fn start(
        directory: &Directory,
        poll_interval: Option<Duration>,
        declared: Option<Vec<(String, Origin)>>,
        first_build: Arc<FirstBuild>,
        failures: Counter,
    ) -> Self {
        let mut stored = Self { directory: directory.clone(), opened: Mutex::default(), refresher: None };
        if poll_interval.is_none() || stored.has_synced(declared.as_deref().unwrap_or_default()) {
            first_build.end();
        }
        stored.refresher = poll_interval.map(|interval| {
            let (directory, options) = (directory.clone(), Options::default());
            Refresher::start(RefreshSettings { directory, options, interval, declared }, move |synced| {
                log(synced, &failures);
                first_build.end();
            })
        });
        stored
    }

    /// Looking costs a few microseconds, so every request does, and none misses a finished sync.
    pub fn published(&self) -> Result<Option<Arc<Snapshot>>> {
        let Some(generation) = self.directory.generation()? else {
            *self.opened.lock().expect("no holder panics") = None;
            return Ok(None);
        };
        let time = self.directory.root().metadata().and_then(|metadata| metadata.modified()).ok();
        let mut opened = self.opened.lock().expect("no holder panics");
        if opened.as_ref().is_none_or(|(snapshot, then)| snapshot.generation() != generation || *then != time)
        {
            *opened = Some((Arc::new(Snapshot::open(&self.directory)?), time));
        }
        Ok(opened.as_ref().map(|(snapshot, _)| Arc::clone(snapshot)))
    }

    pub fn last_opened(&self) -> Option<Arc<Snapshot>> {
        self.opened.lock().expect("no holder panics").as_ref().map(|(snapshot, _)| Arc::clone(snapshot))
    }

    /// Whether every source, in the index or `declared`, has had a sync.
    fn has_synced(&self, declared: &[(String, Origin)]) -> bool {
        let catalog = self.published().ok().flatten().and_then(|snapshot| Catalog::of(&snapshot).ok());
        catalog.is_some_and(|catalog| {
            declared.iter().all(|(name, _)| catalog.get(name).is_some())
                && catalog.sources.iter().all(|it| it.last_success.is_some() || it.last_error.is_some())
        })
    }
}

fn log(synced: Result<Vec<Outcome>>, failures: &Counter) {
    let outcomes = synced.unwrap_or_else(|error| {
        failures.inc();
        tracing::error!(cause = error.to_string(), "the index cannot be synced");
        Vec::new()
    });
    for Outcome { name: source, result } in outcomes {
        match result {
            Ok(Change::Read(0)) => {}
            Ok(Change::Read(files)) => tracing::info!(source, files, "synced"),
            Ok(Change::RenamedFrom(from)) => tracing::info!(source, from, "renamed"),
            Ok(Change::Removed) => tracing::info!(source, "removed"),
            Err(error) => {
                failures.inc();
                tracing::warn!(source, cause = error.to_string(), "a source cannot be synced");
            }
        }
    }
}
