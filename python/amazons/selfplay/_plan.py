"""A self-play job, cut into shards that can be played anywhere and in any order."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from tqdm import tqdm

from .. import _core
from .._support.files import StrPath, replacing
from .._support.stopping import check_stop
from .._values.board import Board
from . import _shards
from ._guided import Evaluate, Settings, drive


@dataclasses.dataclass(frozen=True)
class Plan:
    """Game `i` depends only on this plan, `i` and the evaluations."""

    start: Board
    games: int
    games_per_shard: int
    seed: int
    settings: Settings
    # Each game starts after up to this many random turns.
    opening_turns: int = 0

    def numbers(self, shard: int) -> range:
        return range(self.games)[shard * self.games_per_shard :][: self.games_per_shard]

    def identity(self) -> dict[str, Any]:
        """What the shards of one job have in common."""
        return {
            "start": self.start.fen(),
            "misere": self.start.misere,
            "games": self.games,
            "games_per_shard": self.games_per_shard,
            "seed": self.seed,
            "simulations": self.settings.simulations,
            "algorithm": self.settings.algorithm,
        }

    def play(
        self, shard: int, evaluate: Evaluate, report: Callable[[int], object] = lambda games: None
    ) -> bytes:
        """The file of one shard. `report` is told often how many of its games are over."""
        numbers = self.numbers(shard)
        starts = list(map(self._opening, numbers))
        games = self._games(starts, numbers.start, evaluate, report)
        return _shards.encode(starts, numbers.start, games, self.identity())

    def on_one_thread(self) -> "Plan":
        return dataclasses.replace(self, settings=dataclasses.replace(self.settings, threads=1))

    def _opening(self, number: int) -> _core.History:
        # A game's search draws on the stream of its number, so this counts from the other end.
        start, rng = self.start._history, _core.Rng(self.seed, 2**64 - 1 - number)
        for _ in range(number % (self.opening_turns + 1)):
            move = _core.Player.random().choose(start, rng)
            if move and start.after(move).winner is None:
                start = start.after(move)
        return start.restart(None, None, None)

    def _games(
        self,
        starts: list[_core.History],
        first: int,
        evaluate: Evaluate,
        report: Callable[[int], object],
    ) -> list[_shards.Played]:
        pool = _core.Pool(starts, self.settings, self.seed, first)

        def tick() -> None:
            check_stop()
            report(pool.finished)

        drive(pool, evaluate, tick)
        return pool.take()


class Job(Protocol):
    """Work in shards, such as a `Plan`. `model` is whatever its games are played with."""

    def play(self, shard: int, model: Any, report: Callable[[int], object], /) -> Any: ...
    def on_one_thread(self) -> "Job": ...


# Plays the given shards of a job, and yields each one's number and result once. It may tell the
# last argument how many games of an unfinished shard are over.
Runner = Callable[[Job, Any, Sequence[int], Callable[[int], object]], Iterable[tuple[int, Any]]]


def run_here(
    job: Job, model: Any, shards: Sequence[int], report: Callable[[int], object]
) -> Iterable[tuple[int, Any]]:
    return ((shard, job.play(shard, model, report)) for shard in shards)


def carry_out(
    plan: Plan, evaluate: Evaluate, out: StrPath, resume: bool, progress: bool, runner: Runner
) -> list[Path]:
    """Have the shards that `out` lacks played, and write each as it comes."""
    _shards.require()
    count = -(-plan.games // plan.games_per_shard)
    paths = [Path(out, f"shard-{shard:06}.parquet") for shard in range(count)]
    _prepare(Path(out), plan, resume)
    missing = [shard for shard, path in enumerate(paths) if not path.exists()]
    done = plan.games - sum(len(plan.numbers(shard)) for shard in missing)
    with tqdm(total=plan.games, initial=done, unit="game", delay=1, disable=not progress) as bar:

        def report(games: int) -> None:
            bar.update(done + games - bar.n)

        for shard, content in runner(plan, evaluate, missing, report):
            with replacing(paths[shard]) as file:
                file.write(content)
            done += len(plan.numbers(shard))
            report(0)
    return paths


def _prepare(out: Path, plan: Plan, resume: bool) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if not resume and any(out.iterdir()):
        raise FileExistsError(f"{out} is not empty: choose another folder, or pass resume=True")
    for path in out.glob("*.parquet"):
        found = _shards.Shard.read(path).settings
        if other := [key for key, value in plan.identity().items() if found.get(key) != value]:
            raise FileExistsError(f"{out} holds another run, with a different {other[0]}")
    for draft in out.glob(".shard-*.part"):
        draft.unlink()
