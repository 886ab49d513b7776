import copy
import multiprocessing
import os
import pickle
import threading
import warnings

import amazons
import gymnasium
import numpy as np
import pytest
import torch
from amazons import Board, Clock, Env, IllegalActionError, VectorEnv, _core
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers
from helpers import assert_same, run_python

SMALL = "Q3/4/3q w"


def started(*args, **options):
    envs = VectorEnv(*args, **options)
    envs.reset(seed=0)
    return envs


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("actions", ["phase", "turn"])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_batch_plays_as_a_list_of_envs_does(mode, actions, reuse):
    ours = VectorEnv(7, SMALL, actions=actions, autoreset_mode=mode, copy=not reuse)
    theirs = SyncVectorEnv([lambda: Env(SMALL, actions=actions)] * 7, autoreset_mode=mode)
    assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    endings = 0
    for _ in range(150):
        chosen = ours.sample_actions()
        (*got, info), (*expected, other) = ours.step(chosen), theirs.step(chosen)
        assert_same(got, expected)
        over = got[2].copy()
        endings += over.sum()
        if mode is AutoresetMode.NEXT_STEP:
            other["action_mask"][over] = 1
        if mode is AutoresetMode.SAME_STEP and over.any():
            assert_same(info["final_obs"], other["final_obs"])
            assert_same(info["_final_obs"], other["_final_obs"])
            for key in ("discount", "winner"):
                other[key][over] = other["final_info"][key][over]
        for key in ("action_mask", "player", "phase", "discount", "winner"):
            assert_same(info[key], other[key])
        assert ("final_obs" in info) == ("final_obs" in other)
        if mode is AutoresetMode.DISABLED and over.any():
            with pytest.raises(RuntimeError, match=f"board {over.argmax()}: the game is over"):
                ours.step(ours.sample_actions())
            resets = [envs.reset(options={"reset_mask": over.copy()})[0] for envs in (ours, theirs)]
            assert_same(*resets)
    assert endings > 20


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
def test_the_thread_count_changes_nothing(mode):
    options = {"opponent": "random", "side": "random", "record": True, "autoreset_mode": mode}
    one, many = (started(16_001, "6x6", threads=threads, **options) for threads in (1, 3))
    for _ in range(45):
        got, expected = (envs.step(envs.sample_actions()) for envs in (many, one))
        assert_same(got[:4], expected[:4])
        assert_same(got[4]["action_mask"], expected[4]["action_mask"])
    assert many.take_games()[::50] == one.take_games()[::50] != []


def test_every_kernel_gives_the_same_arrays():
    script = """
import hashlib, numpy as np, amazons
digest = hashlib.sha256()
for setup in ["standard", "6x6", "8x8", "Q14q/16/16/16/16/16/16/Q14q w", "Q1Q/3/q1q w"]:
    for options in [{}, {"dtype": np.float32, "teams": True}, {"actions": "turn"}]:
        envs = amazons.VectorEnv(13, setup, **options)
        envs.reset(seed=0)
        for _ in range(150):
            obs, reward, _, _, info = envs.step(envs.sample_actions())
            digest.update(obs.tobytes() + reward.tobytes() + info["action_mask"].tobytes())
print(amazons._core.KERNEL, digest.hexdigest())
"""
    runs = [run_python(script, env=os.environ | {"AMAZONS_KERNEL": k}) for k in _core.KERNELS]
    kernels, digests = zip(*map(str.split, runs), strict=True)
    assert (list(kernels), len(set(digests))) == (_core.KERNELS, 1)
    with pytest.raises(AssertionError, match="not a kernel that this machine has"):
        run_python("import amazons", env=os.environ | {"AMAZONS_KERNEL": "abacus"})


needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def step_in_a_child(envs, engine):
    assert (envs.step(envs.sample_actions())[4]["phase"] == 2).all()
    assert engine.select(envs.board(0)) in envs.board(0).legal_moves


@pytest.mark.parametrize("method", [pytest.param("fork", marks=needs_fork), "spawn"])
def test_a_child_process_can_step_and_search_after_threads_have_run(method):
    envs, engine = started(8192, threads=2), amazons.agents.Search(nodes=5000, threads=2)
    envs.step(envs.sample_actions())
    engine.select(envs.board(0))
    context = multiprocessing.get_context(method)
    process = context.Process(target=step_in_a_child, args=(envs, engine), daemon=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        process.start()
    process.join(60)
    assert process.exitcode == 0


def test_make_vec_works_under_gymnasiums_wrappers():
    native = gymnasium.make_vec("Amazons-v0", 5, setup=SMALL)
    assert isinstance(native, VectorEnv)
    envs = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(native))
    envs = wrappers.DictInfoToList(envs)
    envs.reset(seed=0)
    lengths = []
    for _ in range(60):
        obs, _, _, _, infos = envs.step(native.sample_actions())
        lengths += [info["episode"]["l"] for info in infos if "episode" in info]
    assert obs.shape == (5, 7 * 12)
    assert lengths
    assert all(length % 3 == 0 for length in lengths)
    envs.step(envs.action_space.sample())


def test_returned_arrays_never_change_unless_copy_is_false():
    envs = started(300, SMALL)
    kept = [envs.step(envs.sample_actions()) for _ in range(20)]
    frozen = copy.deepcopy(kept)
    for _ in range(20):
        envs.step(envs.sample_actions())
    assert_same(kept, frozen)
    envs = started(300, SMALL, copy=False)
    assert envs.step(envs.sample_actions())[0] is envs.step(envs.sample_actions())[0]


def test_a_reused_buffer_that_the_caller_locked_is_replaced():
    envs = started(8, copy=False)
    locked = envs.step(envs.sample_actions())[0]
    locked.setflags(write=False)
    assert envs.step(envs.sample_actions())[0][:, 5].sum() == 8
    assert locked[:, 5].sum() == 0


def test_no_two_boards_or_neighbouring_seeds_share_a_random_stream():
    def games(seed):
        envs, actions = VectorEnv(64), []
        envs.reset(seed=seed)
        for _ in range(30):
            actions.append(envs.sample_actions())
            envs.step(actions[-1])
        return {tuple(game) for game in np.transpose(actions)}

    assert len(games(0) | games(1) | games(2)) == 3 * 64
    assert games(0) == games(0)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        torch.tensor,
        lambda a: a.astype(np.uint8),
        lambda a: a.astype(np.uint64),
        lambda a: a.astype(">i4"),
        lambda a: np.repeat(a, 3)[::3],
        lambda a: np.frombuffer(b"\0" + a.tobytes(), np.int64, offset=1),
    ],
)
def test_actions_may_come_in_any_integer_form(convert):
    actions = np.array([60, 69, 93, 96])
    assert_same(started(4).step(convert(actions)), started(4).step(actions))


@pytest.mark.parametrize(
    ("actions", "error", "reason"),
    [
        ([93, 93, 0], IllegalActionError, "board 2: action 0"),
        ([93, -7, 93], IllegalActionError, "board 1: action -7 is outside"),
        ([93, 2**70, 93], IllegalActionError, "outside"),
        (np.array([93, 2**63 + 93, 93], np.uint64), IllegalActionError, "outside"),
        ([93, 93], IllegalActionError, r"shape \(3,\)"),
        ([[93], [93], [93]], IllegalActionError, r"shape \(3,\)"),
        ([93, [93, 93], 93], IllegalActionError, "ragged"),
        ([93.0, 93.5, 93.0], TypeError, "integers"),
        ([93, None, 93], TypeError, "integer"),
    ],
)
def test_one_bad_action_moves_no_board(actions, error, reason):
    envs = started(3)
    with pytest.raises(error, match=reason):
        envs.step(actions)
    assert_same(envs.step([93] * 3), started(3).step([93] * 3))


def test_a_masked_action_loses_only_its_own_game():
    _, reward, terminated, _, info = started(3, on_illegal="lose").step([93, 0, 93])
    assert reward.tolist() == [0, -1, 0]
    assert terminated.tolist() == info["illegal"].tolist() == [False, True, False]


@pytest.mark.parametrize("count", [0, -1, 10**9, 10**30, 2.5, None])
def test_an_absurd_count_is_refused(count):
    with pytest.raises((ValueError, TypeError), match="num_envs"):
        VectorEnv(count)


def test_two_threads_take_turns_or_get_a_clear_error():
    envs, errors, steps = started(4096, on_illegal="lose"), set(), []

    def work():
        for _ in range(100):
            try:
                steps.append(len(envs.step(np.full(4096, 93))[1]))
            except RuntimeError as error:
                errors.add(str(error))

    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(steps) == {4096}
    assert all("middle of another call" in error for error in errors)


def test_a_pickle_keeps_every_board_and_stream():
    envs = started(9, SMALL, opponent="random", side="random", record=True, clock=Clock(9))
    for _ in range(20):
        envs.step(envs.sample_actions(), seconds=1)
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(20):
        assert_same(*(one.step(one.sample_actions(), seconds=1) for one in (envs, twin)))
    assert envs.take_games() == twin.take_games() != []
    assert envs.take_games() == []


def test_blitz_charges_what_the_caller_says():
    envs = started(2, clock=Clock(5), step_seconds=1)
    assert envs.step([93, 93])[4]["time_left"].tolist() == [[4, 5], [4, 5]]
    for seconds in (-1, [1, np.nan], [1, 2, 3]):
        with pytest.raises(ValueError, match="seconds"):
            envs.step([33, 33], seconds=seconds)
    _, reward, _, _, info = envs.step([33, 33], seconds=[0.5, 4])
    assert (reward.tolist(), info["time_left"].tolist()) == ([0, -1], [[3.5, 5], [5, 5]])
    with pytest.raises(ValueError, match="step_seconds"):
        started(2, clock=Clock(5)).step([93, 93])


def test_boards_can_be_looked_at_one_by_one():
    envs = started(2, actions="turn", render_mode="ansi")
    envs.step([*envs.encode("d1-d7/g7"), *envs.encode("a4-a5/a6", 1)])
    assert (envs.board(0).arrows, envs.board(-1).arrows) == (["g7"], ["a6"])
    assert envs.render() == (str(envs.board(0)), str(envs.board(1)))
    assert envs.board(0) != Board()
    with pytest.raises(IndexError):
        envs.board(2)
