"""Checkpoints: safetensors files of weights, with what they are for. Nothing in one is pickled."""

import importlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from .._support.files import StrPath
from .._support.formats import Format
from .modules import spec_of, unwrapped
from .spec import ENCODING

FORMAT = Format("checkpoint", 2)
_KEY = "amazons"


def encoded(tensors: Mapping[str, Any], about: Mapping[str, Any]) -> bytes:
    """Arrays and tensors as a file. PyTorch is used only if there is a tensor among them."""
    metadata = {_KEY: json.dumps(about)}
    if not any(hasattr(tensor, "detach") for tensor in tensors.values()):
        arrays = {name: np.array(array, order="C") for name, array in tensors.items()}
        # Older safetensors cannot read a file without any.
        return bytes(_library("numpy").save(arrays or {"": np.zeros(0)}, metadata))
    import torch

    # The copies part tied weights, which the format refuses.
    copies = {
        name: one.detach().cpu().contiguous().clone() if torch.is_tensor(one) else torch.tensor(one)
        for name, one in tensors.items()
    }
    return bytes(_library("torch").save(copies, metadata))


def decoded(path: StrPath, library: str) -> dict[str, Any]:
    """A file's contents for ``"numpy"`` or ``"torch"``. They are copies, so the file may change."""
    return dict(_library(library).load(Path(path).read_bytes()))


def metadata_of(path: StrPath) -> dict[str, Any]:
    with safetensors.safe_open(path, "numpy") as file:
        if _KEY not in (metadata := file.metadata() or {}):
            raise ValueError("it is not from amazons")
        return dict(json.loads(metadata[_KEY]))


def _library(name: str) -> Any:
    return importlib.import_module(f"safetensors.{name}")


def plain_name(name: str) -> str:
    """A tensor's name as it would be had no part of its module been compiled."""
    return name.replace("_orig_mod.", "")


def weights_of(module: Any) -> dict[str, Any]:
    return {plain_name(name): tensor for name, tensor in unwrapped(module).state_dict().items()}


def stamped(**about: Any) -> dict[str, Any]:
    return FORMAT.stamped(**ENCODING.stamped(**about))


def as_checkpoint(module: Any, **about: Any) -> bytes:
    """The file of any module. Only a `Network`'s, or an evaluation's, loads without its class."""
    if hasattr(inner := unwrapped(module), "evaluation_file"):
        return bytes(inner.evaluation_file(steps=about.get("steps")))
    own = inner.blueprint() if hasattr(inner, "blueprint") else {"module": type(inner).__name__}
    return encoded(weights_of(inner), stamped(**spec_of(inner).metadata() | own | about))


def checked_metadata(path: StrPath) -> dict[str, Any]:
    """Raises if the file is damaged, foreign, or from a later release."""
    try:
        if (about := metadata_of(path)).get("kind") != "evaluation":
            FORMAT.check(about)
            ENCODING.check(about)
    except safetensors.SafetensorError as error:
        raise ValueError(f"cannot load the checkpoint {path}: it is damaged ({error})") from None
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"cannot load the checkpoint {path}: {error}") from error
    return about


def read_checkpoint(path: StrPath) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a file says of itself, and its tensors."""
    about = checked_metadata(path)
    return about, {plain_name(name): one for name, one in decoded(path, "torch").items()}


def weights_for(module: Any, path: StrPath) -> dict[str, Any]:
    """A checkpoint's tensors as the module's ``state_dict``. Raises if they do not fit it."""
    from torch.nn.parameter import is_lazy

    inner, (about, tensors) = unwrapped(module), read_checkpoint(path)
    if (about.get("kind") == "evaluation") != hasattr(inner, "evaluation_file"):
        raise ValueError(f"the model given is not of the kind that {path} holds")
    if about.get("kind") == "evaluation":
        tensors = inner.load(path, misere=inner.misere).state_dict()
    if about.get("module") in ("DataParallel", "DistributedDataParallel"):
        tensors = {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
    ours = weights_of(inner)
    for name in ours | tensors:
        is_shared = name in ours and name in tensors
        if not (is_shared and (is_lazy(ours[name]) or ours[name].shape == tensors[name].shape)):
            raise ValueError(f"the network given is not the one in {path}: they differ in {name}")
    return {name: tensors[plain_name(name)] for name in inner.state_dict()}
