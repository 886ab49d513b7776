"""Playing games for training."""

from pathlib import Path

from .. import _core
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board, playable
from .._values.color import Color
from ._guided import Evaluate, Settings, simulation_count
from ._plan import Plan, Runner, carry_out, run_here


def generate(
    evaluate: Evaluate,
    *,
    games: int,
    out: StrPath,
    simulations: int = 32,
    seed: int | None = None,
    setup: Board | str = "standard",
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    algorithm: str = "gumbel",
    territory: bool = False,
    batch_size: int = 256,
    games_per_shard: int = 1024,
    threads: int | None = None,
    resume: bool = False,
    progress: bool = True,
    _runner: Runner = run_here,
) -> list[Path]:
    """Play games with a tree search that your network guides, and return the shards' paths.

    A game ends as soon as its result is proven. After an error or Ctrl-C the finished shards stay.

    Args:
        evaluate: Takes ``uint8`` observations ``(batch, planes, height, width)``. Returns logits
            ``(batch, height * width)``, which need no mask, and values ``(batch,)`` from -1 to 1
            for the side to act.
        games: How many.
        out: A new or empty folder.
        simulations: For each destination and each arrow. Picking the amazon gets half, and a
            forced action none.
        seed: With the same evaluations it gives the same games, whatever the batch or threads.
        setup, misere, teams, first: As for `Board`.
        algorithm: ``"gumbel"``, or ``"puct"`` with Dirichlet noise, which needs more simulations.
        territory: Whether observations have the territory planes.
        batch_size: Games at once, and so the most rows in a call of `evaluate`.
        games_per_shard: Games in each file.
        threads: For the search. ``None`` is one for each core.
        resume: Play only the shards that `out` lacks. The other arguments must be as before.
        progress: Show a progress bar.
    """
    if not callable(evaluate):
        raise checks.wrong_type("evaluate", "a function", evaluate)
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    settings = Settings(
        simulations=simulation_count(simulations, least=1),
        algorithm=checks.choice("algorithm", algorithm, ("gumbel", "puct")),
        territory=checks.flag("territory", territory),
        training=True,
        batch_size=checks.integer("batch_size", batch_size),
        threads=_core.CORES if threads is None else checks.threads(threads),
    )
    per_shard = checks.integer("games_per_shard", games_per_shard, most=100_000)
    count = checks.integer("games", games, most=per_shard * 10**6)
    plan = Plan(start, count, per_shard, checks.seed(seed), settings)
    return carry_out(plan, evaluate, out, checks.flag("resume", resume), progress, _runner)
