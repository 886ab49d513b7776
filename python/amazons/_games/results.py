"""What `match` and `tournament` return."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._pictures import html
from .._support.pickles import Result
from .._support.terminal import printable
from .._values.color import Color
from .._values.game import Game
from . import elo


@dataclasses.dataclass(frozen=True, repr=False)
class MatchResult(Result):
    """The games of a match. Every figure is for the first agent.

    Attributes:
        names: Of the two agents.
        games: In the order of the schedule.
        numbers: Each game's place in the schedule. The first agent is White in the even ones.
        interrupted: Whether Ctrl-C cut the match short.
        passed: Whether the sequential test found the higher Elo, or ``None`` if it did not decide.
        sprt: The two Elo of that test, if there was one.
    """

    names: tuple[str, str]
    games: list[Game]
    numbers: list[int]
    interrupted: bool
    passed: bool | None = None
    sprt: tuple[float, float] | None = None

    def _won(self) -> list[bool]:
        played = zip(self.numbers, self.games, strict=True)
        return [game.winner == Color(number % 2) for number, game in played]

    @property
    def wins(self) -> int:
        """The games that the first agent won."""
        return sum(self._won())

    @property
    def losses(self) -> int:
        """The games that it lost."""
        return len(self.games) - self.wins

    @property
    def score(self) -> float:
        """The share of the games that it won."""
        return self.wins / len(self.games) if self.games else math.nan

    @property
    def elo(self) -> float:
        """Its lead in Elo, which is infinite if it won every game."""
        return elo.elo(self.score) if self.games else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of that lead."""
        return elo.interval(self.score, self._evidence()) if self.games else (-math.inf, math.inf)

    def _evidence(self) -> float:
        """The number of independent games that these are worth. A repeated pair counts once."""
        results: dict[int, list[bool]] = {}
        moves: dict[int, list[object]] = {}
        for number, game, won in zip(self.numbers, self.games, self._won(), strict=True):
            results.setdefault(number // 2, []).append(won)
            moves.setdefault(number // 2, []).append(game.moves)
        distinct = len(set(map(tuple, moves.values()))) / len(moves)
        return elo.effective_games(list(results.values())) * distinct

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One dict for each game, for ``pandas.DataFrame`` or ``polars.DataFrame``."""
        return [
            {
                "game": number,
                "white": self.names[number % 2],
                "black": self.names[1 - number % 2],
                "winner": str(game.winner),
                "won": won,
                "reason": game.reason,
                "turns": len(game.moves),
            }
            for number, game, won in zip(self.numbers, self.games, self._won(), strict=True)
        ]

    def _notes(self) -> list[str]:
        faults = [game for game in self.games if game.reason in ("time", "illegal move")]
        notes = ["Interrupted: these are the games that had finished."] * self.interrupted
        if self.sprt:
            verdict = {True: "passed", False: "failed", None: "undecided"}[self.passed]
            notes.append(
                "The sequential test of {:+g} against {:+g} Elo: ".format(*self.sprt[::-1])
                + verdict
            )
        if faults:
            first = faults[0].headers.get("fault", faults[0].reason)
            notes.append(f"Lost on time or by a fault: {len(faults)}. The first: {first}")
        return notes

    def __repr__(self) -> str:
        (a, b), (low, high) = self.names, self.interval
        score = f"{a} against {b}: {self.wins}-{self.losses} ({self.score:.1%})"
        rating = f"Elo {self.elo:+.0f}, 95% interval {low:+.0f} to {high:+.0f}"
        return printable("\n".join([f"{score}, {rating}", *self._notes()]))

    def _repr_html_(self) -> str:
        low, high = self.interval
        least, most = elo.score(low), elo.score(high)
        bar = html.interval(least, self.score, most, (0, 1), 0.5) if self.games else ""
        score = f"{self.score:.1%}", f"{least:.1%} to {most:.1%}", bar
        rating = f"{self.elo:+.0f}", f"{low:+.0f} to {high:+.0f}", ""
        return html.block(
            html.heading("{} against {}: {}-{}".format(*self.names, self.wins, self.losses)),
            html.table([("Score", *score), ("Elo", *rating)], ["", "", "95% interval", ""]),
            *map(html.note, self._notes()),
        )


@dataclasses.dataclass(frozen=True, repr=False)
class TournamentResult(Result):
    """The matches of a round robin.

    Attributes:
        names: Of the agents, as they were given.
        matches: One for each pair of them.
    """

    names: Sequence[str]
    matches: list[MatchResult]

    @property
    def games(self) -> list[Game]:
        """The games of all the matches."""
        return [game for match in self.matches for game in match.games]

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C cut the tournament short."""
        return any(match.interrupted for match in self.matches)

    @property
    def ratings(self) -> dict[str, float]:
        """Each agent's Elo, with the first agent at 0."""
        return {row["agent"]: row["elo"] for row in self.rows}

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One dict for each agent. ``low`` and ``high`` bound its lead over the first, at 95%.

        A side that the games do not bound, as for an agent that never lost, is infinite.
        """
        wins, evidence = np.zeros((2, len(self.names), len(self.names)))
        places = {name: index for index, name in enumerate(self.names)}
        for match in filter(lambda match: match.games, self.matches):
            a, b = (places[name] for name in match.names)
            wins[a, b], wins[b, a] = match.wins, match.losses
            evidence[a, b] = evidence[b, a] = match._evidence() / len(match.games)
        ratings, margins = elo.ratings(wins * evidence)
        low, high = elo.bounds(wins, ratings, margins)
        return [
            {
                "agent": name,
                "elo": float(ratings[i]),
                "low": float(low[i]),
                "high": float(high[i]),
                "wins": int(wins[i].sum()),
                "losses": int(wins[:, i].sum()),
            }
            for i, name in enumerate(self.names)
        ]

    def _standings(self) -> list[dict[str, Any]]:
        return sorted(self.rows, key=lambda row: -row["elo"])

    def _notes(self) -> list[str]:
        return list(dict.fromkeys(note for match in self.matches for note in match._notes()))

    def __repr__(self) -> str:
        width = max(map(len, self.names))
        layout = "{agent:{width}}  Elo {elo:+5.0f} ({low:+.0f} to {high:+.0f})  {wins}-{losses}"
        lines = (layout.format(**row, width=width) for row in self._standings())
        return printable("\n".join([*lines, *self._notes()]))

    def _repr_html_(self) -> str:
        standings = self._standings()
        ends = [
            row[key]
            for row in standings
            for key in ("low", "elo", "high")
            if math.isfinite(row[key])
        ]
        span = min(ends) - 50, max(ends) + 50
        texts = "{agent}", "{wins}-{losses}", "{elo:+.0f}", "{low:+.0f} to {high:+.0f}"
        rows = [
            [
                *(text.format(**row) for text in texts),
                html.interval(
                    max(row["low"], span[0]), row["elo"], min(row["high"], span[1]), span, 0
                ),
            ]
            for row in standings
        ]
        titles = "Agent", "Won-lost", "Elo", "95% interval", ""
        return html.block(html.table(rows, titles), *map(html.note, self._notes()))
