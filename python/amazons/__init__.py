"""The Game of the Amazons: a fast training environment, an engine and a board to explore."""

import importlib.util as _importing
import typing as _typing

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
from ._extras import needs as _needs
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

# `import *` has to work without the extra.
if _importing.find_spec("anywidget"):
    __all__ += ["Explorer"]

if _typing.TYPE_CHECKING:
    from ._explorer.widget import Explorer as Explorer
else:

    def __getattr__(name: str) -> object:
        if name != "Explorer":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with _needs("notebook"):
            from ._explorer.widget import Explorer
        return Explorer
