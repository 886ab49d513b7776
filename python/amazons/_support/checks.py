"""Checks on arguments, with errors that name the argument."""

import math
import numbers
import operator
import secrets
from collections.abc import Collection
from typing import Any, Literal, TypeAlias

import numpy as np

#: Which planes follow those of the pieces.
Territory: TypeAlias = bool | Literal["lookahead"]

_LARGEST = 2**63 - 1


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def integer(name: str, value: Any, least: int = 1, most: int = _LARGEST) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise wrong_type(name, "an integer", value)
    number = operator.index(value)
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    if number > most:
        raise ValueError(f"{name} must be at most {most}, not {number}")
    return number


def real(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {number}")
    return number


def positive(name: str, value: Any, most: float = math.inf) -> float:
    number = real(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be positive, not {value}")
    if number > most:
        raise ValueError(f"{name} must be at most {most:g}, not {value}")
    return number


def between(name: str, value: Any, least: float, most: float) -> float:
    if not least <= (number := real(name, value)) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return number


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    listed = " or ".join(map(repr, options))
    if not isinstance(value, str):
        raise wrong_type(name, listed, value)
    if value not in options:
        raise ValueError(f"{name} must be {listed}, not {value!r}")
    return value


def seed(value: Any) -> int:
    """A 64-bit seed, from the system's entropy if none is given."""
    return secrets.randbits(64) if value is None else integer("seed", value, 0, 2**64 - 1)


def threads(value: Any, name: str = "threads") -> int:
    return integer(name, value, most=1024)


def cells(dtype: Any, packed: Any) -> np.dtype[Any]:
    """The type of an observation's cells."""
    checked: np.dtype[Any] = np.dtype(dtype)
    if checked not in (np.uint8, np.float32):
        raise ValueError(f"dtype must be uint8 or float32, not {checked}")
    if flag("packed", packed) and checked != np.uint8:
        raise ValueError("packed observations are uint8: leave out dtype=")
    return checked


def territory(value: Any) -> Territory:
    if isinstance(value, str) and value == "lookahead":
        return "lookahead"
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"territory must be True, False or 'lookahead', not {value!r:.40}")
    return bool(value)
