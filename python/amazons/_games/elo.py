"""From results to Elo ratings and their 95% intervals."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Z = 1.959964
ELO_PER_LOGIT = 400 / math.log(10)


def elo(score: float) -> float:
    """The rating difference at which this share of games is won. Infinite at 0 and at 1."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def effective_games(pairs: Sequence[Sequence[bool]]) -> float:
    """How many independent games some results are worth. Each pair shared an opening.

    Where an opening suits one agent, its two games say less than two. Where it suits one colour
    they say a little more, but no credit is taken for that.
    """
    games = sum(map(len, pairs))
    score = sum(map(sum, pairs)) / games
    scatter = sum((sum(pair) - score * len(pair)) ** 2 for pair in pairs)
    independent = games * score * (1 - score)
    return games if scatter <= independent else games * independent / scatter


def score(lead: float) -> float:
    """The share of games that is won with this lead."""
    return 0.5 + 0.5 * math.tanh(lead / ELO_PER_LOGIT / 2)


def wilson(share: float, count: float) -> tuple[float, float]:
    """Wilson's interval. Unlike the usual one, it keeps its width at a share of 0 or 1."""
    spread = Z * math.sqrt(share * (1 - share) * count + Z * Z / 4)
    low, high = ((share * count + Z * Z / 2 + way * spread) / (count + Z * Z) for way in (-1, 1))
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def interval(score: float, games: float) -> tuple[float, float]:
    """Wilson's interval, in Elo."""
    low, high = wilson(score, games)
    return elo(low), elo(high)


def student(freedom: int) -> float:
    """`Z` for a mean whose variance is estimated with so many degrees of freedom."""
    first = 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306
    series = Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
    return first[freedom - 1] if freedom <= len(first) else series


def in_words(rating: float, low: float, high: float) -> str:
    """A rating with its interval, or just the bound that it has."""
    if math.isinf(rating):
        return f"below {high:+.0f}" if rating < 0 else f"above {low:+.0f}"
    if math.isnan(rating):
        return "unknown"
    return f"{rating:+.0f}" + f" ({low:+.0f} to {high:+.0f})" * (not math.isnan(low))


def ratings(wins: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Bradley-Terry ratings with the first at 0, and their margins. `wins[i, j]` is i over j.

    Each agent is credited with half a win and half a loss, spread over its opponents, which keeps
    the rating of one that never loses finite.
    """
    count = len(wins)
    wins = wins + (1 - np.eye(count)) / (2 * (count - 1))
    games, strength = wins + wins.T, np.zeros(count)
    for _ in range(200):
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        weights = games * expected * expected.T
        covariance = np.linalg.inv((np.diag(weights.sum(1)) - weights)[1:, 1:])
        step = covariance @ (wins - games * expected).sum(1)[1:]
        strength[1:] += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-12:
            break
    margins = Z * np.sqrt([0, *np.diag(covariance)])
    return ELO_PER_LOGIT * strength, ELO_PER_LOGIT * margins


def bounds(
    wins: NDArray[np.float64], ratings: NDArray[np.float64], margins: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lowest and highest lead of each agent over the first.

    Only a chain of wins from the first to an agent bounds it from above, and only one from the
    agent to the first bounds it from below. The first itself needs just a loss, and a win.
    """

    def bounded(beats: NDArray[np.bool_]) -> NDArray[np.bool_]:
        reached: NDArray[np.bool_] = beats[0].copy()
        while not np.array_equal(further := reached | beats[reached].any(axis=0), reached):
            reached = further
        reached[0] = beats[:, 0].any()
        return reached

    low = np.where(bounded(wins.T > 0), ratings - margins, -np.inf)
    return low, np.where(bounded(wins > 0), ratings + margins, np.inf)
