"""The two sides."""

import enum

from .._support import checks
from .._support.pickles import exported


@exported("amazons")
class Color(enum.IntEnum):
    """A side. The values are those of ``info["player"]`` and ``info["winner"]``."""

    WHITE = 0
    BLACK = 1

    @property
    def other(self) -> "Color":
        """The opposing side."""
        return Color(1 - self)

    def __bool__(self) -> bool:
        # Otherwise `if board.winner:` would miss White's wins.
        return True

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"Color.{self.name}"


def as_color(name: str, value: Color | str) -> Color:
    if isinstance(value, Color):
        return value
    return Color[checks.choice(name, value, ("white", "black")).upper()]


def optional_color(value: int | None) -> Color | None:
    return None if value is None else Color(value)
