"""Many boards as one Gymnasium vector environment."""

import functools
import os
import sys
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._core import Move
from .._support import checks
from .._support.pickles import exported
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ..arrays._actions import as_action, as_actions
from ..arrays._positions import Positions
from ..arrays._starts import Starts
from ..arrays._states import States
from .native import NativeEnv
from .opponents import OpponentLike
from .options import Options
from .outputs import Out
from .resets import as_options
from .single import Env

Array = NDArray[Any]


@exported("amazons")
class VectorEnv(NativeEnv, gymnasium.vector.VectorEnv[Array, Any, Array]):
    """Many boards, stepped in Rust in one call. It takes `Env`'s arguments, and these.

    Args:
        num_envs: The number of boards.
        clock: Blitz. No real time is measured: the caller says what each step cost.
        step_seconds: That cost, for steps that give none.
        autoreset_mode: Gymnasium's ``SAME_STEP``, ``NEXT_STEP`` or ``DISABLED``.
        copy: ``False`` reuses the returned arrays, which the next step overwrites.
        readonly: With ``copy=False``: they cannot be written to, so a step need write only the
            cells that changed. PyTorch ignores that lock, so do not edit a tensor made from one.
        threads: The most threads to use; ``None`` is one for each core. Small batches use one.
        max_episode_steps: Truncate a game after this many steps, as ``TimeLimit`` does.
    """

    metadata = {**Env.metadata, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        setup: Board | str = "standard",
        *,
        misere: bool | None = None,
        teams: bool | None = None,
        first: Color | str | None = None,
        actions: str = "phase",
        dtype: DTypeLike = np.uint8,
        packed: bool = False,
        packed_mask: bool = False,
        starts: Starts | None = None,
        opening_turns: int = 0,
        on_illegal: str = "raise",
        opponent: OpponentLike | None = None,
        side: Color | str | None = None,
        clock: Clock | None = None,
        step_seconds: float | None = None,
        territory: checks.Territory = False,
        shaping: float = 0.0,
        shaping_gamma: float = 1.0,
        adjudicate: bool = False,
        record: bool = False,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        copy: bool = True,
        readonly: bool = False,
        threads: int | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        self.num_envs = num_envs = checks.integer("num_envs", num_envs)
        autoreset_mode = _autoreset_mode(autoreset_mode).value
        if step_seconds is not None:
            step_seconds = checks.real("step_seconds", step_seconds)
            if clock is None or step_seconds < 0:
                raise ValueError("step_seconds needs clock=, and must not be negative")
        if max_episode_steps is not None:
            max_episode_steps = checks.integer("max_episode_steps", max_episode_steps, most=2**31)
        start = Board(setup, misere=misere, teams=teams, first=first)
        self._configure(
            Options(
                start,
                actions=actions,
                dtype=dtype,
                packed=packed,
                packed_mask=packed_mask,
                starts=starts,
                opening_turns=opening_turns,
                on_illegal=on_illegal,
                opponent=opponent,
                side=side,
                clock=clock,
                territory=territory,
                shaping=shaping,
                shaping_gamma=shaping_gamma,
                adjudicate=adjudicate,
                record=record,
                render_mode=render_mode,
                num_envs=num_envs,
                step_seconds=step_seconds,
                autoreset_mode=autoreset_mode,
                copy=copy,
                readonly=readonly,
                threads=threads,
                max_episode_steps=max_episode_steps,
            )
        )
        self.metadata = {**self.metadata, "autoreset_mode": AutoresetMode(autoreset_mode)}
        self.single_observation_space, self.single_action_space = self._single_spaces()

    # A batched Box stores its bounds cell by cell, which for a large batch outweighs the boards
    # many times over. So the batched spaces wait until someone asks.
    @functools.cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def action_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
        out: Out | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """Start new games. Returns ``obs, info``.

        With a list of seeds, each board is seeded as an `Env` would be. ``options["reset_mask"]``
        chooses the boards. ``options["setup"]`` is for these games alone: one start for all, or
        `Positions` or a list with one for each board, or for each that is chosen. `out` is
        as for `step`, and gets every board.
        """
        seeds = list(seed) if isinstance(seed, (list, tuple)) or np.ndim(seed) else seed  # type: ignore[arg-type]
        given = as_options(options, ["setup", "reset_mask"])
        chosen = given.get("reset_mask")
        if chosen is not None:
            chosen = np.asarray(chosen)
            if chosen.dtype != bool:
                raise TypeError(f"reset_mask must be an array of bool, not {chosen.dtype}")
            if chosen.shape != (self.num_envs,):
                raise ValueError(f"reset_mask must be ({self.num_envs},), not {chosen.shape}")
        result = self._reset(seeds, given.get("setup"), chosen, out)
        super().reset(seed=int(seeds) if isinstance(seeds, (int, np.integer)) else None)
        return result

    def step(
        self, actions: Any, out: Out | None = None, *, seconds: ArrayLike | None = None
    ) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play one action on each board. Returns ``obs, reward, terminated, truncated, info``.

        Args:
            actions: ``(num_envs,)`` integers: an array, a list or a CPU tensor.
            out: Two contiguous arrays or CPU tensors. Observations and masks are written there, and
                they are returned. Masks that are not packed may also be ``bool``.
            seconds: With a clock, what the step cost: one number, or one for each board.
        """
        costs = None if self._clock is None and seconds is None else self._costs(seconds)
        opponent = self._opponent and self._opponent.ready()
        lent, staging = (None, None) if out is None else self._lend(out, opponent is not None)
        while not (result := self._batch.step(actions, costs, opponent, lent)):
            actions = as_actions(actions, self.num_envs)
        if staging:
            staging.deliver()
        if self._must_warn and result[4]["illegal"].any():
            self._warn_of_illegal()
        return result

    def send(
        self, actions: Any, out: Out | None = None, *, seconds: ArrayLike | None = None
    ) -> None:
        """The first half of `step`: check the actions, and have another thread play them.

        Call `recv` next. Until then, `out` and reused arrays are being written; tensors get a copy
        in `recv`. An opponent other than `Random` and `Greedy` runs Python, so it moves in `recv`.
        """
        costs = None if self._clock is None and seconds is None else self._costs(seconds)
        opponent = self._opponent and self._opponent.ready()
        lent, staging = (None, None) if out is None else self._lend(out, runs_python=True)
        _senders.add(self)
        while not self._batch.send(actions, costs, opponent, lent):
            actions = as_actions(actions, self.num_envs)
        self._staging = staging

    def recv(self) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """The second half of `step`: wait for the boards, and return what it does."""
        staging = vars(self).pop("_staging", None)
        result = self._batch.recv()
        if staging:
            staging.deliver()
        if self._must_warn and result[4]["illegal"].any():
            self._warn_of_illegal()
        return result

    def _costs(self, seconds: ArrayLike | None) -> NDArray[np.float64]:
        if self._clock is None:
            raise ValueError("seconds= needs an environment made with clock=")
        if seconds is None and (seconds := self._options.step_seconds) is None:
            raise ValueError("with a clock, give step(actions, seconds=...) or step_seconds=")
        costs = np.asarray(seconds)
        if costs.dtype.kind not in "iuf":
            raise TypeError(f"seconds must be numbers, not {costs.dtype}")
        if costs.shape not in ((), (self.num_envs,)):
            raise ValueError(f"seconds must be a number or ({self.num_envs},), not {costs.shape}")
        return np.full(self.num_envs, costs, np.float64)

    def sample_actions(self) -> NDArray[np.int64]:
        """A legal action for every board, drawn as `Random` draws them."""
        return self._batch.sample()

    def board(self, i: int) -> Board:
        """A copy of board `i`'s position at the start of this turn."""
        return Board._of(self._batch.board(_index(i)))

    @property
    def positions(self) -> Positions:
        """Each board's position at the start of its current turn."""
        return Positions._of(self._batch.positions())

    @property
    def states(self) -> States:
        """A copy of the boards as they are, in mid-turn too. It has no clocks or adjudication."""
        return States._of(self._batch.states())

    def encode(self, move: Move | str, i: int = 0) -> list[int]:
        """The actions that play a legal move on board `i`, from the start of this turn."""
        return self._batch.encode(_index(i), move)

    def decode(self, actions: Iterable[int], i: int = 0) -> Move:
        """The legal move that some actions play on board `i`, from the start of this turn."""
        return self._batch.decode(_index(i), [as_action(action) for action in actions])

    def render(self) -> Any:
        """A tuple with each board as `render_mode` asks, or ``None`` without one."""
        return tuple(map(self._frame, range(self.num_envs))) if self.render_mode else None

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each board, what that method or attribute of an `Env` gives."""
        if not isinstance(name, str):
            raise checks.wrong_type("name", "text", name)
        boards = range(self.num_envs)
        if name in ("encode", "decode", "board"):
            return tuple(getattr(self, name)(*args, **kwargs, i=i) for i in boards)
        if name in ("render", "action_masks"):
            rows = getattr(self, name)(*args, **kwargs)
            return tuple(None for _ in boards) if rows is None else tuple(rows)
        if name in (own := vars(self).get("_of_boards", {})):
            return tuple(
                value(*args, **kwargs) if callable(value) else value for value in own[name]
            )
        value = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        if callable(value):
            raise AttributeError(f"the boards share {name}(): call it on the VectorEnv itself")
        return (value,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Keep a value of your own for each board: one for all, or a list or tuple."""
        if hasattr(type(self), name) or name in vars(self) or name in vars(self._options):
            raise AttributeError(
                f"{name} belongs to the whole batch, and cannot be set for a board"
            )
        each = tuple(values) if isinstance(values, (list, tuple)) else (values,) * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"set_attr needs {self.num_envs} values, not {len(each)}")
        vars(self).setdefault("_of_boards", {})[name] = each

    def close_extras(self, **kwargs: Any) -> None:
        if self in _senders:
            self._batch.settle()
        self._close()


_senders: weakref.WeakSet[VectorEnv] = weakref.WeakSet()


def _settle() -> None:
    """A forked child has none of the threads, so their steps must be over first."""
    for env in list(_senders):
        env._batch.settle()


if sys.platform != "win32":
    os.register_at_fork(before=_settle)


def _index(i: int) -> int:
    return checks.integer("i", i, -(2**63))


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(checks.choice("autoreset_mode", mode, [m.value for m in AutoresetMode]))
