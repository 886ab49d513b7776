"""The record file of a match, kept so that a kill at any moment can be resumed.

Each game is appended as it ends. Games end out of order, so ``NAME.resume`` lies beside the file
until the match is over. Its first line is JSON, with a version and the seed. Each other line is a
game's index in the plan, and a digest of that game.
"""

import collections
import contextlib
import dataclasses
import hashlib
import io
import json
import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

from .. import _core
from .._records.files import format_for, read, write
from .._support.files import StrPath, back_up, locked, replacing, writable
from .._values.game import Game
from .plan import Plan

VERSION = 1
_SECONDS_BETWEEN_SYNCS = 0.5
# No more games than this can end before one that began sooner.
_MOST_AHEAD = 2048


def _digest(game: Game) -> str:
    return hashlib.sha256(_core.write_record(game._whole(), "json").encode()).hexdigest()[:16]


class Journal:
    """`played` holds the finished games by their index, with those that the file already had."""

    def __init__(self, path: StrPath, plan: Plan, resume: bool, seeded: bool) -> None:
        self._path, self._format, self._resume = path, format_for(path), resume
        self._file = writable(path)
        self._notes = Path(f"{self._file}.resume")
        self._seeded, self._synced = seeded, 0.0
        self.plan, self.played = plan, dict[int, Game]()

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        with locked(self._file.with_name(f".{self._file.name}.lock"), self._path):
            if self._resume and self._file.exists():
                self._recover()
            else:
                back_up(self._path)
            self._write_all()
            with (
                self._file.open("ab", 0) as self._games,
                self._notes.open("ab", 0) as self._indices,
            ):
                yield

    def add(self, index: int, game: Game) -> None:
        _append(self._indices, f"{index} {_digest(game)}\n")
        _append(self._games, _core.write_record(game._whole(), self._format))
        if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
            os.fsync(self._indices.fileno())
            os.fsync(self._games.fileno())
            self._synced = time.monotonic()

    def finish(self, complete: bool) -> None:
        """Put the games in order."""
        self._games.close()
        self._indices.close()
        self._write_all()
        if complete:
            self._notes.unlink()

    def _write_all(self) -> None:
        order = self.plan.in_order(self.played)
        about = {"version": VERSION, "seed": self.plan.seed, "clock": repr(self.plan.clock)}
        lines = [json.dumps(about), *(f"{index} {_digest(self.played[index])}" for index in order)]
        # A new match empties the file first, or a kill would leave old games under new notes.
        if not order:
            write([], self._file)
        with replacing(self._notes) as notes:
            notes.write("".join(f"{line}\n" for line in lines).encode())
        write([self.played[index] for index in order], self._file)

    def _recover(self) -> None:
        with warnings.catch_warnings(record=True) as damage:
            warnings.simplefilter("always")
            games = read(self._file, on_error="skip") if self._file.stat().st_size else []
        places, unplaced = self._read_notes(), []
        for game in games:
            if own := places[_digest(game)]:
                self.played[own.pop()] = game
            else:
                unplaced.append(game)
        # A game that was cut short, by a full disk or a power cut, is played again.
        self._place([game for game in unplaced if game.winner is not None])
        for index, game in self.played.items():
            if index >= self.plan.total:
                raise ValueError(f"{self._path} has more games than this match: ask for more")
            if not self._fits(self.plan.opening(index), game):
                raise self._mismatch()
        if damage or len(games) > len(self.played):
            back_up(self._path)

    def _read_notes(self) -> dict[str, set[int]]:
        """The indices of each digest. The plan takes on the seed, unless it was given one."""
        places = collections.defaultdict[str, set[int]](set)
        if not self._notes.exists():
            return places
        first, *lines = self._notes.read_text("utf-8", errors="replace").split("\n")
        try:
            about = json.loads(first)
            version, seed, clock = int(about["version"]), int(about["seed"]) % 2**64, about["clock"]
            for index, digest in map(str.split, lines[:-1]):
                places[digest].add(abs(int(index)))
        except (KeyError, TypeError, ValueError):
            raise ValueError(f"{self._notes} is damaged: delete it, and give the seed") from None
        if version > VERSION:
            raise ValueError(f"a later release wrote {self._notes}: upgrade amazons")
        if (self._seeded and seed != self.plan.seed) or clock != repr(self.plan.clock):
            raise self._mismatch()
        self.plan, self._seeded = dataclasses.replace(self.plan, seed=seed), True
        return places

    def _place(self, games: list[Game]) -> None:
        """Give each game the first free index whose players and opening it has."""
        if not games:
            return
        free = collections.defaultdict[object, collections.deque[int]](collections.deque)
        lengths, count = set(), len(self.played) + len(games)
        for index in range(min(self.plan.total, count + _MOST_AHEAD)):
            if index not in self.played:
                opening = self.plan.opening(index)
                lengths.add(turns := len(opening.moves) * self._seeded)
                free[_key(opening, turns)].append(index)
        for game in games:
            queues = filter(None, (free.get(_key(game, turns)) for turns in lengths))
            if not (queue := min(queues, key=lambda queue: queue[0], default=None)):
                raise self._mismatch()
            self.played[queue.popleft()] = game

    def _fits(self, opening: Game, game: Game) -> bool:
        # With no seed to go by, any random turns will do.
        turns = len(opening.moves) * self._seeded
        return _key(opening, turns) == _key(game, turns)

    def _mismatch(self) -> ValueError:
        return ValueError(
            f"{self._path} holds games that are not this match's: to resume, give the same agents, "
            "setup, seed, openings and clock, and at least as many games"
        )


def _key(game: Game, turns: int) -> object:
    return (
        game.headers.get("white"),
        game.headers.get("black"),
        repr(game.start),
        game.moves[:turns],
    )


def _append(file: io.FileIO, text: str) -> None:
    """All of it, or on a full disk none."""
    size, data = os.fstat(file.fileno()).st_size, text.encode()
    try:
        while data:
            data = data[file.write(data) :]
    except OSError:
        file.truncate(size)
        raise
