//! A search on a thread of its own, which any other can watch and stop.

use super::{Analysis, Engine};
use crate::rules::Position;
use crate::support::{Budget, Interrupted};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

#[derive(Debug, Default)]
struct Shared {
    stop: AtomicBool,
    found: Mutex<Analysis>,
}

/// Dropping it stops the search.
#[derive(Debug)]
pub struct Background {
    shared: Arc<Shared>,
    /// Nothing is sent: the channel closes when the search ends, however it does.
    running: Mutex<mpsc::Receiver<()>>,
}

impl Background {
    /// Returns at once. The search looks for up to `count` lines.
    pub fn start(
        mut engine: Engine,
        position: Position,
        budget: Budget,
        count: usize,
    ) -> std::io::Result<Self> {
        let (shared, (sender, running)) = (Arc::<Shared>::default(), mpsc::channel());
        let own = Arc::clone(&shared);
        std::thread::Builder::new().spawn(move || {
            let show = |found| *own.found.lock().unwrap_or_else(PoisonError::into_inner) = found;
            _ = engine.search(
                &position,
                budget,
                count,
                &mut || Interrupted::if_set(&own.stop),
                show,
            );
            drop(sender);
        })?;
        Ok(Self { shared, running: Mutex::new(running) })
    }

    /// The best lines so far. There are none in the first milliseconds.
    pub fn analysis(&self) -> Analysis {
        self.shared.found.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Waits until the search ends or the time is up, and returns whether it has ended.
    pub fn wait(&self, time: Duration) -> bool {
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        running.recv_timeout(time) != Err(mpsc::RecvTimeoutError::Timeout)
    }

    /// The search ends within milliseconds, and its lines stay.
    pub fn stop(&self) {
        self.shared.stop.store(true, Relaxed);
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frozen::Classic;
    use crate::notation::parse_position;

    #[test]
    fn an_endless_search_shows_its_lines_and_another_thread_stops_it() {
        let (engine, start) = (Engine::new(Arc::new(Classic::load()), 1, 0), parse_position("8x8"));
        let search = Background::start(engine, start.unwrap(), Budget::new(None, None), 3).unwrap();
        while search.analysis().nodes < 100_000 {
            assert!(!search.wait(Duration::from_millis(1)));
        }
        std::thread::scope(|scope| _ = scope.spawn(|| search.stop()));
        assert!(search.wait(Duration::from_secs(60)));
        assert_eq!(search.analysis().lines.len(), 3);
    }
}
