//! Which squares see each other along a queen's lines, read from an observation.

/// The planes of the amazons, the arrows and the empty squares come first, then the picked amazon.
const EMPTY_PLANE: usize = 3;
const PICKED_PLANE: usize = 4;

/// Whether the first planes could be an observation's: each square is in one of them at most.
pub fn marks_pieces(planes: &[u8], area: usize) -> bool {
    let marks =
        |square| (0..=EMPTY_PLANE).map(move |plane| u32::from(planes[plane * area + square]));
    (0..area).all(|square| marks(square).sum::<u32>() <= 1)
}

/// For each pair of squares: 2 if they are neighbours, 1 if they otherwise share a line with nothing
/// between them, and else 0. The picked amazon blocks nothing, since it is about to leave.
pub fn write_sight(planes: &[u8], height: usize, width: usize, sight: &mut [u8]) {
    let area = height * width;
    let is_open =
        |square| planes[EMPTY_PLANE * area + square] | planes[PICKED_PLANE * area + square] != 0;
    sight.fill(0);
    for from in 0..area {
        let (below, left, right) =
            (height - 1 - from / width, from % width, width - 1 - from % width);
        let rays = [
            (1, right),
            (width, below),
            (width + 1, below.min(right)),
            (width - 1, below.min(left)),
        ];
        for (step, length) in rays {
            for distance in 1..=length {
                let (to, mark) = (from + distance * step, 1 + u8::from(distance == 1));
                (sight[from * area + to], sight[to * area + from]) = (mark, mark);
                if !is_open(to) {
                    break;
                }
            }
        }
    }
}
