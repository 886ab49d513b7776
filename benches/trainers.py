"""How soon each trainer learns. Name the parts to run, or none for all, which takes hours.

plot     Each on the standard board, with three seeds and one core, as docs/trainers.svg.
longer   The networks' trainers, for 32 minutes on one core.
td       Two minutes against `classic`, and twenty against two.
races    The defaults against the last release's, at equal time.
steps    The release's recipes, here and there, at equal steps.
sharing  Two runs at once against one alone.
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import amazons
from release import RELEASE, ROOT, Build, built

GAMES, SEEDS = 400, range(3)
SMALL_BOARDS = {"setup": ["standard", *["6x6"] * 3], "boards": 256, "batch_size": 128}
# The trainer, its options, and the search with which its model plays.
RECIPES: dict[str, tuple[str, dict[str, Any], str]] = {
    "td": ("td", {}, "nodes=1000"),
    "imitation": ("alphazero", {"setup": "standard", "imitation": 1}, "simulations=0"),
    "alphazero": ("alphazero", {"setup": "standard"}, "simulations=0"),
    "ppo": ("ppo", {"setup": "standard"}, "simulations=0"),
    "ppo with plain planes": ("ppo", SMALL_BOARDS | {"territory": False}, "simulations=0"),
}
RESNET = {"architecture": "resnet", "territory": "lookahead", "blocks": 2, "learning_rate": 0.008}
COUNTS = {"architecture": "counts", "nodes": 150, "reuse": 4, "learning_rate": 0.01}
# What makes each trainer's recipe the release's.
RELEASED: dict[str, dict[str, Any]] = {
    "ppo": {},
    "alphazero": RESNET | {"games": 256, "batch_size": 256},
    "td": COUNTS | {"games": 64, "window": 8, "batch_size": 512},
}


def _train(trainer: str, options: dict[str, Any]) -> None:
    getattr(amazons.train, trainer)(progress=False, rate_games=2, rate_every=10**12, **options)


def trained(build: Build, out: Path, trainer: str, **options: Any) -> Path:
    if not out.exists():
        build.call(_train, trainer, options | {"out": out})
    return out


def speed(run: Path) -> float:
    last = amazons.Run.open(run).rows[-1]
    return float(last["steps"] / last["seconds"])


def plot(folder: Path, here: Build) -> None:
    from amazons._games.elo import student
    from amazons._pictures.curve import Point, curves

    def ratings(name: str, seed: int) -> Iterator[float]:
        (trainer, options, search), out = RECIPES[name], folder / f"plot-{name}-{seed}"
        with Build(ROOT / "python") as build:
            trained(build, out, trainer, minutes=minutes[-1], seed=seed, threads=1, **options)
        rows = [row for row in amazons.Run.open(out).rows if "checkpoint" in row]
        for time in minutes:
            row = min(rows, key=lambda row: abs(row["seconds"] - 60 * time))
            yield amazons.strength(f"{out / row['checkpoint']}:{search}", 200, seed=seed).elo

    minutes, series = [0.25, 0.5, 1, 2, 4], {}
    with ThreadPoolExecutor(amazons._core.CORES) as pool:
        names = "td", "imitation", "alphazero", "ppo"
        jobs = {name: [pool.submit(list, ratings(name, s)) for s in SEEDS] for name in names}
    for name, runs in jobs.items():
        points = []
        for time, *elos in zip(minutes, *(run.result() for run in runs), strict=True):
            mean, error = statistics.fmean(elos), statistics.stdev(elos) / len(elos) ** 0.5
            margin = student(len(elos) - 1) * error
            points.append(Point(time, mean, mean - margin, mean + margin))
        print(name, [(round(point.y), round(point.high - point.y)) for point in points], flush=True)
        series[name + ", 1,000 nodes" * (name == "td")] = points
    title = "Elo on the standard board, with greedy at 0"
    (ROOT / "docs/trainers.svg").write_text(curves(series, title, "Minutes on one core", True))


def longer(folder: Path, here: Build) -> None:
    def rate(name: str) -> None:
        (trainer, options, search), out = RECIPES[name], folder / f"longer-{name}"
        with Build(ROOT / "python") as build:
            trained(build, out, trainer, minutes=32, seed=0, threads=1, **options)
        found = amazons.strength(f"{out}:{search}", GAMES, seed=0)
        steps = amazons.Run.open(out).rows[-1]["steps"]
        print(f"{name}: {found.elo:+.0f}", found.interval, f"after {steps:,} steps", flush=True)

    with ThreadPoolExecutor(amazons._core.CORES) as pool:
        list(pool.map(rate, ("imitation", "alphazero", "ppo with plain planes")))


def td(folder: Path, here: Build) -> None:
    def agent(minutes: int, seed: int) -> str:
        out = trained(here, folder / f"td-{minutes}-{seed}", "td", minutes=minutes, seed=seed)
        return f"{out}:nodes=4000"

    classic = "search:nodes=4000,evaluation=classic"
    for seed in SEEDS:
        print(amazons.match(agent(2, seed), classic, games=GAMES, seed=seed), flush=True)
    print(amazons.match(agent(20, 0), agent(2, 0), games=GAMES, seed=0), flush=True)


def _race(
    folder: Path, here: Build, name: str, budget: dict[str, int], own: dict[str, Any]
) -> None:
    search = {"ppo": "simulations=0", "alphazero": "simulations=16", "td": "nodes=1000"}[name]
    with Build(built(RELEASE)) as release:
        for seed in SEEDS:
            label, options = f"{name}-{next(iter(budget))}-{seed}", budget | {"seed": seed}
            new = trained(here, folder / label, name, **options, **own)
            old = trained(release, folder / f"{label}-{RELEASE}", name, **options)
            sides = f"{new}:{search}", f"{old}:{search}"
            found = amazons.match(*sides, games=GAMES, setup=amazons.Run.open(new).start, seed=seed)
            score = f"{found.wins}-{found.losses}, Elo {found.elo:+.0f}"
            print(f"{label}: {score}, {speed(new) / speed(old):.2f} times the speed", flush=True)


def races(folder: Path, here: Build) -> None:
    _race(folder, here, "alphazero", {"minutes": 6}, {})
    _race(folder, here, "ppo", {"minutes": 2}, {})


def steps(folder: Path, here: Build) -> None:
    for name, count in ("ppo", 800_000), ("alphazero", 100_000), ("td", 600_000):
        _race(folder, here, name, {"steps": count}, RELEASED[name])


def sharing(folder: Path, here: Build) -> None:
    def run(build: Build, name: str) -> float:
        return speed(trained(build, folder / f"sharing-{name}", "ppo", minutes=0.3))

    with Build(ROOT / "python") as other, Build(built(RELEASE)) as release:
        for build, name in (here, "a"), (other, "b"), (release, "c"):
            run(build, f"warm-{name}")
        for n in range(3):
            alone, released = run(here, f"{n}"), run(release, f"{n}-{RELEASE}")
            with ThreadPoolExecutor(2) as pool:
                both = sum(pool.map(run, (here, other), (f"{n}-a", f"{n}-b")))
            print(f"{alone:,.0f} alone, {both:,.0f} for two, {released:,.0f} alone in {RELEASE}")


def main() -> None:
    parts = {part.__name__: part for part in (plot, longer, td, races, steps, sharing)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--out", type=Path, help="keep the runs, and use those that are there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Build(ROOT / "python") as here:
        for name in args.parts or parts:
            parts[name](args.out or Path(scratch), here)


if __name__ == "__main__":
    main()
