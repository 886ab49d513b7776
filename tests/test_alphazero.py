import csv
import itertools
import json
import pickle

import amazons
import pyarrow.parquet as pq
import pytest
import torch
from amazons import VectorEnv, match, play, train
from amazons.agents import Neural
from amazons.cli import main
from forking import run_forked

TINY = "Q3/4/4/3q w"
OPTIONS = {"setup": TINY, "steps": 6000, "simulations": 8, "channels": 16, "progress": False}


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train.alphazero(**OPTIONS, out=folder)
    return folder


def test_a_run_learns_and_keeps_its_settings_checkpoints_data_and_curve(run):
    rows = curve(run)
    assert (
        len(rows) == len(list(run.glob("checkpoints/*"))) == len(list(run.glob("data/*"))) + 1 > 2
    )
    assert float(rows[-1]["ownership_loss"]) < float(rows[1]["ownership_loss"])
    agent = Neural(run / "model.safetensors", simulations=OPTIONS["simulations"])
    low, high = amazons.strength(agent, 64, setup=TINY, seed=0).interval
    assert low < int(rows[-1]["elo"]) < high
    assert '"seed": 0' in (run / "settings.json").read_text()
    result = match(
        run / "model.safetensors", "random", games=200, setup=TINY, opening_turns=0, seed=0
    )
    assert result.score > 0.6


@pytest.mark.parametrize(
    "victim", ["shard-000000.parquet", "00003.safetensors", "state-00003.safetensors"]
)
def test_a_run_killed_in_the_middle_of_a_write_resumes(tmp_path, victim, unrated):
    options = OPTIONS | {"steps": 1200}
    script = f"""
import os, pathlib, amazons.train
real = pathlib.Path.replace
def dying(draft, target):
    if target.name == {victim!r} and os.path.exists({str(tmp_path / "data" / "00002")!r}):
        os.truncate(draft, 10)
        os._exit(0)
    return real(draft, target)
pathlib.Path.replace = dying
amazons.train.alphazero(**{options!r}, out={str(tmp_path)!r})
"""
    run_forked(script)
    assert list(tmp_path.rglob("*.part"))
    shards = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.parquet")}
    assert main(["train", "--resume", "--out", str(tmp_path)]) == 0
    rows = curve(tmp_path)
    assert [int(row["generation"]) for row in rows] == list(range(len(rows)))
    assert int(rows[-1]["steps"]) >= options["steps"]
    assert all(path.stat().st_mtime_ns == written for path, written in shards.items())
    assert list(tmp_path.rglob("*.part")) == []


def test_ctrl_c_saves_the_network_that_it_returns(tmp_path, capsys):
    def loss(model, batch):
        if len(curve(tmp_path)) > 1:
            raise KeyboardInterrupt
        return train.alphazero_loss(model, batch)

    network = train.alphazero(TINY, steps=10**6, simulations=2, loss=loss, out=tmp_path)
    row = curve(tmp_path)[-1]
    assert f"Stopped after {int(row['steps']):,} steps" in capsys.readouterr().out
    for name in "model.safetensors", row["checkpoint"]:
        assert torch.equal(network.stem.weight, train.Network.load(tmp_path / name).stem.weight)


def test_a_folder_with_another_run_is_left_alone(run, tmp_path):
    before = (run / "settings.json").read_text()
    with pytest.raises(FileExistsError, match="not empty"):
        train.alphazero(**OPTIONS, out=run)
    with pytest.raises(ValueError, match="another game"):
        train.alphazero("6x6", out=run, resume=True)
    with pytest.raises(FileNotFoundError, match="there is no run"):
        train.alphazero(out=tmp_path, resume=True)
    train.ppo(TINY, steps=1, out=tmp_path, progress=False)
    with pytest.raises(ValueError, match="of a ppo run, not of alphazero"):
        train.alphazero(out=tmp_path, resume=True)
    assert (run / "settings.json").read_text() == before


def test_a_checkpoint_from_either_trainer_is_an_agent_everywhere(run, tmp_path, capsys):
    train.ppo(TINY, steps=1, out=tmp_path, progress=False)
    plain, searching = str(tmp_path / "model.safetensors"), f"{run}/model.safetensors:simulations=8"
    assert play(plain, searching, TINY).reason == "no moves"
    assert main(["match", searching, plain, "--setup", TINY, "--games", "4"]) == 0
    assert "simulations=8 against" in capsys.readouterr().out
    envs = VectorEnv(5, TINY, opponent=Neural(plain, simulations=4), side="black")
    envs.reset(seed=0)
    twin = pickle.loads(pickle.dumps(envs))
    assert (envs.step(envs.sample_actions())[0] == twin.step(twin.sample_actions())[0]).all()
    with pytest.warns(UserWarning, match="trained for 4x4, and this board is 6x6"):
        play(plain, "random", "6x6")
    with pytest.raises(ValueError, match="another variant"):
        play(plain, "random", "6x6", teams=True)


def test_without_search_it_takes_the_networks_likeliest_actions(run):
    network, env = train.Network.load(run / "model.safetensors"), amazons.Env(TINY)
    (obs, info), actions, board = env.reset(), [], env.board
    for _ in range(3):
        logits, _ = network(torch.from_numpy(obs)[None])
        actions.append(
            int(logits[0].masked_fill(torch.tensor(info["action_mask"]) == 0, -99).argmax())
        )
        obs, _, _, _, info = env.step(actions[-1])
    assert amazons.Env(TINY).encode(Neural(network).select(board)) == actions


def test_a_match_between_networks_batches_their_evaluations():
    sizes = []

    def evaluate(obs):
        sizes.append(len(obs))
        return obs[:, 3].reshape(len(obs), -1), obs[:, 0, 0, 0]

    a, b = Neural(evaluate, simulations=4, leaves=1), Neural(evaluate)
    batched = match(a, b, games=40, setup="6x6", seed=0)
    assert max(sizes) == 20
    alone = match(a.select, b.select, games=40, setup="6x6", seed=0)
    assert [game.moves for game in batched.games] == [game.moves for game in alone.games]


@pytest.mark.parametrize("misere", [False, True])
def test_imitation_comes_first_and_its_targets_favour_the_moves_that_win(tmp_path, misere, unrated):
    train.alphazero(**OPTIONS | {"steps": 2000}, misere=misere, imitation=0.2, out=tmp_path)
    shards = [pq.read_table(path) for path in sorted(tmp_path.rglob("*.parquet"))]
    players = [json.loads(s.schema.metadata[b"amazons"])["settings"]["algorithm"] for s in shards]
    assert (players[0], players[-1]) == ("engine", "gumbel")
    kept = []
    for row in shards[0].to_pylist()[:30]:
        game = amazons.Game(amazons.Board(row["start"], misere=misere), row["moves"])
        winners = [
            amazons.solve(game.board(n)).winner
            for n in range(4 - row["start"].count("*"), len(game.moves) + 1)
        ]
        kept += [before == after for before, after in itertools.pairwise(winners)]
    assert sum(kept) > 0.9 * len(kept)


@pytest.mark.parametrize(
    ("budget", "imitation", "blocks"),
    [
        ({"minutes": 16}, 1, 6),
        ({"minutes": 16}, 0.5, 4),
        ({"steps": 3_000_000}, 0.5, 6),
        ({"steps": 3_000_000, "minutes": 1}, 1, 4),
        ({"minutes": 600}, 0, 4),
    ],
)
def test_long_imitation_gets_the_larger_network(budget, imitation, blocks, unrated):
    stop = {"callback": lambda *_: False, "progress": False}
    assert len(train.alphazero(TINY, imitation=imitation, **budget, **stop).blocks) == blocks


def test_the_batch_size_goes_with_the_network_and_not_with_a_raised_budget(tmp_path, unrated):
    def batch_sizes(**options):
        sizes = set()

        def loss(model, batch):
            sizes.add(len(batch.obs))
            return train.alphazero_loss(model, batch)

        options |= {"loss": loss, "callback": lambda *_: not sizes, "progress": False}
        train.alphazero(TINY, imitation=1, nodes=10, **options)
        return sizes

    assert batch_sizes(minutes=16) == {256}
    assert batch_sizes(minutes=1, out=tmp_path) == {128}
    assert batch_sizes(minutes=16, out=tmp_path, resume=True) == {128}
