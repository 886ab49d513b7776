"""Everything around a training loop: its budget, progress bar, ratings, checkpoints and curve."""

import contextlib
import dataclasses
import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from .._games import elo
from .._games.matches import match
from .._support import checks, terminal
from .._support.extras import needs
from ..agents import Agent
from ._folder import Folder, Row
from ._optimiser import load_state, save_state
from ._run import Run

Callback = Callable[[Row, Any], object]

_GAMES_PER_RATING = 64
_EIGHTHS = tuple(part / 8 for part in range(1, 9))
# Of a run's time. A rating that would take more is left out, unless it is the last.
_MEASURING_SHARE = 0.1


class Learner(Protocol):
    """What a `Monitor` saves and rates."""

    @property
    def module(self) -> torch.nn.Module: ...
    @property
    def optimiser(self) -> torch.optim.Optimizer: ...
    @property
    def search(self) -> str:
        """With how much of it `agent` plays, in words."""

    def agent(self) -> Agent: ...
    def save(self, path: Path) -> None: ...


@dataclasses.dataclass(frozen=True)
class Watchers:
    """The arguments of a trainer that say who follows its run."""

    progress: bool
    callback: Callback | None
    tensorboard: bool

    def __post_init__(self) -> None:
        if self.callback is not None and not callable(self.callback):
            raise checks.wrong_type("callback", "a function of a row and the model", self.callback)
        checks.flag("tensorboard", self.tensorboard)


class Monitor:
    """Goes on from the folder's last row, which is `last`. Its `running` block holds the loop.

    The loop calls `advance` and `record` until `done`, the share of the budget that is spent, is 1.
    It may set `status` for the bar, and `summary` for the end. `columns` are those of the curve,
    and `ratings` are the shares of the budget at which the learner plays `Greedy`.
    """

    def __init__(
        self,
        run: Run,
        learner: Learner,
        folder: Folder | None,
        watchers: Watchers,
        columns: Sequence[str],
        ratings: Sequence[float] = _EIGHTHS,
    ) -> None:
        self._run, self._learner, self._folder, self._watchers = run, learner, folder, watchers
        rows = folder.rows if folder else []
        self.last: Row = rows[-1] if rows else {}
        self.steps, seconds = int(self.last.get("steps", 0)), float(self.last.get("seconds", 0))
        self.done = self._recorded = run.done(seconds, self.steps)
        self.status = self.summary = ""
        self._row: Row = dict.fromkeys(columns, "")
        self._ratings, self._measuring, self._rating_cost = ratings, 0.0, 0.0
        self._elo = next((row["elo"] for row in reversed(rows) if row["elo"] != ""), "unknown")
        self._began, self._resumed_at = time.monotonic() - seconds, seconds
        self._writer: Any = None

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Ctrl-C ends the block quietly, with a last row for the work since the one before."""
        folder, progress, ending = self._folder, self._watchers.progress, "Finished"
        if self._watchers.tensorboard:
            if not folder:
                raise ValueError("tensorboard=True needs out=, a folder for its files")
            with needs("tensorboard"):
                from torch.utils.tensorboard import SummaryWriter
        with contextlib.ExitStack() as stack:
            if folder:
                stack.enter_context(folder.owned(dataclasses.asdict(self._run)))
                if (path := folder.optimiser(len(folder.rows))).exists():
                    load_state(self._learner.optimiser, path)
            if folder and self._watchers.tensorboard:
                writer = SummaryWriter(folder.path / "tensorboard", purge_step=self.steps + 1)
                self._writer = stack.enter_context(writer)
            layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
            bar = terminal.bar(total=1.0, initial=self.done, bar_format=layout, shown=progress)
            self._bar = stack.enter_context(bar)
            try:
                yield
            except KeyboardInterrupt:
                ending = "Stopped"
                last = folder.rows[-1] if folder and folder.rows else self.last
                if self.steps > int(last.get("steps", 0)):
                    self._commit()
        if progress:
            rated = f"Its Elo against greedy is {self._elo}, with {self._learner.search}."
            print(f"{ending} after {self.steps:,} steps. {rated}\n{self.summary}".strip())
        if progress and folder and folder.rows:
            files = folder.model, folder.curve, folder.picture
            print("Saved", ", ".join(str(file) for file in files if file.exists()))

    def note(self, **columns: float) -> None:
        """Set some columns of the next row."""
        if bad := [name for name, value in columns.items() if not math.isfinite(value)]:
            raise ValueError(self._diverged(bad[0]))
        self._row.update(
            {
                name: value if isinstance(value, int) else float(f"{value:.5g}")
                for name, value in columns.items()
            }
        )

    def advance(self, steps: int, **columns: float) -> None:
        self.note(**columns)
        self.steps += steps
        self.done = self._run.done(time.monotonic() - self._began, self.steps)
        self._show()

    def passed(self, parts: int) -> bool:
        """Whether one of so many equal parts of the budget has ended since the last row."""
        return int(self._recorded * parts) < int(self.done * parts)

    @property
    def rating_due(self) -> bool:
        due = any(self._recorded < share <= self.done for share in self._ratings)
        return due and (self.done == 1 or self.can_spare(2 * self._rating_cost))

    def can_spare(self, seconds: float) -> bool:
        """Whether so much more time may go on measuring the model."""
        whole = (time.monotonic() - self._began) / max(self.done, 1e-9) - self._resumed_at
        return self._measuring + seconds <= _MEASURING_SHARE * whole

    @contextlib.contextmanager
    def measuring(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._measuring += time.monotonic() - began

    def record(self) -> None:
        """Add a row to the curve, with a checkpoint, and with a rating if one is due."""
        self._check_weights()
        rating: Row = {}
        if self.rating_due:
            before = self._measuring
            with self.measuring():
                self._elo = _rating(self._learner.agent(), self._run)
            self._rating_cost = self._measuring - before
            rating = {"elo": self._elo, "elo_search": self._learner.search}
        self._commit(**rating)
        callback = self._watchers.callback
        if callback and callback(dict(self.last), self._learner.module) is False:
            raise KeyboardInterrupt

    def _commit(self, **rating: object) -> None:
        self._check_weights()
        seconds, learner = round(time.monotonic() - self._began, 1), self._learner
        row = {**self._row, "steps": self.steps, "seconds": seconds, **rating}
        if self._folder:
            self._folder.commit(row, learner.save, lambda path: save_state(learner.optimiser, path))
        if self._writer:
            for name, value in row.items():
                if name != "steps" and not isinstance(value, str):
                    self._writer.add_scalar(name, value, self.steps)
        self.last, self._recorded, self._row = row, self.done, dict.fromkeys(self._row, "")
        self._show()

    def _check_weights(self) -> None:
        if not all(tensor.isfinite().all() for tensor in self._learner.module.parameters()):
            raise ValueError(self._diverged("model"))

    def _diverged(self, what: str) -> str:
        kept = (
            f" The last good checkpoint is {self._folder.model}."
            if self._folder and self.last
            else ""
        )
        return f"the {what} turned NaN or infinite: try a lower learning_rate.{kept}"

    def _show(self) -> None:
        speed = self.steps / max(time.monotonic() - self._began, 1e-3)
        status = self.status or f"Elo {self._elo} against greedy with {self._learner.search}"
        self._bar.set_postfix_str(f"{speed:,.0f} steps/s, {status}", refresh=False)
        self._bar.update(self.done - self._bar.n)


def _rating(agent: Agent, run: Run) -> int:
    """The Elo against `Greedy`, the ladder's zero. Half a win and half a loss keep it finite."""
    games = _GAMES_PER_RATING
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Ctrl-C")
        result = match(agent, "greedy", games=games, setup=run.board, seed=run.seed, progress=False)
    if result.interrupted:
        raise KeyboardInterrupt
    return round(elo.elo((result.wins + 0.5) / (games + 1)))
