"""`sight`, `GraphLayer`, and the network that is made of them."""

import numpy as np
import pytest
import torch
from amazons import Board, States, VectorEnv, arrays, train
from amazons._models.onnx import OnnxNetwork
from amazons._models.sight import by_tensors
from test_states import wandered

SETUPS = ["standard", "6x6", "Q6/7/6q w", "Q/1/1/q w", "Q15/16/16/16/16/16/16/15q w"]


def network(planes=7):
    torch.manual_seed(0)
    made = train.Network((planes, 6, 6), architecture="graph", channels=8, blocks=2)
    made.policy.reset_parameters()
    return made


def walked(obs):
    """By stepping along each line."""
    _, height, width = obs.shape
    found, is_open = np.zeros((height, width, height, width), obs.dtype), obs[3] | obs[4]
    for row, column, down, right in np.ndindex(height, width, 3, 3):
        for distance in range(1, 16) if (down, right) != (1, 1) else ():
            y, x = row + (down - 1) * distance, column + (right - 1) * distance
            if not (0 <= y < height and 0 <= x < width):
                break
            found[row, column, y, x] = 1 + (distance == 1)
            if not is_open[y, x]:
                break
    return found.reshape(height * width, -1)


@pytest.mark.parametrize("setup", SETUPS)
def test_sight_is_the_reach_of_the_rules_in_every_phase(setup):
    states = wandered(setup, 120)[::7]
    obs, masks = states.observations(), states.masks()
    seen = arrays.sight(obs)
    assert np.array_equal(seen, [*map(walked, obs)])
    for other in arrays.sight, by_tensors:
        assert np.array_equal(other(torch.from_numpy(obs).float()), seen)
    for row in np.flatnonzero((states.phase > 0) & (states.winner < 0)):
        reach = seen[row, (obs[row, 4] + obs[row, 5]).argmax()] * obs[row, 3].ravel()
        assert np.array_equal(reach > 0, masks[row])


@pytest.mark.parametrize("symmetry", range(8))
def test_a_mirrored_or_rotated_board_gives_the_same_outputs(symmetry):
    logits, value = network().evaluate(obs := wandered("8x8").observations())
    moved = arrays.transform(obs, symmetry, policy=logits)
    for ours, theirs in zip(network().evaluate(moved.obs), (moved.policy, value), strict=True):
        assert np.allclose(ours, theirs, atol=1e-5)


def test_an_export_equals_its_module_on_three_sizes(tmp_path):
    train.export(module := network(), path := tmp_path / "graph.onnx")
    for setup in SETUPS[:3]:
        obs = wandered(setup).observations()
        for ours, theirs in zip(
            module.evaluate(obs), OnnxNetwork.read(str(path))(obs), strict=True
        ):
            assert np.allclose(ours, theirs, atol=1e-4)


def test_a_network_ignores_planes_beyond_its_own():
    states = wandered("6x6")
    assert np.array_equal(*(network().evaluate(states.observations(t))[0] for t in (False, True)))


def test_it_runs_with_teams_and_on_any_device():
    obs = torch.from_numpy(States("6x6", teams=True).observations())
    assert network(10).to("meta")(obs.to("meta"))[0].shape == (1, 36)


@pytest.mark.parametrize(
    ("obs", "cause"),
    [
        (VectorEnv(2, packed=True).reset()[0], "call arrays.unpack"),
        (np.zeros((2, 4, 6, 6)), "has 4 planes"),
        (np.ones((2, 7, 6, 6)), "planes"),
        (torch.from_numpy(Board().observation())[None].permute(0, 2, 3, 1), "planes"),
    ],
)
def test_planes_that_are_packed_or_not_ours_are_refused(obs, cause):
    with pytest.raises(ValueError, match=cause):
        arrays.sight(obs)


def test_a_layer_names_the_shapes_that_it_takes():
    with pytest.raises(ValueError, match=r"takes \(batch, squares, 8\)"):
        train.GraphLayer(8)(torch.zeros(1, 8, 36), torch.zeros(1, 36, 36))
