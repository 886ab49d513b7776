"""Show the territory of a position, and the engine's best lines."""

import argparse

from .._analysis import analyse
from . import _options


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_start(parser)
    parser.add_argument("--moves", nargs="+", default=[], metavar="MOVE", help="play these first")
    parser.add_argument("--nodes", type=int, help="positions to evaluate")
    parser.add_argument("--seconds", type=float, help="time to think (default: 1)")
    parser.add_argument("--lines", type=int, default=3, help="moves to show (default: 3)")
    parser.add_argument("--threads", type=int, default=1, help="(default: 1)")


def run(args: argparse.Namespace) -> None:
    board = _options.start(args)
    for move in args.moves:
        board.push(move)
    limits = {"nodes": args.nodes, "seconds": args.seconds, "threads": args.threads}
    print(board, board.territory(), analyse(board, lines=args.lines, **limits), sep="\n\n")
