"""Everything around a training loop: its budget, progress bar, learning curve and files."""

from __future__ import annotations

import csv
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from tqdm import tqdm

from .._envs import VectorEnv
from .._nn.network import Network, masked
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from .._values.color import Color

_DEFAULT_MINUTES = 2.0
_POINTS = 20
_GAMES_PER_POINT, _GAMES_AT_THE_END = 200, 1000


@torch.no_grad()
def win_rate(network: Network, start: Board, games: int, seed: int) -> float:
    """The share of games that the likeliest actions win against `Random`, half as each colour."""
    device, wins = network.policy.weight.device, 0
    options: dict[str, Any] = {"territory": network._wants_territory(start), "opponent": "random"}
    for side in Color:
        envs = VectorEnv(
            games // 2, start, side=side, autoreset_mode=AutoresetMode.NEXT_STEP, **options
        )
        obs, info = envs.reset(seed=seed)
        playing = np.ones(envs.num_envs, bool)
        while playing.any():
            # Only each board's first game counts. Later ones would favour short games.
            actions = envs.sample_actions()
            logits, _ = network(torch.from_numpy(obs[playing]).to(device))
            mask = torch.from_numpy(info["action_mask"][playing]).to(device)
            actions[playing] = masked(logits, mask).argmax(1).cpu().numpy()
            obs, reward, terminated, _, info = envs.step(actions)
            wins += int((reward[playing] > 0).sum())
            playing &= ~terminated
    return wins / games


class Monitor:
    """A `with` block around a training loop. However the loop ends, the network is saved.

    Ctrl-C ends the block quietly.
    """

    def __init__(
        self,
        network: Network,
        start: Board,
        minutes: float | None,
        steps: int | None,
        out: StrPath | None,
        progress: bool,
    ) -> None:
        if minutes is None and steps is None:
            minutes = _DEFAULT_MINUTES
        self._seconds = np.inf if minutes is None else 60 * checks.positive("minutes", minutes)
        self._most_steps = np.inf if steps is None else checks.integer("steps", steps)
        self._network, self._start, self._progress = network, start, progress
        self._out = None if out is None else Path(out)
        self._steps = self._points = 0
        self._win_rate = 0.0

    def __enter__(self) -> Monitor:
        if self._out:
            self._out.mkdir(parents=True, exist_ok=True)
            if any(self._out.iterdir()):
                raise FileExistsError(f"{self._out} is not empty: choose another folder")
            self._write_row("steps", "seconds", "win_rate")
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = tqdm(total=1.0, bar_format=layout, mininterval=0.5, disable=not self._progress)
        self._began = time.monotonic()
        self._measure(_GAMES_PER_POINT)
        return self

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        return min(1.0, max(self._elapsed / self._seconds, self._steps / self._most_steps))

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def advance(self, steps: int) -> None:
        self._steps += steps
        done = self.done
        if self._points < int(done * _POINTS) < _POINTS:
            self._points = int(done * _POINTS)
            self._measure(_GAMES_PER_POINT)
            self._save()
        speed = f"{self._steps / self._elapsed:,.0f} steps/s"
        self._bar.set_postfix_str(f"{speed}, wins {self._win_rate:.0%} against random", False)
        self._bar.update(done - self._bar.n)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._bar.close()
        self._save()
        if kind is None:
            self._measure(_GAMES_AT_THE_END)
            games = f"{self._win_rate:.1%} of {_GAMES_AT_THE_END:,} games"
            self._say(f"After {self._steps:,} steps it wins {games} against a random player.")
        elif kind is KeyboardInterrupt:
            self._say(f"Stopped after {self._steps:,} steps.")
        if self._out:
            self._say(f"Saved {self._out / 'model.safetensors'} and {self._out / 'curve.csv'}")
        return kind is KeyboardInterrupt

    def _measure(self, games: int) -> None:
        seconds = round(self._elapsed, 1)
        self._win_rate = win_rate(self._network, self._start, games, seed=self._steps)
        self._write_row(self._steps, seconds, self._win_rate)

    def _write_row(self, *row: object) -> None:
        if self._out:
            with (self._out / "curve.csv").open("a", newline="") as file:
                csv.writer(file).writerow(row)

    def _save(self) -> None:
        if self._out:
            self._network.save(self._out / "model.safetensors")

    def _say(self, text: str) -> None:
        if self._progress:
            print(text)
