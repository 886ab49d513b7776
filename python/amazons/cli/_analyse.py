"""Ask the engine about a position, or about each move of the games in a file."""

import argparse
import shutil
import sys
from typing import Any

from .._analysis.engine import analysing, solve
from .._analysis.evaluators import as_weights
from .._analysis.review import Review, review
from .._records.files import format_for, write
from .._support import terminal
from .._support.files import back_up, writable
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
    parser.add_argument(
        "--seconds", type=float, help="for each search (default: 1, in a game 60,000 nodes)"
    )
    parser.add_argument("--lines", type=int, default=3, help="moves to show (default: 3)")
    parser.add_argument(
        "--solve", action="store_true", help="prove who wins; with no limit, until it is done"
    )
    parser.add_argument("--threads", type=int, help="(default: 1, in a game one for each core)")
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="write the games with their reviews; an old one is kept as FILE.bak",
    )
    parser.add_argument(
        "--evaluation", help="classic, or a saved one (default: the best that ships)"
    )


def run(args: argparse.Namespace) -> None:
    limits = {"nodes": args.nodes, "seconds": args.seconds}
    limits["evaluation"] = as_weights(args.evaluation)
    if args.out:
        if args.solve or not args.file:
            raise ValueError("--out is for the games of a FILE, without --solve")
        format_for(args.out)
        writable(args.out)
    if not args.file:
        return _position(Game(_options.start(args), args.moves).board(), args, limits)
    if args.moves:
        raise ValueError("--moves goes with --setup, not with a file")
    games, reviewed = list(_options.games(args.file, args)), False
    try:
        for number, game in enumerate(games):
            players = " against ".join(
                game.headers.get(side, side.title()) for side in ("white", "black")
            )
            print("\n" * (number > 0) + f"Game {number + 1}: {players!r}. {game._result()}.\n")
            if args.solve or not game.moves:
                _position(game.board(), args, limits)
            else:
                found = review(game, threads=args.threads, **limits)
                games[number], reviewed = found.game, True
                _game(found)
        reviewed = bool(games)
    finally:
        # A run that is stopped keeps the reviews that it has, with the other games as they were.
        if args.out and reviewed:
            back_up(args.out)
            write(games, args.out)
    return None


def _proof(board: Board, nodes: int | None, seconds: float | None, threads: int) -> None:
    nodes = sys.maxsize if nodes is None else nodes
    found = solve(board, nodes=nodes, seconds=seconds, threads=threads)
    if found.winner is None:
        print("\nNot proven within the limit.")
    else:
        move = f" by {found.move}" if found.move and found.winner == board.turn else ""
        print(f"\n{found.winner.name.title()} wins{move}.")


def _position(board: Board, args: argparse.Namespace, limits: dict[str, Any]) -> None:
    print(board, board.territory(), sep="\n\n", flush=True)
    threads = 1 if args.threads is None else args.threads
    if args.solve:
        _proof(board, args.nodes, args.seconds, threads)
    elif not board.is_over:
        _lines(board, args.lines, limits | {"threads": threads})


def _lines(board: Board, lines: int, limits: dict[str, Any]) -> None:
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


def _game(found: Review) -> None:
    def played(row: dict[str, Any]) -> str:
        return f"{row['turn']:3}. {row['mover']:5} {row['move']!s:11}"

    print("The score after each move; + is good for White.")
    for row in found.rows:
        length = round(_HALF_BAR * row["score"])
        bar = f"{'#' * -length:>{_HALF_BAR}}|{'#' * length:{_HALF_BAR}}"
        print(f"{played(row)} {row['score']:+.2f} {bar} {row['mark']}".rstrip())
    worst = sorted((row for row in found.rows if row["loss"]), key=lambda row: -row["loss"])
    print("\nThe worst moves:" if worst else "\nNo move lost anything.")
    for row in worst[:_WORST_SHOWN]:
        print(f"{played(row)} lost {row['loss']:.2f}; the engine plays {row['best']}")
