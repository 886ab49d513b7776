import math
import signal
import threading

import numpy as np
import pytest
from amazons import (
    Board,
    Clock,
    Game,
    InvalidPositionError,
    Positions,
    match,
    rate,
    tournament,
    write,
)
from amazons._games import sprt
from amazons.agents import Random, Search
from amazons.cli import main


def test_a_seed_decides_a_match_whatever_the_workers():
    def games(seed, workers):
        return match("search:nodes=500", "random", games=9, seed=seed, workers=workers).games

    assert games(0, 1) == games(0, 3) != games(1, 1)


def test_each_opening_is_played_twice_with_colours_swapped():
    result = match("greedy", "random", games=6, setup="6x6", seed=0, clock=Clock(600))
    openings = [game.moves[:2] for game in result.games]
    assert openings[::2] == openings[1::2]
    assert len(set(openings)) == 3
    assert [row["white"] for row in result.rows] == ["greedy", "random"] * 3
    assert [game.headers["white"] for game in result.games] == ["greedy", "random"] * 3
    assert [row["winner"] for row in result.rows] == ["white", "black"] * 3
    assert (result.wins, result.losses) == (6, 0)


def test_a_clean_sweep_has_a_finite_lower_bound():
    result = match("greedy", "random", games=100, setup="8x8", seed=0)
    assert (result.wins, result.elo, result.interval[1]) == (100, math.inf, math.inf)
    assert result.interval[0] == pytest.approx(400 * math.log10(100 / 1.96**2), abs=5)
    assert "100-0" in str(result)


def test_repeats_of_one_pair_of_games_are_not_evidence():
    def first(board):
        return next(iter(board.legal_moves))

    few, many = (match(first, first, games=n, setup="6x6", opening_turns=0) for n in (2, 40))
    assert few.interval == pytest.approx(many.interval)


def test_a_tournament_rates_every_agent():
    agents = {"weak": "random", "strong": "search:nodes=9000", "middle": "greedy"}
    result = tournament(agents, games=30, setup="6x6-4", seed=0)
    assert 0 == result.ratings["weak"] < result.ratings["middle"] < result.ratings["strong"] < 3000
    assert [row["wins"] + row["losses"] for row in result.rows] == [60] * 3
    assert len(result.games) == 90


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_keeps_the_finished_games(workers):
    class SlowLater:
        started = 0

        def select(self, board, clock=None):
            raise AssertionError("only the players that for_game makes should play")

        def for_game(self, seed):
            self.started += 1
            if self.started == 6:
                threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
            return Random(seed=seed) if self.started < 6 else Search(seconds=600)

    with pytest.warns(UserWarning, match="Ctrl-C stopped the match after 5 of 50 games"):
        table = tournament([SlowLater(), "random"], games=50, workers=workers, progress=False)
    (result,) = table.matches
    assert table.interrupted
    assert (len(result.games), result.interrupted) == (5, True)
    assert "Interrupted" in str(result)


def test_an_exception_in_an_agent_is_passed_on():
    with pytest.raises(ZeroDivisionError):
        match(lambda board: 1 / 0, "random", workers=2)


def test_the_command_plays_a_round_robin(capsys):
    assert main(["match", "random", "greedy", "random", "--games", "4", "--setup", "6x6"]) == 0
    assert "random #1 against greedy: 0-4" in capsys.readouterr().out


@pytest.mark.parametrize("order", [1, -1])
def test_an_agent_that_won_or_lost_everything_has_a_one_sided_interval(order):
    agents = ["random", "greedy", "search:nodes=300"][::order]
    result = tournament(agents, games=20, setup="8x8", seed=0)
    rows = {row["agent"]: (row["low"], row["high"]) for row in result.rows}
    assert rows["random"][0] == -math.inf < rows["random"][1] <= 0
    assert math.isfinite(rows["greedy"][0])
    assert (rows["greedy"][1] == math.inf) == (order == 1)
    assert "nan" not in result._repr_html_()


@pytest.mark.parametrize("kind", ["fens", "positions", "games", "file"])
def test_each_given_opening_starts_one_pair_in_order_going_round(kind, tmp_path):
    lines = [Game("6x6", ["b1-b3/c4"]), Game("6x6", ["e1-e2/e1", "b6-c6/b6"]), Game("6x6-4")]
    ends = [line.board().fen() for line in lines]
    write(lines, tmp_path / "book.sgf")
    given = {
        "fens": ends,
        "positions": Positions(ends),
        "games": lines,
        "file": tmp_path / "book.sgf",
    }
    games = match("random", "random", games=8, openings=given[kind], misere=True).games
    turns = [len(line.moves) * (kind in ("games", "file")) for line in lines]
    found = [game.board(turns[n // 2 % 3]).fen() for n, game in enumerate(games)]
    assert found == [ends[n // 2 % 3] for n in range(8)]
    assert all(game.start.misere for game in games)


@pytest.mark.parametrize("bad", ["8x8", "6/6/6/6/6/5q w", "nonsense", Board("6x6", misere=True)])
def test_a_bad_opening_is_named(bad):
    with pytest.raises(InvalidPositionError, match="opening 1: "):
        match("random", "random", openings=["6x6", bad])


@pytest.mark.parametrize("bad", ["2q2q2/8/Q6Q w", "6/6/6/6/6/5q w"])
def test_a_bad_opening_in_a_file_is_named_by_its_line(bad, tmp_path):
    (book := tmp_path / "book.epd").write_text(f"# A book\n{Board('6x6').fen()}\n\n{bad}\n")
    with pytest.raises(InvalidPositionError, match=r"book\.epd, line 4: (it is|the game is)"):
        match("random", "random", openings=book)


@pytest.mark.parametrize("colour_luck", [0, 0.35])
@pytest.mark.parametrize("truth", [0, 40])
def test_the_sequential_test_errs_about_5_times_in_100(truth, colour_luck):
    rng, score, errors = np.random.default_rng(0), 1 / (1 + 10 ** (-truth / 400)), 0
    for _ in range(800):
        test = sprt.Sprt((0, 40))
        pairs = iter((rng.random((4000, 2)) < [score + colour_luck, score - colour_luck]).sum(1))
        while test.passed is None:
            test.add(next(pairs))
        errors += test.passed != bool(truth)
    assert 0.025 < errors / 800 < 0.07


def test_a_sequential_match_stops_early_at_the_same_game_whatever_the_workers():
    options = {"games": 2000, "setup": "6x6", "seed": 0, "sprt": (0, 50)}
    one, three = (match("greedy", "random", workers=n, **options) for n in (1, 3))
    assert (one.passed, one.interrupted, one.games) == (True, False, three.games)
    assert len(one.games) < 100
    assert "+50 against +0 Elo: passed" in str(one)
    assert match("random", "greedy", **options).passed is False
    assert match("random", "random", **options | {"games": 4}).passed is None


def test_rate_gives_a_tournaments_ratings_from_its_games(tmp_path, capsys):
    result = tournament(["greedy", "random", "search:nodes=200"], games=12, setup="6x6", seed=0)
    assert rate(result.games).rows == result.rows
    moved = rate(result.games, anchor="random").ratings
    assert moved["greedy"] == pytest.approx(-result.ratings["random"])
    odd = Game(winner="white", reason="time", headers={"white": "\x1b[2J", "black": "greedy"})
    write([*result.games, Game(), odd], tmp_path / "games.jsonl")
    assert main(["rate", str(tmp_path / "games.jsonl"), "--anchor", "random"]) == 0
    said = capsys.readouterr()
    assert "1 of 38 games have no winner" in said.err
    assert "\x1b" not in said.out
    assert "\\x1b[2J" in said.out
    with pytest.raises(ValueError, match="the anchor 'nobody' is none"):
        rate(result.games, anchor="nobody")
