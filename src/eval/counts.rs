//! The architecture `counts`: a perceptron on the features of `classic`.

use super::file::{File, bad};
use super::perceptron::{Perceptron, Scratch};
use super::placements::Placements;
use super::quantised::pair_up;
use super::{BadEvaluation, Evaluator, Half, Place, Session};
use crate::frozen::{FEATURES, Features, Placement, expected_result, measure};
use crate::notation::parse_position;
use crate::regions::LANES;
use crate::rules::{Position, State};
use crate::support::{Cpu, Rng, vectorised};

/// Without a network for arrows, the gap between two amazons' moves is believed only in part. In
/// games against `classic`, this share scored 44%, and the whole gap 32%.
const TRUST_BEFORE_ARROW: f32 = 0.4;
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
        let mut networks = Self { between_turns, arrow, quantises_well: false };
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
                let mut runner = Runner::new(&networks, &start);
                runner.estimate(placements, quantised);
                runner.estimates
            });
            let error = |(a, b): (&Estimate, &Estimate)| (a.value() - b.value()).abs();
            exact.iter().zip(&quantised).all(|pair| error(pair) <= MOST_ROUNDING_ERROR)
        });
        networks
    }
}

impl Evaluator for Counts {
    fn check(&self, position: &Position) -> Result<(), BadEvaluation> {
        match (position.is_misere(), &self.networks) {
            (true, [_, None]) => bad("the evaluation is for normal play, and this game is misère"),
            (false, [None, _]) => bad("the evaluation is for misère, and this game is normal play"),
            _ => Ok(()),
        }
    }

    fn session(&self, like: &Position) -> Box<dyn Session + '_> {
        let own = self.networks[usize::from(like.is_misere())].iter();
        let networks = own.chain(self.networks.iter().flatten()).next().expect("it has a network");
        let runner = Runner::new(networks, like);
        Box::new(CountsSession { runner, placements: Placements::default() })
    }

    fn sharpness(&self) -> f32 {
        self.sharpness
    }
}

/// What the networks say of a placement.
#[derive(Clone, Copy)]
struct Estimate {
    lead: f32,
    contested: f32,
    stuck: bool,
}

impl Estimate {
    fn value(&self) -> f32 {
        // Huge weights can overflow, and a search cannot order NaN.
        expected_result(if self.lead.abs() < 1e9 { self.lead } else { 0.0 }, self.contested)
    }
}

/// The networks, with room to run them.
struct Runner<'a> {
    networks: &'a Networks,
    like: Position,
    scratch: Scratch,
    estimates: Vec<Estimate>,
}

impl<'a> Runner<'a> {
    fn new(networks: &'a Networks, like: &Position) -> Self {
        Self { networks, like: *like, scratch: Scratch::default(), estimates: Vec::new() }
    }

    /// Replaces `estimates`. The placements are all between turns, or all before an arrow.
    fn estimate(&mut self, placements: &[Placement], quantised: bool) {
        let Self { networks, like, scratch, estimates } = self;
        let waiting = placements.first().is_some_and(Placement::awaits_arrow);
        let arrow = networks.arrow.as_ref().filter(|_| waiting);
        estimates.clear();
        vectorised!(|cpu| for group in placements.chunks(LANES) {
            let features = measure(like.geometry(), group);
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

    /// Replaces `values` with those of the estimates, times `sign`.
    fn write(&self, sign: f32, values: &mut Vec<f32>) {
        let stuck = f32::from(self.like.turn().sign(self.like.winner_if_stuck()));
        values.clear();
        values
            .extend(self.estimates.iter().map(|e| sign * if e.stuck { stuck } else { e.value() }));
    }
}

struct CountsSession<'a> {
    runner: Runner<'a>,
    placements: Placements,
}

impl Session for CountsSession<'_> {
    fn evaluate(&mut self, positions: &[Position], values: &mut Vec<f32>) {
        self.runner.estimate(self.placements.of(positions), false);
        self.runner.write(1.0, values);
    }

    fn rate(&mut self, place: &Place, options: &[Half], values: &mut Vec<f32>) {
        let quantised = self.runner.networks.quantises_well;
        let before = (place.path.is_none() && self.needs_every_path()).then(|| {
            self.runner.estimate(&[Placement::of(&place.position)], quantised);
            self.runner.estimates[0].lead
        });
        self.runner.estimate(self.placements.after(place, options), quantised);
        if let Some(before) = before {
            // These look worse than they are for want of an arrow. The best of them must be worth
            // what the position itself is, and the others follow it.
            let estimates = &mut self.runner.estimates;
            let best = estimates.iter().map(|one| one.lead).fold(f32::INFINITY, f32::min);
            for Estimate { lead, .. } in estimates {
                *lead = TRUST_BEFORE_ARROW * (*lead - best) - before;
            }
        }
        self.runner.write(-1.0, values);
    }

    fn needs_every_path(&self) -> bool {
        self.runner.networks.arrow.is_none()
    }
}
