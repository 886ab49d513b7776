"""Train an agent by self-play."""

import argparse
import time
from pathlib import Path

from .. import train
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_start(parser, default="6x6")
    parser.add_argument("--minutes", type=float, help="stop after this long (default: 2)")
    parser.add_argument(
        "--steps", type=int, help="stop after this many; such a run repeats exactly"
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    parser.add_argument("--device", default="cpu", help="a PyTorch device (default: cpu)")
    parser.add_argument("--out", type=Path, help="the run's folder (default: a new one in runs/)")


def run(args: argparse.Namespace) -> None:
    train.ppo(
        _options.start(args),
        minutes=args.minutes,
        steps=args.steps,
        seed=args.seed,
        device=args.device,
        out=args.out or Path("runs", time.strftime("%Y%m%d-%H%M%S")),
    )
