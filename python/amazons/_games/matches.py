"""`match` and `tournament`."""

import contextlib
import itertools
from collections.abc import Mapping, Sequence

from tqdm import tqdm

from .. import _core
from .._support import checks
from .._values.board import Board, playable
from .._values.clock import Clock, optional_clock
from .._values.color import Color
from ..agents import Random
from .referee import Referee, Side, as_side, side_name
from .results import MatchResult, TournamentResult
from .schedule import play_all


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
            ``for_game``. It does not change the games. Games that are batched, for an agent
            with ``select_many``, go in step on one thread instead.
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
    clock, root = optional_clock(clock), checks.seed(seed)
    workers = None if workers is None else checks.threads(workers, "workers")
    pairings = list(itertools.combinations(range(len(sides)), 2))
    total = checks.integer("games", games, most=10**7) * len(pairings)

    def begin(index: int) -> Referee:
        # Round by round, so that an interrupted tournament has some games of every match.
        number, pairing = divmod(index, len(pairings))
        # Games 2n and 2n + 1 share an opening, with colours swapped.
        order = pairings[pairing][:: -1 if number % 2 else 1]
        white, black = (sides[side] if start.teams else sides[side][0] for side in order)
        game = Referee(white, black, start, clock, _core.Rng(root, 2 * number + 1).seed())
        game.headers.update(white=names[order[0]], black=names[order[1]])
        opener = Random(seed=_core.Rng(root, number // 2 * 4).seed())
        for _ in range(turns):
            game.impose(opener.select(game.board))
            if game.is_over:
                game.take_back()
                break
        return game

    everyone, played = [agent for side in sides for agent in side], {}
    with (
        contextlib.suppress(KeyboardInterrupt),
        tqdm(total=total, unit="game", delay=1, disable=not progress) as bar,
        contextlib.closing(play_all(begin, range(total), everyone, bool(clock), workers)) as ended,
    ):
        for index, game in ended:
            played[index] = game
            bar.update()

    matches = []
    for pairing, (a, b) in enumerate(pairings):
        indices = enumerate(range(pairing, total, len(pairings)))
        finished = {number: played[index] for number, index in indices if index in played}
        interrupted = len(finished) < games
        matches.append(
            MatchResult((names[a], names[b]), [*finished.values()], [*finished], interrupted)
        )
    return TournamentResult(names, matches)


def _distinct(names: list[str]) -> list[str]:
    return [f"{name} #{i}" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]
