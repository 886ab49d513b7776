from pathlib import Path

import numpy as np
import pytest
from amazons import Board, Env, Game, play, read, write
from amazons.arrays import from_games
from amazons.cli import main

AWKWARD = 'A "B" [C] \\ D\n(;B[aa]) 王\r'
GAMES = [
    Game("standard", ["d1-d7/g7"], winner="black", reason="time", times=[2.5]),
    Game(Board("Q*T1/4/q2t b2", misere=True), ["d1-d2/d1"], winner="white", reason="agreement"),
    Game("6x6", headers={"white": AWKWARD, "event": "Club night", AWKWARD: "", "fen": "1-0"}),
    Game("Q1q w", ["a1-b1/a1"]),
]


@pytest.mark.parametrize("extension", ["sgf", "txt", "jsonl"])
def test_each_format_keeps_games_whole(tmp_path, extension):
    write(iter(GAMES), tmp_path / f"games.{extension}")
    assert read(tmp_path / f"games.{extension}") == GAMES


@pytest.mark.parametrize("extension", ["sgf", "txt", "jsonl"])
def test_files_of_version_1_still_open(extension):
    assert read(Path(__file__).parent / "data" / f"games-1.{extension}") == GAMES


def test_a_standard_game_follows_the_sgf_specification(tmp_path):
    headers = {"white": "Low", "black": "H]gh"}
    game = Game("standard", ["d1-d7/g7"], winner="white", reason="resignation", headers=headers)
    write(game, tmp_path / "game.sgf")
    root = "(;FF[4]GM[18]CA[UTF-8]SZ[10]AMZ[1]PB[Low]PW[H\\]gh]RE[B+R]"
    assert (tmp_path / "game.sgf").read_text() == f"{root}\n;B[djddgd])\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write(GAMES, tmp_path / "games.txt")
    with pytest.raises(TypeError, match="a Game"):
        write([GAMES[0], "d1-d7/g7"], tmp_path / "games.txt")
    with pytest.raises(ValueError, match="extension"):
        write(GAMES, tmp_path / "games.pgn")
    assert [path.name for path in tmp_path.iterdir()] == ["games.txt"]
    assert read(tmp_path / "games.txt") == GAMES


def test_convert_joins_files_and_names_the_flag_that_settles_a_doubt(tmp_path, capsys):
    one, two, out = (str(tmp_path / name) for name in ("one.sgf", "two.txt", "out.jsonl"))
    write(GAMES, one)
    Path(two).write_text("b1-b2/b3")
    assert main(["convert", one, two, out]) == 1
    assert "say which with --setup" in capsys.readouterr().err
    assert not Path(out).exists()
    assert main(["convert", one, two, out, "--setup", "6x6"]) == 0
    assert read(out) == [*GAMES, Game("6x6", ["b1-b2/b3"])]


@pytest.mark.parametrize("options", [{}, {"actions": "turn", "territory": True}])
def test_examples_are_what_the_environment_shows_for_those_games(options):
    games = [play("random", "random", "6x6", teams=True, seed=seed) for seed in range(3)]
    games.append(Game(games[0].start, games[0].moves[:4]))
    env, rows = Env("6x6", teams=True, **options), []
    for game in games:
        obs, info = env.reset()
        for move in game.moves:
            for action in env.encode(move):
                outcome = 0 if game.winner is None else 1 if game.winner == info["player"] else -1
                rows.append((obs, info["action_mask"], action, outcome))
                obs, _, _, _, info = env.step(action)
    for got, expected in zip(from_games(games, **options), zip(*rows, strict=True), strict=True):
        assert np.array_equal(got, expected)
    with pytest.raises(ValueError, match="same board size"):
        from_games([*games, Game()])
