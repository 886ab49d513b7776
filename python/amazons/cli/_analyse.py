"""Ask the engine about a position, or about each move of the games in a file."""

import argparse
import shutil
import sys
from typing import Any

from .._analysis.engine import analysing, review, solve
from .._analysis.evaluators import as_weights
from .._support import terminal
from .._values.board import Board
from .._values.game import Game
from . import _options

_WORST_SHOWN = 3
_HALF_BAR = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="games or positions, in any notation"
    )
    _options.add_reading(parser)
    parser.add_argument("--moves", nargs="+", default=[], metavar="MOVE", help="play these first")
    parser.add_argument("--nodes", type=int, help="positions to evaluate in each search")
    parser.add_argument("--seconds", type=float, help="for each search (default: 1, in a game 0.1)")
    parser.add_argument("--lines", type=int, default=3, help="moves to show (default: 3)")
    parser.add_argument(
        "--solve", action="store_true", help="prove who wins; with no limit, until it is done"
    )
    parser.add_argument("--threads", type=int, default=1, help="(default: 1)")
    parser.add_argument(
        "--evaluation", help="classic, or a saved one (default: the best that ships)"
    )


def run(args: argparse.Namespace) -> None:
    limits = {"nodes": args.nodes, "seconds": args.seconds, "threads": args.threads}
    limits["evaluation"] = as_weights(args.evaluation)
    if not args.file:
        board = Game(_options.start(args), args.moves).board()
        return _proof(board, args) if args.solve else _position(board, args.lines, limits)
    if args.moves:
        raise ValueError("--moves goes with --setup, not with a file")
    for number, game in enumerate(_options.games(args.file, args), 1):
        players = " against ".join(
            game.headers.get(side, side.title()) for side in ("white", "black")
        )
        print("\n" * (number > 1) + f"Game {number}: {players!r}. {game._result()}.\n")
        if args.solve:
            _proof(game.board(), args)
        elif game.moves:
            brief = {"seconds": 0.1} if args.nodes is None and args.seconds is None else {}
            _game(game, limits | brief)
        else:
            _position(game.start, args.lines, limits)
    return None


def _proof(board: Board, args: argparse.Namespace) -> None:
    print(board, board.territory(), sep="\n\n", end="\n\n", flush=True)
    nodes = sys.maxsize if args.nodes is None else args.nodes
    found = solve(board, nodes=nodes, seconds=args.seconds, threads=args.threads)
    if found.winner is None:
        print("Not proven within the limit.")
    else:
        move = f" by {found.move}" if found.move and found.winner == board.turn else ""
        print(f"{found.winner.name.title()} wins{move}.")


def _position(board: Board, lines: int, limits: dict[str, Any]) -> None:
    print(board, board.territory(), sep="\n\n")
    if board.is_over:
        return
    if limits["nodes"] is None and limits["seconds"] is None:
        limits = limits | {"seconds": 1}
    text, live = "", sys.stdout is not None and sys.stdout.isatty() and not terminal.quiet
    print()
    try:
        with analysing(board, lines=lines, **limits) as search:
            for analysis in search:
                rows, text = text.count("\n"), f"{analysis}\n"
                if live and len(analysis.lines) + 2 < shutil.get_terminal_size().lines:
                    # Back up over the last lines, and do not wrap the new ones.
                    print(
                        f"\x1b[{rows}F" * bool(rows),
                        f"\x1b[J\x1b[?7l{text}\x1b[?7h",
                        sep="",
                        end="",
                        flush=True,
                    )
                else:
                    live = False
    finally:
        print("" if live else text, end="")


def _game(game: Game, limits: dict[str, Any]) -> None:
    verdicts = list(terminal.bar(review(game, **limits), total=len(game.moves), leave=False))
    print("The score after each move; + is good for White.")
    for turn, verdict in enumerate(verdicts, 1):
        length = round(_HALF_BAR * verdict.score)
        bar = f"{'#' * -length:>{_HALF_BAR}}|{'#' * length}"
        print(f"{turn:3}. {verdict.mover:5} {verdict.move!s:11} {verdict.score:+.2f} {bar}")
    worst = sorted(enumerate(verdicts, 1), key=lambda pair: -pair[1].loss)[:_WORST_SHOWN]
    print("\nThe worst moves:" if worst[0][1].loss > 0 else "\nNo move lost anything.")
    for turn, verdict in worst:
        if verdict.loss > 0:
            played = f"{turn:3}. {verdict.mover:5} {verdict.move!s:11}"
            print(f"{played} lost {verdict.loss:.2f}; the engine plays {verdict.best}")
