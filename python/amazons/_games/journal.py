"""The record file of a match, kept so that a kill at any moment can be resumed.

Each game is appended as it ends, with its place in the plan and the terms on which it was played.
``NAME.resume`` lies beside the file until the match is over. Its first line is JSON, with a version
and the seed. Each other line has the index and a digest of a game that has no terms.
"""

import collections
import dataclasses
import hashlib
import json
from pathlib import Path

from .. import _core
from .._records.output import Output
from .._support import checks
from .._support.files import replacing
from .._support.formats import Format
from .._values.game import Game
from .plan import Plan

NOTES = Format("match notes", 1)
TERMS = Format("match terms", 1)
# The SGF property of a game's terms. Each of its values is `name=value`.
_PROPERTY = "AMZM"
# No more games than this can end before one that began sooner.
_MOST_AHEAD = 2048

_OTHER_TERMS = {
    "seed": "the seed {}",
    "clock": "the clock {}",
    "opening": "{} opening turns",
    "white": "other weights or settings for White",
    "black": "other weights or settings for Black",
}


class Journal:
    """`played` holds the finished games by their index, with those that the file already had."""

    def __init__(self, output: Output, plan: Plan, resume: bool) -> None:
        self._output, self._notes = output, Path(f"{output.file}.resume")
        self.plan, self.played = plan, dict[int, Game]()
        if resume and output.file.exists():
            self._recover()
        # The programs' files are read now, before any of them runs.
        self.plan.programs(0)
        self._found = dict(self.played)
        self._write_all()

    def add(self, index: int, game: Game) -> None:
        self.played[index] = self._with_terms(index, game)
        self._output.append(self.played[index])

    def finish(self, played: dict[int, Game], complete: bool) -> None:
        """Put the games of the result in order, with any others that the file had at first."""
        self.played = self._found | {
            index: self.played.get(index) or self._with_terms(index, game)
            for index, game in played.items()
        }
        self._write_all()
        if complete:
            self._notes.unlink()

    def _with_terms(self, index: int, game: Game) -> Game:
        terms = {"version": str(TERMS.version), **self.plan.terms(index)}
        if programs := self.plan.programs(index):
            terms["programs"] = " ".join(programs)
        return game._with_properties({0: {_PROPERTY: list(map("=".join, terms.items()))}})

    def _write_all(self) -> None:
        games = {index: self.played[index] for index in self.plan.in_order(self.played)}
        about = NOTES.stamped(seed=self.plan.seed, clock=repr(self.plan.clock))
        places = (f"{index} {_digest(game)}" for index, game in games.items() if not _terms(game))
        # A new match empties the file first, or a kill would leave old games under new notes.
        if not games:
            self._output.replace([])
        with replacing(self._notes) as notes:
            notes.write("".join(f"{line}\n" for line in [json.dumps(about), *places]).encode())
        self._output.replace(games.values())

    def _recover(self) -> None:
        # A game that was cut short, by a full disk or a power cut, is played again.
        games = [game for game in self._output.read() if game.winner is not None]
        stated = [(game, terms) for game in games if (terms := _terms(game))]
        given, places = self.plan.seeded, self._read_notes()
        # Games without terms may be from another seed than those that were added to them.
        exact = given or (self.plan.seeded and not stated)
        for game, terms in stated:
            self._take(game, terms)
        unplaced = []
        for game in (game for game in games if not _terms(game)):
            if game.moves and bool(game.times) != bool(self.plan.clock):
                raise self._mismatch(f"one was played with{'' if game.times else 'out'} a clock")
            if own := places[_digest(game)]:
                self._put(own.pop(), game, exact)
            else:
                unplaced.append(game)
        self._place(unplaced, exact)

    def _read_notes(self) -> dict[str, set[int]]:
        """The indices of each digest."""
        places = collections.defaultdict[str, set[int]](set)
        if not self._notes.exists():
            return places
        first, *lines = self._notes.read_text("utf-8-sig", errors="replace").split("\n")
        try:
            about = json.loads(first)
            if checks.integer("version", about["version"]) <= NOTES.version:
                seed, clock = checks.integer("seed", about["seed"], 0, 2**64 - 1), about["clock"]
                for index, digest in map(str.split, lines[:-1]):
                    places[digest].add(abs(int(index)))
        except (KeyError, TypeError, ValueError, RecursionError):
            raise ValueError(f"{self._notes} is damaged: delete it, and give the seed") from None
        NOTES.check(about, self._notes)
        self._adopt(seed)
        if clock != repr(self.plan.clock):
            raise self._mismatch("it was begun with another clock")
        return places

    def _adopt(self, seed: int) -> None:
        """The plan takes on the seed, unless it has one."""
        if not self.plan.seeded:
            self.plan = dataclasses.replace(self.plan, seed=seed, seeded=True)
        elif seed != self.plan.seed:
            raise self._mismatch(f"it was begun with the seed {seed}")

    def _take(self, game: Game, terms: dict[str, str]) -> None:
        """Put a game where its terms say."""
        try:
            if (version := int(terms["version"])) <= TERMS.version:
                number, seed = abs(int(terms["number"])), checks.seed(int(terms["seed"]))
        except (KeyError, ValueError):
            raise self._mismatch(f"the {_PROPERTY} of one is damaged") from None
        TERMS.check({"version": version}, self._output.path)
        self._adopt(seed)
        index = self.plan.index(number, game.headers.get("white"), game.headers.get("black"))
        if index is None:
            raise self._mismatch("one has other players")
        for name, value in self.plan.terms(index).items():
            if name in _OTHER_TERMS and terms.get(name) != value:
                raise self._mismatch(f"one has {_OTHER_TERMS[name].format(terms.get(name))}")
        if not set(terms.get("programs", "").split()) <= set(self.plan.programs(index)):
            raise self._mismatch("a program, or a file that its command names, has changed")
        self._put(index, game, exact=True)

    def _put(self, index: int, game: Game, exact: bool) -> None:
        if index >= self.plan.total:
            raise self._mismatch("it has more games")
        if index in self.played:
            raise self._mismatch("it has a game twice")
        # With no seed to go by, any random turns will do.
        turns = len((opening := self.plan.opening(index)).moves) * exact
        if _key(opening, turns) != _key(game, turns):
            raise self._mismatch()
        self.played[index] = game

    def _place(self, games: list[Game], exact: bool) -> None:
        """Give each game the first free index whose players and opening it has."""
        if not games:
            return
        free = collections.defaultdict[object, collections.deque[int]](collections.deque)
        lengths, count = set(), len(self.played) + len(games)
        for index in range(min(self.plan.total, count + _MOST_AHEAD)):
            if index not in self.played:
                opening = self.plan.opening(index)
                lengths.add(turns := len(opening.moves) * exact)
                free[_key(opening, turns)].append(index)
        for game in games:
            queues = filter(None, (free.get(_key(game, turns)) for turns in lengths))
            if not (queue := min(queues, key=lambda queue: queue[0], default=None)):
                raise self._mismatch()
            self.played[queue.popleft()] = game

    def _mismatch(self, why: str = "one has other players or another opening") -> ValueError:
        return ValueError(
            f"{self._output.path} holds games that are not this match's ({why}): to resume, give "
            "the same agents, weights, setup, seed, openings and clock, and at least as many games"
        )


def _terms(game: Game) -> dict[str, str]:
    """Empty for a game that release 0.2.0 played, or that no match did."""
    values = game._properties.get(0, {}).get(_PROPERTY, [])
    return dict(value.partition("=")[::2] for value in values)


def _digest(game: Game) -> str:
    bare = game._whole().annotated([], [])
    return hashlib.sha256(_core.write_record(bare, "json").encode()).hexdigest()[:16]


def _key(game: Game, turns: int) -> object:
    return (
        game.headers.get("white"),
        game.headers.get("black"),
        repr(game.start),
        game.moves[:turns],
    )
