"""One board as a Gymnasium environment."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._core import Move
from .._support import checks
from .._support.pickles import exported
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ..arrays._actions import as_action
from ..arrays._starts import Starts
from .native import RENDER_MODES, NativeEnv
from .opponents import OpponentLike
from .options import Options
from .outputs import Out
from .resets import as_options


@exported("amazons")
class Env(NativeEnv, gymnasium.Env[NDArray[Any], Any]):
    """One board. Unless there is an opponent, the caller acts for both sides.

    Args:
        setup, misere, teams, first: As for `Board`.
        actions: ``"phase"``, three steps a turn, or ``"turn"``, one.
        dtype: Of observations: ``np.uint8`` or ``np.float32``.
        packed: Give each plane as bits, eight squares to a byte. `arrays.unpack` undoes that.
        packed_mask: Give ``info["action_mask"]`` as bits too.
        starts: `Positions`, or what it takes, of the setup's size and variant. Each game draws its
            start from them.
        opening_turns: Each drawn start is followed by up to this many random turns.
        on_illegal: Whether a masked action should ``"raise"`` or ``"lose"`` the game.
        opponent: An agent, its spec string, or an object with a batched ``act(obs, mask)``. Its
            turns happen inside `step`, and rewards are the learner's.
        side: The learner's: ``"white"`` (the default), ``"black"`` or ``"random"``.
        clock: Charges the side that acts for the time since the last step returned.
        territory: Add four planes: where each side is nearer, by queen and by king moves.
            ``"lookahead"`` adds twelve more, which rank the legal actions by what they gain.
        shaping: The weight of a reward for gaining territory.
        shaping_gamma: Set it to the learner's discount, and shaping keeps the optimal policy.
        adjudicate: End a game after any turn that leaves its result proven.
        record: Keep finished games for `take_games`.
        render_mode: ``"ansi"`` for text, or ``"rgb_array"`` for an image.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 6}  # noqa: RUF012

    def __init__(
        self,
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
        territory: checks.Territory = False,
        shaping: float = 0.0,
        shaping_gamma: float = 1.0,
        adjudicate: bool = False,
        record: bool = False,
        render_mode: str | None = None,
    ) -> None:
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
            )
        )
        self.observation_space, self.action_space = self._single_spaces()

    def _configure(self, options: Options) -> None:
        super()._configure(options)
        self._start_clock()

    def _start_clock(self) -> None:
        self._mark = self._clock.now() if self._clock else 0.0

    def reset(
        self,
        *,
        seed: int | None = None,
        options: dict[str, Any] | None = None,
        out: Out | None = None,
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Start a game, from ``options["setup"]`` if that is given. Returns ``obs, info``."""
        if isinstance(seed, list):
            raise checks.wrong_type("seed", "an integer", seed)
        result = self._reset(seed, as_options(options, ["setup"]).get("setup"), None, out)
        super().reset(seed=None if seed is None else int(seed))
        self._start_clock()
        return result

    def step(
        self, action: Any, out: Out | None = None
    ) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Play one action. Returns ``obs, reward, terminated, truncated, info``.

        `out` is a pair of arrays or CPU tensors, into which the observation and the mask go.
        """
        if type(action) is not int or not 0 <= action < 1 << 30:
            action = as_action(action)
        opponent = self._opponent and self._opponent.ready()
        lent, staging = (None, None) if out is None else self._lend(out, opponent is not None)
        if self._clock is None:
            result = self._batch.step_one(action, None, opponent, lent)
        else:
            spent = max(self._clock.now() - self._mark, 0.0)
            result = self._batch.step_one(action, spent, opponent, lent)
            self._start_clock()
        if staging:
            staging.deliver()
        if self._must_warn and result[4]["illegal"]:
            self._warn_of_illegal()
        return result

    @property
    def board(self) -> Board:
        """A copy of the position at the start of this turn."""
        return Board._of(self._batch.board(0))

    def encode(self, move: Move | str) -> list[int]:
        """The actions that play a legal move, from the start of this turn."""
        return self._batch.encode(0, move)

    def decode(self, actions: Iterable[int]) -> Move:
        """The legal move that some actions play, from the start of this turn."""
        return self._batch.decode(0, [as_action(action) for action in actions])

    def render(self) -> Any:
        """The board as `render_mode` asks, or ``None`` without one."""
        return self._frame(0) if self.render_mode else None

    def close(self) -> None:
        """End the opponent's players."""
        self._close()
