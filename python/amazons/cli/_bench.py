"""Measure the speed of the environments, beside OpenSpiel's, and of the way to a learner."""

import argparse
import functools
import platform
import time

from .. import _core
from .._support import checks, terminal
from .._values.board import Board
from ._benchmark import memory, workloads
from ._benchmark.rows import (
    BUSY,
    COLUMNS,
    FILL,
    MISERE,
    ONE_THREAD,
    OPPONENT,
    PEER,
    REUSED,
    TEAMS,
    TWO_THREADS,
    pipeline_rows,
    rows,
)
from ._benchmark.timing import ROUNDS, rates


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="the time for each row (default: 1)"
    )
    parser.add_argument("--perft", type=int, default=3, metavar="DEPTH", help="(default: 3)")
    parser.add_argument(
        "--pipeline",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="time self-play and the trainers too, which takes minutes",
    )


def run(args: argparse.Namespace) -> None:
    seconds, depth = checks.positive("--seconds", args.seconds), args.perft
    checks.integer("--perft", depth, 0)
    if _core.PROFILE != "release":
        raise ValueError("this is a debug build, whose speed means nothing: build with --release")
    print(f"amazons {_core.__version__}, {_core.KERNEL} kernels, {platform.machine()}, ", end="")
    print(f"Python {platform.python_version()}, standard board, one thread unless stated\n")

    watch = functools.partial(terminal.bar, desc="measuring", leave=False)
    speed = rates({name: prepare() for name, prepare in rows().items()}, seconds, watch, ROUNDS)
    print(f"{'':40}{'steps/s':>14}{'x OpenSpiel':>13}")
    for name, rate in speed.items():
        print(f"{name:40}{rate:14,.0f}" + (f"{rate / speed[PEER]:13.2f}" if PEER in speed else ""))
    if PEER not in speed:
        print("For the comparison with OpenSpiel: pip install 'open_spiel>=2'")

    team_bytes = workloads.output_bytes(teams=True) / workloads.output_bytes()
    print(f"\n{'Against only filling the buffers':40}{speed[REUSED] / speed[FILL]:14.2f}")
    print(f"{'Two threads against one':40}{speed[TWO_THREADS] / speed[ONE_THREAD]:14.2f}")
    print(f"{'Teams, for the bytes written':40}{speed[TEAMS] * team_bytes / speed[REUSED]:14.2f}")
    print(f"{'Misere against normal play':40}{speed[MISERE] / speed[REUSED]:14.2f}")
    print(f"{'Random opponent against self-play':40}{speed[OPPONENT] / speed[REUSED]:14.2f}")
    for boards in (10_000, 100_000):
        if (size := memory.bytes_per_board(boards)) is not None:
            print(f"{f'Bytes for each of {boards:,} boards':40}{size:14.0f}")
    began = time.perf_counter()
    count = Board().perft(depth)
    print(f"{f'perft({depth}) = {count:,}':40}{time.perf_counter() - began:12.2f} s")
    if args.pipeline:
        stages = {name: prepare() for name, prepare in pipeline_rows().items()}
        _print_pipeline(rates(stages, seconds, watch, 1 if seconds < 2 else 3))


def _print_pipeline(speed: dict[str, float]) -> None:
    busy, table = speed.pop(f"{BUSY}, simulated", None), [("In a second", *COLUMNS)]
    for stage in dict.fromkeys(name.rpartition(", ")[0] for name in speed):
        found = (speed.get(f"{stage}, {column}") for column in COLUMNS)
        table.append((stage, *(f"{rate:,.0f}" if rate else "" for rate in found)))
    if busy:
        print(
            "\nWith a network that costs nothing, and with lookahead planes on a simulated device:"
        )
        print(terminal.lines(*terminal.table(table, "<>>>")))
        print(f"That device is busy for {busy / 1e6:.0%} of self-play's time.")
