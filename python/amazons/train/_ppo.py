"""Masked PPO by self-play. One network plays both sides."""

from typing import Any

import torch
from torch import nn

from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from .._values.color import Color
from ._folder import Folder
from ._monitor import Callback, Monitor, Watchers
from ._ppo_learner import LOSSES, Rollouts
from ._settings import PpoRun
from ._student import Student, enrol, reproducibly
from ._win_rate import win_rate

_COLUMNS = ["steps", "seconds", "win_rate", "elo", "elo_search", *LOSSES]
_POINTS, _GAMES_PER_POINT, _GAMES_AT_THE_END = 20, 200, 1000


def ppo(
    setup: Board | str | None = None,
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str | torch.device = "cpu",
    out: StrPath | None = None,
    progress: bool = True,
    network: nn.Module | StrPath | None = None,
    resume: bool = False,
    callback: Callback | None = None,
    tensorboard: bool = False,
    territory: bool | None = None,
    channels: int | None = None,
    blocks: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    boards: int | None = None,
    horizon: int | None = None,
    epochs: int | None = None,
    gamma: float | None = None,
    lam: float | None = None,
    clip: float | None = None,
    entropy: float | None = None,
    value_weight: float | None = None,
    shaping: float | None = None,
    opening_turns: int | None = None,
    pool: int | None = None,
) -> Any:
    """Train a network, and return it. Ctrl-C stops early, and still saves and returns it.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``6x6``.
        network: Any module from ``float32`` observations to ``(logits, value)``, or a checkpoint's
            path. It is trained from the weights that it has. By default it is a new `Network`.
        minutes, steps: Stop at whichever comes first. With neither, train for two minutes.
        seed: With `steps` alone, a run on a CPU repeats exactly on the same machine.
        device: Where PyTorch runs the network.
        out: A new or empty folder for the settings, the checkpoints and the curve.
        resume: Go on from the last checkpoint in `out`, under its settings. Only the budget can
            change, and it counts what is already spent. A module of your own must be passed again.
        progress: Show a progress bar and the result.
        callback: Called with each row of ``curve.csv``, as a dict, and the module. Returning
            ``False`` ends the run as Ctrl-C does.
        tensorboard: Write the curve for TensorBoard too, in `out`.
        territory: Whether observations have the territory planes (yes).
        channels, blocks: Of a new `Network` (16 and 1).
        learning_rate: At the start (0.005). It falls in a line to 0.
        batch_size: Steps in each update (512).
        boards, horizon: Each round plays this many games at once (512), for this many steps (9).
        epochs: Passes over a round's steps (1).
        gamma, lam: As for `advantages` (1 and 0.85).
        clip: How far the chance of an action may move in a round, as a share (0.2).
        entropy: The weight of the entropy bonus (0.15). It falls in a line to a fifth of that.
        value_weight: That of the value's loss (1).
        shaping, opening_turns: As for `Env` (0 and 3).
        pool: Play half the games against this many of the latest checkpoints, through
            `agents.Pool`, and learn from one side only (0).
    """
    arguments, folder = dict(locals()), Folder.of(out, "ppo", resume)
    watchers = Watchers(progress, callback, tensorboard)
    arguments["seed"] = (seed or None) if resume else checks.seed(seed)
    run, student = enrol(PpoRun.asked(arguments, folder), arguments, folder)
    monitor = Monitor(run, student, folder, watchers, _COLUMNS)
    with reproducibly(run.seed + monitor.steps, student), monitor.running():
        rollouts = Rollouts(student, run, monitor.steps)
        if folder:
            for row in range(max(0, len(folder.rows) - run.pool), len(folder.rows)):
                rollouts.add_opponent(folder.checkpoint(row + 1))
        if not monitor.last:
            _record(student, run, monitor)
        while monitor.done < 1:
            monitor.advance(run.boards * run.horizon, **rollouts.learn(monitor.done))
            if monitor.passed(_POINTS):
                _record(student, run, monitor)
                rollouts.add_opponent()
    return student.module


def _record(student: Student, run: PpoRun, monitor: Monitor) -> None:
    games = _GAMES_PER_POINT if monitor.done < 1 else _GAMES_AT_THE_END
    with monitor.measuring():
        rate = win_rate(student.evaluate, run.board, run.territory, games, seed=monitor.steps)
    monitor.status = f"wins {rate:.0%} against random"
    monitor.summary = f"It won {rate:.1%} of {games:,} games against a random player."
    monitor.note(win_rate=rate)
    monitor.record()
