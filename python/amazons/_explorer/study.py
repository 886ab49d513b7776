"""A game, a side line off it, and a place in them."""

from __future__ import annotations

import dataclasses

from .._core import Move
from .._values.board import Board
from .._values.game import Game


@dataclasses.dataclass(frozen=True)
class Study:
    """Each change gives a new study, so one that fails changes nothing.

    Attributes:
        main: The game.
        turn: The number of turns played in the position on show.
        side: Another game from the same start, which is on show while it exists.
        chosen: The squares of a half-made turn.
        earlier: What was there before the position was edited.
    """

    main: Game
    turn: int
    side: Game | None = None
    chosen: tuple[str, ...] = ()
    earlier: Study | None = None

    @staticmethod
    def of(subject: Board | Game) -> Study:
        """At the end of a game, or of the moves that led to a board."""
        if isinstance(subject, Board):
            game = Game(Board._of(subject._history.prefix(0)), subject.moves)
        else:
            game = Game._of(subject._whole())
        return Study(game, len(game.moves))

    @property
    def game(self) -> Game:
        return self.side or self.main

    @property
    def board(self) -> Board:
        return self.game.board(self.turn)

    @property
    def at_end(self) -> bool:
        return self.turn == len(self.game.moves)

    @property
    def at_result(self) -> bool:
        """Whether the game ended in the position on show."""
        return self.at_end and self.game.winner is not None

    @property
    def fork(self) -> int:
        """The number of turns that the line on show shares with the game."""
        pairs = list(zip(self.game.moves, self.main.moves, strict=False))
        return next((turn for turn, (a, b) in enumerate(pairs) if a != b), len(pairs))

    @property
    def can_undo(self) -> bool:
        return bool(self.chosen or (self.at_end and (self.turn or self.earlier)))

    def at(self, turn: int) -> Study:
        return dataclasses.replace(self, turn=min(max(turn, 0), len(self.game.moves)), chosen=())

    def clicked(self, square: str) -> Study:
        """Choose the next square of a turn, or raise `IllegalMoveError` with the reason."""
        history, chosen = self.board._history, (*self.chosen, square)
        if self.chosen[-1:] == (square,):
            return self.undone()
        if len(chosen) == 2 and square in history.choices([]):
            chosen = (square,)
        history.choices(chosen)
        if len(chosen) == 3:
            return self.played(Move(*chosen))
        return dataclasses.replace(self, chosen=chosen)

    def played(self, move: Move) -> Study:
        """Follow a line that has this move next, or else make one."""
        moves = (*self.board.moves, move)
        if self.game.moves[: len(moves)] == moves:
            return self.at(len(moves))
        if self.main.moves[: len(moves)] == moves:
            return self.returned().at(len(moves))
        study = self.opened()
        return study.showing(_with_moves(study.game, moves))

    def opened(self) -> Study:
        """With the position on show at the end of an unfinished line: a side line, if need be."""
        if self.at_end and not self.at_result:
            return self
        return dataclasses.replace(self, side=Game(self.main.start, self.board.moves))

    def showing(self, game: Game) -> Study:
        """At the end of `game`, which replaces the line on show."""
        main, side = (self.main, game) if self.side else (game, None)
        return Study(main, len(game.moves), side, earlier=self.earlier)

    def returned(self) -> Study:
        """Where the side line left the game."""
        return Study(self.main, self.fork, earlier=self.earlier)

    def edited(self, board: Board) -> Study:
        return dataclasses.replace(Study.of(board), earlier=self.at(self.turn))

    def undone(self) -> Study:
        """Without the last square chosen, or else the last move, or else the last edit."""
        if self.chosen:
            return dataclasses.replace(self, chosen=self.chosen[:-1])
        if not self.can_undo:
            return self
        if self.turn == 0:
            return self.earlier or self
        study = self.showing(_with_moves(self.game, self.game.moves[:-1]))
        return study.returned() if study.side and study.turn == study.fork else study


def _with_moves(game: Game, moves: tuple[Move, ...]) -> Game:
    """A game one move longer or shorter, without what was said of its end."""
    headers = {name: text for name, text in game.headers.items() if name != "fault"}
    times = (*game.times, None)[: len(moves)] if game.times else ()
    return Game(game.start, moves, headers=headers, times=times)
