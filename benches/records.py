"""How fast records are read and checked, and whether that holds at ten times the games."""

import tempfile
import time
from pathlib import Path

import amazons


def random_games(count: int) -> list[amazons.Game]:
    envs, games = amazons.VectorEnv(1000, record=True), []
    envs.reset(seed=0)
    while len(games) < count:
        envs.step(envs.sample_actions())
        games += envs.take_games()
    return games[:count]


def main() -> None:
    games = random_games(100_000)
    with tempfile.TemporaryDirectory() as folder:
        for extension in ("sgf", "txt", "jsonl"):
            for count in (10_000, 100_000):
                path = Path(folder, f"games.{extension}")
                amazons.write(games[:count], path)
                began = time.process_time()
                found = len(amazons.read(path))
                print(
                    f"{extension:6}{found:8,} games {found / (time.process_time() - began):9,.0f}/s"
                )


if __name__ == "__main__":
    main()
