"""A model knows what it was trained for, nothing about it is guessed, and it stays its owner's."""

import copy
import os
import pickle
import sys

import amazons
import numpy as np
import pytest
import torch
from amazons import Board, Explorer, analyse, match, selfplay, train
from amazons._models import modules
from amazons._models.onnx import OnnxNetwork
from amazons.agents import Neural, Search
from helpers import run_python
from stored import DATA
from test_own_networks import TINY, Mlp, each_trainer, mlp, run, same, unmeasured  # noqa: F401
from torch import nn


class AnyPlanes(nn.Module):
    """It runs on any number of planes, and answers differently for each."""

    def __init__(self):
        super().__init__()
        self.layer = nn.Conv2d(8, 2, 3, padding=1)

    def forward(self, obs):
        out = self.layer(torch.cat([obs[:, :7], obs[:, 7:].sum(1, keepdim=True)], 1))
        return out[:, 0].flatten(1), out[:, 1].mean((1, 2)).tanh()


def games_of(agent):
    return [game.moves for game in match(agent, "random", games=10, setup=TINY, seed=0).games]


@pytest.mark.exports
def test_a_trained_module_its_copy_and_its_export_read_the_planes_that_it_learned(tmp_path):
    module = run("ppo", network=AnyPlanes, territory="lookahead", out=tmp_path / "run")
    train.export(module, tmp_path / "net.onnx")
    bare = AnyPlanes()
    bare.load_state_dict(module.state_dict())
    expected = games_of(Neural(bare, territory="lookahead"))
    assert expected != games_of(Neural(bare, territory=False))
    opened = amazons.Run.open(tmp_path / "run").agent(network=AnyPlanes)
    for agent in module, copy.deepcopy(module), tmp_path / "run", tmp_path / "net.onnx", opened:
        assert games_of(agent) == expected


@pytest.mark.exports
def test_planes_that_are_in_doubt_must_be_named(tmp_path):
    with pytest.raises(ValueError, match="name them with territory="):
        Neural(AnyPlanes()).select(Board(TINY))
    with pytest.raises(ValueError, match="name them with territory="):
        train.export(AnyPlanes(), tmp_path / "net.onnx", TINY)
    train.export(module := AnyPlanes(), tmp_path / "net.onnx", TINY, territory=True)
    assert games_of(tmp_path / "net.onnx") == games_of(Neural(module, territory=True))


def test_a_module_that_ignores_the_further_planes_needs_no_name_for_them():
    class Slicing(Mlp):
        def forward(self, obs):
            return super().forward(obs[:, :7])

    assert games_of(module := Slicing(planes=7)) == games_of(Neural(module, territory=True))


@pytest.mark.exports
@pytest.mark.parametrize("network", [None, Mlp])
def test_a_network_for_misere_and_its_export_play_only_misere(network, tmp_path):
    module = run("ppo", network=network, misere=True, steps=1)
    train.export(module, tmp_path / "m.onnx", TINY)
    for agent in module, tmp_path / "m.onnx":
        assert amazons.play(agent, "random", TINY, misere=True).moves
        with pytest.raises(ValueError, match="trained for misère, and this game is normal"):
            Neural(agent).select(Board(TINY))
    assert games_of(run("ppo", network=module, steps=1))


@pytest.mark.exports
def test_an_export_warns_of_a_size_that_it_has_not_learned(tmp_path):
    train.export(DATA / "checkpoint-1.safetensors", tmp_path / "net.onnx")
    with pytest.warns(UserWarning, match="trained for 4x4, and this board is 6x6"):
        Neural(tmp_path / "net.onnx").select(Board("6x6"))


@each_trainer
def test_a_frozen_trunk_in_evaluation_mode_is_unchanged(name):
    trunk = nn.Sequential(nn.BatchNorm2d(11), nn.Conv2d(11, 11, 1)).requires_grad_(False).eval()
    before, head = copy.deepcopy(trunk), mlp()
    run(name, network=nn.Sequential(trunk, head))
    assert same(trunk, before)
    assert not same(head, mlp())
    assert not trunk.training


def test_a_module_stays_on_its_device_unless_another_is_named(monkeypatch):
    monkeypatch.setattr("amazons._models.model.as_device", torch.device)
    assert modules.device_of(Neural(mlp().to("meta")).model.backend.source).type == "meta"
    Neural(module := mlp(), device="meta")
    assert modules.device_of(module).type == "meta"


@each_trainer
def test_a_resumed_run_is_on_the_device_that_it_had(name, tmp_path):
    run(name, out=tmp_path, steps=1)
    settings = tmp_path / "settings.json"
    settings.write_text(settings.read_text().replace('"cpu"', '"cuda:63"'))
    with pytest.raises(ValueError, match="cannot use the device 'cuda:63'"):
        run(name, out=tmp_path, resume=True)
    run(name, out=tmp_path, resume=True, device="cpu")


@each_trainer
def test_a_copy_that_is_made_during_training_is_a_plain_network(name):
    copies = []
    run(name, callback=lambda _, model: copies.append(pickle.loads(pickle.dumps(model))))
    (plain := train.Network(**copies[-1].blueprint()["network"])).load_state_dict(
        copies[-1].state_dict()
    )
    obs = torch.from_numpy(Board(TINY).observation())[None].float()
    assert all(map(torch.equal, copies[-1](obs), plain(obs)))


@each_trainer
def test_a_module_that_builds_a_table_on_its_first_call_trains_after_it_has_played(name):
    class Tabled(Mlp):
        table = None

        def forward(self, obs):
            self.table = torch.linspace(1, 2, 16) if self.table is None else self.table
            logits, value = super().forward(obs)
            return logits * self.table, value

    games_of(module := Tabled())
    before = copy.deepcopy(module)
    assert not same(run(name, network=module), before)


@each_trainer
def test_a_run_resumes_after_layers_are_frozen_or_thawed_and_with_lazy_ones(name, tmp_path):
    def network(frozen):
        module = Mlp()
        module.layers[1] = nn.LazyLinear(128)
        module.layers[-1].requires_grad_(not frozen)
        return module

    last = run(name, network=network(False), out=tmp_path)
    for steps, frozen in (2000, True), (3000, False):
        module = run(name, network=network(frozen), out=tmp_path, resume=True, steps=steps)
        assert same(module.layers[-1], last.layers[-1]) == frozen
        last = module


def test_ppo_copes_with_a_module_that_overwrites_its_last_outputs():
    class Reusing(Mlp):
        def forward(self, obs):
            outputs = super().forward(obs)
            if torch.is_grad_enabled():
                return outputs
            kept = memory.setdefault(len(obs), outputs)
            return tuple(old.copy_(new) for old, new in zip(kept, outputs, strict=True))

    memory = {}
    assert same(run("ppo", network=Reusing, threads=1), run("ppo", network=Mlp, threads=1))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_forked_child_that_has_used_onnxruntime_exits():
    script = f"""
import os, sys, amazons
agent = amazons.agents.Neural({str(DATA / "export-1.onnx")!r})
boards = [amazons.Board({TINY!r})] * 4000
agent.select_many(boards)
if not os.fork():
    sys.exit(len(agent.select_many(boards)) - 4000)
print(os.wait()[1])
"""
    assert run_python(script) == "0"


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a machine without a GPU")
def test_onnxruntime_never_falls_back_to_the_cpu(capfd, monkeypatch):
    OnnxNetwork.read(path := str(DATA / "export-1.onnx"))
    providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    for listed in providers[1:], providers:
        monkeypatch.setattr(sys.modules["onnxruntime"], "get_available_providers", listed.copy)
        with pytest.raises(ValueError, match="onnxruntime-gpu"):
            Neural(path, device="cuda")
    assert capfd.readouterr().out == ""


class Actor:
    def act(self, obs, mask):
        return mask.argmax(1)


def lowest_first(obs):
    return np.tile(-np.arange(16.0), (len(obs), 1))


def test_a_policy_is_enough_to_play_but_not_to_search():
    class Headless(nn.Module):
        def forward(self, obs):
            return torch.from_numpy(lowest_first(obs))

    assert games_of(Actor()) == games_of(Neural(lowest_first)) == games_of(Headless())
    assert len(amazons.strength(Actor(), 4, setup="6x6", seed=0).games) == 4
    with pytest.raises(ValueError, match="it gave only logits"):
        Neural(lowest_first, simulations=2).select(Board(TINY))


@pytest.mark.parametrize(
    "make",
    [
        mlp,
        lambda: Neural(mlp()),
        lambda: DATA / "checkpoint-1.safetensors",
        lambda: str(DATA / "export-1.onnx"),
        lambda: DATA / "run-3",
        lambda: lambda obs: (lowest_first(obs), np.zeros(len(obs))),
        lambda: "classic",
        lambda: Search(nodes=20),
        train.Evaluation,
    ],
)
def test_any_model_serves_anywhere(make, tmp_path):
    model, board = make(), Board(TINY)
    assert Search(nodes=20, evaluation=model).select(board) in board.legal_moves
    assert analyse(board, nodes=20, evaluation=model).best in board.legal_moves
    game = amazons.play("random", "random", TINY, seed=0)
    assert len(amazons.review(game, nodes=9, evaluation=model).rows) == len(game.moves)
    paths = selfplay.generate(model, setup=TINY, games=2, simulations=4, out=tmp_path)
    assert selfplay.count(paths)[0] == 2
    Explorer(TINY, evaluation=model, show="lines").close()


@pytest.mark.parametrize("name", ["trained-standard", "trained-standard-v1"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_file_answers_as_its_module_does(name, threads):
    module, backend = train.Network.load(name), Neural(name).model.backend
    game, backend.threads = amazons.play("random", "random", seed=0), threads
    obs = np.stack([game.board(turn).observation(True) for turn in range(24)])
    for found, expected in zip(backend(obs), module(torch.from_numpy(obs)), strict=True):
        assert torch.allclose(found, expected, atol=1e-4)


def test_the_trainers_can_be_listed():
    assert {"ppo", "alphazero", "td", "Network", "GraphLayer"} <= set(dir(train))
