"""Rate an agent on the ladder, where greedy is 0."""

import argparse

from .._games.strength import strength
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="such as runs/a/model.safetensors")
    parser.add_argument("--games", type=int, default=200, help="(default: 200)")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    _options.add_start(parser)


def run(args: argparse.Namespace) -> None:
    print(result := strength(args.agent, args.games, seed=args.seed, setup=_options.start(args)))
    if result.interrupted:
        raise KeyboardInterrupt
