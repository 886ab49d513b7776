"""Tools for batches of observations, masks, actions and policies."""

from .._models.sight import sight
from ._examples import from_games
from ._packing import unpack
from ._symmetry import transform

__all__ = ["from_games", "sight", "transform", "unpack"]
