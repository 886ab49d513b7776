"""What keeps pickles readable from one release to the next."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T", bound=type)

PICKLE_VERSION = 1


def exported(module: str) -> Callable[[T], T]:
    """Give a class its public module, so that pickles do not depend on the file that holds it."""

    def rename(cls: T) -> T:
        cls.__module__ = module
        return cls

    return rename


def versioned(**state: Any) -> dict[str, Any]:
    return {"version": PICKLE_VERSION, **state}


def check_version(state: dict[str, Any]) -> None:
    if state["version"] > PICKLE_VERSION:
        raise ValueError(
            f"this pickle has version {state['version']}, and this release reads up to "
            f"{PICKLE_VERSION}: upgrade amazons"
        )


class Result:
    """A base for the frozen dataclasses that calls return, which gives their pickles a version."""

    def __getstate__(self) -> dict[str, Any]:
        return versioned(fields=vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        vars(self).update(state["fields"])
