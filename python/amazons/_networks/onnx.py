"""A network in an ONNX file, run by onnxruntime."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import ENCODING_VERSION
from .._support.checks import Territory
from .._support.extras import needs
from .._values.board import Board
from .modules import TERRITORIES

VERSION = 1
KEY = "amazons"
# The format's own limit.
_LARGEST_FILE = 2**31
_CELLS = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class OnnxNetwork:
    """Its one input is observations, and its first two outputs are logits and values.

    A file from elsewhere needs no metadata: the number of its planes shows which it reads.
    """

    def __init__(self, content: bytes, name: str, device: str = "cpu") -> None:
        self.content, self._name, self._device = content, name, device
        with needs("onnx"):
            import onnx
            import onnxruntime

        if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":
            # The variable comes too late if the caller imported onnxruntime before this package.
            onnxruntime.disable_telemetry_events()
        kind, _, number = device.partition(":")
        if _PROVIDERS.get(kind) not in onnxruntime.get_available_providers():
            raise ValueError(f"this onnxruntime cannot use the device {device!r}")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Its threads would otherwise keep a core busy while the search or an opponent needs it.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        provider = _PROVIDERS[kind], {"device_id": number} if number else {}
        try:
            model = onnx.load_model_from_string(content)
            if _points_elsewhere(model):
                raise ValueError("it keeps its weights in other files: export it as one file")
            self._about = _about({entry.key: entry.value for entry in model.metadata_props})
            self._session = onnxruntime.InferenceSession(content, options, [provider])
            self._input, self._outputs = _ends(self._session)
        # Neither library's errors share a narrower base.
        except Exception as error:
            why = error if type(error) is ValueError else f"it is damaged, or is not ONNX ({error})"
            raise ValueError(f"cannot use {name}: {why}") from None

    @staticmethod
    def read(path: str, device: str = "cpu") -> OnnxNetwork:
        if Path(path).stat().st_size > _LARGEST_FILE:
            raise ValueError(f"cannot use {path}: no ONNX file is over 2 GB")
        return OnnxNetwork(Path(path).read_bytes(), path, device)

    def __reduce__(self) -> tuple[type[OnnxNetwork], tuple[bytes, str, str]]:
        return OnnxNetwork, (self.content, self._name, self._device)

    def _territory_for(self, board: Board) -> Territory:
        for variant in "misere", "teams":
            if (theirs := self._about.get(variant)) not in (None, ours := getattr(board, variant)):
                raise ValueError(
                    f"{self._name} is for {variant}={theirs}, and this game has {variant}={ours}"
                )
        wanted, shapes = self._input.shape[1:], [board.observation(t).shape for t in TERRITORIES]
        for territory, shape in zip(TERRITORIES, shapes, strict=True):
            if all(a == b for a, b in zip(wanted, shape, strict=True) if isinstance(a, int)):
                return territory
        raise ValueError(
            f"{self._name} is for another size or variant: it takes {(*wanted,)}, and this "
            f"board's observations are {' or '.join(map(str, shapes))}"
        )

    def __call__(self, obs: NDArray[np.uint8]) -> tuple[NDArray[Any], NDArray[Any]]:
        cells, rows = obs.astype(_CELLS[self._input.type]), self._input.shape[0]
        # A file with a fixed batch is run as often as it takes.
        rows = rows if isinstance(rows, int) else len(obs)
        cells = np.resize(cells, (-(-len(obs) // rows) * rows, *obs.shape[1:]))
        answers = [
            self._session.run(self._outputs, {self._input.name: cells[first : first + rows]})
            for first in range(0, len(obs), rows)
        ]
        logits, value = (np.concatenate(parts)[: len(obs)] for parts in zip(*answers, strict=True))
        return logits, value


def _points_elsewhere(message: Any) -> bool:
    """Whether a tensor anywhere in a model names another file, which would then be read."""
    for field, value in message.ListFields():
        if field.name == "external_data":
            return True
        inner = [value] if hasattr(value, "ListFields") else value if field.message_type else []
        if any(map(_points_elsewhere, inner)):
            return True
    return False


def _about(metadata: dict[str, str]) -> dict[str, Any]:
    try:
        about: dict[str, Any] = json.loads(metadata.get(KEY, "{}"))
        is_later = about.get("version", 0) > VERSION or about.get("encoding", 0) > ENCODING_VERSION
    except (AttributeError, RecursionError, TypeError, ValueError):
        raise ValueError(f"its metadata {KEY!r} is damaged") from None
    if is_later:
        raise ValueError("it has the format or the encoding of a later release, so upgrade amazons")
    return about


def _ends(session: Any) -> tuple[Any, list[str]]:
    inputs, outputs = session.get_inputs(), session.get_outputs()
    if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _CELLS:
        found = ", ".join(f"{one.type} {one.shape}" for one in inputs) or "none"
        raise ValueError(
            f"it must have one input, float32 (batch, planes, height, width), and it has {found}"
        )
    if len(outputs) < 2:
        raise ValueError("it must have two outputs, the logits and then the value, and it has one")
    names = [output.name for output in outputs]
    return inputs[0], ["logits", "value"] if {"logits", "value"} <= set(names) else names[:2]
