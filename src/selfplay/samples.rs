//! What `td` learns from: positions with their targets, which become inputs a batch at a time.

use crate::eval::SearchState;
use crate::frozen::Placement;
use crate::rules::{Geometry, InvalidPosition};
use crate::support::Cpu;
use bytemuck::{Pod, Zeroable};

/// Plain bytes, so that a cluster's workers can send it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    pub placement: Placement,
    /// For the side that moves next.
    pub target: f32,
    pub width: u32,
    pub height: u32,
    pub awaits_arrow: u32,
}

impl Sample {
    pub fn new(SearchState { position, path }: &SearchState, target: f32) -> Self {
        let placement = match *path {
            Some([from, to]) => Placement::before_arrow(Cpu::current(), position, from, to),
            None => Placement::of(position),
        };
        let (width, height) =
            (position.geometry().width() as u32, position.geometry().height() as u32);
        Self { placement, target, width, height, awaits_arrow: path.is_some().into() }
    }

    /// Has `write` fill the rows of `length` cells, for each run of samples of one size.
    pub fn write_rows<T>(
        samples: &[Self],
        length: usize,
        mut rows: &mut [T],
        write: impl Fn(&Geometry, &[Placement], usize, &mut [T]),
    ) -> Result<(), InvalidPosition> {
        for alike in samples.chunk_by(|a, b| (a.width, a.height) == (b.width, b.height)) {
            let geometry = Geometry::of(alike[0].width as usize, alike[0].height as usize)?;
            let placements: Vec<_> = alike.iter().map(|sample| sample.placement).collect();
            let own;
            (own, rows) = rows.split_at_mut(alike.len() * length);
            write(geometry, &placements, length, own);
        }
        Ok(())
    }
}
