//! A batch's state as JSON, for pickles and copies. The configuration is the caller's to keep.

use super::table::Status;
use super::{Batch, Config, Table};
use crate::encoding::ActionSpace;
use crate::notation::json::GameJson;
use crate::notation::{NotationError, check_version, fen, parse_position};
use crate::rules::{Clocks, Color, Game, State};
use crate::support::Stream;
use crate::territory::lead;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u32,
    started: bool,
    tables: Vec<SavedTable>,
    games: Vec<GameJson>,
}

#[derive(Serialize, Deserialize)]
struct SavedTable {
    position: String,
    /// The squares chosen so far in this turn.
    chosen: Vec<usize>,
    status: Status,
    actor: Color,
    record: Option<GameJson>,
    stream: Stream,
    sampler: Stream,
    rival_seed: u64,
    clocks: Clocks,
}

impl SavedTable {
    fn new(table: &Table) -> Self {
        Self {
            position: fen(&table.state.position()),
            chosen: table.state.phase().chosen().iter().map(|square| square.index()).collect(),
            status: table.status,
            actor: table.actor,
            record: table.record.as_deref().map(GameJson::from),
            stream: table.stream.clone(),
            sampler: table.sampler.clone(),
            rival_seed: table.rival_seed,
            clocks: table.clocks,
        }
    }

    fn restore(self, config: &Config) -> Result<Table, NotationError> {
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
        let Self { status, actor, stream, sampler, rival_seed, clocks, .. } = self;
        let potential = if status == Status::Playing { lead(&state.position()) } else { 0.0 };
        Ok(Table { state, status, actor, record, stream, sampler, rival_seed, clocks, potential })
    }
}

impl Batch {
    pub fn snapshot(&self) -> String {
        let snapshot = Snapshot {
            version: VERSION,
            started: self.started,
            tables: self.tables.iter().map(SavedTable::new).collect(),
            games: self.games.iter().map(GameJson::from).collect(),
        };
        serde_json::to_string(&snapshot).expect("a snapshot holds only plain data")
    }

    /// Takes on the state of a batch that had the same configuration and size.
    pub fn restore(&mut self, text: &str) -> Result<(), NotationError> {
        let snapshot: Snapshot = serde_json::from_str(text).map_err(NotationError::new)?;
        check_version(snapshot.version, VERSION)?;
        if snapshot.tables.len() != self.tables.len() {
            return Err(NotationError::new("the snapshot has another number of boards"));
        }
        let tables = snapshot.tables.into_iter().map(|table| table.restore(&self.config));
        let games = snapshot.games.into_iter().map(Game::try_from);
        (self.tables, self.games) =
            (tables.collect::<Result<_, _>>()?, games.collect::<Result<_, _>>()?);
        self.started = snapshot.started;
        Ok(())
    }
}
