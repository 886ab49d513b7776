"""An environment's arguments."""

import dataclasses
from typing import Any

from .._support.checks import Territory
from .._values.board import Board
from .._values.clock import Clock


@dataclasses.dataclass(frozen=True)
class Options:
    """As they were given. Those with defaults are missing from `Env`, or from older pickles."""

    setup: Board
    _: dataclasses.KW_ONLY
    actions: str
    dtype: Any
    packed: bool
    on_illegal: str
    opponent: Any
    side: Any
    clock: Clock | None
    territory: Territory
    shaping: float
    shaping_gamma: float
    adjudicate: bool
    record: bool
    render_mode: str | None
    packed_mask: bool = False
    starts: Any = None
    opening_turns: int = 0
    num_envs: int | None = None
    step_seconds: float | None = None
    autoreset_mode: str = "Disabled"
    copy: bool = True
    readonly: bool = False
    threads: int | None = 1
    max_episode_steps: int | None = None
