"""The solver and the values. Name the parts to run, or none.

Usage: python benches/solving.py [boards] [rooms] [values] [endings] [kills]
"""

import contextlib
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import amazons
from amazons import Board
from release import RELEASE, ROOT, Build, built

BOARDS = {
    "4x4": "1qq1/q2q/Q2Q/1QQ1 w",
    "5x4": "1q1q1/q3q/Q3Q/1Q1Q1 w",
    "4x5": "1qq1/q2q/4/Q2Q/1QQ1 w",
    "4x6": "1qq1/q2q/4/4/Q2Q/1QQ1 w",
    "5x5": "1q1q1/q3q/5/Q3Q/1Q1Q1 w",
    "6x4": "1q2q1/q4q/Q4Q/1Q2Q1 w",
    "4x7": "1qq1/q2q/4/4/4/Q2Q/1QQ1 w",
    "5x6": "1q1q1/q3q/5/5/Q3Q/1Q1Q1 w",
}
OPEN_BOARD = "1q2q1/q4q/6/Q4Q/1Q2Q1 w"
OPEN_ROOMS = ["..o|...|..x", "o..|...|..x", "x...|....|...o", "x..o|....|...."]


def boards() -> None:
    for name, fen in BOARDS.items():
        began = time.perf_counter()
        found = amazons.solve(Board(fen), seconds=600, threads=2)
        print(
            f"{name}: {found.winner} by {found.move} in {time.perf_counter() - began:.2f} s",
            flush=True,
        )


def _proving_seconds(folder: Path, limit: float | None = None) -> float:
    """The processor time of a process that proves 6x4, and is killed at the limit."""
    words = ["analyse", "--setup", BOARDS["6x4"], "--solve", "--threads", "1", "--resume"]
    before = sum(os.times()[2:4])
    with contextlib.suppress(subprocess.TimeoutExpired):
        command = [sys.executable, "-m", "amazons", *words, "--proof", str(folder)]
        subprocess.run(command, timeout=limit, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def kills() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        whole = _proving_seconds(Path(scratch, "whole"))
        limits = [*[whole / 11] * 10, None]
        killed = sum(_proving_seconds(Path(scratch, "killed"), limit) for limit in limits)
    print(f"{whole:.0f} s in one run; killed ten times, {killed / whole:.2f} times that")


def rooms() -> None:
    """Four 3x3 rooms, each with an amazon of each side, and half of them with a third."""
    rng, times = random.Random(0), []
    for _ in range(200):
        four = [rng.sample(f"xo{rng.choice('xo..')}......", 9) for _ in range(4)]
        rows = ["#".join("".join(room[row : row + 3]) for room in four) for row in (0, 3, 6)]
        began = time.perf_counter()
        if amazons.solve(Board("|".join(rows)), seconds=1).winner is not None:
            times.append(time.perf_counter() - began)
    print(f"{len(times)} of 200 within 1 s; the slowest of them took {max(times):.3f} s")


def _valuing_seconds(room: str) -> float:
    board, began = Board(room), time.perf_counter()
    amazons.cgt.value(board, seconds=600)
    return time.perf_counter() - began


def values() -> None:
    """Each room in a new process, which knows no region yet."""
    for room in OPEN_ROOMS:
        with Build(ROOT / "python") as build:
            print(f"{room}: {1000 * build.call(_valuing_seconds, room):.1f} ms")


def _first_proven(fens: list[str]) -> int:
    """The turn from which every position is proven within a second."""
    turn = len(fens)
    while turn and amazons.solve(Board(fens[turn - 1]), seconds=1).winner is not None:
        turn -= 1
    return turn


def _counts(fens: list[str]) -> tuple[int, int]:
    owned = [r for fen in fens for r in Board(fen).territory().regions if r.bounds]
    return sum(region.moves is None for region in owned), len(owned)


def endings() -> None:
    games = amazons.match("search:nodes=10000", "search:nodes=10000", games=30, seed=0).games
    fens = [[game.board(n).fen() for n in range(len(game.moves))] for game in games]
    folders: dict[str, Path] = {RELEASE: built(RELEASE), "checkout": ROOT / "python"}
    for name, folder in folders.items():
        with Build(folder) as build:
            turn = statistics.mean(build.call(_first_proven, game) for game in fens)
            unproven, owned = build.call(_counts, [fen for game in fens for fen in game[::3]])
        print(f"{name}: proven from turn {turn:.1f}; {unproven} of {owned} counts are not proven")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (boards, rooms, values, endings, kills)}
    for name in sys.argv[1:] or parts:
        parts[name]()
