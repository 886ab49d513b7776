//! The boards that one thread steps, and the first stages of a step: the rules.
//!
//! One loop plays each action and writes the board's arrays. Whatever is rare, or needs an option, is
//! a later pass over a list of boards.

use super::boards::{Boards, Status};
use super::layout::Layout;
use super::{Autoreset, Config, Failure, FinishedGame, OpponentKind, Outputs};
use crate::encoding::{ActionSpace, Cell, Lookahead};
use crate::frozen::prove;
use crate::regions::Nearer;
use crate::rules::{Bitboard, Color, Move, Outcome, Reason, Square, State, StateSets};
use crate::support::{Cpu, vectorised};
use std::collections::TryReserveError;

/// In place of an action that is not to be played.
const SKIPPED: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Shard {
    /// The index in the batch of its first board.
    pub first: usize,
    pub boards: Boards,
    /// Those of this step, once they are accepted. The caller's could change meanwhile.
    actions: Vec<u32>,
    /// The turns that they completed, where more is to be done than to show them.
    pub turns: Vec<(usize, Move)>,
    /// The boards on which this step does anything but play that action.
    pub eventful: Vec<usize>,
    pub rewards: Vec<f32>,
    /// If the planes or the rewards need it.
    pub territory: Vec<Nearer>,
    /// If the planes need it.
    pub lookaheads: Vec<Lookahead>,
    /// The games that this step ended, each with its board's index in the batch.
    pub finished: Vec<(usize, FinishedGame)>,
    /// If the opponent is a pool: each board's member in the last call.
    pub members: Vec<u32>,
}

impl Shard {
    pub fn new(config: &Config, first: usize, count: usize) -> Result<Self, TryReserveError> {
        let has_territory = config.planes.has_territory() || config.shaping.is_some();
        Ok(Self {
            first,
            boards: Boards::new(config, count)?,
            actions: vec![0; count],
            turns: Vec::new(),
            eventful: Vec::new(),
            rewards: vec![0.0; count],
            territory: vec![Nearer::default(); if has_territory { count } else { 0 }],
            lookaheads: vec![
                Lookahead::default();
                count * usize::from(config.planes.has_lookahead())
            ],
            finished: Vec::new(),
            members: Vec::new(),
        })
    }

    /// Whether the next step ignores a board's action, since all it does is report or restart. The
    /// mask is then all ones, as an empty one would break a softmax.
    #[inline(always)]
    pub fn is_idle(&self, config: &Config, board: usize) -> bool {
        match self.boards.statuses[board] {
            Status::Playing => false,
            Status::Ended(_) => true,
            Status::Reported | Status::Truncated => config.autoreset == Autoreset::NextStep,
        }
    }

    /// The first stage, which moves no board. Fails with the first whose action is refused.
    pub fn check(&mut self, config: &Config, actions: &[i64]) -> Result<(), (usize, Failure)> {
        self.eventful.clear();
        let Self { boards, actions: accepted, eventful, .. } = self;
        vectorised!(|cpu| match config.actions {
            ActionSpace::Phases(_) => {
                let judge = |sets: &StateSets, action| sets.legal().holds(action as u64);
                accept(&boards.sets, actions, judge, accepted, eventful);
            }
            space => {
                accept(
                    0..boards.len(),
                    actions,
                    #[inline(always)]
                    |board, action| {
                        space.is_legal(cpu, &boards.state(&config.start, board), action)
                    },
                    accepted,
                    eventful,
                );
            }
        });
        if config.last_step.is_some() {
            eventful.extend(
                (0..boards.len()).filter(|&board| boards.statuses[board] == Status::Truncated),
            );
            eventful.sort_unstable();
        }
        for &board in &self.eventful {
            let is_playing = self.boards.statuses[board] == Status::Playing;
            let may_go_on = self.is_idle(config, board) || config.illegal_loses && is_playing;
            if !(may_go_on && config.actions.contains(actions[board])) {
                let state = &mut self.boards.state(&config.start, board);
                return Err(match config.actions.play(state, actions[board]) {
                    Err(why) if is_playing || may_go_on => (self.first + board, why.into()),
                    _ => (self.first + board, Failure::Finished),
                });
            }
        }
        Ok(())
    }

    /// The second stage: the actions that were accepted. `costs` are the seconds that they took,
    /// on each board of the batch.
    pub fn act<T: Cell>(&mut self, config: &Config, costs: Option<&[f64]>, out: &mut Outputs<T>) {
        if config.shaping.is_some() {
            self.rewards.fill(0.0);
        }
        self.finished.drain(..).for_each(|(board, _)| self.rewards[board - self.first] = 0.0);
        if let Some(costs) = costs {
            self.charge(config, costs);
        }
        for index in 0..self.eventful.len() {
            self.actions[self.eventful[index]] = SKIPPED;
            self.forfeit(config, self.eventful[index], Reason::IllegalMove);
        }
        self.turns.clear();
        match config.actions {
            ActionSpace::Phases(_) => Layout::with::<T>(
                config,
                out.are_current,
                #[inline(always)]
                |cpu, layout| self.play_squares(cpu, config, layout, out),
            ),
            ActionSpace::Turns(_) => self.play_turns(config),
        }
        let turns = std::mem::take(&mut self.turns);
        vectorised!(|cpu| for &(board, mv) in &turns {
            if config.has_work_after_a_turn() || self.boards.sets[board].legal().is_empty() {
                self.end_turn(config, board, mv);
            }
            if config.opponent == OpponentKind::Random {
                self.reply_at_random(cpu, config, board);
            }
        });
        self.turns = turns;
    }

    fn charge(&mut self, config: &Config, costs: &[f64]) {
        for (board, &seconds) in (0..self.boards.len()).zip(&costs[self.first..]) {
            let side = self.boards.headers[board].turn.color();
            if self.boards.statuses[board] == Status::Playing
                && !self.boards.clocks[board].charge(side, seconds)
            {
                self.forfeit(config, board, Reason::Time);
            }
        }
    }

    /// The side to act loses, if the game is still on.
    fn forfeit(&mut self, config: &Config, board: usize, reason: Reason) {
        if self.boards.statuses[board] == Status::Playing {
            let header = &mut self.boards.headers[board];
            header.actor = header.turn.color();
            let winner = !header.actor;
            self.end(config, board, winner, reason);
        }
    }

    /// Each phase has its own copy of the loop's body, which touches only what that phase changes.
    #[inline(always)]
    fn play_squares<T: Cell>(
        &mut self,
        cpu: Cpu,
        config: &Config,
        layout: Layout,
        out: &mut Outputs<T>,
    ) {
        let Self { boards: Boards { sets, headers, seconds, .. }, actions, turns, .. } = self;
        let (like, is_answered) = (layout.like, config.opponent != OpponentKind::None);
        let lists_all = is_answered || config.has_work_after_a_turn();
        let parts = sets.iter_mut().zip(headers).zip(&*actions).zip(layout.rows(out));
        for (board, (((sets, header), &action), mut row)) in parts.enumerate() {
            if action == SKIPPED {
                continue;
            }
            let (square, phase) = (Square::new(action as usize), header.turn.phase());
            let mut play = inlined(
                #[inline(always)]
                |phase| {
                    let own = if like.has_teams() { seconds[board] } else { Bitboard::EMPTY };
                    let mut state = State::join(&like, *sets, header.turn.in_phase(phase), own);
                    let actor = state.turn();
                    let played = state.choose_unchecked(cpu, square);
                    let own = state.store(sets, &mut header.turn);
                    (header.actor, header.discount) = (actor, if phase == 2 { -1 } else { 1 });
                    if like.has_teams() {
                        seconds[board] = own;
                    }
                    if played.is_none() || !is_answered {
                        layout.write_after(cpu, &state, played, &mut row);
                    }
                    if let Some(mv) = played.filter(|_| lists_all || state.legal().is_empty()) {
                        turns.push((board, mv));
                    }
                },
            );
            match phase {
                0 => play(0),
                1 => play(1),
                _ => play(2),
            }
        }
    }

    fn play_turns(&mut self, config: &Config) {
        vectorised!(|cpu| for (board, &action) in self.actions.iter().enumerate() {
            if action != SKIPPED {
                let (mut state, header) =
                    (self.boards.state(&config.start, board), &mut self.boards.headers[board]);
                (header.actor, header.discount) = (state.turn(), -1);
                let played = config.actions.play_unchecked(cpu, &mut state, action.into());
                self.boards.set_state(board, &state);
                self.turns.extend(played.map(|mv| (board, mv)));
            }
        });
    }

    /// Whether a game waits for the other side, which matters only if there is an opponent.
    #[inline(always)]
    pub fn awaits_opponent(&self, board: usize) -> bool {
        let header = self.boards.headers[board];
        header.turn.color() != header.actor && self.boards.statuses[board] == Status::Playing
    }

    #[inline(always)]
    pub fn reply_at_random(&mut self, cpu: Cpu, config: &Config, board: usize) {
        if self.awaits_opponent(board) {
            let state = self.boards.state_in(
                &config.start,
                board,
                self.boards.headers[board].turn.in_phase(0),
            );
            let reply = state.random_move(cpu, &mut self.boards.rngs[board]);
            self.take_reply(config, board, state, reply);
        }
    }

    /// Plays the opponent's move in the board's `state`, or takes its resignation.
    #[inline(always)]
    pub fn take_reply(
        &mut self,
        config: &Config,
        board: usize,
        mut state: State,
        reply: Option<Move>,
    ) {
        let Some(mv) = reply else {
            return self.end(config, board, self.boards.headers[board].actor, Reason::Resignation);
        };
        state.play_unchecked(mv);
        self.boards.set_state(board, &state);
        // The learner acts again, unless this opens a game, whose step is already scored.
        self.boards.headers[board].discount = self.boards.headers[board].discount.abs();
        if config.has_work_after_a_turn() || state.legal().is_empty() {
            self.end_turn(config, board, mv);
        }
    }

    #[inline(never)]
    fn end_turn(&mut self, config: &Config, board: usize, mv: Move) {
        let (state, boards) = (self.boards.state(&config.start, board), &mut self.boards);
        if let Some(control) = config.clock {
            boards.clocks[board].end_turn(!state.turn(), control);
        }
        if let Some(Some(game)) = boards.records.get_mut(board) {
            if let Some(clocks) = boards.clocks.get(board) {
                // The random turns of an opening have no times.
                game.times.resize(game.history.moves().len(), None);
                game.times.push(Some(clocks.0[!state.turn()]));
            }
            game.history.push_unchecked(mv);
        }
        if state.legal().is_empty() {
            self.end(config, board, state.pieces().winner_if_stuck(), Reason::NoMoves);
        } else if let Some(proof) = config.adjudicate.then(|| prove(state.pieces())).flatten() {
            self.end(config, board, proof.winner, Reason::Agreement);
        }
    }

    fn end(&mut self, config: &Config, board: usize, winner: Color, reason: Reason) {
        let mut state = self.boards.state(&config.start, board);
        state.close();
        self.boards.set_state(board, &state);
        self.boards.statuses[board] = Status::Ended(Outcome { winner, reason });
        self.eventful.push(board);
    }

    /// A legal action for each board, uniform in each phase; 0 where there is none.
    pub fn sample(&mut self, config: &Config, actions: &mut [i64]) {
        vectorised!(|cpu| for (board, action) in actions.iter_mut().enumerate() {
            let drawn = match config.actions {
                ActionSpace::Phases(_) => {
                    let legal = self.boards.sets[board].legal();
                    legal.choose(cpu, &mut self.boards.samplers[board]).map(Square::index)
                }
                ActionSpace::Turns(ids) => {
                    let state = self.boards.state(&config.start, board);
                    let mv = state.random_move(cpu, &mut self.boards.samplers[board]);
                    mv.and_then(|mv| ids.encode(state.pieces().amazons(state.turn()), mv))
                }
            };
            *action = drawn.unwrap_or(0) as i64;
        });
    }
}

/// Copies the actions that `judge` finds legal on their boards, and lists the other boards.
#[inline(always)]
fn accept<B>(
    boards: impl IntoIterator<Item = B>,
    actions: &[i64],
    judge: impl Fn(B, i64) -> bool,
    accepted: &mut [u32],
    others: &mut Vec<usize>,
) {
    for (index, ((board, &action), copy)) in
        boards.into_iter().zip(actions).zip(accepted).enumerate()
    {
        *copy = action as u32;
        if !judge(board, action) {
            add(others, index);
        }
    }
}

#[cold]
#[inline(never)]
fn add(boards: &mut Vec<usize>, board: usize) {
    boards.push(board);
}

/// Rust takes an attribute on a closure only where that is an argument.
#[inline(always)]
fn inlined<F: FnMut(usize)>(closure: F) -> F {
    closure
}
