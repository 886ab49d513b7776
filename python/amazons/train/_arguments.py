"""A trainer's arguments: their defaults from another run, and their checks."""

import functools
import inspect
import os
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, ParamSpec, TypeVar

from .._runs.folder import Folder, read_settings
from .._runs.run import resuming
from .._support import checks
from .._values.board import Board
from ._models import SHAPE, digest

P = ParamSpec("P")
T = TypeVar("T")

# Where and how a run happens, which ``settings.json`` does not keep.
UNRECORDED = "out", "resume", "config", "progress", "callback", "tensorboard", "ray", "ray_gpus"
# What it keeps that is no argument.
_FACTS = "algorithm", "step", "module"
_BUDGET = "minutes", "steps"
# A resumed run may change these.
OPEN = *_BUDGET, "rate_every", "rate_games", "device", "threads", "keep"
MODELS = "network", "evaluation"
_VARIANT = "misere", "teams", "first"
_FUNCTIONS = "loss", "optimizer", "schedule"
_COUNT = 1, 2**63 - 1
_SHARED_LIMITS = {
    "seed": (0, 2**64 - 1),
    "steps": _COUNT,
    "rate_every": _COUNT,
    "rate_games": (2, 10**6),
    "keep": _COUNT,
    "threads": (1, 1024),
}


def trainer(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a trainer, to give it ``config=`` and ``resume=`` and to check its arguments.

    An argument that the caller leaves out, or gives as ``None``, comes from the run that is
    resumed, or else from `config`, or else from the signature. Giving either of `minutes` and
    `steps` clears the other, and an `optimizer` has no default `learning_rate`. A number is checked
    against its annotation, such as ``Annotated[float, 0, 1]``.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            passed = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        given = {name: value for name, value in passed.items() if value is not None}
        defaults = {name: one.default for name, one in signature.parameters.items()}
        if any(name in given for name in _BUDGET):
            given = dict.fromkeys(_BUDGET) | given
        if "optimizer" in given:
            defaults["learning_rate"] = None
        arguments = defaults | _inherited(function.__name__, defaults, given) | given
        hints = typing.get_type_hints(function, include_extras=True)
        checked: Any = {
            name: _checked(name, value, hints.get(name)) for name, value in arguments.items()
        }
        return typing.cast(Callable[..., T], function)(**checked)

    return call


def name_of(function: Any) -> str | None:
    return None if function is None else getattr(function, "__qualname__", type(function).__name__)


def _inherited(
    algorithm: str, defaults: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The arguments of the run that is resumed, or of the one that `config` names."""
    if is_resumed := resuming(given.get("out"), given.get("resume", False)):
        path = Path(given["out"], "settings.json")
    elif "config" not in given:
        return {}
    elif not isinstance(given["config"], (str, os.PathLike)):
        raise checks.wrong_type("config", "a run's folder or its settings.json", given["config"])
    else:
        path = (
            Path(given["config"], "settings.json")
            if os.path.isdir(given["config"])
            else Path(given["config"])
        )
    if not path.is_file():
        raise FileNotFoundError(f"there is no {path}")
    config = dict(read_settings(path).config)
    if (found := config.get("algorithm")) != algorithm:
        raise ValueError(
            f"{path} is of {f'a {found} run' if found else 'no trainer'}, not of {algorithm}"
        )
    if unknown := [
        name for name in config if name not in (*defaults, *_FACTS) or name in UNRECORDED
    ]:
        raise ValueError(f"{path} is damaged: {algorithm} has no setting {unknown[0]!r}")
    for name in _FUNCTIONS:
        if name not in given and config.get(name) not in (None, name_of(defaults.get(name))):
            raise ValueError(
                f"that run has {name}={config[name]}, which no file can hold: pass it again"
            )
    inherited = {
        name: value for name, value in config.items() if name not in (*_FACTS, *_FUNCTIONS, *MODELS)
    }
    if "optimizer" in given and not config.get("optimizer"):
        inherited.pop("learning_rate", None)
    model = next(name for name in MODELS if name in defaults)
    if "setup" in given and not is_resumed:
        inherited = {
            name: value for name, value in inherited.items() if name not in ("teams", "first")
        }
    if model in given or is_resumed:
        # Up to version 3, a fine-tuned run stated the shape of a new model.
        inherited = {name: value for name, value in inherited.items() if name not in SHAPE}
    if model not in given:
        inherited[model] = _model(Folder(path.parent), config, model, is_resumed)
        if inherited[model] is None:
            inherited |= {
                name: config[name] or None for name in SHAPE if name in config and name != "blocks"
            }
            inherited |= {"blocks": config["blocks"]} if "blocks" in config else {}
    return inherited


def _model(folder: Folder, config: Mapping[str, Any], key: str, is_resumed: bool) -> str | None:
    """The file to build the model from, or ``None`` for a new one."""
    origin, module = config.get(key) or {}, config.get("module", "Network")
    if module not in ("Network", "Evaluation", "PatternEvaluation") or (
        "factory" in origin and not is_resumed
    ):
        verb = "resume" if is_resumed else "repeat"
        raise ValueError(f"the run trains a {module}: to {verb} it, pass such a module as {key}=")
    saved = [row for row in folder.read_rows() if "checkpoint" in row]
    if is_resumed and saved:
        return str(folder / saved[-1]["checkpoint"])
    if not origin or ("file" in origin and digest(origin["file"]) == origin.get("sha256")):
        return origin.get("file")
    if not saved or saved[0]["steps"]:
        raise ValueError(
            f"the model that the run began from is gone or has changed: pass it as {key}="
        )
    return str(folder / saved[0]["checkpoint"])


def kind_of(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """An annotation without its ``None``: its type, and its limits or its choices."""
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        kinds = [kind for kind in typing.get_args(hint) if kind is not type(None)]
        hint = kinds[0] if len(kinds) == 1 else hint
    if typing.get_origin(hint) is Annotated:
        return typing.get_args(hint)[0], typing.get_args(hint)[1:]
    return (str, typing.get_args(hint)) if typing.get_origin(hint) is Literal else (hint, ())


def _checked(name: str, value: Any, hint: Any) -> Any:
    """The checks also turn numpy's numbers into ones that JSON can hold."""
    kind, limits = kind_of(hint)
    if value is None:
        return None
    if name == "minutes":
        return checks.positive(name, value)
    if name in (*_FUNCTIONS, "callback") and not callable(value):
        raise checks.wrong_type(name, "a function", value)
    if kind is int:
        return checks.integer(name, value, *limits or _SHARED_LIMITS.get(name, (-(2**63),)))
    if kind is float:
        return checks.between(name, value, *limits) if limits else checks.real(name, value)
    if name == "hidden":
        return tuple(
            checks.integer(name, n) for n in (value if isinstance(value, Sequence) else [value])
        )
    if kind is str and limits:
        return checks.choice(name, value, limits)
    return checks.flag(name, value) if kind is bool else value


def setups_of(arguments: Mapping[str, Any]) -> list[Board]:
    given, variant = arguments["setup"], {name: arguments[name] for name in _VARIANT}
    if not (listed := given if isinstance(given, (list, tuple)) else [given]):
        raise ValueError("setup is an empty list")
    first, *others = (Board(setup, **variant) for setup in listed)
    for other in others:
        if (other.misere, other.teams) != (first.misere, first.teams):
            raise ValueError(
                f"the setups must be of one variant, and {first!r} and {other!r} are not"
            )
    return [first, *others]
