//! Random boards for the tests of every layer.

use super::{Bitboard, Color, Geometry, Position, Seat, Setup, Variant};
use crate::support::{Cpu, Rng};

pub fn every_geometry() -> impl Iterator<Item = &'static Geometry> {
    (1..=16).flat_map(|width| (1..=16).filter_map(move |height| Geometry::of(width, height).ok()))
}

pub fn random_bits(rng: &mut Rng) -> Bitboard {
    Bitboard(u128::from(rng.seed()) << 64 | u128::from(rng.seed()))
}

/// A position of any shape and variant with at most `area` squares, and up to three amazons a
/// side.
pub fn random_position(rng: &mut Rng, area: usize) -> Position {
    let shapes: Vec<_> =
        every_geometry().filter(|g| (area / 3..=area).contains(&g.area())).collect();
    let mut setup = Setup::empty(shapes[rng.below(shapes.len() as u32) as usize]);
    let mut free = setup.geometry.all();
    let arrows = rng.below(free.len() * 2 / 3 + 1);
    let mut take = |count, rng: &mut Rng| {
        let before = free;
        for _ in 0..count {
            free ^= free.choose(Cpu::current(), rng).into_iter().collect();
        }
        before ^ free
    };
    for color in Color::BOTH {
        setup.amazons[color] = take([0, 1, 1, 1, 2, 2, 2, 3][rng.below(8) as usize], rng);
    }
    setup.arrows = take(arrows, rng);
    setup.due = Seat::first(Color::BOTH[rng.below(2) as usize]);
    setup.misere = rng.below(3) == 0;
    let position = Position::new(setup).unwrap();
    let teams = Some(rng.below(2) == 0);
    position.vary(Variant { teams, ..Variant::default() }).unwrap_or(position)
}
