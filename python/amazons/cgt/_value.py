"""A combinatorial game value, and its thermograph."""

from __future__ import annotations

import dataclasses
import numbers
from fractions import Fraction
from typing import Any

from .. import _core
from .._pictures.html import image
from .._pictures.thermograph import thermograph
from .._support import checks
from .._support.pickles import PICKLE, Result, exported
from .._support.stopping import watching
from .._values.color import Color
from .._values.territory import exact

# In characters. `str` is for reading back, and the others for reading.
_LONGEST_STR, _LONGEST_REPR, _LONGEST_LATEX = 100_000, 400, 800

Wall = tuple[tuple[Fraction, Fraction], ...]


@dataclasses.dataclass(frozen=True)
class Thermograph(Result):
    """How the stops close in as each move is taxed more.

    Attributes:
        left, right: Each wall's corners as ``(stop, tax)``, from a tax of 0 up to the mast.
    """

    left: Wall
    right: Wall

    def _repr_svg_(self) -> str:
        return thermograph(self.left, self.right)

    def _repr_html_(self) -> str:
        return str(image(self._repr_svg_(), "A thermograph"))


@exported("amazons.cgt")
class Value:
    """A game in canonical form. It is positive if White wins whoever starts.

    Values add, subtract and compare with each other, with integers and with dyadic `Fraction`s.
    The order is partial: see `confused_with`. ``str`` gives text that reads back, unless it would
    pass 100,000 characters: it is then shortened, and says so.

    Args:
        x: An integer, a dyadic `Fraction`, a value, or text such as ``"{2|1*}"``.
    """

    __slots__ = ("_form",)
    _form: _core.Value

    def __init__(self, x: int | Fraction | str | Value) -> None:
        if isinstance(x, Value):
            self._form = x._form
            return
        if _is_number(x):
            top, bottom = int(x.numerator), int(x.denominator)  # type: ignore[union-attr]
            # Far past the limit, a number is too long to be written down.
            x = f"{top}/{bottom}" if max(abs(top), bottom).bit_length() < 64 else "9" * 20
            about = "this number"
        elif isinstance(x, str):
            about = repr(x if len(x) < 40 else f"{x[:30]}...")
        else:
            raise checks.wrong_type("x", "an integer, a Fraction or text", x)
        try:
            with watching("reading") as poll:
                self._form = _core.Value.parse(x, poll)
        except ValueError as error:
            raise ValueError(f"{about} is not a value: {error}") from None

    @staticmethod
    def _of(form: _core.Value) -> Value:
        value = Value.__new__(Value)
        value._form = form
        return value

    @property
    def left(self) -> tuple[Value, ...]:
        """White's canonical options."""
        return tuple(map(Value._of, self._form.options(Color.WHITE)))

    @property
    def right(self) -> tuple[Value, ...]:
        """Black's canonical options."""
        return tuple(map(Value._of, self._form.options(Color.BLACK)))

    @property
    def is_number(self) -> bool:
        """Whether it is a number, in which neither side wants to move."""
        return self._form.number() is not None

    @property
    def left_stop(self) -> Fraction:
        """The number that play reaches if White starts."""
        return exact(self._form.stop(Color.WHITE))

    @property
    def right_stop(self) -> Fraction:
        """The number that play reaches if Black starts."""
        return exact(self._form.stop(Color.BLACK))

    @property
    def mean(self) -> Fraction:
        """What each of many copies is worth."""
        return exact(self._form.thermograph()[0])

    @property
    def temperature(self) -> Fraction:
        """How urgent a move is. A number ``m / 2**k`` in lowest terms has ``-1 / 2**k``."""
        return exact(self._form.thermograph()[1])

    def thermograph(self) -> Thermograph:
        """Its two walls, ``left`` and ``right``, as corners ``(stop, tax)``. It displays itself."""
        walls = self._form.thermograph()[2]
        return Thermograph(*(tuple((exact(stop), exact(tax)) for tax, stop in w) for w in walls))

    def confused_with(self, other: Value | int | Fraction) -> bool:
        """Whether it is neither at most nor at least `other`. With 0: whoever starts wins."""
        return not (self <= other or self >= other)

    def __add__(self, other: Value | int | Fraction) -> Value:
        if not _mixes(other):
            return NotImplemented
        with watching("adding") as poll:
            return Value._of(self._form.add(Value(other)._form, poll))

    __radd__ = __add__

    def __neg__(self) -> Value:
        return Value._of(self._form.negate())

    def __sub__(self, other: Value | int | Fraction) -> Value:
        return self + -Value(other) if _mixes(other) else NotImplemented

    def __rsub__(self, other: int | Fraction) -> Value:
        return -self + other if _mixes(other) else NotImplemented

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Value):
            return self._form == other._form
        return self.is_number and bool(self.mean == other) if _mixes(other) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.mean if self.is_number else self._form)

    def __le__(self, other: Value | int | Fraction) -> bool:
        if not _mixes(other):
            return NotImplemented
        with watching("comparing") as poll:
            return self._form.at_most(Value(other)._form, poll)

    def __ge__(self, other: Value | int | Fraction) -> bool:
        return Value(other) <= self if _mixes(other) else NotImplemented

    def __lt__(self, other: Value | int | Fraction) -> bool:
        return self != other and self <= other if _mixes(other) else NotImplemented

    def __gt__(self, other: Value | int | Fraction) -> bool:
        return self != other and self >= other if _mixes(other) else NotImplemented

    def _text(self, limit: int) -> str:
        text, whole = self._form.text(False, limit)
        return text if whole else f"{text} (shortened)"

    def __str__(self) -> str:
        return self._text(_LONGEST_STR)

    def __repr__(self) -> str:
        text, whole = self._form.text(False, _LONGEST_REPR)
        return f"Value({text!r})" if whole else f"<Value {text} (shortened)>"

    def _repr_latex_(self) -> str:
        text, whole = self._form.text(True, _LONGEST_LATEX)
        return f"${text}$" if whole else rf"${text}\quad\text{{(shortened)}}$"

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(forms=self._form.save())

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        with watching("reading") as poll:
            self._form = _core.Value.load(state["forms"], poll)


def _is_number(x: object) -> bool:
    return isinstance(x, numbers.Rational) and not isinstance(x, bool)


def _mixes(x: object) -> bool:
    return isinstance(x, Value) or _is_number(x)
