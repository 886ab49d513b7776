"""A run's curve on disk.

``progress.jsonl`` is the record: each line adds columns to the row of its steps. ``curve.csv`` and
``curve.svg`` are copies, which people may edit or delete.
"""

import contextlib
import csv
import io
import json
import math
import os
from collections.abc import Iterable

from .._pictures.curve import Point, curves
from .._support.files import append
from .folder import Folder, Row, write


def points(rows: Iterable[Row], x: str, y: str) -> list[Point]:
    """Of the rows that have both columns. A rating with an open interval is only a bound."""
    found = []
    for row in (row for row in rows if x in row and y in row):
        low, high = (
            row.get(f"elo_{end}", math.nan) if y == "elo" else math.nan for end in ("low", "high")
        )
        value = low if low == -math.inf else high if high == math.inf else row[y]
        found.append(Point(row[x], value, low, high))
    return found


class Curve:
    """The rows, and their files if there is a folder. Nothing is written before a change."""

    def __init__(self, folder: Folder | None, rows: list[Row]) -> None:
        self.rows, self._folder, self._is_written = rows, folder, False
        self.columns = dict.fromkeys(name for row in rows for name in row)
        # Where the last row of the CSV file begins, and that file's size and time as it was left.
        self._last_row, self._stamp = 0, (0, 0)

    def add(self, columns: Row, durable: bool = False) -> None:
        """To the last row if that has their steps, and otherwise as a new one."""
        is_new = not self.rows or self.rows[-1]["steps"] != columns["steps"]
        if self._folder:
            if not self._is_written:
                write(self._folder / "progress.jsonl", b"".join(map(_line, self.rows)))
                (self._folder / "progress.json").unlink(missing_ok=True)
                self._is_written = True
            with (self._folder / "progress.jsonl").open("ab", 0) as file:
                append(file, _line(columns))
                if durable:
                    os.fsync(file.fileno())
        self.rows += [{}] * is_new
        self.rows[-1].update(columns)
        is_wider = not columns.keys() <= self.columns.keys()
        self.columns |= dict.fromkeys(columns)
        # On Windows, a file that is open in a spreadsheet or a viewer cannot be written.
        with contextlib.suppress(PermissionError):
            if self._folder:
                self._update_table(self._folder, is_new, is_wider)
            if self._folder and "elo" in columns:
                search = f" ({columns['elo_search']})" if columns.get("elo_search") else ""
                series = {"": points(self.rows, "seconds", "elo")}
                write(
                    self._folder / "curve.svg",
                    curves(series, f"Elo, with greedy at 0{search}", "Seconds"),
                )

    def write_table(self) -> None:
        with contextlib.suppress(PermissionError):
            if self._folder and self.rows:
                self._update_table(self._folder, False, whole=True)

    def _update_table(self, folder: Folder, is_new: bool, whole: bool) -> None:
        """Only the last row is written, unless the columns or the file have changed."""
        path, last = folder / "curve.csv", self._cells(self.rows[-1])
        if whole or not path.exists() or _stamp(path) != self._stamp:
            # A spreadsheet would take a name that begins with one of these signs for a formula.
            header = _csv("'" * (name[0] in "=+-@\t\r'") + name for name in self.columns)
            earlier = header + b"".join(map(self._cells, self.rows[:-1]))
            write(path, earlier + last)
            self._last_row = len(earlier)
        else:
            self._last_row = self._stamp[0] if is_new else self._last_row
            with path.open("r+b") as file:
                file.seek(self._last_row)
                file.write(last)
                file.truncate()
        self._stamp = _stamp(path)

    def _cells(self, row: Row) -> bytes:
        return _csv(row.get(name, "") for name in self.columns)


def _line(columns: Row) -> bytes:
    # JSON has no infinity.
    plain = {name: str(v) if v in (math.inf, -math.inf) else v for name, v in columns.items()}
    return f"{json.dumps(plain)}\n".encode()


def _csv(cells: Iterable[object]) -> bytes:
    csv.writer(text := io.StringIO()).writerow(cells)
    return text.getvalue().encode(errors="backslashreplace")


def _stamp(path: os.PathLike[str]) -> tuple[int, int]:
    return (status := os.stat(path)).st_size, status.st_mtime_ns
