import amazons
import numpy as np
import pytest
from amazons import Color, Env, VectorEnv
from amazons.agents import RESIGN, Random
from helpers import assert_same


class Batched:
    def __init__(self, answer=lambda mask: mask.argmax(1)):
        self.answer, self.seen = answer, []

    def act(self, obs, mask):
        self.seen.append(obs)
        return self.answer(mask)


class PythonRandom(Random):
    """A subclass does not run natively."""


def test_a_batched_opponent_sees_all_its_boards_at_once():
    opponent = Batched()
    envs = VectorEnv(5, "6x6", opponent=opponent, side="black", dtype=np.float32)
    _, info = envs.reset(seed=0)
    assert [(obs.shape, obs.dtype) for obs in opponent.seen] == [((5, 7, 6, 6), np.float32)] * 3
    assert (info["player"] == 1).all()


@pytest.mark.parametrize("opponent", ["random", Batched(), PythonRandom()])
def test_the_seed_decides_the_games_and_rewards_are_the_learners(opponent):
    envs = VectorEnv(8, "6x6", opponent=opponent, side="random", record=True)

    def run(seed):
        side, results = envs.reset(seed=seed)[1]["player"], []
        for _ in range(100):
            _, reward, over, _, info = envs.step(envs.sample_actions())
            assert_same(reward, over * np.where(info["winner"] == side, 1, -1))
            assert_same(info["discount"], ~over)
            side = np.where(over, info["player"], side)
            assert_same(info["player"], side)
            results.append(side)
        assert set(np.ravel(results)) == {0, 1}
        return envs.take_games()

    assert run(1) == run(1) != run(2)


def test_sampling_actions_does_not_change_the_opponents_play():
    quiet, sampled = (VectorEnv(4, opponent="random", actions="turn") for _ in range(2))
    quiet.reset(seed=3)
    sampled.reset(seed=3)
    for _ in range(5):
        actions = sampled.sample_actions()
        assert_same(quiet.step(actions), sampled.step(actions))


@pytest.mark.parametrize("opponent", ["random", Batched()])
def test_an_opening_move_that_ends_the_game_is_reported_by_the_first_step(opponent):
    env = Env("Q1q w", opponent=opponent, side="black")
    _, info = env.reset()
    assert info["action_mask"].all()
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["winner"]) == (-1, True, 0)


def test_an_opponent_may_resign():
    env = Env(opponent=lambda board: RESIGN, actions="turn", record=True)
    env.reset()
    assert env.step(3726)[1:3] == (1, True)
    assert [(g.winner, g.reason) for g in env.take_games()] == [(Color.WHITE, "resignation")]


def clumsy(board):
    return "a1-a2/a3"


def broken(board):
    return 1 / 0


@pytest.mark.parametrize(
    ("opponent", "error", "reason"),
    [
        (clumsy, amazons.IllegalMoveError, "the opponent clumsy: a1-a2/a3"),
        (broken, RuntimeError, "the opponent broken raised ZeroDivisionError"),
        (lambda board: None, TypeError, "the opponent <lambda>"),
        (Batched(lambda mask: mask.argmin(1)), amazons.IllegalActionError, "the opponent Batched"),
        (Batched(lambda mask: mask), amazons.IllegalActionError, "the opponent Batched.*shape"),
    ],
)
def test_a_failing_opponent_is_named_and_a_reset_recovers(opponent, error, reason):
    envs = VectorEnv(2, opponent=opponent, actions="turn")
    envs.reset()
    with pytest.raises(error, match=reason):
        envs.step([3726, 3726])
    with pytest.raises(RuntimeError, match="reset"):
        envs.step([3726, 3726])
    envs.reset()
    assert envs.board(1) == amazons.Board()
