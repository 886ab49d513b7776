"""How soon each trainer learns. Name the parts to run, or none.

plot   Train each on the standard board, and draw docs/trainers.svg.
races  Each against the last release's, which gets three times as long.

Usage: python benches/trainers.py [--minutes 5] [--seeds 3] [plot] [races]
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import amazons
from release import RELEASE, ROOT, Build, built

IMITATION = {"imitation": 1, "nodes": 1000, "reuse": 1.5}
SMALL = {"channels": 24, "blocks": 2}
# The trainer, the board, and its options here and in the release.
RECIPES: dict[str, tuple[str, str, dict[str, Any], dict[str, Any]]] = {
    "td": ("td", "standard", {}, {}),
    "imitation": (
        "alphazero",
        "standard",
        IMITATION | SMALL | {"games": 64},
        IMITATION | {"batch_size": 512, "games": 512},
    ),
    "ppo": ("ppo", "standard", {}, {}),
    "alphazero": ("alphazero", "standard", SMALL | {"games": 16}, {}),
    "alphazero on 6x6": ("alphazero", "6x6", {"games": 64}, {}),
}
SEARCHES = {
    "td": "nodes=1000",
    "imitation": "simulations=16",
    "ppo": "simulations=0",
    "alphazero": "simulations=16",
}


def _train(trainer: str, setup: str, options: dict[str, Any]) -> None:
    getattr(amazons.train, trainer)(setup, progress=False, **options)


def ours(name: str, minutes: float, seed: int, folder: Path) -> Path:
    trainer, setup, options, _ = RECIPES[name]
    if not (out := folder / f"{name}-{seed}").exists():
        budget = {"minutes": minutes, "seed": seed, "out": out, "rate_games": 2}
        _train(trainer, setup, options | budget)
    return out


def plot(minutes: float, seeds: int, folder: Path) -> None:
    from amazons._pictures.curve import Point, curves

    series = {}
    for name, search in SEARCHES.items():
        run, points = ours(name, minutes, 0, folder), []
        rows = json.loads((run / "progress.json").read_bytes())
        for share in 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1:
            row = min(rows[1:], key=lambda row: abs(row["seconds"] / 60 - share * minutes))
            found = amazons.strength(f"{run / row['checkpoint']}:{search}", 50, seed=0)
            points.append(Point(row["seconds"] / 60, found.elo, *found.interval))
        print(name, points, flush=True)
        series[f"{name}, {rows[-1]['elo_search']}"] = points
    (ROOT / "docs/trainers.svg").write_text(curves(series, "Elo against greedy", "minutes"))


def races(minutes: float, seeds: int, folder: Path) -> None:
    with Build(built(RELEASE)) as release:
        for name, simulations in ("imitation", 0), ("ppo", 0), ("alphazero on 6x6", 200):
            trainer, setup, _, options = RECIPES[name]
            for seed in range(seeds):
                out = folder / f"{RELEASE}-{name}-{seed}"
                budget = {"minutes": 3 * minutes, "seed": seed, "out": out}
                if not out.exists():
                    release.call(_train, trainer, setup, options | budget)
                runs = ours(name, minutes, seed, folder), out
                sides = (f"{run}:simulations={simulations}" for run in runs)
                games = 40 if simulations else 200
                print(name, amazons.match(*sides, games=games, setup=setup, seed=0), flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (plot, races)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seeds", type=int, default=3, help="for the races")
    parser.add_argument("--out", type=Path, help="keep the runs, and use those that are there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.parts or parts:
            parts[name](args.minutes, args.seeds, args.out or Path(scratch))


if __name__ == "__main__":
    main()
