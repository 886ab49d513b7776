"""The engine in the background: a position's best lines, a game's scores, and its review."""

import contextlib
import time
from collections.abc import Callable

from .._analysis.results import Analysis
from .._analysis.review import Verdict, best_line, judge
from .._analysis.thinking import Thinking
from .._models.engines import open_engine
from .._models.model import Model
from .._models.searching import Limits, Query
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.game import Game, score_in
from .jobs import Changing, Job

_LINES = 3
_NODES = 500_000
_GRAPH_NODES = 10_000
_SECONDS_BETWEEN_GRAPHS = 0.25


class Analyst:
    """Works on what it was last asked.

    Attributes:
        analysis: Of that board, once there is one.
        scores: White's, for each position of that game, and a review's where it left one.
            ``None`` is not known yet.
        is_thinking: Whether more of those are to come.
        reviewing: How far a review has come, in turns.
    """

    def __init__(self, changing: Changing, model: Model) -> None:
        self.analysis: Analysis | None = None
        self.is_thinking = False
        self.reviewing: tuple[int, int] | None = None
        self._changing, self._model = changing, model
        self._board: Board | None = None
        self._game: Game | None = None
        self._positions: dict[str, Board] = {}
        self._known: dict[str, float] = {}
        self._reviewed: dict[int, float] = {}
        self._job: Job | None = None
        self._review: Job | None = None

    @property
    def scores(self) -> list[float | None]:
        return [
            self._reviewed.get(n, self._known.get(key)) for n, key in enumerate(self._positions)
        ]

    def ask(self, board: Board | None, game: Game | None) -> None:
        """Drop any other lines and scores. ``None`` wants no lines, or no scores."""
        kept = ((n, score_in(one)) for n, one in (game._properties if game else {}).items())
        reviewed = {turn: score for turn, score in kept if score is not None}
        is_undone, self._reviewed = not self._reviewed.keys() <= reviewed.keys(), reviewed
        if board == self._board and game == self._game and not is_undone:
            return
        if self._job:
            self._job.stop()
        if board != self._board:
            self._board, self.analysis = board, None
        if game != self._game:
            boards = map(game.board, range(len(game.moves) + 1)) if game else ()
            self._game, self._positions = game, {repr(one): one for one in boards}
        scored = zip(self._positions.items(), self.scores, strict=True)
        unknown = dict(position for position, score in scored if score is None)
        self.is_thinking = bool(board or unknown)
        self._job = Job(lambda: self._work(board, unknown)) if self.is_thinking else None

    def review(self, game: Game, note: Callable[[Verdict], None]) -> None:
        """Judge each move, and `note` each verdict as it comes."""
        self.stop_review()
        self.reviewing, self._review = (0, len(game.moves)), Job(lambda: self._judge(game, note))

    def stop_review(self) -> None:
        if self._review:
            self._review.stop()
        self.reviewing = self._review = None

    def _work(self, board: Board | None, unknown: dict[str, Board]) -> None:
        model = self._model
        if board:
            query = Query(Limits(model.nodes_costing(_NODES)), _LINES)
            with Thinking(
                board, open_engine(model, model.concurrency).search(board, query)
            ) as search:
                for analysis in search.improving():
                    with self._changing():
                        self.analysis = analysis
        shown = time.monotonic()
        for key, position in unknown.items():
            check_stop()
            limits = Limits(model.nodes_costing(_GRAPH_NODES))
            self._known[key] = best_line(position, limits, model).score
            if time.monotonic() - shown > _SECONDS_BETWEEN_GRAPHS:
                with self._changing():
                    shown = time.monotonic()
        with self._changing():
            self.is_thinking = False

    def _judge(self, game: Game, note: Callable[[Verdict], None]) -> None:
        with contextlib.closing(
            judge(game, Limits(), self._model, self._model.concurrency)
        ) as verdicts:
            for verdict in verdicts:
                with self._changing():
                    self.reviewing = verdict.turn, len(game.moves)
                    note(verdict)
        with self._changing():
            self.reviewing = None
