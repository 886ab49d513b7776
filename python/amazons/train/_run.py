"""The settings that every run has. A trainer adds its own in a subclass."""

import dataclasses
import math
from typing import Any, TypeVar

from .._support import checks
from .._values.board import Board, playable
from ._folder import Folder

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
        for field in self.hyperparameters():
            if (value := vars(self)[field.name]) is not None:
                kind, limits = field.metadata["kind"], field.metadata["limits"]
                vars(self)[field.name] = _checked(field.name, value, kind, limits)

    @classmethod
    def hyperparameters(cls) -> list[dataclasses.Field[Any]]:
        return [field for field in dataclasses.fields(cls) if field.metadata]

    @property
    def board(self) -> Board:
        return Board(self.start, misere=self.misere)

    @classmethod
    def asked(cls: type[_R], arguments: dict[str, Any], folder: Folder | None) -> _R:
        """From a trainer's arguments. ``None`` keeps the resumed run's, or else the default."""
        before = folder.settings if folder else None
        try:
            usual = cls(**before or {})
        except (TypeError, ValueError) as error:
            raise ValueError(f"the run's settings.json is damaged: {error}") from None
        setup, names = (
            arguments["setup"],
            ["seed", *_BUDGET, *(f.name for f in cls.hyperparameters())],
        )
        variant = {name: arguments[name] for name in ("misere", "teams", "first")}
        start = Board(usual.board if setup is None else setup, **variant)
        given = {name: arguments[name] for name in names if arguments[name] is not None}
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


def _checked(name: str, value: Any, kind: type, limits: tuple[Any, Any]) -> Any:
    if kind is tuple:
        sizes = value if isinstance(value, (list, tuple)) else [value]
        return tuple(checks.integer(name, size, *limits) for size in sizes)
    if kind is bool:
        return checks.flag(name, value)
    return (checks.integer if kind is int else checks.between)(name, value, *limits)
