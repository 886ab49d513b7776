"""The built-in network."""

from __future__ import annotations

import contextlib
import dataclasses
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from .._support import checks
from .._support.files import StrPath, replacing
from .._support.pickles import exported
from . import graph, lookahead
from .checkpoints import as_checkpoint, read_checkpoint, weights_of
from .modules import ModuleNetwork, as_device, set_spec, spec_of, unwrapped
from .sight import sight_of
from .spec import PLANES, Spec
from .trained import CHECKPOINTS

N = TypeVar("N", bound="Network")

ARCHITECTURES = "resnet", "graph"


@exported("amazons.train")
class Network(nn.Module):
    """A small residual network with a logit for each square, and a value.

    It plays on a board of any size.

    Args:
        shape: Of one observation: planes, height and width. The network ignores any further
            planes that it is given, and adds the lookahead planes if it needs them.
        channels: The width of the trunk.
        blocks: Its depth.
        architecture: With ``"resnet"`` a block is two 3x3 convolutions. With ``"graph"`` it is a
            `GraphLayer`, which learns this game far sooner.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        *,
        channels: int = 32,
        blocks: int = 1,
        architecture: str = "resnet",
    ) -> None:
        super().__init__()
        if len(shape) != 3:
            raise ValueError(f"shape must be (planes, height, width), not {shape}")
        self.shape = tuple(checks.integer("shape", n, most=128) for n in shape)
        self.architecture = checks.choice("architecture", architecture, ARCHITECTURES)
        channels = checks.integer("channels", channels, most=4096)
        depth = range(checks.integer("blocks", blocks, 0, 256))
        self._remember(Spec(), with_own_size=True)

        def convolution(inputs: int = channels) -> nn.Conv2d:
            return nn.Conv2d(inputs, channels, 3, padding=1)

        self.stem: nn.Conv2d | nn.Linear
        if architecture == "graph":
            self.stem = nn.Linear(graph.FLOOD_FEATURES + self.shape[0], channels)
            self.blocks = nn.ModuleList(graph.GraphLayer(channels) for _ in depth)
        else:
            self.stem = convolution(self.shape[0])
            self.blocks = nn.ModuleList(
                nn.Sequential(convolution(), nn.ReLU(inplace=True), convolution()) for _ in depth
            )
            # Global pooling, whose result is added to each square before the last block.
            self.overview = nn.Linear(channels, channels)
        self.policy = nn.Linear(channels, 1)
        self.ownership = nn.Linear(channels, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())
        # An untrained network then plays uniformly.
        nn.init.zeros_(self.policy.weight)

    def forward(self, obs: Tensor, ownership: bool = False) -> tuple[Tensor, ...]:
        """From ``(batch, *shape)`` to unmasked logits ``(batch, squares)`` and values ``(batch,)``.

        A value is the expected result for the side to act, from -1 to 1. With `ownership`, a third
        tensor ``(batch, squares)`` says who will own each square, on the same scale.
        """
        if self.shape[0] in lookahead.PLANES and obs.shape[1] != self.shape[0]:
            obs = lookahead.with_lookahead(obs.detach(), self.shape[0], bool(spec_of(self).misere))
        elif obs.shape[1] > self.shape[0] and obs.shape[1] in PLANES:
            obs = obs[:, : self.shape[0]]
        device, dtype = obs.device.type, self.policy.weight.dtype
        is_mixed = device in ("cpu", "cuda") and torch.is_autocast_enabled(device)
        x = obs.to(torch.get_autocast_dtype(device) if is_mixed else dtype)
        x = self._graph_trunk(x) if self.architecture == "graph" else self._resnet_trunk(x)
        if not is_mixed:
            return self._heads(x, ownership)
        # The heads keep their precision under autocast.
        with torch.autocast(device, enabled=False):
            return self._heads(x.to(dtype), ownership)

    def _heads(self, x: Tensor, ownership: bool) -> tuple[Tensor, ...]:
        pooled = (x.relu() if self.architecture == "graph" else x).mean(1)
        outputs = self.policy(x).squeeze(2), self.value(pooled).squeeze(1)
        return (*outputs, self.ownership(x).squeeze(2)) if ownership else outputs

    @property
    def predicts_ownership(self) -> bool:
        """Whether `forward` takes ``ownership=``. A subclass with its own does not."""
        return type(self).forward is Network.forward

    def _graph_trunk(self, obs: Tensor) -> Tensor:
        sight, planes = sight_of(obs), obs.flatten(2)
        x: Tensor = self.stem(
            torch.cat([graph.floods(planes, sight), planes], 1).mT.contiguous()
        ).relu_()
        for block in self.blocks:
            x = block(x, sight)
        return x

    def _resnet_trunk(self, x: Tensor) -> Tensor:
        if x.device.type in ("cpu", "cuda"):
            # Small convolutions then run much faster.
            x = x.contiguous(memory_format=torch.channels_last)
        x = functional.relu(self.stem(x), inplace=True)
        for index, block in enumerate(self.blocks, 1):
            if index == len(self.blocks) > 1:
                x = x + self.overview(x.mean((2, 3)))[:, :, None, None]
            x = functional.relu(block(x).add_(x), inplace=True)
        return x.permute(0, 2, 3, 1).flatten(1, 2)

    def evaluate(self, obs: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """`forward` on numpy arrays and without gradients, as `selfplay.generate` wants it."""
        logits, value = (output.float().cpu().numpy() for output in ModuleNetwork(self)(obs))
        return logits, value

    def _widen(self, planes: int) -> None:
        """Read more planes, after its own. Until it learns to use them, it answers as before."""
        weight, more = self.stem.weight.detach(), planes - self.shape[0]
        self.stem.weight = nn.Parameter(
            functional.pad(weight, [0, 0] * (weight.ndim - 2) + [0, more])
        )
        inputs = "in_features" if self.architecture == "graph" else "in_channels"
        setattr(self.stem, inputs, self.stem.weight.shape[1])
        self.shape = planes, *self.shape[1:]
        set_spec(self, spec_of(self).with_planes(planes))

    def blueprint(self) -> dict[str, Any]:
        """What a checkpoint needs to rebuild it, with the class's name if that is no plain one."""
        sizes: dict[str, Any] = {"shape": self.shape, "architecture": self.architecture}
        sizes |= {"channels": self.policy.in_features, "blocks": len(self.blocks)}
        with torch.device("meta"):
            plain = Network(**sizes)
        is_plain = self.predicts_ownership and type(self).evaluate is Network.evaluate
        is_plain &= repr([*map(unwrapped, self.children())]) == repr([*plain.children()])
        is_plain &= weights_of(self).keys() == plain.state_dict().keys()
        return {"network": sizes} | ({} if is_plain else {"module": type(self).__name__})

    def save(self, path: StrPath) -> None:
        """Write a safetensors checkpoint, replacing any file there in one step."""
        with replacing(path) as file:
            file.write(as_checkpoint(self))

    @classmethod
    def load(cls: type[N], path: StrPath, device: str | torch.device = "cpu") -> N:
        """Read a checkpoint, or one by name, such as ``trained-standard``. Nothing is unpickled.

        A subclass that answers differently loads its files itself: ``Mine.load(path)``.
        """
        path = CHECKPOINTS.get(path, path) if isinstance(path, str) else Path(path)
        about, tensors = read_checkpoint(path)
        try:
            if about.get("kind") == "evaluation":
                raise ValueError(
                    "it is an evaluation, for Search(evaluation=...) or Evaluation.load"
                )
            if (name := about.get("module", cls.__name__)) != cls.__name__:
                raise ValueError(
                    f"it holds the weights of {name!r}, your own module, and needs that module "
                    "again: use Run.open(folder).agent(network=module), or load the file into it "
                    "with safetensors. Or play its export, which a run leaves as model.onnx"
                )
            kind, sizes = cls if "module" in about else Network, dict(about["network"])
            if sizes.get("architecture") == "resnet":
                # The constructor of a subclass may not take the argument.
                del sizes["architecture"]
            with torch.device("meta") if kind is Network else contextlib.nullcontext():
                network = kind(**sizes)
            network.load_state_dict(tensors, assign=True)
            network._remember(Spec.read(about), with_own_size=about["version"] < 2)
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise ValueError(f"cannot load the checkpoint {path}: {error}") from error
        return cast(N, network.to(as_device(device)))

    def _remember(self, spec: Spec, with_own_size: bool) -> None:
        own = [(self.shape[1], self.shape[2])] * with_own_size
        spec = dataclasses.replace(spec, sizes=(*own, *spec.sizes))
        set_spec(self, spec.with_planes(self.shape[0]) if self.shape[0] in PLANES else spec)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"architecture": "resnet", **state})  # type: ignore[no-untyped-call]
        if "amazons_spec" not in state:
            self._remember(Spec(misere=state.get("_misere"), sizes=state.get("_sizes", ())), True)
