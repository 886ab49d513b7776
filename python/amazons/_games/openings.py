"""The openings of a match: a start, and the moves that are played for both sides."""

import itertools
import os
from collections.abc import Callable, Iterable
from typing import Any

from .. import _core
from .._records.files import guessing, load, parsed
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board, playable
from .._values.game import Game
from ..arrays._positions import Positions

Openings = StrPath | Game | Positions | Iterable[Board | Game | str]
# From the seed of a match and the number of a pair of games.
Opener = Callable[[int, int], Game]


def as_opener(openings: Openings | None, turns: int, setup: Board | str, **variant: Any) -> Opener:
    turns = checks.integer("opening_turns", turns, 0)
    if openings is None:
        return _random(playable(Board(setup, **variant)), turns)
    book = _given(openings, setup, variant)
    return lambda _, pair: book[pair % len(book)]


def _random(start: Board, turns: int) -> Opener:
    def opening(seed: int, pair: int) -> Game:
        history, rng = start._history, _core.Rng(_core.Rng(seed, 4 * pair).seed(), 0)
        for _ in range(turns):
            move = _core.Player.random().choose(history, rng)
            if move is None or history.after(move).winner is not None:
                break
            history = history.after(move)
        return Game(start, history.moves())

    return opening


def _given(openings: Openings, setup: Board | str, variant: dict[str, Any]) -> list[Game]:
    """`setup` is for records that state no start. `variant` overrides each, as it does a board."""
    games, usual = list[Game](), Board(setup)
    places: Iterable[str] = (f"opening {index}" for index in itertools.count())
    if isinstance(openings, (str, os.PathLike)):
        name, content = load(openings)
        book = parsed(name, content, guessing(None if setup == "standard" else usual))
        openings, places = book.warned(), (f"{name}, line {line}" for line in book.lines)
    elif isinstance(openings, (Game, Board)):
        openings = [openings]
    if not isinstance(openings, Iterable):
        raise checks.wrong_type("openings", "positions, games or a file of either", openings)
    variant = {"misere": usual.misere or None, "teams": usual.teams or None} | {
        name: value for name, value in variant.items() if value is not None
    }
    for opening, place in zip(openings, places, strict=False):
        start, moves = (
            (opening.start, opening.moves) if isinstance(opening, Game) else (opening, ())
        )
        try:
            games.append(Game(Board(start, **variant), moves))
            _core.check_starts(games[0].start._history, [games[-1].board()._history])
        except (TypeError, ValueError) as error:
            why = str(error).removeprefix("start 0: ").replace("the setup is", "the first is")
            raise type(error)(f"{place}: {why}") from None
    if not games:
        raise ValueError("openings holds no position")
    return games
