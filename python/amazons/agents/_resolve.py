"""From a spec string or a plain function to an agent."""

import dataclasses
import functools
import inspect
import os
import pkgutil
import re
import shlex
from collections.abc import Callable
from typing import Any

from .._core import Move
from .._models.backends import Policy
from .._models.model import Model, as_model
from .._models.modules import is_module
from .._models.trained import CHECKPOINTS
from .._support import checks
from .._support.options import parse_options
from .._values.board import Board
from .._values.clock import Clock
from ._external import External
from ._model_agents import Neural, Search
from ._protocol import Agent, Resign, is_policy
from ._simple import Greedy, Random

Chooser = Callable[[Board], Move | Resign]
AgentLike = Agent | Chooser | Policy | str | os.PathLike[str]

_NAMED: dict[str, Callable[..., Agent]] = {
    "random": Random,
    "greedy": Greedy,
    "search": Search,
    "external": External,
    **{name: functools.partial(Neural, name) for name in CHECKPOINTS},
}


@dataclasses.dataclass(frozen=True)
class _Function:
    choose: Chooser

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        return self.choose(board)

    def __repr__(self) -> str:
        return getattr(self.choose, "__name__", type(self.choose).__name__)


def as_agent(agent: AgentLike) -> Agent:
    if isinstance(agent, (str, os.PathLike)):
        return _from_text(os.fspath(agent))
    if isinstance(agent, type):
        raise TypeError(f"{agent.__name__} is a class: pass {agent.__name__}() as the agent")
    if isinstance(agent, Agent):
        return agent
    if is_module(agent) or is_policy(agent):
        if not (model := as_model(agent)).is_network:
            raise TypeError("an Evaluation is not an agent: pass Search(nodes=..., evaluation=it)")
        return Neural(model)
    if callable(agent):
        return _Function(agent)
    raise checks.wrong_type("an agent", "an object with select(), a function or a text", agent)


def _from_text(text: str) -> Agent:
    name, _, rest = text.strip().partition(":")
    if name == "python":
        name, _, rest = rest.partition(":")
        make = _imported(name)
    elif name in _NAMED:
        make = _NAMED[name]
    else:
        # A path may have colons of its own, and so may an option, such as device=cuda:0.
        ends = [len(text), *(end for end in reversed(range(len(text))) if text[end] == ":")]
        name = next((text[:end] for end in ends if os.path.exists(text[:end])), "")
        rest = text[len(name) + 1 :]
        if not name:
            names = ", ".join([*_NAMED, "python"])
            raise ValueError(f"unknown agent {text!r}: it is none of {names}, and no checkpoint")
        make = _constructor(name)
    known = inspect.signature(make).parameters
    # A command takes the rest of the text, commas and all.
    rest, has_command, command = rest.partition("command=")
    try:
        options = parse_options(rest, known, name)
        if has_command:
            options["command"] = _words(command)
        return make(**options)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{text!r}: {error}") from None


def _imported(name: str) -> Callable[..., Agent]:
    """What makes the agent of ``python:package.module.name`` from its options.

    This runs the module's code, so its text must never come from a file or from a protocol.
    """
    try:
        found = pkgutil.resolve_name(name)
        is_made = is_module(found) or (hasattr(found, "select") and not isinstance(found, type))
        if callable(found) and not is_made and _takes_nothing(found):
            found = found()
    except Exception as error:
        raise ValueError(f"cannot get the agent python:{name}: {error!r}") from error
    if is_module(found):
        return _constructor(found)
    try:
        agent = as_agent(found)
    except TypeError as error:
        raise ValueError(f"python:{name} is no agent, and makes none: {error}") from None
    return lambda: agent


def _takes_nothing(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind()
    except TypeError:
        return False
    return True


def _constructor(source: Any) -> Callable[..., Agent]:
    """What makes the agent for a model from its options."""
    model = as_model(source)
    return (
        functools.partial(Neural, model)
        if model.is_network
        else functools.partial(Search, evaluation=model)
    )


def is_spec_string(text: str) -> bool:
    """Whether it has options, and so is more than a model's name or path."""
    return ":" in text and not os.path.exists(text)


def model_named(text: str | None) -> Model:
    """From the command line: what ``evaluation=`` takes, or the spec string of an agent."""
    if text is None or not is_spec_string(text):
        return as_model(text)
    if not isinstance(agent := _from_text(text), (Search, Neural)):
        raise ValueError(f"{text!r} names no evaluation and no network")
    return agent.model


def engine_agent(model: Model) -> Agent:
    """The agent that searches with it, for a second a turn."""
    return Neural(model, seconds=1) if model.is_network else Search(evaluation=model)


def _words(command: str) -> list[str]:
    """As a POSIX shell splits it, but the backslashes of a Windows path escape nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if re.search(r"\\\w", command):
        words.escape = ""
    return list(words)
