"""Undo and redo."""

from collections.abc import Callable
from typing import NamedTuple

from .studies import Studies


class Step(NamedTuple):
    """`is_turn` says whether what followed was the person's turn against an agent."""

    studies: Studies
    is_turn: bool = False


class Past:
    """Steps share all but a path of one tree, so every one is kept."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def keep(self, studies: Studies, is_turn: bool = False) -> None:
        """Before a change to them."""
        self.done.append(Step(_settled(studies), is_turn))
        self.undone.clear()

    def undo(self, studies: Studies) -> Studies:
        return _swapped(studies, self.done, self.undone)

    def redo(self, studies: Studies) -> Studies:
        return _swapped(studies, self.undone, self.done)

    def amend(self, since: int, change: Callable[[Studies], Studies]) -> None:
        """Make it as if a change had come before all but the first `since` steps."""
        for steps, first in (self.done, since), (self.undone, 0):
            steps[first:] = [Step(change(studies), is_turn) for studies, is_turn in steps[first:]]


def _settled(studies: Studies) -> Studies:
    """Without a half-made turn."""
    return studies.showing(studies.study.at(studies.study.turn))


def _swapped(studies: Studies, source: list[Step], sink: list[Step]) -> Studies:
    if not source:
        return studies
    sink.append(Step(_settled(studies), source[-1].is_turn))
    return source.pop().studies
