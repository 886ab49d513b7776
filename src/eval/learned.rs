//! The evaluations that PyTorch learns, as the engine runs them.

use super::file::{File, bad};
use super::perceptron::{Perceptron, Scratch};
use super::quantised::pair_up;
use super::{BadEvaluation, Evaluator};
use crate::frozen::{FEATURES, Features, Placement, expected_result, measure};
use crate::regions::LANES;
use crate::rules::Position;
use crate::support::vectorised;

/// How much of the gap between two amazons' moves is believed, if nothing is known of their arrows.
/// With the values of `classic` it scores 44% against `classic` itself; 1 scores 32%.
const TRUST_BEFORE_ARROW: f32 = 0.4;

/// The networks for one rule of winning. Both give a lead in squares, for the side to move.
#[derive(Debug)]
struct Networks {
    between_turns: Perceptron,
    /// What the other side's best arrow adds to that, if it has yet to be shot.
    arrow: Option<Perceptron>,
}

/// For normal play, for misère, or for both.
#[derive(Debug, Default)]
pub struct Learned([Option<Networks>; 2]);

impl Learned {
    /// Takes each variant from the last of the files that has it.
    pub fn read<'a>(files: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, BadEvaluation> {
        let mut learned = Self::default();
        for bytes in files {
            let file = File::open(bytes)?;
            for (variant, networks) in ["normal", "misere"].into_iter().zip(&mut learned.0) {
                let arrow = file.network(&format!("{variant}.arrow"), FEATURES)?;
                if let Some(between_turns) =
                    file.network(&format!("{variant}.between_turns"), Features::WHOLE)?
                {
                    *networks = Some(Networks { between_turns, arrow });
                }
            }
        }
        if learned.0.iter().all(Option::is_none) { bad("it holds no network") } else { Ok(learned) }
    }
}

/// Huge weights can overflow, and a search cannot order NaN.
fn bounded(lead: f32) -> f32 {
    if lead.abs() < 1e9 { lead } else { 0.0 }
}

/// What the networks say of a placement.
#[derive(Clone, Copy)]
struct Reading {
    lead: f32,
    contested: f32,
    stuck: bool,
}

impl Networks {
    fn read(&self, like: &Position, placements: &[Placement], quickly: bool) -> Vec<Reading> {
        let waiting = placements.first().is_some_and(Placement::awaits_arrow);
        let arrow = self.arrow.as_ref().filter(|_| waiting);
        let (mut readings, mut scratch) =
            (Vec::with_capacity(placements.len()), Scratch::default());
        vectorised!(|cpu| for group in placements.chunks(LANES) {
            let features = measure(like.geometry(), group);
            let paired;
            let pairs = if quickly {
                paired = pair_up(&features);
                Some(&paired)
            } else {
                None
            };
            let leads = self.between_turns.run(cpu, &features, pairs, &mut scratch);
            let gains = match arrow {
                Some(arrow) => arrow.run(cpu, &features, pairs, &mut scratch),
                None => [0.0; LANES],
            };
            readings.extend((0..group.len().min(LANES)).map(|lane| Reading {
                lead: leads[lane] + gains[lane],
                contested: features[Features::CONTESTED][lane],
                stuck: features[Features::MOBILITY][lane] == 0.0,
            }));
        });
        readings
    }
}

impl Evaluator for Learned {
    fn check(&self, position: &Position) -> Result<(), BadEvaluation> {
        match (position.is_misere(), &self.0) {
            (true, [_, None]) => bad("the evaluation is for normal play, and this game is misère"),
            (false, [None, _]) => bad("the evaluation is for misère, and this game is normal play"),
            _ => Ok(()),
        }
    }

    fn rate(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>) {
        self.run(like, placements, false, values);
    }

    fn needs_every_path(&self, position: &Position) -> bool {
        self.0[usize::from(position.is_misere())]
            .as_ref()
            .is_some_and(|found| found.arrow.is_none())
    }

    fn rate_quickly(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>) {
        self.run(like, placements, true, values);
    }
}

impl Learned {
    fn run(&self, like: &Position, placements: &[Placement], quickly: bool, values: &mut Vec<f32>) {
        values.clear();
        let Some(networks) = &self.0[usize::from(like.is_misere())] else {
            return values.resize(placements.len(), 0.0);
        };
        let mut readings = networks.read(like, placements, quickly);
        if networks.arrow.is_none() && placements.first().is_some_and(Placement::awaits_arrow) {
            // These look worse than they are for want of an arrow. The best of them must be worth
            // what the position itself is, and the others follow it.
            let before = networks.read(like, &[Placement::of(like)], quickly)[0].lead;
            let best = readings.iter().map(|reading| reading.lead).fold(f32::INFINITY, f32::min);
            for Reading { lead, .. } in &mut readings {
                *lead = TRUST_BEFORE_ARROW * (*lead - best) - before;
            }
        }
        let stuck = f32::from(like.turn().sign(like.winner_if_stuck()));
        let value = |reading: &Reading| expected_result(bounded(reading.lead), reading.contested);
        values.extend(
            readings.iter().map(|reading| if reading.stuck { stuck } else { value(reading) }),
        );
    }
}
