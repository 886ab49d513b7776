"""Play a game in the terminal."""

import argparse
import shutil
import sys
import textwrap

from .._core import IllegalMoveError, Move, NotationError
from .._games.referee import Referee, Side, TakeBack
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ..agents._protocol import RESIGN, Resign
from . import _options

_HELP = "Type a move such as d1-d7/g7 (amazon, destination, arrow), or: moves, undo, resign, quit."
_INKS = {"Q": "1;33", "T": "1;33", "q": "1;36", "t": "1;36", "*": "31", ".": "2"}


class _Person:
    """The agent at the keyboard."""

    def __init__(self) -> None:
        # The turns at which a person has been asked to move, to which undo returns.
        self.asked: list[int] = []

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        print(f"\n{_picture(board)}{_times(clock)}")
        while True:
            text = input(f"{_mover(board)}> ").strip().lower()
            if text == "resign":
                return RESIGN
            if text in ("quit", "exit"):
                raise EOFError
            if text == "undo" and self.asked:
                raise TakeBack
            if text == "undo":
                print("You have no move to take back.")
            elif text == "moves":
                print(_summary(board))
            elif text in ("", "help", "?"):
                print(_HELP)
            else:
                try:
                    board.push(text)
                except (IllegalMoveError, NotationError) as error:
                    print(error)
                else:
                    self.asked.append(len(board.moves) - 1)
                    return board.pop()

    def __repr__(self) -> str:
        return "human"


def configure(parser: argparse.ArgumentParser) -> None:
    players = "human or a spec string; give two for a team's two seats"
    parser.add_argument("--white", nargs="+", default=["human"], help=f"{players} (default: human)")
    parser.add_argument("--black", nargs="+", default=["search"], help="likewise (default: search)")
    _options.add_start(parser)
    _options.add_clock(parser)
    parser.add_argument("--seed", type=int, help="decides the agents' play")


def run(args: argparse.Namespace) -> None:
    person = _Person()

    def side(texts: list[str]) -> Side:
        agents = [person if text == "human" else text for text in texts]
        return agents if len(agents) > 1 else agents[0]

    start, clock = _options.start(args), _options.clock(args)
    with Referee(side(args.white), side(args.black), start, clock, args.seed) as referee:
        if "human" in args.white + args.black:
            print(_HELP)
        try:
            while not referee.is_over:
                _turn(referee, person)
        except EOFError:
            print()
    board = _picture(referee.board).rpartition("\n")[0]
    print(f"\n{board}\n{referee.game()._result().capitalize()}.")


def _turn(referee: Referee, person: _Person) -> None:
    mover, played = _mover(referee.board), len(referee.board.moves)
    try:
        referee.take_turn()
    except TakeBack:
        for _ in range(played - person.asked.pop()):
            referee.take_back()
    if len(referee.board.moves) > played:
        print(f"{played + 1}. {mover} plays {referee.board.moves[-1]}")


def _mover(board: Board) -> str:
    return board.turn.name.title() + (f" {board.seat // 2 + 1}" if board.teams else "")


def _picture(board: Board) -> str:
    *ranks, files, caption = str(board).splitlines()
    if sys.stdout.isatty():
        inks = str.maketrans({mark: f"\x1b[{ink}m{mark}\x1b[0m" for mark, ink in _INKS.items()})
        ranks = [rank.translate(inks) for rank in ranks]
    key = "White 1 Q, White 2 T, Black 1 q, Black 2 t" if board.teams else "White Q, Black q"
    return "\n".join([*ranks, f"{files}    {key}, arrow *", caption])


def _times(clock: Clock | None) -> str:
    if clock is None:
        return ""
    left = {color: divmod(int(clock.remaining(color)), 60) for color in Color}
    return "".join(f"    {c.name.title()} {m}:{s:02}" for c, (m, s) in left.items())


def _summary(board: Board) -> str:
    """Where each amazon can go. The whole moves would fill several screens."""
    reach: dict[str, dict[str, None]] = {}
    for move in board.legal_moves:
        reach.setdefault(move.origin, {})[move.destination] = None
    lines = (f"{origin} can go to {' '.join(squares)}" for origin, squares in reach.items())
    width = shutil.get_terminal_size().columns
    return "\n".join(textwrap.fill(line, width, subsequent_indent="    ") for line in lines)
