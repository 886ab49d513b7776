"""The settings of an AlphaZero run."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

from .._support import checks
from .._values.board import Board, playable
from ..selfplay._guided import simulation_count


@dataclasses.dataclass(frozen=True)
class Run:
    """What ``settings.json`` holds, with the defaults of a new run."""

    start: str = Board("6x6").fen()
    misere: bool = False
    seed: int = 0
    simulations: int = 16
    imitation: float = 0.0
    minutes: float | None = 20.0
    steps: int | None = None

    def __post_init__(self) -> None:
        playable(self.board)
        if not 0 <= checks.real("imitation", self.imitation) <= 1:
            raise ValueError(f"imitation is a share from 0 to 1, not {self.imitation}")
        # The checks also turn numpy's numbers into ones that JSON can hold.
        vars(self).update(
            seed=checks.seed(self.seed),
            simulations=simulation_count(self.simulations, least=1),
            imitation=float(self.imitation),
            minutes=None if self.minutes is None else checks.positive("minutes", self.minutes),
            steps=None if self.steps is None else checks.integer("steps", self.steps),
        )

    @property
    def board(self) -> Board:
        return Board(self.start, misere=self.misere)

    def changed(self, start: Board, budget: dict[str, Any], **others: Any) -> Run:
        """These settings with a caller's in their place. ``None`` keeps one."""
        given = {name: value for name, value in others.items() if value is not None}
        if any(limit is not None for limit in budget.values()):
            given |= budget
        return dataclasses.replace(self, start=start.fen(), misere=start.misere, **given)

    def continues(self, before: Run) -> bool:
        """Whether nothing but the budget differs."""
        return self == dataclasses.replace(before, minutes=self.minutes, steps=self.steps)

    def done(self, seconds: float, steps: float) -> float:
        """The share of the budget that is spent."""
        by_time = seconds / (60 * (self.minutes or math.inf))
        return min(1.0, max(by_time, steps / (self.steps or math.inf)))
