"""Playing games for training."""

from pathlib import Path

from .. import _core
from .._models.driving import simulation_count
from .._models.model import ModelLike, as_model
from .._support import checks
from .._support.files import StrPath
from .._support.jobs import Runner, run_here
from .._values.board import Board, playable
from .._values.color import Color
from ..agents import Neural, Search
from ..agents._resolve import as_agent, is_spec_string
from ..arrays._starts import Starts, as_starts
from ._job import Plan, Settings, begun, carry_out

_SIMULATIONS = 32


def generate(
    evaluate: ModelLike,
    *,
    games: int,
    out: StrPath,
    simulations: int | None = None,
    seed: int | None = None,
    setup: Board | str = "standard",
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    algorithm: str = "gumbel",
    territory: checks.Territory | None = None,
    batch_size: int = 256,
    games_per_shard: int = 1024,
    threads: int | None = None,
    resume: bool = False,
    progress: bool = True,
    starts: Starts | None = None,
    opening_turns: int = 0,
    pad: bool = False,
    adjudicate: bool = True,
    endings: float = 0.0,
    _runner: Runner = run_here,
) -> list[Path]:
    """Play games with a tree search that your network guides, and return the shards' paths.

    After an error or Ctrl-C the finished shards stay.

    Args:
        evaluate: Takes ``uint8`` observations ``(batch, planes, height, width)``. Returns logits
            ``(batch, height * width)``, which need no mask, and values ``(batch,)`` from -1 to 1
            for the side to act. It may also be a `Neural`, its spec string, or whatever it takes.
            The engine plays instead, given ``"search:nodes=2000"``, such a `Search`, or an
            evaluation.
        games: How many.
        out: A new or empty folder.
        simulations: For each destination and each arrow. Picking the amazon gets half, and a
            forced action none. Given an evaluation, they are the engine's nodes for each turn. The
            default is the agent's own, or else 32.
        seed: With the same evaluations it gives the same games, whatever the batch or threads.
            A resumed job has the seed that it began with.
        setup, misere, teams, first: As for `Board`.
        algorithm: ``"gumbel"``, or ``"puct"`` with Dirichlet noise, which needs more simulations.
        territory: As for `Neural`.
        batch_size: The most observations in a call of `evaluate`. Twice as many games are played
            at once, so that half can advance while the others are evaluated.
        games_per_shard: Games in each file.
        threads: For the search. ``None`` is one for each core.
        resume: Play only the shards that `out` lacks. The other arguments must be as before.
        progress: Show a progress bar.
        starts, opening_turns: As for `Env`. A shard stores the position after those turns.
        pad: Always call `evaluate` with `batch_size` observations, so that JAX compiles it once.
        adjudicate: End a game as soon as its result is proven. With ``False`` it is played to its
            last move, which teaches a network to finish a won game.
        endings: The fraction of the games that are played to their last move even so.
    """
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    algorithm = checks.choice("algorithm", algorithm, ("gumbel", "puct"))
    if isinstance(evaluate, str) and (evaluate == "search" or is_spec_string(evaluate)):
        evaluate = as_agent(evaluate)  # type: ignore[assignment]
    if simulations is None:
        simulations = (isinstance(evaluate, Neural) and evaluate.simulations) or _SIMULATIONS
    simulations = simulation_count(simulations, least=1)
    if evaluate is None:
        raise checks.wrong_type("evaluate", 'a network, or "search:nodes=..."', evaluate)
    (model := as_model(evaluate, territory)).check(start)
    if isinstance(evaluate, Search) and not model.is_network:
        if evaluate.nodes is None:
            raise ValueError("the engine needs nodes= for self-play, so that its games repeat")
        simulations = checks.integer("nodes", evaluate.nodes, most=10**7)
    endings = checks.between("endings", endings, 0, 1)
    settings = Settings(
        simulations=simulations,
        algorithm=algorithm if model.is_network else "engine",
        territory=model.reader(start).territory if model.is_network else territory or False,
        batch_size=checks.integer("batch_size", batch_size, most=2**32),
        threads=_core.CORES if threads is None else checks.threads(threads),
        pad=checks.flag("pad", pad),
        endings=endings if checks.flag("adjudicate", adjudicate) else 1.0,
    )
    per_shard = checks.integer("games_per_shard", games_per_shard, most=100_000)
    count = checks.integer("games", games, most=per_shard * 10**6)
    if checks.flag("resume", resume) and seed is None:
        seed = begun(out).get("seed")
    openings = checks.integer("opening_turns", opening_turns, 0, 128), as_starts(starts, start)
    plan = Plan(start, count, per_shard, checks.seed(seed), settings, *openings, model.name)
    return carry_out(plan, model, out, resume, progress, _runner)
