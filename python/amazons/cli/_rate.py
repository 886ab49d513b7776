"""Rate the players that are named in some files of games."""

import argparse

from .._games.rate import rate
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="FILE", help="or - for standard input")
    parser.add_argument("--anchor", help="the player at 0 (default: the first that is named)")
    _options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    print(rate([game for path in args.inputs for game in _options.games(path, args)], args.anchor))
