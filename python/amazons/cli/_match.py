"""Play agents against each other: a match of two, or a round robin of more."""

import argparse
from typing import Any

from .._games.matches import match, tournament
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
    parser.add_argument("--out", help="a file that gets each game as it ends: .sgf, .txt or .jsonl")
    parser.add_argument(
        "--resume", action="store_true", help="play only the games that --out lacks"
    )
    parser.add_argument("--openings", metavar="FILE", help="positions or games, one for each pair")
    parser.add_argument(
        "--sprt",
        type=float,
        nargs=2,
        metavar=("ELO0", "ELO1"),
        help="stop once a sequential test decides",
    )
    _options.add_start(parser)
    _options.add_clock(parser)


def run(args: argparse.Namespace) -> None:
    names = ["games", "seed", "opening_turns", "workers", "out", "resume", "openings"]
    names += ["setup", "misere", "teams", "first"]
    options: dict[str, Any] = {name: vars(args)[name] for name in names}
    if args.sprt and len(args.agents) != 2:
        raise ValueError("--sprt needs exactly two agents")
    if args.sprt:
        matches = [match(*args.agents, sprt=args.sprt, clock=_options.clock(args), **options)]
        print(*matches)
    else:
        result = tournament(args.agents, clock=_options.clock(args), **options)
        print(*(matches := result.matches), *[f"\n{result}"] * (len(args.agents) > 2), sep="\n")
    if any(one.interrupted for one in matches):
        raise KeyboardInterrupt
