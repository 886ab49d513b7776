"""Self-play on a Ray cluster: one task for each shard, and no shared disk."""

import contextlib
import dataclasses
import io
import itertools
import logging
import pickle
import secrets
import socket
import sys
import time
import urllib.parse
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import selfplay
from .._core import __version__
from .._support import checks
from .._support.extras import needs
from .._support.stopping import Stopped
from ..selfplay._guided import Evaluate
from ..selfplay._plan import Plan

with needs("ray"):
    import ray
    from ray._private.services import canonicalize_bootstrap_address
    from ray.cloudpickle.cloudpickle import Pickler
    from ray.exceptions import RayError, RayTaskError
    from ray.experimental import internal_kv

__all__ = ["generate"]

# Finite, or an evaluator that crashes every worker would be tried for ever.
_RETRIES = 5
# One running and one queued, so that no worker waits while the caller writes.
_TASKS_PER_CPU = 2
_POLL_SECONDS = 1
_CONNECT_SECONDS = 5
_CLIENT_PORT = 10001


def generate(evaluate: Evaluate, *, address: str = "auto", **options: Any) -> list[Path]:
    """`amazons.selfplay.generate` on a running Ray cluster, with the same games as a result.

    Each shard is a task on one CPU, so choose ``games_per_shard`` to give every CPU several. Only
    this process writes to ``out``. A shard whose worker or node dies is played again. After an
    error or Ctrl-C the other tasks end, and the finished shards stay.

    Args:
        evaluate: It is pickled, with its PyTorch tensors moved to the CPU.
        address: The head node's ``host:port``. ``"auto"`` is ``RAY_ADDRESS``, or else the cluster
            that this machine is in. After your own ``ray.init``, that connection is used instead,
            and stays open.
        options: As for `amazons.selfplay.generate`, but ``threads`` has no effect.
    """
    with _connected(address):
        return selfplay.generate(evaluate, _runner=_run_on_cluster, **options)


@contextlib.contextmanager
def _connected(address: str) -> Iterator[int]:
    """Be connected to a running cluster. Yields how many shards it can play at once."""
    if not isinstance(address, str):
        raise checks.wrong_type("address", "a string", address)
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            found = _reachable(address)
            stack.callback(ray.shutdown)
            ray.init(found, logging_level=logging.WARNING)
        if not (cpus := _cpus()):
            warnings.warn("the Ray cluster has no CPUs: waiting for a node to join", stacklevel=4)
        yield max(1, cpus)


def _reachable(address: str) -> str:
    """What to give `ray.init`, which alone would retry for minutes, or start a new cluster."""
    advice = "start one with `ray start --head`, and give its address as host:port"
    try:
        found = address if "://" in address else canonicalize_bootstrap_address(address)
        # Ray answers None where it would start a cluster.
        url = urllib.parse.urlsplit(found if found and "://" in found else f"ray://{found or ''}")
        if not found or url.scheme != "ray" or not url.hostname:
            raise ValueError(address)
        place = url.hostname, url.port or _CLIENT_PORT
    except ConnectionError:
        raise ConnectionError(f"found no running Ray cluster: {advice}") from None
    except ValueError:
        raise ValueError(f"{address!r} does not name a running Ray cluster: {advice}") from None
    try:
        socket.create_connection(place, _CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {found} ({error}): {advice}") from None
    return found


def _cpus() -> int:
    return int(ray.cluster_resources().get("CPU", 0))


def _run_on_cluster(
    plan: Plan, evaluate: Evaluate, shards: Sequence[int], report: Callable[[int], object]
) -> Iterator[tuple[int, bytes]]:
    """A `Runner`. Ray retries a task under the same reference, so each shard arrives once."""
    plan = dataclasses.replace(plan, settings=dataclasses.replace(plan.settings, threads=1))
    job = ray.put(_pack(plan, evaluate))
    waiting = iter(shards)
    running: dict[Any, int] = {}
    with _wanted() as key:
        while True:
            # Nodes come and go, so the bound is read anew.
            room = _TASKS_PER_CPU * max(1, _cpus()) - len(running)
            for shard in itertools.islice(waiting, max(0, room)):
                running[_play.remote(__version__, key, job, shard)] = shard
            if not running:
                return
            for task in ray.wait(list(running), timeout=_POLL_SECONDS)[0]:
                yield running[task], _result(task, running[task])
                del running[task]


@contextlib.contextmanager
def _wanted() -> Iterator[bytes]:
    """A key that is on the cluster while this block runs. Tasks end once it is gone.

    `ray.cancel` will not do: it can miss a task that is just starting, or abort the caller.
    """
    key = f"amazons-{secrets.token_hex(16)}".encode()
    internal_kv._internal_kv_put(key, b"wanted")
    try:
        yield key
    finally:
        # If the cluster is gone, so are its tasks, and the first error says more.
        with contextlib.suppress(RayError, ConnectionError):
            internal_kv._internal_kv_del(key)


def _result(task: "ray.ObjectRef[bytes | None]", shard: int) -> bytes:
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


@ray.remote(num_cpus=1, max_retries=_RETRIES)
def _play(version: str, key: bytes, job: bytes, shard: int) -> bytes | None:
    """The shard's file, or None if it is no longer wanted."""
    # Ray sends this function's globals by value, so the worker's own version must be imported.
    from amazons import __version__ as installed

    if installed != version:
        raise RuntimeError(f"a Ray worker has amazons {installed}, and the caller has {version}")
    unpacked: tuple[Plan, Evaluate] = pickle.loads(job)
    plan, evaluate = unpacked
    # Ray limits threads through OMP_NUM_THREADS, but only on nodes where it was not set.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    due = 0.0

    def poll(games: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            if not internal_kv._internal_kv_exists(key):
                raise Stopped
            due = time.monotonic() + _POLL_SECONDS

    try:
        return plan.play(shard, evaluate, poll)
    except Stopped:
        return None


class _CpuPickler(Pickler):
    """Workers have no GPU, and cannot unpickle a tensor that was on one."""

    def reducer_override(self, obj: Any) -> Any:
        # A parameter pickles its data as a plain tensor, which then comes here.
        if (torch := sys.modules.get("torch")) and type(obj) is torch.Tensor:
            return obj.detach().cpu().__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return super().reducer_override(obj)  # type: ignore[no-untyped-call]


def _pack(plan: Plan, evaluate: Evaluate) -> bytes:
    file = io.BytesIO()
    try:
        _CpuPickler(file).dump((plan, evaluate))  # type: ignore[no-untyped-call]
    except (pickle.PicklingError, TypeError) as error:
        raise TypeError(f"the evaluator cannot be pickled for Ray's workers: {error}") from error
    return file.getvalue()
