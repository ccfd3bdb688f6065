//! The threads that requests run on.
//!
//! Each running request has a pool to itself, so one that waits holds up no other. It also runs inside
//! that pool, since handing every parallel step to sleeping threads takes longer than most steps do.

mod scans;
mod searches;

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;

pub use self::scans::ScanPools;
pub use self::searches::SearchPools;

/// A pool, until this is dropped.
pub struct Lease {
    threads: Arc<ThreadPool>,
    give_back: Option<Box<dyn FnOnce() + Send>>,
}

impl Lease {
    fn new(threads: Arc<ThreadPool>, give_back: impl FnOnce() + Send + 'static) -> Self {
        Self { threads, give_back: Some(Box::new(give_back)) }
    }

    /// After a panic no outcome comes.
    pub fn spawn<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> oneshot::Receiver<T> {
        let (sender, receiver) = oneshot::channel();
        Arc::clone(&self.threads).spawn(move || {
            let outcome = work();
            // First, so that the client's next request finds the pool free.
            drop(self);
            let _ = sender.send(outcome);
        });
        receiver
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.give_back.take().into_iter().for_each(|give_back| give_back());
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// `None` if the system has no more threads to give.
fn new_pool(name: &'static str, size: usize) -> Option<Arc<ThreadPool>> {
    let builder = ThreadPoolBuilder::new().num_threads(size).thread_name(|_| name.to_owned());
    builder.panic_handler(drop).build().ok().map(Arc::new)
}
