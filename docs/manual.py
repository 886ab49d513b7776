"""Writes api.md from the package's docstrings. Run it with ``make docs``."""

import dataclasses
import enum
import inspect
import re
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import amazons
from amazons import agents, arrays, cgt, selfplay, train
from amazons.integrations import pettingzoo, ray, sb3, torchrl

PAGE = Path(__file__).with_name("api.md")
MODULES = [amazons, agents, arrays, cgt, selfplay, train, pettingzoo, sb3, torchrl, ray]
_INTRODUCTION = """# API reference

These names are the [public API](contributing.md#what-releases-promise). `make docs` writes this
page from the docstrings.
"""


def sections() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each section's title, summary, and objects by name."""
    for module in MODULES:
        found = {name: getattr(module, name) for name in sorted(module.__all__) if name[0] != "_"}
        objects = {name: value for name, value in found.items() if not inspect.ismodule(value)}
        yield module.__name__, inspect.getdoc(module) or "", objects
    returned = [amazons.Board.territory, amazons.analyse, amazons.solve, amazons.match]
    returned += [amazons.tournament, arrays.transform, arrays.from_games, agents.Neural.analyse]
    returned += [amazons.review, cgt.Value.thermograph, amazons.strength, amazons.accuracy]
    returned += [amazons.compare, amazons.Book.__getitem__, amazons.Run.tournament]
    classes = [typing.get_type_hints(function)["return"] for function in returned]
    classes += [amazons._values.territory.Region, amazons._analysis.Line, selfplay._replay.Batch]
    summary = "Calls return these. They are not imported or constructed."
    yield "Results", summary, {cls.__name__: cls for cls in classes}


def members(value: Any) -> dict[str, Any]:
    """The documented methods and properties that this package gives a class, by name."""
    bases = value.__mro__ if isinstance(value, type) else []
    names = {name for base in bases if base.__module__.startswith("amazons") for name in vars(base)}
    found = {name: getattr(value, name) for name in sorted(names) if name[0] != "_"}
    return {
        name: inner for name, inner in found.items() if name not in fields(value) and prose(inner)
    }


def fields(value: Any) -> list[str]:
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value)]
    return list(getattr(value, "_fields", []))


def signature(value: Any) -> str:
    """The public arguments and their defaults, in a form that no Python version changes."""
    if fields(value):
        return f": {', '.join(fields(value))}"
    if isinstance(value, type):
        if issubclass(value, (Exception, enum.Enum)) or value is agents.Agent:
            return ""
        # TorchRL's metaclass hides a constructor's arguments.
        value = value.__init__ if inspect.isfunction(value.__init__) else value
    elif not inspect.isroutine(value):
        return ""
    parts = []
    for name, parameter in inspect.signature(value).parameters.items():
        if name == "self" or name[0] == "_":
            continue
        if parameter.kind is parameter.KEYWORD_ONLY and not any(p[0] == "*" for p in parts):
            parts.append("*")
        bare = parameter.replace(annotation=parameter.empty, default=parameter.empty)
        default = parameter.default
        shown = getattr(default, "__name__", None) or getattr(default, "name", repr(default))
        parts.append(str(bare) + (default is not parameter.empty) * f"={shown}")
    return f"({', '.join(parts)})"


def prose(value: Any) -> str:
    """A docstring as Markdown, with its arguments and attributes as lists."""
    if not (callable(value) or inspect.isdatadescriptor(value) or value is agents.RESIGN):
        return ""
    text = inspect.cleandoc(value.__doc__ or "").replace("``", "`")
    text = re.sub(r"^(Args|Attributes):\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"^(Returns|Yields):\n    ", r"\1: ", text, flags=re.MULTILINE)
    text = re.sub(r"^    (\w+(?:, \w+)*): ", r"- `\1`: ", text, flags=re.MULTILINE)
    return re.sub(r"^ +", "  ", text, flags=re.MULTILINE)


def page() -> str:
    blocks = [_INTRODUCTION.strip()]
    for title, summary, objects in sections():
        blocks += [f"## {title}", summary.replace("``", "`")]
        for name, value in objects.items():
            blocks += [f"### {name}", f"`{name}{signature(value)}`", prose(value)]
            for member, inner in members(value).items():
                blocks.append(f"**`.{member}{signature(inner)}`** {prose(inner)}".strip())
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
