"""Each trainer's hyperparameters: their defaults, their limits, and their flags' help."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from .._values.board import Board
from ._run import Run


def _setting(
    default: Any, least: float, most: float, meaning: str, kind: type | None = None
) -> Any:
    about = {"kind": kind or type(default), "limits": (least, most), "meaning": meaning}
    return dataclasses.field(default=default, metadata=about)


def _learning_rate(default: float) -> Any:
    return _setting(default, 0, 1, "at the start")


def _batch_size(default: int) -> Any:
    return _setting(default, 2, 10**6, "samples in each update")


def _opening_turns(default: int) -> Any:
    return _setting(default, 0, 128, "the most random turns at the start of a game")


def _lam(default: float) -> Any:
    return _setting(default, 0, 1, "the share of a target that comes from later steps")


def _games(default: int) -> Any:
    return _setting(default, 1, 100_000, "in each generation")


def _window(default: int) -> Any:
    return _setting(default, 1, 10_000, "the generations from which samples are drawn")


def _reuse(default: float) -> Any:
    return _setting(default, 0.001, 1000, "how often a sample is drawn, on average")


@dataclasses.dataclass(frozen=True)
class NetworkRun(Run):
    """`module` is the name of the network's class."""

    module: str = "Network"
    territory: bool = _setting(True, 0, 1, "give the network the territory planes")
    channels: int = _setting(32, 1, 4096, "of a new network")
    blocks: int | None = _setting(None, 0, 256, "of a new network", int)


@dataclasses.dataclass(frozen=True)
class PpoRun(NetworkRun):
    channels: int = _setting(16, 1, 4096, "of a new network")
    blocks: int | None = _setting(1, 0, 256, "of a new network")
    learning_rate: float = _learning_rate(5e-3)
    batch_size: int = _batch_size(512)
    boards: int = _setting(512, 1, 10**6, "games at once")
    horizon: int = _setting(9, 2, 10**4, "steps on each board between two rounds of learning")
    # Steps cost so little that each is best used once.
    epochs: int = _setting(1, 1, 1000, "passes over those steps")
    gamma: float = _setting(1.0, 0, 1, "the discount of each step")
    lam: float = _lam(0.85)
    clip: float = _setting(0.2, 0, 100, "how far the chance of an action may move, as a share")
    # With much less, self-play settles on a few lines, and the network forgets the rest.
    entropy: float = _setting(0.15, 0, 100, "the weight of the entropy bonus, at the start")
    value_weight: float = _setting(1.0, 0, 100, "the weight of the value's loss")
    # It ends no stronger, and without it the values are expected results, which a search needs.
    shaping: float = _setting(0.0, 0, 100, "the weight of a reward for territory")
    opening_turns: int = _opening_turns(3)
    pool: int = _setting(0, 0, 1000, "play half the games against this many recent checkpoints")


@dataclasses.dataclass(frozen=True)
class AlphaZeroRun(NetworkRun):
    minutes: float | None = 20.0
    learning_rate: float = _learning_rate(8e-3)
    batch_size: int = _batch_size(256)
    simulations: int = _setting(16, 1, 10**6, "for each search")
    imitation: float = _setting(0.0, 0, 1, "the first part of the run, in which the engine plays")
    nodes: int = _setting(2000, 1, 10**7, "for each turn that the engine plays")
    # Without them, self-play narrows to a few openings.
    opening_turns: int = _opening_turns(3)
    games: int = _games(256)
    window: int = _window(16)
    reuse: float = _reuse(4.0)
    search_share: float = _setting(
        0.5, 0, 1, "of the value's target; the rest is the game's result"
    )


@dataclasses.dataclass(frozen=True)
class TdRun(Run):
    start: str = Board().fen()
    hidden: Sequence[int] = _setting((32,), 1, 512, "the units of each layer of a new evaluation")
    learning_rate: float = _learning_rate(0.01)
    batch_size: int = _batch_size(512)
    nodes: int = _setting(150, 1, 10**7, "for each turn that the engine plays")
    lam: float = _lam(0.7)
    exploration: float = _setting(
        0.2, 0, 1, "the chance that a side which is sure to win plays at random"
    )
    opening_turns: int = _opening_turns(4)
    other_boards: float = _setting(0.0, 0, 1, "the share of games on random rectangles")
    games: int = _games(64)
    window: int = _window(8)
    reuse: float = _reuse(4.0)


RUNS: dict[str, type[Run]] = {"ppo": PpoRun, "alphazero": AlphaZeroRun, "td": TdRun}
