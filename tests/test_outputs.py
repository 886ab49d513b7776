"""``readonly=True``, ``out=`` and ``send`` against a plain step."""

import gc
import itertools
import pickle
import random
import sys
import threading

import numpy as np
import pytest
import torch
from amazons import Board, Clock, Env, IllegalActionError, VectorEnv
from amazons.agents import Pool
from helpers import assert_same, run_python


class FirstLegal:
    def act(self, obs, mask):
        assert threading.current_thread() is threading.main_thread()
        return (mask != 0).argmax(1)


CHOICES = {
    "setup": ["standard", "6x6", "Q1Q2/5/q2q1 w", "11/2Q5Q2/11/11/11/11/11/11/11/2q5q2/11 b"],
    "misere": [False, True],
    "teams": [False, True],
    "autoreset_mode": ["SameStep", "NextStep", "Disabled"],
    "opponent": [
        None,
        "random",
        "greedy:moves=2",
        Pool(["random", "greedy:moves=3"]),
        FirstLegal(),
    ],
    "cells": [{}, {"dtype": np.float32}, {"packed": True}, {"packed_mask": True}],
    "territory": [False, True, "lookahead"],
    "actions": ["phase", "phase", "turn"],
    "on_illegal": ["raise", "lose"],
    "max_episode_steps": [None, 7],
    "adjudicate": [False, True],
    "shaping": [0, 0.5],
    "clock": [None, Clock(1)],
}


def option_sets():
    """Random sets of options, until each pair of values has met."""
    rng, met = random.Random(0), set()
    sizes = [len(values) for values in CHOICES.values()]
    while len(met) < sum(a * b for a, b in itertools.combinations(sizes, 2)):
        drawn = [[*enumerate(map(rng.randrange, sizes))] for _ in range(30)]
        best = max(drawn, key=lambda one: len({*itertools.combinations(one, 2)} - met))
        met.update(itertools.combinations(best, 2))
        options = {name: CHOICES[name][i] for name, (_, i) in zip(CHOICES, best, strict=True)}
        options |= options.pop("cells")
        if options.get("packed_mask") and isinstance(options["opponent"], FirstLegal):
            options["opponent"] = "search:nodes=5"
        yield options | {
            "side": options["opponent"] and "random",
            "step_seconds": options["clock"] and 0.03,
        }


def garbage_like(obs, info):
    return np.full_like(obs, 7), np.full_like(info["action_mask"], 7)


@pytest.mark.parametrize("options", list(option_sets()))
def test_every_way_to_step_gives_the_same_arrays(options):
    plain, other = VectorEnv(9, **options), VectorEnv(9, copy=False, readonly=True, **options)
    rng = np.random.default_rng(0)
    assert_same(first := plain.reset(seed=1), other.reset(seed=1))
    state = plain.get_state()
    for _ in range(250 if options["actions"] == "phase" else 60):
        actions, event = plain.sample_actions(), rng.integers(40)
        out = garbage_like(*first) if rng.random() < 0.1 else None
        if event == 0:
            chosen = {"reset_mask": rng.random(9) < 0.5}
            assert_same(plain.reset(options=chosen), other.reset(options=chosen, out=out))
        elif event == 1:
            assert_same(plain.set_state(state), other.set_state(state))
        elif event == 2:
            state, other = other.get_state(), pickle.loads(pickle.dumps(other))
        elif event == 3:
            with pytest.raises(IllegalActionError, match="board 8"):
                rng.choice([other.step, other.send])([*actions[:8], -1], out)
        else:
            if event < 8 and options["on_illegal"] == "lose":
                actions[event] = 0
            expected = plain.step(actions)
            found = (
                other.step(actions, out) if event % 2 else other.send(actions, out) or other.recv()
            )
            assert_same(expected, found)
            assert out is None or (found[0] is out[0] and found[4]["action_mask"] is out[1])
            if options["autoreset_mode"] == "Disabled" and (ended := found[2] | found[3]).any():
                assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in (plain, other)))


@pytest.mark.parametrize("territory", [False, True, "lookahead"])
def test_the_arrays_are_those_that_a_board_makes(territory):
    envs = VectorEnv(4, "8x8", copy=False, readonly=True, territory=territory)
    envs.reset(seed=0)
    for step in range(1, 400):
        obs = envs.step(envs.sample_actions())[0]
        if step % 3 == 0:
            assert_same(list(obs), [envs.board(i).observation(territory) for i in range(4)])


def test_threads_write_the_same_arrays():
    plain = VectorEnv(5000, threads=1)
    other = VectorEnv(5000, threads=2, copy=False, readonly=True)
    assert_same(plain.reset(seed=0), other.reset(seed=0))
    for _ in range(12):
        other.send(actions := plain.sample_actions())
        assert_same(plain.step(actions), other.recv())


def test_readonly_arrays_cannot_be_unlocked_and_survive_a_reshape():
    plain, envs = VectorEnv(3), VectorEnv(3, copy=False, readonly=True)
    plain.reset(seed=0), envs.reset(seed=0)
    plain.step(actions := plain.sample_actions())
    *arrays, info = envs.step(actions)
    for array in [*arrays, info["action_mask"], info["discount"]]:
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.setflags(write=True)
    arrays[0].resize(3 * 700)
    assert_same(plain.step(actions := plain.sample_actions()), envs.step(actions))
    with pytest.raises(ValueError, match="needs copy=False"):
        VectorEnv(3, readonly=True)


def test_tensors_and_masks_of_bool_are_written_in_place():
    plain, envs = VectorEnv(3, dtype=np.float32), VectorEnv(3, dtype=np.float32)
    obs, masks = torch.ones(2, 3, 7, 10, 10), torch.ones(2, 3, 100, dtype=torch.bool)
    expected = [plain.reset(seed=0), plain.step(actions := plain.sample_actions())]
    envs.reset(seed=0, out=(obs[0], masks[0]))
    assert envs.step(actions, out=(row := obs[1], masks[1]))[0] is row
    assert_same(
        [*obs, *masks], [one[0] for one in expected] + [e[-1]["action_mask"] for e in expected]
    )


def test_one_board_writes_into_out_too():
    env, out = Env("6x6"), (np.ones((7, 6, 6), np.uint8), np.ones(36, np.int8))
    assert env.reset(out=out)[0] is out[0]
    assert np.array_equal(out[0], Board("6x6").observation())
    env.step(origin := int(out[1].argmax()), out=out)
    assert out[0][4].argmax() == origin
    assert np.array_equal(out[1], env.action_masks())


def wrong_outs():
    obs, mask = np.zeros((2, 7, 10, 10), np.uint8), np.zeros((2, 100), np.int8)
    locked = obs.copy()
    locked.setflags(write=False)
    return [
        (obs, "must be a pair"),
        ((obs, mask, mask), "must be a pair"),
        ((obs.tolist(), mask), "numpy array or a tensor, not list"),
        ((obs[:1], mask), r"observations of out= must have shape \[2, 7, 10, 10\]"),
        ((obs, mask.T.copy()), "masks of out= must have shape"),
        ((obs.astype(np.float32), mask), "must be uint8, not float32"),
        ((obs, mask.astype(object)), "must be int8, not object"),
        ((np.asfortranarray(obs), mask), "C-contiguous"),
        ((obs, np.zeros((2, 200), np.int8)[:, ::2]), "C-contiguous"),
        ((locked, mask), "must be writable"),
        ((obs, obs.view(np.int8).ravel()[-200:].reshape(2, 100)), "overlap"),
        ((torch.zeros(obs.shape, dtype=torch.uint8, device="meta"), mask), "on the CPU"),
        ((torch.zeros(obs.shape, requires_grad=True), mask), "cannot be written to"),
    ]


@pytest.mark.parametrize(("out", "message"), wrong_outs())
def test_a_wrong_out_is_refused_and_no_board_moves(out, message):
    envs = VectorEnv(2)
    envs.reset(seed=0)
    actions, before = envs.sample_actions(), pickle.dumps(envs)
    for call in envs.step, envs.send, lambda _, out: envs.reset(out=out):
        with pytest.raises((TypeError, ValueError), match=message):
            call(actions, out)
    assert pickle.dumps(envs) == before


def test_actions_may_not_lie_in_out():
    envs = VectorEnv(2)
    obs, info = envs.reset(seed=0)
    actions = obs.reshape(-1)[:16].view(np.int64)
    actions[:] = envs.sample_actions()
    with pytest.raises(ValueError, match="actions overlap"):
        envs.step(actions, (obs, info["action_mask"]))


@pytest.mark.parametrize("opponent", [None, "greedy", FirstLegal()])
def test_only_recv_may_follow_send(opponent):
    plain, envs = (VectorEnv(2, record=True, opponent=opponent) for _ in range(2))
    plain.reset(seed=0), envs.reset(seed=0)
    actions, state = plain.sample_actions(), envs.get_state()
    with pytest.raises(RuntimeError, match="needs a send"):
        envs.recv()
    envs.send(sent := actions.copy())
    sent[:] = -1
    calls = [envs.reset, envs.sample_actions, envs.action_masks, envs.get_state, envs.take_games]
    calls += [lambda: envs.step(actions), lambda: envs.send(actions), lambda: envs.board(0)]
    for call in [*calls, lambda: envs.set_state(state), lambda: pickle.dumps(envs)]:
        with pytest.raises(RuntimeError, match=r"call recv\(\)"):
            call()
    assert_same(plain.step(actions), envs.recv())


@pytest.mark.parametrize("closes", [False, True])
def test_a_sent_step_outlives_its_environment_and_its_arrays(closes):
    for _ in range(5):
        envs = VectorEnv(2000, opponent="greedy:moves=8", side="white", actions="phase")
        obs, info = envs.reset(seed=0)
        kept = np.full_like(info["action_mask"], 7)
        envs.send(envs.sample_actions(), (np.empty_like(obs), kept))
        if closes:
            envs.close()
        else:
            del envs
            gc.collect()
        assert kept.max() == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it has no fork")
def test_a_forked_child_receives_a_step_that_was_sent_and_sends_its_own():
    script = """
import os, numpy as np, amazons
plain = amazons.VectorEnv(5000, threads=1)
envs = amazons.VectorEnv(5000, threads=2, copy=False, readonly=True)
plain.reset(seed=0), envs.reset(seed=0)
envs.send(actions := plain.sample_actions())
child = os.fork()
for _ in range(4):
    assert np.array_equal(plain.step(actions)[0], envs.recv()[0])
    envs.send(actions := plain.sample_actions())
if child:
    print(os.waitpid(child, 0)[1])
"""
    assert run_python(script) == "0"


@pytest.mark.parametrize("mover", ["caller", "opponent"])
def test_a_tensor_may_move_while_a_step_holds_it(mover):
    out = torch.zeros((4096, 7, 10, 10), dtype=torch.uint8), torch.zeros((4096, 100), dtype=bool)

    class Mover(FirstLegal):
        def act(self, obs, mask):
            for tensor in out:
                tensor.share_memory_()
            return super().act(obs, mask)

    if mover == "caller":
        envs, twin = VectorEnv(4096), VectorEnv(4096)
        envs.reset(seed=0), twin.reset(seed=0)
        envs.send(envs.sample_actions(), out=out)
        out[0].share_memory_()
        found, expected = envs.recv()[0], twin.step(twin.sample_actions())[0]
    else:
        envs, twin = (VectorEnv(4096, opponent=o, side="black") for o in (Mover(), FirstLegal()))
        found, expected = envs.reset(seed=0, out=out)[0], twin.reset(seed=0)[0]
    assert found is out[0]
    assert np.array_equal(found, expected)


def test_an_array_whose_tensor_has_moved_is_not_written():
    tensor, envs = torch.zeros((64, 7, 10, 10), dtype=torch.uint8), VectorEnv(64)
    envs.reset(seed=0)
    envs.send(envs.sample_actions(), out=(tensor.numpy(), np.zeros((64, 100), bool)))
    tensor.share_memory_()
    with pytest.raises(ValueError, match="whose memory has moved"):
        envs.recv()
