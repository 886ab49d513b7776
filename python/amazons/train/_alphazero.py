"""AlphaZero: each generation plays games with search, then learns from the recent ones."""

import contextlib
import itertools
import math
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from .. import _core, selfplay
from .._analysis.evaluators import DEFAULT
from .._networks.network import masked
from .._support.files import StrPath
from .._support.jobs import Runner
from ..selfplay._load import Batch
from ..selfplay._plan import EnginePlan, Plan, Settings, begun, carry_out
from ..selfplay._shards import Shard
from . import _arguments
from ._arguments import Setups
from ._cluster import players
from ._folder import Folder
from ._learner import NetworkLearner, learner_for, leave_export, reproducibly, restored
from ._monitor import Monitor
from ._settings import AlphaZeroRun

_LOSSES = ["policy_loss", "value_loss", "ownership_loss"]
_COLUMNS = ["generation", "games", "steps", "seconds", *_LOSSES, "elo", "elo_search"]


@_arguments.with_settings
def alphazero(
    setup: Setups = None,
    *,
    network: nn.Module | StrPath | None = None,
    ray: str | None = None,
    **settings: Any,
) -> Any:
    """Train a network by self-play with Gumbel search, and return it.

    Ctrl-C stops early, and returns the last finished generation's network. A module may return a
    third tensor, ``(batch, squares)``, which then learns who will own each square.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``6x6``. Given a list of
            setups, one model learns them all, and the curve rates the first.
        network: Any module from ``float32`` observations to ``(logits, value)``, or a checkpoint's
            path. It is trained from the weights that it has. By default it is a new `Network`.
        ray: The address of a Ray cluster on which to play the games.
    """
    run, options, folder = _arguments.read("alphazero", setup, settings)
    run, learner = learner_for(run, network, settings, options.device, folder, run.simulations)
    monitor = Monitor(run, learner, folder, options, _COLUMNS)
    with contextlib.ExitStack() as stack:
        # The games need a folder, even if nothing is to be kept.
        store = folder or Folder(
            stack.enter_context(tempfile.TemporaryDirectory()), "alphazero", False
        )
        runner, shards = stack.enter_context(players(ray))
        with reproducibly(run.seed + monitor.steps, learner), monitor.running():
            _train(run, store, monitor, learner, runner, shards)
    if folder and folder.rows:
        restored(learner.module, folder.checkpoint(len(folder.rows)))
    leave_export(learner, folder, options.progress)
    return learner.module


def _train(
    run: AlphaZeroRun,
    store: Folder,
    monitor: Monitor,
    learner: NetworkLearner,
    runner: Runner,
    shards: int,
) -> None:
    def data(generation: int) -> list[Path]:
        return [store.data(generation, setup) for setup in range(len(run.setups))]

    generation, games = (int(monitor.last.get(name, 0)) for name in ("generation", "games"))
    learner.module.eval()
    while monitor.done < 1:
        generation += 1
        rng, folders = _core.Rng(run.seed, generation), data(generation)
        plans = _plans(run, folders, rng, shards, imitating=monitor.done < run.imitation)
        imitating = isinstance(plans[0], EnginePlan)
        model = DEFAULT if imitating else learner.evaluate
        steps = sum(
            _play(plan, model, out, runner) for plan, out in zip(plans, folders, strict=True)
        )
        rate = run.learning_rate * min(1.0, 1.5 * (1.01 - monitor.done))
        recent = [one for g in range(generation, 0, -1)[: run.window] for one in data(g)]
        # The engine varies its moves so much that its games' results say little.
        share = 1.0 if imitating else run.search_share
        if not monitor.last:
            with torch.no_grad():
                first = _batches(run, recent, _core.Rng(run.seed, 0), 1)
                monitor.note(
                    generation=0, games=0, **_mean(_losses(learner, b, share) for b in first)
                )
            monitor.record()
        batches = _batches(run, recent, rng, math.ceil(run.reuse * steps / run.batch_size))
        losses = _learn(learner, batches, rate, share)

        games += sum(plan.games for plan in plans)
        monitor.advance(steps, generation=generation, games=games, **losses)
        monitor.summary = f"It has played {games:,} games."
        monitor.record()


def _plans(
    run: AlphaZeroRun, folders: list[Path], rng: _core.Rng, shards: int, imitating: bool
) -> list[Plan]:
    """A generation's games on each board. One that a killed run has begun goes on as it began."""
    each = math.ceil(run.games / len(folders))
    games, endings = shards * each, run.endings
    if about := begun(folders[0]):
        games, imitating = about["games"], about["algorithm"] == "engine"
        endings = about.get("endings", 0)
    settings = Settings(
        run.nodes if imitating else run.simulations,
        territory=run.territory,
        batch_size=each,
        threads=_core.CORES,
        endings=endings,
    )
    kind = EnginePlan if imitating else Plan
    return [kind(b, games, each, rng.seed(), settings, run.opening_turns) for b in run.setups]


def _play(plan: Plan, model: object, out: Path, runner: Runner) -> int:
    """Returns the number of searched actions."""
    paths = carry_out(plan, model, out, resume=True, progress=False, runner=runner)
    steps = sum(Shard.read(path).searched_actions() for path in paths)
    if not steps:
        raise ValueError("every action is forced from this start, so there is nothing to learn")
    return steps


def _batches(run: AlphaZeroRun, folders: list[Path], rng: _core.Rng, count: int) -> Iterator[Batch]:
    options: dict[str, Any] = {
        "batch_size": run.batch_size,
        "territory": run.territory,
        "buffer_size": 10**6,
    }
    passes = (selfplay.load(folders, seed=rng.seed(), **options) for _ in range(count))
    # Batch normalisation cannot learn from one row.
    whole = (batch for one in passes for batch in one if len(batch.obs) > 1)
    return itertools.islice(whole, count)


def _learn(
    learner: NetworkLearner, batches: Iterator[Batch], rate: float, share: float
) -> dict[str, float]:
    """Returns the mean of each loss."""
    history = []
    learner.module.train()
    for batch in batches:
        losses = _losses(learner, batch, share)
        learner.optimiser.descend(losses.sum(), rate)
        history.append(losses.detach())
    learner.module.eval()
    return _mean(history)


def _losses(learner: NetworkLearner, batch: Batch, share: float) -> Tensor:
    """`share` is that of the search in the value's target."""
    obs, mask, policy, result, searched, owner = (
        torch.from_numpy(array).to(learner.device) for array in batch
    )
    logits, value, ownership = learner.heads(obs)
    losses = [
        -(policy * masked(logits, mask)).sum(1).mean(),
        (value - torch.lerp(result, searched, share)).square().mean(),
    ]
    if ownership is not None:
        losses.append((ownership - owner.flatten(1)).square().mean())
    return torch.stack(losses)


def _mean(history: Iterable[Tensor]) -> dict[str, float]:
    rows = list(history)
    return dict(zip(_LOSSES, torch.stack(rows).mean(0).tolist() if rows else [], strict=False))
