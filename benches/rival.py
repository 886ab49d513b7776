"""The engine against that of the last release, at equal time. Name the rows to play, or none.

Usage: python benches/rival.py [--out FOLDER] [--games N] [ROW ...]
"""

import argparse
import functools
from pathlib import Path
from typing import Any

import amazons
from amazons import Board
from amazons.agents import RESIGN, Search
from release import RELEASE, Build, built

# The seconds for each turn, the games, and the arguments of `match`.
ROWS: dict[str, tuple[float, int, dict[str, Any]]] = {
    "standard": (0.02, 400, {}),
    "long": (0.2, 200, {}),
    "8x8": (0.02, 400, {"setup": "8x8"}),
    "6x6": (0.02, 200, {"setup": "6x6"}),
    "misere": (0.02, 60, {"misere": True}),
    "teams": (0.02, 60, {"teams": True}),
    "12x5": (0.02, 100, {"setup": "2q6q2/q11/12/11Q/2Q6Q2 w"}),
    "7x9": (0.02, 100, {"setup": "1q3q1/7/3q3/7/7/7/3Q3/7/1Q3Q1 w"}),
}


@functools.lru_cache(1)
def _searcher(seconds: float, seed: int) -> Search:
    return Search(seconds=seconds, seed=seed)


def _select(seconds: float, seed: int, fen: str, misere: bool) -> str:
    return str(_searcher(seconds, seed).select(Board(fen, misere=misere)))


class Released:
    """The release's `Search`, in its own process. It keeps its tree through a game."""

    def __init__(self, build: Build, seconds: float, seed: int = 0) -> None:
        self._build, self._seconds, self._seed = build, seconds, seed

    def for_game(self, seed: int) -> "Released":
        return Released(self._build, self._seconds, seed)

    def select(self, board: Board, clock: object = None) -> amazons.Move:
        asked = self._seconds, self._seed, board.fen(), board.misere
        return amazons.Move.parse(self._build.call(_select, *asked))

    def __repr__(self) -> str:
        return f"{RELEASE}:seconds={self._seconds}"


class Resigning:
    """Resigns once a short search with `classic` has twice running found its game hopeless."""

    def __init__(self, agent: Search | Released) -> None:
        self._agent, self._hopeless = agent, 0

    def for_game(self, seed: int) -> "Resigning":
        return Resigning(self._agent.for_game(seed))

    def select(self, board: Board, clock: object = None) -> Any:
        if len(board.moves) >= 20:
            score = amazons.analyse(board, nodes=3000, evaluation="classic").score
            self._hopeless = self._hopeless + 1 if score * (1 - 2 * board.turn) < -0.95 else 0
        return RESIGN if self._hopeless == 2 else self._agent.select(board)

    def __repr__(self) -> str:
        return repr(self._agent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="keep the games, and resume")
    parser.add_argument("--games", type=int, help="in place of each row's own number")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()!r}")
    with Build(built(RELEASE)) as release:
        for name in args.rows or ROWS:
            seconds, games, options = ROWS[name]
            sides = [Search(seconds=seconds), Released(release, seconds)]
            players, games = map(Resigning, sides), args.games or games
            kept = {"out": args.out / f"{name}.sgf", "resume": True} if args.out else {}
            print(
                f"{name}: {amazons.match(*players, games=games, seed=0, **options, **kept)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
