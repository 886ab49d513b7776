"""`Run`: everything around a training loop."""

from __future__ import annotations

import contextlib
import itertools
import json
import math
import numbers
import time
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .. import _core
from .._games.referee import Side, as_side
from .._games.strength import Strength, Trial
from .._models import checkpoints
from .._models.model import as_model
from .._models.modules import copy_of, is_module, set_spec, spec_of, unwrapped
from .._models.spec import Spec
from .._support import checks
from .._support.extras import needs
from .._support.files import StrPath, own_folder, visible
from .._support.pickles import exported
from .._values.board import Board, playable
from .._values.color import Color
from ..agents import Agent, Neural, Search
from ..agents._protocol import Contract
from . import state as states
from .curve import Curve, points
from .folder import WORDS, Folder, Row, write
from .tournament import CheckpointRatings, neighbour_tournament

R = TypeVar("R", bound="Run")

# For a checkpoint of the engine's evaluation, unless its agent is given another limit.
NODES = 1000


@exported("amazons")
class Run:
    """A training run: its settings, curve, ratings and checkpoints, in a folder that it locks.

    Use it in a ``with`` block. It needs no PyTorch. If the model is a PyTorch module of your own,
    leaving the block exports its last checkpoint as ``model.onnx``, so that the folder is an agent.

    Args:
        folder: A new or empty one, unless a run is resumed. With ``None``, nothing is written.
        setup, misere, teams, first: The game, as for `Board`.
        config: Any JSON object, which is kept in ``settings.json``. Its ``"seed"``, if it has one,
            tells `compare` which runs are independent.
        resume: ``True`` goes back to the run's last checkpoint, and ``"auto"`` does so if there is
            a run. What is given of the game and the `config` must be as before.
        tensorboard: Write the curve for TensorBoard too.
        keep: How many checkpoints to keep, about evenly spaced in steps. The default is all.

    Attributes:
        folder: As a `Path`.
        start: The game's first position.
        config: As it was given, or as it was stored.
    """

    def __init__(
        self,
        folder: StrPath | None,
        setup: Board | str | None = None,
        *,
        misere: bool | None = None,
        teams: bool | None = None,
        first: Color | str | None = None,
        config: Mapping[str, Any] | None = None,
        resume: bool | str = False,
        tensorboard: bool = False,
        keep: int | None = None,
    ) -> None:
        self.folder = None if folder is None else Path(folder).absolute()
        self._files = Folder(self.folder) if self.folder else None
        self._resumes, self._tensorboard = (
            resuming(folder, resume),
            checks.flag("tensorboard", tensorboard),
        )
        if tensorboard and folder is None:
            raise ValueError("tensorboard=True needs out=, a folder for its files")
        self._keep = None if keep is None else checks.integer("keep", keep)
        stored = self._files.read_settings() if self._files and self._resumes else None
        usual = stored.start if stored and stored.start else "standard"
        self.start = playable(
            Board(usual if setup is None else setup, misere=misere, teams=teams, first=first)
        )
        self.config: dict[str, Any] = as_config(
            stored.config if stored and config is None else config
        )
        self._curve, self._stack = Curve(None, []), contextlib.ExitStack()
        self._began: float | None = None
        self._writer: Any = None
        self._model: Any = None

    @staticmethod
    def open(folder: StrPath) -> Run:
        """A run for reading, also while it trains."""
        run = Run(folder, resume=True)
        run._curve = Curve(None, Folder(Path(folder)).read_rows())
        return run

    def __enter__(self: R) -> R:
        if self._began is not None:
            raise RuntimeError("this run is open already")
        with contextlib.ExitStack() as stack:
            writer = _tensorboard() if self._tensorboard else None
            rows = self._open(self._files, stack) if self._files else []
            self._curve = Curve(self._files, rows)
            self._curve.write_table()
            if writer and self._files:
                self._writer = writer(str(self._files / "tensorboard"), self._last("steps", -1) + 1)
                stack.callback(self._writer.close)
            self._began, self._stack = time.monotonic() - self._last("seconds"), stack.pop_all()
        return self

    def _open(self, files: Folder, stack: contextlib.ExitStack) -> list[Row]:
        """Lock the folder, and return its rows up to the last checkpoint."""
        advice = None if self._resumes else "choose another folder for a new run, or resume it"
        stack.enter_context(own_folder(files.path, advice))
        if stored := files.read_settings():
            if stored.start not in (None, self.start):
                raise ValueError(f"{files.path} holds a run of another game: {stored.start!r}")
            self._check_config(stored.config)
        rows = files.read_rows()
        while rows and "checkpoint" not in rows[-1]:
            rows.pop()
        # A kill can leave one checkpoint beyond the last row.
        last = _number(rows[-1]) if rows else 0
        if any(
            file.stem.isdigit() and int(file.stem) > last + 1
            for file in visible(files / "checkpoints", "*")
        ):
            raise ValueError(
                f"{files / 'progress.jsonl'} is missing or cut short, and going on would overwrite "
                f"checkpoints: restore it, or start a new run from {files / 'model.safetensors'}"
            )
        if rows:
            write(files / "model.safetensors", files.checkpoint(last).read_bytes())
        files.write_settings(self.start, self.config, _core.__version__)
        return rows

    def _check_config(self, stored: dict[str, Any]) -> None:
        for key in self.config | stored:
            if (old := stored.get(key, "missing")) != (new := self.config.get(key, "missing")):
                raise ValueError(
                    f"{self.folder} holds a run with another config: {key!r} is {old!r:.60} there, "
                    f"and {new!r:.60} here"
                )

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool | None:
        with self._stack:
            self._began, self._writer = None, None
            self._curve.write_table()
            if kind is None or issubclass(kind, KeyboardInterrupt):
                self._export()
        return None

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The curve: a dict for each number of ``steps``, with ``seconds`` and what was logged."""
        is_read = self._began is None and self._files is not None
        return (
            self._files.read_rows() if is_read and self._files else [*map(dict, self._curve.rows)]
        )

    @property
    def seconds(self) -> float:
        """The time that it has trained, over all the times that it was resumed."""
        return self._last("seconds") if self._began is None else time.monotonic() - self._began

    def _last(self, column: str, default: Any = 0) -> Any:
        return next((row[column] for row in reversed(self._curve.rows) if column in row), default)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """A block in which the run's clock stands still, for measurements of your own."""
        self._check_steps(self._last("steps"))
        seconds = self.seconds
        try:
            yield
        finally:
            self._began = time.monotonic() - seconds

    def _check_steps(self, steps: Any) -> int:
        if self._began is None:
            raise RuntimeError("a run is written to only inside its with block")
        if (number := checks.integer("steps", steps, 0)) < (last := self._last("steps")):
            raise ValueError(f"steps cannot go back, from {last:,} to {number:,}")
        return number

    def log(self, steps: int, /, **metrics: Any) -> None:
        """Add columns to the curve's row for those steps. Each is a number, or a tensor of one."""
        self._add(
            self._check_steps(steps), {name: _metric(name, one) for name, one in metrics.items()}
        )

    def _add(self, steps: int, columns: Row, durable: bool = False) -> None:
        is_new = not self._curve.rows or steps != self._last("steps")
        clock = {"seconds": round(self.seconds, 3)} if is_new else {}
        self._curve.add({"steps": steps, **clock, **columns}, durable)
        if self._writer:
            self._writer.add(steps, {k: v for k, v in (clock | columns).items() if k not in WORDS})

    def rate(self, steps: int, agent: Side, games: int = 100) -> Strength:
        """Log an agent's `strength`, and return it. The run's clock stands still meanwhile.

        The columns are ``elo``, ``elo_low``, ``elo_high``, ``elo_games``, and ``elo_search``, which
        says how much search the agent used.
        """
        steps, games = self._check_steps(steps), checks.integer("games", games, most=10**7)
        rated = (points([row], "steps", "elo") for row in reversed(self._curve.rows))
        guess = next(itertools.chain.from_iterable(rated), None)
        seed = seed % 2**64 if type(seed := self.config.get("seed")) is int else 0
        with self.paused():
            side = as_side(agent, self.start.teams)
            found = _rating(
                side, self.start, _core.Rng(seed, steps).seed(), games, guess.drawn if guess else 0
            )
        rating = (round(end) if math.isfinite(end) else end for end in (found.elo, *found.interval))
        columns: Row = dict(zip(("elo", "elo_low", "elo_high"), rating, strict=True))
        search = Contract.of(side[0]).effort or "unknown"
        self._add(steps, columns | {"elo_games": games, "elo_search": search})
        return found

    def save(self, steps: int, model: Any, /, **state: Any) -> None:
        """Write a checkpoint. After a kill at any moment, the run resumes from the last one.

        The model, and each of `state`, is a dict of arrays or has ``state_dict()``, as modules,
        optimisers and schedulers do. Nothing is pickled. Only the last `state` is kept.
        """
        steps = self._check_steps(steps)
        if not (files := self._files):
            return self._add(steps, {})
        spec = spec_of(model) if is_module(model) else Spec()
        spec = spec if spec.misere is not None else spec.trained_on([self.start], spec.territory)
        content = states.encoded_model(model, steps=steps, **spec.metadata())
        others = states.encoded_state(model, state)
        replaced = (
            self._curve.rows[-1].get("checkpoint") if self._last("steps", -1) == steps else None
        )
        number = _number({"checkpoint": self._last("checkpoint", "0")}) + 1
        (path := files.checkpoint(number)).parent.mkdir(exist_ok=True)
        write(path, content)
        write(files.state(number), others)
        (files / "model.onnx").unlink(missing_ok=True)
        self._add(steps, {"checkpoint": path.relative_to(files.path).as_posix()}, durable=True)
        write(files / "model.safetensors", content)
        self._model = model
        for old in files.state(number - 1), files.old_optimiser(number - 1):
            old.unlink(missing_ok=True)
        if replaced:
            (files / replaced).unlink()
        return self._prune(files)

    def _prune(self, files: Folder) -> None:
        """Drop the checkpoints that leave the smallest gaps. The last stays, then the first."""
        saved = [row for row in self._curve.rows if "checkpoint" in row] if self._keep else []
        while len(saved) > (self._keep or 0):
            gaps = {
                i: saved[i + 1]["steps"] - saved[i - 1]["steps"] for i in range(1, len(saved) - 1)
            }
            row = saved.pop(min(gaps, key=gaps.__getitem__, default=0))
            (files / row.pop("checkpoint")).unlink()

    def restore(self, model: Any, /, **state: Any) -> int:
        """Load the last checkpoint into what `save` was given, and return its steps, or else 0.

        If something does not fit, nothing is loaded.
        """
        saved = (row for row in reversed(self.rows) if "checkpoint" in row)
        if not (self._files and (row := next(saved, None))):
            return 0
        files, number = self._files, _number(row)
        loaders = [states.model_loader(model, files.checkpoint(number))]
        loaders += states.state_loaders(
            model, state, files.state(number), files.old_optimiser(number)
        )
        for load in loaders:
            load()
        self._model = model
        return int(row["steps"])

    def _export(self) -> None:
        """A checkpoint of the user's module plays only with its class, and ONNX without."""
        if not (self._files and is_module(self._model)) or (self._files / "model.onnx").exists():
            return
        if "module" not in checkpoints.metadata_of(self._files / "model.safetensors"):
            return
        from .._models.export import as_onnx

        try:
            content = as_onnx(as_model(self.agent(network=self._model)), self.start)
        except (ModuleNotFoundError, RuntimeError, TypeError, ValueError) as error:
            warnings.warn(f"there is no model.onnx in {self.folder}: {error}", stacklevel=3)
        else:
            write(self._files / "model.onnx", content)

    def agent(self, steps: int | None = None, network: Any = None, **options: Any) -> Agent:
        """The agent of a checkpoint.

        Args:
            steps: Those of the checkpoint. The default is the last.
            network: For a module of your own: one like it, which is copied, or a factory.
            options: For `Neural`, or if the model is an evaluation, for `Search` (``nodes=1000``).
        """
        saved = {row["steps"]: row["checkpoint"] for row in self.rows if "checkpoint" in row}
        if not (self.folder and saved):
            raise ValueError(f"the run in {self.folder} has no checkpoint")
        if steps is not None and checks.integer("steps", steps, 0) not in saved:
            nearest = min(saved, key=lambda own: abs(own - steps))
            raise ValueError(
                f"there is no checkpoint at {steps:,} steps: the nearest is at {nearest:,}"
            )
        is_last = steps in (None, max(saved)) and (self.folder / "model.onnx").exists()
        path = self.folder / saved[max(saved) if steps is None else steps]
        return _agent(
            self.folder / "model.onnx" if is_last and network is None else path, network, options
        )

    def tournament(
        self, games: int = 20, neighbours: int = 3, network: Any = None, **options: Any
    ) -> CheckpointRatings:
        """Rate the checkpoints against each other, with the first at 0.

        The result is a tournament's. Its ``rows`` have ``steps``, ``elo``, ``low`` and ``high``.

        Args:
            games: For each pair.
            neighbours: Each checkpoint plays so many before it, and so many after it.
            network, options: As for `agent`.
        """
        saved = {row["steps"]: row["checkpoint"] for row in self.rows if "checkpoint" in row}
        if not self.folder or len(saved) < 2:
            raise ValueError(f"a tournament needs two checkpoints, and the run has {len(saved)}")
        agents = {
            steps: _agent(self.folder / name, network, options) for steps, name in saved.items()
        }
        return neighbour_tournament(agents, self.start, games, neighbours)

    def __repr__(self) -> str:
        return f"<Run in {self.folder}, at {self._last('steps'):,} steps>"


def resuming(folder: StrPath | None, resume: Any) -> bool:
    """Whether there is a run to go on with."""
    is_auto = isinstance(resume, str) and checks.choice("resume", resume, ["auto"])
    if not (is_auto or checks.flag("resume", resume)):
        return False
    if folder is None:
        raise ValueError("resume needs out=, the folder of the run")
    if (found := Path(folder, "settings.json").exists()) or is_auto:
        return found
    if (model := Path(folder, "model.safetensors")).exists():
        # Release 0.1.0's PPO wrote none.
        raise FileNotFoundError(
            f"{folder} has no settings to resume from: start a new run from {model}"
        )
    raise FileNotFoundError(f"there is no run in {folder}")


def as_config(config: Any) -> dict[str, Any]:
    """As JSON gives it back."""

    def plain(value: object) -> object:
        if not isinstance(value, np.generic):
            raise TypeError(f"it holds a {type(value).__name__}")
        return value.item()

    if not isinstance(config, (Mapping, type(None))):
        raise checks.wrong_type("config", "a dict", config)
    try:
        return dict(json.loads(json.dumps(dict(config or {}), allow_nan=False, default=plain)))
    except (TypeError, ValueError) as error:
        raise ValueError(f"config must be JSON: {error}") from None


def _metric(name: str, value: Any) -> float:
    if not name or name in ("steps", "seconds", *WORDS):
        raise ValueError(f"a metric cannot be named {name!r}")
    number = value.item() if getattr(value, "shape", None) in ((), (1,)) else value
    if isinstance(number, bool) or not isinstance(number, numbers.Real):
        raise checks.wrong_type(f"the metric {name!r}", "a number", value)
    if math.isnan(number):
        raise ValueError(f"the metric {name!r} is NaN")
    return int(number) if isinstance(number, numbers.Integral) else float(f"{float(number):.6g}")


def _number(row: Row) -> int:
    return int(Path(row["checkpoint"]).stem)


def _rating(side: list[Agent], start: Board, seed: int, games: int, guess: float) -> Strength:
    (trial := Trial(side if start.teams else side[0], start, seed)).play(games, guess)
    return trial.result()


def _agent(path: Path, network: Any, options: dict[str, Any]) -> Agent:
    source: Any = path
    if network is not None:
        source = copy_of(unwrapped(network)) if is_module(network) else network()
        if not is_module(source):
            raise checks.wrong_type("network", "a PyTorch module, or what makes one", source)
        states.model_loader(source, path)()
        if (spec := Spec.read(checkpoints.metadata_of(path))).territory is not None or not hasattr(
            source, "amazons_spec"
        ):
            set_spec(source, spec)
    if (model := as_model(source)).is_network:
        return Neural(model, **options)
    limit: dict[str, Any] = {} if "seconds" in options else {"nodes": NODES}
    return Search(evaluation=model, **limit | options)


def _tensorboard() -> Any:
    with needs("tensorboard"):
        from .tensorboard import Writer
    return Writer
