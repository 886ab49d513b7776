"""What `Env` and `VectorEnv` share: their options, and the native batch under them."""

import copy
import dataclasses
import functools
import logging
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _core
from .._pictures.board import draw
from .._pictures.pixels import as_pixels
from .._pictures.scene import Scene
from .._support import checks
from .._support.pickles import PICKLE
from .._values.clock import optional_clock
from .._values.color import Color, as_color
from .._values.game import Game
from ..agents._protocol import name_of
from ..arrays._starts import as_starts, fingerprint
from . import opponents
from .options import Options
from .outputs import Lent, Out, Staging, as_outputs, can_move
from .resets import as_seed, as_setups
from .state import State

RENDER_MODES = ["ansi", "rgb_array"]
_NO_PART_OF_A_STATE = "copy", "readonly", "threads", "render_mode", "step_seconds"


@dataclasses.dataclass(frozen=True)
class Settings:
    """The options, checked, as the core reads them."""

    start: _core.History
    whole_turns: bool
    floats: bool
    packed: bool
    packed_mask: bool
    starts: list[_core.History | _core.Positions]
    opening_turns: int
    last_step: int | None
    illegal_loses: bool
    autoreset: str
    opponent: str
    side: Color | None
    clock: _core.Clocks | None
    record: bool
    territory: checks.Territory
    adjudicate: bool
    shaping: tuple[float, float] | None
    reuse: bool
    readonly: bool
    threads: int


class NativeEnv:
    """A base class that builds the batch from the constructor's arguments, and pickles it."""

    render_mode: str | None
    # Some versions of Gymnasium close an environment whose constructor failed.
    _opponent: opponents.Opponent | None = None

    def _configure(self, options: Options) -> None:
        """Build everything that a pickle leaves out."""
        starts = as_starts(options.starts, options.setup)
        options = dataclasses.replace(options, starts=starts)
        dtype = checks.cells(options.dtype, options.packed)
        clock, threads = optional_clock(options.clock), options.threads
        threads = _core.CORES if threads is None else checks.integer("threads", threads)
        kind, self._opponent = opponents.resolve(options.opponent, options.setup, dtype, threads)
        weight = checks.real("shaping", options.shaping)
        gamma = checks.real("shaping_gamma", options.shaping_gamma)
        mode = checks.choice("actions", options.actions, ("phase", "turn"))
        on_illegal = checks.choice("on_illegal", options.on_illegal, ("raise", "lose"))
        reuse = not checks.flag("copy", options.copy)
        if checks.flag("readonly", options.readonly) and not reuse:
            raise ValueError("readonly=True needs copy=False: it is for arrays that are reused")
        settings = Settings(
            start=options.setup._history,
            whole_turns=mode == "turn",
            floats=dtype == np.float32,
            packed=bool(options.packed),
            packed_mask=checks.flag("packed_mask", options.packed_mask),
            starts=[options.setup._history if starts is None else starts._batch],
            opening_turns=checks.integer("opening_turns", options.opening_turns, 0, 128),
            last_step=options.max_episode_steps,
            illegal_loses=on_illegal == "lose",
            autoreset=options.autoreset_mode,
            opponent=kind,
            side=_side(options.side, kind),
            clock=clock._books if clock else None,
            record=checks.flag("record", options.record),
            reuse=reuse,
            readonly=bool(options.readonly),
            threads=threads,
            territory=checks.territory(options.territory),
            adjudicate=checks.flag("adjudicate", options.adjudicate),
            shaping=(weight, gamma) if weight else None,
        )
        self.render_mode = options.render_mode
        if self.render_mode is not None:
            checks.choice("render_mode", self.render_mode, RENDER_MODES)
        self._batch = _core.Batch(settings, options.num_envs)
        self._options, self._dtype, self._clock = options, dtype, clock
        self._seeded = False
        self._must_warn = settings.illegal_loses

    def _single_spaces(self) -> tuple[spaces.Box, "spaces.Discrete[np.int64]"]:
        highest = 255 if self._options.packed else 1
        observations = spaces.Box(0, highest, self._batch.shape, self._dtype.type)
        return observations, spaces.Discrete(self._batch.action_count)

    def _reset(
        self, seed: Any, setup: Any, chosen: NDArray[np.bool_] | None, out: Out | None
    ) -> tuple[Any, dict[str, Any]]:
        def checked(one: Any) -> int | None:
            return None if one is None and self._seeded else as_seed(one)

        seeds = [checked(one) for one in seed] if isinstance(seed, list) else checked(seed)
        setups, opponent = as_setups(setup, self._options.setup), self._opponent
        lent, staging = (None, None) if out is None else self._lend(out, opponent is not None)
        obs, *_, info = self._batch.reset(
            seeds, setups, chosen, opponent and opponent.ready(), lent
        )
        self._seeded = True
        if staging:
            staging.deliver()
        return obs, info

    def _lend(self, out: Out, runs_python: bool) -> tuple[tuple[Lent, Lent], Staging | None]:
        """The arrays for the core to write. `runs_python`: whether other code can run first."""
        lent = as_outputs(out)
        if not (runs_python and can_move(lent)):
            return lent, None
        self._batch.check_out(lent)
        return (staging := Staging(out, lent)).lent, staging

    @functools.cached_property
    def _arguments(self) -> dict[str, Any]:
        """Those that a state depends on, as plain values."""
        given = {k: v for k, v in vars(self._options).items() if k not in _NO_PART_OF_A_STATE}
        setup, starts, opponent, side = map(given.get, ("setup", "starts", "opponent", "side"))
        if isinstance(self._opponent, opponents.PoolOpponent):
            opponent = "a pool"
        elif opponent is not None and not isinstance(opponent, str):
            opponent = name_of(opponent)
        return given | {
            "setup": repr(setup),
            "starts": fingerprint(starts),
            "opponent": opponent,
            "side": side if side is None else str(side),
            "dtype": str(self._dtype),
            "clock": self._clock and repr(self._clock),
        }

    def get_state(self) -> State:
        """The whole state, in mid-turn too, with the random streams. It pickles."""
        players = self._opponent and self._opponent.save()
        return State(self._arguments, self._batch.save(), players and copy.deepcopy(players))

    def set_state(self, state: State) -> tuple[Any, dict[str, Any]]:
        """Go to a state of any environment with the same arguments. Returns ``obs, info``."""
        if not isinstance(state, State):
            raise checks.wrong_type("state", "what get_state() returned", state)
        self._batch.check_idle()
        boards = state._for(self._arguments, self._batch)
        if opponent := self._opponent:
            if (last := boards.last_member()) and last >= len(self._options.opponent):
                raise ValueError(f"the state has games against member {last}, which the pool lacks")
            opponent.load(copy.deepcopy(state._players) if state._players else {})
        obs, _, _, _, info = self._batch.load(boards)
        self._seeded = True
        self._start_clock()
        return obs, info

    def _start_clock(self) -> None:
        """Only `Env` measures time."""

    def _warn_of_illegal(self) -> None:
        self._must_warn = False
        logging.getLogger("amazons").warning(
            'A masked action lost a game, as on_illegal="lose" asks. '
            'Choose from info["action_mask"] to avoid that. This is said only once.'
        )

    def _frame(self, board: int) -> str | NDArray[np.uint8]:
        if self.render_mode == "ansi":
            return self._batch.picture(board)
        start, chosen = self._batch.board(board), self._batch.chosen(board)
        scene = Scene(start, coordinates=False, lettered=False, chosen=chosen)
        return as_pixels(draw(scene)[0])

    def _close(self) -> None:
        if self._opponent:
            self._opponent.close()

    def action_masks(self) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """The masks of the last step or reset, as a new array of ``bool``, never packed."""
        return self._batch.masks()

    def take_games(self) -> list[Game]:
        """Hand over the games that have ended since the last call. Needs ``record=True``."""
        if not self._options.record:
            raise RuntimeError("take_games() needs an environment made with record=True")
        return [Game._of(record) for record in self._batch.take_games()]

    _REBUILT = ("_batch", "_options", "_opponent", "_dtype", "_clock", "_mark", "_arguments")

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(
            options=vars(self._options),
            snapshot=self._batch.snapshot(),
            players=self._opponent.save() if self._opponent else {},
            attributes={k: v for k, v in vars(self).items() if k not in self._REBUILT},
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._configure(Options(**state["options"]))
        self._batch.restore(state["snapshot"])
        if self._opponent:
            self._opponent.load(state["players"])
        vars(self).update(state["attributes"])


def _side(side: Color | str | None, opponent: str) -> Color | None:
    if side is None:
        return Color.WHITE
    if not isinstance(side, Color):
        checks.choice("side", side, ("white", "black", "random"))
    if opponent == "None":
        raise ValueError("side= needs opponent=: in self-play the caller acts for both sides")
    return None if side == "random" else as_color("side", side)
