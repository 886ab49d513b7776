//! What a step says of a board, besides its observation and mask.

use crate::rules::{Clocks, Game, Outcome, State};

/// What a finished game leaves behind.
#[derive(Clone, Debug)]
pub struct FinishedGame {
    pub state: State,
    /// `None` if it was only truncated.
    pub outcome: Option<Outcome>,
    pub truncated: bool,
    pub clocks: Clocks,
    pub(super) record: Option<Box<Game>>,
}

/// Of a run of boards, each with an entry in every slice that an option does not leave empty.
#[derive(Clone, Copy, Debug)]
pub struct Reports<'a> {
    pub headers: &'a [super::Header],
    pub rewards: &'a [f32],
    pub clocks: &'a [Clocks],
    /// Of a pool of opponents.
    pub members: &'a [u32],
}
