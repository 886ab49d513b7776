"""Temporal-difference learning: an evaluation learns from the engine's games against itself.

This file uses only public names, so you can copy it and change it.
"""

import collections
import math
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import amazons
from amazons.agents import Search
from amazons.train import Actors, Evaluation, PatternEvaluation, Training, trainer

Fraction = Annotated[float, 0, 1]
Samples = NDArray[np.void]
Module = Evaluation | PatternEvaluation

ROWS = 50
# Most is learned early, so the ratings are closer together there.
RATINGS = 0.005, 0.015, 0.04, 0.1, 0.2, 0.4, 0.7
# The engine wins more surely from a lead than the players of these games do.
SHARPNESS = 1.55
# Positions before an arrow are many, and their targets are soon out of date. So they come from so
# many generations, and a batch has so many of them for each of the others.
ARROW_WINDOW, ARROW_RATIO = 2, 0.6


class Batch(NamedTuple):
    between_turns: Samples
    before_arrow: Samples


def td_loss(model: Module, batch: Batch) -> dict[str, Tensor]:
    values, count = model.values(*batch), len(batch.between_turns)
    targets = torch.from_numpy(np.concatenate([part["target"] for part in batch]))
    errors = (values - targets.to(values.device)).square()
    return {"value_loss": errors[:count].mean(), "arrow_loss": errors[count:].sum() / count}


def linear_decay(progress: float) -> float:
    return max(0.03, 1 - progress)


@trainer
def td(
    setup: amazons.Board | str | Sequence[amazons.Board | str] = "standard",
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: amazons.Color | str | None = None,
    evaluation: Module | Callable[[], Module] | str | os.PathLike[str] | None = None,
    architecture: Literal["counts", "patterns"] | None = None,
    hidden: Sequence[int] | None = None,
    optimizer: Callable[[Any], torch.optim.Optimizer] | None = None,
    schedule: Callable[[float], float] = linear_decay,
    learning_rate: Fraction = 0.007,
    batch_size: Annotated[int, 2, 10**6] | None = None,
    nodes: Annotated[int, 1, 10**7] | None = None,
    last_nodes: Annotated[int, 1, 10**7] | None = None,
    games: Annotated[int, 1, 100_000] | None = None,
    window: Annotated[int, 1, 10_000] | None = None,
    reuse: Annotated[float, 0.001, 1000] = 2.0,
    lam: Fraction = 0.7,
    exploration: Fraction = 0.2,
    opening_turns: Annotated[int, 0, 128] = 4,
    other_boards: Fraction = 0.0,
    ray: str | None = None,
    minutes: float | None = 2.0,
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
    """Train an evaluation on the engine's games against itself, and return it.

    Play it with ``Search(evaluation=...)``. A step is one turn. By default the searches, the
    generations, the window and the batches grow with the steps, so that it goes on learning.
    [The shared arguments](training.md#shared-arguments) are not listed here.

    Args:
        evaluation: A module to train in place, what makes one, or a file. By default it is a new
            one, with random weights.
        architecture: Of a new one: ``patterns``, the default, is a `PatternEvaluation`, and
            ``counts`` is an `Evaluation`.
        hidden: The units of each hidden layer. With this, a new one is an `Evaluation`.
        batch_size: Samples in each update. By default it grows from 512 to 2,048.
        nodes: For each turn. The default is 100, and 100 more for each million steps.
        last_nodes: Makes the nodes grow geometrically, to this many at the end of the run.
        games: In each generation. With `ray`, for each CPU. By default it grows from 32 to 128.
        window: The generations from which samples are drawn. By default it grows from 8 to 32.
        reuse: The replay ratio: how often a sample is drawn, on average.
        lam: The lambda of the TD(lambda) targets.
        exploration: The side that is ahead plays at random with this probability times its value.
        other_boards: The fraction of games on random rectangles with random amazons.
    """
    run = Training(
        "td",
        dict(locals()),
        step="one turn",
        new_model={"architecture": "patterns"},
        ratings=RATINGS,
        learner_threads=1,
    )
    learner, actors = (
        run.learner,
        Actors(ray, threads=threads and max(1, threads - 1), background=threads != 1),
    )
    model: Any = learner.module

    def grown(given: int | None, first: int) -> int:
        """Four times the first, after 7.5 million steps."""
        return given or round(first * min(4, (1 + run.steps / 500_000) ** 0.5))

    def search_nodes() -> int:
        """Short searches teach much at first, but later only what the search finds anyway."""
        if last_nodes:
            return round((nodes or 100) * math.pow(last_nodes / (nodes or 100), run.progress))
        return nodes or 100 + run.steps // 10_000

    def start(generation: int) -> tuple[int, Callable[[], Samples]]:
        """The games of a generation, and what waits for their samples."""
        return (count := grown(games, 32)) * actors.count, actors.td_games(
            model,
            run.setups,
            games=count,
            seed=int(np.random.default_rng([seed, generation]).integers(2**63)),
            nodes=search_nodes(),
            lam=lam,
            exploration=exploration,
            opening_turns=opening_turns,
            other_boards=other_boards,
        )

    with run, actors:
        if run.is_new:
            run.record(generation=0, games=0)
        generation, played = (
            max(row.get(name, 0) for row in run.rows) for name in ("generation", "games")
        )
        ahead = range(generation + 1, generation + 1 + actors.depth * (run.progress < 1))
        playing = collections.deque(map(start, ahead))
        turns, arrows = (
            collections.deque[Samples](),
            collections.deque[Samples](maxlen=ARROW_WINDOW),
        )
        while run.progress < 1:
            (new_games, wait), generation = playing.popleft(), generation + 1
            samples, size = wait(), grown(batch_size, 512)
            turns.appendleft(samples[samples["awaits_arrow"] == 0])
            arrows.appendleft(samples[samples["awaits_arrow"] != 0])
            # The first games are so poor that they are soon best forgotten.
            while len(turns) > min(grown(window, 8), 1 + generation // 3):
                turns.pop()
            run.advance(len(turns[0]))
            if run.progress < 1:
                playing.append(start(generation + actors.depth))

            rng = np.random.default_rng([seed, generation, 1])
            updates = math.ceil(reuse * len(turns[0]) / size)
            halves = batches(arrows, updates, round(ARROW_RATIO * size), rng)
            for batch in map(Batch, batches(turns, updates, size, rng), halves):
                learner.step(td_loss, batch, run.progress)
            model.calibrate(SHARPNESS)

            played += new_games
            if run.is_rating_due:
                # The run's clock stands still during a rating, so the actors must too.
                for _, wait in playing:
                    wait()
            if run.has_passed(ROWS) or run.is_rating_due:
                run.record(generation=generation, games=played)
        if progress:
            result = amazons.match(
                Search(nodes=4000, evaluation=model),
                "greedy",
                games=100,
                setup=run.start,
                seed=seed,
            )
            run.summary = f"With 4,000 nodes it won {result.wins} of 100 games against greedy."
    return model


def batches(
    generations: Sequence[Samples], count: int, size: int, rng: np.random.Generator
) -> Iterator[Samples]:
    """Drawn uniformly from all the generations. In a batch, boards of one size stand together."""
    lengths = np.array([len(samples) for samples in generations])
    taken = rng.multinomial(count * size * bool(lengths.sum()), lengths / max(lengths.sum(), 1))
    parts = [
        one.take(rng.integers(len(one), size=n))
        for one, n in zip(generations, taken, strict=True)
        if n
    ]
    drawn = np.concatenate([generations[0][:0], *parts])
    for batch in np.split(drawn.take(rng.permutation(len(drawn))), count):
        yield batch.take(batch["size"].argsort(kind="stable"))
