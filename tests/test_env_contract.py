"""What every variant of the environment promises, checked against the naive rules."""

import itertools
import random

import numpy as np
import pyspiel
import pytest
from amazons import Board, Env
from helpers import board_of, legal_action
from reference import Naive, random_naive

SETUPS = ["6x6", "6x6-4", "8x8", "standard", "Q1Q2/5/1q2q w", "Q/1/Q/1/1/1/q/1/q b"]


class FirstLegal:
    def act(self, obs, mask):
        return mask.argmax(1)


def last_legal(board):
    return list(board.legal_moves)[-1]


def follow(env, naive, rng, whole_turns=False, opponent=False):
    """Play one game, and compare all that each step returns."""
    obs, info = env.reset(seed=rng.randrange(100))
    chosen, learner = (), info["player"]
    while True:
        if opponent and not chosen:
            naive = caught_up(naive, env, learner)
        moves = {naive.turn_id(move): move for move in naive.moves()} if whole_turns else {}
        legal = sorted(moves) if whole_turns else naive.options(chosen)
        assert obs in env.observation_space
        assert (obs == naive.planes(chosen)).all()
        assert np.flatnonzero(info["action_mask"]).tolist() == legal
        assert info["action_mask"].shape == (env.action_space.n,)
        assert (env.action_masks() == info["action_mask"]).all()
        assert (info["player"], info["phase"]) == (naive.turn, len(chosen))
        assert info.get("seat", naive.turn) == naive.seat
        assert env.board == board_of(naive)
        if not legal:
            return

        actor, action = naive.turn, rng.choice(legal)
        obs, reward, terminated, truncated, info = env.step(action)
        chosen = moves[action] if whole_turns else (*chosen, action)
        if len(chosen) == 3:
            naive, chosen = naive.after(chosen), ()
            naive = caught_up(naive, env, learner) if opponent else naive
        if naive.winner is None:
            expected = 0, 1 if naive.turn == actor else -1, -1
        else:
            expected = 1 if naive.winner == actor else -1, 0, naive.winner
        assert (reward, info["discount"], info["winner"]) == expected
        assert (terminated, truncated) == (naive.winner is not None, False)


def caught_up(naive, env, learner):
    """Play the opponent's turn, which must be one legal move that leads to the env's board."""
    if naive.turn == learner or naive.winner is not None:
        return naive
    shown = Naive.from_fen(env.board.fen(), naive.misere)
    (arrow,) = set(shown.squares("*")) - set(naive.squares("*"))
    assert shown in [naive.after(move) for move in naive.moves() if move[2] == arrow]
    return shown


@pytest.mark.parametrize(
    ("setup", "misere", "teams", "actions", "opponent"),
    list(
        itertools.product(
            SETUPS,
            [False, True],
            [False, True],
            ["phase", "turn"],
            [None, "random", FirstLegal(), last_legal],
        )
    ),
)
def test_every_variant_follows_the_naive_rules(setup, misere, teams, actions, opponent):
    start = Board(setup, misere=misere, teams=teams)
    env = Env(start, actions=actions, opponent=opponent, side=opponent and "random")
    rng = random.Random(f"{setup}{misere}{teams}{actions}")
    follow(env, Naive.from_fen(start.fen(), misere), rng, actions == "turn", opponent is not None)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize(("width", "height"), [(1, 12), (16, 8), (8, 16), (13, 5), (3, 3), (11, 3)])
def test_random_rectangles_follow_the_naive_rules(width, height, dtype):
    rng = random.Random(width)
    starts = (random_naive(rng, width, height, teams=rng.random() < 0.5) for _ in itertools.count())
    for naive in itertools.islice((start for start in starts if start.winner is None), 5):
        follow(Env(board_of(naive), dtype=dtype), naive, rng)


@pytest.mark.parametrize(("setup", "size"), [("6x6-4", 6), ("8x8", 8), ("standard", 10)])
def test_masks_players_and_results_equal_openspiels(setup, size):
    rng, env = np.random.default_rng(size), Env(setup)
    for _ in range(20):
        state = pyspiel.load_game("amazons", {"board_size": size}).new_initial_state()
        _, info = env.reset()
        while not state.is_terminal():
            assert info["action_mask"].tolist() == state.legal_actions_mask()
            assert info["player"] == state.current_player()
            actor, action = info["player"], legal_action(rng, info["action_mask"])
            state.apply_action(action)
            _, reward, terminated, _, info = env.step(action)
            assert (terminated, reward) == (state.is_terminal(), state.returns()[actor])


@pytest.mark.parametrize("teams", [False, True])
def test_one_observation_never_stands_for_two_futures(teams):
    """States that look alike must answer each action alike."""
    rng, env, outcomes = np.random.default_rng(0), Env("Q1Q/3/q1q w", teams=teams), {}
    for _ in range(1500):
        (obs, info), terminated = env.reset(), False
        while not terminated:
            action = legal_action(rng, info["action_mask"])
            key = obs.tobytes(), action
            obs, reward, terminated, _, info = env.step(action)
            outcome = obs.tobytes(), reward, info["discount"]
            assert outcomes.setdefault(key, outcome) == outcome
