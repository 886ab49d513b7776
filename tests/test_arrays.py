import dataclasses
import random

import numpy as np
import pytest
import torch
from amazons import Env, VectorEnv
from amazons.arrays import transform, unpack
from helpers import board_of
from reference import random_naive


def image(grid, symmetry):
    grid = grid[:, ::-1] if symmetry & 1 else grid
    grid = grid[::-1] if symmetry & 2 else grid
    return grid.T if symmetry & 4 else grid


@pytest.mark.parametrize("mode", ["phase", "turn"])
@pytest.mark.parametrize(("width", "height", "count"), [(6, 6, 8), (7, 4, 4)])
def test_the_image_of_a_step_is_the_step_in_the_image(width, height, count, mode):
    rng = random.Random(0)
    for _ in range(6):
        naive = random_naive(rng, width, height, teams=True, arrows=0.3)
        env = Env(board_of(naive), actions=mode)
        obs, info = env.reset()
        mask = info["action_mask"]
        action = rng.choice(np.flatnonzero(mask))
        after = env.step(action)[0]
        policy = np.arange(len(mask), dtype=np.float32)

        def batch(array):
            return np.stack([array] * count)

        got = transform(
            batch(obs), range(count), mask=batch(mask), action=action, policy=batch(policy)
        )
        for symmetry in range(count):
            cells = image(np.array(list(naive.cells)).reshape(height, width), symmetry)
            twin = Env(
                board_of(dataclasses.replace(naive, cells="".join(cells.flat))), actions=mode
            )
            expected, info = twin.reset()
            assert (got.obs[symmetry] == expected).all()
            assert (got.mask[symmetry] == info["action_mask"]).all()
            assert got.policy[symmetry, got.action[symmetry]] == action
            assert (np.sort(got.policy[symmetry]) == policy).all()
            assert (twin.step(got.action[symmetry])[0] == transform(after, symmetry).obs).all()
            alone = transform(obs, symmetry, action=action, whole_turns=mode == "turn")
            assert alone.action == got.action[symmetry]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"symmetry": 4}, "from 0 to 3 on a 5x3 board"),
        ({"symmetry": [0, 1, 2]}, "one number or"),
        ({"symmetry": 0, "action": [0, 15]}, "from 0 to 14"),
        ({"symmetry": 0, "mask": np.zeros((2, 14))}, "not a number of actions"),
        ({"symmetry": 0, "policy": np.zeros((3, 15))}, "policy must be"),
    ],
)
def test_arrays_that_do_not_fit_are_explained(options, reason):
    with pytest.raises(ValueError, match=reason):
        transform(np.zeros((2, 7, 3, 5)), **options)


@pytest.mark.parametrize(("width", "height"), [(10, 10), (16, 8), (8, 8), (1, 7), (5, 3)])
@pytest.mark.parametrize("extras", [False, True])
def test_packed_observations_unpack_to_the_usual_ones(width, height, extras):
    rng = random.Random(0)
    while (start := board_of(random_naive(rng, width, height, teams=extras))).is_over:
        pass
    plain, packed = (VectorEnv(9, start, territory=extras, packed=p) for p in (False, True))
    plain.reset(seed=0)
    assert packed.reset(seed=0)[0] in packed.observation_space
    finals = 0
    while finals < 9:
        actions = plain.sample_actions()
        (obs, _, over, _, info), (bits, *_, twin) = plain.step(actions), packed.step(actions)
        assert np.array_equal(bits, np.packbits(obs.reshape(9, -1, width * height), 2, "little"))
        assert np.array_equal(unpack(bits, (height, width)), obs)
        assert torch.equal(unpack(torch.from_numpy(bits), (height, width)), torch.from_numpy(obs))
        for board in np.flatnonzero(over):
            final = unpack(twin["final_obs"][board], (height, width))
            assert np.array_equal(final, info["final_obs"][board])
            finals += 1


def test_what_is_not_packed_for_that_board_is_refused():
    obs, _ = Env(packed=True).reset()
    with pytest.raises(ValueError, match=r"must be \(\.\.\., 5\)"):
        unpack(obs, (6, 6))
    with pytest.raises(TypeError, match="uint8"):
        unpack(obs.astype(float), (10, 10))
    with pytest.raises(ValueError, match="packed observations are uint8"):
        Env(packed=True, dtype=np.float32)
