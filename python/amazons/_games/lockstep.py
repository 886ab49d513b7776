"""Playing games in step with each other, so that networks can evaluate in batches."""

import contextlib
from collections.abc import Sequence

from tqdm import tqdm

from .._values.game import Game
from ..agents import Agent, External, Neural
from .referee import Referee
from .schedule import Conditions, Fixture

_GAMES_AT_ONCE = 128


def suits(agents: Sequence[Agent], conditions: Conditions) -> bool:
    """Whether there is a network, and nothing that minds many games being open at once."""
    others = [agent for agent in agents if not isinstance(agent, Neural)]
    separate = all(
        hasattr(agent, "for_game") and not isinstance(agent, External) for agent in others
    )
    return len(others) < len(agents) and separate and conditions.clock is None


def play_all(
    fixtures: Sequence[Fixture], conditions: Conditions, progress: bool
) -> list[Game | None]:
    """Each fixture's game, or ``None`` if Ctrl-C came first."""
    games: list[Game | None] = [None] * len(fixtures)
    bar = tqdm(total=len(fixtures), unit="game", delay=1, disable=not progress)
    with bar, contextlib.suppress(KeyboardInterrupt):
        for first in range(0, len(fixtures), _GAMES_AT_ONCE):
            with contextlib.ExitStack() as stack:
                group = enumerate(fixtures[first : first + _GAMES_AT_ONCE], first)
                playing = {
                    i: stack.enter_context(fixture.begin(conditions)) for i, fixture in group
                }
                while playing:
                    _take_turns(list(playing.values()))
                    for index in [i for i, referee in playing.items() if referee.is_over]:
                        games[index] = playing.pop(index).game()
                        bar.update()
    return games


def _take_turns(referees: list[Referee]) -> None:
    waiting: dict[Neural, list[Referee]] = {}
    for referee in referees:
        if isinstance(referee.player, Neural):
            waiting.setdefault(referee.player, []).append(referee)
        else:
            referee.take_turn()
    for network, group in waiting.items():
        moves = network._select_many([referee.board for referee in group])
        for referee, move in zip(group, moves, strict=True):
            referee.impose(move)
