//! One board of an environment, and the stages of its step.

use super::{Autoreset, Config, Failure, OpponentKind, Request, Shaping};
use crate::encoding::{ActionSpace, Cell};
use crate::frozen::{lead, prove};
use crate::rules::{Clocks, Color, Game, History, Move, Outcome, Phase, Position, Reason, State};
use crate::support::{Cpu, Rng};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Playing,
    /// The game is over, and no step has said so yet.
    Ended(Outcome),
    Reported,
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
    pub outcome: Outcome,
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
    /// The game so far, if it is recorded or a batched opponent needs it.
    pub(super) record: Option<Box<Game>>,
    /// Decides sides and the opponent's moves.
    pub(super) rng: Rng,
    /// Apart from `rng`, so that sampling actions changes no episode.
    pub(super) sampler: Rng,
    pub(super) opponent_seed: u64,
    pub(super) clocks: Clocks,
    /// For shaping: the lead at the start of the turn in which the last action was taken.
    pub(super) potential: f32,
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
            clocks: config.clock.map(|control| control.start()).unwrap_or_default(),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn clocks(&self) -> Clocks {
        self.clocks
    }

    pub(super) fn seed(&mut self, seed: u64, board: u64) {
        self.rng = Rng::new(seed, 2 * board);
        self.sampler = Rng::new(seed, 2 * board + 1);
    }

    pub(super) fn restart(&mut self, config: &Config, start: Position) {
        self.state = State::new(start);
        self.status = Status::Playing;
        self.potential = 0.0;
        self.actor = config.side.unwrap_or_else(|| Color::BOTH[self.rng.below(2) as usize]);
        self.clocks = config.clock.map(|control| control.start()).unwrap_or_default();
        let batched = config.opponent == OpponentKind::Batched;
        self.record = (config.record || batched).then(|| Box::new(Game::new(History::new(start))));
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
            Status::Reported => config.autoreset == Autoreset::NextStep,
        }
    }

    /// Whether a step may go ahead with this action.
    #[inline(always)]
    pub(super) fn accepts(&self, cpu: Cpu, config: &Config, action: i64) -> bool {
        config.actions.is_legal(cpu, &self.state, action)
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
        if config.shaping.is_some() {
            self.potential = self.lead();
        }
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
        Some(Request { board, history: &game.history, seed: self.opponent_seed })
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

    /// The lead at the start of this turn, which is already known in the middle of one.
    fn lead(&self) -> f32 {
        if self.state.phase() == Phase::Pick { lead(self.state.pieces()) } else { self.potential }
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

    /// The third stage: scores the step, and restarts the board if that is due.
    #[inline(always)]
    pub(super) fn score(
        &mut self,
        config: &Config,
        report: &mut Report,
        leave: impl FnOnce(FinishedGame),
    ) {
        *report = Report::QUIET;
        match self.status {
            Status::Playing => {
                report.discount = self.actor.sign(self.state.turn());
                if let Some(Shaping { weight, gamma }) = config.shaping {
                    report.reward = weight
                        * (gamma * f32::from(report.discount) * self.lead() - self.potential);
                }
            }
            Status::Ended(outcome) => {
                report.reward = self.actor.sign(outcome.winner).into();
                report.reward -=
                    config.shaping.map_or(0.0, |shaping| shaping.weight * self.potential);
                report.winner = outcome.winner as i8;
                leave(self.retire(config, outcome));
            }
            Status::Reported => self.restart(config, config.start),
        }
    }

    #[inline(never)]
    fn retire(&mut self, config: &Config, outcome: Outcome) -> FinishedGame {
        let mut record = self.record.take().filter(|_| config.record);
        if let Some(game) = &mut record {
            (game.winner, game.reason) = (Some(outcome.winner), Some(outcome.reason));
        }
        let game = FinishedGame { state: self.state, outcome, record };
        self.status = Status::Reported;
        if config.autoreset == Autoreset::SameStep {
            self.restart(config, config.start);
        }
        game
    }

    /// The last stage: the observation, the mask, and the part of the report that describes them.
    #[inline(always)]
    pub(super) fn show<T: Cell>(
        &self,
        cpu: Cpu,
        config: &Config,
        report: &mut Report,
        observation: &mut [T],
        mask: &mut [u8],
    ) {
        config.planes.write(cpu, &self.state, observation);
        self.write_mask(cpu, config, mask);
        report.seat = self.state.seat().index() as i8;
        report.phase = self.state.phase().index() as i8;
    }

    #[inline(always)]
    pub(super) fn write_mask(&self, cpu: Cpu, config: &Config, mask: &mut [u8]) {
        if self.is_idle(config) {
            mask[..config.actions.size()].fill(1);
        } else {
            config.actions.write_mask(cpu, &self.state, mask);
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
