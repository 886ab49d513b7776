"""Many game states at once, in any phase of a turn."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _core
from .._support import checks
from .._support.pickles import PICKLE, exported
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.color import Color
from ._actions import as_actions
from ._positions import Positions, as_rows

Floats = NDArray[np.float32]
_WORK = _core.CORES, check_stop


@exported("amazons")
class States:
    """A batch of game states of one size and variant, in any phase of a turn.

    It is the environment as a pure function, for a search of your own to keep its tree in.
    ``states[index]`` gathers and ``states[index] = others`` scatters, with numpy's integers,
    slices, index arrays and masks. An integer gives a batch of one. ``States("6x6")[np.zeros(n,
    int)]`` makes room for a tree.

    Args:
        items: Boards, FENs, presets' names, `Positions` or other `States`, joined in order; or one
            of those.
        misere, teams, first: As for `Board`. They cannot change other `States`.
    """

    __slots__ = ("_batch",)
    _batch: _core.States

    def __init__(
        self,
        items: Board | str | Positions | States | Iterable[Board | str | Positions | States],
        *,
        misere: bool | None = None,
        teams: bool | None = None,
        first: Color | str | None = None,
    ) -> None:
        variant: dict[str, Any] = {"misere": misere, "teams": teams, "first": first}
        is_one = isinstance(items, (Board, str, Positions, States)) or not isinstance(
            items, Iterable
        )
        listed: list[Any] = [items] if is_one else list(items)  # type: ignore[arg-type]
        if not any(isinstance(item, States) for item in listed):
            self._batch = _core.States(Positions(listed, **variant)._batch)
            return
        head, *tail = (
            item if isinstance(item, States) else States(item, **variant) for item in listed
        )
        self._batch = _core.States.join(head._batch, [part._batch for part in tail])
        like = Board._of(self._batch.like)
        if first is not None or Board(like, **variant) != like:
            raise ValueError("misere=, teams= and first= cannot change States")

    @staticmethod
    def _of(batch: _core.States) -> States:
        states = States.__new__(States)
        states._batch = batch
        return states

    def __len__(self) -> int:
        return len(self._batch)

    def __getitem__(self, index: int | slice | ArrayLike) -> States:
        return States._of(self._batch.gather(as_rows(index, len(self)).reshape(-1)))

    def __setitem__(self, index: int | slice | ArrayLike, others: States) -> None:
        if not isinstance(others, States):
            raise checks.wrong_type("what is assigned", "States", others)
        others = others[:] if others is self else others
        self._batch.scatter(as_rows(index, len(self)).reshape(-1), others._batch)

    def step(self, actions: ArrayLike) -> tuple[States, Floats, Floats]:
        """New states after one action ``(n,)`` in each, with the rewards and the discounts.

        A reward is for the side that acted. A discount is 1 if that side acts again, -1 if the
        other does, and 0 at the end. A finished game ignores its action, and gives 0 and 0. An
        illegal action raises `IllegalActionError`.
        """
        batch, reward, discount = self._batch.step(as_actions(actions, len(self)))
        return States._of(batch), reward, discount

    def observations(
        self, territory: checks.Territory = False, dtype: DTypeLike = np.uint8, packed: bool = False
    ) -> NDArray[Any]:
        """``(n, planes, height, width)``, as an environment with these arguments gives them."""
        floats = checks.cells(dtype, packed) == np.float32
        return self._batch.observations(checks.territory(territory), floats, bool(packed), _WORK)

    def masks(self) -> NDArray[np.int8]:
        """``(n, squares)``: 1 for each legal action. A finished game has none."""
        return self._batch.masks(_WORK)

    @property
    def player(self) -> NDArray[np.int8]:
        """The side to act in each: 0 for White, 1 for Black."""
        return self._batch.player()

    @property
    def phase(self) -> NDArray[np.int8]:
        """What each chooses next: 0 an amazon, 1 its destination, 2 its arrow."""
        return self._batch.phase()

    @property
    def winner(self) -> NDArray[np.int8]:
        """The winner of each, or -1 while the game goes on."""
        return self._batch.winner()

    def keys(self, symmetric: bool = False) -> NDArray[np.uint64]:
        """Hashes, the same in every process. With `symmetric`, a state's images share one."""
        return self._batch.keys(checks.flag("symmetric", symmetric), _WORK)

    def distances(self) -> NDArray[np.int8]:
        """``(n, 2, 2, height, width)``: for White and Black, by queen moves and by king moves.

        Each is the moves that the side's nearest amazon needs, or -1 if it cannot get there.
        """
        return self._batch.distances(_WORK)

    def to_array(self) -> NDArray[np.uint32]:
        """``(n, K)``, for JAX and mctx to hold. The layout may change, so do not store it."""
        return self._batch.to_words()

    @staticmethod
    def from_array(array: ArrayLike, setup: Board | str | States = "standard") -> States:
        """Undo `to_array`. `setup` gives the size and variant. An invalid row is refused."""
        words, width = np.asarray(array), _core.States.WORDS
        if words.dtype != np.uint32 or words.shape[1:] != (width,):
            found = f"{words.shape} of {words.dtype}"
            raise ValueError(f"the array must be (n, {width}) of uint32, not {found}")
        like = setup._batch.like if isinstance(setup, States) else Board(setup)._history
        return States._of(
            _core.States.from_words(like, np.require(words, None, ["C", "A"]).ravel())
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, States):
            return NotImplemented
        return repr(self) == repr(other) and np.array_equal(self.to_array(), other.to_array())

    def __repr__(self) -> str:
        return f"<{len(self):,} state{'s' * (len(self) != 1)}, {self._batch.kind}>"

    def __getstate__(self) -> dict[str, Any]:
        starts, chosen = self._batch.turns()
        return PICKLE.stamped(positions=Positions._of(starts), chosen=chosen)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._batch, chosen = _core.States(state["positions"]._batch), state["chosen"]
        for depth in range(2):
            rows = [row for row, squares in enumerate(chosen) if len(squares) > depth]
            self[rows] = self[rows].step([chosen[row][depth] for row in rows])[0]
