"""AlphaZero: each generation plays games with search, then learns from the recent ones."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import torch

from .. import _core, selfplay
from .._nn.network import Network, as_device, masked, seeded
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from .._values.color import Color
from ..agents import Neural
from ..selfplay._guided import Settings, simulation_count
from ..selfplay._load import Batch
from ..selfplay._plan import Plan, Runner, carry_out
from ..selfplay._shards import Shard
from ._cluster import players
from ._folder import Folder
from ._imitation import ALGORITHM, Imitation
from ._monitor import Monitor
from ._optimiser import Optimiser
from ._run import Run

CHANNELS = 32
GAMES_PER_SHARD = 256
# The most random turns before a game. Without them, self-play narrows to a few openings.
OPENING_TURNS = 3
# The generations from which each one's training draws.
WINDOW = 16
# How often a searched action is trained on, in all, each time under another symmetry.
# Without the symmetries, a short run scored a third as much against `Greedy`.
REUSE = 4
MINIBATCH = 256
LEARNING_RATE = 8e-3
# The share of the value target that is the search's value. The rest is the game's result.
SEARCH_SHARE = 0.5

_LOSSES = ["policy_loss", "value_loss", "ownership_loss"]
_COLUMNS = ["generation", "games", "steps", "seconds", *_LOSSES, "elo"]


@dataclasses.dataclass(frozen=True)
class _Run(Run):
    minutes: float | None = 20.0
    simulations: int = 16
    imitation: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        share = checks.share("imitation", self.imitation)
        vars(self).update(simulations=simulation_count(self.simulations, least=1), imitation=share)


def alphazero(
    setup: Board | str | None = None,
    *,
    out: StrPath,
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
) -> Network:
    """Train a network by self-play with Gumbel search, and return it.

    Ctrl-C stops early, and returns the last finished generation's network.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``6x6``.
        out: A new or empty folder, for the settings, checkpoints, data and ``curve.csv``.
        minutes, steps: Stop after the generation that passes either. A step is one searched
            action. With neither, train for 20 minutes.
        seed: The default is 0. With `steps` alone, a run repeats on the same machine.
        simulations: As for `selfplay.generate`. The default is 16.
        imitation: The share of the budget, from 0 (the default) to 1, in which the engine plays
            the games. It comes first, and gives a far quicker start on a large board.
        device: Where PyTorch runs the network.
        resume: Go on with the run in `out`, under its settings. Only the budget can change, and
            it counts what is already spent.
        ray: The address of a Ray cluster on which to play the games.
        progress: Show a progress bar and the result.
    """
    folder, device = Folder(out, "alphazero", _COLUMNS), as_device(device)
    run = _Run.asked(
        setup,
        {"misere": misere, "teams": teams, "first": first},
        folder.reopen() if checks.flag("resume", resume) else None,
        minutes=minutes,
        steps=steps,
        seed=seed,
        simulations=simulations,
        imitation=imitation,
    )
    with players(ray) as (runner, shards), Monitor(run, folder, progress) as monitor:
        _train(run, folder, monitor, _latest(run, folder).to(device), runner, shards)
    return _latest(run, folder).to(device)


def _latest(run: Run, folder: Folder) -> Network:
    if folder.rows:
        return Network.load(folder.checkpoint(len(folder.rows)))
    shape = run.board.observation(territory=True).shape
    with seeded(run.seed):
        # Enough blocks for each square to see across the board.
        return Network(shape, channels=CHANNELS, blocks=max(2, max(shape[1:]) // 3))


def _train(
    run: _Run, folder: Folder, monitor: Monitor, network: Network, runner: Runner, shards: int
) -> None:
    # On Zen 5, which has instructions for it, bfloat16 trains about 1.7 times as fast.
    network._bfloat16 = True
    optimiser, agent = Optimiser(network), Neural(network, simulations=run.simulations)
    games = int(monitor.last.get("games", 0))
    while monitor.done < 1:
        generation = len(folder.rows) + 1
        rng, out = _core.Rng(run.seed, generation), folder.data(generation)
        plan = _plan(run, out, rng.seed(), shards, imitating=monitor.done < run.imitation)
        steps = _play(plan, network, out, runner)
        rate = LEARNING_RATE * min(1.0, 1.5 * (1.01 - monitor.done))
        recent = [folder.data(g) for g in range(generation, 0, -1)[:WINDOW]]
        passes = itertools.chain.from_iterable(_batches(recent, rng.seed()) for _ in range(REUSE))
        batches = itertools.islice(passes, math.ceil(REUSE * steps / MINIBATCH))
        # The engine varies its moves so much that its games' results say little.
        share = 1.0 if isinstance(plan, Imitation) else SEARCH_SHARE
        losses = _learn(network, optimiser, batches, rate, share)

        games += plan.games
        monitor.advance(steps)
        monitor.record(network, agent, generation=generation, games=games, **losses)
        monitor.summary = f"It has played {games:,} games."


def _plan(run: _Run, out: Path, seed: int, shards: int, imitating: bool) -> Plan:
    """A generation's games. One that a killed run has begun goes on as it began."""
    games = shards * GAMES_PER_SHARD
    if begun := next(out.glob("*.parquet"), None):
        about = Shard.read(begun).settings
        games, imitating = about["games"], about["algorithm"] == ALGORITHM
    settings = Settings(run.simulations, territory=True, training=True, batch_size=GAMES_PER_SHARD)
    if imitating:
        return Imitation(run.board, games, GAMES_PER_SHARD, seed, settings)
    return Plan(run.board, games, GAMES_PER_SHARD, seed, settings, OPENING_TURNS)


def _play(plan: Plan, network: Network, out: Path, runner: Runner) -> int:
    """Returns the number of searched actions."""
    paths = carry_out(plan, network.evaluate, out, resume=True, progress=False, runner=runner)
    steps = sum(Shard.read(path).searched_actions() for path in paths)
    if not steps:
        raise ValueError("every action is forced from this start, so there is nothing to learn")
    return steps


def _batches(folders: list[Path], seed: int) -> Iterator[Batch]:
    return selfplay.load(
        folders, batch_size=MINIBATCH, seed=seed, territory=True, buffer_size=10**6
    )


def _learn(
    network: Network, optimiser: Optimiser, batches: Iterator[Batch], rate: float, share: float
) -> dict[str, float]:
    """Returns the mean of each loss. `share` is as `SEARCH_SHARE`."""
    device, history = network.policy.weight.device, []
    for batch in batches:
        obs, mask, policy, result, searched, owner = (torch.from_numpy(a).to(device) for a in batch)
        logits, value, ownership = network._heads(obs)
        losses = torch.stack(
            [
                -(policy * masked(logits, mask)).sum(1).mean(),
                (value - torch.lerp(result, searched, share)).square().mean(),
                (ownership - owner.flatten(1)).square().mean(),
            ]
        )
        optimiser.descend(losses.sum(), rate)
        history.append(losses.detach())
    means = torch.stack(history).mean(0).tolist()
    return {name: round(mean, 4) for name, mean in zip(_LOSSES, means, strict=True)}
