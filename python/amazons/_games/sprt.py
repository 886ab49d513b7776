"""The sequential probability ratio test, on pairs of games, with logistic Elo.

It is the generalised test of Van den Bergh, as in fishtest and fastchess. There are no draws, so a
pair scores 0, 1/2 or 1.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from .._support import checks
from .._values.color import Color
from .._values.game import Game

# Both error rates are 5%.
_BOUND = math.log(0.95 / 0.05)
_SCORES = 0.0, 0.5, 1.0


def as_bounds(sprt: Any) -> tuple[float, float]:
    if not isinstance(sprt, (tuple, list)) or len(sprt) != 2:
        raise checks.wrong_type("sprt", "a pair, elo0 and elo1", sprt)
    low, high = (checks.between("sprt", elo, -1000, 1000) for elo in sprt)
    if low >= high:
        raise ValueError(f"sprt needs elo0 below elo1, not {low:g} and {high:g}")
    return low, high


class Sprt:
    """It takes the pairs in the order of the schedule, so threads and resuming change nothing."""

    def __init__(self, bounds: tuple[float, float]) -> None:
        self.bounds, self.games, self.ratio = bounds, 0, 0.0
        self.passed: bool | None = None
        self._counts, self._seen = [0, 0, 0], set[object]()

    def follow(self, played: Mapping[int, Game]) -> bool | None:
        """Take in the pairs that are next, and return `passed`."""
        while self.passed is None and self.games in played and self.games + 1 in played:
            first, second = played[self.games], played[self.games + 1]
            self.games += 2
            # A pair that repeats another is no new evidence.
            if (key := hash((first.start.fen(), first.moves, second.moves))) not in self._seen:
                self._seen.add(key)
                self.add((first.winner is Color.WHITE) + (second.winner is Color.BLACK))
        return self.passed

    def add(self, wins: int) -> None:
        self._counts[wins] += 1
        # A score that has not been seen must stay possible.
        seen = [count or 1e-3 for count in self._counts]
        low, high = (_fit(seen, 1 / (1 + 10 ** (-elo / 400))) for elo in self.bounds)
        self.ratio = high - low
        self.passed = None if abs(self.ratio) < _BOUND else self.ratio > 0


def _fit(counts: Sequence[float], mean: float) -> float:
    """The highest log-likelihood of any chances with this mean, less that of the best of all.

    Those chances are the observed ones, each over ``1 + slope * (score - mean)``. The slope that
    makes them sum to 1 is a root of a quadratic.
    """
    (x, y, z), (p, q, r) = (score - mean for score in _SCORES), counts
    a = (p + q + r) * x * y * z
    b = p * x * (y + z) + q * y * (x + z) + r * z * (x + y)
    c = p * x + q * y + r * z
    slope = 2 * c / (math.sqrt(b * b - 4 * a * c) - b)
    return -sum(n * math.log1p(slope * gap) for n, gap in zip(counts, (x, y, z), strict=True))
