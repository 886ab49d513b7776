"""Tools for batches of observations, masks, actions and policies."""

from ._examples import from_games
from ._packing import unpack
from ._symmetry import transform

__all__ = ["from_games", "transform", "unpack"]
