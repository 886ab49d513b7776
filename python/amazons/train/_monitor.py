"""Everything around a training loop: its budget, progress bar, rating and learning curve."""

import dataclasses
import time
from collections.abc import Callable, Sequence
from typing import Any

from tqdm import tqdm

from .._games import elo
from .._games.matches import match
from .._support import checks
from ..agents import Agent
from ._folder import Folder, Model
from ._run import Run

Callback = Callable[[dict[str, Any], Any], object]

_GAMES_PER_RATING = 64
_EIGHTHS = tuple(part / 8 for part in range(1, 9))


class Monitor:
    """A `with` block around a training loop, which goes on from the folder's last row.

    The loop calls `advance` and `record` until `done`, the share of the budget that is spent, is 1.
    It may set `status` for the bar, and `summary` for the end. Ctrl-C ends the block quietly.
    `last` is the row that it goes on from, if any. `ratings` are the shares of the budget at which
    the model plays `Greedy`.
    """

    def __init__(
        self,
        run: Run,
        folder: Folder | None,
        progress: bool,
        callback: Callback | None = None,
        ratings: Sequence[float] = _EIGHTHS,
    ) -> None:
        if callback is not None and not callable(callback):
            raise checks.wrong_type("callback", "a function of a row and the model", callback)
        self._callback, self._ratings = callback, ratings
        self._run, self._folder, self._progress = run, folder, progress
        rows = [{"steps": 0, "seconds": 0, "elo": ""}, *(folder.rows if folder else [])]
        self.steps, seconds = int(rows[-1]["steps"]), float(rows[-1]["seconds"])
        self.done = self._recorded = run.done(seconds, self.steps)
        self.last: dict[str, Any] = rows[-1] if rows[1:] else {}
        self.status = self.summary = ""
        self._elo = next((row["elo"] for row in reversed(rows) if row["elo"] != ""), "unknown")
        self._began = time.monotonic() - seconds

    def __enter__(self) -> "Monitor":
        if self._folder:
            self._folder.begin(dataclasses.asdict(self._run))
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        quiet = not self._progress
        self._bar = tqdm(total=1.0, initial=self.done, bar_format=layout, disable=quiet)
        return self

    def advance(self, steps: int) -> None:
        self.steps += steps
        self.done = self._run.done(time.monotonic() - self._began, self.steps)
        self._show()

    def passed(self, parts: int) -> bool:
        """Whether one of so many equal parts of the budget has ended since the last row."""
        return int(self._recorded * parts) < int(self.done * parts)

    @property
    def rating_due(self) -> bool:
        return any(self._recorded < share <= self.done for share in self._ratings)

    def record(self, model: Model, agent: Agent, **columns: float | str) -> None:
        """Add a row to the curve, with a checkpoint. Some rows rate `agent`, the model's player."""
        row: dict[str, Any] = {**columns, "steps": self.steps, "elo": ""}
        if self.rating_due:
            row["elo"] = self._elo = _rating(agent, self._run)
        row["seconds"] = round(time.monotonic() - self._began, 1)
        if self._folder:
            self._folder.commit(model, row)
        self._recorded = self.done
        self._show()
        if self._callback and self._callback(dict(row), model) is False:
            raise KeyboardInterrupt

    def _show(self) -> None:
        speed = self.steps / max(time.monotonic() - self._began, 1e-3)
        status = self.status or f"Elo {self._elo} against greedy"
        self._bar.set_postfix_str(f"{speed:,.0f} steps/s, {status}", refresh=False)
        self._bar.update(self.done - self._bar.n)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._bar.close()
        if self._progress and kind in (None, KeyboardInterrupt):
            after = f"{'Stopped after' if kind else 'Finished after'} {self.steps:,} steps"
            print(f"{after}. Its Elo against greedy is {self._elo}. {self.summary}".strip())
        if self._progress and self._folder and self._folder.rows:
            files = self._folder.model, self._folder.curve, self._folder.picture
            print("Saved", ", ".join(str(file) for file in files if file.exists()))
        return kind is KeyboardInterrupt


def _rating(agent: Agent, run: Run) -> int:
    """The Elo against `Greedy`, the ladder's zero. Half a win and half a loss keep it finite."""
    games = _GAMES_PER_RATING
    result = match(agent, "greedy", games=games, setup=run.board, seed=run.seed, progress=False)
    if result.interrupted:
        raise KeyboardInterrupt
    return round(elo.elo((result.wins + 0.5) / (games + 1)))
