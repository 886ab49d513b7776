"""Everything around a training loop: its budget, progress bar, ratings, checkpoints and curve."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import torch

from .. import _core
from .._games import elo
from .._pictures.curve import Point
from .._rating.strength import Trial
from .._support import terminal
from .._support.extras import needs
from ..agents import Agent
from ._arguments import Options
from ._folder import Folder, Row, rated_points
from ._optimiser import load_state, save_state
from ._run import Run

_GAMES_PER_RATING, _GAMES_AT_THE_END = 100, 200
_EIGHTHS = tuple(part / 8 for part in range(1, 9))
# Of a run's time. A rating that would take more is left out, unless it was asked for.
_MEASURING_SHARE = 0.1
_RATING_COLUMNS = "elo", "elo_low", "elo_high", "elo_games", "elo_search", "checkpoint"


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
    def checkpoint(self, steps: int) -> bytes: ...


class Monitor:
    """Goes on from the folder's last row, which is `last`. Its `running` block holds the loop.

    The loop calls `advance` and `record` until `done`, the share of the budget that is spent, is 1.
    It may set `status` for the bar, and `summary` for the end. `columns` come first in the curve,
    and `ratings` are the shares of the budget at which the learner is rated by default. The run's
    clock stands still while the learner is measured, so ratings take nothing from its learning.
    """

    def __init__(
        self,
        run: Run,
        learner: Learner,
        folder: Folder | None,
        options: Options,
        columns: Sequence[str],
        ratings: Sequence[float] = _EIGHTHS,
    ) -> None:
        self._run, self._learner, self._folder, self._options = run, learner, folder, options
        rows = folder.rows if folder else []
        self.last: Row = rows[-1] if rows else {}
        self.steps, seconds = int(self.last.get("steps", 0)), float(self.last.get("seconds", 0))
        self.done = self._recorded = run.done(seconds, self.steps)
        self.status = self.summary = ""
        self._row: Row = dict.fromkeys([*columns, *_RATING_COLUMNS], "")
        self._ratings, self._measuring, self._rating_cost = ratings, 0.0, 0.0
        self._rating = next(reversed(rated_points(rows, "steps")), None)
        self._began, self._resumed_at = time.monotonic() - seconds, seconds
        self._writer: Any = None

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._began - self._measuring

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Ctrl-C ends the block quietly, with a last row for the work since the one before."""
        folder, progress, ending = self._folder, self._options.progress, "Finished"
        if self._options.tensorboard:
            with needs("tensorboard"):
                from torch.utils.tensorboard import SummaryWriter
        with contextlib.ExitStack() as stack:
            if folder:
                stack.enter_context(folder.owned(dataclasses.asdict(self._run)))
                if (path := folder.optimiser(len(folder.rows))).exists():
                    load_state(self._learner.optimiser, path)
            if folder and self._options.tensorboard:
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
                if self.steps > int(last.get("steps", -1)):
                    self._commit()
        if progress:
            print(f"{ending} after {self.steps:,} steps. {self._verdict()}\n{self.summary}".strip())
        if progress and folder and folder.rows:
            files = folder.model, folder.curve, folder.picture
            print("Saved", ", ".join(str(file) for file in files if file.exists()))

    def _verdict(self) -> str:
        if not self._rating:
            return "It has not been rated."
        steps, *rating = self._rating
        when = "Its Elo is" if steps == self.steps else f"After {steps:,.0f} steps its Elo was"
        return f"{when} {elo.in_words(*rating)}, with {self._learner.search} and greedy at 0."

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
        self.done = self._run.done(self._seconds, self.steps)
        self._show()

    def passed(self, parts: int) -> bool:
        """Whether one of so many equal parts of the budget has ended since the last row."""
        return int(self._recorded * parts) < int(self.done * parts)

    @property
    def rating_due(self) -> bool:
        if not self.last or self.done == 1:
            return True
        if every := self._run.rate_every:
            return int(self.last["steps"]) // every < self.steps // every
        whole = self._seconds / max(self.done, 1e-9) - self._resumed_at
        is_spare = self._measuring + 3 * self._rating_cost <= _MEASURING_SHARE * whole
        return is_spare and any(self._recorded < share <= self.done for share in self._ratings)

    @contextlib.contextmanager
    def measuring(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._measuring += time.monotonic() - began

    def record(self) -> None:
        """Add a row to the curve, with a checkpoint, and with a rating if one is due."""
        self._check_weights()
        self._commit(**self._rate() if self.rating_due else {})
        callback = self._options.callback
        if callback and callback(dict(self.last), self._learner.module) is False:
            raise KeyboardInterrupt

    def _rate(self) -> Row:
        games = self._run.rate_games or (_GAMES_AT_THE_END if self.done == 1 else _GAMES_PER_RATING)
        before, guess = self._measuring, self._rating.drawn if self._rating else 0.0
        with self.measuring():
            found = _rating(self._learner.agent(), self._run, self.steps, games, guess)
        rating = [round(value) if math.isfinite(value) else value for value in found]
        self._rating, self._rating_cost = Point(self.steps, *rating), self._measuring - before
        return dict(zip(_RATING_COLUMNS, [*rating, games, self._learner.search], strict=False))

    def _commit(self, **rating: object) -> None:
        self._check_weights()
        row = {**self._row, "steps": self.steps, "seconds": round(self._seconds, 1), **rating}
        if self._folder:
            model, optimiser = self._learner.checkpoint(self.steps), self._learner.optimiser
            row = self._folder.commit(row, model, lambda path: save_state(optimiser, path))
        if self._writer:
            for name, value in row.items():
                if name != "steps" and not isinstance(value, str) and math.isfinite(value):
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
        speed = f"{self.steps / max(self._seconds, 1e-3):,.0f} steps/s"
        rating = self._rating and f"Elo {elo.in_words(*self._rating[1:])}"
        self._bar.set_postfix_str(", ".join(filter(None, [speed, rating, self.status])), False)
        self._bar.update(self.done - self._bar.n)


def _rating(agent: Agent, run: Run, steps: int, games: int, guess: float) -> tuple[float, ...]:
    """The Elo and its bounds."""
    trial = Trial(agent, run.board, _core.Rng(run.seed, steps).seed())
    trial.play(games, guess)
    return trial.result().elo, *trial.result().interval
