"""Read games in any notation, and write them as SGF, plain text, JSON Lines or a web page."""

import argparse

from .._records.output import Output
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="IN", help="a file, or - for standard input")
    parser.add_argument(
        "out",
        metavar="OUT",
        help="ending in .sgf, .txt, .jsonl or .html; an old one is kept as OUT.bak",
    )
    _options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    with Output.open(args.out, keep=True) as output:
        games = [game for path in args.inputs for game in _options.games(path, args)]
        if not games:
            raise ValueError(f"no game was read, so {args.out} is left as it was")
        output.replace(games)
    print(f"Wrote {len(games):,} game{'s' * (len(games) != 1)} to {args.out}")
