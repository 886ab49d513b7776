import math
import signal
import threading

import numpy as np
import pytest
from amazons import Clock, match, tournament
from amazons._games import elo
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


@pytest.mark.parametrize("truth", [0.5, 0.75, 0.95])
@pytest.mark.parametrize("opening_luck", [0, 0.8])
def test_the_interval_covers_the_truth_about_95_times_in_100(truth, opening_luck):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1500):
        chances = truth + opening_luck * (1 - truth) * rng.choice([-1, 1], (50, 1))
        pairs = rng.random((50, 2)) < chances
        low, high = elo.interval(pairs.mean(), elo.effective_games(pairs.tolist()))
        covered += low <= elo.elo(truth) <= high
    assert 0.93 < covered / 1500 < 0.98


def test_ratings_recover_the_strengths_behind_simulated_results():
    truth = np.array([0, 150, -300, 500])
    expected = 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400))
    ratings, margins = elo.ratings(10_000 * expected * (1 - np.eye(4)))
    assert ratings == pytest.approx(truth, abs=1)
    assert all(0 < margin < 15 for margin in margins[1:])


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

    result = match(SlowLater(), "random", games=50, workers=workers, progress=False)
    assert (len(result.games), result.interrupted) == (5, True)
    assert "Interrupted" in str(result)


def test_an_exception_in_an_agent_is_passed_on():
    with pytest.raises(ZeroDivisionError):
        match(lambda board: 1 / 0, "random", workers=2)


def test_the_command_plays_a_round_robin(capsys):
    assert main(["match", "random", "greedy", "random", "--games", "4", "--setup", "6x6"]) == 0
    assert "random #1 against greedy: 0-4" in capsys.readouterr().out
