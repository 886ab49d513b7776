"""AlphaZero: each generation plays games with search, then learns from the recent ones."""

import contextlib
import itertools
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import nn

from .. import _core, selfplay
from .._analysis.evaluators import DEFAULT
from .._nn.network import masked
from .._support.files import StrPath
from .._values.board import Board
from .._values.color import Color
from ..selfplay._guided import Settings
from ..selfplay._load import Batch
from ..selfplay._plan import EnginePlan, Plan, Runner, begun, carry_out
from ..selfplay._shards import Shard
from ._cluster import players
from ._folder import Folder
from ._monitor import Callback, Monitor, Watchers
from ._settings import AlphaZeroRun
from ._student import Student, enrol, reproducibly, restored

_LOSSES = ["policy_loss", "value_loss", "ownership_loss"]
_COLUMNS = ["generation", "games", "steps", "seconds", *_LOSSES, "elo", "elo_search"]


def alphazero(
    setup: Board | str | None = None,
    *,
    out: StrPath | None = None,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    simulations: int | None = None,
    imitation: float | None = None,
    device: str | torch.device = "cpu",
    resume: bool = False,
    ray: str | None = None,
    progress: bool = True,
    network: nn.Module | StrPath | None = None,
    callback: Callback | None = None,
    tensorboard: bool = False,
    territory: bool | None = None,
    channels: int | None = None,
    blocks: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    nodes: int | None = None,
    opening_turns: int | None = None,
    games: int | None = None,
    window: int | None = None,
    reuse: float | None = None,
    search_share: float | None = None,
) -> Any:
    """Train a network by self-play with Gumbel search, and return it.

    Ctrl-C stops early, and returns the last finished generation's network. A module may return a
    third tensor, ``(batch, squares)``, which then learns who will own each square.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``6x6``.
        network: Any module from ``float32`` observations to ``(logits, value)``, or a checkpoint's
            path. It is trained from the weights that it has. By default it is a new `Network`.
        minutes, steps: Stop after the generation that passes either. A step is one searched
            action. With neither, train for 20 minutes.
        seed: The default is 0. With `steps` alone, a run on a CPU repeats on the same machine.
        simulations: As for `selfplay.generate` (16).
        imitation: The share of the budget, from 0 (the default) to 1, in which the engine plays
            the games. It comes first, and gives a far quicker start.
        ray: The address of a Ray cluster on which to play the games.
        device: Where PyTorch runs the network.
        out: A new or empty folder for the settings, the checkpoints and the curve.
        resume: Go on from the last checkpoint in `out`, under its settings. Only the budget can
            change, and it counts what is already spent. A module of your own must be passed again.
        progress: Show a progress bar and the result.
        callback: Called with each row of ``curve.csv``, as a dict, and the module. Returning
            ``False`` ends the run as Ctrl-C does.
        tensorboard: Write the curve for TensorBoard too, in `out`.
        territory: Whether observations have the territory planes (yes).
        channels, blocks: Of a new `Network` (32, and a third of the board's side but at least 2).
        learning_rate: For the first third of the run (0.008). It then falls in a line.
        batch_size: Samples in each update (256).
        nodes: For each turn that the engine plays (2,000).
        opening_turns: The most random turns at the start of a game (3).
        games: In each generation (256). With `ray`, for each CPU.
        window: The generations from which samples are drawn (16).
        reuse: How often a sample is drawn, each time under a random symmetry (4).
        search_share: Of the value's target (0.5). The rest is the game's result.
    """
    arguments, folder = dict(locals()), Folder.of(out, "alphazero", resume)
    watchers = Watchers(progress, callback, tensorboard)
    run = AlphaZeroRun.asked(arguments, folder)
    run, student = enrol(run, arguments, folder, run.simulations)
    monitor = Monitor(run, student, folder, watchers, _COLUMNS)
    with contextlib.ExitStack() as stack:
        # The games need a folder, even if nothing is to be kept.
        store = folder or Folder(
            stack.enter_context(tempfile.TemporaryDirectory()), "alphazero", False
        )
        runner, shards = stack.enter_context(players(ray))
        with reproducibly(run.seed + monitor.steps, student), monitor.running():
            _train(run, store, monitor, student, runner, shards)
    if folder and folder.rows:
        restored(student.module, folder.checkpoint(len(folder.rows)))
    return student.module


def _train(
    run: AlphaZeroRun,
    store: Folder,
    monitor: Monitor,
    student: Student,
    runner: Runner,
    shards: int,
) -> None:
    generation, games = (int(monitor.last.get(name, 0)) for name in ("generation", "games"))
    while monitor.done < 1:
        generation += 1
        rng, out = _core.Rng(run.seed, generation), store.data(generation)
        plan = _plan(run, out, rng.seed(), shards, imitating=monitor.done < run.imitation)
        imitating = isinstance(plan, EnginePlan)
        steps = _play(plan, DEFAULT if imitating else student.evaluate, out, runner)
        rate = run.learning_rate * min(1.0, 1.5 * (1.01 - monitor.done))
        recent = [store.data(g) for g in range(generation, 0, -1)[: run.window]]
        batches = _batches(run, recent, rng, math.ceil(run.reuse * steps / run.batch_size))
        # The engine varies its moves so much that its games' results say little.
        losses = _learn(student, batches, rate, 1.0 if imitating else run.search_share)

        games += plan.games
        monitor.advance(steps, generation=generation, games=games, **losses)
        monitor.summary = f"It has played {games:,} games."
        monitor.record()


def _plan(run: AlphaZeroRun, out: Path, seed: int, shards: int, imitating: bool) -> Plan:
    """A generation's games. One that a killed run has begun goes on as it began."""
    games = shards * run.games
    if about := begun(out):
        games, imitating = about["games"], about["algorithm"] == "engine"
    settings = Settings(
        run.nodes if imitating else run.simulations,
        territory=run.territory,
        training=True,
        batch_size=run.games,
        threads=_core.CORES,
    )
    return (EnginePlan if imitating else Plan)(
        run.board, games, run.games, seed, settings, run.opening_turns
    )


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
    student: Student, batches: Iterator[Batch], rate: float, share: float
) -> dict[str, float]:
    """Returns the mean of each loss. `share` is that of the search in the value's target."""
    history = []
    student.module.train()
    for batch in batches:
        obs, mask, policy, result, searched, owner = (
            torch.from_numpy(a).to(student.device) for a in batch
        )
        logits, value, ownership = student.heads(obs)
        losses = [
            -(policy * masked(logits, mask)).sum(1).mean(),
            (value - torch.lerp(result, searched, share)).square().mean(),
        ]
        if ownership is not None:
            losses.append((ownership - owner.flatten(1)).square().mean())
        student.optimiser.descend(torch.stack(losses).sum(), rate)
        history.append(torch.stack(losses).detach())
    student.module.eval()
    return dict(
        zip(_LOSSES, torch.stack(history).mean(0).tolist() if history else [], strict=False)
    )
