"""Networks on any size, the lookahead planes, and data sets."""

import json
import random

import amazons
import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from amazons import Board, Positions, VectorEnv, arrays, match, selfplay, train
from amazons.train import _ppo
from stored import DATA, batch_of_positions
from torch import nn

SMALL, WIDE = "Q3/4/4/3q w", "Q4/5/4q w"
BRIEF = {
    "ppo": {"steps": 600, "boards": 16, "batch_size": 64, "progress": False},
    "alphazero": {"steps": 300, "games": 16, "simulations": 4, "progress": False},
}
each_trainer = pytest.mark.parametrize("name", list(BRIEF))


@pytest.fixture(autouse=True)
def unmeasured(monkeypatch, unrated):
    monkeypatch.setattr(_ppo, "win_rate", lambda *_, **__: 0.5)


def uniform(obs):
    return np.zeros((len(obs), obs[0, 0].size)), np.zeros(len(obs))


def generate(out, setup="6x6", evaluate=uniform, **options):
    options = {"games": 40, "simulations": 4, "seed": 0, "progress": False} | options
    return selfplay.generate(evaluate, setup=setup, out=out, **options)


class Seeing(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.sizes = nn.Conv2d(11, 2, 1), set()

    def forward(self, obs):
        self.sizes |= {obs.shape[2:]} if torch.is_grad_enabled() and len(obs) > 2 else set()
        logits, value = self.layer(obs).flatten(2).unbind(1)
        return logits, value.mean(1).tanh()


@each_trainer
def test_one_module_learns_each_size_of_a_list(name):
    module = getattr(train, name)([SMALL, WIDE], network=Seeing(), **BRIEF[name])
    assert module.sizes == {(4, 4), (3, 5)}


@each_trainer
def test_a_network_warns_once_of_a_size_that_it_has_not_learned(name, tmp_path):
    getattr(train, name)([SMALL, WIDE], out=tmp_path, **BRIEF[name])
    getattr(train, name)(out=tmp_path, resume=True, steps=900, progress=False)
    network = train.Network.load(tmp_path / "model.safetensors")
    match(network, "random", games=2, setup=WIDE)
    with pytest.warns(UserWarning, match="trained for 4x4 and 5x3, and this board is 6x6") as said:
        match(network, "random", games=4, setup="6x6")
    assert len(said) == 1


@each_trainer
def test_a_list_that_cannot_be_learned_is_refused_before_anything_is_written(name, tmp_path):
    class Fixed(Seeing):
        def forward(self, obs):
            return super().forward(obs.view(len(obs), 11, 4, 4))

    for setups, options, cause in [
        ([SMALL, WIDE], {"network": Fixed()}, "the 5x3 board"),
        ([SMALL, Board(WIDE, misere=True)], {}, "variant"),
        ([], {}, "setup"),
    ]:
        with pytest.raises(ValueError, match=cause):
            getattr(train, name)(setups, out=tmp_path / "run", **BRIEF[name], **options)
        assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("variant", [{}, {"misere": True}, {"teams": True}], ids=str)
def test_a_network_finds_the_lookahead_planes_that_an_environment_gives(variant):
    envs = [VectorEnv(8, "6x6", territory=kind, **variant) for kind in ("lookahead", True, False)]
    seen = [one.reset(seed=0)[0] for one in envs]
    network = train.Network(seen[0].shape[1:], channels=4)
    network.amazons_spec["misere"] = variant.get("misere")
    for _ in range(70):
        assert np.array_equal(seen[0][:, : seen[1].shape[1]], seen[1])
        values = [network.evaluate(obs)[1] for obs in seen]
        assert np.array_equal(values[0], values[1])
        assert np.array_equal(values[0], values[2])
        actions = envs[0].sample_actions()
        seen = [one.step(actions)[0] for one in envs]


@pytest.mark.parametrize("evaluate", [uniform, "search:nodes=200"])
def test_without_adjudication_each_game_is_played_to_its_last_move(tmp_path, evaluate):
    def finished(adjudicate):
        generate(out := tmp_path / str(adjudicate), evaluate=evaluate, adjudicate=adjudicate)
        rows = pq.read_table(out).to_pylist()
        return [amazons.Game(row["start"], row["moves"]).board().is_over for row in rows]

    assert all(finished(False))
    assert not all(finished(True))
    with pytest.raises(FileExistsError, match="a different value of endings"):
        generate(tmp_path / "False", evaluate=evaluate, resume=True)


def test_the_engine_teaches_a_side_that_is_far_ahead_to_waste_no_square(tmp_path):
    generate(tmp_path, "Q4*q/5*1/5**/5** w", "search:nodes=200", adjudicate=False, games=10)
    for row in pq.read_table(tmp_path).to_pylist():
        game = amazons.Game(row["start"], row["moves"])
        assert game.board(1).territory().queen_totals[0] == 18


def test_the_parts_split_the_games_the_same_way_for_any_seed(tmp_path):
    generate(tmp_path / "a", games=100, games_per_shard=30)
    generate(tmp_path / "b", WIDE)

    def rows(**options):
        batches = selfplay.load(tmp_path, augment=False, validation=0.2, batch_size=50, **options)
        return sorted(
            (obs.shape, obs.tobytes(), policy.tobytes())
            for batch in batches
            for obs, policy in zip(batch.obs, batch.policy, strict=True)
        )

    whole, held_out = rows(), rows(part="validation", seed=1)
    assert held_out == rows(part="validation", seed=2)
    assert sorted(held_out + rows(part="train", seed=3)) == whole
    assert 0.1 < len(held_out) / len(whole) < 0.3
    assert {row[0] for row in whole} == {(7, 6, 6), (7, 3, 5)}
    assert selfplay.count(tmp_path) == (140, len(whole))
    with pytest.raises(ValueError, match="leaves no game in the part 'validation'"):
        selfplay.load(tmp_path, part="train", validation=1e-9)


def test_saved_positions_keep_their_variant_and_columns(tmp_path):
    batch, path = batch_of_positions(), tmp_path / "p.parquet"
    columns = {"moves": np.arange(6).reshape(2, 3), "name": np.array(["é", "b"])}
    batch.save(path, **columns, value=torch.ones(2, requires_grad=True))
    for file in path, DATA / "positions-1.parquet":
        loaded, found = Positions.load(file)
        assert loaded == batch
        assert {name: array.tolist() for name, array in found.items()} == {
            "moves": [[0, 1, 2], [3, 4, 5]],
            "name": ["é", "b"],
            "value": [1, 1],
        }
    batch[:0].save(path)
    assert len(Positions.load(path)[0]) == 0


@pytest.mark.parametrize("columns", [{"a": [1]}, {"a": 1}, {"fen": [1, 2]}, {"a": [None, 1]}])
def test_a_bad_column_is_named_and_nothing_is_written(tmp_path, columns):
    with pytest.raises((ValueError, TypeError), match=f"the column '{next(iter(columns))}'"):
        batch_of_positions().save(tmp_path / "p", **columns)
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_or_newer_file_of_positions_is_refused_by_name(tmp_path):
    path, table = tmp_path / "p", pq.read_table(DATA / "positions-1.parquet")
    about = json.loads(table.schema.metadata[b"amazons"])
    changes = [
        {"version": 2},
        {"like": "?"},
        {"shapes": 3},
        {"shapes": {"moves": [9]}},
        {"kind": 1},
    ]
    for change in changes:
        pq.write_table(table.replace_schema_metadata({"amazons": json.dumps(about | change)}), path)
        with pytest.raises(ValueError, match=str(path.name)):
            Positions.load(path)
    rng, content, outcomes = random.Random(0), (DATA / "positions-1.parquet").read_bytes(), []
    for _ in range(400):
        at = rng.randrange(len(content))
        path.write_bytes(content[:at] + rng.randbytes(1) + content[at + rng.choice([1, 1, 9]) :])
        try:
            outcomes.append(Positions.load(path)[0] == batch_of_positions())
        except ValueError as error:
            outcomes.append(str(path) in str(error))
    assert all(outcomes)


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_a_transformed_tensor_stays_a_tensor_on_its_device(device):
    envs, symmetry = VectorEnv(16, "6x6", opening_turns=4), np.arange(16) % 8
    obs, info = envs.reset(seed=0)
    given = {"mask": info["action_mask"], "action": envs.sample_actions()}
    expected = arrays.transform(obs, symmetry, **given)
    # Actions are checked, and a tensor on `meta` has no values.
    if device == "meta":
        del given["action"]
    tensors = {name: torch.as_tensor(array).to(device) for name, array in given.items()}
    found = arrays.transform(torch.as_tensor(obs).to(device), symmetry, **tensors)
    for name in "obs", *given:
        tensor, array = getattr(found, name), getattr(expected, name)
        assert (tensor.device.type, tensor.shape) == (device, array.shape)
        assert device == "meta" or np.array_equal(tensor, array)


def test_a_checkpoint_gains_the_lookahead_planes_and_answers_as_before():
    options = {"steps": 1, "learning_rate": 0, "rate_games": 2, "boards": 8, "progress": False}
    wider = train.ppo("6x6", network="trained-6x6-v1", territory="lookahead", **options)
    board = amazons.play("greedy", "greedy", "6x6", seed=0).board(4)
    before = train.Network.load("trained-6x6-v1").evaluate(board.observation(True)[None])
    assert wider.shape == (23, 6, 6)
    assert wider.evaluate(board.observation("lookahead")[None])[0] == pytest.approx(
        before[0], abs=1e-4
    )
