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
