"""Measure the ladders that ship, and write them into the package. Name the games, or none for all.

Usage: python benches/ladder.py [standard] [standard-misere] ...

A change to the search or to the default evaluation moves the upper anchors, and a test then asks
for this to be run. It takes an hour on two cores. The anchors up to `greedy` never change, so they
are measured only for a game that has no table.
"""

import hashlib
import json
import sys

import amazons
from amazons import Board, _core
from amazons._games.ladder import TABLES, Anchor, Ladder

GAMES = {setup: (setup, False) for setup in _core.PRESETS} | {
    f"{setup}-misere": (setup, True) for setup in ("standard", "6x6")
}


class Thorough(Ladder):
    def games(self, a: str, b: str) -> int:
        """Every gap adds its error to all the anchors beyond it, so cheap ones get many games."""
        nodes = max(int(text.partition("nodes=")[2] or 0) for text in (a, b))
        budget = 32_000_000 if self._start == Board() else 2_000_000
        return 4000 if not nodes else min(2000, max(200, budget // nodes))

    def _announce(self) -> None:
        """That is what this script is for."""


def engine_digest(start: Board) -> str:
    """Changes whenever the anchors that search do."""
    game = amazons.play("search:nodes=1000", "search:nodes=16000", start, seed=0)
    return hashlib.sha256(str(game.moves).encode()).hexdigest()[:16]


def main() -> None:
    for name in sys.argv[1:] or GAMES:
        print(name, flush=True)
        setup, misere = GAMES[name]
        start = Board(setup, misere=misere)
        kept = json.loads(TABLES.read_bytes())["tables"]
        tables = [old for old in kept if (old["setup"], old["misere"]) != (setup, misere)]
        known = [Anchor(*anchor) for old in kept if old not in tables for anchor in old["anchors"]]
        ladder = Thorough(start, [anchor for anchor in known if "search" not in anchor.text])
        anchors = [[r.text, round(r.elo), round(r.error, 1)] for r in ladder.whole()]
        table = {
            "setup": setup,
            "misere": misere,
            "engine": engine_digest(start),
            "anchors": anchors,
        }
        tables = sorted([*tables, table], key=lambda one: (one["misere"], one["setup"]))
        lines = ",\n".join(json.dumps(one).replace(' ["', '\n  ["') for one in tables)
        TABLES.write_text(f'{{"tables": [\n{lines}\n]}}\n')
        print(
            *(f"  {text:28}{elo:+6}  ±{1.96 * error:.0f}" for text, elo, error in anchors), sep="\n"
        )


if __name__ == "__main__":
    main()
