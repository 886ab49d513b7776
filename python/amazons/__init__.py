"""The Game of the Amazons: a fast training environment, an engine and a board to explore."""

from . import agents, arrays, integrations, selfplay, train
from ._analysis import analyse, solve
from ._board import Board
from ._clock import Clock
from ._color import Color
from ._core import (
    IllegalActionError,
    IllegalMoveError,
    InvalidPositionError,
    Move,
    NotationError,
    __version__,
)
from ._envs import Env, VectorEnv
from ._game import Game
from ._matches import match, tournament
from ._play import play
from ._records import read, write

__all__ = [
    "Board",
    "Clock",
    "Color",
    "Env",
    "Game",
    "IllegalActionError",
    "IllegalMoveError",
    "InvalidPositionError",
    "Move",
    "NotationError",
    "VectorEnv",
    "__version__",
    "agents",
    "analyse",
    "arrays",
    "integrations",
    "match",
    "play",
    "read",
    "selfplay",
    "solve",
    "tournament",
    "train",
    "write",
]
