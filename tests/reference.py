"""The rules and the planes again, square by square, sharing no code with the package."""

import dataclasses
import random
import re

import numpy as np

DIRECTIONS = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
SEAT_LETTERS = "QqTt"
SEAT_NAMES = ["w", "b", "w2", "b2"]


@dataclasses.dataclass(frozen=True)
class Naive:
    width: int
    height: int
    cells: str
    due: int = 0
    misere: bool = False

    @classmethod
    def from_fen(cls, fen, misere=False):
        placement, due = fen.split()[:2]
        rows = re.sub(r"\d+", lambda gap: "." * int(gap[0]), placement).split("/")
        return cls(len(rows[0]), len(rows), "".join(rows), SEAT_NAMES.index(due), misere)

    def fen(self):
        rows = [self.cells[r * self.width :][: self.width] for r in range(self.height)]
        placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(rows))
        return f"{placement} {SEAT_NAMES[self.due]} - - 0 1"

    @property
    def teams(self):
        return "T" in self.cells

    @property
    def turn(self):
        return self.due % 2

    def name(self, square):
        row, column = divmod(square, self.width)
        return f"{chr(ord('a') + column)}{self.height - row}"

    def text(self, move):
        return "{}-{}/{}".format(*map(self.name, move))

    def squares(self, letters):
        return [square for square, cell in enumerate(self.cells) if cell in letters]

    def side(self, color):
        return self.squares(SEAT_LETTERS[color::2])

    def reach(self, square, left=None, limit=16):
        found = []
        for down, right in DIRECTIONS:
            row, column = divmod(square, self.width)
            for _ in range(limit):
                row, column = row + down, column + right
                if not (0 <= row < self.height and 0 <= column < self.width):
                    break
                target = row * self.width + column
                if self.cells[target] != "." and target != left:
                    break
                found.append(target)
        return sorted(found)

    def _free(self, seat):
        return [square for square in self.squares(SEAT_LETTERS[seat]) if self.reach(square)]

    @property
    def seat(self):
        partner = (self.due + 2) % 4
        return partner if not self._free(self.due) and self._free(partner) else self.due

    def options(self, chosen=()):
        """The squares that may follow those already chosen in this turn."""
        if not chosen:
            return self._free(self.seat)
        return self.reach(chosen[-1], left=chosen[0] if len(chosen) == 2 else None)

    def moves(self):
        return [
            (origin, destination, arrow)
            for origin in self.options()
            for destination in self.options((origin,))
            for arrow in self.options((origin, destination))
        ]

    def _moved(self, origin, destination):
        cells = list(self.cells)
        cells[origin], cells[destination] = ".", cells[origin]
        return cells

    def after(self, move):
        cells = self._moved(*move[:2])
        cells[move[2]] = "*"
        due = (self.due + 1) % (4 if self.teams else 2)
        return dataclasses.replace(self, cells="".join(cells), due=due)

    @property
    def winner(self):
        if self.options():
            return None
        return self.turn if self.misere else 1 - self.turn

    def shown(self, chosen):
        """The board as it looks once these squares are chosen."""
        if len(chosen) < 2:
            return self
        return dataclasses.replace(self, cells="".join(self._moved(*chosen)))

    def planes(self, chosen=()):
        shown = self.shown(chosen)
        marks = [
            shown.side(self.turn),
            shown.side(1 - self.turn),
            shown.squares("*"),
            shown.squares("."),
            chosen if len(chosen) == 1 else [],
            chosen[1:],
            self.options(chosen),
        ]
        if self.teams:
            marks.append(shown.squares(SEAT_LETTERS[self.seat]))
            marks.append(shown.squares(SEAT_LETTERS[(self.due + 1) % 4]))
            marks.append(range(len(self.cells)) if self.seat != self.due else [])
        planes = np.zeros((len(marks), len(self.cells)), np.uint8)
        for plane, squares in zip(planes, marks, strict=True):
            plane[list(squares)] = 1
        return planes.reshape(-1, self.height, self.width)

    def turn_id(self, move):
        side = max(self.width, self.height)

        def slot(source, target):
            (r0, c0), (r1, c1) = divmod(source, self.width), divmod(target, self.width)
            line = [r0 == r1, c0 == c1, r1 - r0 == c1 - c0, True].index(True)
            return line * side + (r1 if line == 1 else c1)

        amazon = self.side(self.turn).index(move[0])
        return (amazon * 4 * side + slot(*move[:2])) * 4 * side + slot(*move[1:])


def random_naive(rng: random.Random, width, height, *, teams=False, arrows=0.5, most=3):
    """Any position of this size: a side may be stuck, or without teams have no amazon."""
    area = width * height
    pieces = "QqTt" * teams + "Q" * rng.randint(0, most) + "q" * rng.randint(0, most)
    pieces += "*" * rng.randint(0, int(area * arrows))
    cells = list(pieces[:area].ljust(area, "."))
    rng.shuffle(cells)
    due = rng.randrange(4 if teams else 2)
    return Naive(width, height, "".join(cells), due, rng.random() < 0.3)
