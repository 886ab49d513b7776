"""The menu of games, and the search in it."""

import bisect
import re
import unicodedata
from collections.abc import Sequence

from .._records.book_entry import counted
from .._records.page import label
from .._values.game import Game
from .studies import Studies

# A browser is slow to open a longer menu.
_MOST_LISTED = 1000


class Listing:
    """The games that fit a query. It looks at them again only when another is on show.

    Attributes:
        found: Their places.
        numbered: The place of the game whose number the query is, if there is one.
    """

    def __init__(self, studies: Studies, query: str = "") -> None:
        self._studies, self.query = studies, query
        self.found: Sequence[int] = range(len(studies.games))
        digits = re.fullmatch(r"#?([0-9]{1,9})", re.sub(r"[\s,.]", "", query))
        self.numbered = int(digits[1]) - 1 if digits and int(digits[1]) - 1 in self.found else None
        if words := _plain(query).split():
            fitting = (n for n in self.found if _fits(studies.main_line(n), words))
            self.found = sorted({*fitting, *([] if self.numbered is None else [self.numbered])})
        middle = bisect.bisect(self.found, studies.index)
        first = max(min(middle - _MOST_LISTED // 2, len(self.found) - _MOST_LISTED), 0)
        listed = self.found[first : first + _MOST_LISTED]
        self._labels = {index: label(index, studies.main_line(index)) for index in listed}

    def of(self, studies: Studies) -> "Listing":
        """The same search, as the games now are."""
        if studies.others is not self._studies.others:
            return Listing(studies, self.query)
        if studies.index in self._labels:
            self._labels[studies.index] = label(studies.index, studies.study.main)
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


def _plain(text: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _fits(game: Game, words: list[str]) -> bool:
    names = _plain(f"{game.headers.get('white', '')} {game.headers.get('black', '')}")
    return all(word in names for word in words)
