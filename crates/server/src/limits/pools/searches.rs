//! The pools of searches. One that runs alone gets every core, and the more run at once, the fewer each gets.

use std::sync::{Arc, Mutex, MutexGuard};

use rayon::ThreadPool;

use super::lease::{Lease, cores, new_pool};

/// The pools, largest first; `None` for one that is in use.
#[derive(Clone, Default)]
pub struct SearchPools(Arc<Mutex<Vec<Option<Arc<ThreadPool>>>>>);

impl SearchPools {
    /// The largest free pool, or a new one; `None` if the system has no more threads.
    pub fn lease(&self) -> Option<Lease> {
        let mut pools = self.lock();
        let place = pools.iter().position(Option::is_some).unwrap_or(pools.len());
        if place == pools.len() {
            pools.push(Some(new_pool("search", (cores() / (place + 1)).max(1))?));
        }
        let (all, pool) = (self.clone(), pools[place].take()?);
        Some(Lease::new(Arc::clone(&pool), move || all.lock()[place] = Some(pool)))
    }

    /// How many searches are running.
    pub fn running(&self) -> usize {
        self.lock().iter().filter(|pool| pool.is_none()).count()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Option<Arc<ThreadPool>>>> {
        self.0.lock().expect("no holder panics")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_free_pool_is_leased_and_comes_back_after_a_panic() {
        let pools = SearchPools::default();
        let size = |lease: Lease| lease.spawn(rayon::current_num_threads).blocking_recv().unwrap();
        let (first, second) = (pools.lease().unwrap(), pools.lease().unwrap());
        assert_eq!(size(second), (cores() / 2).max(1));
        assert!(first.spawn(|| panic!("as planned")).blocking_recv().is_err());
        nearmiss_testkit::wait_until(|| pools.lock()[0].is_some());
        assert_eq!((size(pools.lease().unwrap()), pools.lock().len()), (cores(), 2));
    }
}
