"""What keeps pickles readable from one release to the next."""

from collections.abc import Callable
from typing import Any, TypeVar

from .formats import Format

T = TypeVar("T", bound=type)

PICKLE = Format("pickle", 1)


def exported(module: str) -> Callable[[T], T]:
    """Give a class its public module, so that pickles do not depend on the file that holds it."""

    def rename(cls: T) -> T:
        cls.__module__ = module
        return cls

    return rename


class Result:
    """A base for the frozen dataclasses that calls return, which gives their pickles a version."""

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(fields=vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        vars(self).update(state["fields"])
