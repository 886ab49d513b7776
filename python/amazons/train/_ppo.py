"""Masked PPO by self-play. One network plays both sides."""

from typing import Any

from torch import nn

from .._support import checks
from .._support.files import StrPath
from . import _arguments
from ._arguments import Setups
from ._learner import NetworkLearner, learner_for, leave_export, reproducibly
from ._monitor import Monitor
from ._ppo_learner import LOSSES, Rollouts
from ._settings import PpoRun
from ._win_rate import win_rate

_COLUMNS = ["steps", "seconds", "win_rate", "elo", "elo_search", *LOSSES]
_POINTS, _GAMES_PER_POINT, _GAMES_AT_THE_END = 20, 200, 1000


@_arguments.with_settings
def ppo(
    setup: Setups = None,
    *,
    network: nn.Module | StrPath | None = None,
    seed: int = 0,
    **settings: Any,
) -> Any:
    """Train a network, and return it. Ctrl-C stops early, and still saves and returns it.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``6x6``. Given a list of
            setups, one model learns them all, and the curve rates the first.
        network: Any module from ``float32`` observations to ``(logits, value)``, or a checkpoint's
            path. It is trained from the weights that it has. By default it is a new `Network`.
    """
    settings["seed"] = (seed or None) if settings.get("resume") else checks.seed(seed)
    run, options, folder = _arguments.read("ppo", setup, settings)
    run, learner = learner_for(run, network, settings, options.device, folder)
    monitor = Monitor(run, learner, folder, options, _COLUMNS)
    with reproducibly(run.seed + monitor.steps, learner), monitor.running():
        rollouts = Rollouts(learner, run, monitor.steps)
        if folder:
            for row in range(max(0, len(folder.rows) - run.pool), len(folder.rows)):
                rollouts.add_opponent(folder.checkpoint(row + 1))
        if not monitor.last:
            _record(learner, run, monitor)
        while monitor.done < 1:
            monitor.advance(run.boards * run.horizon, **rollouts.learn(monitor.done))
            if (is_point := monitor.passed(_POINTS)) or (run.rate_every and monitor.rating_due):
                _record(learner, run, monitor)
            if is_point:
                rollouts.add_opponent()
    leave_export(learner, folder, options.progress)
    return learner.module


def _record(learner: NetworkLearner, run: PpoRun, monitor: Monitor) -> None:
    games = _GAMES_PER_POINT if monitor.done < 1 else _GAMES_AT_THE_END
    with monitor.measuring():
        rate = win_rate(learner.evaluate, run.board, run.territory, games, seed=monitor.steps)
    monitor.status = f"wins {rate:.0%} against random"
    monitor.summary = f"It won {rate:.1%} of {games:,} games against a random player."
    monitor.note(win_rate=rate)
    monitor.record()
