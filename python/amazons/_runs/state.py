"""Models, optimisers and other state as safetensors files, and back.

Nested dicts, lists and tuples are kept as JSON, in which a name stands for each array or tensor.
"""

import sys
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from .._models import checkpoints
from .._models.modules import is_module, unwrapped
from .._support import checks

# Loads something that has been read and checked.
Loader = Callable[[], object]


def encoded_model(model: Any, **about: Any) -> bytes:
    if is_module(model):
        return checkpoints.as_checkpoint(model, **about)
    return _encoded(_state_of("model", model, {}), module=type(model).__name__, **about)


def encoded_state(model: Any, state: Mapping[str, Any]) -> bytes:
    names = _tensor_names(model, state)
    return _encoded({key: _state_of(key, one, names) for key, one in state.items()}, kind="state")


def model_loader(model: Any, path: Path) -> Loader:
    if is_module(model):
        weights = checkpoints.weights_for(model, path)
        return lambda: unwrapped(model).load_state_dict(weights)
    return _loader("model", model, _decoded(path), {})


def state_loaders(model: Any, state: Mapping[str, Any], path: Path, old: Path) -> list[Loader]:
    """`old` is the file in which run folders up to version 3 kept an optimiser's state."""
    names = _tensor_names(model, state)
    if path.exists():
        saved = _decoded(path)
        if missing := [key for key in state if key not in saved]:
            raise ValueError(
                f"the last checkpoint has no {missing[0]!r}: it has {[*saved] or 'only the model'}"
            )
    else:
        optimisers = (key for key, one in state.items() if _is_optimiser(one) and old.exists())
        saved = {key: _old_optimiser(old, model, names) for key in optimisers}
    return [_loader(key, one, saved[key], names) for key, one in state.items() if key in saved]


def _is_optimiser(thing: object) -> bool:
    return bool(torch := sys.modules.get("torch")) and isinstance(thing, torch.optim.Optimizer)  # type: ignore[union-attr]


def _tensor_names(model: Any, state: Mapping[str, Any]) -> dict[int, str]:
    """By their ids. An optimiser's state goes by these, so layers can be frozen or thawed."""
    owners = {"": model} | {f"{key}:": one for key, one in state.items()}
    return {
        id(tensor): prefix + checkpoints.plain_name(name)
        for prefix, owner in reversed(owners.items())
        if is_module(owner)
        for name, tensor in [
            *unwrapped(owner).named_parameters(),
            *unwrapped(owner).named_buffers(),
        ]
    }


def _optimised(optimiser: Any, names: dict[int, str]) -> list[str]:
    """The name of each of an optimiser's tensors, in its own order."""
    tensors = [tensor for group in optimiser.param_groups for tensor in group["params"]]
    strangers = [id(tensor) for tensor in tensors if id(tensor) not in names]
    return [names.get(id(tensor)) or f"#{strangers.index(id(tensor))}" for tensor in tensors]


def _state_of(key: str, thing: Any, names: dict[int, str]) -> Any:
    if _is_optimiser(thing):
        saved, own = thing.state_dict(), _optimised(thing, names)
        groups = [
            {k: v for k, v in g.items() if not k.startswith("param")} for g in saved["param_groups"]
        ]
        return {
            "state": {own[index]: one for index, one in saved["state"].items()},
            "groups": groups,
        }
    if is_module(thing):
        return checkpoints.weights_of(thing)
    if hasattr(thing, "state_dict"):
        return thing.state_dict()
    if not isinstance(thing, Mapping):
        raise checks.wrong_type(key, "an object with state_dict(), or a dict of arrays", thing)
    return thing


def _loader(key: str, thing: Any, saved: Any, names: dict[int, str]) -> Loader:
    if _is_optimiser(thing):
        groups, own = thing.state_dict()["param_groups"], enumerate(_optimised(thing, names))
        if len(groups) == len(saved["groups"]):
            groups = [new | old for new, old in zip(groups, saved["groups"], strict=True)]
        state = {index: saved["state"][name] for index, name in own if name in saved["state"]}
        return lambda: thing.load_state_dict({"state": state, "param_groups": groups})
    if is_module(thing):
        inner = unwrapped(thing)
        weights = {name: saved.get(checkpoints.plain_name(name)) for name in inner.state_dict()}
        _check_fit(key, inner.state_dict(), weights)
        return lambda: inner.load_state_dict(weights)
    if hasattr(thing, "load_state_dict"):
        return lambda: thing.load_state_dict(saved)
    if not isinstance(thing, MutableMapping):
        raise checks.wrong_type(key, "an object with load_state_dict(), or a dict of arrays", thing)
    _check_fit(key, thing, saved)
    return lambda: _refilled(thing, saved)


def _check_fit(name: str, target: Any, saved: Any) -> None:
    if isinstance(target, Mapping) and isinstance(saved, Mapping):
        for key, one in target.items():
            _check_fit(f"{name}.{key}", one, saved.get(key))
    elif isinstance(target, (list, tuple)) and isinstance(saved, (list, tuple)):
        for index, (one, other) in enumerate(zip(target, saved, strict=False)):
            _check_fit(f"{name}.{index}", one, other)
    elif hasattr(target, "shape") and (saved is None or target.shape != np.shape(saved)):
        raise ValueError(
            f"what is given is not what the last checkpoint holds: they differ in {name}"
        )


def _refilled(target: Any, saved: Any) -> Any:
    """`saved` in the place of `target`: in the same object, if that can be changed."""
    if isinstance(target, MutableMapping) and isinstance(saved, Mapping):
        target.update({key: _refilled(target.get(key), one) for key, one in saved.items()})
    elif (
        isinstance(target, (list, tuple))
        and isinstance(saved, (list, tuple))
        and len(target) == len(saved)
    ):
        items = map(_refilled, target, saved)
        return type(target)(*items) if hasattr(target, "_fields") else type(target)(items)
    elif isinstance(target, np.ndarray) and target.flags.writeable:
        target[...] = saved
    elif hasattr(target, "detach"):
        target.detach().copy_(saved)
    else:
        return saved
    return target


def _encoded(state: Any, **about: Any) -> bytes:
    tensors: dict[str, Any] = {}

    def outline(value: Any, path: str) -> Any:
        if isinstance(value, Mapping):
            return {
                "dict": [[outline(k, path), outline(v, f"{path}.{k}")] for k, v in value.items()]
            }
        if isinstance(value, (list, tuple)):
            items = [outline(item, f"{path}.{index}") for index, item in enumerate(value)]
            return {"list" if isinstance(value, list) else "tuple": items}
        if isinstance(value, np.generic):
            return value.item()
        if hasattr(value, "shape"):
            name = path[1:] + f"#{len(tensors)}" * (path[1:] in tensors)
            tensors[name] = value if hasattr(value, "detach") else np.asarray(value)
            return {"tensor" if hasattr(value, "detach") else "array": name}
        if not isinstance(value, (str, int, float, type(None))):
            raise TypeError(
                f"{path[1:]} cannot be saved without pickling: it is a {type(value).__name__}"
            )
        return value

    tree = outline(state, "")
    has_tensors = any(hasattr(one, "detach") for one in tensors.values())
    about |= {"tree": tree, "library": "torch" if has_tensors else "numpy"}
    return checkpoints.encoded(tensors, checkpoints.stamped(**about))


def _decoded(path: Path) -> Any:
    def filled(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        [(kind, content)] = value.items()
        if kind in ("tensor", "array"):
            return tensors[content] if kind == "tensor" else np.array(np.asarray(tensors[content]))
        if kind == "dict":
            return {filled(key): filled(item) for key, item in content}
        return (list if kind == "list" else tuple)(map(filled, content))

    try:
        checkpoints.FORMAT.check(about := checkpoints.metadata_of(path))
        if "tree" not in about:
            raise ValueError("it holds a PyTorch module's weights")
        tensors = checkpoints.decoded(path, "torch" if about["library"] == "torch" else "numpy")
        return filled(about["tree"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"cannot restore from {path}: {error}") from None


def _old_optimiser(path: Path, model: Any, names: dict[int, str]) -> dict[str, Any]:
    """Its keys are ``index.name``. Muon's kernels come last, and share one stack of momenta."""
    inner = unwrapped(model)
    tensors = inner.learnable() if hasattr(inner, "learnable") else inner.parameters()
    own = [
        names[id(tensor)]
        for tensor in tensors
        if tensor.requires_grad or hasattr(inner, "learnable")
    ]
    try:
        flat, state = checkpoints.decoded(path, "torch"), dict[str, dict[str, Any]]()
        if stacks := [flat.pop(key) for key in list(flat) if key.endswith(".momentum")]:
            kernels = [
                name for name in own if name.startswith("blocks.") and name.endswith("weight")
            ]
            own = [name for name in own if name not in kernels]
            pairs = zip(kernels, stacks[0], strict=True)
            state = {name: {"momentum": one, "step": 0} for name, one in pairs}
        for key, value in flat.items():
            index, name = key.split(".")
            state.setdefault(own[int(index)], {})[name] = value
    except (safetensors.SafetensorError, ValueError, IndexError) as error:
        raise ValueError(
            f"{path} does not fit the model: delete it to go on with a new optimiser ({error})"
        ) from None
    return {"state": state, "groups": []}
