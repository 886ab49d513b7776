"""The steps of the workflows, each in a new environment, so that they can be run anywhere.

wheel         Build the wheel into dist/, check its tag, and test it without any extra.
sdist         Build the source distribution into dist/.
tour SOURCE   Install a wheel, an sdist or a git+URL away from the checkout. Train, rate and export.
oldest WHEEL  Test a wheel with the oldest declared version of each dependency and extra.
test          Run all the tests, where there is no make.
"""

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from importlib.metadata import PathDistribution
from pathlib import Path
from zipfile import Path as InZip

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
EXTRAS = "train,notebook,onnx,ray,pettingzoo,sb3,torchrl,tensorboard"
PYTEST = "pytest", "pytest-timeout", "pytest-xdist"
# Zig links against glibc 2.17, whatever this machine has.
MANYLINUX = "manylinux_2_17"
WITHOUT_EXTRAS = "engine matches opponents play reading writing"
WITH_OLDEST = "env pettingzoo positions ppo ray sb3 sizes_and_data study td torchrl"
OLDEST_EXPORTER = "torch==2.9.0"
TOUR = """
import amazons
network = amazons.train.ppo("6x6", steps=20_000, rate_games=20, out="run")
amazons.train.export(network, "mine.onnx")
print(amazons.strength("mine.onnx", games=40, setup="6x6", seed=0))
"""


class Environment:
    def __init__(self, folder: Path) -> None:
        venv.create(folder / "venv", with_pip=True)
        self.folder, self._bin = folder, folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.python("-m", "pip", "install", "--quiet", "uv")

    def python(self, *words: str | Path, cwd: Path = ROOT) -> None:
        path = f"{self._bin}{os.pathsep}{os.environ['PATH']}"
        # The tests read their samples with the default encoding.
        env = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
        subprocess.run([self._bin / "python", *words], check=True, cwd=cwd, env=env)

    def install(self, *words: str | Path) -> None:
        self.python("-m", "uv", "pip", "install", "--quiet", "--python", self._bin.parent, *words)

    def test(self, names: str, *options: str) -> None:
        files = [f"tests/test_{name}.py" for name in names.split()]
        self.python(
            "-m", "pytest", "-q", "--numprocesses=auto", "--dist=loadfile", *files, *options
        )


@contextlib.contextmanager
def environment(*packages: str | Path) -> Iterator[Environment]:
    with tempfile.TemporaryDirectory() as folder:
        (made := Environment(Path(folder))).install(*packages)
        yield made


def wheel() -> None:
    is_linux = sys.platform == "linux"
    with environment(*(["maturin[zig]", "auditwheel"] if is_linux else ["maturin"])) as env:
        options = ["--zig", "--compatibility", MANYLINUX] if is_linux else []
        env.python("-m", "maturin", "build", "--release", "--locked", "--out", DIST, *options)
        built = max(DIST.glob("*.whl"), key=os.path.getmtime)
        if is_linux:
            # It refuses a wheel that needs anything newer.
            tag = f"{MANYLINUX}_{os.uname().machine}"
            env.install("patchelf")
            env.python("-m", "auditwheel", "repair", "--plat", tag, "-w", env.folder, built)
    with environment(built, *PYTEST) as env:
        env.test(WITHOUT_EXTRAS)


def sdist() -> None:
    with environment("maturin") as env:
        env.python("-m", "maturin", "sdist", "--out", DIST)


def tour(source: str) -> None:
    source = source if "://" in source else Path(source).resolve().as_uri()
    with environment(f"amazons[train,onnx] @ {source}") as env:
        env.python("-c", TOUR, cwd=env.folder)


def oldest(source: str) -> None:
    about = next(path for path in InZip(source).iterdir() if path.name.endswith(".dist-info"))
    declared = PathDistribution(about).requires or []  # type: ignore[arg-type]
    pins = {re.sub(">=", "==", text.partition(";")[0]).strip() for text in declared}
    with environment(Path(source).resolve(), *PYTEST, *pins) as env:
        # Old libraries warn of each other.
        env.test(WITH_OLDEST, "-W", "default")
        env.install(OLDEST_EXPORTER)
        env.test("export", "-W", "default")


def test() -> None:
    subprocess.run(["cargo", "test", "--locked", "--lib"], check=True, cwd=ROOT)
    with environment(f".[{EXTRAS}]", "--group", "dev") as env:
        env.test("")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (wheel, sdist, tour, oldest, test)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("source", nargs="*")
    args = parser.parse_args()
    steps[args.step](*args.source)
