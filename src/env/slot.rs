//! One board of an environment, and the stages of its step.

use super::{Autoreset, Config, Failure, Opponent, OpponentKind, Request, Shaping};
use crate::encoding::{ActionSpace, Cell, Masks};
use crate::frozen::{lead, prove};
use crate::positions::Starts;
use crate::regions::Nearer;
use crate::rules::{Clocks, Color, Game, History, Move, Outcome, Phase, Reason, State};
use crate::support::{Cpu, Rng};
use serde::{Deserialize, Serialize};
use std::num::NonZero;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Playing,
    /// The game is over, and no step has said so yet.
    Ended(Outcome),
    Reported,
    /// A step has said that the game is cut short, although moves remain.
    Truncated,
}

/// What a step says of one board, besides its observation and mask. It fits one word, so that
/// the fields of many reports can be pulled apart with vector instructions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(8))]
pub struct Report {
    pub reward: f32,
    pub discount: i8,
    /// The winner's colour if this step ended the game, and −1 if not.
    pub winner: i8,
    /// Who acts next, and in which phase.
    pub seat: i8,
    pub phase: i8,
}

impl Report {
    /// The report of a reset.
    pub const QUIET: Self = Self { reward: 0.0, discount: 0, winner: -1, seat: 0, phase: 0 };
}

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

/// The fields that every step needs come first, and fill two cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Slot {
    pub(super) state: State,
    pub(super) status: Status,
    /// Who took the last action. Against an opponent this is always the learner.
    pub(super) actor: Color,
    /// For shaping: the lead at the start of the turn that the caller was last shown.
    pub(super) potential: f32,
    /// The game so far, if it is recorded or a batched opponent needs it.
    pub(super) record: Option<Box<Game>>,
    /// Decides sides and the opponent's moves.
    pub(super) rng: Rng,
    /// Apart from `rng`, so that sampling actions changes no episode.
    pub(super) sampler: Rng,
    pub(super) opponent_seed: u64,
    pub(super) clocks: Clocks,
    /// The caller's steps in this game, if they are limited.
    pub(super) steps: u32,
    /// Of the pool, once it is drawn for this game. It counts from 1, so that `None` takes no room.
    pub(super) member: Option<NonZero<u32>>,
}

impl Slot {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            state: State::new(config.start),
            status: Status::Playing,
            actor: Color::White,
            record: None,
            rng: Rng::new(0, 0),
            sampler: Rng::new(0, 1),
            opponent_seed: 0,
            potential: 0.0,
            steps: 0,
            member: None,
            clocks: config.clock.map(|control| control.start()).unwrap_or_default(),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn clocks(&self) -> Clocks {
        self.clocks
    }

    /// The index of its opponent in the pool; 0 without one.
    pub(super) fn member(&self) -> u32 {
        self.member.map_or(0, |member| member.get() - 1)
    }

    pub(super) fn seed(&mut self, seed: u64, board: u64) {
        self.rng = Rng::new(seed, 2 * board);
        self.sampler = Rng::new(seed, 2 * board + 1);
    }

    /// Starts the next game.
    #[inline(never)]
    pub(super) fn restart(&mut self, config: &Config, starts: &Starts) {
        let opening = starts.draw(&mut self.rng);
        self.start(config, opening);
    }

    pub(super) fn start(&mut self, config: &Config, opening: History) {
        self.state = State::new(*opening.end());
        self.status = Status::Playing;
        (self.potential, self.steps, self.member) = (0.0, 0, None);
        self.actor = config.side.unwrap_or_else(|| Color::BOTH[self.rng.below(2) as usize]);
        self.clocks = config.clock.map(|control| control.start()).unwrap_or_default();
        let batched = matches!(config.opponent, OpponentKind::Batched | OpponentKind::Pool);
        self.record = (config.record || batched).then(|| {
            let times = config.clock.map_or(Vec::new(), |_| vec![None; opening.moves().len()]);
            Box::new(Game { times, ..Game::new(opening) })
        });
        if batched {
            self.opponent_seed = self.rng.seed();
        }
    }

    /// Whether the next step ignores its action, since all it does is report or restart. The
    /// mask is then all ones, as an empty one would break a softmax.
    #[inline(always)]
    fn is_idle(&self, config: &Config) -> bool {
        match self.status {
            Status::Playing => false,
            Status::Ended(_) => true,
            Status::Reported | Status::Truncated => config.autoreset == Autoreset::NextStep,
        }
    }

    /// Whether a step may go ahead with this action.
    #[inline(always)]
    pub(super) fn accepts(&self, cpu: Cpu, config: &Config, action: i64) -> bool {
        config.actions.is_legal(cpu, &self.state, action)
            && (config.last_step.is_none() || self.status != Status::Truncated)
            || config.actions.contains(action)
                && (self.is_idle(config) || config.illegal_loses && self.status == Status::Playing)
    }

    /// Why [`Slot::accepts`] said no.
    #[cold]
    pub(super) fn refusal(&self, config: &Config, action: i64) -> Failure {
        match config.actions.play(&mut self.state.clone(), action) {
            Err(why) if self.status == Status::Playing || self.is_idle(config) => why.into(),
            _ => Failure::Finished,
        }
    }

    /// The first stage: the caller's action, which has been accepted and took `cost` seconds.
    #[inline(always)]
    pub(super) fn act(&mut self, cpu: Cpu, config: &Config, action: i64, cost: Option<f64>) {
        if self.status != Status::Playing {
            return;
        }
        self.actor = self.state.turn();
        if cost.is_some_and(|seconds| !self.clocks.charge(self.actor, seconds)) {
            self.end(!self.actor, Reason::Time);
        } else if config.illegal_loses && !config.actions.is_legal(cpu, &self.state, action) {
            self.end(!self.actor, Reason::IllegalMove);
        } else if let Some(mv) = config.actions.play_unchecked(cpu, &mut self.state, action) {
            self.end_turn(config, mv);
        }
    }

    /// Whether the game waits for the other side, which matters only if there is an opponent.
    #[inline(always)]
    pub(super) fn awaits_opponent(&self) -> bool {
        self.status == Status::Playing && self.state.turn() != self.actor
    }

    /// The second stage, and again after a restart: the random opponent's turn, if it is due.
    #[inline(always)]
    pub(super) fn reply_at_random(&mut self, cpu: Cpu, config: &Config) {
        if config.opponent == OpponentKind::Random && self.awaits_opponent() {
            let reply = self.state.random_move(cpu, &mut self.rng);
            self.take_reply(config, reply);
        }
    }

    pub(super) fn request(&self, board: usize) -> Option<Request<'_>> {
        let game = self.record.as_ref().filter(|_| self.awaits_opponent())?;
        let (seed, member) = (self.opponent_seed, self.member() as usize);
        Some(Request { board, history: &game.history, seed, member })
    }

    /// Gives a new game its member of the pool, and its record the players' names.
    pub(super) fn meet(&mut self, opponent: &dyn Opponent) {
        if self.member.is_none()
            && let Some((member, name)) = opponent.draw(self.opponent_seed)
            && let Some(game) = &mut self.record
        {
            self.member = NonZero::new(member as u32 + 1);
            let named = |side: Color| {
                let player = if side == self.actor { "learner" } else { name };
                (side.to_string().to_lowercase(), player.to_string())
            };
            game.headers = Color::BOTH.map(named).into();
        }
    }

    #[inline(always)]
    pub(super) fn take_reply(&mut self, config: &Config, reply: Option<Move>) {
        let Some(mv) = reply else { return self.end(self.actor, Reason::Resignation) };
        self.state.play_unchecked(mv);
        self.end_turn(config, mv);
    }

    #[inline(always)]
    fn end_turn(&mut self, config: &Config, mv: Move) {
        if config.clock.is_some() || self.record.is_some() {
            self.keep_books(config, mv);
        }
        if self.state.legal().is_empty() {
            self.end(self.state.pieces().winner_if_stuck(), Reason::NoMoves);
        } else if config.adjudicate
            && let Some(proof) = prove(self.state.pieces())
        {
            self.end(proof.winner, Reason::Agreement);
        }
    }

    fn keep_books(&mut self, config: &Config, mv: Move) {
        let mover = !self.state.turn();
        if let Some(control) = config.clock {
            self.clocks.end_turn(mover, control);
        }
        if let Some(game) = &mut self.record {
            game.history.push_unchecked(mv);
            game.times.extend(config.clock.map(|_| Some(self.clocks.0[mover])));
        }
    }

    #[inline(always)]
    fn end(&mut self, winner: Color, reason: Reason) {
        self.status = Status::Ended(Outcome { winner, reason });
        self.state.close();
    }

    /// The third stage: scores the step, but for the shaping of a game that goes on. Returns whether
    /// a restart is due.
    #[inline(always)]
    pub(super) fn score(
        &mut self,
        config: &Config,
        report: &mut Report,
        leave: impl FnOnce(FinishedGame),
    ) -> bool {
        *report = Report::QUIET;
        let truncated = config.last_step.is_some_and(|last| {
            self.steps += 1;
            self.steps >= last
        });
        let outcome = match self.status {
            Status::Playing => {
                report.discount = self.actor.sign(self.state.turn());
                if !truncated {
                    return false;
                }
                self.shape(config, &Nearer::of(self.state.pieces()), report);
                None
            }
            Status::Ended(outcome) => {
                report.reward = self.actor.sign(outcome.winner).into();
                report.reward -=
                    config.shaping.map_or(0.0, |shaping| shaping.weight * self.potential);
                report.winner = outcome.winner as i8;
                Some(outcome)
            }
            Status::Reported | Status::Truncated => return true,
        };
        leave(self.retire(config, outcome, truncated));
        config.autoreset == Autoreset::SameStep
    }

    #[inline(never)]
    fn retire(
        &mut self,
        config: &Config,
        outcome: Option<Outcome>,
        truncated: bool,
    ) -> FinishedGame {
        let mut record = self.record.take().filter(|_| config.record);
        if let Some(game) = &mut record {
            (game.winner, game.reason) = outcome.map(|end| (end.winner, end.reason)).unzip();
        }
        self.status = if outcome.is_some() { Status::Reported } else { Status::Truncated };
        FinishedGame { state: self.state, outcome, truncated, clocks: self.clocks, record }
    }

    /// The fourth stage: takes the new potential, and rewards the change if the game went on.
    /// `nearer` is read only at the start of a turn.
    #[inline(always)]
    pub(super) fn shape(&mut self, config: &Config, nearer: &Nearer, report: &mut Report) {
        let Some(Shaping { weight, gamma }) = config.shaping else { return };
        if self.status == Status::Playing {
            let before = self.potential;
            if self.state.phase() == Phase::Pick {
                self.potential = lead(self.state.pieces(), nearer);
            }
            // A game that began in this step is owed nothing.
            if report.discount != 0 && (config.last_step.is_none() || self.steps > 0) {
                report.reward =
                    weight * (gamma * f32::from(report.discount) * self.potential - before);
            }
        }
    }

    /// The last stage, but for the planes of territory.
    #[inline(always)]
    pub(super) fn show<T: Cell>(
        &self,
        cpu: Cpu,
        config: &Config,
        report: &mut Report,
        observation: &mut [T],
        mask: &mut [u8],
    ) {
        config.planes.write_pieces(cpu, &self.state, observation);
        self.write_mask(cpu, config, config.masks(), mask);
        report.seat = self.state.seat().index() as i8;
        report.phase = self.state.phase().index() as i8;
    }

    #[inline(always)]
    pub(super) fn write_mask(&self, cpu: Cpu, config: &Config, masks: Masks, mask: &mut [u8]) {
        if self.is_idle(config) {
            masks.write_full(mask)
        } else {
            masks.write(cpu, &self.state, mask)
        }
    }

    /// A legal action, uniform in each phase; 0 if there is none.
    #[inline(always)]
    pub(super) fn sample(&mut self, cpu: Cpu, config: &Config) -> usize {
        let action = match config.actions {
            ActionSpace::Phases(_) => {
                self.state.legal().choose(cpu, &mut self.sampler).map(|s| s.index())
            }
            ActionSpace::Turns(ids) => {
                let position = self.state.pieces();
                let mv = self.state.random_move(cpu, &mut self.sampler);
                mv.and_then(|mv| ids.encode(position.amazons(position.turn()), mv))
            }
        };
        action.unwrap_or(0)
    }
}
