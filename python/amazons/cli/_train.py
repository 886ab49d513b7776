"""Train an agent by self-play, on 6x6 unless --setup says otherwise."""

import argparse
import time
from pathlib import Path
from typing import Any

from .. import train
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--algorithm", choices=["ppo", "alphazero"], help="(default: ppo)")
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
    group = parser.add_argument_group("alphazero")
    group.add_argument("--simulations", type=int, help="for each search (default: 16)")
    group.add_argument(
        "--imitation",
        type=float,
        metavar="SHARE",
        help="imitate the engine for this part of the run",
    )
    group.add_argument(
        "--resume", action="store_true", default=None, help="go on with the run in --out"
    )
    group.add_argument("--ray", metavar="ADDRESS", help="play the games on this Ray cluster")


def run(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise ValueError("--resume needs --out, the folder of the run")
    args.out = args.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))

    def given(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(args, name)) is not None}

    common = given("setup", "misere", "teams", "first", "minutes", "steps", "seed", "device", "out")
    special = given("simulations", "imitation", "resume", "ray")
    if (args.algorithm or ("alphazero" if args.resume else "ppo")) == "alphazero":
        train.alphazero(**common, **special)
    elif special:
        raise ValueError(f"--{next(iter(special))} goes with --algorithm alphazero")
    else:
        train.ppo(**common)
