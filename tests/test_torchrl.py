import pickle
import re
import warnings
from pathlib import Path

import amazons
import numpy as np
import pytest
import torch
from amazons.integrations.torchrl import Env
from helpers import assert_same
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import ActionMask, Compose, StepCounter, TransformedEnv, check_env_specs
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

with warnings.catch_warnings():
    # The module subclasses a class of its own that it has deprecated.
    warnings.filterwarnings("ignore", "Creating .* which inherits from WeightUpdaterBase")
    from torchrl import collectors

# The second is its name in older versions.
Collector = getattr(collectors, "Collector", None) or collectors.SyncDataCollector

VARIANTS = {
    "standard": {},
    "misere": {"setup": "6x6", "misere": True, "on_illegal": "lose"},
    "teams": {"setup": "6x6-4", "teams": True},
    "turns": {"setup": "6x6", "actions": "turn", "dtype": np.float32},
    "blitz": {"setup": "6x6", "clock": amazons.Clock(10), "step_seconds": 1},
    "opponent": {"setup": "6x6", "opponent": "random", "side": "random"},
}
variants = pytest.mark.parametrize("options", VARIANTS.values(), ids=VARIANTS)


@variants
@pytest.mark.parametrize("num_envs", [1, 3])
def test_it_passes_the_spec_check(num_envs, options):
    check_env_specs(Env(num_envs, **options))


def test_the_spec_check_passes_with_a_device_and_on_a_finished_game():
    check_env_specs(Env(2, "Q1q w", device="cpu"))


@variants
def test_it_shows_what_vector_env_shows(options):
    env, plain = Env(4, **options), amazons.VectorEnv(4, **options)
    env.set_seed(5)
    steps = env.rollout(280 if not options else 100, break_when_any_done=False)
    assert steps["next", "done"].any(1).all()
    obs, info = plain.reset(seed=5)
    for step in steps.unbind(1):
        assert_same(step["observation"].numpy(), obs)
        assert_same(step["action_mask"].numpy(), info["action_mask"])
        for key in info.keys() & {"player", "phase", "seat", "time_left"}:
            assert_same(step[key].squeeze(1).numpy(), info[key])

        obs, reward, over, _, info = plain.step(step["action"].numpy())
        expected = {"reward": reward, "done": over, "terminated": over}
        expected |= {key: info[key] for key in info.keys() & {"discount", "winner", "illegal"}}
        for key, column in expected.items():
            assert_same(step["next", key].squeeze(1).numpy(), column)
        # A finished board shows its last position, not the start of the next game.
        last = [info["final_obs"][i] if over[i] else obs[i] for i in range(4)]
        assert_same(step["next", "observation"].numpy(), last)
        assert step["next", "action_mask"][torch.tensor(over)].all()


def test_the_documented_shapes_and_types_are_the_real_ones():
    page = (Path(__file__).parent.parent / "docs" / "libraries.md").read_text("utf-8")
    rows = re.findall(r"^\| (`.*`) \| `(\(.*\))` \| `(\w+)` \|$", page, re.MULTILINE)
    said = {key.strip("`"): rest for keys, *rest in rows for key in keys.split(", ")}
    step = Env(2).rollout(1)[:, 0]
    real = {**step["next"], "action": step["action"]}
    assert said == {
        key: [str(tuple(value.shape[1:])), str(value.dtype).removeprefix("torch.")]
        for key, value in real.items()
    }


def test_random_actions_stay_legal_under_transforms():
    env = TransformedEnv(Env(3, "6x6"), Compose(StepCounter(50), ActionMask()))
    check_env_specs(env)
    assert env.rollout(120, break_when_any_done=False)["next", "done"].sum() >= 6


def test_finished_boards_can_wait_for_the_rest():
    env = Env(6, "6x6", record=True)
    torch.manual_seed(0)
    steps = env.rollout(200, break_when_any_done=False, break_when_all_done=True)
    lengths = (~steps["next", "done"]).sum((1, 2)) + 1
    assert len(lengths.unique()) > 1
    games = [(3 * len(game.moves), game.winner) for game in env.native.take_games()]
    winners = steps["next", "winner"][:, -1, 0]
    assert sorted(games) == sorted(zip(lengths.tolist(), winners.tolist(), strict=True))


def test_a_board_in_play_cannot_skip_a_step():
    env = Env(2)
    step = env.rand_action(env.reset()).set("_step", torch.tensor([True, False]))
    with pytest.raises(ValueError, match="only a finished one"):
        env.step(step)


def test_an_illegal_action_raises_and_moves_no_board():
    env = Env(2)
    start = env.reset()
    with pytest.raises(amazons.IllegalActionError, match="board 1"):
        env.step(start.set("action", torch.tensor([93, 0])))
    assert_same(env.native.action_masks(), start["action_mask"].numpy())


@pytest.mark.parametrize("option", [{"copy": False}, {"autoreset_mode": "SameStep"}], ids=str)
def test_options_that_would_corrupt_a_rollout_are_refused(option):
    with pytest.raises(TypeError, match=f"takes no {next(iter(option))}="):
        Env(2, **option)


def test_a_seed_serves_one_reset():
    env = Env(4, opponent="random", side="black")
    env.set_seed(1)
    first, second, again = env.reset(), env.reset(), env.reset(seed=1)
    assert (first == again).all()
    assert (first != second).any()


def test_reset_takes_a_setup():
    start = Env(1).reset(options={"setup": "cross"})
    assert_same(start["observation"][0].numpy(), amazons.Board("cross").observation())


def test_a_pickle_goes_on_from_the_middle_of_a_turn():
    env = Env(2, opponent="random")
    step = env.rand_action(env.rollout(2)[:, -1]["next"].exclude("reward"))
    twin = pickle.loads(pickle.dumps(env))
    assert (env.step(step.clone()) == twin.step(step.clone())).all()


@pytest.mark.filterwarnings("ignore:The env passed to Collector is missing transforms")
def test_ppo_learns_to_win_a_tiny_game():
    torch.manual_seed(0)
    env = Env(32, "Q5q w", opponent="random", dtype=np.float32)
    env.set_seed(0)

    def linear(outputs):
        return nn.Sequential(nn.Flatten(-3), nn.Linear(7 * 7, outputs))

    actor = ProbabilisticActor(
        TensorDictModule(linear(7), ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        default_interaction_type="random",
        return_log_prob=True,
    )
    critic = ValueOperator(linear(1), ["observation"])
    advantage, loss = GAE(gamma=1.0, lmbda=0.95, value_network=critic), ClipPPOLoss(actor, critic)
    optimizer, results = torch.optim.Adam(loss.parameters(), 0.05), []
    collector = Collector(env, actor, frames_per_batch=32 * 12, total_frames=32 * 12 * 25)
    for batch in collector:
        with torch.no_grad():
            steps = advantage(batch).reshape(-1)
        terms = loss(steps)
        optimizer.zero_grad()
        (terms["loss_objective"] + terms["loss_critic"]).backward()
        optimizer.step()
        results.append(batch["next", "reward"][batch["next", "done"]].mean())
    collector.shutdown()
    assert results[0] < 0.7 < 0.9 < results[-1]


def test_a_collectors_default_policy_plays_legal_actions():
    collector = Collector(Env(4, "6x6"), frames_per_batch=64, total_frames=640)
    ended = sum(int(batch["next", "done"].sum()) for batch in collector)
    collector.shutdown()
    assert ended >= 4
