"""Be an engine for other programs: play any agent over UCI or Botzone's protocol."""

import argparse

from ..agents._servers import PROTOCOLS, serve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", nargs="?", default="search", metavar="AGENT", help="(default: search)"
    )
    parser.add_argument("--protocol", choices=PROTOCOLS, default="uci", help="(default: uci)")
    parser.add_argument("--one-shot", action="store_true", help="botzone: exit after one move")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")


def run(args: argparse.Namespace) -> None:
    serve(args.agent, args.protocol, seed=args.seed, one_shot=args.one_shot)
