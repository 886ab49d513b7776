"""`match` and `tournament`."""

import itertools
from collections.abc import Mapping, Sequence

from .._support import checks
from .._values.board import Board, playable
from .._values.clock import Clock, optional_clock
from .._values.color import Color
from . import lockstep
from .referee import Side, as_side, side_name
from .results import MatchResult, TournamentResult
from .schedule import Conditions, Fixture, default_workers, play_all


def match(
    a: Side,
    b: Side,
    *,
    games: int = 100,
    seed: int | None = None,
    setup: Board | str = "standard",
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    clock: Clock | None = None,
    opening_turns: int = 2,
    workers: int | None = None,
    progress: bool = True,
) -> MatchResult:
    """Play two agents against each other. Each opening is played twice, with colours swapped.

    The result has ``wins``, ``losses``, ``score``, ``elo`` and ``interval`` for `a`, and ``games``
    and ``rows``. Ctrl-C returns the games that have finished.

    Args:
        a, b: As for `play`.
        games: How many.
        seed: Decides the openings and the play of each agent that has ``for_game``.
        setup, misere, teams, first: As for `Board`.
        clock: Makes the games Blitz.
        opening_turns: The random turns that start each pair of games.
        workers: Games at once. The default is one for each core, or just one if an agent has no
            ``for_game``. It does not change the games. With a `Neural` agent and no clock, games go
            in step on one thread instead, so that their evaluations are batched.
        progress: Show a progress bar.
    """
    start = Board(setup, misere=misere, teams=teams, first=first)
    return tournament(
        [a, b],
        games=games,
        seed=seed,
        setup=start,
        clock=clock,
        opening_turns=opening_turns,
        workers=workers,
        progress=progress,
    ).matches[0]


def tournament(
    agents: Sequence[Side] | Mapping[str, Side],
    *,
    games: int = 100,
    seed: int | None = None,
    setup: Board | str = "standard",
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    clock: Clock | None = None,
    opening_turns: int = 2,
    workers: int | None = None,
    progress: bool = True,
) -> TournamentResult:
    """Play a `match` of `games` games between every two agents, all on the same openings.

    The result has ``ratings``, with the first agent at 0, and ``rows``, ``matches`` and ``games``.
    `agents` is a list, or a dict that names them. The other arguments are those of `match`.
    """
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    if isinstance(agents, str) or not isinstance(agents, (Sequence, Mapping)):
        raise checks.wrong_type("agents", "a list or a dict", agents)
    if len(agents) < 2:
        raise ValueError("a tournament needs at least two agents")
    given = agents.values() if isinstance(agents, Mapping) else agents
    sides = [as_side(side, start.teams) for side in given]
    names = _distinct(
        list(map(str, agents) if isinstance(agents, Mapping) else map(side_name, sides))
    )
    turns = checks.integer("opening_turns", opening_turns, 0)
    conditions = Conditions(start, optional_clock(clock), turns, checks.seed(seed))
    everyone = [agent for side in sides for agent in side]
    workers = checks.threads(default_workers(everyone) if workers is None else workers, "workers")

    pairings = list(itertools.combinations(range(len(sides)), 2))
    # Round by round, so that an interrupted tournament has some games of every match.
    fixtures = [
        Fixture((sides[a], sides[b]), (names[a], names[b]), number)
        for number in range(checks.integer("games", games, most=10**7))
        for a, b in pairings
    ]
    if lockstep.suits(everyone, conditions):
        played = lockstep.play_all(fixtures, conditions, progress)
    else:
        played = play_all(fixtures, conditions, workers, progress)

    matches = []
    for index, (a, b) in enumerate(pairings):
        finished = {n: game for n, game in enumerate(played[index :: len(pairings)]) if game}
        interrupted = len(finished) < games
        matches.append(
            MatchResult((names[a], names[b]), [*finished.values()], [*finished], interrupted)
        )
    return TournamentResult(names, matches)


def _distinct(names: list[str]) -> list[str]:
    return [f"{name} #{i}" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]
