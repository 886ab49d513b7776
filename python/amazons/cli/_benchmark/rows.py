"""The rows of ``amazons bench``, by name."""

import importlib.metadata
import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import pipeline, workloads
from .timing import Workload

PEER = "OpenSpiel, fastest Python path"
REUSED = "VectorEnv, 1,024 boards, copy=False"
READONLY = "  with readonly=True"
FILL = "Only filling those output buffers"
PEER_TREE = "OpenSpiel, child from a tree"
TREE = "States, 1,024 from a tree of 200,000"
BUSY = "Microseconds in which the device is busy"
# The columns of the second table.
COLUMNS: dict[str, dict[str, Any]] = {
    "plain": {"territory": False},
    "lookahead": {"territory": "lookahead"},
    "simulated": {"territory": "lookahead", "simulated": True},
}
TEAMS = "  with teams=True"
MISERE = "  with misere=True"
OPPONENT = '  with opponent="random"'
ONE_THREAD = "VectorEnv, 8,192 boards, copy=False"
TWO_THREADS = "  with two threads"
ONE_SEARCHER = "Positions.analyse, 1,000 nodes each"
TWO_SEARCHERS = "  on two threads"


def rows() -> dict[str, Callable[[], Workload]]:
    """What prepares each row's workload."""
    vector = partial(partial, workloads.vector)
    found: dict[str, Callable[[], Workload]] = {}
    if _has_openspiel():
        found[PEER] = workloads.openspiel_fastest
        found["OpenSpiel, rl_environment"] = workloads.openspiel_usual
        found[PEER_TREE] = workloads.openspiel_children
    return found | {
        "Env": workloads.single,
        "VectorEnv, 16 boards": vector(16, copy=True),
        "VectorEnv, 1,024 boards": vector(1024, copy=True),
        REUSED: vector(1024),
        READONLY: vector(1024, readonly=True),
        "  from gymnasium.make_vec": partial(workloads.made, 1024),
        "  copied into a rollout buffer": partial(workloads.rollout, 1024, False),
        "  into that buffer with out=": partial(workloads.rollout, 1024, True),
        TEAMS: vector(1024, teams=True),
        MISERE: vector(1024, misere=True),
        OPPONENT: vector(1024, opponent="random"),
        "  with packed=True": vector(1024, packed=True),
        "  with packed_mask=True too": vector(1024, packed=True, packed_mask=True),
        "  with territory=True": vector(1024, territory=True),
        "  with territory and adjudicate": vector(1024, territory=True, adjudicate=True),
        "  with territory and shaping": vector(1024, territory=True, shaping=0.1),
        "  with dtype=float32": vector(1024, dtype=np.float32),
        "  with float32 and readonly": vector(1024, dtype=np.float32, readonly=True),
        "  with those and territory": vector(1024, dtype=np.float32, readonly=True, territory=True),
        '  with territory="lookahead"': vector(1024, 210, territory="lookahead"),
        '  with actions="turn"': vector(1024, 70, actions="turn"),
        "  with turns and packed_mask": vector(1024, 70, actions="turn", packed_mask=True),
        '  with opponent="greedy", 64 boards': vector(64, 90, opponent="greedy"),
        '  with opponent="greedy:moves=4"': vector(1024, 90, opponent="greedy:moves=4"),
        "  with lookahead, 512 boards": vector(512, 210, territory="lookahead"),
        "  with lookahead on two threads": vector(512, 210, threads=2, territory="lookahead"),
        FILL: partial(workloads.fill, 1024),
        ONE_THREAD: vector(8192),
        TWO_THREADS: vector(8192, threads=2),
        TREE: partial(workloads.tree, 200_000),
        "  from a tree of 2,000,000": partial(workloads.tree, 2_000_000),
        "Evaluations, in middle games": workloads.evaluations,
        "Nodes of a search, in middle games": workloads.search,
        "Positions.children": workloads.children,
        "Positions.evaluate": workloads.evaluate,
        ONE_SEARCHER: partial(workloads.searches, 1),
        TWO_SEARCHERS: partial(workloads.searches, 2),
    }


def pipeline_rows() -> dict[str, Callable[[], Workload]]:
    """Each is named by its stage and its column. A stage whose extra is missing is left out."""
    stages: dict[str, tuple[Callable[..., Workload], list[str]]] = {}
    free, every = ["plain", "lookahead"], list(COLUMNS)
    if importlib.util.find_spec("pyarrow"):
        stages = {
            "Self-play's games": (partial(pipeline.self_play, "games"), free[:1]),
            "Self-play's evaluations": (partial(pipeline.self_play, "positions"), every),
            BUSY: (partial(pipeline.self_play, "microseconds"), every[2:]),
            "Samples from load": (pipeline.loading, free),
            "Samples from Replay": (pipeline.replaying, free),
        }
    if stages and importlib.util.find_spec("torch"):
        stages["PPO's steps"] = partial(pipeline.training, "ppo"), every
        stages["AlphaZero's steps"] = partial(pipeline.training, "alphazero"), every
    return {
        f"{stage}, {column}": partial(make, **COLUMNS[column])
        for stage, (make, columns) in stages.items()
        for column in columns
    }


def _has_openspiel() -> bool:
    """Earlier releases have no standard board."""
    try:
        return int(importlib.metadata.version("open_spiel").partition(".")[0]) >= 2
    except importlib.metadata.PackageNotFoundError:
        return False
