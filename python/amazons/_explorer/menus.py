"""The choices of the Play tab."""

import dataclasses
from typing import Generic, TypeVar

from .._models.model import Model
from .._values.clock import Clock
from ..agents import Agent, Greedy, Random
from ..agents._protocol import name_of
from ..agents._resolve import engine_agent

T = TypeVar("T")


@dataclasses.dataclass
class Menu(Generic[T]):
    """Options by their labels, and the place of the one that is picked."""

    options: dict[str, T]
    index: int = 0

    @property
    def label(self) -> str:
        return list(self.options)[self.index]

    @property
    def picked(self) -> T:
        return self.options[self.label]


def opponents(model: Model, *own: Agent | None) -> Menu[Agent]:
    given = (agent for agent in own if agent is not None)
    options: dict[str, Agent] = {}
    for agent in [*given, engine_agent(model), Greedy(), Random()]:
        options.setdefault(name_of(agent), agent)
    return Menu(options)


def clocks(own: Clock | None) -> Menu[Clock | None]:
    options: dict[str, Clock | None] = {}
    for clock in own, None, Clock(60), Clock(180, 2), Clock(300):
        options.setdefault(_label(clock) if clock else "No clock", clock)
    return Menu(options)


def _label(clock: Clock) -> str:
    base = f"{clock.seconds:g} s" if clock.seconds % 60 else f"{clock.seconds / 60:g} min"
    return base + (f" + {clock.increment:g} s" if clock.increment else "")
