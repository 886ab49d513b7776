"""A network in an ONNX file, run by onnxruntime."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support.extras import needs
from .._support.formats import Format
from . import slices
from .spec import ENCODING, Spec

FORMAT = Format("ONNX export", 1)
KEY = "amazons"
# The format's own limit.
_LARGEST_FILE = 2**31
_CELLS = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class OnnxNetwork:
    """A `Backend`. Its one input is observations, and its outputs are logits and perhaps values.

    A file from elsewhere needs no metadata: the number of its planes shows which it reads.
    """

    def __init__(self, content: bytes, name: str, device: str = "cpu") -> None:
        self.content, self._name, self._device, self.source = content, name, device, self
        self.threads: int | None = None
        with needs("onnx"):
            import onnxruntime
            import onnx  # isort: skip

        if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":
            # The variable comes too late if the caller imported onnxruntime before this package.
            onnxruntime.disable_telemetry_events()
        kind, _, number = device.partition(":")
        unusable = ValueError(
            f"this onnxruntime cannot use the device {device!r}"
            + ": that needs the package onnxruntime-gpu, and its CUDA libraries" * (kind == "cuda")
        )
        if _PROVIDERS.get(kind) not in onnxruntime.get_available_providers():
            raise unusable
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Its own threads ignore the process's CPUs and do not survive a fork, so it gets slices.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        provider = _PROVIDERS[kind], {"device_id": number} if number else {}
        try:
            model = onnx.load_model_from_string(content)
            if _points_elsewhere(model):
                raise ValueError("it keeps its weights in other files: export it as one file")
            self.spec = _spec({entry.key: entry.value for entry in model.metadata_props})
            # Its fallback to the CPU would be silent, but for a message on standard output.
            self._session = onnxruntime.InferenceSession(
                content, options, [provider], enable_fallback=False
            )
            self._input, self._outputs = _ends(self._session)
            _, planes, *size = self._input.shape
            self.spec = self.spec.with_planes(planes) if isinstance(planes, int) else self.spec
        # Neither library's errors share a narrower base.
        except Exception as error:
            if kind == "cuda" and "cuda" in str(error).lower():
                raise unusable from error
            why = error if type(error) is ValueError else f"it is damaged, or is not ONNX ({error})"
            raise ValueError(f"cannot use {name}: {why}") from None
        if _PROVIDERS[kind] not in self._session.get_providers():
            raise unusable
        self._shapes = tuple(tuple(tensor.dims) for tensor in model.graph.initializer)
        self.only_size = tuple(size) if all(isinstance(side, int) for side in size) else None

    @staticmethod
    def read(path: str, device: str = "cpu") -> OnnxNetwork:
        if Path(path).stat().st_size > _LARGEST_FILE:
            raise ValueError(f"cannot use {path}: no ONNX file is over 2 GB")
        return OnnxNetwork(Path(path).read_bytes(), path, device)

    def on(self, device: Any) -> OnnxNetwork:
        return self if device is None else OnnxNetwork(self.content, self._name, str(device))

    def __reduce__(self) -> tuple[type[OnnxNetwork], tuple[bytes, str, str]]:
        return OnnxNetwork, (self.content, self._name, self._device)

    def contents(self) -> Iterator[bytes]:
        yield self.content

    def __call__(self, obs: NDArray[np.uint8]) -> list[NDArray[Any]]:
        cells, batch = obs.astype(_CELLS[self._input.type]), self._input.shape[0]
        if isinstance(batch, int):
            # A file with a fixed batch is run as often as it takes.
            count = -(-len(obs) // batch)
            cells = np.resize(cells, (count * batch, *obs.shape[1:]))
        else:
            threads = (self.threads or _core.CORES) if self._device == "cpu" else 1
            count = slices.count(len(obs), slices.work_of(self._shapes, obs[0, 0].size), threads)

        def run(part: NDArray[Any]) -> Any:
            return self._session.run(self._outputs, {self._input.name: part})

        answers = slices.map_all(run, np.array_split(cells, count)) if count > 1 else [run(cells)]
        return [np.concatenate(parts)[: len(obs)] for parts in zip(*answers, strict=True)]


def _points_elsewhere(message: Any) -> bool:
    """Whether a tensor anywhere in a model names another file, which would then be read."""
    for field, value in message.ListFields():
        if field.name == "external_data":
            return True
        inner = [value] if hasattr(value, "ListFields") else value if field.message_type else []
        if any(map(_points_elsewhere, inner)):
            return True
    return False


def _spec(metadata: dict[str, str]) -> Spec:
    try:
        about = ENCODING.stamped(**FORMAT.stamped()) | json.loads(metadata.get(KEY, "{}"))
        spec = Spec.read(about)
    except (RecursionError, TypeError, ValueError):
        raise ValueError(f"its metadata {KEY!r} is damaged") from None
    FORMAT.check(about)
    ENCODING.check(about)
    return spec


def _ends(session: Any) -> tuple[Any, list[str]]:
    inputs, outputs = session.get_inputs(), session.get_outputs()
    if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _CELLS:
        found = ", ".join(f"{one.type} {one.shape}" for one in inputs) or "none"
        raise ValueError(
            f"it must have one input, float32 (batch, planes, height, width), and it has {found}"
        )
    names = [output.name for output in outputs]
    return inputs[0], ["logits", "value"] if {"logits", "value"} <= set(names) else names[:2]
