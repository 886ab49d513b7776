//! Counting move sequences, the usual check of a move generator.

use super::Position;
use crate::support::{Cpu, Interrupted, Watch, vectorised};

impl Position {
    /// The number of ways to play `depth` whole turns.
    pub fn perft(&self, depth: u32, watch: Watch) -> Result<u64, Interrupted> {
        match depth {
            0 => Ok(1),
            1 => Ok(self.count_moves(Cpu::current()).into()),
            2 => watch().map(|()| self.count_replies()),
            _ => self.moves().map(|mv| self.after(mv).perft(depth - 1, watch)).sum(),
        }
    }

    fn count_replies(&self) -> u64 {
        vectorised!(|cpu| {
            let mut count = 0;
            for mv in self.moves() {
                count += u64::from(self.after(mv).count_moves(cpu));
            }
            count
        },)
    }
}
