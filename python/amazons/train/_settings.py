"""Each trainer's settings: their defaults, their limits and their meanings."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from .._support.checks import Territory
from .._values.board import Board
from ._run import PLANES, Run, choice, minutes, setting, steps


def _learning_rate(default: float, course: str) -> Any:
    return setting(default, 0, 1, f"At the start. {course}")


def _batch_size(default: int) -> Any:
    return setting(default, 2, 10**6, "Samples in each update")


def _opening_turns(default: int) -> Any:
    return setting(default, 0, 128, "The most random turns at the start of a game")


def _lam(default: float) -> Any:
    return setting(
        default, 0, 1, "The share of a target that comes from later steps, as in TD(lambda)"
    )


def _games(default: int) -> Any:
    return setting(default, 1, 100_000, "In each generation. With `ray`, for each CPU")


def _window(default: int) -> Any:
    return setting(default, 1, 10_000, "The generations from which samples are drawn")


def _reuse(default: float) -> Any:
    return setting(default, 0.001, 1000, "How often a sample is drawn, on average")


def _nodes(default: int) -> Any:
    return setting(default, 1, 10**7, "For each turn that the engine plays")


def _channels(default: int) -> Any:
    return setting(default, 1, 4096, "Of a new `Network`")


@dataclasses.dataclass(frozen=True)
class NetworkRun(Run):
    """`module` is the name of the network's class."""

    module: str = "Network"
    territory: Territory = setting(
        True, 0, 1, 'As for `Env`. A new `Network` gets "lookahead" unless told otherwise', PLANES
    )
    endings: float = setting(
        0.25,
        0,
        1,
        "The share of games that go on once they are decided, so that it learns to finish",
    )
    channels: int = _channels(32)
    blocks: int | None = setting(
        None, 0, 256, "Of a new `Network`. By default a third of the board's side, at least 2", int
    )


@dataclasses.dataclass(frozen=True)
class PpoRun(NetworkRun):
    channels: int = _channels(16)
    blocks: int | None = setting(1, 0, 256, "Of a new `Network`")
    learning_rate: float = _learning_rate(5e-3, "It falls in a line to 0")
    batch_size: int = _batch_size(512)
    boards: int = setting(512, 1, 10**6, "Games at once")
    horizon: int = setting(9, 2, 10**4, "Steps on each board between two rounds of learning")
    # Steps cost so little that each is best used once.
    epochs: int = setting(1, 1, 1000, "Passes over a round's steps")
    gamma: float = setting(1.0, 0, 1, "The discount of each step")
    lam: float = _lam(0.85)
    clip: float = setting(0.2, 0, 100, "How far an action's chance may move in a round, as a share")
    # With much less, self-play settles on a few lines, and the network forgets the rest.
    entropy: float = setting(
        0.15, 0, 100, "The weight of the entropy bonus. It falls in a line to a fifth of that"
    )
    value_weight: float = setting(1.0, 0, 100, "The weight of the value's loss")
    # With shaping a network starts sooner but ends as strong, and its values are no longer the
    # expected results that a search needs.
    shaping: float = setting(0.0, 0, 100, "The weight of a reward for territory, as for `Env`")
    opening_turns: int = _opening_turns(3)
    pool: int = setting(
        0, 0, 1000, "Play half the games against this many of the latest checkpoints"
    )


@dataclasses.dataclass(frozen=True)
class AlphaZeroRun(NetworkRun):
    minutes: float | None = minutes(20.0)
    steps: int | None = steps("one searched action")
    learning_rate: float = _learning_rate(8e-3, "After a third of the run it falls in a line")
    batch_size: int = _batch_size(256)
    simulations: int = setting(16, 1, 10**6, "As for `selfplay.generate`")
    imitation: float = setting(
        0.0, 0, 1, "The first share of the run, in which the engine plays: a far quicker start"
    )
    nodes: int = _nodes(2000)
    # Without them, self-play narrows to a few openings.
    opening_turns: int = _opening_turns(3)
    games: int = _games(256)
    window: int = _window(16)
    reuse: float = _reuse(4.0)
    search_share: float = setting(0.5, 0, 1, "Of the value's target. The rest is the game's result")


@dataclasses.dataclass(frozen=True)
class TdRun(Run):
    start: str = Board().fen()
    steps: int | None = steps("one turn")
    architecture: str = choice(
        "counts", "patterns", meaning="A new `Evaluation`, or a `PatternEvaluation`"
    )
    hidden: Sequence[int] = setting((32,), 1, 512, "The units of each layer of a new `Evaluation`")
    learning_rate: float = _learning_rate(0.01, "It falls in a line")
    batch_size: int = _batch_size(512)
    nodes: int = _nodes(150)
    last_nodes: int | None = setting(
        None, 1, 10**7, "`nodes` grows to this during the run, so that it goes on learning", int
    )
    lam: float = _lam(0.7)
    exploration: float = setting(
        0.2, 0, 1, "The side that is ahead plays at random with this chance times its value"
    )
    opening_turns: int = _opening_turns(4)
    other_boards: float = setting(
        0.0, 0, 1, "The share of games on random rectangles with random amazons"
    )
    games: int = _games(64)
    window: int = _window(8)
    reuse: float = _reuse(4.0)


RUNS: dict[str, type[Run]] = {"ppo": PpoRun, "alphazero": AlphaZeroRun, "td": TdRun}
