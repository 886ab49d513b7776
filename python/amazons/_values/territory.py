"""What `Board.territory()` returns."""

import dataclasses
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support.pickles import Result
from .._support.stopping import watching

# Nodes for each attempt at a region's count: about 10 ms.
_EFFORT = 20_000
# A picture values the shared regions of at most so many squares, within so many nodes in all.
_SMALL_REGION, _NODES_FOR_VALUES = 12, 3_000_000
_LONGEST_VALUE = 9


@dataclasses.dataclass(frozen=True)
class Region(Result):
    """Squares that are joined without crossing an arrow. Amazons join them too.

    Attributes:
        owner: ``white``, ``black``, ``shared``, or ``dead`` if no move can be made there.
        squares: Its empty squares.
        amazons: The squares of the amazons in it.
        bounds: The least and the most that the owner's number of moves can be. They differ only
            where the count was too costly to prove. ``None`` without one owner.
    """

    owner: str
    squares: tuple[str, ...]
    amazons: tuple[str, ...]
    bounds: tuple[int, int] | None

    @property
    def moves(self) -> int | None:
        """The moves that the owner can really make here, or ``None`` if that is not proven.

        It is less than the number of squares if the territory is defective.
        """
        return self.bounds[0] if self.bounds and self.bounds[0] == self.bounds[1] else None

    def __str__(self) -> str:
        text = f"{self.owner}: {_counted(len(self.squares), 'square')}"
        if self.bounds and self.moves is None:
            text += ", between {} and {} moves (not proven)".format(*self.bounds)
        elif self.bounds:
            text += f", {_counted(self.bounds[0], 'move')}"
            text += " (defective)" * (self.moves != len(self.squares))
        return text + (f", amazons on {' '.join(self.amazons)}" if self.amazons else "")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Territory(Result):
    """Who is nearer to what. Arrays have row 0 at the top, and pairs are indexed by `Color`.

    Attributes:
        queen_distance, king_distance: ``(2, height, width)``: the moves that a side's nearest
            amazon needs, or -1 if the square is taken or out of its reach.
        queen_owner, king_owner: ``(height, width)``: 1 where White is nearer, -1 where Black is,
            and 0 elsewhere.
        mobility: For each amazon's square, the number of squares to which it can move.
        regions: From the top left.
    """

    queen_distance: NDArray[np.int8]
    king_distance: NDArray[np.int8]
    queen_owner: NDArray[np.int8]
    king_owner: NDArray[np.int8]
    mobility: dict[str, int]
    regions: tuple[Region, ...]

    @property
    def queen_totals(self) -> tuple[int, int]:
        """The number of squares to which each side is nearer by queen moves."""
        return _totals(self.queen_owner)

    @property
    def king_totals(self) -> tuple[int, int]:
        """The same by king moves."""
        return _totals(self.king_owner)

    def __repr__(self) -> str:
        lines = [
            "Nearer by queen moves: White {}, Black {}".format(*self.queen_totals),
            "Nearer by king moves: White {}, Black {}".format(*self.king_totals),
        ]
        return "\n".join([*lines, *(f"  {region}" for region in self.regions)])


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _totals(owner: NDArray[np.int8]) -> tuple[int, int]:
    return int((owner > 0).sum()), int((owner < 0).sum())


def measure(history: _core.History) -> Territory:
    with watching("counting regions") as poll:
        regions = _core.counted_regions(history, _EFFORT, poll)
    return Territory(
        queen_distance=_core.distances(history, "queen"),
        king_distance=_core.distances(history, "king"),
        queen_owner=_core.nearer(history, "queen"),
        king_owner=_core.nearer(history, "king"),
        mobility=dict(_core.mobility(history)),
        regions=tuple(Region(o, tuple(s), tuple(a), bounds) for o, s, a, bounds in regions),
    )


def adding(history: _core.History) -> _core.History:
    """A position whose regions have values."""
    if history.misere or history.teams:
        variant = "in misère" if history.misere else "with teams"
        raise ValueError(f"regions do not add {variant}, so they have no values")
    return history


def exact(scaled: int) -> Fraction:
    """A number of the core's values."""
    return Fraction(scaled, 2**64)


def value_labels(history: _core.History) -> list[tuple[str, str] | None]:
    """For each region, its value, or else its mean and temperature; ``None`` if it is too large."""

    def label(value: _core.Value) -> tuple[str, str]:
        text, whole = value.text(False, _LONGEST_VALUE)
        if whole and len(text) <= _LONGEST_VALUE:
            return text, ""
        mean, temperature, _ = value.thermograph()
        return f"mean {exact(mean)}", f"temp {exact(temperature)}"

    with watching("valuing") as poll:
        found = _core.region_values(adding(history), _SMALL_REGION, (_NODES_FOR_VALUES, None), poll)
    return [value and label(value) for value in found]
