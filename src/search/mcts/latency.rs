//! How long a network's next call will take, judged by its last ones.

use std::time::{Duration, Instant};

#[derive(Debug, Default)]
pub struct Latency {
    /// The batch size and seconds of the last two. Going by the quicker forgives one slow call, such as
    /// the first.
    calls: [Option<(usize, f32)>; 2],
    /// The one in progress.
    began: Option<(usize, Instant)>,
    has_rested: bool,
}

impl Latency {
    pub fn begin_call(&mut self, rows: usize) {
        (self.began, self.has_rested) = (Some((rows, Instant::now())), false);
    }

    pub fn end_call(&mut self) {
        if let Some((rows, began)) = self.began.take() {
            self.calls = [Some((rows, began.elapsed().as_secs_f32())), self.calls[0]];
        }
    }

    /// A network that was too slow for a whole turn is slowly given another chance.
    pub fn begin_turn(&mut self) {
        if std::mem::replace(&mut self.has_rested, true) {
            self.calls.iter_mut().flatten().for_each(|(_, seconds)| *seconds *= 0.95);
        }
    }

    /// The largest batch that would end in time. A smaller batch may be no quicker, as on a GPU,
    /// and a larger one may take proportionally longer.
    pub fn batch_within(&self, time: Duration) -> usize {
        let fitting = |call: &Option<(usize, f32)>| match *call {
            Some((_, seconds)) if seconds > time.as_secs_f32() => 0,
            Some((rows, seconds)) => (rows as f32 * time.as_secs_f32() / seconds) as usize,
            None => usize::from(!time.is_zero()),
        };
        self.calls.iter().map(fitting).max().unwrap_or(0)
    }
}
