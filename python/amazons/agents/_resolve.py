"""From a short text or a plain function to an agent."""

import dataclasses
import inspect
from collections.abc import Callable

from .. import _checks
from .._board import Board
from .._clock import Clock
from .._core import Move
from ._protocol import Agent, Resign
from ._random import Random

Chooser = Callable[[Board], Move | Resign]
AgentLike = Agent | Chooser | str

_NAMED: dict[str, Callable[..., Agent]] = {"random": Random}


@dataclasses.dataclass(frozen=True)
class _Function:
    choose: Chooser

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        return self.choose(board)

    def __repr__(self) -> str:
        return getattr(self.choose, "__name__", type(self.choose).__name__)


def as_agent(agent: AgentLike) -> Agent:
    if isinstance(agent, str):
        return _from_text(agent)
    if isinstance(agent, type):
        raise TypeError(f"{agent.__name__} is a class: pass {agent.__name__}() as the agent")
    if isinstance(agent, Agent):
        return agent
    if callable(agent):
        return _Function(agent)
    raise _checks.wrong_type("an agent", "an object with select(), a function or a text", agent)


def _from_text(text: str) -> Agent:
    name, _, rest = text.strip().partition(":")
    if name not in _NAMED:
        raise ValueError(f"unknown agent {text!r}: the names are {', '.join(_NAMED)}")
    known = inspect.signature(_NAMED[name]).parameters
    options: dict[str, float] = {}
    for option in filter(None, rest.split(",")):
        key, _, value = (part.strip() for part in option.partition("="))
        if key not in known:
            raise ValueError(f"{text!r}: {name} has no option {key!r}; it has {', '.join(known)}")
        try:
            options[key] = int(value) if value.replace("_", "").isdecimal() else float(value)
        except ValueError:
            raise ValueError(f"{text!r}: {key} needs a number, not {value!r}") from None
    try:
        return _NAMED[name](**options)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{text!r}: {error}") from None
