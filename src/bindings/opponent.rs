//! The opponents that Python passes in, as the core's [`Opponent`].

use super::buffers::{MaskBuffer, filled};
use super::errors::IllegalActionError;
use super::history::PyHistory;
use super::players::PyPlayer;
use super::signals::interruptible;
use crate::env::{Config, Opponent, Request, replies};
use crate::rules::{Move, NamedMove, State};
use crate::support::{Cpu, Interrupted, Rng};
use numpy::PyReadonlyArray1;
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
    fn ask(
        &self,
        py: Python,
        config: &Config,
        requests: &[Request],
    ) -> PyResult<Vec<Option<Move>>> {
        match self {
            Self::Native { player, threads, poll } => interruptible(py, poll, |watch| {
                replies(&*player.get().0, requests, *threads, watch)
            }),
            Self::Agent { reply } => ask_agent(reply.bind(py), requests),
            Self::Policy { act, name } => ask_policy(act.bind(py), name, config, requests),
            Self::Pool { members, .. } => {
                let mut order: Vec<_> = (0..requests.len()).collect();
                order.sort_by_key(|&index| requests[index].member);
                let mut moves = vec![None; requests.len()];
                for own in order.chunk_by(|&a, &b| requests[a].member == requests[b].member) {
                    let asked: Vec<_> = own.iter().map(|&index| requests[index]).collect();
                    let answers =
                        members[asked[0].member % members.len()].ask(py, config, &asked)?;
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
    /// The exception behind an [`Interrupted`].
    pub raised: Option<PyErr>,
}

impl PyOpponent {
    pub fn new(kind: Kind, config: Config) -> Self {
        Self { kind, config, raised: None }
    }
}

impl Opponent for PyOpponent {
    fn reply(&mut self, requests: &[Request]) -> Result<Vec<Option<Move>>, Interrupted> {
        let replies = Python::attach(|py| self.kind.ask(py, &self.config, requests));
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
    let shape = [&[count], &config.planes.shape()[..]].concat();
    let mut states: Vec<_> =
        requests.iter().map(|request| State::new(*request.history.end())).collect();
    let mut moves = vec![None; count];
    while moves[0].is_none() {
        let observations = filled::<u8>(py, &shape, |cells| {
            for (state, cells) in states.iter().zip(cells.chunks_mut(config.planes.cells())) {
                config.planes.write_one(state, cells);
            }
        })?;
        let (masks, ()) = MaskBuffer::new(config.masks(), &[count], false).write(py, |cells| {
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
