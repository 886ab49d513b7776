"""Many games: opening a file, choosing among its games, and following the book."""

import abc
from collections.abc import Callable, Sequence

from .._values.board import Board
from .._values.game import Game
from .listing import Listing
from .playing import Playing
from .studies import Studies
from .uploads import ENCODINGS, Upload


class Browsing(Playing):
    """The part of the controller that changes which game is on show."""

    mode: str
    upload: Upload | None = None
    _listing: Listing | None = None
    # The games of the last reading of that upload that gave any.
    _opened: Sequence[Game] = ()
    # The position for which more of the book's games were asked, and how many times.
    _more: tuple[Board | None, int] = None, 0

    @abc.abstractmethod
    def _replace(self, change: Callable[[Studies], Studies]) -> None: ...

    @property
    def listing(self) -> Listing:
        self._listing = self._listing.of(self.studies) if self._listing else Listing(self.studies)
        return self._listing

    def on_open(self, name: str, content: bytes) -> None:
        self.upload, self._opened = None, []
        self._take(Upload.of(name, content, self.study.board))

    def on_choice(self, label: str) -> None:
        if self.upload and label in self.upload.choices:
            self._take(self.upload.answered(self.upload.choices[label], self.study.board))

    def on_encoding(self, index: str) -> None:
        if self.upload:
            encoding = list(ENCODINGS.values())[int(index)]
            self._take(self.upload.answered({"encoding": encoding}, self.study.board))

    def _take(self, upload: Upload) -> None:
        """The File tab stays for as long as there is something to say or to choose."""
        self.upload, self.notice = upload, upload.notice
        if upload.games:
            self._replace(lambda studies: studies.opened(upload.games, self._opened))
            self._listing, self._opened = None, upload.games
            is_open = upload.choices or upload.answers.get("encoding") or upload.is_guessed
            is_open = is_open or upload.details
            self.mode = "file" if is_open else "explore"

    def on_search(self, query: str) -> None:
        self._listing = Listing(self.studies, query)

    def on_game(self, index: str) -> None:
        self._replace(lambda studies: studies.at(int(index)))

    def on_neighbour(self, way: str) -> None:
        if (index := self.listing.neighbour(int(way))) is not None:
            self.on_game(str(index))

    def on_found(self, _: str) -> None:
        """The game with that number, or else the next that fits, and after the last the first."""
        if not (found := self.listing.found):
            raise ValueError("no game has such a player or number")
        index = self.listing.numbered
        index = self.listing.neighbour(1) if index is None else index
        self.on_game(str(found[0] if index is None else index))

    @property
    def more(self) -> int:
        """How often more of the book's games were asked for, in the position on show."""
        board, times = self._more
        return times if board == self.study.board else 0

    def on_more(self, _: str) -> None:
        self._more = self.study.board, self.more + 1

    def on_visit(self, place_and_turn: str) -> None:
        """A game of the book, in the position that it shares with the one on show."""
        place, turn = map(int, place_and_turn.split())
        if (book := self.studies.book) is not None and place < len(book):
            self._replace(lambda studies: studies.visited(book._games[place], turn))
