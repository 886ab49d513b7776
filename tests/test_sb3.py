import functools

import amazons
import gymnasium
import numpy as np
import pytest
import torch
from amazons.integrations.sb3 import BoardCNN, VecEnv
from helpers import assert_same
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor

VARIANTS = {
    "standard": {},
    "misere": {"setup": "6x6", "misere": True, "side": "random"},
    "teams": {"setup": "6x6-4", "teams": True},
    "turns": {"setup": "6x6", "actions": "turn", "dtype": np.float32},
    "blitz": {"setup": "6x6", "clock": amazons.Clock(10), "step_seconds": 1},
}
variants = pytest.mark.parametrize("options", VARIANTS.values(), ids=VARIANTS)
CNN = {"features_extractor_class": BoardCNN, "net_arch": []}


def learner(env, policy="MlpPolicy", **settings):
    settings = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, **settings}
    return MaskablePPO(policy, env, seed=0, device="cpu", **settings)


# The checker takes any space with three axes for a picture.
@pytest.mark.filterwarnings("ignore:It seems that your observation .*is an image")
@pytest.mark.filterwarnings("ignore:The minimal resolution for an image")
@pytest.mark.filterwarnings("ignore:Treating image space as channels-last")
@pytest.mark.parametrize(
    "options",
    [{}, {"opponent": "random"}, {"teams": True, "misere": True}, {"actions": "turn"}],
    ids=str,
)
def test_env_passes_the_checker(options):
    check_env(amazons.Env(on_illegal="lose", **options))


@variants
def test_it_shows_what_vector_env_shows(options):
    envs = VecEnv(4, opponent="random", **options)
    plain = amazons.VectorEnv(4, opponent="random", **options)
    envs.seed(5)
    assert_same(envs.reset(), plain.reset(seed=5)[0])
    finished = 0
    for _ in range(150):
        assert_same(get_action_masks(envs), plain.action_masks())
        actions = plain.sample_actions()
        *results, infos = envs.step(actions)
        *expected, _, info = plain.step(actions)
        assert_same(results, expected)
        for key in info.keys() & {"player", "phase", "discount", "winner", "seat", "time_left"}:
            assert_same([own[key] for own in infos], info[key])
        finished += results[2].sum()
    assert finished >= 4


def test_the_terminal_observation_survives_the_autoreset():
    envs = VecEnv(3, "6x6", opponent="random", record=True)
    start, seen = envs.reset()[0], []
    while len(seen) < 6:
        obs, _, dones, infos = envs.step(envs.native.sample_actions())
        assert ["terminal_observation" in info for info in infos] == dones.tolist()
        assert (obs[dones] == start).all()
        seen += [info for info, done in zip(infos, dones, strict=True) if done]
    for info, game in zip(seen, envs.native.take_games(), strict=True):
        assert_same(info["terminal_observation"], game.board(len(game.moves)).observation())
        assert info["TimeLimit.truncated"] is False


def test_each_observation_in_a_rollout_matches_its_mask():
    model = learner(VecEnv(4, "6x6", opponent="random")).learn(1)
    buffer = model.rollout_buffer
    assert_same(buffer.observations[:, 6].reshape(-1, 36), buffer.action_masks)


@pytest.mark.parametrize("option", [{"copy": False}, {"autoreset_mode": "NextStep"}], ids=str)
def test_options_that_would_corrupt_a_rollout_are_refused(option):
    with pytest.raises(TypeError, match=f"takes no {next(iter(option))}="):
        VecEnv(2, **option)


def test_self_play_gets_a_warning(caplog):
    VecEnv(2, opponent="random")
    assert not caplog.text
    VecEnv(2)
    assert "no opponent" in caplog.text


def test_an_illegal_action_raises_and_moves_no_board():
    envs = VecEnv(2, opponent="random")
    envs.reset()
    before = envs.action_masks()
    with pytest.raises(amazons.IllegalActionError, match="board 1"):
        envs.step(np.array([93, 0]))
    assert_same(envs.action_masks(), before)


def test_options_apply_to_the_next_reset_alone():
    envs = VecEnv(2, opponent="random")
    standard, cross = amazons.Board().observation(), amazons.Board("cross").observation()
    envs.set_options({"setup": "cross"})
    assert_same(envs.reset(), [cross, cross])
    envs.set_options([{}, {"setup": "cross"}])
    assert_same(envs.reset(), [standard, cross])
    envs.set_options([{}])
    with pytest.raises(ValueError, match="needs 2 dicts, not 1"):
        envs.reset()
    assert_same(envs.reset(), [standard, standard])


def test_boards_answer_by_index():
    envs = VecEnv(3, opponent="random", side="random", render_mode="ansi")
    envs.reset()
    assert envs.action_masks().shape == (3, 100)
    assert_same(envs.env_method("action_masks", indices=[2, 0]), envs.action_masks()[[2, 0]])
    assert envs.env_method("render", indices=1) == [str(envs.native.board(1))]
    assert not envs.has_attr("label")
    envs.set_attr("label", 7)
    assert envs.get_attr("label", [0, 1]) == [7, 7]
    with pytest.raises(ValueError, match="share their attributes"):
        envs.set_attr("label", 8, 0)
    with pytest.raises(AttributeError, match="no method 'step'"):
        envs.env_method("step", 0)


@variants
def test_every_variant_trains(options):
    model = learner(VecEnv(2, opponent="random", **options), "CnnPolicy", policy_kwargs=CNN)
    before = model.policy.parameters_to_vector()
    after = model.learn(1).policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert (after != before).any()


def test_a_saved_model_has_learnt_to_win_a_tiny_game(tmp_path):
    envs = VecMonitor(VecEnv(16, "Q5q w", opponent="random"))
    model = learner(envs, "CnnPolicy", policy_kwargs=CNN, n_steps=12, learning_rate=3e-3)
    assert evaluate_policy(model, envs, 200, deterministic=False)[0] < 0.7
    model.learn(4000).save(tmp_path / "model")
    loaded = MaskablePPO.load(tmp_path / "model", device="cpu")
    assert evaluate_policy(loaded, envs, 200, deterministic=False)[0] > 0.9


def test_a_plain_env_trains():
    assert learner(amazons.Env(opponent="random"), n_steps=160).learn(1).ep_info_buffer


def test_masks_reach_the_learner_from_a_subprocess():
    make = functools.partial(amazons.Env, "6x6", opponent="random")
    envs = SubprocVecEnv([make], start_method="spawn")
    try:
        # An action that ignored its mask would raise.
        buffer = learner(envs, n_steps=64).learn(1).rollout_buffer
    finally:
        envs.close()
    assert_same(buffer.observations[:, 6].reshape(-1, 36), buffer.action_masks)


def test_whole_turns_pass_the_probability_check():
    model = learner(VecEnv(8, opponent="random", actions="turn"))
    assert model.action_space.n == 6400
    # With one strong favourite, as after long training, 6,400 float32 probabilities miss a sum of
    # 1 by more than PyTorch allows. Before 2.8, sb3-contrib raised on that.
    model.policy.action_net.bias.data[0] = 12
    model.learn(1)


@pytest.mark.parametrize("shape", [(7, 10, 10), (10, 6, 6), (7, 1, 5)])
def test_the_extractor_fits_any_board(shape):
    extractor = BoardCNN(gymnasium.spaces.Box(0, 1, shape), channels=4, layers=3)
    assert extractor.features_dim == 4 * shape[1] * shape[2]
    assert extractor(torch.ones(2, *shape)).shape == (2, extractor.features_dim)


def test_the_extractor_refuses_what_it_cannot_use():
    with pytest.raises(ValueError, match="planes, height, width"):
        BoardCNN(gymnasium.spaces.Box(0, 1, (700,)))
    with pytest.raises(ValueError, match="layers must be at least 1"):
        BoardCNN(amazons.Env().observation_space, layers=0)


def test_the_library_can_tile_the_boards_pictures():
    envs = VecEnv(4, "6x6", opponent="random", render_mode="rgb_array")
    envs.reset()
    height, width, _ = envs.native.render()[0].shape
    assert envs.render().shape == (2 * height, 2 * width, 3)
