//! The input of the evaluations that count squares.

use super::{HalfMove, SearchState};
use crate::frozen::{FEATURES, Placement, measure};
use crate::regions::LANES;
use crate::rules::{Geometry, Position};
use crate::support::vectorised;

/// A buffer that is filled anew by each call.
#[derive(Default)]
pub(super) struct Placements(Vec<Placement>);

impl Placements {
    pub fn of(&mut self, positions: &[Position]) -> &[Placement] {
        self.0.clear();
        self.0.extend(positions.iter().map(Placement::of));
        &self.0
    }

    /// Each is as the side that did not choose sees it.
    pub fn after(
        &mut self,
        SearchState { position, path }: &SearchState,
        actions: &[HalfMove],
    ) -> &[Placement] {
        self.0.clear();
        vectorised!(|cpu| for &[from, to] in actions {
            self.0.push(match *path {
                Some([origin, _]) => Placement::of(&position.after([origin, from, to].into())),
                None => Placement::before_arrow(cpu, position, from, to),
            });
        });
        &self.0
    }
}

/// Writes the first `width` features of each placement, row after row.
pub fn write_features(
    geometry: &Geometry,
    placements: &[Placement],
    width: usize,
    rows: &mut [f32],
) {
    vectorised!(|cpu| for (group, rows) in
        placements.chunks(LANES).zip(rows.chunks_mut(LANES * width))
    {
        let features: [_; FEATURES] = measure(cpu, geometry, group);
        for (lane, row) in rows.chunks_mut(width).take(LANES).enumerate() {
            row.iter_mut().zip(&features).for_each(|(cell, feature)| *cell = feature[lane]);
        }
    });
}
