"""Using several cores for one batch, by giving a slice of it to each of some threads.

PyTorch's own threads spin while they wait for each other, so two processes that share cores slow
each other many times over. These threads sleep, and each runs PyTorch on one thread.
"""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from .. import _core

T = TypeVar("T")
R = TypeVar("R")

# The multiplications that take about as long as handing a slice to another thread and back, twice.
_LEAST_WORK = 40_000_000
_LEAST_SAMPLES = 4
_SETTING = threading.Lock()


def count(samples: int, work: int, threads: int) -> int:
    """Into how many slices to cut a batch, if each sample takes `work` multiplications."""
    return max(1, min(threads, samples * work // _LEAST_WORK, samples // _LEAST_SAMPLES))


@functools.lru_cache(64)
def work_of(shapes: tuple[tuple[int, ...], ...], squares: int) -> int:
    """About the multiplications for one sample, given the shapes of a network's weights."""
    # A matrix with this many inputs is taken to read the whole board, and any other each square.
    sizes = ((functools.reduce(int.__mul__, shape, 1), shape) for shape in shapes)
    return sum(
        n if len(shape) == 2 and shape[1] >= 3 * squares else n * squares for n, shape in sizes
    )


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(4 * _core.CORES, "amazons slice")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.cache_clear)


def submit(function: Callable[[T], R], part: T) -> Future[R]:
    def run() -> R:
        if (torch := sys.modules.get("torch")) and torch.get_num_threads() > 1:
            _keep_to_one_thread(torch)
        return function(part)

    return _pool().submit(run)


def _keep_to_one_thread(torch: Any) -> None:
    """For this thread alone. The call also sets what later threads start with, so undo that."""
    with _SETTING:
        usual = torch.get_num_threads()
        torch.set_num_threads(1)
        (undo := threading.Thread(target=torch.set_num_threads, args=[usual])).start()
        undo.join()


def map_all(function: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    """Every part's result. This thread takes the first, unless PyTorch would spin here."""
    torch = sys.modules.get("torch")
    own = 0 if torch and torch.get_num_threads() > 1 else 1
    if not (others := [submit(function, part) for part in parts[own:]]):
        return [*map(function, parts)]
    try:
        return [*map(function, parts[:own]), *(other.result() for other in others)]
    finally:
        wait(others)


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    torch = sys.modules["torch"]
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
