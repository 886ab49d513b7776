"""A self-play job, cut into shards that can be played anywhere and in any order."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import _core
from .._analysis.positions import Positions
from .._analysis.starts import fingerprint
from .._networks.driving import Evaluate, drive
from .._support import parquet, terminal
from .._support.checks import Territory
from .._support.files import StrPath, own_folder, replacing, visible
from .._support.jobs import Runner
from .._support.stopping import check_stop
from .._values.board import Board
from . import _shards

# A start, and the seed and number of its game's random stream.
Seeded = tuple[_core.History, int, int]


@dataclasses.dataclass(frozen=True)
class Settings:
    """How to search, as the core reads it."""

    simulations: int
    _: dataclasses.KW_ONLY
    territory: Territory
    batch_size: int
    algorithm: str = "gumbel"
    threads: int = 1
    # The share of the games that go on after their result is proven.
    endings: float = 0.0
    # Whether each batch is filled up to `batch_size` rows.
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
        }

    def play(
        self, shard: int, evaluate: Evaluate, report: Callable[[int], object] = lambda games: None
    ) -> bytes:
        """The file of one shard. `report` is told often how many of its games are over."""
        numbers = self.numbers(shard)
        # A game's search draws on the stream of its number, so its start counts from the other end.
        among = self.start._history if self.starts is None else self.starts._batch
        streams = [2**64 - 1 - number for number in numbers]
        starts = _core.draw_starts([among], self.opening_turns, self.seed, streams)
        seeded = [(start, self.seed, number) for start, number in zip(starts, numbers, strict=True)]
        games = self._games(seeded, evaluate, report)
        return _shards.encode(starts, numbers.start, games, self.identity())

    def on_one_thread(self) -> "Plan":
        return dataclasses.replace(self, settings=dataclasses.replace(self.settings, threads=1))

    def _games(
        self, games: list[Seeded], evaluate: Evaluate, report: Callable[[int], object]
    ) -> list[_shards.Played]:
        batch = _core.GameBatch(games, self.settings)

        def tick() -> None:
            check_stop()
            report(batch.finished)

        drive(batch, evaluate, tick, self.settings.batch_size * self.settings.pad)
        return batch.take()


@dataclasses.dataclass(frozen=True)
class EnginePlan(Plan):
    """The engine plays, with as many nodes a turn as the settings have simulations. Its targets
    are its opinions. In place of an evaluator it takes `Weights`."""

    evaluation: str | None = None

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "algorithm": "engine", "evaluation": self.evaluation}

    def _games(
        self, games: list[Seeded], evaluate: Any, report: Callable[[int], object]
    ) -> list[_shards.Played]:
        played: list[_shards.Played] = []

        def poll() -> None:
            check_stop()
            report(len(played))

        nodes, threads = self.settings.simulations, self.settings.threads
        for first in range(0, len(games), some := 32 * threads):
            played += _core.demonstrate(
                evaluate.native,
                games[first:][:some],
                nodes,
                self.settings.endings,
                (threads, poll),
            )
            poll()
        return played


def carry_out(
    plan: Plan, model: Any, out: StrPath, resume: bool, progress: bool, runner: Runner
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
    return _shards.Shard.read(path, "game").settings if path else {}


def _check_same_job(out: Path, identity: dict[str, Any]) -> None:
    for path in visible(out, "*.parquet"):
        # Older shards do not record every setting.
        found = {**identity, "endings": 0, **_shards.Shard.read(path, "game").settings}
        if other := [key for key, value in identity.items() if found[key] != value]:
            name = other[0].replace("endings", "adjudicate")
            raise FileExistsError(f"{out} holds another run, with a different {name}")
