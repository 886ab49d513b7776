"""Ratings from games that were played anywhere."""

import os
import warnings
from collections.abc import Iterable

from .._records import read
from .._support.files import StrPath
from .._values.game import Game, each_game
from .results import MatchResult, TournamentResult

# The ratings take memory by the square of this, and time by its cube.
_MOST_PLAYERS = 2000


def rate(games: Game | Iterable[Game] | StrPath, anchor: str | None = None) -> TournamentResult:
    """Rate the players that the headers ``white`` and ``black`` name, at most 2,000.

    The result has ``ratings`` and ``rows``, as a tournament's has. Games without a winner or two
    different names are left out, with a warning.

    Args:
        games: Or a file of them.
        anchor: The player at 0. By default it is the first that is named.
    """
    every = list(each_game(read(games) if isinstance(games, (str, os.PathLike)) else games))
    named = [(game.headers.get("white", ""), game.headers.get("black", ""), game) for game in every]
    usable = [
        (w, b, game) for w, b, game in named if w and b and w != b and game.winner is not None
    ]
    names = list(dict.fromkeys(name for white, black, _ in usable for name in (white, black)))
    if not usable:
        raise ValueError("no game has a winner, and two players in its headers white and black")
    if len(names) > _MOST_PLAYERS:
        raise ValueError(
            f"the games name {len(names):,} players, and the most is {_MOST_PLAYERS:,}"
        )
    if anchor is not None and anchor not in names:
        raise ValueError(f"the anchor {anchor!r} is none of the players, such as {names[:5]}")
    if left := len(every) - len(usable):
        warnings.warn(
            f"{left} of {len(every)} games have no winner or no two names, and are left out",
            stacklevel=2,
        )

    matches: dict[frozenset[str], MatchResult] = {}
    for white, black, game in usable:
        match = matches.setdefault(
            frozenset([white, black]), MatchResult((white, black), [], [], False)
        )
        # A match's first player is White in the games with even numbers.
        number = match.numbers[-1] + 1 if match.numbers else 0
        match.numbers.append(number + (match.names[number % 2] != white))
        match.games.append(game)
    return TournamentResult(sorted(names, key=lambda name: name != anchor), list(matches.values()))
