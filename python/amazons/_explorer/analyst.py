"""The engine in the background: the best lines of one position, and the scores of a game."""

import time

from .._analysis.engine import Analysis, Thinking, analyse
from .._analysis.evaluators import Weights
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.color import Color
from .._values.game import Game
from .jobs import Changing, Job

_LINES = 3
_NODES = 500_000
_GRAPH_NODES = 10_000
_SECONDS_BETWEEN_GRAPHS = 0.25


class Analyst:
    """Works on what it was last asked.

    Attributes:
        analysis: Of that board, once there is one.
        scores: White's, for each position of that game. ``None`` is not known yet.
    """

    def __init__(self, changing: Changing, weights: Weights) -> None:
        self.analysis: Analysis | None = None
        self._changing, self._weights = changing, weights
        self._board: Board | None = None
        self._game: Game | None = None
        self._positions: dict[str, Board] = {}
        self._known: dict[str, float] = {}
        self._job: Job | None = None

    @property
    def scores(self) -> list[float | None]:
        return list(map(self._known.get, self._positions))

    def ask(self, board: Board | None, game: Game | None) -> None:
        """Drop any other work. ``None`` wants no lines, or no scores."""
        if board == self._board and game is self._game:
            return
        if self._job:
            self._job.stop()
        if board != self._board:
            self._board, self.analysis = board, None
        if game is not self._game:
            boards = map(game.board, range(len(game.moves) + 1)) if game else ()
            self._game, self._positions = game, {repr(one): one for one in boards}
        unknown = {key: one for key, one in self._positions.items() if key not in self._known}
        self._job = Job(lambda: self._work(board, unknown)) if board or unknown else None

    def _work(self, board: Board | None, unknown: dict[str, Board]) -> None:
        if board:
            with Thinking(board, self._weights, (_NODES, None), _LINES) as search:
                for analysis in search.improving():
                    with self._changing():
                        self.analysis = analysis
        found, shown = {}, time.monotonic()
        for count, (key, position) in enumerate(unknown.items(), 1):
            check_stop()
            found[key] = _score(position, self._weights)
            if count == len(unknown) or time.monotonic() - shown > _SECONDS_BETWEEN_GRAPHS:
                with self._changing():
                    self._known.update(found)
                shown = time.monotonic()


def _score(board: Board, weights: Weights) -> float:
    if board.is_over:
        return 1.0 if board.winner is Color.WHITE else -1.0
    return analyse(board, nodes=_GRAPH_NODES, evaluation=weights).score
