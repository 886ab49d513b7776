"""Each 95% interval, by simulation from known ratings."""

import functools
import itertools
import math
import random
from unittest import mock

import numpy as np
import pytest
from amazons import Board, Game, Positions, match, rate, strength, tournament
from amazons._games import bradley_terry, elo
from amazons._games.ladder import ladder_of
from amazons._games.results import MatchResult


@functools.cache
def lines(count):
    """Distinct lines of six moves. Each two share their first three."""
    positions, columns = Positions(["standard"] * (count // 2)), []
    for turn in range(6):
        if turn == 3:
            positions = positions[np.arange(count) // 2]
            columns = [column.repeat(2, 0) for column in columns]
        positions, _, moves = positions.children(limit=1, seed=turn)
        columns.append(moves)
    names = [f"{file}{rank}" for rank in range(10, 0, -1) for file in "abcdefghij"]
    return [[" ".join(names[s] for s in move) for move in game] for game in np.stack(columns, 1)]


@functools.cache
def played(number, won):
    """Game `number` of a match between a and b, with a as White in the even ones."""
    headers = dict(zip(("white", "black"), "ab"[:: -1 if number % 2 else 1], strict=True))
    winner = ["white", "black"][(number + (not won)) % 2]
    return Game("standard", lines(400)[number], winner=winner, headers=headers)


def without_moves(winner, loser, count):
    return [Game(winner="white", headers={"white": winner, "black": loser})] * count


def row(result, name):
    return next(row for row in result.rows if row["agent"] == name)


def test_a_chain_of_versions_adds_up():
    games = []
    for old, new in itertools.pairwise(map(str, range(31))):
        games += without_moves(old, new, 5) + without_moves(new, old, 15)
    last = row(rate(games), "30")
    assert last["elo"] == pytest.approx(30 * elo.elo(0.75))
    assert 4000 < last["low"] < last["elo"] < last["high"] < 7000


def test_games_without_moves_are_independent():
    loser = row(rate(without_moves("a", "b", 160) + without_moves("b", "a", 40)), "b")
    assert [loser[key] for key in ("elo", "low", "high")] == pytest.approx(
        [-241, -299, -179], abs=2
    )


def test_shuffled_copies_add_nothing():
    games = match("random", "greedy:moves=2,epsilon=0.5", games=41, setup="6x6", seed=0).games
    copies = random.Random(0).sample(games * 8, 41 * 8)
    once, often = (rate(given, anchor="random").rows[1] for given in (games, copies))
    assert often | {"wins": 0, "losses": 0} == pytest.approx(once | {"wins": 0, "losses": 0})


def test_a_group_that_never_met_the_anchor_has_no_rating():
    games = [g for a, b in ("ab", "ba", "cd", "dc") for g in without_moves(a, b, 10)]
    result = rate(games)
    assert row(result, "b")["elo"] == pytest.approx(0)
    assert math.isnan(row(result, "c")["elo"])
    assert (row(result, "c")["low"], row(result, "c")["high"]) == (-math.inf, math.inf)
    assert "No games link 2 of them to a" in repr(result)
    assert "nan" not in repr(result) + result._repr_html_()
    assert row(rate(games, anchor="d"), "c")["elo"] == pytest.approx(0)


def test_a_line_break_in_a_name_forges_no_row():
    names = {"a\nforged  Elo +999": "random", "b": "random"}
    result = tournament(names, games=2, setup="6x6", seed=0)
    assert len(repr(result).splitlines()) == 2
    assert len(repr(result.matches[0]).splitlines()) == 1


def test_ratings_recover_the_strengths_behind_exact_scores():
    truth = np.array([0, 150, -300, 500])
    expected = 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400))
    found = bradley_terry.ratings(10_000 * expected * (1 - np.eye(4)))
    assert found.elo == pytest.approx(truth, abs=0.01)
    assert all(0 < width < 30 for width in (found.high - found.low)[1:])


LAYOUTS = {
    "chain": ([190 * n for n in range(31)], [*itertools.pairwise(range(31))], 20),
    "long chain": ([120 * n for n in range(80)], [*itertools.pairwise(range(80))], 10),
    "star": ([0, -500, -200, 50, 300, 600], [(0, n) for n in range(1, 6)], 20),
    "round robin": ([0, -400, -100, 100, 350, 700], [*itertools.combinations(range(6), 2)], 4),
    "two groups": ([0, 100, -200, 900, 1000], [(0, 1), (0, 2), (1, 2), (3, 4)], 30),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_tournaments_intervals_hold_the_truth(layout):
    (truth, pairs, games), rng, held = LAYOUTS[layout], np.random.default_rng(0), []
    for _ in range(200):
        wins = np.zeros((len(truth), len(truth)))
        for a, b in pairs:
            wins[a, b] = rng.binomial(games, elo.score(truth[a] - truth[b]))
            wins[b, a] = games - wins[a, b]
        found = bradley_terry.ratings(wins)
        held.append((found.low <= truth) & (truth <= found.high))
    assert np.mean(held, 0).min() >= 0.9
    # Intervals that were all open would pass that.
    assert np.mean(held, 0).min() < 0.995


@pytest.mark.parametrize("truth", [0.5, 0.75, 0.95])
@pytest.mark.parametrize(("opening_luck", "most_copies"), [(0, 1), (0.8, 1), (0, 6)])
def test_a_matchs_interval_holds_the_truth(truth, opening_luck, most_copies):
    rng, held = np.random.default_rng(0), []
    for _ in range(300):
        chances = truth + opening_luck * (1 - truth) * rng.choice([-1, 1], (30, 1))
        won = (rng.random((30, 2)) < chances).ravel().tolist()
        numbers = np.arange(60).repeat(rng.integers(1, most_copies + 1, 60)).tolist()
        games = [played(number, won[number]) for number in numbers]
        low, high = MatchResult(("a", "b"), games, numbers, False).interval
        held.append(low <= elo.elo(truth) <= high)
    assert 0.92 < np.mean(held) < 0.99


@pytest.mark.parametrize("truth", [-2300, -700, 150, 1200])
def test_the_interval_of_strength_holds_the_truth(truth):
    rng, anchors = np.random.default_rng(0), ladder_of(Board()).whole()

    def simulated(agent, anchor, start, games, seed):
        won = (rng.random(games) < elo.score(truth - real[anchor])).tolist()
        numbers = [next(unused) * 2 + n % 2 for n in range(games)]
        return MatchResult(("a", anchor), [*map(played, numbers, won)], [*range(games)], False)

    held = []
    with mock.patch("amazons._games.strength.whole_match", simulated):
        for _ in range(100):
            # The ladder is off too, by its own standard errors.
            error, unused = rng.normal(), itertools.count()
            real = {anchor.text: anchor.elo + error * anchor.error for anchor in anchors}
            low, high = strength("random", 100, seed=0, progress=False).interval
            held.append(low <= truth <= high)
    assert 0.9 <= np.mean(held) < 1


@pytest.mark.parametrize("truth", [0.6, 0.9, 0.99])
def test_the_interval_of_a_fraction_holds_the_truth(truth):
    kept = np.random.default_rng(0).binomial(40, truth, 1000)
    intervals = (elo.wilson(count / 40, 40) for count in kept)
    assert 0.9 <= np.mean([low <= truth <= high for low, high in intervals]) < 0.999


def test_a_rating_that_rounds_to_zero_has_no_minus():
    assert elo.in_words(-0.2, -math.inf, -0.6) == "+0 (-inf to -1)"
