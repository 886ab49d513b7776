//! What the architecture `patterns` sees, on eight boards at once.
//!
//! Of the whole board it has counts. Of each amazon it has the pattern of the eight squares around it,
//! and counts of those further out. No symmetry of the board changes any of them.

use super::rings;
use crate::frozen::{Placement, Reach, of_squares, race_kings};
use crate::regions::{Ground, LANES, Lanes, Row, Sets};
use crate::rules::{Bitboard, Geometry};
use crate::support::{Cpu, OnWords, Words};

pub const OF_BOARD: usize = 64;
pub const OF_AMAZON: usize = 16;
/// In the counts of the board: the squares that the side to move reaches, and those that both can.
pub const MOBILITY: usize = 3;
pub const CONTESTED: usize = 48;

/// Four counts of 16 bits for each board.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Word(pub [u64; LANES]);

#[derive(Clone, Copy, Default)]
pub(super) struct Amazon {
    pub counts: [Word; OF_AMAZON / 4],
    /// Its empty neighbours in one byte, and in the next those that the other side reaches in a move.
    /// Then [`PRESENT`], unless this board has no such amazon.
    pub ring: Word,
}

pub(super) const PRESENT: u64 = 1 << 16;

#[derive(Default)]
pub(super) struct Inputs {
    pub board: [Word; OF_BOARD / 4],
    /// Those of the side to move, and the other side's.
    pub amazons: [Vec<Amazon>; 2],
    /// Each amazon, and where it can move.
    moves: [Vec<[Row; 2]>; 2],
}

/// The sets of one side that an amazon's counts need.
#[derive(Clone, Copy)]
struct Side<'a, W> {
    reach: &'a Reach<W>,
    /// Nearer by queen moves, or owned.
    held: Lanes<W>,
    /// Within a move of two of its amazons.
    twice: Lanes<W>,
}

#[derive(Clone, Copy)]
struct Board<'a, W> {
    ground: &'a Ground<Lanes<W>>,
    width: u32,
    contested: Lanes<W>,
    narrows: Lanes<W>,
    targets: Lanes<W>,
}

impl Inputs {
    /// Of up to [`LANES`] boards. The standard size has a copy of its own, with constant shifts.
    pub fn measure(&mut self, geometry: &Geometry, boards: &[Placement]) {
        struct Measure<'a, const STANDARD: bool>(&'a mut Inputs, &'a Geometry, &'a [Placement]);

        impl<const STANDARD: bool> OnWords for Measure<'_, STANDARD> {
            type Output = ();

            #[inline(always)]
            fn run<W: Words>(self, zeros: W) {
                self.0.fill(zeros, if STANDARD { Geometry::STANDARD } else { self.1 }, self.2);
            }
        }
        match geometry == Geometry::STANDARD {
            true => Cpu::current().lend_words(Measure::<true>(self, geometry, boards)),
            false => Cpu::current().lend_words(Measure::<false>(self, geometry, boards)),
        }
    }

    /// One of the board's counts.
    #[inline(always)]
    pub fn count(&self, index: usize) -> [f32; LANES] {
        self.board[index / 4].0.map(|word| f32::from((word >> (index % 4 * 16)) as u16))
    }

    #[inline(always)]
    fn fill<W: Words>(&mut self, zeros: W, geometry: &Geometry, boards: &[Placement]) {
        let (empty, targets, mut sides) = Placement::in_lanes(boards, zeros);
        let (ground, mut twice) = (Ground::new(geometry, empty), [empty.splat(Bitboard::EMPTY); 2]);
        for ((side, moves), twice) in sides.iter_mut().zip(&mut self.moves).zip(&mut twice) {
            moves.clear();
            let (mut left, mut once) = (side.amazons, empty.splat(Bitboard::EMPTY));
            while left.any() {
                let amazon = left.lowest();
                let own = ground.queen_step(amazon);
                (left, *twice, once) = (left & !amazon, *twice | once & own, once | own);
                moves.push([amazon.row(), own.row()]);
            }
            side.queen[0] = once;
            for depth in 1..side.queen.len() {
                side.queen[depth] = ground.queen_step(side.queen[depth - 1]);
            }
        }
        race_kings(&ground, &mut sides);

        let ([us, them], width) = (&sides, geometry.width() as u32);
        let (contested, narrows) =
            (us.ever & them.ever, ground.narrows(empty | us.amazons | them.amazons));
        let board = Board { ground: &ground, width, contested, narrows, targets };
        let ours = Side { reach: us, held: us.held_against(them), twice: twice[0] };
        let both = [ours, Side { reach: them, held: them.held_against(us), twice: twice[1] }];
        for index in 0..2 {
            let (side, other) = (both[index], both[1 - index]);
            let own = &mut self.board[6 * index..][..6];
            let [a, b, c, d, e, f] = board.of_side(side, other);
            let [rest @ .., y, z] = of_squares(&ground, side.reach, other.reach, contested);
            pack(&rest, &mut own[..4]);
            pack(&[y, z, a, b, c, d, e, f], &mut own[4..]);
            self.amazons[index].resize(self.moves[index].len(), Amazon::default());
            for (found, [amazon, moves]) in self.amazons[index].iter_mut().zip(&self.moves[index]) {
                board.of_amazon(amazon.load(zeros), moves.load(zeros), side, other, found);
            }
        }
        pack(&board.common(both), &mut self.board[12..]);
    }

    /// Writes one board as a row: its counts, then each side's first amazon, each side's second, and so
    /// on. An amazon is the number of its pattern, from 1, and its counts; or else zeros.
    pub fn write_row(&self, lane: usize, row: &mut [i16]) {
        let fields = |word: &Word| bytemuck::must_cast::<_, [i16; 4]>(word.0[lane]);
        let (board, rest) = row.split_at_mut(OF_BOARD);
        board
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(&self.board)
            .for_each(|(four, word)| *four = fields(word));
        rest.fill(0);
        for (place, cells) in rest.chunks_exact_mut(1 + OF_AMAZON).enumerate() {
            let amazon = self.amazons[place % 2].get(place / 2);
            if let Some(amazon) = amazon.filter(|amazon| amazon.ring.0[lane] & PRESENT != 0) {
                let (pattern, counts) = cells.split_at_mut(1);
                pattern[0] = 1 + rings::patterns()[amazon.ring.0[lane] as u16 as usize] as i16;
                counts
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(&amazon.counts)
                    .for_each(|(four, word)| *four = fields(word));
            }
        }
    }
}

impl<W: Words> Board<'_, W> {
    #[inline(always)]
    fn of_side(&self, side: Side<W>, other: Side<W>) -> [W; 6] {
        let Self { ground, contested, narrows, .. } = *self;
        [
            (narrows & side.reach.queen[0] & contested).count(),
            (narrows & side.reach.ever & !contested).count(),
            (side.held & ground.king_step(other.held)).count(),
            (side.reach.queen[1] & contested).count(),
            (narrows & side.held & contested).count(),
            (side.twice & contested).count(),
        ]
    }

    #[inline(always)]
    fn common(&self, [us, them]: [Side<W>; 2]) -> [W; 16] {
        let (Self { ground, contested, narrows, targets, .. }, a, b) =
            (*self, us.reach, them.reach);
        let one = targets.count().splat(1);
        [
            contested.count(),
            ground.empty.count(),
            (a.queen[0] & b.queen[0]).count(),
            (a.queen[1] & b.queen[1] & !a.queen[0] & !b.queen[0]).count(),
            (a.king[0] & b.king[0]).count(),
            (narrows & contested).count(),
            contested.count().and(one),
            (contested & !us.held & !them.held).count().and(one),
            targets.count(),
            (targets & a.queen[0]).count(),
            (targets & a.king[0]).count(),
            (targets & a.king[1]).count(),
            (targets & a.ahead[0]).count(),
            (targets & narrows & contested).count(),
            (targets & us.held).count(),
            (targets & contested).count(),
        ]
    }

    #[inline(always)]
    fn of_amazon(
        &self,
        amazon: Lanes<W>,
        moves: Lanes<W>,
        side: Side<W>,
        other: Side<W>,
        found: &mut Amazon,
    ) {
        let Self { ground, width, contested, narrows, targets } = *self;
        let steps = ground.king_step(amazon);
        let around = ground.spread(steps | amazon);
        let near = around & ground.empty;
        let (far, mobility) = (ground.king_step(near), (moves & contested).count());
        let counts = [
            mobility,
            moves.count(),
            (moves & other.reach.queen[0]).count(),
            (moves & other.reach.ahead[0]).count(),
            (moves & contested & !side.twice).count(),
            (steps & contested).count(),
            (near & contested).count(),
            (near & side.held).count(),
            (far & contested).count(),
            (far & side.held).count(),
            (around & other.reach.amazons).count(),
            (around & side.reach.amazons).count(),
            (moves & targets).count(),
            (steps & targets).count(),
            (moves & narrows).count(),
            mobility.splat(1).only_if(mobility),
        ];
        pack(&counts, &mut found.counts);
        let marked = (steps & other.reach.queen[0]).ring(amazon, width);
        let mut ring = steps.ring(amazon, width).or(marked.up(8));
        if width < 3 {
            // Here a neighbour also shows in the column beyond the other edge.
            let left = ring.splat(0x2929).only_if((amazon & ground.without_left).count());
            let right = ring.splat(0x9494).only_if((amazon & ground.without_right).count());
            ring = ring.and(ring.splat(0x4242).or(left).or(right));
        }
        found.ring.0 = ring.or(amazon.count().up(16)).array();
    }
}

#[inline(always)]
fn pack<W: Words>(counts: &[W], words: &mut [Word]) {
    for (word, &[a, b, c, d]) in words.iter_mut().zip(counts.as_chunks().0) {
        word.0 = a.or(b.up(16)).or(c.up(32)).or(d.up(48)).array();
    }
}

/// The cells in a row, with room for so many amazons on each side.
pub fn row_length(amazons: usize) -> usize {
    OF_BOARD + 2 * amazons * (1 + OF_AMAZON)
}

/// Writes a row of `length` cells for each placement.
pub fn write_rows(geometry: &Geometry, placements: &[Placement], length: usize, rows: &mut [i16]) {
    let mut inputs = Inputs::default();
    for (group, rows) in placements.chunks(LANES).zip(rows.chunks_mut(LANES * length)) {
        inputs.measure(geometry, group);
        rows.chunks_mut(length)
            .take(LANES)
            .enumerate()
            .for_each(|(lane, row)| inputs.write_row(lane, row));
    }
}
