import copy
import logging
import pickle

import amazons
import gymnasium
import numpy as np
import pytest
import torch
from amazons import Board, Clock, Env, IllegalActionError, Move
from gymnasium.utils.env_checker import check_env
from helpers import FakeTime, assert_same, legal_action

D1, D7, G7 = 93, 33, 36


def started(*args, **options):
    env = Env(*args, **options)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    "options", [{}, {"opponent": "random", "side": "random"}, {"actions": "turn", "teams": True}]
)
def test_gymnasiums_checker_passes_without_warnings(options):
    check_env(gymnasium.make("Amazons-v0", **options).unwrapped)


def test_spaces_and_dtypes_are_the_documented_ones():
    env = Env()
    obs, info = env.reset(seed=0)
    assert env.observation_space == gymnasium.spaces.Box(0, 1, (7, 10, 10), np.uint8)
    assert env.action_space == gymnasium.spaces.Discrete(100)
    assert (obs.dtype, info["action_mask"].dtype, env.action_masks().dtype) == ("u1", "i1", "?")
    assert info["action_mask"][env.action_space.sample(info["action_mask"])]
    assert Env(teams=True).observation_space.shape == (10, 10, 10)
    assert Env(actions="turn").action_space.n == 6400


@pytest.mark.parametrize(
    ("setup", "mode", "move", "actions"),
    [
        ("standard", "phase", "d1-d7/g7", [D1, D7, G7]),
        ("standard", "turn", "d1-d7/g7", [3726]),
        ("6x6", "phase", "b1-b3/d5", [31, 19, 9]),
        ("q12/Q12 w", "phase", "a1-m1/m2", [13, 25, 12]),
    ],
)
def test_encode_and_decode_follow_the_boards_width(setup, mode, move, actions):
    env = Env(setup, actions=mode)
    assert env.encode(move) == actions
    assert env.decode(actions) == Move.parse(move)


def test_encode_and_decode_refuse_what_is_illegal():
    with pytest.raises(amazons.IllegalMoveError):
        Env().encode("d1-d10/g7")
    with pytest.raises(IllegalActionError, match="takes 3"):
        Env().decode([D1, D7])


@pytest.mark.parametrize("kind", [int, np.uint8, np.int64, np.array, torch.tensor])
def test_an_action_may_be_any_integer(kind):
    assert started().step(kind(D1))[4]["phase"] == 1


@pytest.mark.parametrize(
    ("action", "error", "reason"),
    [
        (0, IllegalActionError, r"action 0 \(a10\) is illegal: there is no amazon on a10"),
        (-1, IllegalActionError, "outside the action space"),
        (100, IllegalActionError, "from 0 to 99"),
        (128 + D1, IllegalActionError, "outside"),
        (2**64 + D1, IllegalActionError, "outside"),
        (np.array([D1, D1]), IllegalActionError, "shape"),
        (93.5, TypeError, "integer"),
        (True, TypeError, "integer"),
        (None, TypeError, "integer"),
    ],
)
def test_a_bad_action_is_explained_and_changes_nothing(action, error, reason):
    env = started()
    with pytest.raises(error, match=reason):
        env.step(action)
    assert_same(env.step(D1), started().step(D1))


def test_a_masked_action_can_lose_instead_and_warns_once(caplog):
    env = Env(on_illegal="lose")
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            env.reset()
            with pytest.raises(IllegalActionError):
                env.step(100)
            assert not env.step(D1)[4]["illegal"]
            _, reward, terminated, _, info = env.step(0)
            assert (reward, terminated, info["illegal"], info["winner"]) == (-1, True, True, 1)
    assert len(caplog.records) == 1


def test_a_step_needs_a_game_in_progress():
    env = Env("Q1q w", actions="turn", on_illegal="lose")
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.reset()
    assert env.step(*env.encode("a1-b1/a1"))[2]
    with pytest.raises(RuntimeError, match="the game is over"):
        env.step(0)


def test_reset_takes_a_start_for_one_game_under_the_environments_variant():
    env = started("6x6", misere=True)
    env.reset(options={"setup": "6x6-4"})
    assert env.board == Board("6x6-4", misere=True)
    for setup, reason in [("8x8", "is 8x8"), ("6/6/6/6/6/5q w", "already over")]:
        with pytest.raises(amazons.InvalidPositionError, match=reason):
            env.reset(options={"setup": setup})
        assert env.board == Board("6x6-4", misere=True)
    env.reset()
    assert env.board == Board("6x6", misere=True)
    with pytest.raises(amazons.InvalidPositionError, match="room for 2"):
        Env("6x6", actions="turn").reset(options={"setup": "6x6-4"})


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"setup": "Qq w"}, amazons.InvalidPositionError, "already over"),
        ({"setup": "Q1q w", "teams": True}, amazons.InvalidPositionError, "two amazons a side"),
        ({"dtype": np.int64}, ValueError, "dtype"),
        ({"actions": "move"}, ValueError, "actions must be"),
        ({"on_illegal": "ignore"}, ValueError, "on_illegal must be"),
        ({"render_mode": "human"}, ValueError, "render_mode must be"),
        ({"opponent": "nobody"}, ValueError, "unknown agent"),
        ({"opponent": 3}, TypeError, "an agent must be"),
        ({"opponent": "random", "side": "red"}, ValueError, "side must be"),
        ({"side": "black"}, ValueError, "needs opponent"),
        ({"clock": 300}, TypeError, "Clock"),
    ],
)
def test_a_bad_option_fails_at_construction(options, error, reason):
    with pytest.raises(error, match=reason):
        Env(**options)


@pytest.mark.parametrize("opponent", [None, "random"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("steps", [0, 4, 5])
def test_a_copy_plays_on_from_the_middle_of_a_turn(clone, opponent, steps):
    rng, env = np.random.default_rng(0), started("6x6", teams=True, opponent=opponent, record=True)
    for _ in range(steps):
        env.step(legal_action(rng, env.action_masks()))
    twin = clone(env)
    while env.action_masks().any():
        action = legal_action(rng, env.action_masks())
        assert_same(env.step(action), twin.step(action))
    assert env.take_games() == twin.take_games() != []


def test_the_text_render_shows_a_turn_in_progress():
    env = started("Q3/3q w", render_mode="ansi")
    env.step(0)
    env.step(2)
    assert env.render() == " 2 . . Q .\n 1 . . . q\n   a b c d\nWhite to shoot from c2"
    assert env.board == Board("Q3/3q w")


def test_the_clock_charges_the_acting_side_and_ends_the_game():
    now = FakeTime()
    env = started(clock=Clock(10, increment=1, now=now), record=True)
    for action in (D1, D7, G7):
        now.seconds += 2
        info = env.step(action)[4]
    assert info["time_left"].tolist() == [5, 10]
    now.seconds += 10
    _, reward, terminated, _, info = env.step(3)
    assert (reward, terminated, info["winner"], info["time_left"][1]) == (-1, True, 0, 0)
    (game,) = env.take_games()
    assert (game.reason, game.times, len(game.moves)) == ("time", (5,), 1)
    assert env.reset()[1]["time_left"].tolist() == [10, 10]
