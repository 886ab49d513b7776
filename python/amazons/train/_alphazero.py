"""AlphaZero: each generation plays games with search, then learns from the recent ones."""

import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from .. import _core, selfplay
from .._games import elo
from .._games.matches import match
from .._nn.network import Network, as_device, masked, seeded
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from .._values.color import Color
from ..agents import Neural
from ..selfplay._guided import Settings
from ..selfplay._load import Batch
from ..selfplay._plan import Plan, Runner, carry_out, run_here
from ..selfplay._shards import Shard
from ._folder import Folder
from ._imitation import ALGORITHM, Imitation
from ._optimiser import Optimiser
from ._run import Run

# docs/selfplay.md has the measured gain of these choices.
CHANNELS = 32
GAMES_PER_SHARD = 256
# The most random turns before a game. Without them, self-play narrows to a few openings.
OPENING_TURNS = 3
# The generations from which each one's training draws.
WINDOW = 16
# How often a searched action is trained on, in all, each time under another symmetry.
REUSE = 4
MINIBATCH = 256
LEARNING_RATE = 8e-3
OWNERSHIP_WEIGHT = 1.0
# The share of the value target that is the search's value. The rest is the game's result.
SEARCH_SHARE = 0.5
BFLOAT16 = True
MUON = True

_RATINGS, _GAMES_PER_RATING = 8, 64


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
    folder, device = Folder(out), as_device(device)
    before = Run(**folder.reopen()) if checks.flag("resume", resume) else None
    usual = before or Run()
    start = Board(usual.board if setup is None else setup, misere=misere, teams=teams, first=first)
    budget = {"minutes": minutes, "steps": steps}
    run = usual.changed(start, budget, seed=seed, simulations=simulations, imitation=imitation)
    if before and not run.continues(before):
        raise ValueError(f"{out} holds another run: to resume it, change only minutes or steps")

    with _players(ray) as (runner, shards):
        (folder.write_settings if before else folder.create)(dataclasses.asdict(run))
        with contextlib.suppress(KeyboardInterrupt):
            _train(run, folder, _latest(run, folder).to(device), runner, shards, progress)
    if progress and folder.rows:
        rating = next((row["elo"] for row in reversed(folder.rows) if row["elo"] != ""), "unknown")
        print(f"After {folder.total('games'):,.0f} games its Elo against greedy is {rating}.")
        print(f"Saved {folder.path / 'model.safetensors'} and {folder.path / 'curve.csv'}")
    return _latest(run, folder).to(device)


@contextlib.contextmanager
def _players(address: str | None) -> Iterator[tuple[Runner, int]]:
    """What plays the shards, and how many it can play at once."""
    if address is None:
        yield run_here, 1
    else:
        from ..integrations import ray

        with ray._connected(address) as workers:
            yield ray._run_on_cluster, workers


def _latest(run: Run, folder: Folder) -> Network:
    if folder.rows:
        return Network.load(folder.checkpoint(len(folder.rows)))
    shape = run.board.observation(territory=True).shape
    with seeded(run.seed):
        # Enough blocks for each square to see across the board.
        return Network(shape, channels=CHANNELS, blocks=max(2, max(shape[1:]) // 3))


def _train(
    run: Run, folder: Folder, network: Network, runner: Runner, shards: int, progress: bool
) -> None:
    network._bfloat16 = BFLOAT16
    optimiser = Optimiser(network, MUON)
    games, steps = int(folder.total("games")), int(folder.total("steps"))
    began = time.monotonic() - folder.total("seconds")
    done = run.done(folder.total("seconds"), steps)
    layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1.0, initial=done, bar_format=layout, disable=not progress) as bar:
        while done < 1:
            generation = len(folder.rows) + 1
            stream = _core.Rng(run.seed, generation)
            out = folder.data(generation)
            plan = _plan(run, out, stream.seed(), shards, imitating=done < run.imitation)
            new = _play(plan, network, out, runner)
            rate = LEARNING_RATE * min(1.0, 1.5 * (1.01 - done))
            recent = [folder.data(g) for g in range(generation, 0, -1)[:WINDOW]]
            passes = (_batches(recent, stream.seed()) for _ in range(REUSE))
            batches = itertools.islice(itertools.chain.from_iterable(passes), _updates(new))
            # The engine varies its moves so much that its games' results say little.
            share = 1.0 if isinstance(plan, Imitation) else SEARCH_SHARE
            losses = _learn(network, optimiser, batches, rate, share)

            games, steps = games + plan.games, steps + new
            before, done = done, run.done(time.monotonic() - began, steps)
            rated = int(before * _RATINGS) < int(done * _RATINGS)
            row: dict[str, Any] = {
                "generation": generation,
                "games": games,
                "steps": steps,
                **losses,
            }
            row["elo"] = _rating(run, network) if rated else ""
            folder.commit(network, {**row, "seconds": round(time.monotonic() - began, 1)})
            if rated:
                bar.set_postfix_str(f"Elo {row['elo']:+} against greedy", False)
            bar.update(done - bar.n)


def _plan(run: Run, out: Path, seed: int, shards: int, imitating: bool) -> Plan:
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


def _updates(steps: int) -> int:
    return math.ceil(REUSE * steps / MINIBATCH)


def _learn(
    network: Network,
    optimiser: Optimiser,
    batches: Iterator[Batch],
    rate: float,
    search_share: float,
) -> dict[str, Any]:
    """Returns the mean of each loss."""
    device, history = network.policy.weight.device, []
    for batch in batches:
        obs, mask, policy, result, searched, owner = (torch.from_numpy(a).to(device) for a in batch)
        logits, value, ownership = network._heads(obs)
        losses = torch.stack(
            [
                -(policy * masked(logits, mask)).sum(1).mean(),
                (value - torch.lerp(result, searched, search_share)).square().mean(),
                (ownership - owner.flatten(1)).square().mean(),
            ]
        )
        optimiser.descend(losses[0] + losses[1] + OWNERSHIP_WEIGHT * losses[2], rate)
        history.append(losses.detach())
    means = torch.stack(history).mean(0).tolist()
    names = "policy_loss", "value_loss", "ownership_loss"
    return {name: round(mean, 4) for name, mean in zip(names, means, strict=True)}


def _rating(run: Run, network: Network) -> int:
    """The Elo against `Greedy`, the ladder's zero. Half a win and half a loss keep it finite."""
    agent = Neural(network, simulations=run.simulations)
    options: dict[str, Any] = {"setup": run.board, "seed": run.seed, "progress": False}
    result = match(agent, "greedy", games=_GAMES_PER_RATING, **options)
    if result.interrupted:
        raise KeyboardInterrupt
    return round(elo.elo((result.wins + 0.5) / (_GAMES_PER_RATING + 1)))
