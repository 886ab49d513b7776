//! The opponents that Python passes in, as the core's [`Opponent`].

use super::buffer::{Buffer, Reuse};
use crate::bindings::errors::IllegalActionError;
use crate::bindings::history::PyHistory;
use crate::bindings::players::PyPlayer;
use crate::bindings::signals::interruptible;
use crate::env::{Config, Opponent, Request, replies};
use crate::rules::{Move, NamedMove, State};
use crate::support::{Cpu, Interrupted, Rng, Watch};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

/// The objects of `amazons._envs.opponents`, told apart by their attributes.
#[derive(FromPyObject)]
pub enum Kind {
    Native {
        player: Py<PyPlayer>,
        threads: usize,
        poll: Py<PyAny>,
    },
    /// Takes `(board, history, seed)` triples, and returns a move or `None` for each.
    Agent {
        reply: Py<PyAny>,
    },
    /// Takes observations and masks, and returns actions.
    Policy {
        act: Py<PyAny>,
        name: String,
    },
    Pool {
        members: Vec<Kind>,
        names: Vec<String>,
        weights: Vec<f64>,
    },
}

impl Kind {
    fn is_native(&self) -> bool {
        match self {
            Self::Native { .. } => true,
            Self::Agent { .. } | Self::Policy { .. } => false,
            Self::Pool { members, .. } => members.iter().all(Self::is_native),
        }
    }

    fn ask(
        &self,
        config: &Config,
        requests: &[Request],
        is_detached: bool,
    ) -> PyResult<Vec<Option<Move>>> {
        match self {
            Self::Native { player, threads, poll } => {
                let work = |watch: Watch| replies(&*player.get().0, requests, *threads, watch);
                match is_detached {
                    true => work(&mut || Ok(())).map_err(|_| PyKeyboardInterrupt::new_err(())),
                    false => Python::attach(|py| interruptible(py, poll, work)),
                }
            }
            Self::Agent { reply } => Python::attach(|py| ask_agent(reply.bind(py), requests)),
            Self::Policy { act, name } => {
                Python::attach(|py| ask_policy(act.bind(py), name, config, requests))
            }
            Self::Pool { members, .. } => {
                let mut order: Vec<_> = (0..requests.len()).collect();
                order.sort_by_key(|&index| requests[index].member);
                let mut moves = vec![None; requests.len()];
                for own in order.chunk_by(|&a, &b| requests[a].member == requests[b].member) {
                    let asked: Vec<_> = own.iter().map(|&index| requests[index]).collect();
                    let answers = members[asked[0].member % members.len()].ask(
                        config,
                        &asked,
                        is_detached,
                    )?;
                    own.iter().zip(answers).for_each(|(&index, answer)| moves[index] = answer);
                }
                Ok(moves)
            }
        }
    }
}

pub struct PyOpponent {
    kind: Kind,
    config: Config,
    is_detached: bool,
    /// The exception behind an [`Interrupted`].
    pub raised: Option<PyErr>,
}

impl PyOpponent {
    pub fn new(kind: Kind, config: Config) -> Self {
        Self { kind, config, is_detached: false, raised: None }
    }

    /// Has it do without the GIL from now on, if it can.
    pub fn detach(&mut self) -> bool {
        self.is_detached = self.kind.is_native();
        self.is_detached
    }
}

impl Opponent for PyOpponent {
    fn reply(&mut self, requests: &[Request]) -> Result<Vec<Option<Move>>, Interrupted> {
        let replies = self.kind.ask(&self.config, requests, self.is_detached);
        replies.map_err(|error| {
            self.raised = Some(error);
            Interrupted
        })
    }

    fn draw(&self, seed: u64) -> Option<(usize, &str)> {
        let Kind::Pool { names, weights, .. } = &self.kind else { return None };
        // The other streams of this seed are the member's.
        let member = Rng::new(seed, u64::MAX).weighted(weights);
        Some((member, names.get(member)?))
    }
}

fn ask_agent(reply: &Bound<PyAny>, requests: &[Request]) -> PyResult<Vec<Option<Move>>> {
    let triple =
        |request: &Request| (request.board, PyHistory(request.history.clone()), request.seed);
    let replies: Vec<Option<NamedMove>> =
        reply.call1((requests.iter().map(triple).collect::<Vec<_>>(),))?.extract()?;
    let checked = requests
        .iter()
        .zip(replies)
        .map(|(request, reply)| reply.map(|mv| request.history.end().check(mv)).transpose());
    Ok(checked.collect::<Result<_, _>>()?)
}

/// Calls a batched policy once for each action of a turn.
fn ask_policy(
    act: &Bound<PyAny>,
    name: &str,
    config: &Config,
    requests: &[Request],
) -> PyResult<Vec<Option<Move>>> {
    let (py, cpu, count) = (act.py(), Cpu::current(), requests.len());
    let mut observations = Buffer::observations(py, config, &[count], false, Reuse::Never);
    let mut masks = Buffer::masks(py, config, &[count], Reuse::Never);
    let mut states: Vec<_> =
        requests.iter().map(|request| State::new(*request.history.end())).collect();
    let mut moves = vec![None; count];
    while moves[0].is_none() {
        let observations = observations.write(py, |cells: &mut [u8]| {
            for (state, cells) in states.iter().zip(cells.chunks_mut(config.planes.cells())) {
                config.planes.write_one(state, cells);
            }
        })?;
        let masks = masks.write(py, |cells: &mut [u8]| {
            for (state, mask) in states.iter().zip(cells.chunks_mut(config.masks().bytes())) {
                config.masks().write(cpu, state, mask);
            }
        })?;
        let actions: PyReadonlyArray1<i64> = act.call1((observations, masks))?.extract()?;
        for (index, &action) in actions.as_slice()?.iter().take(count).enumerate() {
            moves[index] = config.actions.play(&mut states[index], action).map_err(|why| {
                let board = requests[index].board;
                IllegalActionError::new_err(format!("the opponent {name}, on board {board}: {why}"))
            })?;
        }
    }
    Ok(moves)
}
