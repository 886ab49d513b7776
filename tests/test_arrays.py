import dataclasses
import random

import numpy as np
import pytest
from amazons import Env
from amazons.arrays import transform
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
