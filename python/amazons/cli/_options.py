"""Options that several subcommands share."""

import argparse
import re
import sys

from .._core import PRESETS
from .._records.files import FORMATS, read
from .._values.board import Board
from .._values.clock import Clock
from .._values.game import Game


def add_start(
    parser: argparse.ArgumentParser, default: str | None = "standard", many: bool = False
) -> None:
    parser.add_argument(
        "--setup",
        nargs="+" if many else None,
        default=default,
        help=f"{', '.join(PRESETS)}, or a FEN"
        + "; or several" * many
        + f" (default: {default})" * bool(default),
    )
    parser.add_argument(
        "--misere", action="store_true", default=None, help="the side that cannot move wins"
    )
    parser.add_argument("--teams", action="store_true", default=None, help="four seats play")
    parser.add_argument("--first", choices=["white", "black"], help="the side that starts")


def start(args: argparse.Namespace) -> Board:
    return Board(args.setup or "standard", misere=args.misere, teams=args.teams, first=args.first)


def add_clock(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clock", type=float, metavar="SECONDS", help="Blitz: each side's time")
    parser.add_argument(
        "--increment", type=float, default=0, metavar="SECONDS", help="added after each turn"
    )


def clock(args: argparse.Namespace) -> Clock | None:
    if args.clock is None and args.increment:
        raise ValueError("--increment needs --clock")
    return None if args.clock is None else Clock(args.clock, args.increment)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_start(parser, default=None)
    parser.add_argument("--format", choices=FORMATS, help="(default: found from the content)")
    parser.add_argument("--encoding", help="(default: found from the content)")
    parser.add_argument("--skip", action="store_true", help="report bad games and go on")


def games(path: str, args: argparse.Namespace) -> list[Game]:
    """The games of a file, or of standard input for ``-``."""
    return read(
        sys.stdin.buffer if path == "-" else path,
        format=args.format,
        encoding=args.encoding,
        setup=args.setup,
        misere=args.misere,
        teams=args.teams,
        first=args.first,
        on_error="skip" if args.skip else "raise",
    )


def in_flags(message: str) -> str:
    """A message that names Python's arguments, with the command line's in their place."""
    pattern = r'(?<=\s)(setup|format|encoding|first|misere|out|resume)=(?:True|"([\w-]+)"|(?=\s|$))'
    return re.sub(pattern, lambda found: f"--{found[1]} {found[2] or ''}".strip(), message)
