//! Stopping long work from outside.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// The work was told to stop before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl Interrupted {
    /// The watch of a thread that another stops by a flag.
    pub fn if_set(flag: &AtomicBool) -> Result<(), Self> {
        if flag.load(Relaxed) { Err(Self) } else { Ok(()) }
    }
}

/// Long work calls this every millisecond or so, on the thread that started it, and gives up on
/// an error.
pub type Watch<'a> = &'a mut (dyn FnMut() -> Result<(), Interrupted> + Send);

/// Does long jobs on up to `threads` threads, this one among them. Each takes the next job when it
/// is free. Only this thread can see Ctrl-C, so it watches for all.
pub fn in_parallel<J>(
    jobs: impl ExactSizeIterator<Item = J> + Send,
    threads: usize,
    watch: Watch,
    work: impl Fn(J, Watch) -> Result<(), Interrupted> + Sync,
) -> Result<(), Interrupted> {
    let (threads, jobs) = (threads.min(jobs.len()), Mutex::new(jobs));
    let work_on = &|watch: Watch| {
        let mut next = std::iter::from_fn(|| jobs.lock().ok()?.next());
        next.try_for_each(|job| watch().and_then(|()| work(job, watch)))
    };
    let stopped = &AtomicBool::new(false);
    std::thread::scope(|scope| {
        let (busy, idle) = mpsc::channel::<()>();
        for busy in vec![busy; threads.saturating_sub(1)] {
            // If the system refuses a thread, the others do its jobs.
            _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                _ = work_on(&mut || Interrupted::if_set(stopped));
                drop(busy);
            });
        }
        let mut result = work_on(watch);
        let timeout = Err(mpsc::RecvTimeoutError::Timeout);
        while result.is_ok() && idle.recv_timeout(Duration::from_millis(10)) == timeout {
            result = watch();
        }
        result.inspect_err(|_| stopped.store(true, Relaxed))
    })
}
