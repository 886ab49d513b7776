"""A search on another thread, whose results can be read as they improve."""

from __future__ import annotations

import threading
from collections.abc import Iterator

from .._models.searching import Search
from .._support.stopping import check_stop
from .._values.board import Board
from .results import Analysis, as_analysis

# Seconds between two looks at a search. The first comes soon, for a person who waits.
_FIRST_WAIT, _WAIT = 0.03, 0.1


class Thinking:
    """Runs a search on another thread, until it ends or the `with` block does."""

    def __init__(self, board: Board, search: Search) -> None:
        self._board, self._search, self.stop = board.copy(), search, search.stop
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, name="amazons search", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        try:
            self._search.run(check_stop)
        except BaseException as error:
            self._error = error

    def __enter__(self) -> Thinking:
        return self

    def __exit__(self, *_: object) -> None:
        # In a forked child, Python knows that the thread is not there.
        self.stop()
        self._thread.join()

    def improving(self) -> Iterator[Analysis]:
        """What is known, now and then, and at the end. The search's error is raised here."""
        wait, running = _FIRST_WAIT, True
        while running:
            self._thread.join(wait)
            wait, running = _WAIT, self._thread.is_alive()
            check_stop()
            if self._error:
                raise self._error
            if (analysis := as_analysis(self._board, self._search.found())).lines:
                yield analysis
