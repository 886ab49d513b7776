"""Long and large runs that are too slow for the tests. Name the parts to run, or none.

Usage: python benches/stress.py [steps] [scale] [interrupts]. Linux only.
"""

import contextlib
import itertools
import os
import re
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import amazons
import numpy as np
from amazons import Board, VectorEnv, arrays, selfplay, train

STEPS, BOARDS = 1_000_000_000, 1024
# A look at every cell costs as much as 50 steps. Rewards and discounts are checked at each.
STEPS_BETWEEN_LOOKS = 53
ROOMS = ["..o|...|..x", "o#.|..x|...", ".o.|...|x..", "...|.x.|o.."] * 9


def megabytes(which: str = "VmRSS") -> float:
    return int(re.findall(rf"{which}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3


def check_planes(obs: Any, info: dict[str, Any], start: Board) -> None:
    counts, phase = obs.sum((2, 3), dtype=np.int32), info["phase"]
    assert (obs[:, :4].sum(1) == 1).all()
    assert (counts[:, :2] == len(start.amazons("white"))).all()
    assert (counts[:, 4] == (phase == 1)).all()
    assert (counts[:, 5] == (phase == 2)).all()
    assert (counts[:, 2] % 2 == info["player"]).all()
    assert (counts[:, 6] > 0).all()
    assert (obs[:, 6] <= np.where(phase[:, None, None] == 0, obs[:, 0], obs[:, 3])).all()
    assert (obs[:, 6].reshape(len(obs), -1) == info["action_mask"]).all()


def steps() -> None:
    extras = [{}, {"opponent": "random", "side": "random"}, {"adjudicate": True}]
    variants = list(itertools.product(["standard", "8x8", "6x6"], *[[False, True]] * 2, extras))
    sizes, games = [], 0
    for seed, (setup, misere, teams, options) in enumerate(variants):
        start = Board(setup, misere=misere, teams=teams)
        envs = VectorEnv(BOARDS, start, copy=seed % 2 == 0, **options)
        _, info = envs.reset(seed=seed)
        for step in range(-(-STEPS // (BOARDS * len(variants)))):
            actor = info["player"].copy()
            obs, reward, over, _, info = envs.step(envs.sample_actions())
            assert (reward == over * np.where(info["winner"] == actor, 1, -1)).all()
            assert (info["discount"] == ~over * np.where(info["player"] == actor, 1, -1)).all()
            games += int(np.count_nonzero(over))
            if step % STEPS_BETWEEN_LOOKS == 0:
                check_planes(obs, info, start)
        sizes.append(megabytes())
    print(f"{STEPS:,} steps and {games:,} games in {len(variants)} variants broke no invariant")
    print(f"Memory: {sizes[0]:.0f} MB after the first, {sizes[-1]:.0f} MB after the last")


def flat(obs: Any) -> Any:
    return np.zeros((len(obs), obs[0, 0].size), np.float32), np.zeros(len(obs), np.float32)


def step_batch(boards: int) -> None:
    envs = VectorEnv(boards, threads=1)
    envs.reset(seed=0)
    for _ in range(300):
        envs.step(envs.sample_actions())


def play_match(games: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        amazons.match("random", "random", games=games, out=f"{folder}/a.sgf", progress=False)


def value_children(positions: int) -> None:
    amazons.Positions(["standard"] * positions).children()[0].evaluate()


def save_and_load(positions: int) -> None:
    batch = amazons.Positions("standard").children()[0][np.arange(positions) % 2000]
    with tempfile.TemporaryDirectory() as folder:
        batch.save(f"{folder}/p.parquet", label=np.zeros((positions, 3)))
        assert amazons.Positions.load(f"{folder}/p.parquet")[0] == batch


def learn(steps: int) -> None:
    train.td(steps=steps, nodes=20, progress=False)


def generate_and_load(games: int) -> None:
    with tempfile.TemporaryDirectory() as out:
        options: dict[str, Any] = {"setup": "6x6", "simulations": 4, "progress": False}
        selfplay.generate(flat, games=games, out=out, **options)
        for _ in selfplay.load(out):
            pass


def cost(work: Callable[[int], None], size: int) -> tuple[float, float]:
    before, began = megabytes(), time.process_time()
    work(size)
    return time.process_time() - began, megabytes("VmHWM") - before


def scale() -> None:
    sizes = {step_batch: 10_000, play_match: 1000, generate_and_load: 2000}
    sizes |= {value_children: 500, save_and_load: 100_000, learn: 50_000}
    for work, usual in sizes.items():
        for size in (usual, 10 * usual):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                seconds, grown = fresh.submit(cost, work, size).result()
            print(f"{work.__name__}({size:,}): {seconds:.2f} s, {grown:.0f} MB")


def interrupts() -> None:
    games = amazons.match("random", "random", games=500, seed=0, progress=False).games
    quiet: dict[str, Any] = {"progress": False}
    with tempfile.TemporaryDirectory() as folder:
        amazons.write(games, Path(folder, "games.txt"))
        text = Path(folder, "games.txt").read_text() * 200
        slow = VectorEnv(64, opponent="search:seconds=9", side="black")
        calls: dict[str, Callable[[], object]] = {
            "perft": lambda: Board().perft(4),
            "analyse": lambda: amazons.analyse(Board(), seconds=60, threads=2),
            "solve": lambda: amazons.solve(Board(), seconds=60),
            "solve on two threads": lambda: amazons.solve(Board(), seconds=60, threads=2),
            "a long proof": lambda: amazons.solve(Board(), out=f"{folder}/proof"),
            "strength": lambda: amazons.strength("search:seconds=9", **quiet),
            "Book": lambda: amazons.Book(games * 999),
            "an export's search": lambda: amazons.play(f"{folder}/net.onnx:seconds=9", "random"),
            "cgt.value": lambda: amazons.cgt.value(Board("6x6"), seconds=60),
            "a sum of values": lambda: sum(amazons.cgt.value(Board(room)) for room in ROOMS),
            "review": lambda: amazons.review(games[0], seconds=60),
            "Positions.analyse": lambda: amazons.Positions(["8x8"] * 9).analyse(nodes=10**10),
            "td": lambda: train.td(**quiet),
            "play": lambda: amazons.play("search:seconds=9", "random"),
            "match": lambda: amazons.match("search:seconds=9", "random", **quiet),
            "match of networks": lambda: amazons.match(
                "trained-standard:simulations=999", "random", **quiet
            ),
            "an opponent's search": lambda: slow.reset(seed=0),
            "read": lambda: amazons.read(text=text),
            "write": lambda: amazons.write(games * 999, Path(folder, "games.sgf")),
            "from_games": lambda: arrays.from_games(games * 40, territory=True),
            "generate": lambda: selfplay.generate(flat, games=10**5, out=f"{folder}/a", **quiet),
            "ppo": lambda: train.ppo(**quiet),
            "alphazero": lambda: train.alphazero(out=f"{folder}/b", **quiet),
            "imitation": lambda: train.alphazero(
                "standard", out=f"{folder}/c", imitation=1, **quiet
            ),
        }
        train.export(train.ppo("standard", steps=1, **quiet), f"{folder}/net.onnx")
        for name, call in calls.items():
            print(f"{name}: {delay(call):.2f} s after Ctrl-C")


def delay(call: Callable[[], object], after: float = 0.5) -> float:
    timer = threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT))
    began = time.monotonic()
    timer.start()
    with contextlib.suppress(KeyboardInterrupt):
        call()
    timer.cancel()
    return time.monotonic() - began - after


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    warnings.filterwarnings("ignore", "Ctrl-C")
    parts = {part.__name__: part for part in (steps, scale, interrupts)}
    for name in sys.argv[1:] or parts:
        parts[name]()
