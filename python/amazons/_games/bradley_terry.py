"""Elo ratings of many players, by the Bradley-Terry model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .elo import ELO_PER_LOGIT, Z

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

_MOST_ITERATIONS = 200


class Ratings(NamedTuple):
    """Each player's lead over the first, with its 95% interval."""

    elo: Floats
    low: Floats
    high: Floats


def ratings(wins: Floats) -> Ratings:
    """`wins[i, j]` is how often i beat j. A player with no games that link it to the first is NaN.

    The ratings are the maximum likelihood estimate. Where that is infinite, because one group won
    all its games against another, Firth's penalty on those games keeps it finite.

    Maximum likelihood overstates every gap a little, which adds up along a chain of players. So the
    interval is centred on the estimate with that penalty on all games, which removes the bias.
    """
    elo, low, high = (np.full(len(wins), value) for value in (np.nan, -np.inf, np.inf))
    linked = _closure(wins + wins.T > 0)[0]
    wins = wins[np.ix_(linked, linked)]
    beats, met = _closure(wins > 0), wins + wins.T > 0
    centre, variance = _fit(wins, met, np.zeros(len(wins)))
    estimate, _ = _fit(wins, met & ~(beats & beats.T), centre)
    margin = Z * np.sqrt(variance)

    # Only a chain of wins over a player bounds it from above, and only one by it from below.
    has_low, has_high = beats[:, 0].copy(), beats[0].copy()
    has_low[0], has_high[0] = wins[0].any(), wins[:, 0].any()
    elo[linked] = estimate
    low[linked] = np.where(has_low, np.minimum(centre - margin, estimate), -np.inf)
    high[linked] = np.where(has_high, np.maximum(centre + margin, estimate), np.inf)
    return Ratings(ELO_PER_LOGIT * elo, ELO_PER_LOGIT * low, ELO_PER_LOGIT * high)


def _closure(edges: Bools) -> Bools:
    """Whether a path leads from i to j."""
    paths: Bools = edges | np.eye(len(edges), dtype=bool)
    while not np.array_equal(longer := (counts := paths.astype(np.float32)) @ counts > 0, paths):
        paths = longer
    return paths


def _fit(wins: Floats, penalised: Bools, logits: Floats) -> tuple[Floats, Floats]:
    """Newton's method from `logits`. Returns them, and their variances."""
    games, covariance = wins + wins.T, np.zeros_like(wins)
    for _ in range(_MOST_ITERATIONS):
        expected = 0.5 + 0.5 * np.tanh((logits[:, None] - logits) / 2)
        weights = games * expected * expected.T
        covariance[1:, 1:] = np.linalg.inv((np.diag(weights.sum(1)) - weights)[1:, 1:])
        variance = covariance.diagonal()
        # The penalty adds as many games as a pair's leverage, half of them won by each side.
        leverage = penalised * weights * (variance[:, None] + variance - 2 * covariance)
        step = covariance @ (wins + leverage / 2 - (games + leverage) * expected).sum(1)
        # Those games add curvature that `covariance` lacks, so a whole step could overshoot.
        step /= 1 + (leverage[games > 0] / games[games > 0]).max(initial=0)
        widest = np.abs(step[:, None] - step)[games > 0].max(initial=0)
        logits = logits + step / max(1, widest)
        if widest < 1e-7:
            break
    return logits, variance
