"""`Training`: what the trainers have in common."""

from __future__ import annotations

import collections
import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._games import elo
from .._models.modules import seeded, unwrapped
from .._runs.curve import points
from .._runs.run import NODES, Run
from .._support import terminal
from .._support.pickles import exported
from .._values.board import playable
from . import _arguments, _models
from ._learner import Diverged, Learner

_GAMES_PER_RATING, _GAMES_AT_THE_END = 100, 200
_EIGHTHS = tuple(part / 8 for part in range(1, 9))
# Of a run's time. A rating that would take more is left out, unless it was asked for.
_RATING_TIME = 0.1


@exported("amazons.train")
class Training(Run):
    """A `Run` with a `Learner`, a budget, a progress bar and ratings, from a trainer's arguments.

    In its ``with`` block, call `advance` and `record` until `progress` is 1. Ctrl-C ends the block
    quietly, and saves what there is. Every argument that JSON can hold is kept in
    ``settings.json``.

    Args:
        algorithm: The trainer's name.
        arguments: The trainer's ``locals()``. It reads those that all trainers share.
        step: What one step is, in words.
        new_model: The defaults for a model that the arguments do not give.
        simulations: The search with which it is rated, if the model is a network.
        ratings: The fractions of the budget at which it is rated by default.
        learner_threads: If the learner is not to have all the `threads`.

    Attributes:
        learner: With the model, restored if the run is resumed.
        setups: The boards to learn.
        territory: The observation planes that a network reads.
        steps: So far.
        progress: The fraction of the budget that is spent.
        status, summary: Text that you may set, for the progress bar and for the end.
    """

    def __init__(
        self,
        algorithm: str,
        arguments: Mapping[str, Any],
        *,
        step: str,
        new_model: Mapping[str, Any],
        simulations: int = 0,
        ratings: Sequence[float] = _EIGHTHS,
        learner_threads: int | None = None,
    ) -> None:
        self._given = given = collections.defaultdict[str, Any](lambda: None, arguments)
        self.setups = [playable(board) for board in _arguments.setups_of(given)]
        key = "network" if "network" in arguments else "evaluation"
        self._simulations, self._ratings = simulations if key == "network" else NODES, ratings
        config = {"algorithm": algorithm, "step": step, **arguments}
        config |= {
            name: _arguments.name_of(one) for name, one in arguments.items() if callable(one)
        }
        config |= {key: _models.origin(given[key]), "setup": [board.fen() for board in self.setups]}
        config |= {"misere": self.setups[0].misere, "teams": self.setups[0].teams, "first": None}

        make = _models.network_for if key == "network" else _models.evaluation_for
        module, shape = make(given, self.setups, new_model)
        self.territory = shape.get("territory", False)
        options = {name: given[name] for name in ("optimizer", "schedule", "ema")}
        self.learner = Learner(
            module, given["learning_rate"], threads=learner_threads or given["threads"], **options
        )
        config |= shape | {
            "module": type(unwrapped(module)).__name__,
            "device": str(self.learner.device),
        }
        config = {name: one for name, one in config.items() if name not in _arguments.UNRECORDED}
        options = {name: given[name] or False for name in ("resume", "tensorboard")}
        super().__init__(given["out"], self.setups[0], config=config, keep=given["keep"], **options)
        self.steps, self.progress, self.status, self.summary = 0, 0.0, "", ""
        self._recorded = self._rating_time = self._last_rating_time = 0.0

    def _check_config(self, stored: dict[str, Any]) -> None:
        """Older folders lack some settings, and may misstate a model's shape."""
        inner, own = self.config["module"], type(self.learner.module).__name__
        if stored.get("module", inner) not in (inner, own):
            key = "network" if "network" in self.config else "evaluation"
            raise ValueError(
                f"the run trains a {stored['module']}: to resume it, pass such a module as {key}="
            )
        unchecked = *_arguments.OPEN, *_arguments.MODELS, *_models.SHAPE, "module"
        for name, value in stored.items():
            if name not in unchecked and self.config.get(name, value) != value:
                raise ValueError(
                    f"the folder holds another run, with a different value of {name}=. To resume "
                    "it, change only the budget, the ratings, device, threads or keep"
                )
        self.config |= {name: stored.get(name) for name in _arguments.MODELS if name in self.config}

    def __enter__(self) -> Training:
        super().__enter__()
        with self._stack as stack:
            self.steps = self.restore(self.learner.average, **self._state())
            stack.enter_context(self.learner)
            stack.enter_context(seeded(self._given["seed"] + self.steps))
            self.progress = self._recorded = self._spent()
            self._resumed_at, layout = (
                self.seconds,
                "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
            )
            bar = terminal.bar(
                total=1.0, initial=self.progress, bar_format=layout, shown=self._given["progress"]
            )
            self._bar, self._stack = stack.enter_context(bar), stack.pop_all()
        return self

    def _state(self) -> dict[str, Any]:
        """The checkpoint is the averaged module, so the optimiser's own goes with the optimiser."""
        is_averaged = self.learner.average is not self.learner.module
        return {"optimizer": self.learner.optimizer} | (
            {"trained": self.learner.module} if is_averaged else {}
        )

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> bool:
        is_stopped = kind is not None and issubclass(kind, KeyboardInterrupt)
        try:
            if is_stopped and (
                self.is_new or self.steps > self._last("steps") or "checkpoint" not in self.last
            ):
                self._checkpoint()
            elif is_stopped:
                self.restore(self.learner.average, **self._state())
            if self.learner.average is not self.learner.module:
                unwrapped(self.learner.module).load_state_dict(self.learner.average.state_dict())
        finally:
            self._bar.close()
            super().__exit__(kind)
        if isinstance(fault := error[0], Diverged) and self.folder and not self.is_new:
            raise Diverged(
                fault.what, f" The last good checkpoint is {self.folder / 'model.safetensors'}."
            ) from None
        if self._given["progress"] and (kind is None or is_stopped):
            self._report("Stopped" if is_stopped else "Finished")
        return is_stopped

    def _report(self, ending: str) -> None:
        verdict = "It has not been rated."
        if rated := points(self._curve.rows, "steps", "elo"):
            steps, *rating = rated[-1]
            when = "Its Elo is" if steps == self.steps else f"After {steps:,.0f} steps its Elo was"
            search = self._last("elo_search", "search")
            verdict = f"{when} {elo.in_words(*rating)}, with {search} and greedy at 0."
        print(f"{ending} after {self.steps:,} steps. {verdict}\n{self.summary}".strip())
        if self.folder:
            names = "model.safetensors", "model.onnx", "curve.csv", "curve.svg"
            out = Path(self._given["out"])
            print(
                "Saved",
                ", ".join(str(out / name) for name in names if (self.folder / name).exists()),
            )

    @property
    def is_new(self) -> bool:
        """Whether the curve has no row yet."""
        return not self._curve.rows

    @property
    def last(self) -> dict[str, Any]:
        """The curve's last row, which is empty in a new run."""
        return dict(self._curve.rows[-1]) if self._curve.rows else {}

    def _spent(self) -> float:
        by_time = self.seconds / (60 * (self._given["minutes"] or math.inf))
        return min(1.0, max(by_time, self.steps / (self._given["steps"] or math.inf)))

    def advance(self, steps: int) -> None:
        """Count some more steps, and bring `progress` up to date."""
        self.steps += steps
        self.progress = self._spent()
        speed = f"{self.steps / max(self.seconds, 1e-3):,.0f} steps/s"
        rating = [self._last(name, None) for name in ("elo", "elo_low", "elo_high")]
        words = [speed, None not in rating and f"Elo {elo.in_words(*rating)}", self.status]
        self._bar.set_postfix_str(", ".join(filter(None, words)), False)  # type: ignore[arg-type]
        self._bar.update(self.progress - self._bar.n)

    def has_passed(self, parts: int) -> bool:
        """Whether one of so many equal parts of the budget has ended since the last row."""
        return int(self._recorded * parts) < int(self.progress * parts)

    @property
    def is_rating_due(self) -> bool:
        """Whether `record` would rate the model."""
        if self.is_new or self.progress == 1:
            return True
        if every := self._given["rate_every"]:
            return bool(self._last("steps") // every < self.steps // every)
        whole = self.seconds / max(self.progress, 1e-9) - self._resumed_at
        is_spare = self._rating_time + 3 * self._last_rating_time <= _RATING_TIME * whole
        return is_spare and any(self._recorded < due <= self.progress for due in self._ratings)

    def record(self, **metrics: float) -> None:
        """Log the mean losses, rate if that is due, save a checkpoint, and call the callback."""
        metrics, is_rated = metrics | self.learner.losses(), self.is_rating_due
        self._check_weights()
        self.log(self.steps, **metrics)
        if is_rated:
            games = self._given["rate_games"] or (
                _GAMES_AT_THE_END if self.progress == 1 else _GAMES_PER_RATING
            )
            began = time.monotonic()
            self.rate(
                self.steps, self.learner.agent(self._simulations, self._given["threads"]), games
            )
            self._last_rating_time = time.monotonic() - began
            self._rating_time += self._last_rating_time
        self._checkpoint()
        self._recorded = self.progress
        if callback := self._given["callback"]:
            row = dict.fromkeys(self._curve.columns, "") | self.last
            answer = callback(collections.defaultdict(str, row), self.learner.module)
            if answer is False:
                raise KeyboardInterrupt
            if isinstance(answer, Mapping):
                self.log(self.steps, **answer)

    def _checkpoint(self) -> None:
        self._check_weights()
        self.save(self.steps, self.learner.average, **self._state())

    def _check_weights(self) -> None:
        if not all(tensor.isfinite().all() for tensor in self.learner.module.parameters()):
            raise Diverged("the model")
