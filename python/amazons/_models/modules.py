"""PyTorch modules as networks. Whoever has one has imported PyTorch, so this does not."""

import contextlib
import copy
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import slices
from .spec import Spec

# Held while a module that is in training mode is switched out of it.
_SWITCHING = threading.RLock()
# A module may build tables in its first calls. After so many, it is taken to keep state.
_CALLS_TO_SETTLE = 3


def is_module(network: object) -> bool:
    return bool(torch := sys.modules.get("torch")) and isinstance(network, torch.nn.Module)  # type: ignore[union-attr]


def unwrapped(network: Any, compiled: bool = False) -> Any:
    """The module inside ``DataParallel``, ``DistributedDataParallel`` and ``torch.compile``."""
    if not is_module(network):
        return network
    parallel = sys.modules["torch"].nn.parallel
    if isinstance(network, (parallel.DataParallel, parallel.DistributedDataParallel)):
        return unwrapped(network.module, compiled)
    is_compiled = "_orig_mod" in network._modules
    return unwrapped(network._orig_mod) if is_compiled and not compiled else network


def spec_of(module: Any) -> Spec:
    return Spec.read(getattr(unwrapped(module), "amazons_spec", {}))


def set_spec(module: Any, spec: Spec) -> None:
    """It is kept as plain data, so that a pickle of the module needs nothing of this package."""
    unwrapped(module).amazons_spec = spec.metadata()


def copy_of(module: Any) -> Any:
    """A deep copy, even of a module that holds the result of its last call."""
    held = (value for part in module.modules() for value in vars(part).values())
    results = (value for value in held if getattr(value, "grad_fn", None) is not None)
    return copy.deepcopy(module, {id(tensor): tensor.detach() for tensor in results})


def device_of(module: Any) -> Any:
    return next(module.parameters(), sys.modules["torch"].zeros(())).device


def as_device(name: Any) -> Any:
    torch = sys.modules["torch"]
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(f"PyTorch cannot use the device {str(name)!r}: {reason}") from error
    return device


def autocast(device: Any, wanted: bool) -> contextlib.AbstractContextManager[Any]:
    """bfloat16, on hardware that has it. Elsewhere PyTorch would emulate it, more slowly."""
    torch = sys.modules["torch"]
    if wanted and device.type == "cuda":
        wanted = torch.cuda.get_device_capability(device)[0] >= 8
    elif wanted:
        abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
        wanted = device.type == "cpu" and bool(abilities.get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16) if wanted else contextlib.nullcontext()


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch for this block, and leave its own stream as it was."""
    torch = sys.modules["torch"]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed % 2**64)
        yield


@contextlib.contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Evaluation mode for this block. Each part then gets back the mode that it had."""
    with _SWITCHING:
        if training := [part for part in module.modules() if part.training]:
            for part in training:
                part.training = False
            try:
                yield
            finally:
                for part in training:
                    part.training = True
            return
    yield


def side_effects(module: Any) -> list[object]:
    """What differs after a call that sets an attribute, updates a buffer or draws random numbers.

    A call that does none of that, and runs no hook, can run on several threads at once.
    """
    found: list[object] = [sys.modules["torch"].get_rng_state().numpy().tobytes()]
    for part in module.modules():
        found += [object()] if part._forward_hooks or part._forward_pre_hooks else []
        found += [_Same(value) for value in vars(part).values()]
        found += [(_Same(buffer), buffer._version) for buffer in part.buffers(recurse=False)]
    return found


class _Same:
    """Compares by identity, and keeps its value alive so that no other can take its address."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def as_array(answer: Any) -> NDArray[np.float32]:
    """A private copy of an array, or of a tensor on any device."""
    if hasattr(answer, "detach"):
        answer = answer.detach().float().cpu()
    return np.asarray(answer).astype(np.float32, order="C")


class ModuleNetwork:
    """A `Backend` that calls a module on ``float32`` planes, in evaluation mode, with no gradients.

    Args:
        threads: For a module on the CPU. The default is PyTorch's number.
        bfloat16: Whether it runs in that, on hardware that has it.
    """

    def __init__(self, module: Any, threads: int | None = None, bfloat16: bool = False) -> None:
        self.source, self.threads, self.bfloat16 = module, threads, bfloat16
        self._is_pure, self._calls = False, 0

    @property
    def spec(self) -> Spec:
        return spec_of(self.source)

    def contents(self) -> Iterator[bytes]:
        is_lazy = sys.modules["torch"].nn.parameter.is_lazy
        tensors = *self.source.parameters(), *self.source.buffers()
        return (as_array(tensor).tobytes() for tensor in tensors if not is_lazy(tensor))

    def __call__(self, obs: NDArray[np.uint8]) -> Any:
        return self.outputs(sys.modules["torch"].from_numpy(obs))

    def outputs(self, obs: Any) -> list[Any]:
        """Its first two, on its own device, for a tensor on any."""
        torch = sys.modules["torch"]
        weight = next(self.source.parameters(), None)
        weight = torch.zeros(()) if weight is None else weight

        def forward(part: Any) -> list[Any]:
            with torch.no_grad(), autocast(weight.device, self.bfloat16):
                answer = self.source(part.to(weight.device, non_blocking=True).to(weight.dtype))
            return list(answer[:2]) if isinstance(answer, (tuple, list)) else [answer]

        with evaluating(self.source):
            if not weight.is_cpu:
                return forward(obs)
            if not self._is_pure:
                self._calls += 1
                before = side_effects(self.source) if self._calls <= _CALLS_TO_SETTLE else None
                [answer] = slices.map_all(forward, [obs])
                self._is_pure = before is not None and before == side_effects(self.source)
                self._shapes = tuple(tensor.shape for tensor in self.source.parameters())
                return answer
            return self._in_slices(forward, obs)

    def _in_slices(self, forward: Callable[[Any], list[Any]], obs: Any) -> list[Any]:
        torch, work = sys.modules["torch"], slices.work_of(self._shapes, obs.shape[2:].numel())
        count = slices.count(len(obs), work, self.threads or torch.get_num_threads())
        answers = slices.map_all(forward, obs.tensor_split(count) if count > 1 else [obs])
        return answers[0] if count == 1 else [*map(torch.cat, zip(*answers, strict=True))]


class LoadedNetwork(ModuleNetwork):
    """A built-in network that was read from a file only to play.

    It is known to keep no state and to have no training mode. Checking that at each call would cost
    a search about a tenth of its time.
    """

    def __init__(self, module: Any) -> None:
        # Convolutions would otherwise copy their weights into this layout at each call.
        super().__init__(module.eval().to(memory_format=sys.modules["torch"].channels_last))
        self._shapes = tuple(tensor.shape for tensor in module.parameters())

    def outputs(self, obs: Any) -> list[Any]:
        def forward(part: Any) -> list[Any]:
            with sys.modules["torch"].inference_mode():
                return list(self.source(part))

        is_cpu = self.source.policy.weight.is_cpu
        return self._in_slices(forward, obs) if is_cpu else super().outputs(obs)
