"""The network that PPO or AlphaZero trains: a `Network`, or any module of the user's."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from .._networks.checkpoints import as_checkpoint, plain_name, read_checkpoint, weights_of
from .._networks.export import as_onnx
from .._networks.modules import ModuleEvaluator, unwrapped
from .._networks.network import Network, as_device, has_bfloat16, seeded
from .._support import checks
from .._support.files import replacing
from .._values.board import Board
from ..agents import Neural
from ._folder import Folder
from ._optimiser import Optimiser
from ._settings import NetworkRun

R = TypeVar("R", bound=NetworkRun)


class NetworkLearner:
    """A `Learner`. It is rated with `simulations`."""

    def __init__(
        self, module: nn.Module, run: NetworkRun, device: torch.device, simulations: int
    ) -> None:
        self.module, self.device, self._run = module.to(device), device, run
        self.inner: nn.Module = unwrapped(module)
        self._simulations, self.evaluate = simulations, ModuleEvaluator(module)
        self.search = f"{simulations} simulations" if simulations else "no search"
        if not any(tensor.requires_grad for tensor in module.parameters()):
            raise ValueError(f"{type(module).__name__} has no parameters to train")
        for board in run.setups:
            self._check_shapes(board)
        self.optimiser = Optimiser(module)

    def heads(self, obs: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """The logits, the value, and who will own each square if the module says."""
        own = vars(self.inner) if type(self.inner).forward is Network.forward else {}
        own["_with_ownership"] = True
        try:
            logits, value, *rest = self.module(obs.float())
        finally:
            del own["_with_ownership"]
        return logits, value.flatten(), rest[0].flatten(1) if rest else None

    def _check_shapes(self, board: Board) -> None:
        obs = torch.from_numpy(board.observation(self._run.territory))
        obs, name = obs.expand(2, -1, -1, -1).float().to(self.device), type(self.inner).__name__
        was_training, area = self.module.training, obs[0, 0].numel()
        try:
            with torch.no_grad():
                answer = self.module.eval()(obs)
        except (RuntimeError, ValueError, TypeError, AssertionError, IndexError) as error:
            planes = "with" if self._run.territory else "without"
            raise ValueError(
                f"{name} cannot read the {board.width}x{board.height} board's observations of "
                f"{(*obs.shape[1:],)}, which are {planes} the territory planes: {error}"
            ) from error
        finally:
            self.module.train(was_training)
        parts = answer if isinstance(answer, (tuple, list)) else [answer]
        shapes = [tuple(getattr(part, "shape", ())) for part in parts]
        allowed: list[list[tuple[int, ...]]] = [
            [(2, area)],
            [(2,), (2, 1)],
            [(2, area), (2, *obs.shape[2:])],
        ]
        if len(shapes) not in (2, 3) or any(
            s not in a for s, a in zip(shapes, allowed, strict=False)
        ):
            raise ValueError(
                f"{name} must return logits (batch, {area}) and values (batch,), and may add "
                f"ownership (batch, {area}). For a batch of 2 on {board.width}x{board.height} it "
                f"gave {', '.join(map(str, shapes))}"
            )

    def agent(self) -> Neural:
        return Neural(self.evaluate, simulations=self._simulations, territory=self._run.territory)

    def checkpoint(self, steps: int) -> bytes:
        if isinstance(self.inner, Network):
            return self.inner._file(steps=steps)
        about = {"module": self._run.module, "misere": self._run.misere, "steps": steps}
        return as_checkpoint(self.module, about)


def leave_export(learner: NetworkLearner, folder: Folder | None, progress: bool) -> None:
    """A checkpoint of the user's module plays only with its class, so a run ends with ONNX too."""
    if not folder or not folder.rows or type(learner.inner) is Network:
        return
    try:
        content = as_onnx(learner.inner, learner._run.board, learner._run.territory)
    except (ModuleNotFoundError, ValueError) as error:
        said = f"There is no {folder.export.name}: {error}"
    else:
        with replacing(folder.export) as file:
            file.write(content)
        said = f"Saved {folder.export}, which plays without its class"
    if progress:
        print(said)


def learner_for(
    run: R,
    network: Any,
    given: dict[str, Any],
    device: Any,
    folder: Folder | None,
    simulations: int = 0,
) -> tuple[R, NetworkLearner]:
    """The learner for the arguments that are `given`, and the run with its network's settings."""
    device = as_device(device)
    resumed = folder is not None and folder.settings is not None
    if isinstance(network, (str, os.PathLike)):
        network = Network.load(network)
        if given.get("territory") and network._planes_for(run.board) != "lookahead":
            network._widen(len(run.board.observation(run.territory)))
    elif network is not None and not isinstance(network, nn.Module):
        raise checks.wrong_type("network", "a PyTorch module or a checkpoint's path", network)
    name = "Network" if network is None else type(unwrapped(network)).__name__
    # Earlier releases kept the name of a module's wrapper.
    if resumed and run.module not in (name, type(network).__name__):
        raise ValueError(
            f"the run trains a {run.module}: to resume it, pass such a module as network="
        )
    if network is not None and (given.get("channels"), given.get("blocks")) != (None, None):
        raise ValueError("channels= and blocks= are for a new network: the one given has its own")
    if folder and folder.rows:
        path = folder.checkpoint(len(folder.rows))
        network = Network.load(path) if network is None else restored(network, path)
    if network is None:
        if given.get("territory") is None and not resumed:
            run = dataclasses.replace(run, territory="lookahead")
        shape = run.board.observation(run.territory).shape
        # By default, enough blocks for each square to see across the board.
        side = max(max(board.width, board.height) for board in run.setups)
        blocks = max(2, side // 3) if run.blocks is None else run.blocks
        with seeded(run.seed):
            network = Network(shape, channels=run.channels, blocks=blocks)
    run = dataclasses.replace(run, module=name)
    if isinstance(inner := unwrapped(network), Network):
        territory = inner._planes_for(run.board)
        if given.get("territory") is None:
            run = dataclasses.replace(run, territory=territory)
    learner = NetworkLearner(network, run, device, simulations)
    if isinstance(inner, Network):
        sizes = {*inner._sizes, *((board.height, board.width) for board in run.setups)}
        inner._sizes = tuple(sorted(sizes - {inner.shape[1:]}))
        inner._territory_for(run.board)
    return run, learner


@contextlib.contextmanager
def reproducibly(seed: int, learner: NetworkLearner) -> Iterator[None]:
    """A block for training, in which a module's own chance, such as dropout, is seeded."""
    module, was_training = learner.module, learner.module.training
    own = vars(learner.inner) if isinstance(learner.inner, Network) else {}
    # With instructions for it, bfloat16 trains about 1.7 times as fast.
    own.update(_misere=learner._run.misere, _bfloat16=has_bfloat16(learner.device))
    try:
        with seeded(seed % 2**64):
            yield
    finally:
        own.update(_bfloat16=False)
        module.train(was_training)


def restored(module: nn.Module, path: Path) -> nn.Module:
    """The module, with the weights of a checkpoint. If they do not fit, it is left as it was."""
    about, tensors = read_checkpoint(path)
    if about.get("module") in ("DataParallel", "DistributedDataParallel"):
        tensors = {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
    ours, theirs = (
        {name: t.shape for name, t in own.items()} for own in (weights_of(module), tensors)
    )
    if odd := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
        raise ValueError(f"the network given is not the one in {path}: they differ in {odd[0]}")
    inner = unwrapped(module)
    inner.load_state_dict({name: tensors[plain_name(name)] for name in inner.state_dict()})
    return module
