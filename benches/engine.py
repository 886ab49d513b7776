"""The engine's matches against itself and the built-in agents. Name the parts to run, or none.

Usage: python benches/engine.py [scaling] [evaluation] [variants] [solver] [threads] [blitz]
    [scores]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import amazons
import numpy as np
from amazons.agents import Search
from rival import Resigning


def scaling() -> None:
    print(amazons.match("search:seconds=0.2", "greedy", games=20, seed=0))
    print(amazons.match("search:nodes=40000", "search:nodes=10000", games=200, seed=0))


def evaluation() -> None:
    """The default against `classic`, in the same search and at equal time."""
    sides = "search:seconds=0.003", "search:seconds=0.003,evaluation=classic"
    boards = "standard", "8x8", "6x6", "2q6q2/q11/12/11Q/2Q6Q2 w"
    for game in [*({"setup": setup} for setup in boards), {"teams": True}, {"misere": True}]:
        print(game, amazons.match(*sides, games=400, seed=0, **game))


def variants() -> None:
    print("misere:", amazons.match("search:nodes=10000", "random", misere=True, seed=0))
    print("teams:", amazons.match("search:nodes=50000", "greedy", teams=True, seed=0))


def solver() -> None:
    """Times the first position of each game in which no region is shared."""
    games = amazons.match("search:nodes=3000", "search:nodes=3000", games=500, seed=0).games
    times, proven = [], 0
    for game in games:
        boards = (game.board(turn) for turn in range(20, len(game.moves)))
        for board in boards:
            if all(region.owner != "shared" for region in board.territory().regions):
                began = time.perf_counter()
                proven += amazons.solve(board, seconds=0.01).winner is not None
                times.append(time.perf_counter() - began)
                break
    median = 1000 * sorted(times)[len(times) // 2]
    print(f"solved {proven} of {len(times)} within 10 ms; the median took {median:.3f} ms")


def threads() -> None:
    """A second thread's gain in nodes, beside that of two separate searches, and then in games."""
    games = [amazons.play("greedy", "greedy", seed=seed) for seed in range(2)]
    boards = [game.board(turn) for game in games for turn in (5, 15, 25)]

    def rate(threads: int) -> float:
        return sum(amazons.analyse(one, seconds=0.1, threads=threads).nodes for one in boards) / 0.6

    with ThreadPoolExecutor(2) as pool:
        rates = np.array([[rate(1), rate(2), sum(pool.map(rate, (1, 1)))] for _ in range(15)])
    _, shared, apart = np.median(rates / rates[:, :1], 0)
    print(
        f"{np.median(rates[:, 0]):,.0f} nodes a second, and {shared:.2f} times that on two threads"
    )
    print(f"Two separate searches get {apart:.2f} times", flush=True)
    sides = (Resigning(Search(seconds=0.05, threads=count)) for count in (2, 1))
    print(amazons.match(*sides, games=400, seed=0, workers=1))


def blitz() -> None:
    games = amazons.match("search", "search", clock=amazons.Clock(5), seed=0).games
    least = min(left for game in games for left in game.times)
    lost = sum(game.reason == "time" for game in games)
    print(f"{lost} of {len(games)} games lost on time; the least time left was {least:.2f} s")


def scores() -> None:
    """Sets the scores of the engine's own games against their results, in ten bins."""
    positions = amazons.Positions(["standard"] * 300)
    for seed in range(2):
        positions = positions.children(limit=1, seed=seed)[0]
    seen, live, winners = [], np.arange(300), np.zeros(300)
    while len(live):
        moves, values = positions.analyse(nodes=5000, seed=len(seen))
        white, proven = values * (1 - 2 * positions.turn), np.abs(values) == 1
        winners[live[proven]], live = white[proven], live[~proven]
        seen.append((live, white[~proven]))
        positions = positions[~proven].play(moves[~proven])
    games, said = map(np.concatenate, zip(*seen, strict=True))
    bins = [np.digitize(said, np.linspace(-0.8, 0.8, 9)) == number for number in range(10)]
    pairs = np.array([(said[rows].mean(), winners[games[rows]].mean()) for rows in bins])
    print(f"scores and results:\n{pairs.T.round(2)}")
    print(f"the mean gap is {np.abs(pairs[:, 0] - pairs[:, 1]).mean():.3f}")


if __name__ == "__main__":
    every = scaling, evaluation, variants, solver, threads, blitz, scores
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        parts[name]()
