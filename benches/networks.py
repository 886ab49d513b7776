"""A network as an engine, with PyTorch on one thread. Name the parts to run, or none.

Usage: python benches/networks.py [rows] [release] [batched] [clocks] [exported] [selfplay]
    [trained] [timed]

SECONDS_A_TURN (0.3) and GAMES (200) in the environment make it shorter.
"""

import functools
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import amazons
import numpy as np
import torch
from amazons import Board, train
from amazons.agents import Neural
from release import RELEASE, ROOT, Build, built

# The release can read this one too.
SHARED = str(ROOT / "python/amazons/_models/trained/standard-v1.safetensors")
SECONDS, GAMES = float(os.environ.get("SECONDS_A_TURN", 0.3)), int(os.environ.get("GAMES", 200))
torch.set_num_threads(1)


def middle_games() -> list[Board]:
    game = amazons.play("search:nodes=1000", "search:nodes=1000", seed=0)
    return [game.board(turn) for turn in range(2, 32, 5)]


def best_rate(evaluate: Callable[[Any], Any], planes: Any) -> float:
    def rate(rows: int) -> float:
        batch, began, count = np.repeat(planes[None], rows, 0), time.process_time(), 0
        while (seconds := time.process_time() - began) < 0.7:
            count += len(evaluate(batch)[1])
        return count / seconds

    return max(map(rate, (16, 32, 64, 128, 256)))


def rows() -> None:
    boards, network = middle_games(), train.Network.load("trained-standard")
    best, began = (
        best_rate(network.evaluate, boards[0].observation()),
        time.process_time(),
    )
    count = sum(Neural(network, seconds=0.3).analyse(board).nodes for board in boards)
    rate = count / (time.process_time() - began)
    print(f"{rate:,.0f} rows a second in one game: {rate / best:.0%} of the best batch's")


@functools.cache
def _agent(seconds: float) -> Neural:
    return Neural(SHARED, seconds=seconds)


def _select(seconds: float, fen: str) -> str:
    return str(_agent(seconds).select(Board(fen)))


def release() -> None:
    """The same network in both searches, at equal time."""

    def player(build: Build) -> Callable[[Board], amazons.Move]:
        build.call(_select, SECONDS, Board().fen())
        return lambda board: amazons.Move.parse(build.call(_select, SECONDS, board.fen()))

    # Each side has its own process, so that the scheduler treats them alike.
    with Build(ROOT / "python") as here, Build(built(RELEASE)) as there:
        print(amazons.match(player(here), player(there), games=GAMES, seed=0))


def batched() -> None:
    sides = [Neural("trained-6x6", simulations=100, leaves=leaves) for leaves in (32, 1)]
    print(amazons.match(*sides, games=GAMES, setup="6x6", seed=0))


def clocks() -> None:
    def slow(obs: Any) -> tuple[Any, Any]:
        time.sleep(0.05)
        return np.zeros((len(obs), 100)), np.zeros(len(obs))

    def play(seed: int) -> amazons.Game:
        clock = amazons.Clock(60 ** (seed / (GAMES - 1)))
        return amazons.play(Neural(slow, seconds=60), "greedy:moves=4", clock=clock, seed=seed)

    with ThreadPoolExecutor(12) as threads:
        lost = sum(game.reason == "time" for game in threads.map(play, range(GAMES)))
    print(f"{lost} of {GAMES} games were lost on time, with clocks from 1 s to 60 s")


def exported() -> None:
    from amazons._models.onnx import OnnxNetwork

    network, planes = train.Network.load("trained-standard"), Board().observation()
    with tempfile.TemporaryDirectory() as folder:
        train.export(network, f"{folder}/net.onnx")
        file = OnnxNetwork.read(f"{folder}/net.onnx")
    batch = np.stack([board.observation() for board in middle_games()])
    gap = max(abs(a - b).max() for a, b in zip(file(batch), network.evaluate(batch), strict=True))
    speeds = [f"{best_rate(run, planes):,.0f}" for run in (file, network.evaluate)]
    print(f"Rows a CPU second, exported and not: {speeds}. They differ by at most {gap:.1e}")


def _evaluations() -> float:
    network, counts = train.Network.load(SHARED), []

    def evaluate(obs: Any) -> Any:
        counts.append(len(obs))
        return network.evaluate(obs)

    with tempfile.TemporaryDirectory() as out:
        amazons.selfplay.generate(
            evaluate, games=8, simulations=16, territory=True, seed=0, out=out
        )
    return sum(counts) / 8


def selfplay() -> None:
    with Build(built(RELEASE)) as build:
        print(
            f"{_evaluations():,.0f} evaluations a game; {RELEASE}: {build.call(_evaluations):,.0f}"
        )


def trained() -> None:
    for setup in "6x6", "8x8", "standard":
        print(amazons.strength(f"trained-{setup}", 2 * GAMES, setup=setup, seed=0))
        print(amazons.strength(f"trained-{setup}:simulations=16", GAMES, setup=setup, seed=0))
    games = amazons.match("search:nodes=500", "search:nodes=500", games=GAMES, seed=0).games
    endings = [board for game in games if (board := _won_ending(game))]
    sides = "trained-standard", "search:nodes=1000"
    won = sum(amazons.play(*sides[:: 1 - 2 * b.turn], b, seed=0).winner == b.turn for b in endings)
    print(f"Without search it converts {won} of {len(endings)} endings with three moves to spare")


def timed() -> None:
    print(amazons.strength(f"trained-standard:seconds={SECONDS}", GAMES, seed=0))


def _won_ending(game: amazons.Game) -> Board | None:
    """The first position with no shared region and the winner to move, if it has three to spare."""
    for board in map(game.board, range(20, len(game.moves))):
        regions = board.territory().regions
        if board.turn == game.winner and all(region.owner != "shared" for region in regions):
            sides = str(board.turn), str(amazons.Color(1 - board.turn))
            ours = sum(region.bounds[0] for region in regions if region.owner == sides[0])
            theirs = sum(region.bounds[1] for region in regions if region.owner == sides[1])
            return board if ours - theirs > 3 else None
    return None


if __name__ == "__main__":
    parts = {
        p.__name__: p for p in (rows, release, batched, clocks, exported, selfplay, trained, timed)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
