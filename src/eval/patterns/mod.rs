//! The architecture `patterns`: a network that reads the squares around each amazon.

mod inputs;
mod layers;
mod rings;
mod units;

pub use inputs::{row_length, write_rows};

use super::file::File;
use super::leads::{Estimate, LeadSession, Runner};
use super::{BadEvaluation, Evaluator, Session};
use crate::frozen::Placement;
use crate::regions::LANES;
use crate::rules::{Geometry, Position};
use inputs::{CONTESTED, Inputs, MOBILITY};
use layers::Layers;

/// For the module: the counts of a board and of an amazon, the patterns, and the places of two counts.
pub const SIZES: [usize; 5] =
    [inputs::OF_BOARD, inputs::OF_AMAZON, rings::PATTERNS, MOBILITY, CONTESTED];

#[derive(Debug)]
pub(super) struct Patterns {
    layers: Layers,
    knows_arrows: bool,
    misere: bool,
    sharpness: f32,
}

impl Patterns {
    pub fn read(file: &File) -> Result<Self, BadEvaluation> {
        let sharpness = file.sharpness()?.unwrap_or(1.0);
        let knows_arrows = file.matrix("_knows_arrows", [1, 1])? != [0.0];
        Ok(Self { layers: Layers::read(file)?, knows_arrows, misere: file.is_misere(), sharpness })
    }
}

impl Evaluator for Patterns {
    fn architecture(&self) -> &'static str {
        "patterns"
    }

    fn knows(&self, misere: bool) -> bool {
        misere == self.misere
    }

    fn session(&self, like: &Position) -> Box<dyn Session + '_> {
        let runner =
            PatternsRunner { patterns: self, geometry: like.geometry(), inputs: Inputs::default() };
        Box::new(LeadSession::new(runner, like))
    }

    fn sharpness(&self) -> f32 {
        self.sharpness
    }
}

struct PatternsRunner<'a> {
    patterns: &'a Patterns,
    geometry: &'static Geometry,
    inputs: Inputs,
}

impl Runner for PatternsRunner<'_> {
    fn knows_arrows(&self) -> bool {
        self.patterns.knows_arrows
    }

    fn estimate(&mut self, placements: &[Placement], _: bool, estimates: &mut Vec<Estimate>) {
        let Self { patterns: Patterns { layers, knows_arrows, .. }, geometry, inputs } = self;
        for group in placements.chunks(LANES) {
            if *knows_arrows {
                inputs.measure(geometry, group);
            } else {
                inputs
                    .measure(geometry, &Vec::from_iter(group.iter().map(Placement::without_arrow)));
            }
            let leads = layers.leads(inputs, *knows_arrows && group[0].awaits_arrow());
            let (mobility, contested) = (inputs.count(MOBILITY), inputs.count(CONTESTED));
            estimates.extend((0..group.len().min(LANES)).map(|lane| Estimate {
                lead: leads[lane],
                contested: contested[lane],
                stuck: mobility[lane] == 0.0,
            }));
        }
    }
}
