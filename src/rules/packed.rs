//! A `State` in one cache line, for keeping many that are read in any order.

use super::{
    Bitboard, Color, Phase, Position, Seat, Square, State, StateSets, StateTurn, SymmetryTable,
};
use crate::support::Cpu;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct PackedState {
    /// Each side's amazons, the side to act first. The arrows are in both.
    sides: [Bitboard; 2],
    seconds: Bitboard,
    turn: StateTurn,
}

impl State {
    #[inline(always)]
    pub fn pack(&self) -> PackedState {
        let ((sets, turn, seconds), arrows) = (self.split(), self.pieces().arrows());
        PackedState { sides: [sets.ours | arrows, sets.theirs | arrows], seconds, turn }
    }
}

impl PackedState {
    /// The length of [`PackedState::to_words`].
    pub const WORDS: usize = 14;

    /// `like` gives the size and variant.
    #[inline(always)]
    pub fn unpack(&self, cpu: Cpu, like: &Position) -> State {
        let (turn, pieces) = (self.turn, self.pieces(like));
        let legal = match turn.phase {
            0 => pieces.movable(),
            1 => pieces.destinations(cpu, turn.origin),
            _ => pieces.destinations(cpu, turn.destination),
        };
        let [ours, theirs, empty, seconds] = pieces.sets();
        State::join(like, StateSets { ours, theirs, empty, legal }, turn, seconds)
    }

    #[inline(always)]
    fn pieces(&self, like: &Position) -> Position {
        let [a, b] = self.sides;
        let empty = like.geometry().all() & !(a | b);
        like.with_sets([a & !b, b & !a, empty, self.seconds], self.turn.due)
    }

    #[inline(always)]
    pub fn mapped(&self, symmetry: &SymmetryTable) -> Self {
        let [origin, destination] =
            [self.turn.origin, self.turn.destination].map(|square| symmetry.square(square));
        Self {
            sides: [symmetry.set(self.sides[0]), symmetry.set(self.sides[1])],
            seconds: if self.seconds.is_empty() {
                self.seconds
            } else {
                symmetry.set(self.seconds)
            },
            turn: StateTurn { origin, destination, ..self.turn },
        }
    }

    /// The last word names the size and variant, so that no other game's state passes for one.
    pub fn to_words(&self, like: &Position) -> [u32; Self::WORDS] {
        let StateTurn { phase, origin, destination, due, .. } = self.turn;
        let geometry = like.geometry();
        let turn = [phase.into(), origin.index(), destination.index(), due.index()];
        let (misere, teams) = (like.is_misere().into(), like.has_teams().into());
        let mut words = [0; Self::WORDS];
        let sets = [self.sides[0].0, self.sides[1].0, self.seconds.0];
        words[..12].copy_from_slice(bytemuck::cast_slice(&sets));
        let word = |bytes: [usize; 4]| u32::from_le_bytes(bytes.map(|byte| byte as u8));
        words[12..].copy_from_slice(
            &[turn, [geometry.width(), geometry.height(), misere, teams]].map(word),
        );
        words
    }

    /// The state that has these words, if one has.
    pub fn from_words(words: &[u32; Self::WORDS], like: &Position) -> Option<Self> {
        let sets: [u128; 3] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..12]));
        let ([a, b, seconds], [phase, origin, destination, due]) =
            (sets.map(Bitboard), words[12].to_le_bytes());
        let square =
            |id: u8| (usize::from(id) < like.geometry().area()).then(|| Square::new(id.into()));
        let seats = Color::BOTH.map(Seat::first).map(|first| [first, first.partner()]);
        let seat =
            |index: u8| seats.concat().into_iter().find(|seat| seat.index() == usize::from(index));
        let (origin, destination, due) = (square(origin)?, square(destination)?, seat(due)?);
        let turn = StateTurn { phase, origin, destination, due, seat: due };
        let claimed = Self { sides: [a, b], seconds, turn }.unpack(Cpu::current(), like);

        // It is valid if playing its squares from a valid position leads to the same words.
        let is_standing = |square| claimed.pieces().amazons(due.color()).contains(square);
        if let Phase::Shoot { .. } = claimed.phase()
            && !(is_standing(destination) && claimed.pieces().empty().contains(origin))
        {
            return None;
        }
        let start = Position::new(claimed.position().setup()).ok().filter(|p| p.is_like(like))?;
        let mut state = State::new(start);
        claimed.phase().chosen().into_iter().try_for_each(|s| state.choose(s).map(drop)).ok()?;
        Some(state.pack()).filter(|packed| packed.to_words(like) == *words)
    }
}
