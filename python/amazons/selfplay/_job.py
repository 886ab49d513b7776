"""A self-play job, cut into shards that can be played anywhere and in any order."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import _core
from .._models.driving import answer_batch
from .._models.model import Model
from .._records import shards as shard_files
from .._support import parquet, terminal
from .._support.checks import Territory
from .._support.files import StrPath, own_folder, replacing, visible
from .._support.jobs import Report, Runner
from .._support.stopping import check_stop
from .._values.board import Board
from ..arrays._positions import Positions
from ..arrays._starts import fingerprint

# A start, and the seed and number of its game's random stream.
Seeded = tuple[_core.History, int, int]


@dataclasses.dataclass(frozen=True)
class Settings:
    """How to search, as the core reads it. For the engine, `simulations` are nodes."""

    simulations: int
    _: dataclasses.KW_ONLY
    territory: Territory
    batch_size: int
    algorithm: str = "gumbel"
    threads: int = 1
    # The fraction of the games that go on after their result is proven.
    endings: float = 0.0
    # Whether each batch is filled up to `batch_size` observations.
    pad: bool = False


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
    starts: Positions | None = None
    # The name of the engine's evaluation.
    evaluation: str | None = None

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
            "opening_turns": self.opening_turns,
            "starts": fingerprint(self.starts),
            "territory": self.settings.territory,
            "endings": self.settings.endings,
        } | ({"evaluation": self.evaluation} if self.settings.algorithm == "engine" else {})

    def on_one_thread(self) -> "Plan":
        return dataclasses.replace(self, settings=dataclasses.replace(self.settings, threads=1))

    def play(
        self, shards: Sequence[int], model: Model, report: Report
    ) -> Iterator[tuple[int, bytes]]:
        """The file of each shard. `report` is told how many games of the others are over."""
        play = self._with_network if model.is_network else self._with_engine
        for shard, games in play(shards, model, report):
            yield shard, shard_files.encode(games, self.numbers(shard).start, self.identity())

    def _starts(self, shard: int) -> list[Seeded]:
        # A game's search draws on the stream of its number, so its start counts from the other end.
        among = self.start._history if self.starts is None else self.starts._batch
        streams = [2**64 - 1 - number for number in self.numbers(shard)]
        starts = _core.draw_starts([among], self.opening_turns, self.seed, streams)
        return [(start, self.seed, n) for start, n in zip(starts, self.numbers(shard), strict=True)]

    def _with_network(
        self, shards: Sequence[int], model: Model, report: Report
    ) -> Iterator[tuple[int, _core.Episodes]]:
        """The next shard's games take the places of those that end, so the batches stay full."""
        games, settings = _core.SelfPlay(self.start._history, self.settings), self.settings
        evaluate, given = model.reader(self.start).evaluate, 0
        waiting, playing = collections.deque(shards), collections.deque[int]()
        while waiting or playing:
            while waiting and games.queued < 2 * settings.batch_size:
                playing.append(waiting.popleft())
                games.add(self._starts(playing[-1]))
            answer_batch(games, evaluate, pad=settings.batch_size * settings.pad)
            while playing and (over := games.take(*_ends(numbers := self.numbers(playing[0])))):
                yield playing.popleft(), over
                given += len(numbers)
            check_stop()
            report(games.finished - given)

    def _with_engine(
        self, shards: Sequence[int], model: Model, report: Report
    ) -> Iterator[tuple[int, _core.Episodes]]:
        done, given, settings = _core.Counter(), 0, self.settings

        def poll() -> None:
            check_stop()
            report(done.read() - given)

        for shard in shards:
            search = model.native(), self._starts(shard), settings.simulations, settings.endings
            yield shard, _core.demonstrate(*search, done, (settings.threads, poll))
            given = done.read()


def _ends(numbers: range) -> tuple[int, int]:
    return numbers.start, numbers.stop


def carry_out(
    plan: Plan, model: Model, out: StrPath, resume: bool, progress: bool, runner: Runner
) -> list[Path]:
    """Have the shards that `out` lacks played, and write each as it comes."""
    # A missing extra is met now, and not after the first games.
    parquet.arrow()
    count = -(-plan.games // plan.games_per_shard)
    paths = [Path(out, f"shard-{shard:06}.parquet") for shard in range(count)]
    with own_folder(Path(out), None if resume else "choose another folder, or pass resume=True"):
        _check_same_job(Path(out), plan.identity())
        missing = [shard for shard, path in enumerate(paths) if not path.exists()]
        done = plan.games - sum(len(plan.numbers(shard)) for shard in missing)
        with terminal.bar(
            total=plan.games, initial=done, unit="game", delay=1, shown=progress
        ) as bar:

            def report(games: int) -> None:
                bar.update(done + games - bar.n)

            for shard, content in runner(plan, model, missing, report):
                with replacing(paths[shard]) as file:
                    file.write(content)
                done += len(plan.numbers(shard))
                report(0)
    return paths


def begun(out: StrPath) -> dict[str, Any]:
    """The settings of the job that has shards in a folder, if one has."""
    path = next(iter(visible(Path(out), "*.parquet")), None)
    return shard_files.Shard.read(path, "game").settings if path else {}


def _check_same_job(out: Path, identity: dict[str, Any]) -> None:
    for path in visible(out, "*.parquet"):
        # Older shards do not record every setting.
        found = {**identity, "endings": 0, **shard_files.Shard.read(path, "game").settings}
        if other := [key for key, value in identity.items() if found[key] != value]:
            name = other[0].replace("endings", "endings= or adjudicate")
            raise FileExistsError(f"{out} holds another run, with a different value of {name}=")
