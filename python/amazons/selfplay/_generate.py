"""Playing games for training."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from .. import _core
from .._analysis.evaluators import Weights, as_weights
from .._analysis.starts import Starts, as_starts
from .._networks.driving import Evaluate, simulation_count
from .._networks.model import load
from .._networks.modules import evaluator_for
from .._support import checks
from .._support.files import StrPath
from .._support.jobs import Runner, run_here
from .._support.options import parse_options
from .._values.board import Board, playable
from .._values.color import Color
from ._plan import EnginePlan, Plan, Settings, begun, carry_out


def generate(
    evaluate: Evaluate | Any,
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
    territory: checks.Territory = False,
    batch_size: int = 256,
    games_per_shard: int = 1024,
    threads: int | None = None,
    resume: bool = False,
    progress: bool = True,
    starts: Starts | None = None,
    opening_turns: int = 0,
    pad: bool = False,
    adjudicate: bool = True,
    _runner: Runner = run_here,
) -> list[Path]:
    """Play games with a tree search that your network guides, and return the shards' paths.

    After an error or Ctrl-C the finished shards stay.

    Args:
        evaluate: Takes ``uint8`` observations ``(batch, planes, height, width)``. Returns logits
            ``(batch, height * width)``, which need no mask, and values ``(batch,)`` from -1 to 1
            for the side to act. It may also be a module or a file, as for `Neural`. Or the engine
            plays, given ``"search:nodes=2000"`` or such a `Search`.
        games: How many.
        out: A new or empty folder.
        simulations: For each destination and each arrow. Picking the amazon gets half, and a
            forced action none.
        seed: With the same evaluations it gives the same games, whatever the batch or threads.
            A resumed job has the seed that it began with.
        setup, misere, teams, first: As for `Board`.
        algorithm: ``"gumbel"``, or ``"puct"`` with Dirichlet noise, which needs more simulations.
        territory: As for `Env`. A module gets the planes that it can read.
        batch_size: Games at once, and so the most rows in a call of `evaluate`.
        games_per_shard: Games in each file.
        threads: For the search. ``None`` is one for each core.
        resume: Play only the shards that `out` lacks. The other arguments must be as before.
        progress: Show a progress bar.
        starts, opening_turns: As for `Env`. A shard stores the position after those turns.
        pad: Always call `evaluate` with `batch_size` rows, so that JAX compiles it once.
        adjudicate: End a game as soon as its result is proven. With ``False`` it is played to its
            last move, which teaches a network to finish a won game.
    """
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    settings = Settings(
        simulations=simulation_count(simulations, least=1),
        algorithm=checks.choice("algorithm", algorithm, ("gumbel", "puct")),
        territory=checks.territory(territory),
        batch_size=checks.integer("batch_size", batch_size),
        threads=_core.CORES if threads is None else checks.threads(threads),
        pad=checks.flag("pad", pad),
        endings=0.0 if checks.flag("adjudicate", adjudicate) else 1.0,
    )
    per_shard = checks.integer("games_per_shard", games_per_shard, most=100_000)
    count = checks.integer("games", games, most=per_shard * 10**6)
    if checks.flag("resume", resume) and seed is None:
        seed = begun(out).get("seed")
    openings = checks.integer("opening_turns", opening_turns, 0, 128), as_starts(starts, start)
    job, model = (start, count, per_shard, checks.seed(seed)), evaluate
    if isinstance(evaluate, (str, os.PathLike)) and str(evaluate).partition(":")[0] != "search":
        evaluate = load(os.fspath(evaluate))
    if callable(evaluate):
        model, territory = evaluator_for(evaluate, start, territory)
        plan = Plan(*job, dataclasses.replace(settings, territory=territory), *openings)
    else:
        nodes, model = _engine(evaluate)
        model.for_position(start._history)
        plan = EnginePlan(
            *job, dataclasses.replace(settings, simulations=nodes), *openings, model.name
        )
    return carry_out(plan, model, out, resume, progress, _runner)


def _engine(search: Any) -> tuple[int, Weights]:
    """The nodes and the evaluation of a `Search`, which lies in a later layer, or of its text."""
    if hasattr(search, "_weights"):
        options: dict[str, Any] = {"nodes": search.nodes, "evaluation": search._weights}
    elif isinstance(search, str) and search.partition(":")[0] == "search":
        options = parse_options(
            search.partition(":")[2], ["nodes", "evaluation"], "for self-play, search"
        )
    else:
        raise checks.wrong_type(
            "evaluate", 'a function, a module, a file or "search:nodes=..."', search
        )
    if options.get("nodes") is None:
        raise ValueError("the engine needs nodes= for self-play, so that its games repeat")
    return checks.integer("nodes", options["nodes"], most=10**7), as_weights(
        options.get("evaluation")
    )
