"""Be an engine for other programs: play any agent over UCI or Botzone's protocol."""

import argparse
import io
import sys

from ..agents._resolve import as_agent
from . import _botzone, _uci


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", nargs="?", default="search", metavar="AGENT", help="(default: search)"
    )
    parser.add_argument(
        "--protocol", choices=["uci", "botzone"], default="uci", help="(default: uci)"
    )
    parser.add_argument("--one-shot", action="store_true", help="botzone: exit after one move")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")


def run(args: argparse.Namespace) -> None:
    agent = as_agent(args.agent)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    if args.protocol == "uci":
        _uci.Server(agent, args.seed).serve(sys.stdin or ())
    else:
        _botzone.serve(agent, args.seed, sys.stdin or (), args.one_shot)
