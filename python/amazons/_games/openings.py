"""The openings of a match: a start, and the moves that are played for both sides."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from .. import _core
from .._analysis.positions import Positions
from .._records import read
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from .._values.game import Game

Openings = StrPath | Game | Positions | Iterable[Board | Game | str]
# From the seed of a match and the number of a pair of games.
Opener = Callable[[int, int], Game]


def random_openings(start: Board, turns: int) -> Opener:
    def opening(seed: int, pair: int) -> Game:
        history, rng = start._history, _core.Rng(_core.Rng(seed, 4 * pair).seed(), 0)
        for _ in range(turns):
            move = _core.Player.random().choose(history, rng)
            if move is None or history.after(move).winner is not None:
                break
            history = history.after(move)
        return Game(start, history.moves())

    return opening


def given_openings(openings: Openings, setup: Board | str, variant: dict[str, Any]) -> list[Game]:
    """`setup` is for records that state no start. `variant` overrides each, as it does a board."""
    if isinstance(openings, (str, os.PathLike)):
        openings = read(openings, setup=None if setup == "standard" else setup)
    elif isinstance(openings, (Game, Board)):
        openings = [openings]
    if not isinstance(openings, Iterable):
        raise checks.wrong_type("openings", "positions, games or a file of either", openings)
    games, usual = [], Board(setup)
    variant = {"misere": usual.misere or None, "teams": usual.teams or None} | {
        name: value for name, value in variant.items() if value is not None
    }
    for index, opening in enumerate(openings):
        start, moves = (
            (opening.start, opening.moves) if isinstance(opening, Game) else (opening, ())
        )
        try:
            games.append(Game(Board(start, **variant), moves))
        except (TypeError, ValueError) as error:
            raise type(error)(f"opening {index}: {error}") from None
    if not games:
        raise ValueError("openings holds no position")
    try:
        _core.check_starts(games[0].start._history, [game.board()._history for game in games])
    except _core.InvalidPositionError as error:
        why = str(error).replace("start", "opening", 1).replace("the setup", "the first")
        raise _core.InvalidPositionError(why) from None
    return games
