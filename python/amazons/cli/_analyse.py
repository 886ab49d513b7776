"""Ask the engine about a position, or about each move of the games in a file."""

import argparse
import contextlib
import hashlib
import shutil
import sys
import time
from typing import Any

from .. import _core
from .._analysis.engine import analysing, solve
from .._analysis.review import REVIEWED, Review, merged, review
from .._pictures.scores import signed
from .._records.output import Output
from .._support import terminal
from .._values.board import Board
from .._values.game import Game
from ..agents._protocol import fingerprint
from ..agents._resolve import model_named
from . import _options

_WORST_SHOWN = 3
_HALF_BAR = 10
# Writing the file anew gets at most one part of the time in so many.
_WORK_FOR_A_WRITE = 20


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
    parser.add_argument("--proof", metavar="FOLDER", help="keeps each part of what --solve proves")
    parser.add_argument("--ray", metavar="ADDRESS", help="share that proof out on a Ray cluster")
    parser.add_argument(
        "--threads",
        type=int,
        help="(default: one for each core, but 1 for a position with --nodes, so that it repeats)",
    )
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="gets the games, and each review as it ends; an old one is kept as FILE.bak",
    )
    parser.add_argument(
        "--resume", action="store_true", help="go on with the reviews in --out, or with --proof"
    )
    parser.add_argument(
        "--evaluation",
        help="classic, a saved one, or a network's spec string (default: the best that ships)",
    )


def run(args: argparse.Namespace) -> None:
    limits = {"nodes": args.nodes, "seconds": args.seconds}
    limits["evaluation"] = model_named(args.evaluation)
    if args.out and (args.solve or not args.file):
        raise ValueError("--out is for the games of a FILE, without --solve")
    if args.resume and not (args.out or args.proof):
        raise ValueError("--resume needs --out, the file of the reviews, or --proof")
    if args.proof and not args.solve:
        raise ValueError("--proof goes with --solve")
    if args.ray and not args.proof:
        raise ValueError("--ray needs --proof, the folder of the proof")
    if not args.file:
        return _position(Game(_options.start(args), args.moves).board(), args, limits)
    if args.moves:
        raise ValueError("--moves goes with --setup, not with a file")
    with contextlib.ExitStack() as stack:
        output = args.out and stack.enter_context(Output.open(args.out, keep=not args.resume))
        games = _options.games(args.file, args)
        if args.proof and len(games) > 1:
            raise ValueError(f"--proof is for one position, and {args.file} has {len(games)}")
        reviews = _Reviews(output or None, games, limits, args.resume)
        stack.callback(reviews.save)
        for index, game in enumerate(games):
            players = " against ".join(
                game.headers.get(side, side.title()) for side in ("white", "black")
            )
            print("\n" * (index > 0) + f"Game {index + 1}: {players!r}. {game._result()}.\n")
            if args.solve or not game.moves:
                _position(game.board(), args, limits)
            elif args.resume and reviews.has(index):
                print(f"{args.out} has its review.")
            else:
                found = review(game, threads=args.threads, **limits)
                reviews.add(index, found.game)
                _game(found)
        reviews.unsaved |= bool(games) and not reviews.saved
    return None


class _Reviews:
    """The file always has all the games, reviewed or not, so it can be the one that is read."""

    def __init__(
        self, output: Output | None, games: list[Game], limits: dict[str, Any], resume: bool
    ) -> None:
        self._output, self._games, self._due = output, games, 0.0
        self._terms = (
            limits["nodes"],
            limits["seconds"],
            fingerprint(limits["evaluation"].contents()),
        )
        self.saved = self.unsaved = False
        if output and resume:
            earlier = output.read()
            if earlier != games[: len(earlier)]:
                raise ValueError(f"{output.path} holds other games, so it cannot be resumed")
            games[: len(earlier)] = map(merged, earlier, games)

    def _stamp(self, game: Game) -> list[str]:
        return ["1", hashlib.sha256(repr((self._terms, game.moves)).encode()).hexdigest()[:12]]

    def has(self, index: int) -> bool:
        game = self._games[index]
        return game._properties.get(0, {}).get(REVIEWED) == self._stamp(game)

    def add(self, index: int, game: Game) -> None:
        self._games[index] = game._with_properties({0: {REVIEWED: self._stamp(game)}})
        self.unsaved = True
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._output and self.unsaved:
            began = time.process_time()
            self._output.replace(self._games)
            self._due = time.monotonic() + _WORK_FOR_A_WRITE * (time.process_time() - began)
            self.saved, self.unsaved = True, False


def _proof(board: Board, args: argparse.Namespace, threads: int) -> None:
    nodes = sys.maxsize if args.nodes is None else args.nodes
    options = {"nodes": nodes, "seconds": args.seconds, "out": args.proof, "resume": args.resume}
    if args.ray:
        from ..integrations import ray

        found = ray.solve(board, address=args.ray, **options)
    else:
        found = solve(board, threads=threads, **options)
    if found.winner is None:
        print("\nNot proven within the limit." + " Go on with --resume." * bool(args.proof))
    else:
        move = f" by {found.move}" if found.move and found.winner == board.turn else ""
        print(f"\n{found.winner.name.title()} wins{move}.")


def _position(board: Board, args: argparse.Namespace, limits: dict[str, Any]) -> None:
    print(board, board.territory(), sep="\n\n", flush=True)
    usual = _core.CORES if args.nodes is None else 1
    threads = usual if args.threads is None else args.threads
    if args.solve:
        _proof(board, args, threads)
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
        print(f"{played(row)} {signed(row['score'])} {bar} {row['mark']}".rstrip())
    worst = sorted((row for row in found.rows if row["loss"]), key=lambda row: -row["loss"])
    print("\nThe worst moves:" if worst else "\nNo move lost anything.")
    for row in worst[:_WORST_SHOWN]:
        print(f"{played(row)} lost {row['loss']:.2f}; the engine plays {row['best']}")
