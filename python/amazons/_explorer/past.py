"""Undo and redo."""

from .studies import Studies


class Past:
    """Steps share all but a path of one tree, so every one is kept."""

    def __init__(self) -> None:
        self.done: list[Studies] = []
        self.undone: list[Studies] = []

    def keep(self, studies: Studies) -> None:
        """Before a change to them."""
        self.done.append(_settled(studies))
        self.undone.clear()

    def undo(self, studies: Studies) -> Studies:
        return _swapped(studies, self.done, self.undone)

    def redo(self, studies: Studies) -> Studies:
        return _swapped(studies, self.undone, self.done)


def _settled(studies: Studies) -> Studies:
    """Without a half-made turn."""
    return studies.showing(studies.study.at(studies.study.turn))


def _swapped(studies: Studies, source: list[Studies], sink: list[Studies]) -> Studies:
    if not source:
        return studies
    sink.append(_settled(studies))
    return source.pop()
