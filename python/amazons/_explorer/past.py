"""Undo and redo."""

from .study import Study


class Past:
    """Studies share all but a path of their trees, so every one is kept."""

    def __init__(self) -> None:
        self.done: list[Study] = []
        self.undone: list[Study] = []

    def keep(self, study: Study) -> None:
        """Before a change to it."""
        self.done.append(study.at(study.turn))
        self.undone.clear()

    def undo(self, study: Study) -> Study:
        return _swapped(study, self.done, self.undone)

    def redo(self, study: Study) -> Study:
        return _swapped(study, self.undone, self.done)


def _swapped(study: Study, source: list[Study], sink: list[Study]) -> Study:
    if not source:
        return study
    sink.append(study.at(study.turn))
    return source.pop()
