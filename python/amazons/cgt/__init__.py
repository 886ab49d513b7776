"""Combinatorial game values: what a region is worth, and how urgent it is."""

from ._regions import value, values
from ._value import Value

__all__ = ["Value", "value", "values"]
