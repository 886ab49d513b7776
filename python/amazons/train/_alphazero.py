"""AlphaZero with Gumbel search: actors play each generation while the last ones are learned.

This file uses only public names, so you can copy it and change it.
"""

import collections
import math
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import amazons
from amazons import selfplay
from amazons.agents import Search
from amazons.train import Actors, Training, trainer

Fraction = Annotated[float, 0, 1]

NEW_NETWORK = {"territory": False, "architecture": "graph", "channels": 32, "blocks": 4}
# That network levels off on the engine's games, so this much imitation gets a larger one.
LONG_MINUTES, LONG_STEPS, LARGE_NETWORK = 16, 1_500_000, {"channels": 48, "blocks": 6}


class Batch(NamedTuple):
    """The fields of `selfplay.load` as tensors, with ``float32`` planes and a ``bool`` mask."""

    obs: Tensor
    mask: Tensor
    policy: Tensor
    value: Tensor
    search_value: Tensor
    ownership: Tensor
    value_target: Tensor


def alphazero_loss(model: Callable[..., Any], batch: Batch) -> dict[str, Tensor]:
    """The policy's cross-entropy, and the squared errors of the value and of any ownership.

    The batch has ``obs``, ``mask``, ``policy``, ``value``, ``search_value`` and ``ownership``, as
    `selfplay.load` gives them but with a ``bool`` mask, and ``value_target``. A model's third
    output is taken for its ownership if it has a number for each square.
    """
    # `DistributedDataParallel` keeps its module's attributes to itself.
    owners = model, getattr(model, "module", None)
    has_head = any(getattr(one, "predicts_ownership", False) for one in owners)
    asks = {"ownership": True} if has_head else {}
    logits, value, *others = model(batch.obs, **asks)
    # A finite floor keeps 0 * log(0) a number.
    log_policy = logits.masked_fill(batch.mask == 0, -1e9).log_softmax(1)
    losses = {
        "policy_loss": -(batch.policy * log_policy).sum(1).mean(),
        "value_loss": (value.flatten() - batch.value_target).square().mean(),
    }
    if others and getattr(others[0], "shape", None) in (batch.ownership.shape, batch.policy.shape):
        losses["ownership_loss"] = (
            (others[0].flatten(1) - batch.ownership.flatten(1)).square().mean()
        )
    return losses


def late_decay(progress: float) -> float:
    """Constant for a third of the run, and then a linear decay."""
    return min(1.0, 1.5 * (1.01 - progress))


@trainer
def alphazero(
    setup: amazons.Board | str | Sequence[amazons.Board | str] = "6x6",
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: amazons.Color | str | None = None,
    network: nn.Module | Callable[[], nn.Module] | str | os.PathLike[str] | None = None,
    territory: bool | Literal["lookahead"] | None = None,
    architecture: Literal["graph", "resnet"] | None = None,
    channels: Annotated[int, 1, 4096] | None = None,
    blocks: Annotated[int, 0, 256] | None = None,
    loss: Callable[[Any, Batch], Mapping[str, Tensor]] = alphazero_loss,
    optimizer: Callable[[Any], torch.optim.Optimizer] | None = None,
    schedule: Callable[[float], float] = late_decay,
    learning_rate: Fraction = 0.012,
    ema: Fraction | None = None,
    batch_size: Annotated[int, 2, 10**6] | None = None,
    simulations: Annotated[int, 1, 10**6] = 16,
    games: Annotated[int, 1, 100_000] | None = None,
    window: Annotated[int, 1, 10_000] = 16,
    reuse: Annotated[float, 0.001, 1000] | None = None,
    search_share: Fraction = 0.5,
    imitation: Fraction = 0.0,
    nodes: Annotated[int, 1, 10**7] = 2000,
    opening_turns: Annotated[int, 0, 128] = 3,
    endings: Fraction = 0.25,
    ray: str | None = None,
    ray_gpus: Fraction = 0.0,
    minutes: float | None = 20.0,
    steps: int | None = None,
    seed: int = 0,
    device: str | torch.device | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool | str = False,
    config: str | os.PathLike[str] | None = None,
    keep: int | None = None,
    rate_every: int | None = None,
    rate_games: int | None = None,
    callback: Callable[[dict[str, Any], Any], object] | None = None,
    tensorboard: bool = False,
    progress: bool = True,
) -> Any:
    """Train a network by self-play with Gumbel search, and return it.

    A step is one searched action. [The shared arguments](training.md#shared-arguments) are not
    listed here.

    Args:
        ema: The decay, for each update, of a moving average of the weights. That average then plays
            the games, and is rated, saved and returned.
        batch_size: Samples in each update. The default is 128, or 256 for a `Network` of at least
            48 channels. On an accelerator it is eight times that.
        simulations: As for `selfplay.generate`.
        games: In each generation. With `ray`, for each CPU. By default they grow from 16 to 512, or
            on an accelerator from 128 to 4,096, since early games are soon out of date.
        window: The replay buffer holds about this many generations.
        reuse: The replay ratio: how often a sample is drawn, on average. The default is 4, and 1.5
            for the engine's games, which cost less.
        search_share: The weight of the search's value in the value target. The game's result has
            the rest.
        imitation: The first fraction of the run, in which the engine plays the games.
        nodes: For each turn that the engine plays.
        ray_gpus: The fraction of a GPU for each of Ray's tasks.
    """
    arguments, half = dict(locals()), threads and max(1, threads // 2)
    length = min((minutes or math.inf) / LONG_MINUTES, (steps or math.inf) / LONG_STEPS)
    run = Training(
        "alphazero",
        arguments,
        step="one searched action",
        new_model=NEW_NETWORK | LARGE_NETWORK if imitation * length >= 1 else NEW_NETWORK,
        simulations=simulations,
        learner_threads=half,
    )
    learner, actors = run.learner, Actors(ray, ray_gpus, half, background=threads != 1)

    scale = 1 if learner.device.type == "cpu" else 8
    is_large = (run.config["channels"] or 0) >= LARGE_NETWORK["channels"]
    batch_size = batch_size or (256 if is_large else 128) * scale

    def folders(generation: int) -> list[Path]:
        return sorted(data.glob(f"{generation:05}*"))

    def games_in(generation: int) -> int:
        return games or scale * min(512, max(16, 2 * generation))

    def start(generation: int) -> tuple[bool, Callable[[], list[Path]]]:
        """Whether the engine plays a generation, and what waits for its games."""
        imitates, count = run.progress < imitation, games_in(generation)
        return imitates, actors.generate(
            Search(nodes=nodes) if imitates else learner.agent(),
            run.setups,
            out=data / f"{generation:05}",
            games=count,
            seed=int(np.random.default_rng([seed, generation]).integers(2**63)),
            simulations=simulations,
            opening_turns=opening_turns,
            endings=endings,
            batch_size=count,
        )

    def as_batch(samples: tuple[Any, ...], weight: float) -> Batch:
        obs, mask, policy, value, searched, owner = (
            torch.from_numpy(a).to(learner.device) for a in samples
        )
        return Batch(
            obs.float(), mask.bool(), policy, value, searched, owner, value.lerp(searched, weight)
        )

    with tempfile.TemporaryDirectory() as scratch, run, actors:
        data = (run.folder or Path(scratch)) / "data"
        if run.is_new:
            run.record(generation=0, games=0)
        generation, played = (
            max(row.get(name, 0) for row in run.rows) for name in ("generation", "games")
        )
        ahead = range(generation + 1, generation + 1 + actors.depth * (run.progress < 1))
        playing, capacity = collections.deque(map(start, ahead)), 0
        while run.progress < 1:
            (imitated, wait), generation = playing.popleft(), generation + 1
            new_games, new_steps = selfplay.count(shards := wait())
            if not new_steps:
                raise ValueError(
                    "every action is forced from this start, so there is nothing to learn"
                )
            began = run.progress
            run.advance(new_steps)
            if run.progress < 1:
                playing.append(start(generation + actors.depth))

            # The buffer is filled afresh only when the generations have outgrown it.
            if window * new_steps > 1.25 * capacity:
                capacity = window * new_steps
                # No symmetry changes what a graph network answers.
                augment = run.config["architecture"] != "graph"
                replay = selfplay.Replay(
                    capacity, run.territory, augment, (seed + generation) % 2**64
                )
                earlier = range(max(1, generation - window + 1), generation)
                shards = [folder for old in earlier for folder in folders(old)] + shards
            replay.add(shards)
            # The engine varies its moves so much that its games' results say little.
            weight = 1.0 if imitated else search_share
            updates = math.ceil((reuse or (1.5 if imitated else 4)) * new_steps / batch_size)
            for update, samples in enumerate(replay.batches(batch_size, updates)):
                learner.step(
                    loss,
                    as_batch(samples, weight),
                    began + (run.progress - began) * update / updates,
                )

            played += new_games
            run.summary = f"It has played {played:,} games."
            if run.is_rating_due:
                # The run's clock stands still during a rating, so the actors must too.
                for _, wait in playing:
                    wait()
            run.record(generation=generation, games=played)
            for folder in folders(generation - window) if keep or not run.folder else []:
                shutil.rmtree(folder)
    return learner.module
