//! A batch's state as JSON, for pickles and copies. The configuration is the caller's to keep.

use super::boards::{Boards, Rival, Status};
use super::{Batch, Config, Saved};
use crate::encoding::ActionSpace;
use crate::frozen::lead;
use crate::notation::json::GameJson;
use crate::notation::{NotationError, check_version, fen, parse_position};
use crate::regions::Nearer;
use crate::rules::{Clocks, Color, Game, Position, State};
use crate::support::Rng;
use serde::{Deserialize, Serialize};
use std::num::NonZero;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u32,
    started: bool,
    #[serde(rename = "tables")]
    slots: Vec<SavedSlot>,
    games: Vec<GameJson>,
}

#[derive(Serialize, Deserialize)]
struct SavedSlot {
    position: String,
    /// The squares chosen so far in this turn.
    chosen: Vec<usize>,
    status: Status,
    actor: Color,
    record: Option<GameJson>,
    #[serde(rename = "stream")]
    rng: Rng,
    sampler: Rng,
    #[serde(rename = "rival_seed")]
    opponent_seed: u64,
    clocks: Clocks,
    #[serde(default)]
    steps: u32,
    /// It counts from 1.
    member: Option<NonZero<u32>>,
}

impl SavedSlot {
    fn new(like: &Position, boards: &Boards, board: usize) -> Self {
        let state = boards.state(like, board);
        let rival = boards.rivals.get(board).copied().unwrap_or_default();
        Self {
            position: fen(&state.position()),
            chosen: state.phase().chosen().iter().map(|square| square.index()).collect(),
            status: boards.statuses[board],
            actor: boards.headers[board].actor,
            record: boards.records.get(board).and_then(Option::as_deref).map(GameJson::from),
            rng: boards.rngs[board].clone(),
            sampler: boards.samplers[board].clone(),
            opponent_seed: rival.seed,
            clocks: boards.clocks.get(board).copied().unwrap_or_default(),
            steps: boards.steps.get(board).copied().unwrap_or(0),
            member: rival.member.and_then(|member| NonZero::new(member + 1)),
        }
    }

    fn restore(
        self,
        config: &Config,
        boards: &mut Boards,
        board: usize,
    ) -> Result<(), NotationError> {
        let position = parse_position(&self.position).and_then(|found| config.adopt(&found));
        let mut state = State::new(position.map_err(NotationError::new)?);
        for id in self.chosen {
            let squares = ActionSpace::Phases(config.start.geometry());
            squares.play(&mut state, id as i64).map_err(NotationError::new)?;
        }
        if matches!(self.status, Status::Ended(_) | Status::Reported) {
            state.close();
        }
        let record = self.record.map(Game::try_from).transpose()?.map(Box::new);
        if record.as_ref().is_some_and(|game| *game.history.end() != state.position()) {
            return Err(NotationError::new("a board and its record disagree"));
        }
        let (position, is_playing) = (state.position(), self.status == Status::Playing);
        boards.set_state(board, &state);
        (boards.statuses[board], boards.headers[board].actor) = (self.status, self.actor);
        (boards.rngs[board], boards.samplers[board]) = (self.rng, self.sampler);
        let rival = Rival { seed: self.opponent_seed, member: self.member.map(|n| n.get() - 1) };
        let potential = if is_playing { lead(&position, &Nearer::of(&position)) } else { 0.0 };
        set_if_kept(&mut boards.records, board, record);
        set_if_kept(&mut boards.rivals, board, rival);
        set_if_kept(&mut boards.clocks, board, self.clocks);
        set_if_kept(&mut boards.potentials, board, potential);
        set_if_kept(&mut boards.steps, board, self.steps);
        Ok(())
    }
}

fn set_if_kept<T>(array: &mut [T], board: usize, value: T) {
    if let Some(own) = array.get_mut(board) {
        *own = value;
    }
}

fn write(like: &Position, started: bool, boards: &Boards, games: &[Game]) -> String {
    let snapshot = Snapshot {
        version: VERSION,
        started,
        slots: (0..boards.len()).map(|board| SavedSlot::new(like, boards, board)).collect(),
        games: games.iter().map(GameJson::from).collect(),
    };
    serde_json::to_string(&snapshot).expect("a snapshot holds only plain data")
}

impl Saved {
    /// `like` gives the boards' size and variant.
    pub fn snapshot(&self, like: &Position) -> String {
        write(like, true, &self.0, &[])
    }

    /// The highest member of a pool that a board plays.
    pub fn last_member(&self) -> u32 {
        self.0.rivals.iter().filter_map(|rival| rival.member).max().unwrap_or(0)
    }
}

impl Batch {
    pub fn snapshot(&self) -> String {
        write(&self.config.start, self.started, &self.boards().0, &self.games)
    }

    /// The boards and the games in the snapshot of a batch like this, and whether it had started.
    pub fn read(&self, text: &str) -> Result<(Saved, Vec<Game>, bool), NotationError> {
        let snapshot: Snapshot = serde_json::from_str(text).map_err(NotationError::new)?;
        check_version(snapshot.version, VERSION)?;
        if snapshot.slots.len() != self.count() {
            return Err(NotationError::new("the snapshot has another number of boards"));
        }
        let mut saved = self.boards();
        for (board, slot) in snapshot.slots.into_iter().enumerate() {
            slot.restore(&self.config, &mut saved.0, board)?;
        }
        let games = snapshot.games.into_iter().map(Game::try_from);
        Ok((saved, games.collect::<Result<_, _>>()?, snapshot.started))
    }

    pub fn restore(&mut self, text: &str) -> Result<(), NotationError> {
        let saved;
        (saved, self.games, self.started) = self.read(text)?;
        self.put_in_place(&saved);
        self.refresh_territory();
        Ok(())
    }
}
