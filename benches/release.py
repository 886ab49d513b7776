"""Time the rows of `amazons bench` on an earlier commit and on the checkout, in turns.

Other benchmarks can use `built` and `Build` to run their own functions on that commit.
"""

import argparse
import functools
import importlib
import importlib.util
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

from tqdm import trange

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "f7474f9"


def built(commit: str) -> Path:
    """The folder that holds a commit's package. The first call builds it."""
    git = ["git", "-C", str(ROOT)]
    found = subprocess.run(
        [*git, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"], capture_output=True
    )
    if found.returncode:
        raise ValueError(f"this repository has no commit {commit!r}")
    folder = ROOT / "target" / "releases" / found.stdout.decode().strip()
    if not folder.exists():
        print(f"Building {commit} into {folder}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            source, package = Path(scratch, "source.tar"), Path(scratch, "package")
            subprocess.run([*git, "archive", "--output", source, folder.name], check=True)
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
            subprocess.run([*pip, "--target", package, source], check=True)
            package.rename(folder)
    return folder


class Build(ProcessPoolExecutor):
    """One long-lived process, in which `import amazons` gives the package in `folder`."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "amazons" / "__init__.py").exists():
            raise ValueError(f"{folder} does not hold the package amazons")
        super().__init__(1, multiprocessing.get_context("spawn"))
        # The process starts at the first call, and takes this path before it imports anything.
        with mock.patch.object(sys, "path", [str(folder.resolve()), *sys.path]):
            self.call(_check_profile)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run a module-level function there. Pass plain values, such as a FEN for a board."""
        return self.submit(function, *arguments).result()


def _check_profile() -> None:
    from amazons import _core

    if _core.PROFILE != "release":
        raise ValueError(f"{_core.__file__} is a debug build, whose speed means nothing")


@functools.cache
def _rows() -> dict[str, Callable[[], Any]]:
    """This build's own rows. For those that it lacks, the checkout's, which may or may not run."""
    path = ROOT / "python" / "amazons" / "cli" / "_benchmark" / "__init__.py"
    spec = importlib.util.spec_from_file_location("checkout", path)
    sys.modules["checkout"] = importlib.util.module_from_spec(spec)
    home = (
        "amazons._bench" if importlib.util.find_spec("amazons._bench") else "amazons.cli._benchmark"
    )
    newest, own = (importlib.import_module(f"{name}.rows") for name in ("checkout", home))
    return (
        newest.rows() | newest.pipeline_rows() | own.rows() | {"perft(2)": newest.workloads.perft}
    )


def _names() -> list[str]:
    return list(_rows())


@functools.cache
def _workload(name: str) -> Any:
    workload = _rows()[name]()
    workload()
    return workload


def _prepare(name: str) -> None:
    _workload(name)


def _rate(name: str, seconds: float) -> float:
    return importlib.import_module("checkout.timing").rate(_workload(name), seconds)


def compare(earlier: Build, checkout: Build, names: list[str], rounds: int, seconds: float) -> None:
    rates: dict[str, dict[Build, list[float]]] = {}
    for name in names:
        checkout.call(_prepare, name)
        try:
            earlier.call(_prepare, name)
        except (AttributeError, TypeError, ValueError) as error:
            print(f"The earlier build cannot run {name.strip()!r}: {error}")
        else:
            rates[name] = {earlier: [], checkout: []}
    for number in trange(rounds, desc="measuring", unit="round", leave=False, disable=None):
        for name, samples in rates.items():
            # Each goes first in every other round, in case the order matters.
            for build in (checkout, earlier) if number % 2 else (earlier, checkout):
                samples[build].append(build.call(_rate, name, seconds / rounds))

    print(f"{'steps/s':40}{'earlier':>15}{'checkout':>15}{'ratio':>7}  range")
    for name, samples in rates.items():
        ratios = [new / old for old, new in zip(samples[earlier], samples[checkout], strict=True)]
        medians = "".join(f"{statistics.median(found):15,.0f}" for found in samples.values())
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{name:40}{medians}{statistics.median(ratios):7.2f}  {spread}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--commit", default=RELEASE, help="(default: %(default)s)")
    source.add_argument("--build", type=Path, metavar="FOLDER", help="holds a built amazons")
    parser.add_argument("--rows", nargs="+", metavar="TEXT", help="those whose names have a TEXT")
    parser.add_argument("--rounds", type=int, default=10, help="(default: %(default)s)")
    parser.add_argument(
        "--seconds", type=float, default=2.0, help="for each row and build (default: %(default)s)"
    )
    args = parser.parse_args()
    if not (args.rounds > 0 and args.seconds > 0):
        parser.error("--rounds and --seconds must be positive")
    try:
        with Build(args.build or built(args.commit)) as earlier, Build(ROOT / "python") as checkout:
            names, texts = checkout.call(_names), args.rows or [""]
            if unknown := [text for text in texts if not any(text in name for name in names)]:
                raise ValueError("\n".join([f"no row has {unknown[0]!r} in its name:", *names]))
            chosen = [name for name in names if any(text in name for text in texts)]
            compare(earlier, checkout, chosen, args.rounds, args.seconds)
    except (ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
