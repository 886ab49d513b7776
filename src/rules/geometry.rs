//! The shape of a board, with the tables that depend on it alone.

use super::reach::Rays;
use super::{Bitboard, InvalidPosition, Name, Square};
use crate::support::Cpu;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// The four lines along which a queen travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Row,
    Column,
    /// From the top left to the bottom right.
    Diagonal,
    Antidiagonal,
}

impl Line {
    pub const ALL: [Self; 4] = [Self::Row, Self::Column, Self::Diagonal, Self::Antidiagonal];

    /// That of a square so many rows and columns away.
    const fn of(down: isize, right: isize) -> Option<Self> {
        match (down, right) {
            (0, 0) => None,
            (0, _) => Some(Self::Row),
            (_, 0) => Some(Self::Column),
            _ if down == right => Some(Self::Diagonal),
            _ if down == -right => Some(Self::Antidiagonal),
            _ => None,
        }
    }

    /// One step towards higher square numbers, as rows and columns.
    pub fn step(self) -> (isize, isize) {
        [(0, 1), (1, 0), (1, 1), (1, -1)][self as usize]
    }
}

/// A rectangle of squares. There is one for each size, built on first use and then shared.
pub struct Geometry {
    width: usize,
    height: usize,
    area: usize,
    all: Bitboard,
    without_left: Bitboard,
    without_right: Bitboard,
    /// Each square's row and column.
    places: [(u8, u8); Square::LIMIT],
    rays: [Rays; Square::LIMIT],
    /// A number for each ordered pair of squares on a line, and how many there are.
    pair_numbers: [[u16; Square::LIMIT]; Square::LIMIT],
    pairs: usize,
}

impl Geometry {
    /// Above the [`Geometry::number`] of every size.
    pub const SIZES: usize = Name::LIMIT * Name::LIMIT;

    /// For a hot loop that is compiled for this size too, with its shifts and strides as constants.
    pub const STANDARD: &'static Self = &Self::build(10, 10);

    pub fn of(width: usize, height: usize) -> Result<&'static Self, InvalidPosition> {
        static BUILT: [[OnceLock<Box<Geometry>>; Name::LIMIT]; Name::LIMIT] =
            [const { [const { OnceLock::new() }; Name::LIMIT] }; Name::LIMIT];
        let fits = |side| (1..=Name::LIMIT).contains(&side);
        if !fits(width) || !fits(height) || width * height > Square::LIMIT {
            return Err(InvalidPosition::Size { width, height });
        }
        Ok(BUILT[width - 1][height - 1].get_or_init(|| Box::new(Self::build(width, height))))
    }

    /// Traits cannot be used in a constant, so this spells out its loops and its sets.
    const fn build(width: usize, height: usize) -> Self {
        let (area, none) = (width * height, [Bitboard::EMPTY; 4]);
        let all = Bitboard(u128::MAX >> (Square::LIMIT - area));
        let mut geometry = Self {
            width,
            height,
            area,
            all,
            without_left: all,
            without_right: all,
            places: [(0, 0); Square::LIMIT],
            rays: [Rays { before: none, after: none }; Square::LIMIT],
            pair_numbers: [[0; Square::LIMIT]; Square::LIMIT],
            pairs: 0,
        };
        let mut from = 0;
        while from < area {
            let (row, column) = (from / width, from % width);
            geometry.places[from] = (row as u8, column as u8);
            geometry.without_left.0 ^= ((column == 0) as u128) << from;
            geometry.without_right.0 ^= ((column == width - 1) as u128) << from;
            let mut to = 0;
            while to < area {
                let down = (to / width) as isize - row as isize;
                if let Some(line) = Line::of(down, (to % width) as isize - column as isize) {
                    let Rays { before, after } = &mut geometry.rays[from];
                    (if to < from { before } else { after })[line as usize].0 |= 1 << to;
                    geometry.pair_numbers[from][to] = geometry.pairs as u16;
                    geometry.pairs += 1;
                }
                to += 1;
            }
            from += 1;
        }
        geometry
    }

    /// Tells it from every other size, for tables that are built once for each.
    pub fn number(&self) -> usize {
        (self.width - 1) * Name::LIMIT + self.height - 1
    }

    /// How many ordered pairs of squares share a line.
    #[inline(always)]
    pub fn pairs(&self) -> usize {
        self.pairs
    }

    /// The number of such a pair.
    #[inline(always)]
    pub fn pair(&self, from: Square, to: Square) -> usize {
        self.pair_numbers[from.index()][to.index()].into()
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The limit is applied for the compiler's sake, which can then drop bounds checks.
    #[inline(always)]
    pub fn area(&self) -> usize {
        self.area.min(Square::LIMIT)
    }

    #[inline(always)]
    pub fn all(&self) -> Bitboard {
        self.all
    }

    /// The board without its left file, and without its right file.
    #[inline(always)]
    pub fn without_edges(&self) -> [Bitboard; 2] {
        [self.without_left, self.without_right]
    }

    /// A square's row (0 at the top) and column.
    #[inline(always)]
    pub fn place(&self, square: Square) -> (usize, usize) {
        let (row, column) = self.places[square.index()];
        (row.into(), column.into())
    }

    #[inline]
    pub fn at(&self, row: usize, column: usize) -> Option<Square> {
        (row < self.height && column < self.width).then(|| Square::new(row * self.width + column))
    }

    pub fn name(&self, square: Square) -> Name {
        let (row, column) = self.place(square);
        Name::new(column, self.height - 1 - row).expect("every square of a board has a name")
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<Square> {
        self.at(self.height.checked_sub(name.rank() + 1)?, name.file())
    }

    /// The square `steps` away along a line, if the board reaches that far.
    #[inline]
    pub fn along(&self, square: Square, line: Line, steps: isize) -> Option<Square> {
        let ((row, column), (down, right)) = (self.place(square), line.step());
        self.at(row.checked_add_signed(down * steps)?, column.checked_add_signed(right * steps)?)
    }

    /// The other squares of a line through `square`.
    #[inline(always)]
    pub fn line(&self, square: Square, line: Line) -> Bitboard {
        let rays = &self.rays[square.index()];
        rays.before[line as usize] | rays.after[line as usize]
    }

    /// The line that joins two different squares, if there is one.
    #[inline]
    pub fn line_between(&self, from: Square, to: Square) -> Option<Line> {
        Line::ALL.into_iter().find(|&line| self.line(from, line).contains(to))
    }

    /// The squares to which a queen on `from` can travel over `empty` squares.
    #[inline(always)]
    pub fn reach(&self, cpu: Cpu, from: Square, empty: Bitboard) -> Bitboard {
        self.rays[from.index()].reach(cpu, empty)
    }

    /// The squares of a set, and all that are a king's step from one of them.
    #[inline(always)]
    pub fn spread(&self, set: Bitboard) -> Bitboard {
        let row = set.0 | (set & self.without_right).0 << 1 | (set & self.without_left).0 >> 1;
        // The remainder tells the compiler that the shift stays within one word.
        let width = self.width % 64;
        Bitboard(row | row << width | row >> width) & self.all
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.height) == (other.width, other.height)
    }
}

impl Eq for Geometry {}

impl Hash for Geometry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.width, self.height).hash(state);
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
