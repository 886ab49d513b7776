"""Many games: opening a file, choosing among its games, and following the book."""

import abc
from collections.abc import Callable

from .listing import Listing
from .playing import Playing
from .studies import Studies
from .uploads import ENCODINGS, Upload


class Browsing(Playing):
    """The part of the controller that changes which game is on show."""

    mode: str
    upload: Upload | None = None
    _listing: Listing | None = None

    @abc.abstractmethod
    def _replace(self, change: Callable[[Studies], Studies]) -> None: ...

    @property
    def listing(self) -> Listing:
        self._listing = self._listing.of(self.studies) if self._listing else Listing(self.studies)
        return self._listing

    def on_open(self, name: str, content: bytes) -> None:
        self.upload = None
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
            book = self.studies.book if len(upload.games) == 1 else None
            studies = Studies.of(upload.games, book)
            self._replace(lambda _: studies)
            self._listing = None
            is_open = upload.choices or upload.answers.get("encoding") or upload.is_guessed
            self.mode = "file" if is_open else "explore"

    def on_search(self, query: str) -> None:
        self._listing = Listing(self.studies, query)

    def on_game(self, index: str) -> None:
        self._replace(lambda studies: studies.at(int(index)))

    def on_neighbour(self, way: str) -> None:
        if (index := self.listing.neighbour(int(way))) is not None:
            self.on_game(str(index))

    def on_found(self, _: str) -> None:
        """The next game that fits the search, and after the last the first."""
        if not (found := self.listing.found):
            raise ValueError("no game has such a player or number")
        index = self.listing.neighbour(1)
        self.on_game(str(found[0] if index is None else index))

    def on_visit(self, place_and_turn: str) -> None:
        """A game of the book, in the position that it shares with the one on show."""
        place, turn = map(int, place_and_turn.split())
        if (book := self.studies.book) is not None and place < len(book):
            self._replace(lambda studies: studies.visited(book._games[place], turn))
