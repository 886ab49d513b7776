//! A batch's state as JSON, for pickles and copies. The configuration is the caller's to keep.

use super::slot::Status;
use super::{Batch, Config, Saved, Slot};
use crate::encoding::ActionSpace;
use crate::frozen::lead;
use crate::notation::json::GameJson;
use crate::notation::{NotationError, check_version, fen, parse_position};
use crate::regions::Nearer;
use crate::rules::{Clocks, Color, Game, State};
use crate::support::Rng;
use serde::{Deserialize, Serialize};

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
    member: Option<std::num::NonZero<u32>>,
}

impl SavedSlot {
    fn new(slot: &Slot) -> Self {
        Self {
            position: fen(&slot.state.position()),
            chosen: slot.state.phase().chosen().iter().map(|square| square.index()).collect(),
            status: slot.status,
            actor: slot.actor,
            record: slot.record.as_deref().map(GameJson::from),
            rng: slot.rng.clone(),
            sampler: slot.sampler.clone(),
            opponent_seed: slot.opponent_seed,
            clocks: slot.clocks,
            steps: slot.steps,
            member: slot.member,
        }
    }

    fn restore(self, config: &Config) -> Result<Slot, NotationError> {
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
        let Self { status, actor, rng, sampler, opponent_seed, clocks, steps, member, .. } = self;
        let position = state.position();
        let potential =
            if status == Status::Playing { lead(&position, &Nearer::of(&position)) } else { 0.0 };
        Ok(Slot {
            state,
            status,
            actor,
            record,
            rng,
            sampler,
            opponent_seed,
            clocks,
            potential,
            steps,
            member,
        })
    }
}

fn write(started: bool, slots: &[Slot], games: &[Game]) -> String {
    let snapshot = Snapshot {
        version: VERSION,
        started,
        slots: slots.iter().map(SavedSlot::new).collect(),
        games: games.iter().map(GameJson::from).collect(),
    };
    serde_json::to_string(&snapshot).expect("a snapshot holds only plain data")
}

impl Saved {
    pub fn snapshot(&self) -> String {
        write(true, &self.0, &[])
    }

    /// The highest member of a pool that a board plays.
    pub fn last_member(&self) -> u32 {
        self.0.iter().map(Slot::member).max().unwrap_or(0)
    }
}

impl Batch {
    pub fn snapshot(&self) -> String {
        write(self.started, &self.slots, &self.games)
    }

    /// The boards and the games in the snapshot of a batch like this, and whether it had started.
    pub fn read(&self, text: &str) -> Result<(Saved, Vec<Game>, bool), NotationError> {
        let snapshot: Snapshot = serde_json::from_str(text).map_err(NotationError::new)?;
        check_version(snapshot.version, VERSION)?;
        if snapshot.slots.len() != self.slots.len() {
            return Err(NotationError::new("the snapshot has another number of boards"));
        }
        let slots = snapshot.slots.into_iter().map(|slot| slot.restore(&self.config));
        let games = snapshot.games.into_iter().map(Game::try_from);
        let saved = Saved(slots.collect::<Result<_, _>>()?);
        Ok((saved, games.collect::<Result<_, _>>()?, snapshot.started))
    }

    pub fn restore(&mut self, text: &str) -> Result<(), NotationError> {
        (Saved(self.slots), self.games, self.started) = self.read(text)?;
        self.resurvey();
        Ok(())
    }
}
