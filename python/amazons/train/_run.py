"""The settings that every run has. A trainer adds its own in a subclass."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from .._support import checks
from .._values.board import Board, playable

_R = TypeVar("_R", bound="Run")
_BUDGET = {"minutes", "steps"}
# A resumed run may change these.
_OPEN = {*_BUDGET, "rate_every", "rate_games"}
# The kind of the setting `territory`.
PLANES = object


def setting(default: Any, least: float, most: float, meaning: str, kind: type | None = None) -> Any:
    """A field that is also an argument of its trainer, a flag, and a line of the reference.

    If the default is ``None``, `meaning` says what that stands for.
    """
    about = {"kind": kind or type(default), "limits": (least, most), "meaning": meaning}
    return dataclasses.field(default=default, metadata=about)


def choice(*options: str, meaning: str) -> Any:
    """The first is the default."""
    about = {"kind": str, "limits": options, "meaning": meaning}
    return dataclasses.field(default=options[0], metadata=about)


def minutes(default: float) -> Any:
    return setting(default, 0, math.inf, "Stop after this long, not counting ratings")


def steps(step: str) -> Any:
    meaning = f"Stop after this many, whichever comes first. A step is {step}"
    return setting(None, 1, 2**63 - 1, meaning, int)


@dataclasses.dataclass(frozen=True)
class Run:
    """What ``settings.json`` holds, with the defaults of a new run."""

    start: str = Board("6x6").fen()
    # The starts of any other setups. Only the first is rated.
    others: Sequence[str] = ()
    misere: bool = False
    minutes: float | None = minutes(2.0)
    steps: int | None = steps("one action")
    seed: int = setting(
        0, 0, 2**64 - 1, "With `steps` alone, a run on a CPU repeats on the same machine"
    )
    rate_every: int | None = setting(
        None,
        1,
        2**63 - 1,
        "Rate after each multiple of this many steps, whatever it costs. By default ratings take "
        "about a tenth of the time. The first row and the last are always rated",
        int,
    )
    rate_games: int | None = setting(
        None, 2, 10**6, "For each rating. By default they are 100, and 200 for the last", int
    )

    def __post_init__(self) -> None:
        vars(self)["others"] = tuple(self.others)
        for board in self.setups:
            playable(board)
        if self.minutes is not None:
            checks.positive("minutes", self.minutes)
        # The checks also turn numpy's numbers into ones that JSON can hold.
        for field in self.settings():
            if (value := vars(self)[field.name]) is not None:
                kind, limits = field.metadata["kind"], field.metadata["limits"]
                vars(self)[field.name] = _checked(field.name, value, kind, limits)

    @classmethod
    def settings(cls) -> list[dataclasses.Field[Any]]:
        return [field for field in dataclasses.fields(cls) if field.metadata]

    @property
    def board(self) -> Board:
        return Board(self.start, misere=self.misere)

    @property
    def setups(self) -> list[Board]:
        return [Board(start, misere=self.misere) for start in (self.start, *self.others)]

    @classmethod
    def asked(
        cls: type[_R], setup: Any, given: Mapping[str, Any], before: dict[str, Any] | None
    ) -> _R:
        """What is not `given` is as `before`, if a run is resumed, or else the default."""
        try:
            usual = cls(**before or {})
        except (TypeError, ValueError) as error:
            raise ValueError(f"the run's settings.json is damaged: {error}") from None
        variant = {name: given.get(name) for name in ("misere", "teams", "first")}
        start, *more = _starts(usual.setups if setup is None else setup, variant)
        names = [field.name for field in cls.settings()]
        changes = {name: given[name] for name in names if given.get(name) is not None}
        if changes.keys() & _BUDGET:
            changes = dict.fromkeys(_BUDGET) | changes
        changes |= {"start": start.fen(), "others": [board.fen() for board in more]}
        run = dataclasses.replace(usual, misere=start.misere, **changes)
        changed = [name for name, value in vars(run).items() if value != vars(usual)[name]]
        if before and (others := [name for name in changed if name not in _OPEN]):
            name = "list of setups" if others[0] == "others" else others[0]
            raise ValueError(
                f"the folder holds another run, with a different {name}: "
                "to resume it, change only minutes or steps"
            )
        return run

    def done(self, seconds: float, steps: float) -> float:
        """The share of the budget that is spent."""
        by_time = seconds / (60 * (self.minutes or math.inf))
        return min(1.0, max(by_time, steps / (self.steps or math.inf)))


def _starts(setups: Any, variant: dict[str, Any]) -> list[Board]:
    if not (listed := setups if isinstance(setups, (list, tuple)) else [setups]):
        raise ValueError("setup is an empty list")
    first, *others = (Board(setup, **variant) for setup in listed)
    for other in others:
        if (other.misere, other.teams) != (first.misere, first.teams):
            raise ValueError(
                f"the setups must be of one variant, and {first!r} and {other!r} are not"
            )
    return [first, *others]


def _checked(name: str, value: Any, kind: type, limits: tuple[Any, Any]) -> Any:
    if kind is tuple:
        sizes = value if isinstance(value, (list, tuple)) else [value]
        return tuple(checks.integer(name, size, *limits) for size in sizes)
    if kind is PLANES:
        return checks.territory(value)
    if kind is bool:
        return checks.flag(name, value)
    if kind is str:
        return checks.choice(name, value, limits)
    return (checks.integer if kind is int else checks.between)(name, value, *limits)
