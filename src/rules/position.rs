//! A valid position between two turns.

use super::{
    Bitboard, ByColor, Color, Geometry, InvalidPosition, Move, Seat, Setup, Square, Variant,
};
use crate::support::Cpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    geometry: &'static Geometry,
    /// The amazons of the side to move, and the other side's.
    ours: Bitboard,
    theirs: Bitboard,
    empty: Bitboard,
    /// The amazons of both second seats; none without teams.
    seconds: Bitboard,
    due: Seat,
    teams: bool,
    misere: bool,
}

impl Position {
    /// The only way in, so nothing later checks a position again.
    pub fn new(setup: Setup) -> Result<Self, InvalidPosition> {
        let Setup { geometry, amazons, arrows, seconds, due, misere } = setup;
        let [white, black] = amazons.0;
        let taken = white | black | arrows;
        if taken.len() != white.len() + black.len() + arrows.len()
            || taken.meets(!geometry.all())
            || seconds.meets(!(white | black))
        {
            return Err(InvalidPosition::Placement);
        }
        let teams = !seconds.is_empty() || due.is_second();
        let empty = geometry.all() & !taken;
        let (ours, theirs) = (amazons[due.color()], amazons[!due.color()]);
        let position = Self { geometry, ours, theirs, empty, seconds, due, teams, misere };
        let mut seats = Color::BOTH.map(Seat::first).into_iter().flat_map(|s| [s, s.partner()]);
        match seats.find(|&seat| teams && position.amazons_of(seat).is_empty()) {
            Some(seat) => Err(InvalidPosition::EmptySeat(seat)),
            None => Ok(position),
        }
    }

    pub fn setup(&self) -> Setup {
        let Self { geometry, seconds, due, misere, .. } = *self;
        let amazons = ByColor::from_fn(|color| self.amazons(color));
        Setup { geometry, amazons, arrows: self.arrows(), seconds, due, misere }
    }

    /// The same pieces under other rules, or with the other side to move.
    pub fn vary(&self, variant: Variant) -> Result<Self, InvalidPosition> {
        Self::new(self.setup().vary(variant)?)
    }

    #[inline(always)]
    pub fn geometry(&self) -> &'static Geometry {
        self.geometry
    }

    #[inline(always)]
    pub fn is_misere(&self) -> bool {
        self.misere
    }

    #[inline(always)]
    pub fn has_teams(&self) -> bool {
        self.teams
    }

    /// The same position, with what is known of its size and its teams as constants.
    #[inline(always)]
    pub fn as_standard(self, teams: bool) -> Self {
        debug_assert_eq!((self.geometry, self.teams), (Geometry::STANDARD, teams));
        Self { geometry: Geometry::STANDARD, teams, ..self }
    }

    /// The amazons of the side to move and of the other, the empty squares, and the second seats'.
    #[inline(always)]
    pub(super) fn sets(&self) -> [Bitboard; 4] {
        [self.ours, self.theirs, self.empty, self.seconds]
    }

    /// A position of this size and variant, from the parts of a valid one.
    #[inline(always)]
    pub(super) fn with_sets(
        self,
        [ours, theirs, empty, seconds]: [Bitboard; 4],
        due: Seat,
    ) -> Self {
        Self { ours, theirs, empty, seconds, due, ..self }
    }

    /// Whether another position has this size and variant.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.geometry, self.teams, self.misere) == (other.geometry, other.teams, other.misere)
    }

    /// Whether it could be `earlier`, or come later in the same game.
    pub fn may_follow(&self, earlier: &Self) -> bool {
        self.is_like(earlier) && !earlier.arrows().meets(!self.arrows())
    }

    /// The number of amazons on the larger side.
    pub fn most_amazons(&self) -> usize {
        self.ours.len().max(self.theirs.len()) as usize
    }

    #[inline(always)]
    pub fn amazons(&self, color: Color) -> Bitboard {
        if color == self.turn() { self.ours } else { self.theirs }
    }

    #[inline(always)]
    pub fn amazons_of(&self, seat: Seat) -> Bitboard {
        self.amazons(seat.color()) & if seat.is_second() { self.seconds } else { !self.seconds }
    }

    #[inline(always)]
    pub fn empty(&self) -> Bitboard {
        self.empty
    }

    #[inline(always)]
    pub fn arrows(&self) -> Bitboard {
        self.geometry.all() ^ self.empty ^ self.ours ^ self.theirs
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.due.color()
    }

    /// The seat whose turn it is by the rotation, stuck or not.
    #[inline(always)]
    pub fn due(&self) -> Seat {
        self.due
    }

    /// The seat that acts: the one due, or its partner if only the partner can move.
    #[inline(always)]
    pub fn seat(&self) -> Seat {
        self.seat_with(self.movable())
    }

    #[inline(always)]
    pub(super) fn seat_with(&self, movable: Bitboard) -> Seat {
        let partner = self.due.partner();
        if self.teams && movable.meets(self.amazons_of(partner)) { partner } else { self.due }
    }

    /// The amazons that may move now. An amazon that can move can always shoot.
    #[inline(always)]
    pub fn movable(&self) -> Bitboard {
        let free = self.ours & self.geometry.spread(self.empty);
        if !self.teams {
            return free;
        }
        let own = free & self.amazons_of(self.due);
        if own.is_empty() { free } else { own }
    }

    #[inline(always)]
    pub fn destinations(&self, cpu: Cpu, origin: Square) -> Bitboard {
        self.geometry.reach(cpu, origin, self.empty)
    }

    /// Where an amazon can shoot once it has moved. The square that it left is open.
    #[inline(always)]
    pub fn targets(&self, cpu: Cpu, origin: Square, destination: Square) -> Bitboard {
        self.geometry.reach(cpu, destination, self.empty | Bitboard::of(origin))
    }

    /// Every legal move, in ascending order of origin, destination and arrow.
    pub fn moves(&self) -> impl Iterator<Item = Move> + use<> {
        let (position, cpu) = (*self, Cpu::current());
        position.movable().into_iter().flat_map(move |origin| {
            position.destinations(cpu, origin).into_iter().flat_map(move |destination| {
                let targets = position.targets(cpu, origin, destination);
                targets.into_iter().map(move |arrow| Move { origin, destination, arrow })
            })
        })
    }

    #[inline(always)]
    pub fn count_moves(&self, cpu: Cpu) -> u32 {
        let mut count = 0;
        for origin in self.movable() {
            for destination in self.destinations(cpu, origin) {
                count += self.targets(cpu, origin, destination).len();
            }
        }
        count
    }

    /// Who wins if the side to move has no move.
    #[inline(always)]
    pub fn winner_if_stuck(&self) -> Color {
        if self.misere { self.turn() } else { !self.turn() }
    }

    #[inline(always)]
    pub fn winner(&self) -> Option<Color> {
        self.movable().is_empty().then(|| self.winner_if_stuck())
    }

    /// Plays a move that is known to be legal. [`Position::check`] finds out.
    #[inline(always)]
    pub fn play_unchecked(&mut self, mv: Move) {
        self.slide(Bitboard::of(mv.origin) | Bitboard::of(mv.destination));
        self.shoot(mv.arrow);
    }

    /// The first half of a turn: an amazon goes from one end of `path` to the other. Doing it
    /// again takes it back.
    #[inline(always)]
    pub(super) fn slide(&mut self, path: Bitboard) {
        self.ours ^= path;
        self.empty ^= path;
        if self.teams && self.seconds.meets(path) {
            self.seconds ^= path;
        }
    }

    /// The second half: the arrow lands, and the turn passes.
    #[inline(always)]
    pub(super) fn shoot(&mut self, arrow: Square) {
        self.empty ^= Bitboard::of(arrow);
        *self = self.passed();
    }

    /// Some legal move that opens nothing: a step, and an arrow back onto the square just left.
    pub fn shot_back(&self) -> Option<Move> {
        let origin = self.movable().first()?;
        let destination = (self.geometry.spread(Bitboard::of(origin)) & self.empty).first()?;
        Some(Move { origin, destination, arrow: origin })
    }

    /// For analysis: the same pieces, as if the seat due had moved somewhere else.
    #[inline(always)]
    pub fn passed(mut self) -> Self {
        (self.ours, self.theirs) = (self.theirs, self.ours);
        self.due = self.due.next(self.teams);
        self
    }

    /// For analysis: the same pieces, with that side to move.
    #[inline(always)]
    pub fn with_turn(self, side: Color) -> Self {
        if side == self.turn() { self } else { self.passed() }
    }

    /// For analysis: the position with arrows on all but some squares.
    #[inline(always)]
    pub fn only(mut self, squares: Bitboard) -> Self {
        for set in [&mut self.ours, &mut self.theirs, &mut self.empty, &mut self.seconds] {
            *set &= squares;
        }
        self
    }

    /// The position after a move that is known to be legal.
    #[inline(always)]
    pub fn after(mut self, mv: Move) -> Self {
        self.play_unchecked(mv);
        self
    }
}
