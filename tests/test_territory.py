import functools
import random

import amazons
import numpy as np
import pytest
from amazons import Board, Color, Env, VectorEnv
from helpers import board_of, legal_action
from reference import Naive, random_naive


def breadth_first(naive, color, limit):
    found, ring = np.full(len(naive.cells), -1), naive.side(color)
    for distance in range(1, len(naive.cells)):
        ring = {t for square in ring for t in naive.reach(square, limit=limit) if found[t] < 0}
        found[list(ring)] = distance
    return found.reshape(naive.height, naive.width)


def owner(naive, limit):
    """+1 where White is nearer, and -1 where Black is."""
    white, black = (breadth_first(naive, color, limit) % 1000 for color in Color)
    return np.sign(black - white)


@functools.cache
def brute_winner(naive):
    if naive.winner is not None:
        return naive.winner
    wins = any(brute_winner(naive.after(move)) == naive.turn for move in naive.moves())
    return naive.turn if wins else 1 - naive.turn


@pytest.mark.parametrize(
    ("width", "height"), [(1, 16), (16, 1), (16, 8), (8, 16), (10, 10), (3, 5)]
)
def test_distances_equal_a_breadth_first_search(width, height):
    rng = random.Random(width)
    for _ in range(25):
        naive = random_naive(rng, width, height)
        found = board_of(naive).territory()
        for limit, distance, nearer, totals in [
            (16, found.queen_distance, found.queen_owner, found.queen_totals),
            (1, found.king_distance, found.king_owner, found.king_totals),
        ]:
            assert (distance == [breadth_first(naive, color, limit) for color in Color]).all()
            assert (nearer == owner(naive, limit)).all()
            assert totals == ((nearer == 1).sum(), (nearer == -1).sum())
        assert found.mobility == {naive.name(s): len(naive.reach(s)) for s in naive.squares("Qq")}


def test_regions_have_owners_and_a_defective_one_gives_fewer_moves():
    regions = Board("1*1*q2/*Q*****/*******/Q1q*1*1 w").territory().regions
    assert [(r.owner, r.squares, r.moves) for r in regions] == [
        ("white", ("a4", "c4"), 1),
        ("black", ("f4", "g4"), 2),
        ("shared", ("b1",), None),
        ("dead", ("e1",), None),
        ("dead", ("g1",), None),
    ]
    assert str(regions[0]) == "white: 2 squares, 1 move (defective), amazons on b3"


def test_a_count_that_is_not_proven_says_so(monkeypatch):
    monkeypatch.setattr("amazons._values.territory._EFFORT", 2)
    (region,) = Board("Q5/6/6 w").territory().regions
    assert region.moves is None
    assert region.bounds[0] < region.bounds[1] == 17
    assert "not proven" in str(region)


@pytest.mark.parametrize("teams", [False, True])
@pytest.mark.parametrize("misere", [False, True])
def test_territory_planes_and_shaping_follow_their_definitions(misere, teams):
    options = {"misere": misere, "teams": teams, "shaping": 0.5, "shaping_gamma": 0.9}
    env, rng = Env("6x6", territory=True, **options), np.random.default_rng(0)
    naive, chosen, terminated = Naive.from_fen(env.board.fen(), misere), (), False
    obs, info = env.reset()

    def potential():
        return owner(naive, 16).sum() * (-1) ** (naive.turn + misere) / 36

    while not terminated:
        queen, king = (owner(naive.shown(chosen), n) * (-1) ** naive.turn for n in (16, 1))
        assert (obs[-4:] == [queen > 0, queen < 0, king > 0, king < 0]).all()
        assert (obs[:-4] == naive.planes(chosen)).all()
        assert chosen or (obs == env.board.observation(territory=True)).all()
        before, actor = potential(), naive.turn
        chosen += (legal_action(rng, info["action_mask"]),)
        obs, reward, terminated, _, info = env.step(chosen[-1])
        if len(chosen) == 3:
            naive, chosen = naive.after(chosen), ()
        result = terminated * (1 if naive.winner == actor else -1)
        shaped = 0.5 * (0.9 * info["discount"] * potential() - before)
        assert reward == pytest.approx(result + shaped, abs=1e-6)


def test_shaping_against_an_opponent_sums_to_the_first_potential():
    env = Env("6x6", opponent="random", side="black", shaping=1, actions="turn")
    (_, info), rng, total = env.reset(seed=0), np.random.default_rng(0), 0
    white, black = env.board.territory().queen_totals
    while info["winner"] < 0:
        _, reward, _, _, info = env.step(legal_action(rng, info["action_mask"]))
        total += reward
    assert total == pytest.approx(2 * info["winner"] - 1 - (black - white) / 36, abs=1e-5)


@pytest.mark.parametrize("teams", [False, True])
@pytest.mark.parametrize("misere", [False, True])
def test_adjudication_ends_games_early_and_only_with_the_true_winner(misere, teams):
    start = Board("Q1*1q/1*1*1/Q1*1q w", misere=misere, teams=teams)
    envs = VectorEnv(200, start, adjudicate=True, record=True, actions="turn")
    envs.reset(seed=0)
    for _ in range(20):
        envs.step(envs.sample_actions())
    early = [game for game in envs.take_games() if game.reason == "agreement"]
    assert len(early) > 20
    for game in early:
        assert game.winner == brute_winner(Naive.from_fen(game.board().fen(), misere))


def test_solve_equals_brute_force():
    rng = random.Random(0)
    for _ in range(400):
        naive = random_naive(rng, 4, 3, teams=rng.random() < 0.3, most=2)
        if naive.cells.count(".") > 7:
            continue
        board = board_of(naive)
        solution = amazons.solve(board, nodes=10**8)
        assert solution.winner == brute_winner(naive)
        if not board.is_over:
            board.push(solution.move)
            assert brute_winner(Naive.from_fen(board.fen(), naive.misere)) == solution.winner


def test_a_solve_that_runs_out_of_budget_does_not_guess():
    for budget in ({"nodes": 10_000}, {"seconds": 0.01}):
        solution = amazons.solve(Board(), **budget)
        assert (solution.winner, solution.move) == (None, None)
