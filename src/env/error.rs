//! Why a call on an environment was refused.

use crate::encoding::BadAction;
use crate::rules::InvalidPosition;
use crate::support::Interrupted;

/// What is wrong with one board's part of a step.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Action(#[from] BadAction),
    #[error("the game is over: call reset() before the next step")]
    Finished,
    #[error("a step's cost must be a finite number of seconds and not negative, not {0}")]
    Cost(f64),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EnvError {
    #[error("num_envs must be from 1 to {limit}, not {count}")]
    Count { count: usize, limit: usize },
    #[error("there is not enough memory for {0} boards")]
    Memory(usize),
    #[error("call reset() on the whole environment first")]
    NotStarted,
    #[error("expected {expected} {what}, one for each board, but got {given}")]
    Length { what: &'static str, expected: usize, given: usize },
    #[error("board {board}: {failure}")]
    Board { board: usize, failure: Failure },
    #[error(transparent)]
    Start(#[from] InvalidPosition),
    /// The batched opponent gave up. The environment needs a reset.
    #[error(transparent)]
    Opponent(#[from] Interrupted),
}
