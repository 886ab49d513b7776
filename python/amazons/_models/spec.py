"""What a network was trained for. That goes with it: on its module, and in its files."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import checks
from .._support.checks import Territory
from .._support.formats import Format
from .._values.board import Board

ENCODING = Format("observation", _core.ENCODING_VERSION, key="encoding")
# What ``territory=`` can be.
TERRITORIES: tuple[Territory, ...] = False, True, "lookahead"
# For each number of planes that an observation can have: its territory, and whether it has teams.
PLANES = {
    len(Board(teams=teams).observation(territory)): (territory, teams)
    for territory in TERRITORIES
    for teams in (False, True)
}


@dataclasses.dataclass(frozen=True)
class Spec:
    """``None`` is unknown. `sizes` are heights and widths."""

    territory: Territory | None = None
    misere: bool | None = None
    teams: bool | None = None
    sizes: tuple[tuple[int, int], ...] = ()

    @staticmethod
    def read(metadata: Mapping[str, Any]) -> Spec:
        territory = metadata.get("territory")
        territory = None if territory is None else checks.territory(territory)
        sizes = tuple((int(height), int(width)) for height, width in metadata.get("sizes", ()))
        misere, teams = (
            None if (flag := metadata.get(name)) is None else checks.flag(name, flag)
            for name in ("misere", "teams")
        )
        return Spec(territory, misere, teams, sizes)

    def metadata(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def with_planes(self, planes: int) -> Spec:
        if planes not in PLANES:
            counts = ", ".join(map(str, sorted(PLANES)))
            raise ValueError(f"it takes {planes} planes, and observations have one of {counts}")
        territory, teams = PLANES[planes]
        return dataclasses.replace(self, territory=territory, teams=teams)

    def trained_on(self, boards: Iterable[Board], territory: Territory | None) -> Spec:
        """After more training, on boards of one variant."""
        first, *_ = boards = list(boards)
        sizes = dict.fromkeys([*((board.height, board.width) for board in boards), *self.sizes])
        return Spec(territory, first.misere, first.teams, tuple(sizes))

    def check_variant(self, board: Board, name: str) -> None:
        for known, actual, words in [
            (self.misere, board.misere, ("normal play", "misère")),
            (self.teams, board.teams, ("two players", "teams")),
        ]:
            if known is not None and bool(known) != actual:
                raise ValueError(
                    f"{name} is for another variant: it was trained for {words[not actual]}, and "
                    f"this game is {'for ' * ('teams' in words)}{words[actual]}"
                )

    def size_warning(self, board: Board, name: str) -> str | None:
        if not self.sizes or (board.height, board.width) in self.sizes:
            return None
        trained = " and ".join(f"{width}x{height}" for height, width in self.sizes)
        return f"{name} was trained for {trained}, and this board is {board.width}x{board.height}"

    def example(self) -> Board:
        """A board of its variant and of its first size. With no size it is the standard one."""
        if not self.sizes:
            return Board(misere=self.misere, teams=self.teams)
        height, width = self.sizes[0]
        cells = ("QTqt" if self.teams else "Qq").center(height * width, "1")
        rows = (cells[row * width :][:width] for row in range(height))
        fen = "/".join(re.sub("1+", lambda run: str(len(run[0])), row) for row in rows)
        return Board(f"{fen} w", misere=self.misere)


def sample_observations(start: Board, territory: Territory) -> NDArray[np.uint8]:
    """Of a board and of a few random turns from it, on which to try a network."""
    history, rng, found = start._history, _core.Rng(0, 0), []
    for _ in range(5):
        found.append(history.observation(territory))
        if move := _core.Player.random().choose(history, rng):
            history = history.after(move)
    return np.stack(found)
