//! A batch's state as JSON, for pickles and copies. The configuration is the caller's to keep.

use super::slot::Status;
use super::{Batch, Config, Slot};
use crate::encoding::ActionSpace;
use crate::frozen::lead;
use crate::notation::json::GameJson;
use crate::notation::{NotationError, check_version, fen, parse_position};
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
        }
    }

    fn restore(self, config: &Config) -> Result<Slot, NotationError> {
        let position = parse_position(&self.position).and_then(|found| config.adopt(&found));
        let mut state = State::new(position.map_err(NotationError::new)?);
        for id in self.chosen {
            let squares = ActionSpace::Phases(config.start.geometry());
            squares.play(&mut state, id as i64).map_err(NotationError::new)?;
        }
        if self.status != Status::Playing {
            state.close();
        }
        let record = self.record.map(Game::try_from).transpose()?.map(Box::new);
        if record.as_ref().is_some_and(|game| *game.history.end() != state.position()) {
            return Err(NotationError::new("a board and its record disagree"));
        }
        let Self { status, actor, rng, sampler, opponent_seed, clocks, .. } = self;
        let potential = if status == Status::Playing { lead(&state.position()) } else { 0.0 };
        Ok(Slot { state, status, actor, record, rng, sampler, opponent_seed, clocks, potential })
    }
}

impl Batch {
    pub fn snapshot(&self) -> String {
        let snapshot = Snapshot {
            version: VERSION,
            started: self.started,
            slots: self.slots.iter().map(SavedSlot::new).collect(),
            games: self.games.iter().map(GameJson::from).collect(),
        };
        serde_json::to_string(&snapshot).expect("a snapshot holds only plain data")
    }

    /// Takes on the state of a batch that had the same configuration and size.
    pub fn restore(&mut self, text: &str) -> Result<(), NotationError> {
        let snapshot: Snapshot = serde_json::from_str(text).map_err(NotationError::new)?;
        check_version(snapshot.version, VERSION)?;
        if snapshot.slots.len() != self.slots.len() {
            return Err(NotationError::new("the snapshot has another number of boards"));
        }
        let slots = snapshot.slots.into_iter().map(|slot| slot.restore(&self.config));
        let games = snapshot.games.into_iter().map(Game::try_from);
        (self.slots, self.games) =
            (slots.collect::<Result<_, _>>()?, games.collect::<Result<_, _>>()?);
        self.started = snapshot.started;
        Ok(())
    }
}
