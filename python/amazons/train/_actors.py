"""`Actors`: games in the background, here or on a Ray cluster."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .. import _core, selfplay
from .._models.model import Model, ModelLike, as_model
from .._models.samples import Samples, played
from .._support import checks
from .._support.files import StrPath, visible
from .._support.jobs import Report, Runner, run_here
from .._support.pickles import exported
from .._support.stopping import awaited, check_stop, executor
from .._values.board import Board

T = TypeVar("T")


@exported("amazons.train")
class Actors:
    """Plays games while the caller learns. Use it in a ``with`` block, whose end stops the games.

    Each method starts a job, and returns a function that waits for its result. A job's games depend
    on its arguments alone, so a run repeats however the playing and the learning interleave.

    Args:
        ray: The address of a Ray cluster on which to play.
        gpus: The fraction of a GPU for each of its tasks.
        threads: For the games that are played here. The default is one for each core.
        background: With ``False``, a job is played here only once its result is asked for.

    Attributes:
        count: The shards that can be played at once: 1 here, and one for each CPU of a cluster.
        depth: The jobs to keep started, so that no actor waits: 1 here, and 2 on a cluster.
    """

    def __init__(
        self,
        ray: str | None = None,
        gpus: float = 0,
        threads: int | None = None,
        background: bool = True,
    ) -> None:
        if gpus and ray is None:
            raise ValueError("ray_gpus= needs ray=, the address of a cluster")
        self._ray, self._gpus, self._background = ray, gpus, background or ray is not None
        self._threads = _core.CORES if threads is None else checks.threads(threads)
        self._runner: Runner = run_here
        self.count, self.depth = 1, 1 if ray is None else 2

    def __enter__(self) -> Actors:
        with contextlib.ExitStack() as stack:
            if self._ray is not None:
                from ..integrations import ray

                self._runner, self.count = stack.enter_context(ray.cluster(self._ray, self._gpus))
            self._pool = stack.enter_context(executor(self.depth))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start(self, job: Callable[[], T]) -> Callable[[], T]:
        return (
            functools.partial(awaited, self._pool.submit(job))
            if self._background
            else functools.cache(job)
        )

    def generate(
        self,
        agent: ModelLike,
        setups: Sequence[Board],
        *,
        out: StrPath,
        games: int,
        seed: int,
        **options: Any,
    ) -> Callable[[], list[Path]]:
        """`selfplay.generate` of about `games` games for each of `count`, shared among the setups.

        Shards that `out` has already, from a run that was killed, are not played again.
        """
        each, seeds = -(-games // len(setups)), _core.Rng(seed, 0)
        options |= {"games": self.count * each, "games_per_shard": each, "threads": self._threads}
        options |= {"resume": True, "progress": False, "_runner": self._runner}

        def play() -> list[Path]:
            paths = []
            for index, setup in enumerate(setups):
                folder = Path(f"{out}-{index}" if index else out)
                try:
                    paths += selfplay.generate(
                        agent, setup=setup, out=folder, seed=seeds.seed(), **options
                    )
                except FileExistsError:
                    # They were played under other settings, such as those of a larger cluster.
                    if not (found := visible(folder, "*.parquet")):
                        raise
                    paths += found
            return paths

        return self._start(play)

    def td_games(
        self,
        evaluation: ModelLike,
        setups: Sequence[Board],
        *,
        games: int,
        seed: int,
        nodes: int,
        lam: float,
        exploration: float,
        opening_turns: int,
        other_boards: float,
    ) -> Callable[[], Samples]:
        """The engine's self-play, `games` for each of `count`, with the arguments of `td`.

        The result is a structured array of positions, for an evaluation's ``values``. Its field
        ``target`` is each one's TD(lambda) return, and ``awaits_arrow`` says if it is in mid-turn.
        """
        recipe = {"nodes": nodes, "lam": lam, "exploration": exploration}
        recipe |= {"opening_turns": opening_turns, "other_boards": other_boards}
        job, model = (
            _TdGames(list(setups), recipe, seed, games, self._threads),
            as_model(evaluation),
        )

        def play() -> Samples:
            found = dict(self._runner(job, model, range(self.count), lambda _: None))
            return np.concatenate([found[shard] for shard in range(self.count)])

        return self._start(play)


@dataclasses.dataclass(frozen=True)
class _TdGames:
    """A `Job` of `games` games in each shard."""

    starts: list[Board]
    recipe: dict[str, Any]
    seed: int
    games: int
    threads: int

    def play(
        self, shards: Sequence[int], model: Model, report: Report
    ) -> Iterator[tuple[int, Samples]]:
        def poll() -> None:
            check_stop()
            report(0)

        for shard in shards:
            found = []
            for index, start in enumerate(self.starts):
                first, end = (self.games * n // len(self.starts) for n in (index, index + 1))
                games = self.seed, shard * self.games + first, end - first
                found.append(
                    played(model.native(), start._history, self.recipe, games, (self.threads, poll))
                )
            yield shard, np.concatenate(found)

    def on_one_thread(self) -> _TdGames:
        return dataclasses.replace(self, threads=1)
