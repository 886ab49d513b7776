"""The Game of the Amazons: a fast training environment, an engine and a board to explore."""

import importlib.util as _importing
import os as _os
import typing as _typing

from . import _moved as _moved
from . import agents, arrays, cgt, integrations, selfplay, train
from ._analysis import analyse, solve
from ._analysis.engine import analysing
from ._analysis.review import review
from ._core import (
    IllegalActionError,
    IllegalMoveError,
    InvalidPositionError,
    Move,
    NotationError,
    __version__,
)
from ._envs import Env, VectorEnv
from ._games.accuracy import accuracy
from ._games.ladder import ladder
from ._games.matches import match, tournament
from ._games.play import play
from ._games.rate import rate
from ._games.strength import strength
from ._records import read, write
from ._records.book import Book
from ._runs.compare import compare
from ._runs.run import Run
from ._support.extras import needs as _needs
from ._values.board import Board
from ._values.clock import Clock
from ._values.color import Color
from ._values.game import Game
from .agents._servers import serve
from .arrays._positions import Positions
from .arrays._states import States

__all__ = [
    "Board",
    "Book",
    "Clock",
    "Color",
    "Env",
    "Game",
    "IllegalActionError",
    "IllegalMoveError",
    "InvalidPositionError",
    "Move",
    "NotationError",
    "Positions",
    "Run",
    "States",
    "VectorEnv",
    "__version__",
    "accuracy",
    "agents",
    "analyse",
    "analysing",
    "arrays",
    "cgt",
    "compare",
    "integrations",
    "ladder",
    "match",
    "play",
    "rate",
    "read",
    "review",
    "selfplay",
    "serve",
    "solve",
    "strength",
    "tournament",
    "train",
    "write",
]

# onnxruntime reports to its maker unless this is set before it loads. PyTorch's exporter can import
# it too, so the variable is set here, before anything in the package can reach either.
_os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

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
