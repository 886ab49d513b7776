"""Tune the search's constants all at once, by SPSA on the engine's games against itself.

Each step moves every constant up or down at random for one side and the other way for the other,
plays a few pairs of games, and moves the constants towards the winner's. Copy what it prints into
src/search/parameters.rs, if the closing match says that they are better.

Usage: python benches/tune.py [--minutes 30] [--seconds 0.004] [--only NAME ...]
"""

import argparse
import time

import amazons
import numpy as np
from amazons import _core
from amazons._models.engines import NativeEngine
from amazons.agents import Search
from numpy.typing import NDArray

NAMES, *_COLUMNS = zip(*_core.PARAMETERS, strict=True)
TUNED, LEAST, MOST = map(np.array, _COLUMNS)
GAMES_PER_STEP = 8
# As shares of each constant's range: how far the two sides stand from the centre, and how far a
# lead of one game moves it, at the start.
PERTURBATION, RATE = 0.12, 0.003


class Tried(Search):
    """The engine with other constants."""

    def __init__(self, values: NDArray[np.float64], **options: object) -> None:
        super().__init__(**options)
        self.values = values.tolist()

    def for_game(self, seed: int) -> Search:
        player = super().for_game(seed)
        player._engine = NativeEngine(self.model, self.threads, seed, True, self.values)
        return player


def tune(varied: NDArray[np.bool_], minutes: float, setup: str, **options: object) -> NDArray:
    rng, began, values = np.random.default_rng(0), time.monotonic(), TUNED.copy()
    late, span = [], (MOST - LEAST) * varied
    while (done := (time.monotonic() - began) / (60 * minutes)) < 1:
        way = rng.choice([-1, 1], len(NAMES)) * span
        sides = [Tried(values + sign * PERTURBATION * way, **options) for sign in (1, -1)]
        result = amazons.match(*sides, games=GAMES_PER_STEP, setup=setup, seed=rng.integers(2**63))
        if result.interrupted:
            break
        lead = result.wins - result.losses
        values = np.clip(values + RATE * (1 - 0.7 * done) * lead * way, LEAST, MOST)
        late += [values] * (done > 0.5)
    # The mean of the last half is steadier than the last step.
    return np.mean(late or [values], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seconds", type=float, default=0.004, help="for each turn")
    parser.add_argument("--games", type=int, default=1000, help="in the closing match")
    parser.add_argument("--setup", default="standard")
    parser.add_argument("--evaluation")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    args = parser.parse_args()
    options = {"seconds": args.seconds, "evaluation": args.evaluation}
    values = tune(np.isin(NAMES, args.only), args.minutes, args.setup, **options)
    for name, old, new in zip(NAMES, TUNED, values, strict=True):
        print(f"{name:24}{old:9.4g} -> {new:.4g}")
    sides = [Tried(own, **options) for own in (values, TUNED)]
    print("New against old:", amazons.match(*sides, games=args.games, setup=args.setup, seed=0))


if __name__ == "__main__":
    main()
