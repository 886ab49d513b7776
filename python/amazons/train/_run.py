"""The settings that every run has. A trainer adds its own in a subclass."""

import dataclasses
import math
from typing import Any, TypeVar

from .._support import checks
from .._values.board import Board, playable

_R = TypeVar("_R", bound="Run")


@dataclasses.dataclass(frozen=True)
class Run:
    """What ``settings.json`` holds, with the defaults of a new run."""

    start: str = Board("6x6").fen()
    misere: bool = False
    seed: int = 0
    minutes: float | None = 2.0
    steps: int | None = None

    def __post_init__(self) -> None:
        playable(self.board)
        # The checks also turn numpy's numbers into ones that JSON can hold.
        vars(self).update(
            seed=checks.seed(self.seed),
            minutes=None if self.minutes is None else checks.positive("minutes", self.minutes),
            steps=None if self.steps is None else checks.integer("steps", self.steps),
        )

    @property
    def board(self) -> Board:
        return Board(self.start, misere=self.misere)

    def changed(
        self: _R, start: Board, minutes: float | None, steps: int | None, **others: Any
    ) -> _R:
        """These settings with a caller's in their place. ``None`` keeps one."""
        given = {name: value for name, value in others.items() if value is not None}
        if minutes is not None or steps is not None:
            given |= {"minutes": minutes, "steps": steps}
        return dataclasses.replace(self, start=start.fen(), misere=start.misere, **given)

    def continues(self, before: "Run") -> bool:
        """Whether nothing but the budget differs."""
        return self == dataclasses.replace(before, minutes=self.minutes, steps=self.steps)

    def done(self, seconds: float, steps: float) -> float:
        """The share of the budget that is spent."""
        by_time = seconds / (60 * (self.minutes or math.inf))
        return min(1.0, max(by_time, steps / (self.steps or math.inf)))
