"""The settings that every run has. A trainer adds its own in a subclass."""

import dataclasses
import math
from typing import Any, TypeVar

from .._support import checks
from .._values.board import Board, playable

_R = TypeVar("_R", bound="Run")
_BUDGET = {"minutes", "steps"}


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

    @classmethod
    def asked(
        cls: type[_R],
        setup: Board | str | None,
        variant: dict[str, Any],
        before: dict[str, Any] | None = None,
        **settings: Any,
    ) -> _R:
        """A caller's settings. ``None`` keeps that of the run `before`, or else the default."""
        usual = cls(**before or {})
        start = Board(usual.board if setup is None else setup, **variant)
        given = {name: value for name, value in settings.items() if value is not None}
        if given.keys() & _BUDGET:
            given = dict.fromkeys(_BUDGET) | given
        run = dataclasses.replace(usual, start=start.fen(), misere=start.misere, **given)
        changed = [name for name, value in vars(run).items() if value != vars(usual)[name]]
        if before and (others := [name for name in changed if name not in _BUDGET]):
            raise ValueError(
                f"the folder holds another run, with a different {others[0]}: "
                "to resume it, change only minutes or steps"
            )
        return run

    def done(self, seconds: float, steps: float) -> float:
        """The share of the budget that is spent."""
        by_time = seconds / (60 * (self.minutes or math.inf))
        return min(1.0, max(by_time, steps / (self.steps or math.inf)))
