"""Train an agent by self-play: with PPO on 6x6, unless the flags say otherwise."""

import argparse
import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from .. import train
from .._values.board import Board
from ..train._folder import read_settings
from . import _options

_ALGORITHMS = "ppo", "alphazero", "td"
_SHARE: dict[str, Any] = {"type": float, "metavar": "SHARE"}
_COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
# Flags that only some trainers have, by the trainers' names.
_SPECIAL: dict[str, dict[str, dict[str, Any]]] = {
    "alphazero or td": {
        "resume": {"action": "store_true", "default": None, "help": "go on with the run in --out"},
        "ray": {"metavar": "ADDRESS", "help": "play the games on this Ray cluster"},
    },
    "alphazero": {
        "simulations": {**_COUNT, "help": "for each search (default: 16)"},
        "imitation": {**_SHARE, "help": "imitate the engine for this part of the run"},
    },
    "td": {
        "evaluation": {"help": "start from classic or a saved one (default: random weights)"},
        "hidden": {**_COUNT, "nargs": "+", "help": "the units of each layer (default: 32)"},
        "learning-rate": {"type": float, "metavar": "RATE", "help": "at the start (default: 0.01)"},
        "batch-size": {**_COUNT, "help": "samples in each update (default: 512)"},
        "nodes": {**_COUNT, "help": "for each turn's search (default: 150)"},
        "lam": {**_SHARE, "help": "of a target that comes from later turns (default: 0.7)"},
        "exploration": {**_SHARE, "help": "of a winning side's turns are random (default: 0.2)"},
        "opening-turns": {**_COUNT, "help": "the most random turns at the start (default: 4)"},
        "other-boards": {**_SHARE, "help": "of games on random rectangles (default: 0)"},
        "games": {**_COUNT, "help": "in each generation (default: 64)"},
        "window": {**_COUNT, "help": "generations from which samples are drawn (default: 8)"},
        "reuse": {"type": float, "metavar": "N", "help": "draws of each sample (default: 4)"},
    },
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--algorithm",
        choices=_ALGORITHMS,
        help="td learns fastest, and its default board is standard (default: ppo)",
    )
    _options.add_start(parser, default=None)
    parser.add_argument(
        "--minutes", type=float, help="stop after this long (default: 2; alphazero 20)"
    )
    parser.add_argument(
        "--steps", type=int, help="stop after this many; such a run repeats exactly"
    )
    parser.add_argument("--seed", type=int, help="(default: 0)")
    parser.add_argument("--device", default="cpu", help="a PyTorch device (default: cpu)")
    parser.add_argument("--out", type=Path, help="the run's folder (default: a new one in runs/)")
    for title, flags in _SPECIAL.items():
        group = parser.add_argument_group(title)
        for flag, details in flags.items():
            group.add_argument(f"--{flag}", **details)


def run(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise ValueError("--resume needs --out, the folder of the run")
    args.out = args.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    given = {name: value for name, value in vars(args).items() if value is not None}
    usual = read_settings(args.out).get("algorithm", "alphazero") if args.resume else "ppo"
    algorithm, _ = given.pop("algorithm", usual), given.pop("command")
    for title, flags in _SPECIAL.items():
        for flag in flags:
            if flag.replace("-", "_") in given and algorithm not in title.split():
                raise ValueError(f"--{flag} goes with --algorithm {title}")
    getattr(train, algorithm)(**given)
    if algorithm == "td":
        _say_how_to_play(args.out)


def _say_how_to_play(out: Path) -> None:
    settings = read_settings(out)
    start = Board(settings["start"])
    # Under `make run` the command is not on the PATH.
    program = "amazons" if shutil.which("amazons") else f"{shlex.quote(sys.executable)} -m amazons"
    flags = ["--black", str(out / "model.safetensors"), *["--misere"] * settings["misere"]]
    flags += ["--setup", start.fen()] * (start != Board())
    print(f"To play against it: {program} play {shlex.join(flags)}")
