"""The fixed first layer of an evaluation.

The features are much alike, such as territory by queen moves and by king moves. A network learns
far sooner from mixtures of them that are not.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._values.board import Board
from .samples import played

Affine = tuple[NDArray[np.float64], NDArray[np.float64]]

# Rough figures for the features of an arrow that is yet to be shot.
_ARROW_MEAN, _ARROW_SPREAD = 4.0, 4.0
_ONE_THREAD = 1, lambda: None


@functools.cache
def whitening() -> Affine:
    """The weight and bias that give the features of random games mean 0 and little correlation."""
    positions, games = _core.Positions([Board()._history] * 200, (None, None, None)), []
    for turn in range(70):
        positions = positions.children(1, turn, _ONE_THREAD)[0]
        games.append(positions.features(_ONE_THREAD))
    return _whitening(np.concatenate(games))


@functools.cache
def pattern_whitenings() -> tuple[Affine, Affine]:
    """The same for the counts of a board and of an amazon, in quick games of ``classic``."""
    recipe = {"nodes": 1, "lam": 0, "exploration": 0.2, "opening_turns": 8, "other_boards": 0.2}
    samples = played(_core.Evaluator.classic(), Board()._history, recipe, (0, 0, 200), _ONE_THREAD)
    rows, (board, amazon, *_) = _core.td_inputs(samples.tobytes(), None), _core.PATTERN_SIZES
    amazons = rows[:, board:].reshape(-1, 1 + amazon)
    return _whitening(rows[:, :board]), _whitening(amazons[amazons[:, 0] > 0, 1:])


def _whitening(counts: NDArray[Any]) -> Affine:
    # They are whole numbers, so these sums are exact, in whatever order they are taken.
    rows = counts.astype(np.float64)
    mean = rows.mean(0)
    covariance = rows.T @ rows / len(rows) - np.outer(mean, mean)
    spread = np.sqrt(covariance.diagonal() + 0.1)
    variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    # The floor keeps directions in which random games hardly vary from being blown up.
    gains = (variances + 0.03) ** -0.3
    weight = axes * (gains / np.sqrt(np.mean(variances * gains**2))) @ axes.T / spread
    return weight, -weight @ mean


def whitening_with_arrow() -> Affine:
    """The same, for the features of a position in which an arrow is yet to be shot."""
    (weight, bias), more = whitening(), _core.ARROW_FEATURES
    wider = np.eye(len(bias) + more) / _ARROW_SPREAD
    wider[:-more, :-more] = weight
    return wider, np.append(bias, [-_ARROW_MEAN / _ARROW_SPREAD] * more)
