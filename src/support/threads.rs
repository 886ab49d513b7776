//! Worker threads that survive a fork.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZero;
use std::process;

/// How many threads this process can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The calling thread and its helpers, which start when they are first needed.
#[derive(Debug)]
pub struct Crew {
    size: usize,
    /// The helpers, and the process in which they live.
    helpers: Option<(ThreadPool, u32)>,
}

impl Crew {
    pub fn new(size: usize) -> Self {
        Self { size: size.max(1), helpers: None }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Runs `work` on every job, the first on this thread, and returns when all are done.
    pub fn share<J: Send>(&mut self, mut jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        let Some(pool) = self.pool() else { return jobs.for_each(work) };
        let (own, work) = (jobs.next(), &work);
        pool.in_place_scope(|scope| {
            jobs.for_each(|job| scope.spawn(move |_| work(job)));
            own.map(work);
        });
    }

    /// The helpers, unless there are to be none or the system refuses to start them.
    fn pool(&mut self) -> Option<&ThreadPool> {
        if self.size == 1 {
            return None;
        }
        self.disown_after_fork();
        if self.helpers.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(self.size - 1).build().ok()?;
            self.helpers = Some((pool, process::id()));
        }
        self.helpers.as_ref().map(|(pool, _)| pool)
    }

    /// A forked child has the pool's locks but not its threads, so even dropping it could hang.
    fn disown_after_fork(&mut self) {
        std::mem::forget(self.helpers.take_if(|(_, owner)| *owner != process::id()));
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.disown_after_fork();
    }
}
