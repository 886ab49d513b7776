"""Self-play and proofs on a Ray cluster: one task for each shard, and no shared disk."""

import contextlib
import functools
import io
import itertools
import logging
import math
import os
import pickle
import re
import secrets
import socket
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import selfplay
from .._analysis import engine
from .._analysis.results import Solution
from .._core import __version__
from .._models.model import ModelLike
from .._support import checks
from .._support.extras import needs
from .._support.files import StrPath
from .._support.jobs import Job, Report, Runner
from .._support.stopping import Stopped, check_stop
from .._values.board import Board

with needs("ray"):
    import ray
    from ray.cloudpickle import Pickler
    from ray.exceptions import RayError, RayTaskError

__all__ = ["generate", "solve"]

# Finite, or an evaluator that crashes every worker would be tried for ever.
_RETRIES = 5
# One running and one queued, so that no worker waits while the caller writes.
_TASKS_PER_CPU = 2
_POLL_SECONDS = 1
_CONNECT_SECONDS = 5
_CLIENT_PORT = 10001
_ADDRESS = re.compile(r"(ray://)?([\w.-]+|\[.+\])(?::(\d+))?/?")


def generate(
    evaluate: ModelLike, *, address: str = "auto", gpus: float = 0, **options: Any
) -> list[Path]:
    """`amazons.selfplay.generate` on a running Ray cluster, with the same games as a result.

    Each shard is a task on one CPU, so choose ``games_per_shard`` to give every CPU several. Only
    this process writes to ``out``. A shard whose worker or node dies is played again. After an
    error or Ctrl-C the other tasks end, and the finished shards stay.

    Args:
        evaluate: It is pickled, with its PyTorch tensors moved to the CPU.
        address: The head node's ``host:port``. ``"auto"`` is ``RAY_ADDRESS``, or else the cluster
            that this machine is in. After your own ``ray.init``, that connection is used instead,
            and stays open.
        gpus: The fraction of a GPU that each task takes. A module or an ONNX network runs there.
        options: As for `amazons.selfplay.generate`, but ``threads`` has no effect.
    """
    with cluster(address, gpus) as (runner, _):
        return selfplay.generate(evaluate, _runner=runner, **options)


def solve(board: Board, *, out: StrPath, address: str = "auto", **options: Any) -> Solution:
    """`amazons.solve` with each subproblem as a task on one CPU of a running Ray cluster.

    Only this process writes to ``out``. A subproblem whose worker dies is tried again.

    Args:
        address: As for `generate`.
        options: As for `amazons.solve`, but ``threads`` has no effect.
    """
    with cluster(address) as workers:
        return engine.solve(board, out=out, _cluster=workers, **options)


@contextlib.contextmanager
def cluster(address: str, gpus: float = 0) -> Iterator[tuple[Runner, int]]:
    """Connect to a running cluster. Yields its runner, and how many shards it plays at once."""
    gpus = checks.between("gpus", gpus, 0, 1)
    if not isinstance(address, str):
        raise checks.wrong_type("address", "a string", address)
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            _connect(address)
        if not (slots := _slots(gpus)):
            lacking = "GPUs" if _slots(0) else "CPUs"
            said = f"the Ray cluster has no {lacking}: waiting for a node to join"
            warnings.warn(said, stacklevel=4)
        key = stack.enter_context(_wanted())
        yield functools.partial(_run_on_cluster, key, gpus), max(1, slots)


def _connect(address: str) -> None:
    """Check the address first, since `ray.init` would retry for minutes, or start a new cluster."""
    advice = "start one with `ray start --head`, and give its address as host:port"
    # The two places that `ray.init` documents. After those it looks for a running process.
    last = Path(os.getenv("RAY_TMPDIR", tempfile.gettempdir()), "ray", "ray_current_cluster")
    if address == "auto":
        address = os.getenv("RAY_ADDRESS") or (last.read_text() if last.exists() else "auto")
    try:
        if address != "auto":
            place = _ADDRESS.fullmatch(address)
            port = int(place[3] or (_CLIENT_PORT if place[1] else 0)) if place else 0
            if not place or not 0 < port < 1 << 16:
                raise ValueError(f"{address!r} does not name a running Ray cluster: {advice}")
            socket.create_connection((place[2].strip("[]"), port), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.WARNING)
    except OSError as error:
        fault = f"no Ray cluster answers at {address} ({error})"
        fault = "found no running Ray cluster" if address == "auto" else fault
        raise ConnectionError(f"{fault}: {advice}") from None


def _slots(gpus: float) -> int:
    """The tasks that the cluster can run at once."""
    resources = ray.cluster_resources()
    by_gpu = resources.get("GPU", 0) * int(1 / gpus) if gpus else math.inf
    return int(min(resources.get("CPU", 0), by_gpu))


def _run_on_cluster(
    key: str, gpus: float, plan: Job, model: object, shards: Sequence[int], report: Report
) -> Iterator[tuple[int, Any]]:
    """A `Runner`. Ray retries a task under the same reference, so each shard arrives once."""
    job = secrets.token_hex(16), [ray.put(_pack(plan.on_one_thread(), model))]
    play, waiting, running = _play.options(num_gpus=gpus), iter(shards), dict[Any, int]()
    while True:
        check_stop()
        # Nodes come and go, so the bound is read anew.
        room = _TASKS_PER_CPU * max(1, _slots(gpus)) - len(running)
        for shard in itertools.islice(waiting, max(0, room)):
            running[play.remote(__version__, key, *job, gpus > 0, shard)] = shard
        if not running:
            return
        for task in ray.wait(list(running), timeout=_POLL_SECONDS)[0]:
            yield running[task], _result(task, running[task])
            del running[task]


@contextlib.contextmanager
def _wanted() -> Iterator[str]:
    """The name of a placement group that exists while this block runs. Tasks end once it is gone.

    `ray.cancel` will not do: it can miss a task that is just starting, or abort the caller.
    """
    key = f"amazons-{secrets.token_hex(16)}"
    group = ray.util.placement_group([{"memory": 1}], name=key)
    try:
        yield key
    finally:
        # If the cluster is gone, so are its tasks, and the first error says more.
        with contextlib.suppress(RayError, ConnectionError):
            ray.util.remove_placement_group(group)


def _result(task: "ray.ObjectRef[object]", shard: int) -> object:
    try:
        content = ray.get(task)
    except RayTaskError as error:
        # The error of a local run, with the worker's traceback as its cause.
        raise error.cause from error
    except RayError as error:
        raise RuntimeError(f"the Ray cluster gave up on shard {shard}: {error}") from error
    if content is None:
        raise RuntimeError(f"the Ray cluster forgot this job while it played shard {shard}")
    return content


# Ray would otherwise start a new worker for each task that has a GPU.
@ray.remote(num_cpus=1, max_retries=_RETRIES, max_calls=0)
def _play(version: str, key: str, name: str, job: list[Any], on_gpu: bool, shard: int) -> object:
    """The shard's result, or None if it is no longer wanted."""
    # Ray sends this function's globals by value, so the worker's own must be imported.
    from amazons import __version__ as installed

    if installed != version:
        raise RuntimeError(f"a Ray worker has amazons {installed}, and the caller has {version}")
    from amazons.integrations._ray_worker import unpacked

    plan, model = unpacked(name, lambda: ray.get(job[0]), on_gpu)
    due = 0.0

    def poll(games: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            try:
                ray.util.get_placement_group(key)
            except ValueError:
                raise Stopped from None
            due = time.monotonic() + _POLL_SECONDS

    with contextlib.suppress(Stopped):
        return dict(plan.play([shard], model, poll))[shard]
    return None


class _CpuPickler(Pickler):
    """A worker without a GPU cannot unpickle a tensor that was on one."""

    def reducer_override(self, obj: Any) -> Any:
        # A parameter pickles its data as a plain tensor, which then comes here.
        if (torch := sys.modules.get("torch")) and type(obj) is torch.Tensor:
            return obj.detach().cpu().__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return super().reducer_override(obj)  # type: ignore[no-untyped-call]


def _pack(plan: Job, evaluate: object) -> bytes:
    file = io.BytesIO()
    try:
        _CpuPickler(file).dump((plan, evaluate))  # type: ignore[no-untyped-call]
    except (pickle.PicklingError, TypeError) as error:
        raise TypeError(f"the evaluator cannot be pickled for Ray's workers: {error}") from error
    return file.getvalue()
