//! Follows an index from a thread of its own, so that no request waits for a download.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::mapping::OpenedStat;
use crate::verify::MAX_OPEN;
use crate::{Directory, Result, Snapshot};

const FOLDER_PAUSE: Duration = Duration::from_millis(100);
const REMOTE_PAUSE: Duration = Duration::from_millis(500);
/// The longest wait before retrying a state that failed to open, or opened with faults.
const MAX_RETRY_PAUSE: Duration = Duration::from_secs(60);

/// A thread that opens each new state of an index. It stops when this is dropped.
pub struct Follower {
    _stop: mpsc::Sender<()>,
}

impl Follower {
    /// Calls `deliver` with what `open` makes of each new state, and with each new error. If a remote index
    /// is out of reach at the start, `deliver` gets the cached state, provided that is whole.
    ///
    /// Returns once `deliver` has dealt with the first state or error.
    pub fn start<T: AsRef<[Snapshot]>>(
        directory: Directory,
        open: impl Fn(&Directory) -> Result<T> + Send + 'static,
        mut deliver: impl FnMut(Result<T>) + Send + 'static,
    ) -> Self {
        let (stop, stopped) = mpsc::channel();
        let (delivered, first_delivery) = mpsc::channel();
        let mut deliver = move |state| {
            deliver(state);
            let _ = delivered.send(());
        };
        let pause = if directory.remote().is_some() { REMOTE_PAUSE } else { FOLDER_PAUSE };
        let is_whole = |state: &T| state.as_ref().iter().all(Snapshot::is_whole);
        std::thread::spawn(move || {
            let (mut seen, mut last_failure) = (None, None);
            let (mut retry_at, mut retry_pause) = (None::<Instant>, pause);
            let mut opened_stats: Vec<OpenedStat> = Vec::new();
            loop {
                let is_due = retry_at.is_some_and(|at| Instant::now() >= at)
                    || opened_stats.iter().any(OpenedStat::has_changed);
                let generation = match directory.remote() {
                    Some(remote) => remote.poll_generation(),
                    None => directory.generation(),
                };
                let opened = match generation {
                    Ok(generation) if seen == Some(generation) && !is_due => None,
                    Ok(generation) => {
                        let opened = open(&directory);
                        let is_done = opened.as_ref().is_ok_and(is_whole);
                        retry_pause = if is_done { pause } else { MAX_RETRY_PAUSE.min(retry_pause * 2) };
                        (seen, retry_at) = (
                            Some(generation),
                            Some(Instant::now() + if is_done { MAX_OPEN } else { retry_pause }),
                        );
                        opened_stats =
                            opened.iter().flat_map(T::as_ref).flat_map(Snapshot::opened_stats).collect();
                        Some(opened)
                    }
                    Err(error) => {
                        if seen.is_none() && last_failure.is_none() {
                            let cached = open(&Directory::new(directory.root())).ok().filter(is_whole);
                            cached.into_iter().for_each(|state| deliver(Ok(state)));
                        }
                        retry_at = Some(Instant::now());
                        Some(Err(error))
                    }
                };
                if let Some(opened) = opened {
                    let failure = opened.as_ref().err().map(ToString::to_string);
                    if failure.is_none() || failure != last_failure {
                        deliver(opened);
                    }
                    last_failure = failure;
                }
                if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        });
        let _ = first_delivery.recv();
        Self { _stop: stop }
    }
}
