"""An agent's place on the ladder."""

import dataclasses
import math
import warnings
from collections.abc import Callable
from typing import Any

from .. import _core
from .._pictures import html
from .._support import checks, terminal
from .._support.pickles import Result
from .._values.board import Board, playable
from .._values.color import Color
from .._values.game import Game
from . import elo
from .ladder import Anchor, Ladder, ladder_of
from .matches import whole_match
from .referee import Side, as_side, side_name
from .results import MatchResult, game_notes

# How far to go after a pair of games, while the agent has only won or only lost.
_STRIDE = 600
# Far beyond any rating that games can show.
_FARTHEST = 20_000.0


@dataclasses.dataclass(frozen=True, repr=False)
class Strength(Result):
    """An agent's rating, with ``greedy`` at 0.

    Attributes:
        name: Of the agent.
        elo: The likeliest. It is infinite if the agent won every game, or lost every game.
        interval: Its 95% interval, with the uncertainty of the anchors.
        rows: A dict for each anchor that it played, the weakest first: the ``opponent``, that
            anchor's ``elo``, and the agent's ``wins`` and ``losses``.
        games: All of them, anchor by anchor.
        interrupted: Whether Ctrl-C cut it short.
    """

    name: str
    elo: float
    interval: tuple[float, float]
    rows: list[dict[str, Any]]
    games: list[Game]
    interrupted: bool = False

    def _headline(self) -> str:
        rating = elo.in_words(self.elo, *self.interval)
        return f"{self.name}: Elo {rating}, from {len(self.games):,} games"

    def _table(self) -> list[tuple[str, ...]]:
        texts = "{opponent}", "{elo:+.0f}", "{wins}-{losses}"
        return [tuple(text.format(**row) for text in texts) for row in self.rows]

    def _notes(self) -> list[str]:
        return game_notes(self.games, self.interrupted)

    def __repr__(self) -> str:
        rows = (("", score, f"against {name} ({rating})") for name, rating, score in self._table())
        return terminal.lines(self._headline(), *terminal.table(rows, "<><"), *self._notes())

    def _repr_html_(self) -> str:
        table = html.table(self._table(), ["Opponent", "Its Elo", "Won-lost"])
        return html.block(html.heading(self._headline()), table, *map(html.note, self._notes()))


def strength(
    agent: Side,
    games: int = 200,
    *,
    seed: int | None = None,
    setup: Board | str = "standard",
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    progress: bool = True,
) -> Strength:
    """Rate an agent, however weak or strong, by games against the nearest anchors of the `ladder`.

    The result has ``elo``, ``interval``, ``rows`` and ``games``. Ctrl-C warns, and rates the rounds
    that have finished.

    Args:
        agent: As for `play`.
        games: How many. The first few find the anchors.
        seed, progress: As for `match`.
        setup, misere, teams, first: As for `Board`.
    """
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    trial = Trial(agent, start, checks.seed(seed))
    try:
        trial.play(checks.integer("games", games, most=10**7), progress=progress)
    except KeyboardInterrupt:
        if not trial.played:
            raise
        warnings.warn(f"Ctrl-C stopped the rating after {trial.games} games", stacklevel=2)
    return trial.result(interrupted=trial.games < games)


class Trial:
    """Plays in rounds that double, each against the two anchors around the estimate so far."""

    def __init__(self, agent: Side, start: Board, seed: int) -> None:
        side = as_side(agent, start.teams)
        self._name, self._side = side_name(side), side if start.teams else side[0]
        self._start, self._rng, self._ladder = start, _core.Rng(seed, 0), ladder_of(start)
        self.played: dict[Anchor, MatchResult] = {}

    @property
    def games(self) -> int:
        return sum(len(result.games) for result in self.played.values())

    def play(self, games: int, guess: float = 0.0, progress: bool = False) -> None:
        """A good `guess` saves the games that would find the anchors."""
        with terminal.bar(total=games, unit="game", delay=1, leave=False, shown=progress) as bar:
            while (left := games - self.games) > 0:
                estimate = self._estimate() if self.played else guess
                for anchor, count in self._round(self._ladder, estimate, left):
                    self._meet(anchor, count)
                    bar.update(count)

    def _round(self, ladder: Ladder, estimate: float, left: int) -> list[tuple[Anchor, int]]:
        # No round is larger than 500 games, so that Ctrl-C loses few.
        size = min(max(2, self.games // 4 * 2 if self.games > 32 else self.games // 2 * 2), 500)
        if math.isinf(estimate) and self.played:
            last = (max if estimate > 0 else min)(anchor.elo for anchor in self.played)
            estimate = last + math.copysign(_STRIDE, estimate)
            size = size if last in self._ends(estimate) else 2
        anchors, size = ladder.reaching(estimate), min(size, left)
        below = max((r for r in anchors if r.elo <= estimate), key=_elo_of, default=anchors[0])
        above = min((r for r in anchors if r.elo > estimate), key=_elo_of, default=anchors[-1])
        # Shares that change smoothly keep the rating from jumping where Elo is not transitive.
        share = (estimate - below.elo) / (above.elo - below.elo) if above.elo > below.elo else 0
        upper = min(2 * round(share * size / 2), size)
        return [(anchor, n) for anchor, n in [(below, size - upper), (above, upper)] if n]

    def _ends(self, estimate: float) -> list[float]:
        anchors = self._ladder.reaching(estimate)
        return [anchors[0].elo, anchors[-1].elo]

    def _meet(self, anchor: Anchor, games: int) -> None:
        new = whole_match(self._side, anchor.text, self._start, games, self._rng.seed())
        old = self.played.setdefault(anchor, MatchResult(new.names, [], [], False))
        first = 2 * len(old.games)
        old.numbers.extend(first + number for number in new.numbers)
        old.games.extend(new.games)

    def _estimate(self) -> float:
        return _fit([(anchor.elo, one.wins, one.losses) for anchor, one in self.played.items()])[0]

    def result(self, interrupted: bool = False) -> Strength:
        played = sorted(self.played.items(), key=lambda item: item[0].elo)
        # Games that are not independent count for less in the interval.
        worth = sum(one._evidence() for _, one in played) / self.games
        rating, low, high = _fit([(r.elo, worth * m.wins, worth * m.losses) for r, m in played])
        # Neighbouring anchors share nearly all their error, so it does not average out.
        error = elo.Z * sum(r.error * len(m.games) for r, m in played) / self.games
        if math.isfinite(rating):
            low = rating - math.hypot(rating - low, error)
            high = rating + math.hypot(high - rating, error)
        else:
            low, high = low - error, high + error
        rows = [
            {"opponent": r.text, "elo": float(round(r.elo)), "wins": m.wins, "losses": m.losses}
            for r, m in played
        ]
        games = [game for _, one in played for game in one.games]
        return Strength(self._name, rating, (low, high), rows, games, interrupted)


def _elo_of(anchor: Anchor) -> float:
    return anchor.elo


def _fit(results: list[tuple[float, float, float]]) -> tuple[float, float, float]:
    """The likeliest rating and its 95% bounds, from each opponent's Elo, the wins and the losses.

    The bounds are those of the score test, which against one opponent are Wilson's.
    """

    def surplus(rating: float) -> float:
        """The wins beyond those expected, in standard deviations."""
        extra = variance = 0.0
        for opponent, wins, losses in results:
            odds = math.exp((rating - opponent) / elo.ELO_PER_LOGIT)
            extra += (wins - losses * odds) / (1 + odds)
            variance += (wins + losses) * odds / (1 + odds) ** 2
        return extra / math.sqrt(variance)

    has_won, has_lost = (any(result[column] for result in results) for column in (1, 2))
    low = _root(lambda rating: surplus(rating) - elo.Z) if has_won else -math.inf
    high = _root(lambda rating: surplus(rating) + elo.Z) if has_lost else math.inf
    return (_root(surplus) if has_won and has_lost else low + high), low, high


def _root(falling: Callable[[float], float]) -> float:
    low, high = -_FARTHEST, _FARTHEST
    while high - low > 1e-3:
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > 0 else (low, middle)
    return low
