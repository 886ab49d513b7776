"""The effective sample size of games that are not independent."""

import collections
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .._values.game import Game

# An unfinished record with fewer moves than this can be the same by chance, and is no repeat.
_TELLING_MOVES = 5


class _Outcome(NamedTuple):
    """`line` is a game's start, followed by its moves."""

    line: tuple[Hashable, ...]
    won: bool
    copies: int


def effective_size(copies: Iterable[int]) -> float:
    """Kish's effective size of a sample in which each distinct item has so many copies."""
    counts = list(copies)
    return sum(counts) ** 2 / sum(count * count for count in counts)


def effective_games(games: Sequence[Game], won: Sequence[bool]) -> float:
    """How many independent games these are worth to one agent's score, in whatever order.

    A game that repeats another adds nothing. Two games from one opening are worth less than two if
    the same agent tends to win both. If the same colour does, no credit is taken for that.
    """
    repeats, clusters = collections.Counter[tuple[tuple[Hashable, ...], bool, object]](), []
    for game, result in zip(games, won, strict=True):
        line = game._record.history.prefix(0).fen(), *game.moves
        if len(game.moves) >= _TELLING_MOVES or game.reason == "no moves":
            repeats[line, result, game.winner] += 1
        else:
            clusters.append([_Outcome(line, result, 1)])
    clusters += _by_opening([_Outcome(line, result, n) for (line, result, _), n in repeats.items()])

    score = sum(won) / len(won)
    errors = [[one.copies * (one.won - score) for one in cluster] for cluster in clusters]
    independent = sum(error * error for cluster in errors for error in cluster)
    clustered = sum(sum(cluster) ** 2 for cluster in errors)
    size = effective_size(one.copies for cluster in clusters for one in cluster)
    return size * independent / clustered if clustered > independent else size


def _by_opening(outcomes: list[_Outcome], depth: int = 0) -> Iterator[list[_Outcome]]:
    """Split by the start and then move by move, until at most two games are left together."""
    branches = collections.defaultdict[Hashable, list[_Outcome]](list)
    for outcome in outcomes:
        branches[outcome.line[depth : depth + 1]].append(outcome)
    for step, branch in branches.items():
        yield from _by_opening(branch, depth + 1) if step and len(branch) > 2 else [branch]
