"""Play agents against each other: a match of two, or a round robin of more."""

import argparse

from .._games.matches import tournament
from .._records.files import format_for, write
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agents", nargs="+", metavar="AGENT", help="such as random, greedy or search:nodes=20000"
    )
    parser.add_argument("--games", type=int, default=100, help="for each pair (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    parser.add_argument(
        "--opening-turns", type=int, default=2, help="random turns at the start (default: 2)"
    )
    parser.add_argument("--workers", type=int, help="games at once (default: one for each core)")
    parser.add_argument("--out", help="a file for the games: .sgf, .txt or .jsonl")
    _options.add_start(parser)
    _options.add_clock(parser)


def run(args: argparse.Namespace) -> None:
    if args.out:
        format_for(args.out)
    result = tournament(
        args.agents,
        games=args.games,
        seed=args.seed,
        setup=_options.start(args),
        clock=_options.clock(args),
        opening_turns=args.opening_turns,
        workers=args.workers,
    )
    print(*result.matches, sep="\n")
    if len(args.agents) > 2:
        print(f"\n{result}")
    if args.out:
        write(result.games, args.out)
