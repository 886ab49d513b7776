"""One game between two sides."""

from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from .referee import Referee, Side


def play(
    white: Side,
    black: Side,
    setup: Board | str = "standard",
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    clock: Clock | None = None,
    seed: int | None = None,
) -> Game:
    """Play one game.

    An illegal move loses, and ``game.headers["fault"]`` says what it was. An exception in an
    agent is passed on.

    Args:
        white, black: An agent, a function of the board, or a spec string such as ``"random"``. With
            teams, one of those for both seats or a pair.
        setup, misere, teams, first: As for `Board`.
        clock: Makes the game Blitz.
        seed: Decides the play of every agent that has ``for_game``.
    """
    start = Board(setup, misere=misere, teams=teams, first=first)
    with Referee(white, black, start, clock, seed) as referee:
        while not referee.is_over:
            referee.take_turn()
        return referee.game()
