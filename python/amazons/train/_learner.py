"""`Learner`: a module, its optimiser, and their steps."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from .._models import slices
from .._models.model import Model
from .._models.modules import (
    ModuleNetwork,
    autocast,
    copy_of,
    device_of,
    evaluating,
    side_effects,
    unwrapped,
)
from .._models.native_module import NativeModule
from .._models.network import Network
from .._models.patterns import PatternEvaluation
from .._support import checks
from .._support.pickles import exported
from ..agents import Neural, Search
from ._muon import Muon

Loss = Callable[[Any, Any], Mapping[str, Tensor]]

_LARGEST_GRADIENT = 1.0
# The weight decay of an evaluation that the engine runs.
_NATIVE_DECAY = 0.05
# A forward and a backward pass, in forward passes.
_PASSES = 3
# The samples on which a loss is tried before it is sliced.
_TRIED = 16


@exported("amazons.train")
class Learner:
    """A module with its optimiser, which takes one step for each batch. Use it in a ``with`` block.

    On a CPU, each thread computes the loss and its gradient for a slice of the batch, as a replica
    does under ``DistributedDataParallel``. A loss that is not a mean over the samples gets the
    whole batch. Gradients are clipped to a norm of 1. A `Network` runs in bfloat16 on hardware that
    has it.

    Args:
        module: It is trained in place, on its device.
        learning_rate: With ``None``, the optimiser keeps its own.
        optimizer: From the parameters to an optimiser. The default is `Muon`, or for an
            `Evaluation`, AdamW.
        schedule: From the fraction of the budget that is spent to a factor of the learning rate.
        ema: The decay, for each step, of a moving average of the weights.
        threads: The most that it uses. The default is PyTorch's number.

    Attributes:
        module, optimizer, device: As given, or as made.
        plain_module: The module inside ``torch.compile`` or ``DistributedDataParallel``.
        average: The module with the averaged weights, or without `ema` the module itself.
    """

    def __init__(
        self,
        module: nn.Module,
        learning_rate: float | None = None,
        *,
        optimizer: Callable[[Any], torch.optim.Optimizer] | None = None,
        schedule: Callable[[float], float] | None = None,
        ema: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.module, self.device, inner = module, device_of(module), unwrapped(module)
        self.plain_module: nn.Module = inner
        self._is_native, self._bfloat16 = (
            isinstance(inner, NativeModule),
            isinstance(inner, Network),
        )
        trainable = [tensor for tensor in module.parameters() if tensor.requires_grad]
        if not trainable:
            raise ValueError(f"{type(inner).__name__} has no parameters to train")
        self._buffers = (
            [t for t in inner.learnable() if not isinstance(t, nn.Parameter)]
            if self._is_native
            else []
        )
        self._tensors = [*trainable, *self._buffers]
        self.optimizer = (
            optimizer(self._tensors) if optimizer else _usual_optimizer(inner, self._tensors)
        )
        if not isinstance(self.optimizer, torch.optim.Optimizer):
            raise checks.wrong_type("what optimizer= returns", "an optimiser", self.optimizer)
        groups = self.optimizer.param_groups
        self._rates = [group["lr"] if learning_rate is None else learning_rate for group in groups]
        self._schedule, self._ema = schedule, ema and checks.between("ema", ema, 0, 1)
        self.average: nn.Module = copy_of(inner).eval().requires_grad_(False) if ema else module
        self._threads = torch.get_num_threads() if threads is None else checks.threads(threads)
        self._network = ModuleNetwork(module, self._threads, self._bfloat16)
        # For each loss: whether it can be sliced, and whether its slices can run side by side.
        self._ways: dict[Loss, tuple[bool, bool]] = {}
        self._history: list[dict[str, Tensor]] = []
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Learner:
        """Keep PyTorch to one thread, and put all but the frozen parts in training mode."""
        self._stack.enter_context(slices.one_torch_thread())
        for part in self.module.modules():
            self._stack.callback(setattr, part, "training", part.training)
        for part in list(_thawed(self.module)):
            part.training = True
        for buffer in self._buffers:
            self._stack.callback(buffer.requires_grad_(True).requires_grad_, False)
        self._stack.callback(self.optimizer.zero_grad)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def step(self, loss: Loss, batch: Any, progress: float = 0.0) -> None:
        """Minimise the sum of the dict that ``loss(module, batch)`` returns.

        `batch` is a named tuple of tensors, and `progress` is the schedule's argument.
        """
        factor = self._schedule(progress) if self._schedule else 1.0
        factor = checks.between("what schedule= returns", factor, 0, math.inf)
        for group, rate in zip(self.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * factor
        self.optimizer.zero_grad()
        if (count := self._slice_count(loss, batch)) > 1:
            terms = self._backward_in_slices(loss, _sliced(batch, count), self._ways[loss][1])
        else:
            terms = self._terms(loss, batch)
            torch.autograd.backward(sum(terms.values()))  # type: ignore[arg-type]
        self._history.append({name: term.detach() for name, term in terms.items()})
        if not self._is_native:
            nn.utils.clip_grad_norm_(
                self._tensors, _LARGEST_GRADIENT, foreach=self.device.type == "cpu" or None
            )
        self.optimizer.step()
        if self._ema:
            self._update_average(self._ema)

    def _terms(self, loss: Loss, batch: Any, bfloat16: bool = True) -> dict[str, Tensor]:
        with autocast(self.device, self._bfloat16 and bfloat16):
            terms = loss(self.module, batch)
        if not (isinstance(terms, Mapping) and terms):
            raise checks.wrong_type("what loss= returns", "a dict of tensors", terms)
        for name, term in terms.items():
            if not (isinstance(name, str) and isinstance(term, Tensor) and term.numel() == 1):
                raise TypeError(f"each loss must be a tensor of one number, and {name!r} is not")
        return {name: term.reshape(()) for name, term in terms.items()}

    def _slice_count(self, loss: Loss, batch: Any) -> int:
        obs, is_replica = (
            getattr(batch, "obs", None),
            unwrapped(self.module, compiled=True) is not self.module,
        )
        if obs is None or self._threads == 1 or self.device.type != "cpu" or is_replica:
            return 1
        work = _PASSES * slices.work_of(
            tuple(t.shape for t in self.module.parameters()), obs[0, 0].numel()
        )
        if (count := slices.count(len(obs), work, self._threads)) > 1 and loss not in self._ways:
            self._ways[loss] = self._try_slices(loss, batch)
        return count if count > 1 and self._ways[loss][0] else 1

    def _try_slices(self, loss: Loss, batch: Any) -> tuple[bool, bool]:
        """Whether a batch's loss is the mean of its slices', and whether it has no side effect.

        The slices are pairs, since large ones are so alike that almost any loss would pass.
        """
        buffers = [(buffer, buffer.clone()) for buffer in self.module.buffers()]
        with (
            torch.random.fork_rng(devices=[]),
            contextlib.suppress(IndexError, RuntimeError, ValueError),
        ):
            few = _sliced(batch, max(1, len(batch.obs) // _TRIED))[0][0]
            parts = _sliced(few, max(2, len(few.obs) // 2))
            with evaluating(self.module):
                whole = self._terms(loss, few, False)
                found = [(weight, self._terms(loss, part, False)) for part, weight in parts]
            for name, term in whole.items():
                mean = torch.stack([weight * terms[name] for weight, terms in found]).sum()
                if not torch.isclose(term, mean, rtol=1e-4, atol=1e-6):
                    return False, False
            before = side_effects(self.module)
            self._terms(loss, parts[0][0])
            is_pure = before == side_effects(self.module)
            for buffer, content in [] if is_pure else buffers:
                buffer.copy_(content)
            return True, is_pure
        return False, False

    def _backward_in_slices(
        self, loss: Loss, parts: list[tuple[Any, float]], is_pure: bool
    ) -> dict[str, Tensor]:
        """Forward passes with side effects, such as dropout, run in order so that seeds repeat."""
        tensors = [tensor for tensor in self._tensors if tensor.requires_grad]

        def forward(part: tuple[Any, float]) -> dict[str, Tensor]:
            return {name: part[1] * term for name, term in self._terms(loss, part[0]).items()}

        def backward(terms: dict[str, Tensor]) -> tuple[dict[str, Tensor], Any]:
            return terms, torch.autograd.grad(sum(terms.values()), tensors, allow_unused=True)  # type: ignore[arg-type]

        if is_pure:
            results = slices.map_all(lambda part: backward(forward(part)), parts)
        else:
            started = [slices.submit(backward, forward(part)) for part in parts]
            results = [future.result() for future in started]
        for tensor, *gradients in zip(tensors, *(own for _, own in results), strict=True):
            found = [gradient for gradient in gradients if gradient is not None]
            tensor.grad = functools.reduce(torch.add, found) if found else None
        return {name: sum(terms[name] for terms, _ in results) for name in results[0][0]}  # type: ignore[misc]

    @torch.no_grad()
    def _update_average(self, decay: float) -> None:
        own, averaged = unwrapped(self.module), self.average
        for old, new in zip(averaged.parameters(), own.parameters(), strict=True):
            old.lerp_(new, 1 - decay)
        for kept, current in zip(averaged.buffers(), own.buffers(), strict=True):
            kept.copy_(current)

    def losses(self) -> dict[str, float]:
        """The mean of each loss since the last call. Raises `ValueError` if one is not finite."""
        history, self._history = self._history, []
        names = dict.fromkeys(itertools.chain.from_iterable(history))
        means = {
            name: torch.stack([h[name] for h in history if name in h]).mean().item()
            for name in names
        }
        if bad := [name for name, mean in means.items() if not math.isfinite(mean)]:
            raise Diverged(f"the {bad[0]}")
        return means

    def predict(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and values on the device, in evaluation mode and without gradients."""
        logits, value = self._network.outputs(obs)
        return logits.float(), value.float().flatten()

    def agent(self, simulations: int = 0, threads: int | None = None) -> Neural | Search:
        """An agent with a copy of `average` as it is now, which later steps leave alone.

        For an evaluation, it is a `Search` with `simulations` nodes.
        """
        if self._is_native:
            return Search(nodes=simulations, evaluation=self.average)
        module = copy_of(unwrapped(self.average, compiled=True)).eval()
        name = type(unwrapped(module)).__name__.replace("Network", "network")
        return Neural(
            Model(name, ModuleNetwork(module, threads or self._threads, self._bfloat16)),
            simulations=simulations,
        )


class Diverged(ValueError):  # noqa: N818
    def __init__(self, what: str, advice: str = "") -> None:
        super().__init__(f"{what} turned NaN or infinite: try a lower learning_rate.{advice}")
        self.what = what


def _usual_optimizer(module: nn.Module, tensors: list[Tensor]) -> torch.optim.Optimizer:
    if isinstance(module, PatternEvaluation):
        return Muon(tensors, weight_decay=_NATIVE_DECAY)
    if isinstance(module, NativeModule):
        return torch.optim.AdamW(
            tensors, betas=(0.9, 0.99), weight_decay=_NATIVE_DECAY, foreach=True
        )
    return Muon(module)


def _thawed(part: nn.Module, is_parent_training: bool = False) -> Iterator[nn.Module]:
    """The parts to put in training mode: all but the frozen ones in evaluation mode."""
    tensors = list(part.parameters())
    is_frozen = not any(tensor.requires_grad for tensor in tensors) and (
        bool(tensors) or is_parent_training
    )
    if part.training or not is_frozen:
        yield part
        for child in part.children():
            yield from _thawed(child, part.training)


def _sliced(batch: Any, count: int) -> list[tuple[Any, float]]:
    """Each slice with its fraction of the samples. A field without a batch axis goes to all."""
    columns = (
        field.tensor_split(count) if getattr(field, "ndim", 0) else [field] * count
        for field in batch
    )
    parts = [type(batch)(*fields) for fields in zip(*columns, strict=True)]
    return [(part, len(part.obs) / len(batch.obs)) for part in parts]
