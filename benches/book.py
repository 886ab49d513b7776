"""The time and memory that a book takes to build, at ten times the games too, and its look-ups.

Each book is built in a fresh process, whose heap has no holes to hide in. Linux only.
"""

import argparse
import multiprocessing
import re
import time
from pathlib import Path

import amazons
import numpy as np
from records import random_games

TURNS = 20


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def look_up(book: amazons.Book, board: amazons.Board) -> float:
    """In milliseconds, with the rows."""
    began = time.perf_counter()
    _ = book[board].rows
    return 1000 * (time.perf_counter() - began)


def measure(count: int, finished: bool) -> None:
    games = whole = random_games(count)
    if not finished:
        # The solver has the most to do a little before the end.
        games = [amazons.Game(game.start, game.moves[:-8]) for game in whole]
    # This resets the peak.
    Path("/proc/self/clear_refs").write_text("5")
    before, began, busy = megabytes("VmRSS"), time.perf_counter(), time.process_time()
    book = amazons.Book(games, turns=TURNS)
    seconds, busy = time.perf_counter() - began, time.process_time() - busy
    peak = megabytes("VmHWM") - before
    start = np.median([look_up(book, amazons.Board()) for _ in range(100)])
    later = np.median([look_up(book, game.board(n % TURNS)) for n, game in enumerate(games[:999])])
    results = "stated" if finished else "to prove"
    print(f"{count:9,} {results:9}{seconds:7.2f}{busy:7.2f}{peak:9.0f}{start:11.3f}{later:11.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    games = parser.parse_args().games
    print("    Games Results        s  CPU s  Peak MB  Start, ms  Later, ms", flush=True)
    for case in (games, True), (games, False), (10 * games, True):
        process = multiprocessing.get_context("spawn").Process(target=measure, args=case)
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(process.exitcode)


if __name__ == "__main__":
    main()
