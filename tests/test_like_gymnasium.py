"""`VectorEnv` against Gymnasium's own vector environment over `Env`s."""

import gymnasium
import numpy as np
import pytest
from amazons import Env, VectorEnv, arrays
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers import TimeLimit


def pair(mode="SameStep", limit=None, **options):
    theirs = [lambda: TimeLimit(Env("6x6", **options), limit or 999)] * 5
    ours = VectorEnv(5, "6x6", autoreset_mode=mode, max_episode_steps=limit, **options)
    return ours, SyncVectorEnv(theirs, autoreset_mode=gymnasium.vector.AutoresetMode(mode))


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
@pytest.mark.parametrize("limit", [None, 5, 36])
@pytest.mark.parametrize(
    "options",
    [
        {"territory": True, "shaping": 0.5, "opening_turns": 2, "teams": True},
        {"opponent": "random", "side": "random", "on_illegal": "lose", "packed_mask": True},
    ],
    ids=["shaped", "opposed"],
)
def test_seeds_truncation_and_final_infos_are_gymnasiums(mode, limit, options):
    ours, theirs = pair(mode, limit, **options)
    seeds, endings = [3, 2**70, 0, 9, 3], 0
    assert np.array_equal(ours.reset(seed=seeds)[0], theirs.reset(seed=seeds)[0])
    for _ in range(150):
        actions = ours.sample_actions()
        (*found, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, found, expected))
        assert info.keys() == their_info.keys()
        endings += (ended := found[2] | found[3]).sum()
        if "final_info" in info:
            assert all(map(np.array_equal, info["final_obs"], their_info["final_obs"]))
            assert info["final_info"].keys() == their_info["final_info"].keys()
            for key, column in their_info["final_info"].items():
                assert np.array_equal(info["final_info"][key][ended], column[ended]), key
                assert key[0] != "_" or np.array_equal(info["final_info"][key], column)
    assert endings > 5


def test_make_vec_truncates_and_keeps_the_unfinished_games():
    envs = gymnasium.make_vec("Amazons-v0", 4, max_episode_steps=5, record=True)
    envs.reset(seed=0)
    assert [envs.step(envs.sample_actions())[3].all() for _ in range(6)] == [0, 0, 0, 0, 1, 0]
    assert [(len(game.moves), game.winner) for game in envs.take_games()] == [(1, None)] * 4


def test_a_truncated_board_waits_for_its_reset():
    envs = VectorEnv(2, max_episode_steps=1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    envs.step(envs.sample_actions())
    with pytest.raises(RuntimeError, match="call reset"):
        envs.step(envs.sample_actions())


def test_a_seed_of_none_in_a_list_lets_that_stream_run_on():
    a, b = (VectorEnv(2, opening_turns=50) for _ in range(2))
    a.reset(seed=[1, 2])
    b.reset(seed=[1, 2])
    assert np.array_equal(a.reset(seed=[None, 5])[0][0], b.reset()[0][0])
    with pytest.raises(ValueError, match="expected 2 seeds"):
        a.reset(seed=[1])


def test_call_and_the_attributes_answer_for_each_board():
    ours, theirs = pair(render_mode="ansi")
    for envs in ours, theirs:
        mask = envs.reset(seed=0)[1]["action_mask"]
        assert mask[range(5), envs.action_space.sample(tuple(mask))].all()
        envs.set_attr("level", [1, 2, 3, 4, 5])
    for name in "render", "board", "render_mode", "action_space", "level":
        assert ours.get_attr(name) == theirs.get_attr(name)
    assert ours.call("encode", "b1-b3/c4") == theirs.call("encode", "b1-b3/c4")
    assert np.array_equal(ours.call("action_masks"), theirs.call("action_masks"))
    with pytest.raises(AttributeError, match="belongs to the whole batch"):
        ours.set_attr("opponent", "greedy")


@pytest.mark.parametrize("env", [Env(), VectorEnv(2)], ids=["Env", "VectorEnv"])
def test_an_unknown_option_of_reset_warns(env):
    with pytest.warns(UserWarning, match="ignores the option 'setpu'") as caught:
        env.reset(options={"setpu": "cross"})
    assert caught[0].filename == __file__


@pytest.mark.parametrize("setup", ["standard", "Q3q/5/5 w", "Q1q w"])
@pytest.mark.parametrize("actions", ["phase", "turn"])
def test_a_packed_mask_unpacks_to_the_plain_one(setup, actions):
    options = {"setup": setup, "actions": actions, "autoreset_mode": "NextStep"}
    plain, packed = VectorEnv(9, **options), VectorEnv(9, packed_mask=True, **options)
    plain.reset(seed=0)
    packed.reset(seed=0)
    for _ in range(90):
        chosen = plain.sample_actions()
        mask, bits = (envs.step(chosen)[4]["action_mask"] for envs in (plain, packed))
        assert np.array_equal(bits, np.packbits(mask, axis=1, bitorder="little"))
    restored = arrays.unpack(bits, plain.single_action_space.n)
    assert restored.dtype == np.int8
    assert np.array_equal(restored, mask)
    assert np.array_equal(packed.action_masks(), mask)


@pytest.mark.parametrize("setup", ["standard", "8x8", "Q3q/5/5 w"])
@pytest.mark.parametrize("count", [1, 7, 40])
def test_packed_observations_are_transformed_given_their_shape_and_else_refused(setup, count):
    plain, bits = (
        VectorEnv(count, setup, packed=p, opening_turns=5).reset(seed=0)[0] for p in (False, True)
    )
    shape, symmetry = plain.shape[-2:], np.arange(count) % 4
    turned = arrays.transform(bits, symmetry, shape=shape).obs
    assert np.array_equal(arrays.unpack(turned, shape), arrays.transform(plain, symmetry).obs)
    with pytest.raises(ValueError, match="if they are packed, pass shape="):
        arrays.transform(bits, 1)
