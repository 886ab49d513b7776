import copy
import pickle

import amazons
import numpy as np
import pytest
import torch
from amazons.integrations.pettingzoo import env as make
from helpers import FakeTime, assert_same, legal_action, run_python
from pettingzoo.test import api_test, seed_test

VARIANTS = {
    "standard": {},
    "misere": {"setup": "6x6", "misere": True},
    "teams": {"setup": "6x6-4", "teams": True},
    "turns": {"setup": "6x6", "actions": "turn", "dtype": np.float32, "first": "black"},
    "blitz": {"setup": "6x6", "clock": amazons.Clock(60, now=FakeTime())},
    "opponent": {"setup": "6x6", "opponent": "random", "side": "black"},
    "team opponent": {"setup": "6x6-4", "teams": True, "opponent": "random", "side": "random"},
}
variants = pytest.mark.parametrize("options", VARIANTS.values(), ids=VARIANTS)


def finish(env, rng):
    """Play a game out at random, and return what each agent is told at the end."""
    told = {}
    for agent in env.agent_iter():
        obs, reward, over, _, _ = env.last()
        if over:
            told[agent] = reward
        else:
            assert reward == 0
        env.step(None if over else legal_action(rng, obs["action_mask"]))
    return told


@variants
@pytest.mark.filterwarnings("ignore:reset.. ignores the option")
def test_it_passes_the_api_test(options):
    api_test(make(**options))


@variants
def test_it_passes_the_seed_test(options):
    seed_test(lambda: make(**options))


@variants
def test_it_shows_what_env_shows(options):
    env, plain, rng = make(**options), amazons.Env(**options), np.random.default_rng(0)
    env.reset(seed=3)
    (obs, info), over = plain.reset(seed=3), False
    while not over:
        seat = info.get("seat", info["player"])
        assert env.agent_selection == f"{amazons.Color(seat % 2)}_{seat // 2}"
        mask = info.pop("action_mask")
        assert_same(env.last(), ({"observation": obs, "action_mask": mask}, 0, False, False, info))
        action = legal_action(rng, mask)
        env.step(action)
        obs, _, over, _, info = plain.step(action)
    assert all(env.terminations.values())


@variants
def test_winners_and_losers_all_receive_their_rewards(options):
    env, rng = make(record=True, **options), np.random.default_rng(0)
    for seed in range(8):
        env.reset(seed=seed)
        agents = list(env.agents)
        told = finish(env, rng)
        (game,) = env.native.take_games()
        assert told == {a: 1 if a.startswith(str(game.winner)) else -1 for a in agents}


@pytest.mark.parametrize(
    ("options", "agents"),
    [
        ({}, ["white_0", "black_0"]),
        ({"teams": True}, ["white_0", "black_0", "white_1", "black_1"]),
        ({"opponent": "random"}, ["white_0"]),
        ({"opponent": "random", "side": amazons.Color.BLACK}, ["black_0"]),
        ({"opponent": "random", "side": "black", "teams": True}, ["black_0", "black_1"]),
    ],
)
def test_each_seat_of_the_caller_is_an_agent(options, agents):
    env = make(**options)
    env.reset()
    assert env.agents == env.possible_agents == agents


def test_only_the_agent_due_has_legal_actions():
    env = make()
    env.reset()
    due, waiting = env.observe("white_0"), env.observe("black_0")
    assert due["action_mask"].sum() == 4
    assert not waiting["action_mask"].any()
    assert due["action_mask"].dtype == waiting["action_mask"].dtype == np.int8
    assert due["observation"].shape == waiting["observation"].shape == (7, 10, 10)
    with pytest.raises(ValueError, match="white_0, black_0, not 'player_0'"):
        env.observe("player_0")


def test_an_illegal_action_raises_and_changes_nothing():
    env = make()
    env.reset()
    before = copy.deepcopy(env.last())
    with pytest.raises(amazons.IllegalActionError):
        env.step(0)
    assert_same(env.last(), before)


def test_an_illegal_action_can_lose_instead():
    env = make(on_illegal="lose")
    env.reset()
    env.step(0)
    assert finish(env, None) == {"white_0": -1, "black_0": 1}


def test_partners_lose_together_on_time():
    now = FakeTime()
    env = make(teams=True, clock=amazons.Clock(5, now=now))
    env.reset()
    now.seconds = 6
    env.step(env.last()[0]["action_mask"].argmax())
    assert finish(env, None) == {"white_0": -1, "white_1": -1, "black_0": 1, "black_1": 1}


def test_an_opponent_may_resign_before_the_first_step():
    env = make(opponent=lambda board: amazons.agents.RESIGN, side="black")
    env.reset()
    assert finish(env, np.random.default_rng(0)) == {"black_0": 1}


def test_reset_takes_a_setup_and_render_draws_it():
    env = make(render_mode="ansi")
    env.reset(options={"setup": amazons.Board("cross", first="black")})
    assert env.agent_selection == "black_0"
    assert env.render() == str(amazons.Board("cross", first="black"))


def test_a_pickle_goes_on_from_the_middle_of_a_turn():
    env = make("6x6", opponent="random")
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    twin = pickle.loads(pickle.dumps(env))
    assert finish(env, np.random.default_rng(0)) == finish(twin, np.random.default_rng(0))
    assert env.native.board == twin.native.board


def test_self_play_teaches_both_agents_to_win():
    # Whoever moves first wins by shooting towards the other amazon, and can lose otherwise.
    env = make("Q3q w", actions="turn")
    torch.manual_seed(0)
    shape = env.observation_space("white_0")["observation"].shape
    net = torch.nn.Linear(np.prod(shape), env.action_space("white_0").n)
    optimizer, results = torch.optim.Adam(net.parameters(), 0.05), []
    for game in range(200):
        first = ("white", "black")[game % 2]
        env.reset(options={"setup": amazons.Board("Q3q w", first=first)})
        chosen, told = dict.fromkeys(env.agents, 0), {}
        for agent in env.agent_iter():
            obs, told[agent], over, _, _ = env.last()
            action = None
            if not over:
                logits = net(torch.tensor(obs["observation"]).float().flatten())
                odds = logits.masked_fill(torch.tensor(obs["action_mask"]) == 0, -1e9).softmax(0)
                action = odds.multinomial(1).item()
                chosen[agent] += odds[action].log()
            env.step(action)
        optimizer.zero_grad()
        sum(-told[agent] * chosen[agent] for agent in told).backward()
        optimizer.step()
        results.append(told[f"{first}_0"])
    assert np.mean(results[-50:]) > 0.9


def test_adapters_load_only_when_they_are_used():
    script = """
import sys, amazons, amazons.integrations
libraries = "pettingzoo", "stable_baselines3", "torch", "torchrl"
print([name for name in libraries if name in sys.modules])
amazons.integrations.pettingzoo.env()
print([name for name in libraries if name in sys.modules], hasattr(amazons.integrations, "other"))
"""
    assert run_python(script).splitlines() == ["[]", "['pettingzoo'] False"]


@pytest.mark.parametrize("extra", amazons.integrations.__all__)
def test_a_missing_library_names_the_install_command(extra):
    script = f"""
import sys, amazons.integrations
sys.modules["pettingzoo"] = sys.modules["torch"] = sys.modules["ray"] = None
amazons.integrations.{extra}
"""
    with pytest.raises(AssertionError, match=rf'extra {extra}: pip install .*"{extra}'):
        run_python(script)
