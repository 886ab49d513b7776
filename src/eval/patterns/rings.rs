//! The patterns of the eight squares around an amazon, each of which is blocked, empty, or marked.

use std::sync::LazyLock;

/// Of the 3⁸ rings, those that a symmetry makes equal are one pattern.
pub const PATTERNS: usize = 954;

/// The pattern of each ring: its empty squares in the low byte, and the marked ones among them in the
/// high. They are numbered in the order of their lowest rings.
pub(super) fn patterns() -> &'static [u16; 1 << 16] {
    static TABLE: LazyLock<Box<[u16; 1 << 16]>> = LazyLock::new(|| {
        let (mut table, mut count) = (bytemuck::zeroed_box::<[u16; 1 << 16]>(), 0);
        for ring in (0..=u16::MAX).filter(|ring| ring >> 8 & !ring == 0) {
            let least = images(ring).min().unwrap_or(ring);
            table[usize::from(ring)] =
                if least == ring { count } else { table[usize::from(least)] };
            count += u16::from(least == ring);
        }
        assert_eq!(usize::from(count), PATTERNS);
        table
    });
    &TABLE
}

/// A byte has its squares row by row.
fn images(ring: u16) -> impl Iterator<Item = u16> {
    const TURN: [u16; 8] = [2, 4, 7, 1, 6, 0, 3, 5];
    const MIRROR: [u16; 8] = [2, 1, 0, 4, 3, 7, 6, 5];
    let moved = |ring: u16, to: [u16; 8]| {
        (0..8).zip(to).map(|(from, to)| (ring >> from & 0x101) << to).sum()
    };
    let turns = std::iter::successors(Some(ring), move |&ring| Some(moved(ring, TURN)));
    turns.take(4).flat_map(move |ring| [ring, moved(ring, MIRROR)])
}
