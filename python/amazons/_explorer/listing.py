"""The menu of games, and the search in it."""

import bisect
from collections.abc import Sequence

from .._records.book_entry import counted
from .._values.game import Game
from .studies import Studies

# A browser is slow to open a longer menu.
_MOST_LISTED = 1000
_LETTERS_OF_A_NAME = 30


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"


def players(game: Game) -> str:
    names = (game.headers.get(side) or side.title() for side in ("white", "black"))
    return " against ".join(shortened(name, _LETTERS_OF_A_NAME) for name in names)


def _label(studies: Studies, index: int) -> str:
    game = studies.main_line(index)
    return f"{index + 1}. {players(game)}: {game._result()}"


class Listing:
    """The games that fit a query. It looks at them again only when another is on show.

    Attributes:
        found: Their places.
        listed: Those in the menu, which always has the game on show.
    """

    def __init__(self, studies: Studies, query: str = "") -> None:
        self._studies, self.query = studies, query
        self.found: Sequence[int] = range(len(studies.games))
        if words := query.casefold().split():
            self.found = [n for n in self.found if _fits(studies.main_line(n), n + 1, words)]
        middle = bisect.bisect(self.found, studies.index)
        first = max(min(middle - _MOST_LISTED // 2, len(self.found) - _MOST_LISTED), 0)
        self.listed = sorted({*self.found[first : first + _MOST_LISTED], studies.index})
        self._labels = {index: _label(studies, index) for index in self.listed}

    def of(self, studies: Studies) -> "Listing":
        """The same search, as the games now are."""
        if studies.others is not self._studies.others:
            return Listing(studies, self.query)
        self._labels[studies.index] = _label(studies, studies.index)
        return self

    @property
    def labels(self) -> list[str]:
        return list(self._labels.values())

    @property
    def summary(self) -> str:
        games = counted(len(self._studies.games), "game")
        return f"{len(self.found):,} of {games}" if self.query.strip() else games

    def neighbour(self, way: int) -> int | None:
        """The next game that fits, forwards or backwards."""
        index = self._studies.index
        place = (
            bisect.bisect(self.found, index)
            if way > 0
            else bisect.bisect_left(self.found, index) - 1
        )
        return self.found[place] if 0 <= place < len(self.found) else None


def _fits(game: Game, number: int, words: list[str]) -> bool:
    names = f"{game.headers.get('white', '')} {game.headers.get('black', '')}".casefold()
    return words == [str(number)] or all(word in names for word in words)
