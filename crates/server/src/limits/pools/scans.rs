//! The pools of scans, which give way to searches.
//!
//! A pool is lowered only once a search has to share the machine with it, because a lowered thread also
//! gives way to every other program, and cannot be raised again.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::lease::{Lease, cores, new_pool};

/// A scan is left alone until it has had about this much of one core. Most regexes need less.
const HEAD_START: Duration = Duration::from_millis(100);
/// For this long after a search has met a longer scan, scans start lowered.
const CONTENTION: Duration = Duration::from_secs(10);

/// The running and the idle pools.
#[derive(Clone, Default)]
pub struct ScanPools(Arc<Mutex<Pools>>);

#[derive(Default)]
struct Pools {
    /// Each with the start of its scan.
    running: Vec<(Arc<Pool>, Instant)>,
    idle: Vec<Arc<Pool>>,
    last_met: Option<Instant>,
}

struct Pool {
    threads: Arc<ThreadPool>,
    ids: Vec<system::ThreadId>,
    is_lowered: AtomicBool,
}

impl ScanPools {
    /// A pool for one scan. While `is_indexing`, the scan is not lowered, as it would then wait for all the indexing too.
    pub fn lease(&self, is_indexing: bool) -> Option<Lease> {
        let (idle, must_give_way) = {
            let mut pools = self.lock();
            let must_give_way = !is_indexing && pools.last_met.is_some_and(|met| met.elapsed() < CONTENTION);
            pools.idle.retain(|pool| must_give_way || !pool.is_lowered.load(Relaxed));
            (pools.idle.pop(), must_give_way)
        };
        let (all, pool) = (self.clone(), idle.or_else(Pool::new)?);
        if must_give_way {
            pool.lower();
        }
        self.lock().running.push((Arc::clone(&pool), Instant::now()));
        Some(Lease::new(Arc::clone(&pool.threads), move || {
            let mut pools = all.lock();
            pools.running.retain(|(other, _)| !Arc::ptr_eq(other, &pool));
            pools.idle.push(pool);
        }))
    }

    /// Lowers the scans that have had their head start, as a search is starting beside so many `searches`.
    pub fn make_way(&self, searches: usize, is_indexing: impl FnOnce() -> bool) {
        let mut pools = self.lock();
        let head_start = HEAD_START * (searches + pools.running.len()).div_ceil(cores()) as u32;
        let is_long = |(_, started): &&(Arc<Pool>, Instant)| started.elapsed() > head_start;
        if pools.running.iter().any(|scan| is_long(&scan)) && !is_indexing() {
            pools.running.iter().filter(is_long).for_each(|(pool, _)| pool.lower());
            pools.last_met = Some(Instant::now());
        }
    }

    fn lock(&self) -> MutexGuard<'_, Pools> {
        self.0.lock().expect("no holder panics")
    }
}

impl Pool {
    fn new() -> Option<Arc<Self>> {
        let threads = new_pool("scan", cores())?;
        let ids = threads.broadcast(|_| system::thread_native_id());
        Some(Arc::new(Self { threads, ids, is_lowered: AtomicBool::new(false) }))
    }

    fn lower(self: &Arc<Self>) {
        if !self.is_lowered.swap(true, Relaxed) {
            // On a thread of its own, since the library also resets the nice value of whichever thread calls it.
            let pool = Arc::clone(self);
            let _ =
                std::thread::Builder::new().spawn(move || pool.ids.iter().copied().for_each(system::lower));
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use thread_priority::{NormalThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy};
    pub use thread_priority::{ThreadId, thread_native_id};

    /// Unlike a nice value, this policy makes a thread leave its core the moment another wants it.
    pub fn lower(thread: ThreadId) {
        let idle = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Idle);
        // It reports a failure if the caller's own nice value cannot be set, after it has set the policy.
        let _ = thread_priority::set_thread_priority_and_policy(thread, ThreadPriority::Min, idle);
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub type ThreadId = ();

    pub fn thread_native_id() {}

    pub fn lower((): ThreadId) {}
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use nearmiss_testkit::wait_until;

    use super::*;

    fn is_lowered() -> bool {
        const POLICY_FIELD: usize = 38;
        const SCHED_IDLE: &str = "5";
        let status = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        status.rsplit(") ").next().unwrap().split(' ').nth(POLICY_FIELD) == Some(SCHED_IDLE)
    }

    #[test]
    fn only_a_long_scan_that_meets_a_search_is_lowered() {
        let pools = ScanPools::default();
        pools.make_way(0, || false);
        let lease = pools.lease(false).unwrap();
        let all = pools.clone();
        let scan = lease.spawn(move || {
            std::thread::sleep(2 * HEAD_START);
            all.make_way(0, || true);
            all.make_way(1 << 20, || false);
            assert!(!is_lowered() && all.lock().last_met.is_none());
            all.make_way(0, || false);
            wait_until(is_lowered);
        });
        scan.blocking_recv().unwrap();
        assert!(!is_lowered() && !pools.lease(true).unwrap().spawn(is_lowered).blocking_recv().unwrap());
    }
}
