"""Many positions at once."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _core
from .._models.model import ModelLike, as_model
from .._support import checks, terminal
from .._support.files import StrPath
from .._support.pickles import PICKLE, exported
from .._support.stopping import check_stop, watching
from .._values.board import Board, variant
from .._values.color import Color
from . import _positions_file

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]
# The threads to use, and the function to poll.
Work = tuple[int, Callable[[], None]]


@exported("amazons")
class Positions:
    """An immutable batch of positions between turns, all of one size and variant.

    It is to `Board` what an array is to a number. An integer index gives a `Board`, and a slice, an
    index array or a boolean mask gives `Positions`. Each call runs natively, on all cores. Values
    are for the side to move. A move is a row of three square ids (origin, destination, arrow),
    which are the actions that play it in an environment.

    Args:
        items: Boards, FENs, presets' names or other `Positions`, joined in order; or one of those.
        misere, teams, first: As for `Board`.

    Attributes:
        FEATURES: The names of the columns of `features`.
    """

    FEATURES = tuple(_core.FEATURES)
    __slots__ = ("_batch",)
    _batch: _core.Positions

    def __init__(
        self,
        items: Board | str | Positions | Iterable[Board | str | Positions],
        *,
        misere: bool | None = None,
        teams: bool | None = None,
        first: Color | str | None = None,
    ) -> None:
        if isinstance(items, (Board, str, Positions)):
            items = [items]
        if not isinstance(items, Iterable):
            raise checks.wrong_type("items", "a list of boards, FENs or Positions", items)
        parts = [_part(index, item) for index, item in enumerate(items)]
        self._batch = _core.Positions(
            parts or [Positions("standard")[:0]._batch], variant(misere, teams, first)
        )

    @staticmethod
    def _of(batch: _core.Positions) -> Positions:
        positions = Positions.__new__(Positions)
        positions._batch = batch
        return positions

    def __len__(self) -> int:
        return len(self._batch)

    def __iter__(self) -> Iterator[Board]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Board: ...
    @overload
    def __getitem__(self, index: slice | ArrayLike) -> Positions: ...
    def __getitem__(self, index: Any) -> Board | Positions:
        rows = as_rows(index, count := len(self))
        if (outside := rows[(rows < -count) | (rows >= count)]).size:
            raise IndexError(f"there is no position {outside[0]} among {count}")
        rows = np.asarray(rows % max(count, 1))
        if rows.ndim == 0:
            return Board._of(self._batch.board(int(rows)))
        return Positions._of(self._batch.select(rows))

    @property
    def turn(self) -> NDArray[np.int8]:
        """The side to move in each: 0 for White, 1 for Black."""
        return self._batch.turn()

    @property
    def winner(self) -> NDArray[np.int8]:
        """The winner of each, or -1 while the game goes on."""
        return self._batch.winner()

    def children(self, limit: int | None = None, seed: int = 0) -> tuple[Positions, Ids, Ids]:
        """The positions one turn on, their parents ``(m,)``, ascending, and moves ``(m, 3)``.

        `limit` draws at most that many for each parent, uniformly, by `seed`. More than 50 million
        children in all are refused.
        """
        limit = None if limit is None else min(checks.integer("limit", limit, 0), 2**31)
        with working("making children") as work:
            children, parents, moves = self._batch.children(limit, checks.seed(seed), work)
        return Positions._of(children), parents, moves

    def play(self, moves: ArrayLike) -> Positions:
        """New positions, after one checked move ``(n, 3)`` in each.

        A finished game takes the row of -1 that `analyse` gives it, and stays as it is.
        """
        rows = np.asarray(moves)
        if rows.size and rows.dtype.kind not in "iu":
            raise TypeError(f"moves must be square ids, which are integers, not {rows.dtype}")
        if rows.shape != (len(self), 3) and (len(self) or rows.size):
            raise ValueError(f"moves must have shape ({len(self)}, 3), not {rows.shape}")
        return Positions._of(self._batch.play(rows.astype(np.int64).ravel()))

    def observations(
        self, territory: checks.Territory = False, dtype: DTypeLike = np.uint8, packed: bool = False
    ) -> NDArray[Any]:
        """`Board.observation` of each, stacked. `dtype` and `packed` are as for `Env`."""
        floats = checks.cells(dtype, packed) == np.float32
        with working("encoding") as work:
            return self._batch.observations(checks.territory(territory), floats, bool(packed), work)

    def features(self) -> Floats:
        """``(n, F)``: the inputs of an evaluation. No symmetry of the board changes them."""
        with working("measuring") as work:
            return self._batch.features(work)

    def patterns(self) -> NDArray[np.int16]:
        """``(n, P)``: the inputs of a `train.PatternEvaluation`.

        `P` grows with the most amazons that a side has. Pad with zeros to join two such arrays.
        """
        with working("measuring") as work:
            return self._batch.patterns(work)

    def evaluate(self, evaluation: ModelLike = None) -> Floats:
        """``(n,)``: each value without search, from -1 to 1, and exact where the game is over.

        `evaluation` is as for `analyse`, but no network.
        """
        with working("evaluating") as work:
            return self._batch.evaluate(self._evaluator(evaluation), work)

    def analyse(
        self,
        *,
        nodes: int,
        evaluation: ModelLike = None,
        seed: int = 0,
        threads: int | None = None,
        progress: bool = True,
    ) -> tuple[Ids, Floats]:
        """The best moves ``(n, 3)`` and their values ``(n,)``, from one search of `nodes` for each.

        Each is what `amazons.analyse` finds with that seed, whatever the number of `threads`. A
        finished game gives a row of -1. `progress` shows a count, if it takes long.
        """
        search = (
            self._evaluator(evaluation),
            (checks.integer("nodes", nodes), None),
            checks.seed(seed),
        )
        with self._counting("analysing", threads, progress) as work:
            return self._batch.analyse(*search, *work)

    def solve(
        self, *, nodes: int, threads: int | None = None, progress: bool = True
    ) -> NDArray[np.int8]:
        """The winner of each with best play, or -1 where `nodes` were not enough to prove it."""
        budget = checks.integer("nodes", nodes), None
        with self._counting("solving", threads, progress) as work:
            return self._batch.solve(budget, *work)

    def keys(self, symmetric: bool = False) -> NDArray[np.uint64]:
        """Hashes, the same in every process. With `symmetric`, a board's images share one."""
        with working("hashing") as work:
            return self._batch.keys(checks.flag("symmetric", symmetric), work)

    def save(self, path: StrPath, **columns: ArrayLike) -> None:
        """Write a Parquet file with each position's FEN, and a row of each of your arrays.

        It is written in one step, and needs the ``selfplay`` extra.
        """
        _positions_file.write(path, self._batch, columns)

    @staticmethod
    def load(path: StrPath) -> tuple[Positions, dict[str, NDArray[Any]]]:
        """Read what `save` wrote: the positions, and the arrays by name."""
        batch, columns = _positions_file.read(path)
        return Positions._of(batch), columns

    @contextlib.contextmanager
    def _counting(
        self, task: str, threads: int | None, progress: bool
    ) -> Iterator[tuple[_core.Counter, Work]]:
        threads = _core.CORES if threads is None else checks.threads(threads)
        done, shown = _core.Counter(), checks.flag("progress", progress)
        with terminal.bar(
            desc=task, total=len(self), unit="position", delay=2, leave=False, shown=shown
        ) as bar:

            def poll() -> None:
                check_stop()
                bar.update(done.read() - bar.n)

            yield done, (threads, poll)

    def _evaluator(self, evaluation: ModelLike) -> _core.Evaluator:
        evaluator = as_model(evaluation).native()
        if self:
            evaluator.check(self._batch.like)
        return evaluator

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Positions):
            return NotImplemented
        return repr(self) == repr(other) and self._batch.save() == other._batch.save()

    def __repr__(self) -> str:
        return f"<{len(self):,} position{'s' * (len(self) != 1)}, {self._batch.kind}>"

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(like=Board._of(self._batch.like), positions=self._batch.save())

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._batch = _core.Positions.load(state["like"]._history, state["positions"])


def as_rows(index: Any, count: int) -> Ids:
    """A numpy index into `count` items as integers, which may be negative or out of range."""
    rows = np.arange(*index.indices(count)) if isinstance(index, slice) else np.asarray(index)
    if rows.dtype == bool and rows.ndim:
        if rows.shape != (count,):
            raise IndexError(f"a mask must have shape ({count},), not {rows.shape}")
        rows = np.flatnonzero(rows)
    if rows.ndim > 1 or (rows.size and rows.dtype.kind not in "iu" and type(index) is not int):
        raise TypeError(
            "an index must be an integer, a slice, or a flat array of integers or bools"
        )
    if rows.dtype.kind != "i" and rows.size and not -(2**63) <= rows.min() <= rows.max() < 2**63:
        raise IndexError(f"the index {index!r:.40} is out of range")
    return rows.astype(np.int64, order="C", copy=False)


def _part(index: int, item: Board | str | Positions) -> _core.History | _core.Positions:
    if isinstance(item, Positions):
        return item._batch
    if not isinstance(item, (Board, str)):
        raise checks.wrong_type(f"item {index}", "a Board, a FEN or Positions", item)
    try:
        return Board(item)._history
    except _core.InvalidPositionError as error:
        raise _core.InvalidPositionError(f"item {index}: {error}") from None


@contextlib.contextmanager
def working(task: str) -> Iterator[Work]:
    with watching(task) as poll:
        yield _core.CORES, poll
