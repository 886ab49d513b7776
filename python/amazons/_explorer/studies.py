"""The games of one explorer, each with the work done on it."""

from __future__ import annotations

import collections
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
        owns_book: Whether the book is that of these games.
        scratch: The place of the position that was last set up beside several games.
    """

    games: tuple[Game, ...]
    study: Study
    book: Book | None
    index: int = 0
    others: Mapping[int, Study] = dataclasses.field(default_factory=dict)
    scratch: int | None = None
    owns_book: bool = False

    @staticmethod
    def of(games: Sequence[Game], book: Book | None, is_open: bool = False) -> Studies:
        """Without a book, one is built from several games."""
        owns_book = book is None and len(games) > 1
        book, study = Book(games) if owns_book else book, Study.of(games[0], is_open)
        return Studies(tuple(games), study, book, owns_book=owns_book)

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

    def replaced(self, game: Game) -> Studies:
        games = *self.games[: self.index], game, *self.games[self.index + 1 :]
        return replace(self, games=games, study=Study.of(game))

    def begun(self, game: Game, is_open: bool = False, replaces: bool = False) -> Studies:
        """With a new game on show. It replaces a blank one, or with `replaces` any lone one."""
        if len(self.games) == 1 and (replaces or self.study.is_blank):
            return Studies((game,), Study.of(game, is_open), self.book)
        is_spare = self.index == self.scratch and self.study.is_blank
        there = self.replaced(game) if is_spare else self._added(game)
        return replace(there, study=Study.of(game, is_open), scratch=there.index)

    def opened(self, games: Sequence[Game], earlier: Sequence[Game] = ()) -> Studies:
        """With the games of a file. Those that are here stay, unless no work would go with them.

        The games of an `earlier` reading of that file give way, and pass on their work.
        """
        studies, old = {**self.others, self.index: self.study}, {id(game) for game in earlier}
        touched = {n: study for n, study in studies.items() if study.is_touched}
        is_plain = len(self.games) == 1 and not (self.games[0].comments or self.games[0].variations)
        is_spare = not (touched or earlier) and (len(games) > 1 or is_plain)
        places = collections.defaultdict[object, collections.deque[int]](collections.deque)
        for n, game in enumerate(games if touched and earlier else ()):
            places[repr(game.start), game.moves].append(n)
        kept, passed = list[tuple[Game, Study | None]](), dict[int, Study]()
        for n, game in enumerate(() if is_spare else self.games):
            twins = (
                places.get((repr(game.start), game.moves)) if places and id(game) in old else None
            )
            if twins:
                twin = twins.popleft()
                passed |= {twin: touched[n].reread(games[twin])} if n in touched else {}
            elif n in touched or id(game) not in old:
                kept.append((game, studies.get(n)))
        listed = [*kept, *((game, passed.get(n)) for n, game in enumerate(games))]
        is_own = len(games) > 1 or self.owns_book
        fresh = Studies.of([game for game, _ in listed], None if is_own else self.book)
        work = {n: study for n, (_, study) in enumerate(listed) if study}
        return replace(fresh, study=work.pop(0, fresh.study), others=work).at(len(kept))

    def visited(self, game: Game, turn: int) -> Studies:
        """At that turn of a game from the book, which is added unless it is here already."""
        alike = (index for index, own in enumerate(self.games) if own == game)
        for index in sorted(alike, key=lambda index: self.games[index] is not game):
            if study := (there := self.at(index)).study.along(game, turn):
                return there.showing(study)
        there = self._added(game)
        return there.showing(there.study.at(turn))

    def has(self, node: int) -> bool:
        return any(study.root.path_to(node) for study in (self.study, *self.others.values()))

    def changed(self, node: int, change: Callable[[Study], Study]) -> Studies:
        """With a change to the study that has a node. Words may arrive after it has been left."""
        if self.study.root.path_to(node):
            return self.showing(change(self.study))
        owners = {n: change(study) for n, study in self.others.items() if study.root.path_to(node)}
        return replace(self, others={**self.others, **owners})
