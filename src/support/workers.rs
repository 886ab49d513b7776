//! A rayon pool for short jobs, whose threads wait awake, and which survives a fork.
//!
//! With rayon's own waiting, two threads step 8,192 boards 6% slower (the median of 50 alternating runs,
//! on Zen 3). Its pools also hang in a forked child.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZero;
use std::process;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How long a thread stays awake for the next piece of work. Waking one can take as long as a
/// whole step of a large batch.
const PATIENCE: Duration = Duration::from_micros(100);

fn spin_while(waiting: impl Fn() -> bool) {
    let began = Instant::now();
    while waiting() && began.elapsed() < PATIENCE {
        std::hint::spin_loop();
    }
}

/// How many threads this process can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The calling thread and its helpers, which start when they are first needed.
#[derive(Debug)]
pub struct Workers {
    size: usize,
    /// The helpers, and the process in which they live.
    helpers: Option<(ThreadPool, u32)>,
    signals: Arc<Signals>,
}

/// Hints for threads that wait awake. Correctness rests on the scope alone.
#[derive(Debug, Default)]
struct Signals {
    /// Counts calls of [`Workers::share`].
    round: AtomicUsize,
    pending: AtomicUsize,
}

impl Workers {
    pub fn new(size: usize) -> Self {
        Self { size: size.max(1), helpers: None, signals: Arc::default() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Runs `work` on up to [`Workers::size`] jobs, and returns when all are done. The first is done
    /// on this thread, and each other by the same helper every time, whose cache then holds its data.
    pub fn share<J: Send>(&mut self, mut jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        self.start();
        let Some((pool, _)) = &self.helpers else { return jobs.for_each(work) };
        let (own, signals) = (jobs.next(), &self.signals);
        let others: Vec<_> = jobs.map(|job| Mutex::new(Some(job))).collect();
        assert!(others.len() < self.size, "there is a thread for each job");
        let round = signals.round.load(Relaxed) + 1;
        signals.pending.fetch_add(self.size - 1, Relaxed);
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, helper| {
                others.get(helper.index()).and_then(|job| job.lock().ok()?.take()).map(&work);
                // This runs once the scope knows that the job is done, so the caller never has to
                // sleep on it.
                let signals = Arc::clone(signals);
                rayon::spawn(move || {
                    signals.pending.fetch_sub(1, Relaxed);
                    spin_while(|| signals.round.load(Relaxed) <= round);
                });
            });
            signals.round.store(round, Relaxed);
            own.map(&work);
            spin_while(|| signals.pending.load(Relaxed) > 0);
        });
    }

    /// [`Workers::share`], but only if `check` passes for every job. The threads are woken once.
    pub fn share_if_all<J: Send>(
        &mut self,
        jobs: impl Iterator<Item = J>,
        check: impl Fn(&mut J) -> bool + Sync,
        work: impl Fn(J) + Sync,
    ) {
        self.start();
        let mut jobs: Vec<_> = jobs.collect();
        if self.helpers.is_none() {
            if jobs.iter_mut().all(check) {
                jobs.into_iter().for_each(work);
            }
            return;
        }
        let (unchecked, has_failed) = (AtomicUsize::new(jobs.len()), AtomicBool::new(false));
        self.share(jobs.into_iter(), |mut job| {
            has_failed.fetch_or(!check(&mut job), Relaxed);
            unchecked.fetch_sub(1, Release);
            spin_while(|| unchecked.load(Acquire) > 0);
            while unchecked.load(Acquire) > 0 {
                std::thread::yield_now();
            }
            if !has_failed.load(Relaxed) {
                work(job);
            }
        });
    }

    /// Starts the helpers. If the system refuses, this thread does all the work.
    fn start(&mut self) {
        self.disown_after_fork();
        if self.size > 1 && self.helpers.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(self.size - 1).build();
            self.signals = Arc::default();
            self.helpers = pool.ok().map(|pool| (pool, process::id()));
        }
    }

    /// A forked child has the pool's locks but not its threads, so even dropping it could hang.
    fn disown_after_fork(&mut self) {
        std::mem::forget(self.helpers.take_if(|(_, owner)| *owner != process::id()));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.disown_after_fork();
    }
}
