"""`match` and `tournament`."""

import contextlib
import warnings
from collections.abc import Mapping, Sequence

from .._records.output import Output
from .._support import checks, terminal
from .._support.files import StrPath
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from .journal import Journal
from .openings import Openings, as_opener
from .plan import Plan
from .referee import Side
from .results import MatchResult, TournamentResult
from .schedule import play_all
from .sprt import Sprt, as_bounds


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
    out: StrPath | None = None,
    resume: bool = False,
    openings: Openings | None = None,
    sprt: tuple[float, float] | None = None,
) -> MatchResult:
    """Play two agents against each other. Each opening is played twice, with colours swapped.

    The result has ``wins``, ``losses``, ``score``, ``elo`` and ``interval`` for `a`, and ``games``
    and ``rows``. Ctrl-C warns, and returns the games that have finished. An agent's exception is
    passed on, with those games as its ``finished``.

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
        out: A record file, which gets each game as it ends. One that is replaced is kept as
            ``NAME.bak``.
        resume: Play only the games that `out` lacks. The result is that of an unbroken run. A file
            that other agents, weights, openings or clocks played is refused.
        openings: Positions, games, or a file of either, in place of random turns. Each starts one
            pair of games, in order, going round.
        sprt: ``(elo0, elo1)``: stop once a sequential test decides between those leads of `a`, with
            both error rates 5%. The result's ``passed`` is ``None`` if `games` were too few.
    """
    test = None if sprt is None else Sprt(as_bounds(sprt))
    opener = as_opener(openings, opening_turns, setup, misere=misere, teams=teams, first=first)
    plan = Plan.of([a, b], opener, clock, games, seed)
    return _warned(plan, _run(plan, workers, progress, out, resume, test)).matches[0]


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
    out: StrPath | None = None,
    resume: bool = False,
    openings: Openings | None = None,
) -> TournamentResult:
    """Play a `match` of `games` games between every two agents, all on the same openings.

    The result has ``ratings``, with the first agent at 0, and ``rows``, ``matches`` and ``games``.
    `agents` is a list, or a dict that names them. The other arguments are those of `match`.
    """
    opener = as_opener(openings, opening_turns, setup, misere=misere, teams=teams, first=first)
    plan = Plan.of(agents, opener, clock, games, seed)
    return _warned(plan, _run(plan, workers, progress, out, resume))


def whole_match(
    a: Side, b: Side, start: Board, games: int, seed: int, progress: bool = False
) -> MatchResult:
    """A `match` as a part of other work, which Ctrl-C ends with `KeyboardInterrupt`."""
    plan = Plan.of([a, b], as_opener(None, 2, start), None, games, seed)
    if (result := _run(plan, None, progress, None, False)).interrupted:
        raise KeyboardInterrupt
    return result.matches[0]


def _warned(plan: Plan, result: TournamentResult) -> TournamentResult:
    if result.interrupted:
        said = f"Ctrl-C stopped the match after {len(result.games)} of {plan.total} games"
        warnings.warn(said, stacklevel=3)
    return result


def _run(
    plan: Plan,
    workers: int | None,
    progress: bool,
    out: StrPath | None,
    resume: bool,
    test: Sprt | None = None,
) -> TournamentResult:
    workers = None if workers is None else checks.threads(workers, "workers")
    if checks.flag("resume", resume) and out is None:
        raise ValueError("resume=True needs out=, the file of the match")
    played, journal = dict[int, Game](), None
    with contextlib.ExitStack() as stack:
        if out is not None:
            journal = Journal(
                stack.enter_context(Output.open(out, keep=not resume, appends=True)), plan, resume
            )
            plan, played = journal.plan, dict(journal.played)
        try:
            _play(plan, played, journal, test, workers, progress)
        except KeyboardInterrupt:
            pass
        except Exception as error:
            vars(error)["finished"] = [played[index] for index in plan.in_order(played)]
            raise
        finally:
            if decided := test is not None and test.follow(played) is not None:
                # Games that ended early on other threads would make the result depend on timing.
                for index in [index for index in played if test and index >= test.games]:
                    del played[index]
            complete = decided or len(played) == plan.total
            if journal:
                journal.finish(played, complete)
    return _result(plan, played, test)


def _play(
    plan: Plan,
    played: dict[int, Game],
    journal: Journal | None,
    test: Sprt | None,
    workers: int | None,
    progress: bool,
) -> None:
    if test and test.follow(played) is not None:
        return
    missing = (
        [index for index in range(plan.total) if index not in played]
        if played
        else range(plan.total)
    )
    everyone = [agent for side in plan.sides for agent in side]
    with (
        terminal.bar(
            total=plan.total, initial=len(played), unit="game", delay=1, shown=progress
        ) as bar,
        contextlib.closing(
            play_all(plan.begin, missing, everyone, bool(plan.clock), workers)
        ) as ended,
    ):
        for index, game in ended:
            played[index] = game
            if journal:
                journal.add(index, game)
            if test:
                if test.follow(played) is not None:
                    return
                bar.set_postfix_str(f"LLR {test.ratio:+.2f}", refresh=False)
            bar.update()


def _result(plan: Plan, played: dict[int, Game], test: Sprt | None) -> TournamentResult:
    finished: list[dict[int, Game]] = [{} for _ in plan.pairings]
    for index in sorted(played):
        number, pairing = divmod(index, len(plan.pairings))
        finished[pairing][number] = played[index]
    matches, passed = [], test.passed if test else None
    for (a, b), games in zip(plan.pairings, finished, strict=True):
        names, interrupted = (
            (plan.names[a], plan.names[b]),
            passed is None and len(games) < plan.games,
        )
        matches.append(
            MatchResult(
                names,
                [*games.values()],
                [*games],
                interrupted,
                passed,
                test.bounds if test else None,
            )
        )
    return TournamentResult(plan.names, matches)
