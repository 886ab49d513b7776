import collections

import numpy as np
import pytest
from amazons import arrays, selfplay
from helpers import assert_same


def flat(obs):
    return obs[:, 3].reshape(len(obs), -1).cumsum(1) / 9, obs[:, 0, 0].mean(1)


def generate(out, setup="6x6", **options):
    options |= {"games": 4, "games_per_shard": 2, "simulations": 4, "seed": 0}
    return selfplay.generate(flat, setup=setup, out=out, **options)


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("games"))


def rows(*batches):
    return [b"".join(map(np.ndarray.tobytes, map(np.array, r))) for b in batches for r in zip(*b)]  # noqa: B905


@pytest.mark.parametrize("territory", [False, True, "lookahead"])
def test_it_draws_what_load_yields_and_each_about_as_often(shards, territory):
    (replay := selfplay.Replay(10**6, territory, augment=False, seed=0)).add(shards)
    stored = collections.Counter(rows(*selfplay.load(shards, territory=territory, augment=False)))
    assert len(replay) == stored.total() == selfplay.count(shards)[1]
    drawn = collections.Counter(rows(replay.sample(60 * len(replay))))
    assert drawn.keys() == stored.keys()
    assert all(25 < drawn[row] / count < 100 for row, count in stored.items())


def test_it_keeps_the_newest_samples(shards):
    replay = selfplay.Replay(capacity := selfplay.count(shards[1])[1], augment=False, seed=0)
    for shard in shards:
        replay.add(shard)
    assert len(replay) == capacity
    assert {*rows(replay.sample(5000))} == {*rows(*selfplay.load(shards[1], augment=False))}


def test_a_symmetry_moves_planes_mask_policy_and_ownership_alike(shards):
    [whole], images = (
        selfplay.load(shards, batch_size=10**6, territory="lookahead", augment=False),
        set(),
    )
    for symmetry in range(8):
        obs, mask, policy, ownership = (
            arrays.transform(a.reshape(len(a), -1, 6, 6), symmetry).obs
            for a in (whole.obs, whole.mask, whole.policy, whole.ownership)
        )
        images |= {*rows([obs, mask, policy, whole.value, whole.search_value, ownership])}
    (replay := selfplay.Replay(10**6, "lookahead", seed=0)).add(shards)
    assert {*rows(replay.sample(30_000))} == images


def test_a_seed_repeats_and_batches_are_drawn_ahead_in_order(shards):
    a, b = (selfplay.Replay(100, seed=3) for _ in "ab")
    a.add(shards), b.add(shards)
    assert_same([a.sample(8) for _ in range(5)], [*b.batches(8, 5)])


def test_each_batch_has_one_size(shards, tmp_path):
    (replay := selfplay.Replay(1000, seed=0)).add([*shards, *generate(tmp_path, "8x8")])
    assert {replay.sample(4).obs.shape for _ in range(40)} == {(4, 7, 6, 6), (4, 7, 8, 8)}


def test_bad_input_adds_nothing(shards, tmp_path):
    (tmp_path / "bad.parquet").write_bytes(b"no shard")
    replay = selfplay.Replay(1000)
    with pytest.raises(ValueError, match=r"bad\.parquet"):
        replay.add([*shards, tmp_path / "bad.parquet"])
    with pytest.raises(ValueError, match="is empty"):
        replay.sample(1)
    with pytest.raises(ValueError, match="capacity must be at least 1"):
        selfplay.Replay(0)
