"""The fixed first layer of an evaluation.

The features are much alike, such as territory by queen moves and by king moves. A network learns
far sooner from mixtures of them that are not.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._analysis.positions import Positions

Affine = tuple[NDArray[np.float64], NDArray[np.float64]]

# Rough figures for the features of an arrow that is yet to be shot.
_ARROW_MEAN, _ARROW_SPREAD = 4.0, 4.0


@functools.cache
def whitening() -> Affine:
    """The weight and bias that give the features of random games mean 0 and little correlation."""
    positions, games = Positions(["standard"] * 200), []
    for turn in range(70):
        positions = positions.children(limit=1, seed=turn)[0]
        games.append(positions.features())
    # The features are whole numbers, so these sums are exact, in whatever order they are taken.
    rows = np.concatenate(games, dtype=np.float64)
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
