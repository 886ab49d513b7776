//! Many positions of one size and variant, and questions for all of them at once.

mod children;
mod questions;
mod starts;
mod states;

pub use children::Children;
pub use starts::Starts;
pub use states::States;

use crate::notation::parse_position;
use crate::rules::{
    Bitboard, ByColor, Color, IllegalMove, InvalidPosition, Move, Position, Seat, Setup, Square,
    Variant,
};
use std::sync::Arc;

#[derive(Debug, thiserror::Error)]
pub enum PositionsError {
    #[error(
        "item {index} is {found}, but the items before it are {expected}: positions must all have one size and variant"
    )]
    Mixed { index: usize, found: String, expected: String },
    #[error("row {0}: {1}")]
    Illegal(usize, IllegalMove),
    #[error("row {0}: {1:?} are not three squares of this board, whose ids run from 0 to {2}")]
    OffBoard(usize, [i64; 3], usize),
    #[error(
        "these positions have more than {0} children: pass limit=, or ask for fewer positions at once"
    )]
    TooMany(usize),
}

impl PositionsError {
    fn mixed(index: usize, found: &Position, expected: &Position) -> Self {
        Self::Mixed { index, found: kind(found), expected: kind(expected) }
    }
}

#[derive(Clone, Debug)]
pub struct Positions {
    /// It gives the size and variant, even if there are no positions.
    like: Position,
    bases: Arc<Vec<Position>>,
    /// If there are links, each position is a base and a move from it: a tenth of the memory.
    links: Option<Arc<Vec<(u32, Move)>>>,
}

impl Positions {
    /// The positions must be like `like`.
    pub fn new(like: Position, positions: impl IntoIterator<Item = Position>) -> Self {
        Self { like, bases: Arc::new(positions.into_iter().collect()), links: None }
    }

    /// Empty parts may be of any kind. There must be a part.
    pub fn join(parts: &[Self]) -> Result<Self, PositionsError> {
        let filled = || parts.iter().enumerate().filter(|(_, part)| !part.is_empty());
        let like = filled().next().map_or(&parts[0], |(_, part)| part).like;
        match filled().find(|(_, part)| !part.like.is_like(&like)) {
            Some((index, odd)) => Err(PositionsError::mixed(index, &odd.like, &like)),
            None => Ok(Self::new(like, parts.iter().flat_map(Self::iter))),
        }
    }

    pub fn like(&self) -> &Position {
        &self.like
    }

    pub fn len(&self) -> usize {
        self.links.as_ref().map_or(self.bases.len(), |links| links.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Position {
        match &self.links {
            Some(links) => self.bases[links[index].0 as usize].after(links[index].1),
            None => self.bases[index],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Position> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The same with a change to each, which must leave them all alike.
    pub fn map<E>(&self, change: impl Fn(&Position) -> Result<Position, E>) -> Result<Self, E> {
        let changed: Vec<_> =
            self.iter().map(|position| change(&position)).collect::<Result<_, _>>()?;
        let like =
            changed.first().copied().unwrap_or_else(|| change(&self.like).unwrap_or(self.like));
        Ok(Self::new(like, changed))
    }

    /// Plays a move in each. A finished game takes a row of −1, and stays as it is.
    pub fn play(&self, moves: &[[i64; 3]]) -> Result<Self, PositionsError> {
        let geometry = self.like.geometry();
        let after = |(row, (position, &ids)): (usize, (Position, &[i64; 3]))| {
            if ids == [-1; 3] && position.winner().is_some() {
                return Ok(position);
            }
            if ids.iter().any(|&id| id as u64 >= geometry.area() as u64) {
                return Err(PositionsError::OffBoard(row, ids, geometry.area() - 1));
            }
            let mv = Move::from(ids.map(|id| Square::new(id as usize))).named(geometry);
            Ok(position.after(position.check(mv).map_err(|why| PositionsError::Illegal(row, why))?))
        };
        Ok(Self::new(
            self.like,
            self.iter().zip(moves).enumerate().map(after).collect::<Result<Vec<_>, _>>()?,
        ))
    }

    /// From FENs, which do not say whether play is misère.
    pub fn parse(like: Position, fens: &[String]) -> Result<Self, InvalidPosition> {
        let variant = Variant { misere: Some(like.is_misere()), ..Variant::default() };
        let parse = |(row, text): (usize, &String)| {
            let why = match parse_position(text).and_then(|position| position.vary(variant)) {
                Ok(position) if position.is_like(&like) => return Ok(position),
                Ok(other) => format!("it is {}, and not {}", kind(&other), kind(&like)),
                Err(why) => why.to_string(),
            };
            Err(InvalidPosition::Malformed(format!("row {row}: {why}")))
        };
        Ok(Self::new(like, fens.iter().enumerate().map(parse).collect::<Result<Vec<_>, _>>()?))
    }

    /// For each position: White, Black, the arrows and the second seats as 128 bits each, the
    /// lowest first, and then the seat due.
    pub fn to_bytes(&self) -> Vec<u8> {
        let bytes = |position: Position| {
            let Setup { amazons: ByColor([white, black]), arrows, seconds, due, .. } =
                position.setup();
            let sets = [white, black, arrows, seconds].map(|set| set.0.to_le_bytes());
            sets.into_iter().flatten().chain([due.index() as u8])
        };
        self.iter().flat_map(bytes).collect()
    }

    pub fn from_bytes(like: Position, bytes: &[u8]) -> Result<Self, InvalidPosition> {
        let read = |row: &[u8; 65]| {
            let set = |index: usize| Bitboard(u128::from_le_bytes(row.as_chunks().0[index]));
            let first = Seat::first(Color::BOTH[usize::from(row[64] % 2)]);
            let due = if row[64] < 2 { first } else { first.partner() };
            let amazons = ByColor([set(0), set(1)]);
            Position::new(Setup { amazons, arrows: set(2), seconds: set(3), due, ..like.setup() })
        };
        Ok(Self::new(like, bytes.as_chunks().0.iter().map(read).collect::<Result<Vec<_>, _>>()?))
    }
}

/// A position's size and variant, in words.
pub fn kind(position: &Position) -> String {
    let misere = if position.is_misere() { " misère" } else { "" };
    let teams = if position.has_teams() { " with teams" } else { "" };
    format!("{:?}{misere}{teams}", position.geometry())
}
