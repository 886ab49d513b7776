//! A thread that does one job at a time, while its owner goes on.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::{io, process, thread};

type Job<R> = Box<dyn FnOnce() -> R + Send>;

/// Dropping it waits for the job in progress, so that may use what its owner keeps alive.
pub struct Helper<R> {
    /// The channels to and from the thread, and the process in which it lives.
    link: Option<(Sender<Job<R>>, Receiver<R>, u32)>,
    is_busy: bool,
}

impl<R> Default for Helper<R> {
    fn default() -> Self {
        Self { link: None, is_busy: false }
    }
}

impl<R: Send + 'static> Helper<R> {
    /// Starts the thread, unless it runs.
    pub fn prepare(&mut self) -> io::Result<()> {
        self.disown_after_fork();
        if self.link.is_none() {
            let ((jobs, inbox), (outbox, results)) = (channel::<Job<R>>(), channel());
            thread::Builder::new()
                .spawn(move || inbox.iter().all(|job| outbox.send(job()).is_ok()))?;
            self.link = Some((jobs, results, process::id()));
        }
        Ok(())
    }

    /// It must be prepared, and not busy.
    pub fn start(&mut self, job: impl FnOnce() -> R + Send + 'static) {
        self.is_busy =
            self.link.as_ref().is_some_and(|(jobs, ..)| jobs.send(Box::new(job)).is_ok());
    }
}

impl<R> Helper<R> {
    /// Waits for the job. There is no result if none was started in this process.
    pub fn finish(&mut self) -> Option<R> {
        self.disown_after_fork();
        let (_, results, _) = self.link.as_ref().filter(|_| std::mem::take(&mut self.is_busy))?;
        results.recv().ok()
    }

    /// A forked child has the channels' locks but not the thread.
    fn disown_after_fork(&mut self) {
        std::mem::forget(self.link.take_if(|(.., owner)| *owner != process::id()));
    }
}

impl<R> Drop for Helper<R> {
    fn drop(&mut self) {
        self.finish();
    }
}
