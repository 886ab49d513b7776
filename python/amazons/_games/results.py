"""What `match` and `tournament` return."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._pictures import html
from .._support import terminal
from .._support.pickles import Result
from .._values.color import Color
from .._values.game import Game
from . import bradley_terry, elo
from .evidence import effective_games


def game_notes(games: Sequence[Game], interrupted: bool) -> list[str]:
    """What a reader of a score should know about its games."""
    notes = ["Interrupted: these are the games that had finished."] * interrupted
    if faults := [game for game in games if game.reason in ("time", "illegal move")]:
        first = faults[0].headers.get("fault", faults[0].reason)
        notes.append(f"Lost on time or by a fault: {len(faults)}. The first: {first}")
    return notes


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
        """The fraction of the games that it won."""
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
        return effective_games(self.games, self._won())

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
        notes = game_notes(self.games, self.interrupted)
        if self.sprt:
            verdict = {True: "passed", False: "failed", None: "undecided"}[self.passed]
            low, high = self.sprt
            notes.append(f"The sequential test of {high:+g} against {low:+g} Elo: {verdict}")
        return notes

    def __repr__(self) -> str:
        (a, b), (low, high) = self.names, self.interval
        score = f"{a} against {b}: {self.wins}-{self.losses} ({self.score:.1%})"
        rating = f"Elo {elo.signed(self.elo)}, 95% interval {elo.span(low, high)}"
        return terminal.lines(f"{score}, {rating}", *self._notes())

    def _repr_html_(self) -> str:
        low, high = self.interval
        least, most = elo.score(low), elo.score(high)
        bar = html.interval(least, self.score, most, (0, 1), 0.5) if self.games else ""
        score = f"{self.score:.1%}", f"{least:.1%} to {most:.1%}", bar
        rating = elo.signed(self.elo), elo.span(low, high), ""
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

        An end that the games do not bound, as for an agent that never lost, is infinite. ``elo`` is
        NaN for an agent that no chain of games links to the first.
        """
        wins, evidence = np.zeros((2, len(self.names), len(self.names)))
        places = {name: index for index, name in enumerate(self.names)}
        for match in filter(lambda match: match.games, self.matches):
            a, b = (places[name] for name in match.names)
            wins[a, b], wins[b, a] = match.wins, match.losses
            evidence[a, b] = evidence[b, a] = match._evidence() / len(match.games)
        ratings, low, high = bradley_terry.ratings(wins * evidence)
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

    def _standings(self) -> tuple[list[dict[str, Any]], list[str]]:
        """The rows, the best first, and the notes."""
        rows = sorted(self.rows, key=lambda row: (math.isnan(row["elo"]), -row["elo"]))
        notes = list(dict.fromkeys(note for match in self.matches for note in match._notes()))
        if unlinked := sum(math.isnan(row["elo"]) for row in rows):
            notes.append(f"No games link {unlinked} of them to {self.names[0]}, who is at 0.")
        return rows, notes

    def __repr__(self) -> str:
        rows, notes = self._standings()
        cells = (
            (name, "Elo", rating, f"({interval})", score)
            for name, score, rating, interval in map(_cells, rows)
        )
        return terminal.lines(*terminal.table(cells, "<<><>"), *notes)

    def _repr_html_(self) -> str:
        rows, notes = self._standings()
        ends = [
            *filter(math.isfinite, (row[key] for row in rows for key in ("low", "elo", "high")))
        ]
        least, most = span = min(ends) - 50, max(ends) + 50

        def bar(row: dict[str, Any]) -> str:
            if math.isnan(row["elo"]):
                return ""
            return html.interval(
                max(row["low"], least), row["elo"], min(row["high"], most), span, 0
            )

        titles = "Agent", "Won-lost", "Elo", "95% interval", ""
        table = html.table([(*_cells(row), bar(row)) for row in rows], titles)
        return html.block(table, *map(html.note, notes))


def _cells(row: dict[str, Any]) -> tuple[str, str, str, str]:
    rating = "unknown" if math.isnan(row["elo"]) else elo.signed(row["elo"])
    interval = elo.span(row["low"], row["high"])
    return row["agent"], f"{row['wins']}-{row['losses']}", rating, interval
