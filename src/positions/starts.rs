//! Where games begin.

use super::kind;
use crate::rules::{History, InvalidPosition, Position, State};
use crate::support::{Cpu, Rng};

#[derive(Clone, Debug)]
pub struct Starts {
    /// At least one, and none that is over.
    pub positions: Vec<Position>,
    /// The most random turns that follow.
    pub opening_turns: u32,
}

impl Starts {
    /// Names the first that is unlike `like`, is over, or does not pass `fits`.
    pub fn check(
        like: &Position,
        starts: &[Position],
        fits: impl Fn(&Position) -> Result<(), InvalidPosition>,
    ) -> Result<(), InvalidPosition> {
        for (index, start) in starts.iter().enumerate() {
            let why = if !start.is_like(like) {
                format!("it is {}, but the setup is {}", kind(start), kind(like))
            } else if start.winner().is_some() {
                InvalidPosition::Over.to_string()
            } else if let Err(why) = fits(start) {
                why.to_string()
            } else {
                continue;
            };
            return Err(InvalidPosition::Malformed(format!("start {index}: {why}")));
        }
        Ok(())
    }

    /// The opening of a game that is not over. With nothing to choose, it draws no number.
    pub fn draw(&self, rng: &mut Rng) -> History {
        let mut below = |bound: u32| if bound > 1 { rng.below(bound) } else { 0 };
        let mut opening = History::new(self.positions[below(self.positions.len() as u32) as usize]);
        for _ in 0..below(self.opening_turns + 1) {
            match State::new(*opening.end()).random_move(Cpu::current(), rng) {
                Some(mv) if opening.end().after(mv).winner().is_none() => {
                    opening.push_unchecked(mv)
                }
                _ => break,
            }
        }
        opening
    }
}
