"""Starts, states and pools: what curricula, branching and leagues need of an environment."""

import collections
import pickle

import numpy as np
import pytest
from amazons import Board, Clock, Env, InvalidPositionError, Positions, VectorEnv, agents, match
from amazons.agents import Pool

STARTS = ["Q4/5/5/5/4q w", "4Q/5/2*2/5/q4 b", "5/1Q3/5/3q1/5 w"]
OVER = "Q*3/**3/5/5/4q w"


def run(envs, steps):
    """Everything that some random steps return, as bytes."""
    seen = []
    for _ in range(steps):
        *arrays, info = envs.step(envs.sample_actions())
        arrays += [info[key] for key in sorted(info) if "final" not in key]
        seen.append([array.tobytes() for array in arrays])
    return seen


def games(envs, steps=100):
    envs.reset(seed=0)
    run(envs, steps)
    return envs.take_games()


class FirstLegal:
    def __init__(self):
        self.calls = []

    def act(self, obs, mask):
        self.calls.append(len(obs))
        return mask.argmax(axis=1)


class Stateful(agents.Random):
    """It runs in Python, with a random stream of its own in each game."""


def test_each_game_draws_its_start_by_its_own_board_alone():
    played = games(VectorEnv(200, STARTS[0], starts=STARTS, record=True))
    counts = collections.Counter(game.start.fen() for game in played)
    assert set(counts) == {Board(start).fen() for start in STARTS}
    assert min(counts.values()) > len(played) / 4
    few, many = (VectorEnv(n, STARTS[0], starts=Positions(STARTS)) for n in (9, 99))
    assert np.array_equal(few.reset(seed=3)[0], many.reset(seed=3)[0][:9])


def test_texts_take_the_environments_variant():
    env = Env("6x6", misere=True, teams=True, starts="6x6-4")
    env.reset()
    assert env.board == Board("6x6-4", misere=True, teams=True)


def test_opening_turns_are_few_recorded_and_never_end_the_game():
    envs = VectorEnv(300, "6x6", opening_turns=3, record=True, clock=Clock(9), step_seconds=0)
    assert set(envs.reset(seed=0)[0][:, 2].sum(axis=(1, 2))) == {0, 1, 2, 3}
    assert all(game.start == Board("6x6") for game in games(envs))
    assert envs.reset(options={"setup": "6x6"})[0][:, 2].sum() == 0
    tiny = VectorEnv(300, "Q2q w", opening_turns=9)
    assert tiny.reset(seed=0)[1]["action_mask"].any(axis=1).all()


def test_a_reset_takes_a_start_for_each_board_or_for_each_chosen_one():
    envs, starts = VectorEnv(3, STARTS[0]), Positions(STARTS)
    envs.reset(options={"setup": starts})
    assert envs.positions == starts
    envs.reset(options={"setup": STARTS[:2], "reset_mask": np.array([False, True, True])})
    assert envs.positions == starts[[0, 0, 1]]
    envs.reset(options={"setup": [OVER, OVER, STARTS[2]], "reset_mask": [False, False, True]})
    assert envs.positions == starts[[0, 0, 2]]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("6x6", "it is 6x6, but the setup is 5x5"),
        (Board(STARTS[0], misere=True), "it is 5x5 misère"),
        (OVER, "over"),
        ("QQ3/5/5/5/4q w", "a side has 2 amazons"),
        ("nonsense", ""),
    ],
)
def test_a_bad_start_is_named_and_changes_no_board(bad, cause):
    envs = VectorEnv(2, STARTS[0], actions="turn")
    envs.reset(seed=0)
    envs.step(envs.sample_actions())
    before = envs.positions
    with pytest.raises(InvalidPositionError, match=f"start 1: .*{cause}"):
        envs.reset(options={"setup": [STARTS[1], bad]})
    assert envs.positions == before
    with pytest.raises(InvalidPositionError, match=f"start 1: .*{cause}"):
        Env(STARTS[0], actions="turn", starts=[STARTS[1], bad])


def test_too_few_starts_are_refused():
    with pytest.raises(ValueError, match="expected 4 starts"):
        VectorEnv(4, STARTS[0]).reset(options={"setup": STARTS})
    with pytest.raises(InvalidPositionError, match="holds no position"):
        Env(starts=[])


@pytest.mark.parametrize(
    "options",
    [
        {"territory": True, "shaping": 0.5, "adjudicate": True, "max_episode_steps": 17},
        {"starts": ["6x6", "6x6-4"], "opening_turns": 4, "teams": True, "record": True},
        {"opponent": "random", "side": "random", "clock": Clock(20), "step_seconds": 1},
        {"opponent": Pool(["greedy", Stateful(), "random"]), "opening_turns": 5, "shaping": 1},
        {"actions": "turn", "packed_mask": True, "autoreset_mode": "NextStep"},
    ],
    ids=lambda options: "-".join(options),
)
@pytest.mark.parametrize("before", [39, 40, 41])
def test_a_state_repeats_what_followed_it_in_any_like_environment(options, before):
    envs = VectorEnv(12, "6x6", **options)
    envs.reset(seed=0)
    shown, state = run(envs, before)[-1], envs.get_state()
    copy, future = pickle.loads(pickle.dumps(envs)), run(envs, 60)
    assert run(copy, 60) == future
    other = VectorEnv(12, "6x6", copy=False, **options)
    for target, given in (envs, state), (envs, state), (other, pickle.loads(pickle.dumps(state))):
        obs, info = target.set_state(given)
        assert obs.tobytes() == shown[0]
        assert info["action_mask"].tobytes() in shown
        assert run(target, 60) == future


def test_one_board_branches_in_mid_turn():
    env = Env()
    env.reset(seed=0)
    obs, state = env.step(93)[0], env.get_state()
    env.step(33)
    again, info = env.set_state(state)
    assert np.array_equal(again, obs)
    assert info["phase"] == 1


@pytest.mark.parametrize(
    "change",
    [
        {"num_envs": 3},
        {"misere": True},
        {"territory": True},
        {"starts": "6x6-4"},
        {"opponent": "greedy"},
    ],
    ids=str,
)
def test_a_state_of_another_configuration_is_refused(change):
    envs, other = (VectorEnv(**{"num_envs": 2, "setup": "6x6", **more}) for more in ({}, change))
    envs.reset(seed=0)
    other.reset(seed=0)
    run(envs, 3)
    before = envs.positions
    name = next(iter(change)).replace("misere", "setup")
    with pytest.raises(ValueError, match=f"the state is from an environment with {name}="):
        envs.set_state(other.get_state())
    assert envs.positions == before


def test_there_is_no_state_before_a_reset():
    with pytest.raises(RuntimeError, match="call reset"):
        Env().get_state()
    with pytest.raises(TypeError, match="what get_state"):
        Env().set_state({})


def test_each_member_answers_for_all_its_boards_in_one_call():
    a, b = FirstLegal(), FirstLegal()
    envs = VectorEnv(400, "6x6", opponent=Pool([a, b], [1, 3]), side="black")
    members = envs.reset(seed=0)[1]["opponent"]
    assert (a.calls, b.calls) == ([(members == 0).sum()] * 3, [(members == 1).sum()] * 3)
    assert members.mean() == pytest.approx(0.75, abs=0.07)


def test_a_member_keeps_its_game_and_is_named_in_it_while_the_pool_changes():
    pool = Pool(["random"])
    envs = VectorEnv(30, "6x6", opponent=pool, side="random", record=True)
    playing, ended = envs.reset(seed=0)[1]["opponent"], []
    pool.add("greedy")
    pool.weights = [0, 1]
    for _ in range(120):
        _, _, over, _, info = envs.step(envs.sample_actions())
        assert np.array_equal(info["opponent"], playing)
        ended += info["opponent"][over].tolist()
        playing = np.where(over, 1, playing)
    played = envs.take_games()
    names = [sorted(game.headers.values()) for game in played]
    assert names == [sorted(["learner", ["random", "greedy"][member]]) for member in ended]
    wins = [g.headers[str(g.winner)] == "greedy" for g in played if "greedy" in g.headers.values()]
    assert np.mean(wins) > 0.9
    with pytest.raises(ValueError, match="member 1, which the pool lacks"):
        VectorEnv(30, "6x6", opponent=Pool(["random"]), side="random", record=True).set_state(
            envs.get_state()
        )


def test_a_pool_plays_matches_and_leaves_a_shared_member_open():
    class Shared:
        closed = False

        def select(self, board, clock=None):
            return agents.RESIGN

        def close(self):
            self.closed = True

    result = match(Pool([shared := Shared(), "greedy"]), "random", games=60, setup="6x6", seed=0)
    assert 15 < result.wins < 45
    assert not shared.closed
    assert Pool(["greedy"]).select(Board("6x6")) in Board("6x6").legal_moves


@pytest.mark.parametrize("weights", [[-1, 2], [0, 0], [1], [1, float("nan")]], ids=str)
def test_bad_weights_are_refused_and_change_nothing(weights):
    pool = Pool(["random", "greedy"])
    with pytest.raises(ValueError, match="weight"):
        pool.weights = weights
    with pytest.raises(ValueError, match="must not be negative"):
        pool.add("random", -1)
    assert (len(pool), pool.weights) == (2, (1, 1))
    with pytest.raises(ValueError, match="at least one agent"):
        Pool([])
