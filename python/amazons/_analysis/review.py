"""Judging each move of a game."""

import contextlib
import dataclasses
import itertools
import math
import re
from collections.abc import Generator, Iterator
from typing import Any

from .. import _core
from .._models.model import Model, ModelLike, as_model
from .._models.searching import Limits
from .._pictures import html
from .._pictures.scores import scores
from .._support import checks, terminal
from .._support.pickles import Result
from .._support.stopping import awaited, executor
from .._values.board import Board
from .._values.color import Color
from .._values.game import SCORE, Game, Properties
from .engine import Line, analyse, solve

_NODES = 60_000
# What the solver gets for a position next to one that is proven.
_NODES_FOR_A_PROOF = 500_000
# The least that a move loses for each mark, on the scale from -1 to 1.
_MARKS = {"??": (0.6, "Blunder"), "?": (0.4, "Mistake"), "?!": (0.2, "Inaccuracy")}
# The SGF property that says how a game was reviewed: a version, and a digest.
REVIEWED = "AMZA"
# Just what `Verdict.added_to` writes, so that no word of the user's is taken for it.
_REMARK = re.compile(
    r"(\n?)(\?[?!]?) (?:Blunder|Mistake|Inaccuracy): it loses \d\.\d\d\. \S+ was better\."
)


@dataclasses.dataclass(frozen=True)
class Verdict:
    """One move, judged. `line` is the engine's before it, and `score` is White's after it."""

    turn: int
    mover: Color
    move: _core.Move
    line: Line
    score: float

    @property
    def loss(self) -> float:
        lost = (self.line.score - self.score) * (1 - 2 * self.mover)
        return 0.0 if self.move == self.line.moves[0] else max(lost, 0.0)

    @property
    def mark(self) -> str:
        return next((mark for mark, (least, _) in _MARKS.items() if self.loss >= least), "")

    def added_to(self, comment: str, mark: str) -> tuple[str, str]:
        """A move's comment and mark, with this verdict in place of any earlier one.

        The user's words stay where they are, and so does a mark that no review made.
        """
        mark = self.mark if mark in ("", mark_in(comment)) else mark
        found = _last_remark(comment)
        before, after = (
            (comment[: found.start()], comment[found.end() :]) if found else (comment, "")
        )
        if not self.mark:
            return before + after, mark
        what = f"{self.mark} {_MARKS[self.mark][1]}"
        remark = f"{what}: it loses {_rounded_down(self.loss)}. {self.line.moves[0]} was better."
        return before + found[1] + remark + after if found else joined(comment, remark), mark

    @property
    def scores(self) -> dict[int, Properties]:
        """What to keep with the positions after some turns, so that a graph shows this loss."""
        before = {self.turn - 1: self.line.score} if self.mark or self.turn == 1 else {}
        found = before | {self.turn: self.score}
        return {turn: {SCORE: [f"{score:.4f}"]} for turn, score in found.items()}


def _rounded_down(loss: float) -> str:
    """So that it never reads as enough for a worse mark."""
    return f"{math.floor(100 * loss + 1e-9) / 100:.2f}"


def _last_remark(comment: str) -> re.Match[str] | None:
    """A review adds its own at the end, so any before it were pasted by the user."""
    return [None, *_REMARK.finditer(comment)][-1]


def parted(comment: str) -> tuple[str, str]:
    """The user's words, and a review's remark."""
    if not (found := _last_remark(comment)):
        return comment, ""
    before, after = comment[: found.start()], comment[found.end() :]
    return before + after if before else after.lstrip(), found[0].lstrip()


def unmarked(remark: str) -> str:
    """What a remark still says once its move has another mark."""
    return remark and f"It{remark.partition(': it')[2]}"


def joined(words: str, remark: str) -> str:
    return "\n".join(filter(None, [words, remark]))


def mark_in(comment: str) -> str:
    """Of a review's remark. Release 0.2.0 kept the mark only there."""
    found = _last_remark(comment)
    return found[2] if found else ""


def merged(reviewed: Game, edited: Game) -> Game:
    """A reviewed game, with the annotations that another copy of it has gained."""
    comments, variations = dict(reviewed.comments), dict(reviewed.variations)
    for turn, comment in edited.comments.items():
        (old, remark), (new, _) = parted(reviewed.comments[turn]), parted(comment)
        if new not in old:
            comments[turn] = joined(new if old in new else joined(old, new), remark)
    for turn, lines in edited.variations.items():
        own = list(reviewed.variations[turn])
        for line in lines:
            if line in own:
                own[own.index(line)] = merged(own[own.index(line)], line)
            else:
                own.append(line)
        variations[turn] = tuple(own)
    # An earlier review's marks and scores in the other copy give way to this one's.
    marks = {turn: m for turn, m in edited.marks.items() if m != mark_in(edited.comments[turn])}
    game = _with_annotations(reviewed, comments, {**reviewed.marks, **marks}, variations)
    properties = {
        turn: {name: values for name, values in own.items() if name not in (SCORE, REVIEWED)}
        for turn, own in edited._properties.items()
    }
    return game._with_properties(properties)


def _with_annotations(
    game: Game,
    comments: dict[int, str],
    marks: dict[int, str],
    variations: dict[int, tuple[Game, ...]],
) -> Game:
    ending: dict[str, Any] = {"winner": game.winner, "reason": game.reason, "times": game.times}
    notes: dict[str, Any] = {"comments": comments, "marks": marks, "variations": variations}
    annotated = Game(game.start, game.moves, headers=game.headers, **ending, **notes)
    return annotated._with_properties(game._properties)


@dataclasses.dataclass(frozen=True, repr=False)
class Review(Result):
    """Each move of a game, judged.

    Attributes:
        rows: A dict for each move: its ``turn`` (from 1), ``mover`` and ``move``; the engine's
            ``best``; White's ``score`` after it; the mover's ``loss`` by it; and its ``mark``,
            which is ``?!`` from a loss of 0.2, ``?`` from 0.4, ``??`` from 0.6, and else empty.
        game: The game with those marks, a remark on each, and the better moves as variations.
            It keeps the scores too, for the explorer's graph.
    """

    rows: list[dict[str, Any]]
    game: Game

    def _marked(self) -> list[tuple[str, str, str, str]]:
        return [
            (
                f"{r['turn']}. {r['move']}{r['mark']}",
                str(r["mover"]),
                _rounded_down(r["loss"]),
                str(r["best"]),
            )
            for r in self.rows
            if r["mark"]
        ]

    def _summary(self) -> str:
        return f"{len(self._marked())} of {len(self.rows)} moves are marked"

    def __repr__(self) -> str:
        lines = ("{} by {} loses {}; {} was better".format(*row) for row in self._marked())
        return "\n".join([self._summary(), *lines])

    def _repr_html_(self) -> str:
        picture = scores([(row["score"], row["mark"]) for row in self.rows])
        table = html.table(self._marked(), ["Move", "By", "Loses", "Better"])
        return html.beside(picture, "White's score", html.heading(self._summary()), table)


def review(
    game: Game,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    evaluation: ModelLike = None,
) -> Review:
    """Judge each move by searching the positions before and after it.

    Args:
        game: Its main line is judged.
        nodes, seconds: For each position. The default is 60,000 nodes, or 400 with a network. A
            limit in nodes is reproducible.
        threads: The positions to search at once. The default is one for each core, and for a
            network one.
        evaluation: As for `analyse`.
    """
    if not isinstance(game, Game):
        raise checks.wrong_type("game", "a Game", game)
    limits, model = Limits.checked(nodes, seconds), as_model(evaluation)
    threads = model.concurrency if threads is None else checks.threads(threads)
    with contextlib.closing(judge(game, limits, model, threads)) as judged:
        verdicts = list(terminal.bar(judged, total=len(game.moves), delay=2, leave=False))
    rows = [
        {"turn": one.turn, "mover": one.mover, "move": one.move, "best": one.line.moves[0]}
        | {"score": one.score, "loss": one.loss, "mark": one.mark}
        for one in verdicts
    ]
    return Review(rows, _annotated(game, verdicts))


def _annotated(game: Game, verdicts: list[Verdict]) -> Game:
    comments, marks, variations = dict(game.comments), dict(game.marks), dict(game.variations)
    for verdict in verdicts:
        turn, others = verdict.turn, variations.get(verdict.turn - 1, ())
        comments[turn], marks[turn] = verdict.added_to(comments.get(turn, ""), marks.get(turn, ""))
        if verdict.mark and all(other.moves[0] != verdict.line.moves[0] for other in others):
            variations[turn - 1] = (*others, Game(game.board(turn - 1), verdict.line._shown))
    kept = {turn: score for verdict in verdicts for turn, score in verdict.scores.items()}
    return _with_annotations(game, comments, marks, variations)._with_properties(kept)


def judge(game: Game, limits: Limits, model: Model, threads: int) -> Generator[Verdict, None, None]:
    """The verdicts in order, each as soon as it is known. Closing it stops the searches."""
    model.check(game.start)
    limits = Limits(model.nodes_costing(_NODES)) if limits == Limits() else limits
    boards = [game.board(turn) for turn in range(len(game.moves) + 1)]
    with executor(threads) as pool:
        searches = [pool.submit(best_line, board, limits, model) for board in boards]
        yield from _verdicts(game, boards, map(awaited, searches))


def _verdicts(game: Game, boards: list[Board], lines: Iterator[Line]) -> Iterator[Verdict]:
    for turn, (before, after) in enumerate(itertools.pairwise(lines)):
        # A move that throws away a proven win must be seen to.
        if before.proven and not after.proven:
            after = _proven(boards[turn + 1]) or after
        elif after.proven and not before.proven:
            before = _proven(boards[turn]) or before
        yield Verdict(turn + 1, boards[turn].turn, game.moves[turn], before, after.score)


def best_line(board: Board, limits: Limits, model: Model) -> Line:
    """It has no moves if the game is over."""
    if board.winner is not None:
        return Line((), 1.0 - 2 * board.winner, True)
    return analyse(board, nodes=limits.nodes, seconds=limits.seconds, evaluation=model).lines[0]


def _proven(board: Board) -> Line | None:
    found = solve(board, nodes=_NODES_FOR_A_PROOF)
    if found.winner is None or found.move is None:
        return None
    return Line((found.move,), 1.0 - 2 * found.winner, True)
