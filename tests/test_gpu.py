"""Everything that takes a device, on a GPU. The CPU's answers are the reference."""

import amazons
import numpy as np
import pytest
import torch
from amazons import Board, arrays, train
from amazons.agents import Neural, Search

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
GPU = "cuda"
BRIEF = {"device": GPU, "seed": 0, "rate_games": 2, "progress": False}


def devices(module):
    return {tensor.device.type for tensor in module.state_dict().values()}


@pytest.mark.parametrize(
    ("trainer", "options"),
    [
        (train.ppo, {"boards": 64, "pool": 2}),
        (train.alphazero, {"games": 8}),
        (train.alphazero, {"games": 8, "imitation": 1, "nodes": 100}),
        (train.td, {"games": 8}),
        (train.td, {"games": 8, "architecture": "patterns"}),
    ],
)
def test_a_run_goes_from_the_gpu_to_the_cpu_and_back(trainer, options, tmp_path):
    first = trainer(["6x6", "8x8"], steps=1000, out=tmp_path, **BRIEF, **options)
    assert devices(first) == {GPU}
    for steps, device in (3000, "cpu"), (5000, GPU):
        later = trainer(steps=steps, out=tmp_path, resume=True, device=device, progress=False)
        assert devices(later) == {device}
    pairs = zip(first.parameters(), later.parameters(), strict=True)
    assert any(not torch.equal(before, after) for before, after in pairs)
    agent = Search(nodes=100, evaluation=later) if trainer is train.td else later
    assert len(amazons.match(agent, "random", games=2, setup="6x6", seed=0).games) == 2


def test_a_network_answers_alike_on_the_gpu_and_from_its_export(tmp_path):
    here, there = (train.Network.load("trained-6x6", device) for device in ("cpu", GPU))
    game = amazons.play("greedy", "random", "6x6", seed=0)
    obs = np.stack([game.board(turn).observation(True) for turn in range(8)])
    for ours, theirs in zip(here.evaluate(obs), there.evaluate(obs), strict=True):
        # Convolutions on a GPU keep ten bits of each factor.
        assert np.allclose(ours, theirs, atol=0.05)
    train.export(there, tmp_path / "net.onnx", "6x6")
    assert devices(there) == {GPU}
    exported, plain = (Neural(one).analyse(Board("6x6")) for one in (tmp_path / "net.onnx", here))
    assert exported.value == pytest.approx(plain.value, abs=1e-4)


@pytest.mark.parametrize("limit", ["simulations=50", "seconds=0.02,leaves=128"])
def test_a_search_on_the_gpu_beats_random(limit):
    agent = f"trained-6x6:{limit},device={GPU}"
    assert amazons.match(agent, "random", games=4, setup="6x6", seed=0).wins == 4


def test_planes_stay_on_the_gpu():
    obs, _ = amazons.VectorEnv(4, packed=True).reset(seed=0)
    planes = arrays.unpack(torch.from_numpy(obs).to(GPU), (10, 10))
    turned = arrays.transform(planes, 3).obs
    assert turned.device.type == GPU
    assert np.array_equal(turned.cpu(), arrays.transform(arrays.unpack(obs, (10, 10)), 3).obs)
