//! What the evaluation measures, on eight boards at once.
//!
//! These are the ideas of Lieberum's evaluation (2005): territory by queen and by king moves, the
//! margins by which squares are won, and amazons that are nearly enclosed. Each is a count of
//! squares, so none changes under a symmetry, and a network learns to blend them.

use crate::regions::{Ground, LANES, Lanes, Row, Sets};
use crate::rules::{Bitboard, Geometry, Position, Square};
use crate::support::{Cpu, OnWords, Words};
use bytemuck::{Pod, Zeroable};

/// What an evaluation needs of a position.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    /// The amazons of the side that moves next.
    ours: Bitboard,
    theirs: Bitboard,
    empty: Bitboard,
    /// Where the other side may land an arrow that it has yet to shoot.
    targets: Bitboard,
}

impl Placement {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let (ours, theirs) =
            (position.amazons(position.turn()), position.amazons(!position.turn()));
        Self { ours, theirs, empty: position.empty(), targets: Bitboard::EMPTY }
    }

    /// Of up to [`LANES`] boards: the empty squares, the targets, and each side's amazons.
    #[inline(always)]
    pub(crate) fn in_lanes<W: Words>(
        boards: &[Self],
        zeros: W,
    ) -> (Lanes<W>, Lanes<W>, [Reach<W>; 2]) {
        let [mut empty, mut targets, mut ours, mut theirs] = [Row::default(); 4];
        for (lane, board) in boards.iter().take(LANES).enumerate() {
            empty.set(lane, board.empty);
            targets.set(lane, board.targets);
            ours.set(lane, board.ours);
            theirs.set(lane, board.theirs);
        }
        (
            empty.load(zeros),
            targets.load(zeros),
            [Reach::new(ours.load(zeros)), Reach::new(theirs.load(zeros))],
        )
    }

    pub fn most_amazons(&self) -> usize {
        self.ours.len().max(self.theirs.len()) as usize
    }

    pub fn without_arrow(&self) -> Self {
        Self { targets: Bitboard::EMPTY, ..*self }
    }

    /// Whether an arrow is still to be shot.
    pub fn awaits_arrow(&self) -> bool {
        !self.targets.is_empty()
    }

    /// The position once an amazon has moved, seen by the side that waits for its arrow.
    #[inline(always)]
    pub fn before_arrow(
        cpu: Cpu,
        position: &Position,
        origin: Square,
        destination: Square,
    ) -> Self {
        let (start, path) = (Self::of(position), Bitboard::of(origin) | Bitboard::of(destination));
        let targets = position.targets(cpu, origin, destination);
        Self { ours: start.theirs, theirs: start.ours ^ path, empty: start.empty ^ path, targets }
    }
}

const OF_SQUARES: usize = 18;
const OF_AMAZONS: usize = 12;
const OF_A_SIDE: usize = OF_SQUARES + OF_AMAZONS;
pub const FEATURES: usize = 2 * OF_A_SIDE + 10;

/// The measures of one board: those of the side to move, the other side's, then the common ones.
pub struct Features;

impl Features {
    /// The squares that the side to move reaches in one move.
    pub const MOBILITY: usize = 3;
    /// The squares that both sides can reach.
    pub const CONTESTED: usize = 2 * OF_A_SIDE;
    /// Whole positions have this many. The rest describe an arrow that is yet to be shot.
    pub const WHOLE: usize = FEATURES - 5;

    /// The names of those of whole positions, in order. docs/learning.md says what each counts.
    pub fn names() -> Vec<String> {
        let side = "owned nearer_by_queen nearer_by_king queen_1 queen_1_before_2 queen_1_before_3 \
            queen_2_before_3 queen_2_before_4 queen_3_before_5 king_lead_2 king_lead_3 king_1 \
            king_2_first king_3 nearer_by_both nearer_and_safe owned_dead_ends nearer_dead_ends \
            active_amazons mobility mobility_below_4 mobility_below_9 steps_below_3 steps_below_5 \
            room room_below_6 room_below_12 exits_below_3 guards worst_mobility_below_16";
        let of = |whose| side.split(' ').map(move |name| format!("{whose}_{name}"));
        let common = ["contested", "empty", "both_queen_1", "both_queen_2", "both_king_1"];
        of("our").chain(of("their")).chain(common.map(String::from)).collect()
    }
}

/// Queen distances beyond this are rare, and are settled by king distance.
const QUEEN_DEPTH: usize = 4;

/// Where one side gets to.
#[derive(Clone, Copy)]
pub(crate) struct Reach<W> {
    pub amazons: Lanes<W>,
    /// Within 1, 2, ... moves.
    pub queen: [Lanes<W>; QUEEN_DEPTH],
    pub king: [Lanes<W>; 3],
    pub ever: Lanes<W>,
    /// Reached at least 1, 2 and 3 king moves before the other side.
    pub ahead: [Lanes<W>; 3],
}

impl<W: Words> Reach<W> {
    #[inline(always)]
    fn new(amazons: Lanes<W>) -> Self {
        let none = amazons.splat(Bitboard::EMPTY);
        Self { amazons, queen: [none; _], king: [none; _], ever: none, ahead: [none; _] }
    }

    /// The squares to which it is nearer by queen moves, or that it alone reaches.
    #[inline(always)]
    pub fn held_against(&self, other: &Self) -> Lanes<W> {
        let ([q1, q2, q3, q4], [o1, o2, o3, o4]) = (self.queen, other.queen);
        q1 & !o1 | q2 & !o2 | q3 & !o3 | q4 & !o4 | self.ahead[0] & !o4
    }
}

/// Measures up to [`LANES`] boards of one size. The result is indexed by feature, then by board.
pub fn measure(cpu: Cpu, geometry: &Geometry, boards: &[Placement]) -> [[f32; LANES]; FEATURES] {
    struct Measure<'a>(&'a Geometry, &'a [Placement]);

    impl OnWords for Measure<'_> {
        type Output = [[f32; LANES]; FEATURES];

        #[inline(always)]
        fn run<W: Words>(self, zeros: W) -> Self::Output {
            measure_with(zeros, self.0, self.1)
        }
    }
    cpu.lend_words(Measure(geometry, boards))
}

#[inline(always)]
fn measure_with<W: Words>(
    zeros: W,
    geometry: &Geometry,
    boards: &[Placement],
) -> [[f32; LANES]; FEATURES] {
    let (empty, targets, mut sides) = Placement::in_lanes(boards, zeros);
    let ground = Ground::new(geometry, empty);
    for side in &mut sides {
        let mut reached = side.amazons;
        for within in &mut side.queen {
            reached = ground.queen_step(reached);
            *within = reached;
        }
    }
    race_kings(&ground, &mut sides);

    let mut counts = [zeros; FEATURES];
    let [us, them] = &sides;
    let contested = us.ever & them.ever;
    for index in 0..2 {
        let (side, other) = (&sides[index], &sides[1 - index]);
        let (squares, amazons) = counts[index * OF_A_SIDE..][..OF_A_SIDE].split_at_mut(OF_SQUARES);
        squares.copy_from_slice(&of_squares(&ground, side, other, contested));
        amazons.copy_from_slice(&of_amazons(&ground, side, other, contested));
    }
    counts[Features::CONTESTED..].copy_from_slice(&[
        contested.count(),
        empty.count(),
        (us.queen[0] & them.queen[0]).count(),
        (us.queen[1] & them.queen[1] & !us.queen[0] & !them.queen[0]).count(),
        (us.king[0] & them.king[0]).count(),
        targets.count(),
        (targets & us.queen[0]).count(),
        (targets & us.king[0]).count(),
        (targets & us.king[1]).count(),
        (targets & us.ahead[0]).count(),
    ]);

    let mut features = [[0.0; LANES]; FEATURES];
    for (feature, counts) in features.iter_mut().zip(&counts) {
        // The fence makes the compiler vectorise along the boards, not across the features.
        let counts = std::hint::black_box(counts.array());
        for (value, &count) in feature.iter_mut().zip(&counts) {
            *value = count as i32 as f32;
        }
    }
    features
}

/// Walks both sides' kings outwards, in step, until neither gets further.
#[inline(always)]
pub(crate) fn race_kings<W: Words>(ground: &Ground<Lanes<W>>, [us, them]: &mut [Reach<W>; 2]) {
    // What each side had reached now, one step ago and two steps ago.
    let (mut ours, mut theirs) = (us.ahead, them.ahead);
    (us.ever, them.ever) = (us.amazons, them.amazons);
    for step in 0.. {
        (us.ever, them.ever) = (ground.king_step(us.ever), ground.king_step(them.ever));
        (ours, theirs) = ([us.ever, ours[0], ours[1]], [them.ever, theirs[0], theirs[1]]);
        for margin in 0..3 {
            us.ahead[margin] = us.ahead[margin] | ours[margin] & !them.ever;
            them.ahead[margin] = them.ahead[margin] | theirs[margin] & !us.ever;
        }
        if step < 3 {
            (us.king[step], them.king[step]) = (us.ever, them.ever);
        } else if !(ours[0] & !ours[1] | theirs[0] & !theirs[1]).any() {
            break;
        }
    }
}

#[inline(always)]
pub(crate) fn of_squares<W: Words>(
    ground: &Ground<Lanes<W>>,
    side: &Reach<W>,
    other: &Reach<W>,
    contested: Lanes<W>,
) -> [W; OF_SQUARES] {
    let ([q1, q2, q3, _], [o1, o2, o3, o4]) = (side.queen, other.queen);
    let owned = side.ever & !other.ever;
    let by_king = side.ahead[0] & contested;
    let by_queen = side.held_against(other) & contested;
    let dead_ends = ground.dead_ends(ground.empty | side.amazons);
    [
        owned.count(),
        by_queen.count(),
        by_king.count(),
        q1.count(),
        (q1 & !o1 & contested).count(),
        (q1 & !o2 & contested).count(),
        (q2 & !o2 & contested).count(),
        (q2 & !o3 & contested).count(),
        (q3 & !o4 & contested).count(),
        (side.ahead[1] & contested).count(),
        (side.ahead[2] & contested).count(),
        (side.king[0] & contested).count(),
        (side.king[1] & by_king).count(),
        (side.king[2] & contested).count(),
        (by_queen & by_king).count(),
        (by_queen & !ground.king_step(o1)).count(),
        (dead_ends & owned).count(),
        (dead_ends & by_queen).count(),
    ]
}

/// Sums over the amazons that touch contested squares. The others have nothing left to lose.
#[inline(always)]
fn of_amazons<W: Words>(
    ground: &Ground<Lanes<W>>,
    side: &Reach<W>,
    other: &Reach<W>,
    contested: Lanes<W>,
) -> [W; OF_AMAZONS] {
    let one = contested.count().splat(1);
    let mut sums = [one.splat(0); OF_AMAZONS];
    let mut left = side.amazons;
    while left.any() {
        let amazon = left.lowest();
        left = left & !amazon;
        let (moves, steps) = (ground.queen_step(amazon) & contested, ground.king_step(amazon));
        let near = ground.king_step(steps) & contested;
        let (mobility, room) = (moves.count(), near.count());
        let (free, outward) = ((steps & contested).count(), (moves & other.queen[0]).count());
        let terms = [
            one,
            mobility,
            mobility.below(4),
            mobility.below(9),
            free.below(3),
            free.below(5),
            room,
            room.below(6),
            room.below(12),
            outward.below(3),
            // It guards squares of its own, which it would open by leaving.
            one.only_if((steps & !contested).count()),
        ];
        for (sum, term) in sums.iter_mut().zip(&terms) {
            *sum = sum.plus(term.only_if(mobility));
        }
        sums[OF_AMAZONS - 1] = sums[OF_AMAZONS - 1].max(mobility.below(16).only_if(mobility));
    }
    sums
}
