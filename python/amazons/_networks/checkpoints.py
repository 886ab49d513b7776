"""Checkpoints: safetensors files of a module's weights, with what they are for."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor, nn

from .._core import ENCODING_VERSION
from .._support.files import StrPath
from .modules import unwrapped

CHECKPOINT_VERSION = 1


def as_file(tensors: dict[str, Tensor], about: dict[str, Any]) -> bytes:
    # The copies part tied weights, which the format refuses.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save(copies, {"amazons": json.dumps(about)})


def plain_name(name: str) -> str:
    """A tensor's name as it would be had no part of its module been compiled."""
    return name.replace("_orig_mod.", "")


def weights_of(module: nn.Module) -> dict[str, Tensor]:
    return {plain_name(name): tensor for name, tensor in unwrapped(module).state_dict().items()}


def as_checkpoint(module: nn.Module, about: dict[str, Any]) -> bytes:
    versions = {"version": CHECKPOINT_VERSION, "encoding": ENCODING_VERSION}
    return as_file(weights_of(module), versions | about)


def read_checkpoint(path: StrPath) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """What a file says of itself, and its tensors. They are copies, so the file may change."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            about: dict[str, Any] = json.loads((file.metadata() or {})["amazons"])
        if about.get("kind") == "evaluation":
            raise ValueError("it is an evaluation, for Search(evaluation=...) or Evaluation.load")
        if about["version"] > CHECKPOINT_VERSION or about["encoding"] != ENCODING_VERSION:
            raise ValueError("a later release wrote it, so upgrade amazons")
        tensors = safetensors.torch.load(Path(path).read_bytes())
        return about, {plain_name(name): tensor for name, tensor in tensors.items()}
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, AttributeError) as error:
        why = "it is not from amazons" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot load the checkpoint {path}: {why}") from error
