"""A run's curve as TensorBoard's events, without PyTorch."""

import math
import time
from collections.abc import Mapping
from typing import Any

from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.summary.writer.event_file_writer import EventFileWriter


class Writer:
    """TensorBoard drops whatever an earlier writer logged from `first_step` on."""

    def __init__(self, folder: str, first_step: int) -> None:
        self._file = EventFileWriter(folder)
        self._write(first_step, session_log=event_pb2.SessionLog(status=event_pb2.SessionLog.START))

    def add(self, steps: int, metrics: Mapping[str, float]) -> None:
        finite = (item for item in metrics.items() if math.isfinite(item[1]))
        values = [summary_pb2.Summary.Value(tag=name, simple_value=value) for name, value in finite]
        self._write(steps, summary=summary_pb2.Summary(value=values))

    def _write(self, step: int, **content: Any) -> None:
        self._file.add_event(event_pb2.Event(wall_time=time.time(), step=step, **content))

    def close(self) -> None:
        self._file.close()
