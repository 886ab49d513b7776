"""Small tools that several test files use."""

import subprocess
import sys

import amazons
import numpy as np


def legal_action(rng, mask):
    return int(rng.choice(np.flatnonzero(mask)))


def board_of(naive):
    return amazons.Board(naive.fen(), misere=naive.misere)


def assert_same(a, b):
    """Compare step results, whatever mix of tuples, dicts and arrays they are."""
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        a, b = list(a.values()), [b[key] for key in a]
    if isinstance(a, (tuple, list)) or getattr(a, "dtype", None) == np.dtype(object):
        for x, y in zip(a, b, strict=True):
            assert_same(x, y)
    else:
        assert np.array_equal(a, b)


def run_python(script, **options):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class FakeTime:
    def __init__(self):
        self.seconds = 0.0

    def __call__(self):
        return self.seconds


MARKS = ["!!", "!", "!?", "?!", "?", "??"]
AWKWARD = [
    "a]b\\",
    "<img src=x>",
    "two\n\nlines {x}",
    '"\n(;FF[4]',
    "李明 \x1b",
    " illegal ",
    "clock 5",
]


def annotated_game(rng, start="6x6", depth=3, at_start=True):
    """Unless `at_start`, no variation leaves another before its first move."""
    board = amazons.Board(start)
    for _ in range(rng.randint(1, 6)):
        if not board.is_over:
            board.push(rng.choice(list(board.legal_moves)))
    plain, turns = amazons.Game(start, board.moves), range(len(board.moves) + 1)
    variations = {
        n: [
            annotated_game(rng, plain.board(n), depth - 1, at_start)
            for _ in range(rng.randint(1, 2))
        ]
        for n in turns[0 if at_start or depth == 3 else 1 :]
        if depth and rng.random() < 0.3 and not plain.board(n).is_over
    }
    return amazons.Game(
        start,
        board.moves,
        winner=None if board.is_over else rng.choice([None, None, "white"]),
        headers=rng.choice([{}, {"white": rng.choice(AWKWARD)}]),
        comments={n: rng.choice(AWKWARD) for n in turns if rng.random() < 0.3},
        variations=variations,
        marks={n: rng.choice(MARKS) for n in turns[1:] if rng.random() < 0.2},
    )


def notes(game):
    """A game with what `==` leaves out."""
    variations = {n: list(map(notes, lines)) for n, lines in game.variations.items()}
    return game, dict(game.comments), variations, dict(game.marks)
