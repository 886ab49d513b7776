"""The network that the trainers use, and its checkpoint."""

from __future__ import annotations

import contextlib
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from .._support import checks
from .._support.files import StrPath, replacing
from .._support.pickles import exported
from .._trained import CHECKPOINTS
from .._values.board import Board
from . import lookahead
from .checkpoints import as_checkpoint, read_checkpoint, weights_of
from .modules import TERRITORIES, unwrapped

N = TypeVar("N", bound="Network")


@exported("amazons.train")
class Network(nn.Module):
    """A small residual network with a logit for each square, and a value.

    It plays on a board of any size, and warns once of a size that it was not trained for.

    Args:
        shape: Of one observation: planes, height and width. If that has the lookahead planes, the
            network takes observations without them too, and adds them.
        channels: The width of the trunk.
        blocks: Residual blocks, of two 3x3 convolutions each.
    """

    # Whether the trunk runs in bfloat16.
    _bfloat16 = False
    # Whether `forward` gives the ownership too. A trainer may have to call it through a wrapper.
    _with_ownership = False
    # The rule of winning that it was trained for, if that is known.
    _misere: bool | None = None
    # The other heights and widths that it was trained for, and those that it has warned of.
    _sizes: tuple[tuple[int, ...], ...] = ()
    _warned: tuple[tuple[int, ...], ...] = ()

    def __init__(self, shape: tuple[int, ...], *, channels: int = 32, blocks: int = 1) -> None:
        super().__init__()
        if len(shape) != 3:
            raise ValueError(f"shape must be (planes, height, width), not {shape}")
        self.shape = tuple(checks.integer("shape", size, most=128) for size in shape)
        channels = checks.integer("channels", channels, most=4096)

        def convolution(inputs: int = channels) -> nn.Conv2d:
            return nn.Conv2d(inputs, channels, 3, padding=1)

        self.stem = convolution(self.shape[0])
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(), nn.ReLU(inplace=True), convolution())
            for _ in range(checks.integer("blocks", blocks, 0, 256))
        )
        # What the whole board looks like, told to each square before the last block.
        self.overview = nn.Linear(channels, channels)
        self.policy = nn.Linear(channels, 1)
        self.ownership = nn.Linear(channels, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())
        # An untrained network then plays uniformly.
        nn.init.zeros_(self.policy.weight)

    def forward(self, obs: Tensor) -> tuple[Tensor, ...]:
        """From ``(batch, *shape)`` to unmasked logits ``(batch, squares)`` and values ``(batch,)``.

        A value is the expected result for the side to act, from -1 to 1.
        """
        return self._heads(obs)[: 3 if self._with_ownership else 2]

    def _heads(self, obs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, the value, and who will own each square."""
        with (
            torch.autocast(obs.device.type, torch.bfloat16)
            if self._bfloat16
            else contextlib.nullcontext()
        ):
            x = self._trunk(obs)
        squares = x.permute(0, 2, 3, 1).flatten(1, 2).to(self.policy.weight.dtype)
        logits, ownership = self.policy(squares), self.ownership(squares)
        return logits.squeeze(2), self.value(squares.mean(1)).squeeze(1), ownership.squeeze(2)

    def _trunk(self, obs: Tensor) -> Tensor:
        if self.shape[0] in lookahead.PLANES and obs.shape[1] != self.shape[0]:
            obs = lookahead.with_lookahead(obs.detach(), self.shape[0], bool(self._misere))
        x = obs.to(self.policy.weight.dtype)
        if x.device.type in ("cpu", "cuda"):
            # Small convolutions then run much faster.
            x = x.contiguous(memory_format=torch.channels_last)
        x = functional.relu(self.stem(x), inplace=True)
        for index, block in enumerate(self.blocks, 1):
            if index == len(self.blocks) > 1:
                x = x + self.overview(x.mean((2, 3)))[:, :, None, None]
            x = functional.relu(block(x).add_(x), inplace=True)
        return x

    def evaluate(self, obs: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """`forward` on numpy arrays and without gradients, as `selfplay.generate` wants it."""
        with torch.inference_mode():
            logits, value = self(torch.from_numpy(obs).to(self.policy.weight.device))
        return logits.float().cpu().numpy(), value.float().cpu().numpy()

    def _widen(self, planes: int) -> None:
        """Read more planes, after its own. Until it learns to use them, it answers as before."""
        weight, more = self.stem.weight.detach(), planes - self.shape[0]
        self.stem.weight = nn.Parameter(functional.pad(weight, (0, 0, 0, 0, 0, more)))
        self.stem.in_channels, self.shape = planes, (planes, *self.shape[1:])

    def _planes_for(self, board: Board) -> checks.Territory:
        """The `territory` of the observations that it reads. Raises if there are none."""
        counts = [len(board.observation(territory)) for territory in TERRITORIES]
        if self.shape[0] not in counts:
            raise ValueError(
                f"the network is for another variant: it takes {self.shape[0]} planes, and this "
                f"board's observations have {' or '.join(map(str, counts))}"
            )
        return TERRITORIES[counts.index(self.shape[0])]

    def _territory_for(self, board: Board) -> checks.Territory:
        """The same for a board that it is to play, with a warning if it has not learned that."""
        territory, known = self._planes_for(board), (self.shape[1:], *self._sizes)
        if (size := (board.height, board.width)) not in known + self._warned:
            self._warned += (size,)
            trained = " and ".join(f"{width}x{height}" for height, width in known)
            said = f"the network was trained for {trained}, and this board is {size[1]}x{size[0]}"
            warnings.warn(said, stacklevel=2)
        if self._misere not in (None, board.misere):
            ours, theirs = ("misère", "normal play")[:: 1 if self._misere else -1]
            warnings.warn(
                f"the network was trained for {ours}, and this game is {theirs}", stacklevel=2
            )
        return territory

    def _example(self) -> Board:
        """A board of its size and variant."""
        planes, height, width = self.shape
        has_teams = planes in (10, 14, 26)
        cells = ("QTqt" if has_teams else "Qq").center(height * width, "1")
        rows = (cells[row * width :][:width] for row in range(height))
        fen = "/".join(re.sub("1+", lambda run: str(len(run[0])), row) for row in rows)
        return Board(f"{fen} w", misere=self._misere)

    def save(self, path: StrPath) -> None:
        """Write a safetensors checkpoint, replacing any file there in one step."""
        with replacing(path) as file:
            file.write(self._file())

    def _file(self, **about: object) -> bytes:
        sizes = {
            "shape": self.shape,
            "channels": self.stem.out_channels,
            "blocks": len(self.blocks),
        }
        with torch.device("meta"):
            plain = Network(**sizes)  # type: ignore[arg-type]
        methods = ("forward", "evaluate", "_heads", "_trunk")
        is_plain = all(getattr(type(self), name) is getattr(Network, name) for name in methods)
        is_plain &= repr([*map(unwrapped, self.children())]) == repr([*plain.children()])
        is_plain &= weights_of(self).keys() == plain.state_dict().keys()
        own = {} if is_plain else {"module": type(self).__name__}
        return as_checkpoint(
            self, {"network": sizes, "misere": self._misere, "sizes": self._sizes, **own, **about}
        )

    @classmethod
    def load(cls: type[N], path: StrPath, device: str | torch.device = "cpu") -> N:
        """Read a checkpoint, or one by name, such as ``trained-standard``. Nothing is unpickled.

        A subclass that answers differently loads its files itself: ``Mine.load(path)``.
        """
        path = CHECKPOINTS.get(path, path) if isinstance(path, str) else Path(path)
        about, tensors = read_checkpoint(path)
        try:
            if (name := about.get("module", cls.__name__)) != cls.__name__:
                raise ValueError(
                    f"it holds the weights of {name!r}, your own module, and needs that module "
                    "again: call module.load_state_dict(safetensors.torch.load_file(path)), and "
                    "pass the module. Or play its export, which a trainer leaves as model.onnx"
                )
            kind = cls if "module" in about else Network
            with torch.device("meta") if kind is Network else contextlib.nullcontext():
                network = kind(**about["network"])
            network.load_state_dict(tensors, assign=True)
            network._sizes = tuple(map(tuple, about.get("sizes", ())))
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise ValueError(f"cannot load the checkpoint {path}: {error}") from error
        network._misere = about.get("misere")
        return cast(N, network.to(as_device(device)))


def has_bfloat16(device: torch.device) -> bool:
    """Elsewhere PyTorch emulates it, which is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    abilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return device.type == "cpu" and bool(abilities.get("avx512_bf16"))


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    """Log-probabilities of the legal actions. A finite floor keeps ``p * log(p)`` a number."""
    return logits.masked_fill(mask == 0, -1e9).log_softmax(1)


def sample(logits: Tensor, mask: Tensor, random: torch.Generator) -> Tensor:
    """A legal action for each row. On some devices `torch.multinomial` can pick a masked one."""
    noise = torch.rand(logits.shape, generator=random, device=logits.device).clamp_(min=1e-20)
    scores = (logits.float() - noise.log_().neg_().log_()).nan_to_num_(-1e30, neginf=-1e30)
    return scores.masked_fill_(mask == 0, -torch.inf).argmax(1)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the weights that are made in this block, and leave PyTorch's own stream as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def as_device(name: str | torch.device) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(f"PyTorch cannot use the device {str(name)!r}: {reason}") from error
    return device
