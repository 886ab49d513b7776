"""How well `strength` rates, on the standard board. Name the parts to run, or none.

Usage: python benches/rating.py [widths] [coverage] [opponents] [transitivity]
"""

import sys
import time

import amazons


def widths() -> None:
    for agent in "greedy:moves=3", "greedy:moves=24", "search:nodes=500", "search:nodes=10000":
        began = time.perf_counter()
        low, high = (found := amazons.strength(agent, seed=0)).interval
        seconds = time.perf_counter() - began
        print(f"{agent}: {found.elo:+.0f} ±{(high - low) / 2:.0f} in {seconds:.1f} s")


def coverage() -> None:
    """None of these is an anchor."""
    held = []
    for agent in (f"greedy:moves={n}" for n in ("3,epsilon=0.3", 5, 10, 20)):
        truth = amazons.strength(agent, 4000, seed=0).elo
        trials = (amazons.strength(agent, seed=seed).interval for seed in range(1, 26))
        held += [low <= truth <= high for low, high in trials]
    print(f"{sum(held)} of {len(held)} intervals hold the figure of 4,000 games")


def opponents() -> None:
    """Over a whole game, since `greedy` is far slower at its start."""
    found = {}
    for opponent in "greedy:moves=4", "greedy":
        envs, began = amazons.VectorEnv(1024, opponent=opponent, threads=1), time.process_time()
        envs.reset(seed=0)
        for _ in range(120):
            envs.step(envs.sample_actions())
        found[opponent] = round(120 * 1024 / (time.process_time() - began))
    print(found, f"{found['greedy:moves=4'] / found['greedy']:.0f} times")


def transitivity() -> None:
    for agent, setup in ("trained-standard-v1", "standard"), ("trained-6x6-v1", "6x6"):
        anchors, elo = amazons.ladder(setup), amazons.strength(agent, 100, setup=setup, seed=0).elo
        below = max((text for text in anchors if anchors[text] <= elo), key=anchors.get)
        above = min((text for text in anchors if anchors[text] > elo), key=anchors.get)
        for anchor in below, above:
            result = amazons.match(agent, anchor, games=600, setup=setup, seed=1)
            low, high = (anchors[anchor] + bound for bound in result.interval)
            print(
                f"{agent}, {anchor}: {anchors[anchor] + result.elo:+.0f} ({low:.0f} to {high:.0f})"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (widths, coverage, opponents, transitivity)}
    for name in sys.argv[1:] or parts:
        parts[name]()
