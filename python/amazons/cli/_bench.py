"""Measure the environments' speed, beside OpenSpiel if it is installed."""

import argparse
import importlib.metadata
import platform
import time

import numpy as np

from .. import _core
from .._bench import memory, workloads
from .._bench.timing import Workload, rates
from .._support import checks
from .._values.board import Board

_PEER = "OpenSpiel, fastest Python path"
_REUSED = "VectorEnv, 1,024 boards, copy=False"
_FILL = "Only filling those output buffers"
_TEAMS = "  with teams=True"
_MISERE = "  with misere=True"
_OPPONENT = '  with opponent="random"'
_ONE = "VectorEnv, 8,192 boards, copy=False"
_TWO = "  with two threads"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="the time for each row (default: 1)"
    )
    parser.add_argument("--perft", type=int, default=3, metavar="DEPTH", help="(default: 3)")


def run(args: argparse.Namespace) -> None:
    seconds, depth = checks.positive("--seconds", args.seconds), args.perft
    checks.integer("--perft", depth, 0)
    if _core.PROFILE != "release":
        raise ValueError("this is a debug build, whose speed means nothing: build with --release")
    print(f"amazons {_core.__version__}, {_core.KERNEL} kernels, {platform.machine()}, ", end="")
    print(f"Python {platform.python_version()}, standard board, one thread unless stated\n")

    speed = rates(_workloads(), seconds)
    print(f"{'':40}{'steps/s':>14}{'x OpenSpiel':>13}")
    for name, rate in speed.items():
        print(
            f"{name:40}{rate:14,.0f}" + (f"{rate / speed[_PEER]:13.2f}" if _PEER in speed else "")
        )
    if _PEER not in speed:
        print("For the comparison with OpenSpiel: pip install 'open_spiel>=2'")

    team_bytes = workloads.output_bytes(teams=True) / workloads.output_bytes()
    print(f"\n{'Against only filling the buffers':40}{speed[_REUSED] / speed[_FILL]:14.2f}")
    print(f"{'Two threads against one':40}{speed[_TWO] / speed[_ONE]:14.2f}")
    print(f"{'Teams, for the bytes written':40}{speed[_TEAMS] * team_bytes / speed[_REUSED]:14.2f}")
    print(f"{'Misere against normal play':40}{speed[_MISERE] / speed[_REUSED]:14.2f}")
    print(f"{'Random opponent against self-play':40}{speed[_OPPONENT] / speed[_REUSED]:14.2f}")
    for boards in (10_000, 100_000):
        if (size := memory.bytes_per_board(boards)) is not None:
            print(f"{f'Bytes for each of {boards:,} boards':40}{size:14.0f}")
    began = time.perf_counter()
    count = Board().perft(depth)
    print(f"{f'perft({depth}) = {count:,}':40}{time.perf_counter() - began:12.2f} s")


def _has_openspiel() -> bool:
    """Earlier releases have no standard board."""
    try:
        return int(importlib.metadata.version("open_spiel").partition(".")[0]) >= 2
    except importlib.metadata.PackageNotFoundError:
        return False


def _workloads() -> dict[str, Workload]:
    games = workloads.recorded_games()
    found = {}
    if _has_openspiel():
        found[_PEER] = workloads.openspiel_fastest(games)
        found["OpenSpiel, rl_environment"] = workloads.openspiel_usual(games)
    return found | {
        "Env": workloads.single(games),
        "VectorEnv, 1,024 boards": workloads.vector(1024, copy=True),
        _REUSED: workloads.vector(1024),
        _TEAMS: workloads.vector(1024, teams=True),
        _MISERE: workloads.vector(1024, misere=True),
        _OPPONENT: workloads.vector(1024, opponent="random"),
        "  with packed=True": workloads.vector(1024, packed=True),
        "  with dtype=float32": workloads.vector(1024, dtype=np.float32),
        '  with actions="turn"': workloads.vector(1024, 70, actions="turn"),
        _FILL: workloads.fill(1024),
        _ONE: workloads.vector(8192),
        _TWO: workloads.vector(8192, threads=2),
        "Evaluations, in middle games": workloads.evaluations(),
        "Nodes of a search, in middle games": workloads.search(),
    }
