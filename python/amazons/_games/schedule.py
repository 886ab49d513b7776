"""Playing many games at once, each decided by the seed and its number alone."""

import contextlib
import dataclasses
import threading
from collections.abc import Iterator, Sequence

from tqdm import tqdm

from .. import _core
from .._support.stopping import Stopped, check_stop, obey
from .._values.board import Board
from .._values.clock import Clock
from .._values.game import Game
from ..agents import Agent, Random
from .referee import Referee


@dataclasses.dataclass(frozen=True)
class Conditions:
    start: Board
    clock: Clock | None
    opening_turns: int
    seed: int


@dataclasses.dataclass(frozen=True)
class Fixture:
    """Game `number` of a match. Games 2n and 2n + 1 share an opening, with colours swapped."""

    sides: tuple[Sequence[Agent], Sequence[Agent]]
    names: tuple[str, str]
    number: int

    @contextlib.contextmanager
    def begin(self, conditions: Conditions) -> Iterator[Referee]:
        """The game, with its opening played."""
        white, black = self.number % 2, 1 - self.number % 2
        sides = [side if len(side) > 1 else side[0] for side in self.sides]
        seed = _core.Stream(conditions.seed, 2 * self.number + 1).seed()
        with Referee(sides[white], sides[black], conditions.start, conditions.clock, seed) as game:
            game.headers.update(white=self.names[white], black=self.names[black])
            for move in _opening(conditions, self.number // 2):
                game.impose(move)
            yield game

    def play(self, conditions: Conditions) -> Game:
        with self.begin(conditions) as game:
            while not game.is_over:
                check_stop()
                game.take_turn()
            return game.game()


def _opening(conditions: Conditions, pair: int) -> Iterator[_core.Move]:
    """Random turns, short of any that would end the game."""
    board = conditions.start.copy()
    player = Random(seed=_core.Stream(conditions.seed, 4 * pair).seed())
    for _ in range(conditions.opening_turns):
        board.push(move := player.select(board))
        if board.is_over:
            return
        yield move


def default_workers(agents: Sequence[Agent]) -> int:
    """A game for each core, unless some agent's state would be shared between games."""
    if not all(hasattr(agent, "for_game") for agent in agents):
        return 1
    threads = max(getattr(agent, "threads", 1) for agent in agents)
    return max(1, _core.CORES // threads)


def play_all(
    fixtures: Sequence[Fixture], conditions: Conditions, workers: int, progress: bool
) -> list[Game | None]:
    """Each fixture's game, or ``None`` if Ctrl-C came first."""
    games: list[Game | None] = [None] * len(fixtures)
    waiting, lock, stop = iter(range(len(fixtures))), threading.Lock(), threading.Event()
    errors: list[BaseException] = []

    def play_on() -> None:
        while not stop.is_set():
            with lock:
                index = next(waiting, None)
            if index is None:
                return
            games[index] = fixtures[index].play(conditions)
            with lock:
                bar.update()

    def help_out(done: threading.Event) -> None:
        obey(stop)
        try:
            play_on()
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            done.set()

    helpers = [threading.Event() for _ in range(min(workers, len(fixtures)) if workers > 1 else 0)]
    with tqdm(total=len(fixtures), unit="game", delay=1, disable=not progress) as bar:
        try:
            for done in helpers:
                threading.Thread(target=help_out, args=(done,), daemon=True).start()
            while not all(done.wait(0.2) for done in helpers):
                pass
            play_on()
        except KeyboardInterrupt:
            pass
        finally:
            stop.set()
            for done in helpers:
                done.wait()
    for error in errors:
        if not isinstance(error, (Stopped, KeyboardInterrupt)):
            raise error
    return games
