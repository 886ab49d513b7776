"""Files of short games in every layout, some of them damaged, read with ``on_error="skip"``."""

import json
import random
import re
import warnings

import pytest
from amazons import Board, Game, play, read

FILES = 150
PLAYED = [[str(move) for move in play("random", "random", seed=seed).moves] for seed in range(60)]


def rows(moves, width):
    return [" ".join(moves[i : i + width]) for i in range(0, len(moves), width)]


def numbered(lines, form="{}. {}"):
    return "\n".join(form.format(number, line) for number, line in enumerate(lines, 1))


def sgf(moves, between):
    nodes = (f"{between};{'BW'[i % 2]}[{move}]" for i, move in enumerate(moves))
    return f"(;FF[4]GM[18]{''.join(nodes)})"


def ours(moves, indent=None):
    return json.dumps({"amazons": 1, "start": "standard", "moves": moves}, indent=indent)


# How each writes a game, and what parts two.
LAYOUTS = {
    "game on a line": (" ".join, "\n"),
    "spaced lines": (" ".join, "\n\n"),
    "semicolons": ("; ".join, "\n"),
    "move on a line": ("\n".join, "\n\n"),
    "pair on a line": (lambda moves: "\n".join(rows(moves, 2)), "\n\n"),
    "wrapped": (lambda moves: "\n".join(rows(moves, 4)), "\n\n"),
    "double spaced": ("\n\n".join, "\n\n\n\n"),
    "unparted": ("\n".join, "\n"),
    "numbered": (lambda moves: numbered(rows(moves, 2)), "\n"),
    "log": (lambda moves: numbered(moves, "Turn {}: {}"), "\n"),
    "results": (lambda moves: " ".join([*moves, "*"]), "\n"),
    "titles": (lambda moves: "\n".join(["Game", *moves]), "\n"),
    "tags": (lambda moves: "\n".join(['[White "a"]\n', *rows(moves, 3)]), "\n\n"),
    "tags and semicolons": (lambda moves: f'[White "a"]\n{"; ".join(moves)}', "\n"),
    "contest": (lambda moves: f"#[AM][a][b][][][];\n{numbered(rows(moves, 2), '{} {}')}", "\n"),
    "sgf": (lambda moves: sgf(moves, ""), "\n"),
    "sgf nodes": (lambda moves: sgf(moves, "\n"), "\n"),
    "json lines": (ours, "\n"),
    "indented json": (lambda moves: ours(moves, 1), "\n"),
}


def is_a_game(moves):
    for setup in ("standard", "cross", "8x8", "6x6", "6x6-4"):
        for first in ("white", "black"):
            try:
                return bool(Game(Board(setup, first=first), moves))
            except ValueError:
                pass
    return False


def damaged(rng, moves):
    """The moves with one slip, after which no reader could take them for a game."""
    while True:
        at = rng.randrange(len(moves))
        stray = "{}-{}/{}".format(
            *(f"{rng.choice('abcdefghij')}{rng.randint(1, 10)}" for _ in "123")
        )
        cut_short = moves[at].split("/")[0] + "/"
        slips = [
            [],
            [stray],
            [cut_short],
            ["z9-z8/z7"],
            [moves[at]] * 2,
            [rng.choice(PLAYED)[at % 9]],
        ]
        slipped = moves[:at] + rng.choice(slips) + moves[at + 1 :]
        if not is_a_game(slipped):
            return slipped


def file_of_games(rng, layout):
    """A text, and for each game its moves, whether it is damaged, and its lines."""
    spell, between = LAYOUTS[layout]
    text, games = "", []
    for moves in rng.sample(PLAYED, rng.randint(1, 5)):
        if layout != "unparted":  # There only the end of the game parts it from the next.
            moves = moves[: rng.choice([3, 4, 4, 5, 6, 8, 12, 30, None])]
        is_damaged = rng.random() < 0.35
        record = spell(damaged(rng, moves) if is_damaged else moves)
        if is_damaged and ("sgf" in layout or "json" in layout) and rng.random() < 0.5:
            record = record[: rng.randrange(13, len(record))].rstrip()
        first = text.count("\n") + 1
        games.append((moves, is_damaged, {*range(first, first + record.count("\n") + 1)}))
        text += record + between
    return text, games


def check(text, games):
    """Returns how many undamaged games there are, and how many of them were read."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = [[str(move) for move in game.moves] for game in read(text=text, on_error="skip")]
    notes = [str(warning.message) for warning in caught]
    if any(": read as " in note for note in notes):
        return 0, 0  # The text has two readings, and the warning says so.
    spans = (re.search(r"skipped: .*\(lines (\d+) to (\d+)\)$", note).groups() for note in notes)
    skipped = {line for first, last in spans for line in range(int(first), int(last) + 1)}
    assert found == [moves for moves, *_ in games if moves in found], text
    for moves, is_damaged, lines in games:
        assert bool(lines & skipped) == (is_damaged or moves not in found), text
    whole = [moves for moves, is_damaged, _ in games if not is_damaged]
    return len(whole), sum(moves in found for moves in whole)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_skipping_invents_no_game_and_drops_none_in_silence(layout):
    rng = random.Random(layout)
    counts = [check(*file_of_games(rng, layout)) for _ in range(FILES)]
    written, found = map(sum, zip(*counts, strict=True))
    assert found >= 0.85 * written
