//! Many boards, stepped in one call.

use super::boards::Boards;
use super::shard::Shard;
use super::{Config, EnvError, Failure, FinishedGame, Opponent, OpponentKind, Outputs, Reports};
use crate::encoding::Cell;
use crate::positions::Starts;
use crate::rules::{Game, History, InvalidPosition, Position, State};
use crate::support::Workers;
use std::sync::Mutex;

/// Far above any real use, and low enough that a mistaken count fails at once.
const MOST_BOARDS: usize = 1 << 22;

/// The work that makes a thread worth waking, in the time of one output byte. Found with
/// `amazons bench`: below this, a second thread that has gone to sleep costs more than it saves.
const WORK_PER_THREAD: usize = 1_500_000;

/// What a reset seeds its boards with. Streams that it does not seed run on.
#[derive(Clone, Debug)]
pub enum Seeds {
    /// A board's streams come from this and its index.
    Shared(Option<u64>),
    /// Each board is seeded as it would be alone.
    Each(Vec<Option<u64>>),
}

/// Where the games of a reset begin.
#[derive(Clone, Debug)]
pub enum Setups {
    Drawn,
    Shared(Position),
    /// One for each board, or for each that is chosen.
    Each(Vec<Position>),
}

/// Every board as it was between two calls, with its random streams.
#[derive(Clone, Debug)]
pub struct Saved(pub(super) Boards);

#[derive(Debug)]
pub struct Batch {
    pub(super) config: Config,
    /// All but the last have the same number of boards.
    shards: Vec<Shard>,
    count: usize,
    pub(super) games: Vec<Game>,
    pub(super) started: bool,
    starts: Starts,
    workers: Workers,
}

impl Batch {
    pub fn new(
        config: Config,
        starts: Starts,
        count: usize,
        threads: usize,
    ) -> Result<Self, EnvError> {
        config.adopt_start(&config.start)?;
        config.check_starts(&starts.positions)?;
        if starts.positions.is_empty() {
            return Err(InvalidPosition::Malformed("starts holds no position".into()).into());
        }
        if !(1..=MOST_BOARDS).contains(&count) {
            return Err(EnvError::Count { count, limit: MOST_BOARDS });
        }
        let work = count * (config.planes.work() + config.masks().bytes());
        let length = count.div_ceil((work / WORK_PER_THREAD).clamp(1, threads.max(1)));
        let shard = |first| Shard::new(&config, first, length.min(count - first));
        let shards: Result<Vec<_>, _> = (0..count).step_by(length).map(shard).collect();
        let shards = shards.map_err(|_| EnvError::Memory(count))?;
        let workers = Workers::new(shards.len());
        Ok(Self { config, shards, count, games: Vec::new(), started: false, starts, workers })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn states(&self) -> impl Iterator<Item = State> {
        let like = &self.config.start;
        let own = move |shard: &'_ Shard| {
            (0..shard.boards.len()).map(|b| shard.boards.state(like, b)).collect::<Vec<_>>()
        };
        self.shards.iter().flat_map(own)
    }

    pub fn state(&self, board: usize) -> Option<State> {
        let (shard, own) = self.place(board);
        (board < self.count).then(|| self.shards[shard].boards.state(&self.config.start, own))
    }

    /// A board's shard, and its index there.
    fn place(&self, board: usize) -> (usize, usize) {
        let length = self.shards[0].boards.len();
        (board / length, board % length)
    }

    /// What the last call said of the boards, in their order.
    pub fn reports(&self) -> impl Iterator<Item = Reports<'_>> {
        self.shards.iter().map(|Shard { boards, rewards, members, .. }| Reports {
            headers: &boards.headers,
            rewards,
            clocks: &boards.clocks,
            members,
        })
    }

    /// The boards whose games the last step ended.
    pub fn finals(&self) -> impl Iterator<Item = (usize, &FinishedGame)> {
        self.shards.iter().flat_map(|shard| &shard.finished).map(|(board, game)| (*board, game))
    }

    /// Hands over the recorded games, in the order in which they ended.
    pub fn take_games(&mut self) -> Vec<Game> {
        std::mem::take(&mut self.games)
    }

    /// Starts new games on the `chosen` boards, or on all.
    pub fn reset<T: Cell>(
        &mut self,
        seeds: &Seeds,
        setups: &Setups,
        chosen: Option<&[bool]>,
        opponent: Option<&mut dyn Opponent>,
        outputs: Outputs<T>,
    ) -> Result<(), EnvError> {
        if let Some(chosen) = chosen {
            self.check_length("reset_mask entries", chosen.len())?;
            self.check_started()?;
        }
        if let Seeds::Each(seeds) = seeds {
            self.check_length("seeds", seeds.len())?;
        }
        let is_chosen = |&board: &usize| chosen.is_none_or(|chosen| chosen[board]);
        let boards: Vec<_> = (0..self.count).filter(is_chosen).collect();
        let starts = self.starts_of(&boards, setups)?;
        for (index, &board) in boards.iter().enumerate() {
            let (shard, own) = self.place(board);
            let shard = &mut self.shards[shard];
            match seeds {
                Seeds::Shared(seed) => seed.map(|seed| shard.seed(own, seed, board as u64)),
                Seeds::Each(seeds) => seeds[board].map(|seed| shard.seed(own, seed, 0)),
            };
            match starts.get(index) {
                Some(&start) => shard.start(&self.config, own, History::new(start)),
                None => shard.restart(&self.config, &self.starts, own),
            }
        }
        self.started = true;
        if let Some(opponent) = opponent {
            self.consult(opponent)?;
        }
        self.show_afresh(outputs);
        Ok(())
    }

    /// One for each of the `boards`, or none if they are to be drawn.
    fn starts_of(&self, boards: &[usize], setups: &Setups) -> Result<Vec<Position>, EnvError> {
        match setups {
            Setups::Drawn => Ok(Vec::new()),
            Setups::Shared(start) => Ok(vec![self.config.adopt_start(start)?; boards.len()]),
            Setups::Each(starts) if starts.len() == boards.len() => {
                self.config.check_starts(starts)?;
                Ok(starts.clone())
            }
            Setups::Each(starts) => {
                self.check_length("starts", starts.len())?;
                // The starts of the other boards may be anything, such as their finished games.
                let mut used = vec![self.config.start; starts.len()];
                boards.iter().for_each(|&board| used[board] = starts[board]);
                self.config.check_starts(&used)?;
                Ok(boards.iter().map(|&board| starts[board]).collect())
            }
        }
    }

    pub fn save(&self) -> Result<Saved, EnvError> {
        self.check_started().map(|()| self.boards())
    }

    pub(super) fn boards(&self) -> Saved {
        let mut all = Boards::default();
        self.shards.iter().for_each(|shard| all.extend(&shard.boards, 0..shard.boards.len()));
        Saved(all)
    }

    /// Goes back to what a batch with the same configuration saved.
    pub fn load<T: Cell>(&mut self, saved: &Saved, outputs: Outputs<T>) -> Result<(), EnvError> {
        self.check_length("saved boards", saved.0.len())?;
        self.put_in_place(saved);
        self.started = true;
        self.show_afresh(outputs);
        Ok(())
    }

    pub(super) fn put_in_place(&mut self, saved: &Saved) {
        for shard in &mut self.shards {
            let own = shard.first..shard.first + shard.boards.len();
            shard.boards.clear();
            shard.boards.extend(&saved.0, own);
        }
    }

    /// Forgets the last step, and finds the territory of boards that have not come from one.
    pub(super) fn refresh_territory(&mut self) {
        self.note_members();
        let config = &self.config;
        self.workers.share(self.shards.iter_mut(), |shard| {
            shard.finished.clear();
            shard.rewards.fill(0.0);
            shard.boards.headers.iter_mut().for_each(|header| header.discount = 0);
            shard.eventful =
                (0..shard.boards.len()).filter(|&b| shard.is_idle(config, b)).collect();
            shard.find_territory(config, true);
        });
    }

    /// The outputs of a call that is no step.
    fn show_afresh<T: Cell>(&mut self, outputs: Outputs<T>) {
        self.refresh_territory();
        let (config, outputs) = (&self.config, Outputs { are_current: false, ..outputs });
        let jobs = with_outputs(&mut self.shards, config, outputs);
        self.workers.share(jobs, |(shard, mut outputs)| shard.show(config, true, &mut outputs));
    }

    fn note_members(&mut self) {
        for shard in self.shards.iter_mut().filter(|_| self.config.opponent == OpponentKind::Pool) {
            shard.members = shard.boards.rivals.iter().map(|r| r.member.unwrap_or(0)).collect();
        }
    }

    /// Plays one action on every board, or none at all if any is refused. With a clock, `costs`
    /// are the seconds that each action took.
    pub fn step<T: Cell>(
        &mut self,
        actions: &[i64],
        costs: Option<&[f64]>,
        opponent: Option<&mut dyn Opponent>,
        outputs: Outputs<T>,
    ) -> Result<(), EnvError> {
        if opponent.is_some() {
            self.accept(actions, costs)?;
            return self.advance(costs, opponent, outputs);
        }
        self.check_call(actions, costs)?;
        let (config, starts) = (&self.config, &self.starts);
        if let [shard] = &mut self.shards[..] {
            shard
                .check(config, actions)
                .map_err(|(board, failure)| EnvError::Board { board, failure })?;
            advance_alone(shard, config, starts, costs, outputs);
            self.collect_games();
            return Ok(());
        }
        let refusal = Refusal::default();
        self.workers.share_if_all(
            with_outputs(&mut self.shards, config, outputs),
            |(shard, _)| refusal.note(shard.check(config, &actions[shard.first..])),
            |(shard, outputs)| advance_alone(shard, config, starts, costs, outputs),
        );
        refusal.into_result().map(|()| self.collect_games())
    }

    /// The first half of [`Batch::step`], which moves no board.
    pub fn accept(&mut self, actions: &[i64], costs: Option<&[f64]>) -> Result<(), EnvError> {
        self.check_call(actions, costs)?;
        // This takes nanoseconds for each board, and is not worth waking a thread.
        let mut shards = self.shards.iter_mut();
        let checked = shards.try_for_each(|own| own.check(&self.config, &actions[own.first..]));
        checked.map_err(|(board, failure)| EnvError::Board { board, failure })
    }

    /// The second half, for the actions and the `costs` that have just been accepted.
    pub fn advance<T: Cell>(
        &mut self,
        costs: Option<&[f64]>,
        opponent: Option<&mut dyn Opponent>,
        outputs: Outputs<T>,
    ) -> Result<(), EnvError> {
        let Some(opponent) = opponent else {
            let (config, starts) = (&self.config, &self.starts);
            self.workers.share(
                with_outputs(&mut self.shards, config, outputs),
                |(shard, outputs)| {
                    advance_alone(shard, config, starts, costs, outputs);
                },
            );
            self.collect_games();
            return Ok(());
        };
        // A batched opponent sees all its boards together, so each stage covers the whole batch.
        let again = Outputs {
            observations: &mut *outputs.observations,
            masks: &mut *outputs.masks,
            ..outputs
        };
        for (shard, mut outputs) in with_outputs(&mut self.shards, &self.config, again) {
            shard.act(&self.config, costs, &mut outputs);
        }
        self.consult(opponent)?;
        self.note_members();
        self.shards.iter_mut().for_each(|shard| shard.score(&self.config, &self.starts));
        self.collect_games();
        if self.shards.iter().any(|shard| !shard.eventful.is_empty()) {
            self.consult(opponent)?;
        }
        let config = &self.config;
        self.workers.share(
            with_outputs(&mut self.shards, config, outputs),
            |(shard, mut outputs)| {
                shard.find_territory(config, false);
                shard.show(config, false, &mut outputs);
            },
        );
        Ok(())
    }

    /// Plays the opponent's turn on every board that waits for it.
    fn consult(&mut self, opponent: &mut dyn Opponent) -> Result<(), EnvError> {
        if self.config.opponent == OpponentKind::Pool {
            self.shards.iter_mut().for_each(|shard| shard.meet(opponent));
        }
        let requests: Vec<_> = self.shards.iter().flat_map(Shard::requests).collect();
        if requests.is_empty() {
            return Ok(());
        }
        let replies = opponent.reply(&requests).inspect_err(|_| self.started = false)?;
        let boards: Vec<_> = requests.iter().map(|request| request.board).collect();
        let (mut answers, config) = (boards.into_iter().zip(replies).peekable(), &self.config);
        for shard in &mut self.shards {
            let own = shard.first..shard.first + shard.boards.len();
            while let Some((board, reply)) = answers.next_if(|(board, _)| own.contains(board)) {
                let state = shard.boards.state(&config.start, board - own.start);
                shard.take_reply(config, board - own.start, state, reply);
            }
        }
        Ok(())
    }

    fn collect_games(&mut self) {
        if self.config.record {
            let finished = self.shards.iter_mut().flat_map(|shard| &mut shard.finished);
            self.games.extend(finished.filter_map(|(_, game)| Some(*game.record.take()?)));
        }
    }

    /// Draws a legal action for every board.
    pub fn sample(&mut self, actions: &mut [i64]) -> Result<(), EnvError> {
        self.check_started()?;
        let rows = actions.chunks_mut(self.shards[0].boards.len());
        self.shards.iter_mut().zip(rows).for_each(|(shard, own)| shard.sample(&self.config, own));
        Ok(())
    }

    /// Writes the masks of the last call again, with a byte for each action.
    pub fn write_masks(&self, masks: &mut [u8]) -> Result<(), EnvError> {
        self.check_started()?;
        let rows = masks.chunks_mut(self.shards[0].boards.len() * self.config.actions.size());
        self.shards.iter().zip(rows).for_each(|(shard, own)| shard.write_masks(&self.config, own));
        Ok(())
    }

    fn check_started(&self) -> Result<(), EnvError> {
        if self.started { Ok(()) } else { Err(EnvError::NotStarted) }
    }

    fn check_length(&self, what: &'static str, given: usize) -> Result<(), EnvError> {
        let expected = self.count;
        if given == expected { Ok(()) } else { Err(EnvError::Length { what, expected, given }) }
    }

    fn check_call(&self, actions: &[i64], costs: Option<&[f64]>) -> Result<(), EnvError> {
        self.check_started()?;
        if let Some(costs) = costs {
            self.check_length("costs", costs.len())?;
            if let Some(board) = costs.iter().position(|cost| !(cost.is_finite() && *cost >= 0.0)) {
                return Err(EnvError::Board { board, failure: Failure::Cost(costs[board]) });
            }
        }
        self.check_length("actions", actions.len())
    }
}

/// Each shard, with its own rows of the outputs.
fn with_outputs<'a, T>(
    shards: &'a mut [Shard],
    config: &Config,
    Outputs { observations, masks, are_current }: Outputs<'a, T>,
) -> impl Iterator<Item = (&'a mut Shard, Outputs<'a, T>)> + use<'a, T> {
    let length = shards[0].boards.len();
    let observations = observations.chunks_mut(length * config.planes.cells());
    let rows = observations.zip(masks.chunks_mut(length * config.masks().bytes()));
    shards.iter_mut().zip(rows.map(move |(observations, masks)| Outputs {
        observations,
        masks,
        are_current,
    }))
}

/// Every stage after the check, where no opponent has to be consulted.
fn advance_alone<T: Cell>(
    shard: &mut Shard,
    config: &Config,
    starts: &Starts,
    costs: Option<&[f64]>,
    mut outputs: Outputs<T>,
) {
    shard.act(config, costs, &mut outputs);
    shard.score(config, starts);
    shard.find_territory(config, false);
    shard.show(config, false, &mut outputs);
}

/// The first board whose action any thread has refused.
#[derive(Default)]
struct Refusal(Mutex<Vec<(usize, Failure)>>);

impl Refusal {
    /// Returns whether the check passed.
    fn note(&self, checked: Result<(), (usize, Failure)>) -> bool {
        checked.map_err(|refused| self.0.lock().map(|mut all| all.push(refused))).is_ok()
    }

    fn into_result(self) -> Result<(), EnvError> {
        let first = self.0.into_inner().into_iter().flatten().min_by_key(|&(board, _)| board);
        first.map_or(Ok(()), |(board, failure)| Err(EnvError::Board { board, failure }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::env::Header;
    use crate::notation::parse_position;
    use crate::rules::StateSets;

    #[test]
    fn a_step_reads_one_cache_line_and_one_word_of_a_board() {
        assert_eq!((size_of::<StateSets>(), size_of::<Header>()), (64, 8));
    }

    #[test]
    fn neither_threads_nor_writing_only_the_changes_make_a_difference() {
        let run = |threads, are_current| {
            let (config, count) = (Config::new(parse_position("standard").unwrap()), 6001);
            let starts = Starts { positions: vec![config.start], opening_turns: 3 };
            let mut batch = Batch::new(config, starts, count, threads).unwrap();
            assert_eq!(batch.workers.size(), threads);
            let (mut cells, mut masks) = (vec![0_u8; count * 700], vec![0; count * 100]);
            let mut actions = vec![0; count];
            let outputs = Outputs { observations: &mut cells, masks: &mut masks, are_current };
            batch.reset(&Seeds::Shared(Some(1)), &Setups::Drawn, None, None, outputs).unwrap();
            let mut finals = vec![];
            for _ in 0..240 {
                batch.sample(&mut actions).unwrap();
                let outputs = Outputs { observations: &mut cells, masks: &mut masks, are_current };
                batch.step(&actions, None, None, outputs).unwrap();
                finals.extend(batch.finals().map(|(board, game)| (board, game.state)));
            }
            (cells, masks, finals)
        };
        assert!(run(1, false) == run(3, true));
    }
}
