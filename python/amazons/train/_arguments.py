"""A trainer's arguments. Its settings' dataclass gives most of its signature and its docstring."""

import dataclasses
import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from ._folder import Folder, Row
from ._settings import RUNS

F = TypeVar("F", bound=Callable[..., Any])
Callback = Callable[[Row, Any], object]
Setups = Board | str | Sequence[Board | str] | None

_VARIANT = "misere", "teams", "first"


def _option(default: Any, meaning: str) -> Any:
    return dataclasses.field(default=default, metadata={"meaning": meaning})


@dataclasses.dataclass(frozen=True)
class Options:
    """The arguments of every trainer that are no part of its run."""

    device: Any = _option("cpu", "Where PyTorch runs the model")
    out: StrPath | None = _option(
        None, "A new or empty folder for the settings, the checkpoints and the curve"
    )
    resume: bool = _option(
        False,
        "Go on from the last checkpoint in `out`, under its settings. Only the budget and the "
        "ratings can change, and the budget counts what is already spent. A module of your own "
        "must be passed again",
    )
    progress: bool = _option(True, "Show a progress bar and the result")
    callback: Callback | None = _option(
        None,
        "Called with each row of ``curve.csv``, as a dict, and the module. Returning ``False`` "
        "ends the run as Ctrl-C does",
    )
    tensorboard: bool = _option(False, "Write the curve for TensorBoard too, in `out`")

    def __post_init__(self) -> None:
        if self.callback is not None and not callable(self.callback):
            raise checks.wrong_type("callback", "a function of a row and the model", self.callback)
        if checks.flag("resume", self.resume) and self.out is None:
            raise ValueError("resume=True needs out=, the folder of the run")
        if checks.flag("tensorboard", self.tensorboard) and self.out is None:
            raise ValueError("tensorboard=True needs out=, a folder for its files")


def read(
    algorithm: str, setup: Any, given: Mapping[str, Any]
) -> tuple[Any, Options, Folder | None]:
    """The run, the options and the folder that a trainer's keyword arguments ask for."""
    own = [field.name for field in dataclasses.fields(Options)]
    known = {*own, *_VARIANT, *(field.name for field in RUNS[algorithm].settings())}
    if unknown := [name for name in given if name not in known]:
        raise TypeError(f"{algorithm}() got an unexpected keyword argument {unknown[0]!r}")
    options = Options(**{name: given[name] for name in own if name in given})
    folder = None if options.out is None else Folder(options.out, algorithm, options.resume)
    return RUNS[algorithm].asked(setup, given, folder.settings if folder else None), options, folder


def usual(field: dataclasses.Field[Any]) -> str:
    """A setting's default, in words."""
    value = field.default
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, (str, tuple)):
        return value if isinstance(value, str) else " ".join(map(str, value))
    return "" if value is None else f"{value:,g}"


def with_settings(trainer: F) -> F:
    """Spell out a trainer's ``**settings`` in its signature, and at the end of its ``Args``."""
    settings, signature = RUNS[trainer.__name__].settings(), inspect.signature(trainer)
    *own, _ = signature.parameters.values()
    defaults = dict.fromkeys([*_VARIANT, *(field.name for field in settings)])
    defaults |= {field.name: field.default for field in dataclasses.fields(Options)}
    more = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
        if name not in signature.parameters
    ]
    vars(trainer)["__signature__"] = signature.replace(parameters=[*own, *more])
    lines = (
        textwrap.fill(line, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for line in _described(settings)
    )
    trainer.__doc__ = "\n".join([inspect.cleandoc(trainer.__doc__ or ""), *lines])
    return trainer


def _described(settings: list[dataclasses.Field[Any]]) -> Iterator[str]:
    for field in dataclasses.fields(Options):
        yield f"{field.name}: {field.metadata['meaning']}."
    for field in settings:
        default = f" ({usual(field)})" if usual(field) else ""
        yield f"{field.name}: {field.metadata['meaning']}{default}."
