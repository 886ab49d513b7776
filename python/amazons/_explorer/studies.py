"""The games of one explorer, each with the work done on it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence

from .._records.book import Book
from .._values.game import Game
from .study import Study

replace = dataclasses.replace


@dataclasses.dataclass(frozen=True, eq=False)
class Studies:
    """Like a study it never changes, so one step of Undo restores all of it.

    Attributes:
        games: As they came. Only those that have been on show have a study.
        study: Of the game on show, whose place is `index`.
        others: Of the rest, by their places.
        scratch: The place of the position that was last set up beside several games.
    """

    games: tuple[Game, ...]
    study: Study
    book: Book | None
    index: int = 0
    others: Mapping[int, Study] = dataclasses.field(default_factory=dict)
    scratch: int | None = None

    @staticmethod
    def of(games: Sequence[Game], book: Book | None) -> Studies:
        """Without a book, several games are their own."""
        if book is None and len(games) > 1:
            book = Book(games)
        return Studies(tuple(games), Study.of(games[0]), book)

    def _opened(self, index: int) -> Study | None:
        return self.study if index == self.index else self.others.get(index)

    def main_line(self, index: int) -> Game:
        return study.main if (study := self._opened(index)) else self.games[index]

    def wholes(self) -> list[Game]:
        """A copy of each game, with its changes."""
        return [
            study.whole() if (study := self._opened(index)) else Game._of(game._whole())
            for index, game in enumerate(self.games)
        ]

    def showing(self, study: Study) -> Studies:
        return replace(self, study=study)

    def at(self, index: int) -> Studies:
        """With another game on show, as it was left."""
        if index == self.index or not 0 <= index < len(self.games):
            return self
        others = {**self.others, self.index: self.study.at(self.study.turn)}
        study = others.pop(index, None) or Study.of(self.games[index])
        return replace(self, study=study, index=index, others=others)

    def _added(self, game: Game) -> Studies:
        return replace(self, games=(*self.games, game)).at(len(self.games))

    def begun(self, game: Game) -> Studies:
        """With a new game on show. It replaces a lone one, and is added to several."""
        if len(self.games) == 1:
            return Studies((game,), Study.of(game), self.book)
        if self.index == self.scratch and self.study.is_blank:
            return self.showing(Study.of(game))
        return replace(self._added(game), scratch=len(self.games))

    def visited(self, game: Game, turn: int) -> Studies:
        """At that turn of a game from the book, which is added unless it is here already."""
        alike = (index for index, own in enumerate(self.games) if own == game)
        for index in sorted(alike, key=lambda index: self.games[index] is not game):
            if study := (there := self.at(index)).study.along(game, turn):
                return there.showing(study)
        there = self._added(game)
        return there.showing(there.study.at(turn))

    def changed(self, node: int, change: Callable[[Study], Study]) -> Studies:
        """With a change to the study that has a node. Words may arrive after it has been left."""
        if self.study.root.path_to(node):
            return self.showing(change(self.study))
        owners = {n: change(study) for n, study in self.others.items() if study.root.path_to(node)}
        return replace(self, others={**self.others, **owners})
