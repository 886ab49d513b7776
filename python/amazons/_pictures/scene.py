"""What a picture is to show."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import Move
from .._support import checks

# FEN's letters for the amazons of seats 0 to 3.
SEATS = "QqTt"


class Region(Protocol):
    """What a picture reads of a region of `Board.territory()`."""

    @property
    def owner(self) -> str: ...
    @property
    def squares(self) -> Sequence[str]: ...
    @property
    def bounds(self) -> tuple[int, int] | None: ...


@dataclasses.dataclass(frozen=True)
class Scene:
    """A position, and what to draw on it.

    Attributes:
        history: The position at the start of this turn.
        chosen: The squares of a half-made turn. With ``None`` no legal squares are lit.
        values: For each of the regions, one or two lines to show in place of its count.
        heat: ``(height, width)``, with 0 where there is nothing to show.
        moves: Suggestions, the best first.
        caption: Whether to say who is to move.
        lettered: Whether text will be drawn. If not, it gets no room and no badges.
    """

    history: _core.History
    coordinates: bool = True
    last_move: bool = True
    chosen: Sequence[str] | None = None
    territory: bool = False
    regions: Sequence[Region] = ()
    values: Sequence[tuple[str, str] | None] = ()
    heat: NDArray[np.float64] | None = None
    moves: Sequence[Move] = ()
    caption: bool = True
    lettered: bool = True

    @functools.cached_property
    def nearer(self) -> NDArray[np.int8]:
        """``(height, width)``: 1 where White is nearer, and -1 where Black is."""
        return _core.nearer(self.history, "queen")

    @property
    def pieces(self) -> dict[str, str]:
        """The letter on each square. An amazon that has yet to shoot is on its new square."""
        pieces = dict(self.history.letters())
        if self.chosen and len(self.chosen) == 2:
            origin, destination = self.chosen
            pieces[origin], pieces[destination] = ".", pieces[origin]
        return pieces


def caption(history: _core.History) -> str:
    """Who is to move, or who has won."""
    return history.caption().replace("misere", "misère")


def as_chosen(targets: bool | str) -> list[str] | None:
    if isinstance(targets, bool):
        return [] if targets else None
    if not isinstance(targets, str):
        raise checks.wrong_type("targets", 'True, False, or a text such as "d1"', targets)
    chosen = targets.lower().split("-")
    if len(chosen) > 2 or "/" in targets:
        raise ValueError(f'targets must be part of a move, as "d1" or "d1-d7" is, not {targets!r}')
    return chosen


def as_heat(heat: Any, shape: tuple[int, int]) -> NDArray[np.float64]:
    values = np.ma.asarray(heat.detach().cpu().numpy() if hasattr(heat, "detach") else heat)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"heat must be an array of numbers, not of {values.dtype}")
    flat = (shape[0] * shape[1],)
    if values.shape not in (shape, flat):
        raise ValueError(f"heat must have shape {shape} or {flat}, not {values.shape}")
    filled = np.ma.filled(values.astype(np.float64), 0).reshape(shape)
    return np.where(np.isfinite(filled), filled, 0.0)


def as_moves(moves: Sequence[Move | str], history: _core.History) -> list[Move]:
    if isinstance(moves, str) or not isinstance(moves, Sequence):
        raise checks.wrong_type("moves", "a list of moves", moves)
    return [history.after(move).moves()[-1] for move in moves]
