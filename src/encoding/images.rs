//! Where the symmetries of a board take whole-turn ids.

use super::TurnIds;
use crate::rules::{Bitboard, Geometry, Square, Symmetry};
use crate::support::Cpu;

#[derive(Debug)]
pub struct TurnImages {
    geometry: &'static Geometry,
    /// For each symmetry and origin, the image of each id, leaving the amazon's index aside.
    blocks: Vec<(Symmetry, Vec<Vec<i32>>)>,
}

impl TurnImages {
    pub fn new(geometry: &'static Geometry) -> Self {
        let blocks =
            |s| (s, geometry.all().into_iter().map(|origin| block(geometry, s, origin)).collect());
        Self { geometry, blocks: Symmetry::all(geometry).map(blocks).collect() }
    }

    /// The number of ids for each amazon.
    pub fn block_size(&self) -> usize {
        self.blocks[0].1[0].len()
    }

    /// Writes the image of each id under the symmetry with this number, for a side with these
    /// `amazons`. They change their order; blocks that belong to no amazon keep their place.
    pub fn write(&self, symmetry: usize, amazons: Bitboard, images: &mut [i32]) {
        let (symmetry, blocks) = &self.blocks[symmetry];
        let landed = symmetry.set(self.geometry, amazons);
        let rank = |origin| landed.count_before(symmetry.square(self.geometry, origin));
        let real = amazons.into_iter().map(|origin| (origin, rank(origin)));
        let spare = (self.geometry.all() & !amazons).into_iter().zip(amazons.len()..);
        for ((origin, rank), images) in real.chain(spare).zip(images.chunks_mut(self.block_size()))
        {
            let first = rank as i32 * self.block_size() as i32;
            images
                .iter_mut()
                .zip(&blocks[origin.index()])
                .for_each(|(image, id)| *image = first + id);
        }
    }
}

/// Ids that name no move are paired off in order, so that the whole is a permutation.
fn block(geometry: &'static Geometry, symmetry: Symmetry, origin: Square) -> Vec<i32> {
    let (ids, before) = (TurnIds::new(geometry, 1), Bitboard::of(origin));
    let after = symmetry.set(geometry, before);
    let image =
        |id| ids.encode(after, symmetry.mv(geometry, ids.decode(Cpu::PORTABLE, before, id)?));
    let images: Vec<_> = (0..ids.size()).map(image).collect();
    let mut taken = vec![false; images.len()];
    images.iter().flatten().for_each(|&id| taken[id] = true);
    let mut spare = (0..taken.len()).filter(|&id| !taken[id]);
    images.into_iter().filter_map(|image| Some(image.or_else(|| spare.next())? as i32)).collect()
}
