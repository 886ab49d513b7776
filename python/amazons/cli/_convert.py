"""Read games in any notation, and write them as SGF, plain text or JSON Lines."""

import argparse

from .._records.files import format_for, write
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="IN", help="a file, or - for standard input")
    parser.add_argument("out", metavar="OUT", help="ending in .sgf, .txt or .jsonl; it is replaced")
    _options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    format_for(args.out)
    games = [game for path in args.inputs for game in _options.games(path, args)]
    write(games, args.out)
    print(f"Wrote {len(games):,} game{'s' * (len(games) != 1)} to {args.out}")
