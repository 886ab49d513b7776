"""Options that several subcommands share."""

import argparse

from .._board import Board
from .._clock import Clock
from .._core import PRESETS


def add_start(parser: argparse.ArgumentParser, default: str = "standard") -> None:
    parser.add_argument(
        "--setup", default=default, help=f"{', '.join(PRESETS)}, or a FEN (default: {default})"
    )
    parser.add_argument(
        "--misere", action="store_true", default=None, help="the side that cannot move wins"
    )
    parser.add_argument("--teams", action="store_true", default=None, help="four seats play")
    parser.add_argument("--first", choices=["white", "black"], help="the side that starts")


def start(args: argparse.Namespace) -> Board:
    return Board(args.setup, misere=args.misere, teams=args.teams, first=args.first)


def add_clock(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clock", type=float, metavar="SECONDS", help="Blitz: each side's time")
    parser.add_argument(
        "--increment", type=float, default=0, metavar="SECONDS", help="added after each turn"
    )


def clock(args: argparse.Namespace) -> Clock | None:
    if args.clock is None and args.increment:
        raise ValueError("--increment needs --clock")
    return None if args.clock is None else Clock(args.clock, args.increment)
