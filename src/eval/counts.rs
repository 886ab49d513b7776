//! The architecture `counts`: a perceptron on the features of `classic`.

use super::file::{File, bad};
use super::leads::{Estimate, LeadSession, Runner};
use super::perceptron::{Perceptron, Scratch};
use super::quantised::pair_up;
use super::{BadEvaluation, Evaluator, Session};
use crate::frozen::{FEATURES, Features, Placement, measure};
use crate::notation::parse_position;
use crate::regions::LANES;
use crate::rules::{Position, State};
use crate::support::{Cpu, Rng, vectorised};

/// The search uses the quantised layers only if they stay this near the exact values.
const MOST_ROUNDING_ERROR: f32 = 0.005;
/// That of files which `td` wrote before they stated one. Only those have a network for arrows.
const UNSTATED_SHARPNESS: f32 = 1.55;

/// The networks for one rule of winning. Both give a lead in squares, for the side to move.
#[derive(Debug)]
struct Networks {
    between_turns: Perceptron,
    /// What the other side's best arrow adds to that, if it has yet to be shot.
    arrow: Option<Perceptron>,
    quantises_well: bool,
}

#[derive(Debug)]
pub(super) struct Counts {
    /// For normal play, and for misère.
    networks: [Option<Networks>; 2],
    sharpness: f32,
}

impl Counts {
    pub fn read(file: &File) -> Result<Self, BadEvaluation> {
        let read = |variant| {
            let arrow = file.network(&format!("{variant}.arrow"), FEATURES)?;
            let whole = file.network(&format!("{variant}.between_turns"), Features::WHOLE)?;
            Ok(whole.map(|between_turns| Networks::new(between_turns, arrow)))
        };
        let networks = [read("normal")?, read("misere")?];
        if networks.iter().all(Option::is_none) {
            return bad("it holds no network");
        }
        let from_td = networks.iter().flatten().any(|found| found.arrow.is_some());
        let sharpness = file.sharpness()?.unwrap_or(if from_td { UNSTATED_SHARPNESS } else { 1.0 });
        Ok(Self { networks, sharpness })
    }
}

impl Networks {
    /// Tries the quantised layers on the positions of a random game, and on an amazon's move in each.
    fn new(between_turns: Perceptron, arrow: Option<Perceptron>) -> Self {
        let mut networks = Self { between_turns, arrow, quantises_well: true };
        let start = parse_position("standard").expect("a preset");
        let (mut position, mut rng, cpu) = (start, Rng::new(0, 0), Cpu::current());
        let mut samples = [Vec::new(), Vec::new()];
        while let Some(mv) = State::new(position).random_move(cpu, &mut rng) {
            samples[0].push(Placement::of(&position));
            samples[1].push(Placement::before_arrow(cpu, &position, mv.origin, mv.destination));
            position = position.after(mv);
        }
        networks.quantises_well = samples.iter().all(|placements| {
            let [exact, quantised] = [false, true].map(|quantised| {
                let mut runner =
                    CountsRunner { networks: &networks, like: start, scratch: Scratch::default() };
                let mut estimates = Vec::new();
                runner.estimate(placements, quantised, &mut estimates);
                estimates
            });
            let error = |(a, b): (&Estimate, &Estimate)| (a.value() - b.value()).abs();
            exact.iter().zip(&quantised).all(|pair| error(pair) <= MOST_ROUNDING_ERROR)
        });
        networks
    }
}

impl Evaluator for Counts {
    fn knows(&self, misere: bool) -> bool {
        self.networks[usize::from(misere)].is_some()
    }

    fn session(&self, like: &Position) -> Box<dyn Session + '_> {
        let own = self.networks[usize::from(like.is_misere())].iter();
        let networks = own.chain(self.networks.iter().flatten()).next().expect("it has a network");
        Box::new(LeadSession::new(
            CountsRunner { networks, like: *like, scratch: Scratch::default() },
            like,
        ))
    }

    fn sharpness(&self) -> f32 {
        self.sharpness
    }
}

struct CountsRunner<'a> {
    networks: &'a Networks,
    like: Position,
    scratch: Scratch,
}

impl Runner for CountsRunner<'_> {
    fn knows_arrows(&self) -> bool {
        self.networks.arrow.is_some()
    }

    fn estimate(
        &mut self,
        placements: &[Placement],
        for_search: bool,
        estimates: &mut Vec<Estimate>,
    ) {
        let Self { networks, like, scratch } = self;
        let quantised = for_search && networks.quantises_well;
        let waiting = placements.first().is_some_and(Placement::awaits_arrow);
        let arrow = networks.arrow.as_ref().filter(|_| waiting);
        vectorised!(|cpu| for group in placements.chunks(LANES) {
            let features = measure(cpu, like.geometry(), group);
            let paired;
            let pairs = if quantised {
                paired = pair_up(&features);
                Some(&paired)
            } else {
                None
            };
            let leads = networks.between_turns.run(cpu, &features, pairs, scratch);
            let gains = match arrow {
                Some(arrow) => arrow.run(cpu, &features, pairs, scratch),
                None => [0.0; LANES],
            };
            estimates.extend((0..group.len().min(LANES)).map(|lane| Estimate {
                lead: leads[lane] + gains[lane],
                contested: features[Features::CONTESTED][lane],
                stuck: features[Features::MOBILITY][lane] == 0.0,
            }));
        });
    }
}
