"""Playing many games at once: in step for agents that batch, and otherwise on threads."""

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait

from .. import _core
from .._support.stopping import check_stop, executor
from .._values.game import Game
from ..agents._protocol import Agent, Contract, members
from .referee import Referee

Begin = Callable[[int], Referee]
Finished = Generator[tuple[int, Game], None, None]

_GAMES_IN_STEP = 128
_POLL_SECONDS = 0.2


def play_all(
    begin: Begin, numbers: Sequence[int], agents: Sequence[Agent], timed: bool, workers: int | None
) -> Finished:
    """Each game with its number, as it ends. Closing the generator stops the open games."""
    if not numbers:
        return _play(begin, iter(()), 1)
    # Threads can share this, as they could not a generator.
    todo = iter(numbers)
    contracts = [Contract.of(member) for agent in agents for member in members(agent)]
    unbatched = [contract for contract in contracts if not contract.batches]
    # A player that needs closing is too costly to have many of.
    light = all(contract.per_game and not contract.closes for contract in unbatched)
    if len(unbatched) < len(contracts) and light and not timed:
        return _play(begin, todo, _GAMES_IN_STEP)
    if workers is None and all(contract.per_game for contract in contracts):
        workers = _core.CORES // max(contract.threads for contract in contracts)
    if not workers or workers == 1:
        return _play(begin, todo, 1)
    return _on_threads([_play(begin, todo, 1) for _ in numbers[:workers]])


def _play(begin: Begin, todo: Iterator[int], width: int) -> Finished:
    """Play each open game until it waits for a player that batches, then ask those players."""
    playing: dict[Referee, int] = {}
    try:
        while True:
            check_stop()
            for number in itertools.islice(todo, width - len(playing)):
                playing[begin(number).__enter__()] = number
            if not playing:
                return
            # Those that the last batch ended are handed over before anyone thinks again.
            for game in sorted(playing, key=lambda game: not game.is_over):
                while not game.is_over and not (width > 1 and Contract.of(game.player).batches):
                    check_stop()
                    game.take_turn()
                if game.is_over:
                    game.__exit__()
                    yield playing.pop(game), game.game()
            Referee.take_batched_turn(list(playing))
    finally:
        for game in playing:
            game.__exit__()


def _on_threads(loops: list[Finished]) -> Finished:
    """The games of all the loops. An error or Ctrl-C is raised after those that have ended."""
    ended = deque[tuple[int, Game]]()
    with executor(len(loops)) as pool:
        try:
            running = {pool.submit(ended.extend, loop) for loop in loops}
            while running:
                done, running = wait(running, _POLL_SECONDS, FIRST_EXCEPTION)
                while ended:
                    yield ended.popleft()
                for worker in done:
                    worker.result()
        except (KeyboardInterrupt, Exception):
            yield from ended.copy()
            raise
