"""The trainers, `Neural` and self-play with a user's module, and every way to keep a run."""

import csv
import functools
import inspect
import json
import pickle
import re

import amazons
import numpy as np
import pyarrow.parquet as pq
import pytest
import safetensors.torch
import torch
from amazons import Board, Env, VectorEnv, match, selfplay, train
from amazons.agents import Neural, Search
from amazons.cli import main
from amazons.train import _ppo
from forking import no_rating, run_forked
from torch import nn

TINY = "Q3/4/4/3q w"
BRIEF = {
    "ppo": {
        "setup": TINY,
        "steps": 1000,
        "boards": 16,
        "horizon": 12,
        "batch_size": 64,
        "progress": False,
    },
    "alphazero": {"setup": TINY, "steps": 700, "games": 16, "simulations": 4, "progress": False},
}
each_trainer = pytest.mark.parametrize("name", list(BRIEF))


class Mlp(nn.Module):
    """It shares nothing with `Network`."""

    def __init__(self, planes=11, logits=16, width=128, dropout=0.0):
        super().__init__()
        layers = nn.Linear(16 * planes, width), nn.ReLU(), nn.Dropout(dropout)
        self.layers = nn.Sequential(nn.Flatten(), *layers, nn.Linear(width, logits + 1))

    def forward(self, obs):
        assert obs.dtype == torch.float32
        out = self.layers(obs)
        return out[:, 1:], out[:, 0].tanh()


def mlp(**options):
    torch.manual_seed(0)
    return Mlp(**options)


def run(name, **options):
    is_new = name == "alphazero" and not options.keys() & {"network", "config"}
    small = {"channels": 8, "blocks": 1} if is_new else {}
    return getattr(train, name)(**BRIEF[name] | small | options)


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return list(csv.DictReader(file))


def same(a, b):
    ours, theirs = a.state_dict(), b.state_dict()
    return ours.keys() == theirs.keys() and all(torch.equal(ours[n], theirs[n]) for n in ours)


@pytest.fixture(autouse=True)
def unmeasured(monkeypatch, request, unrated):
    """Measuring and exporting would take most of the time of runs this short."""
    monkeypatch.setattr(_ppo, "win_rate", lambda *_, **__: 0.5)
    if not request.node.get_closest_marker("exports"):
        monkeypatch.setattr("amazons._models.export.as_onnx", lambda *_: b"")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ppo", {"steps": 80_000, "boards": 128, "batch_size": 256}),
        ("ppo", {"steps": 80_000, "boards": 128, "batch_size": 256, "pool": 3}),
        ("alphazero", {"steps": 20_000, "games": 128, "simulations": 8}),
    ],
)
def test_a_plain_module_learns_in_place(name, options):
    module = mlp(planes=11 if name == "ppo" else 7)

    def score():
        return match(module, "random", games=300, setup=TINY, seed=0).score

    before = score()
    assert run(name, network=module, **options) is module
    assert score() > max(before + 0.1, 0.68)


@each_trainer
def test_each_hyperparameter_changes_the_result(name):
    values = {"gamma": 0.5, "lam": 0.1, "imitation": 0.5, "search_share": 1}
    values |= {"clip": 0, "learning_rate": 1e-4, "window": 1, "reuse": 1, "blocks": 0}
    values |= {"endings": 1, "architecture": "graph" if name == "ppo" else "resnet", "ema": 0.9}
    values |= {"territory": True, "seed": 1, "schedule": lambda _: 0.1}
    values |= {"batch_size": 100, "games": 12, "boards": 12, "horizon": 8}
    values |= {"optimizer": lambda tensors: torch.optim.SGD(tensors, 0.1)}
    small = functools.partial(run, name, channels=8, blocks=1)
    names = [*inspect.signature(getattr(train, name)).parameters]
    usual, names = small(), names[names.index("territory") : names.index("minutes")]
    assert same(usual, small())
    for key in {*names, "seed"} - {"nodes", "loss", "ray", "ray_gpus"}:
        assert not same(usual, small(**{key: values.get(key, 2)})), key
    if "nodes" in names:
        assert not same(small(imitation=1), small(imitation=1, nodes=9))


@each_trainer
def test_a_modules_own_chance_is_seeded_and_its_mode_is_kept(name):
    a, b = mlp(dropout=0.5), mlp(dropout=0.5).eval()
    assert same(run(name, network=a), run(name, network=b))
    assert (a.training, b.training) == (True, False)


@each_trainer
def test_resuming_or_playing_a_module_needs_it_again(name, tmp_path):
    trained = run(name, network=mlp(), out=tmp_path)
    with pytest.raises(ValueError, match="trains a Mlp: to resume it, pass such a module"):
        run(name, out=tmp_path, resume=True)
    with pytest.raises(ValueError, match=r"they differ in layers\.1\.weight"):
        run(name, out=tmp_path, resume=True, network=mlp(width=5))
    with pytest.raises(ValueError, match="weights of 'Mlp', your own module"):
        Neural(tmp_path / "model.safetensors")
    (again := Mlp()).load_state_dict(safetensors.torch.load_file(tmp_path / "model.safetensors"))
    assert same(again, trained)
    assert same(run(name, out=tmp_path, resume=True, network=Mlp()), trained)


@each_trainer
def test_a_checkpoint_is_fine_tuned_from_its_weights(name, tmp_path):
    (start := train.Network((7, 4, 4), channels=4)).save(tmp_path / "start")
    assert same(run(name, network=tmp_path / "start", learning_rate=0), start)
    assert not same(run(name, network=str(tmp_path / "start")), start)


def test_a_killed_ppo_run_resumes_with_its_optimiser_and_without_gap_or_repeat(tmp_path):
    options = BRIEF["ppo"] | {"steps": 3800, "pool": 2, "out": str(tmp_path)}
    run_forked(f"""
import os, amazons
amazons.train.ppo(**{options!r}, callback=lambda row, _: row["steps"] > 900 and os._exit(0) or True)
""")
    before = curve(tmp_path)
    assert main(["train", "--resume", "--out", str(tmp_path)]) == 0
    rows = curve(tmp_path)
    assert rows[: len(before)] == before != rows
    assert [int(row["steps"]) for row in rows] == list(range(0, 3841, 192))
    (state,) = tmp_path.glob("state-*")
    assert safetensors.torch.load_file(state)["optimizer.state.stem.weight.step"] == 3 * 20
    assert all(float(row[key]) > 0 for row in rows[1:] for key in ("value_loss", "entropy"))
    assert float(rows[2]["kl"]) > 0
    assert rows[-1]["elo_search"] == "no search"


@each_trainer
@pytest.mark.parametrize("damage", [b"", b"\xef\xbb\xbfsteps;seconds\r\n1;0,5", None])
def test_the_curve_may_be_edited_or_deleted(name, tmp_path, damage):
    run(name, out=tmp_path)
    before, kept = curve(tmp_path), {p: p.read_bytes() for p in tmp_path.glob("checkpoints/*")}
    (tmp_path / "curve.csv").unlink()
    if damage is not None:
        (tmp_path / "curve.csv").write_bytes(damage)
    run(name, out=tmp_path, resume=True, steps=1300)
    assert curve(tmp_path)[: len(before)] == before != curve(tmp_path)
    assert kept == {path: path.read_bytes() for path in kept}


def test_a_folder_with_only_a_curve_resumes_or_says_why_not(tmp_path):
    run("alphazero", out=tmp_path)
    (tmp_path / "progress.jsonl").unlink()
    text, count = (tmp_path / "curve.csv").read_bytes(), len(curve(tmp_path))
    (tmp_path / "curve.csv").unlink()
    with pytest.raises(ValueError, match="going on would overwrite checkpoints"):
        run("alphazero", out=tmp_path, resume=True)
    (tmp_path / "curve.csv").write_bytes(b"\xef\xbb\xbf" + text[:-30])
    run("alphazero", out=tmp_path, resume=True)
    assert [int(row["generation"]) for row in curve(tmp_path)] == list(range(count))


@pytest.mark.parametrize("text", ["{", "[]", '{"version": 2, "algorithm": "ppo", "what": 1}'])
def test_damaged_settings_are_named(tmp_path, text, capsys):
    (tmp_path / "settings.json").write_text(text)
    assert main(["train", "--resume", "--out", str(tmp_path)]) == 1
    assert "settings.json is damaged" in capsys.readouterr().err


@each_trainer
def test_a_second_job_is_kept_out_of_a_folder(name, tmp_path):
    def intrude(row, model):
        with pytest.raises(FileExistsError, match="another job is writing"):
            run(name, out=tmp_path, resume=True)
        with pytest.raises(FileExistsError, match="another job is writing"):
            selfplay.generate("search:nodes=9", games=1, out=tmp_path, resume=True)
        return False

    run(name, out=tmp_path, callback=intrude)
    assert len(curve(tmp_path)) == 1
    assert not (tmp_path / ".lock").exists()


@each_trainer
@pytest.mark.parametrize("fault", ["nan", "raise"])
def test_a_fault_keeps_the_last_good_checkpoint(name, fault, tmp_path):
    def callback(row, model):
        if row["steps"] and fault == "raise":
            raise KeyError("mine")
        if row["steps"]:
            model.stem.weight.register_hook(lambda slope: slope * np.nan)

    error, words = (KeyError, "mine") if fault == "raise" else (ValueError, "turned NaN")
    with pytest.raises(error, match=words):
        run(name, out=tmp_path, callback=callback)
    assert train.Network.load(tmp_path / "model.safetensors").stem.weight.isfinite().all()
    run(name, out=tmp_path, resume=True)


@each_trainer
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"network": Mlp(logits=9)}, r"must return logits \(batch, 16\).*gave \(2, 9\)"),
        ({"network": Mlp(planes=8)}, r"4x4 board's observations of \(11, 4, 4\), which are those"),
        ({"network": nn.Flatten()}, "has no parameters"),
        ({"network": train.Network((10, 4, 4))}, "another variant: it takes 10 planes"),
        ({"network": Mlp(), "channels": 8}, "is for a new network"),
        ({"batch_size": 0}, "batch_size must be at least 2"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(name, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        run(name, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_tensorboard_gets_the_curve(tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    run("ppo", out=tmp_path, tensorboard=True)
    found = events.EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("entropy")
    rows = curve(tmp_path)[1:]
    assert [e.step for e in found] == [int(row["steps"]) for row in rows]
    assert [e.value for e in found] == pytest.approx([float(row["entropy"]) for row in rows])


def test_ratings_keep_to_a_tenth_of_a_run(monkeypatch):
    now, rows = [0.0], []

    def rating(*_):
        now[0] += 4
        return no_rating()

    def callback(row, _):
        now[0] += 10
        rows.append(row)

    for module in "amazons._runs.run", "amazons.train._training":
        monkeypatch.setattr(f"{module}.time", type("Clock", (), {"monotonic": lambda: now[0]}))
    monkeypatch.setattr("amazons._runs.run._rating", rating)
    run("ppo", steps=3800, callback=callback)
    assert rows[0]["elo"] == rows[-1]["elo"] == 0
    assert 12 <= 4 * sum(row["elo"] == 0 for row in rows) <= now[0] / 10
    assert rows[-1]["seconds"] == 10 * (len(rows) - 1)


def test_a_checkpoint_is_copied_out_of_its_file_and_knows_its_variant(tmp_path):
    trained = run("ppo", misere=True, out=tmp_path)
    loaded = train.Network.load(path := tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match="trained for misère, and this game is normal play"):
        amazons.play(f"{path}:device=cpu:0,simulations=2", "random", TINY)
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert same(loaded, trained)


def test_a_subclass_that_answers_differently_loads_only_as_itself(tmp_path):
    class Doubter(train.Network):
        def forward(self, obs):
            logits, value = super().forward(obs)
            return logits, value / 2

    class Named(train.Network):
        name = "only adds to it"

    Doubter((7, 4, 4)).save(tmp_path / "a")
    Named((7, 4, 4)).save(tmp_path / "b")
    assert type(Doubter.load(tmp_path / "a")) is Doubter
    assert type(train.Network.load(tmp_path / "b")) is train.Network
    with pytest.raises(ValueError, match="weights of 'Doubter'"):
        train.Network.load(tmp_path / "a")


def test_a_temperature_varies_games_by_their_seed_and_keeps_them_batched():
    sizes = []

    def evaluate(obs):
        sizes.append(len(obs))
        return 0.1 * obs[:, 3].reshape(len(obs), -1).cumsum(1), np.zeros(len(obs))

    def games(**options):
        agent = Neural(evaluate, temperature=1)
        found = match(agent, agent, games=50, setup="6x6", opening_turns=0, seed=0, **options)
        return [tuple(game.moves) for game in found.games]

    assert len(set(games())) == 50 == max(sizes)
    assert games() == games(clock=amazons.Clock(600))
    agent = Neural(mlp(), temperature=1, seed=3)
    twin = pickle.loads(pickle.dumps(agent))
    assert agent.select_many([Board(TINY)] * 9) == twin.select_many([Board(TINY)] * 9)


@pytest.mark.parametrize("temperature", [0.5, 2])
def test_moves_are_drawn_from_the_analysed_policy(temperature):
    module, board = mlp(), Board("Q2Q/4/4/3q w")
    module.layers[-1].bias.data[1] += 1
    found = Neural(module).analyse(board)
    logits, value = module(torch.from_numpy(board.observation(True))[None].float())
    assert found.policy[0, 0, [0, 3]] == pytest.approx(logits[0, [0, 3]].softmax(0).tolist())
    assert found.policy.sum((1, 2)) == pytest.approx(1)
    assert found.value == pytest.approx(value.item())
    assert found.best == Neural(module).select(board)
    moves = Neural(module, temperature=temperature, seed=0).select_many([board] * 2000)
    expected = (logits[0, [0, 3]] / temperature).softmax(0)[0].item()
    assert np.mean([move.origin == "a4" for move in moves]) == pytest.approx(expected, abs=0.035)


def test_logits_over_whole_turns_are_followed_and_searched():
    module, board = mlp(planes=7, logits=256), Board(TINY)
    obs, info = (env := Env(board, actions="turn")).reset()
    logits = module(torch.from_numpy(obs)[None].float())[0][0].detach().numpy()
    best = env.decode([np.where(info["action_mask"], logits, -np.inf).argmax()])
    assert Neural(module).select(board) == best
    assert match(Neural(module, simulations=100), module, games=60, setup=TINY, seed=0).score > 0.6
    with pytest.raises(ValueError, match="or have one for each whole turn"):
        Neural(mlp(logits=20)).select(board)


@pytest.mark.parametrize("planes", [7, 11])
def test_a_module_is_an_opponent_and_an_evaluator_with_the_planes_that_it_reads(planes, tmp_path):
    envs = VectorEnv(3, TINY, opponent=(module := mlp(planes=planes)), side="black")
    envs.reset(seed=0)
    assert (
        envs.board(0).fen()
        == amazons.Game(TINY, [Neural(module).select(Board(TINY))]).board().fen()
    )
    assert len(selfplay.generate(module, setup=TINY, games=2, out=tmp_path)) == 1
    with pytest.raises(ValueError, match="Mlp cannot read this board"):
        match(module, "random", setup="6x6")


def flat(obs):
    return np.zeros((len(obs), 16)), np.zeros(len(obs))


def rows_of(folder):
    return [
        row for path in sorted(folder.glob("*.parquet")) for row in pq.read_table(path).to_pylist()
    ]


def test_padding_fixes_the_shape_and_changes_no_game(tmp_path):
    shapes, options = set(), {"setup": TINY, "games": 30, "seed": 0, "batch_size": 8}
    selfplay.generate(
        lambda obs: shapes.add(obs.shape) or flat(obs), pad=True, out=tmp_path / "a", **options
    )
    selfplay.generate(flat, out=tmp_path / "b", **options)
    assert shapes == {(8, 7, 4, 4)}
    assert str(rows_of(tmp_path / "a")) == str(rows_of(tmp_path / "b"))


def test_games_begin_at_the_starts_and_the_engine_can_play_them(tmp_path):
    starts = ["Q3/4/4/q3 w", "Q2Q/4/4/q2q b"]
    options = {"setup": TINY, "games": 40, "seed": 0, "starts": starts}
    selfplay.generate("search:nodes=300", out=tmp_path / "a", threads=1, **options)
    selfplay.generate(Search(nodes=300), out=tmp_path / "b", threads=2, **options)
    assert str(rows_of(tmp_path / "a")) == str(rows_of(tmp_path / "b"))
    assert {row["start"] for row in rows_of(tmp_path / "a")} == {Board(s).fen() for s in starts}
    (path,) = selfplay.generate(flat, out=tmp_path / "c", opening_turns=2, **options)
    assert {row["start"].count("*") for row in rows_of(tmp_path / "c")} == {0, 1, 2}
    assert json.loads(pq.read_schema(path).metadata[b"amazons"])["settings"]["opening_turns"] == 2
    with pytest.raises(ValueError, match="needs nodes="):
        selfplay.generate("search", out=tmp_path / "d", **options)


def test_a_job_without_a_seed_resumes(tmp_path):
    options = {"setup": TINY, "games": 6, "games_per_shard": 2, "out": tmp_path}
    paths = selfplay.generate(flat, **options)
    lost = paths[1].read_bytes()
    paths[1].unlink()
    selfplay.generate(flat, resume=True, **options)
    assert paths[1].read_bytes() == lost


def test_the_parts_of_a_load_hold_each_row_once(tmp_path):
    selfplay.generate(flat, setup=TINY, games=10, games_per_shard=2, seed=0, out=tmp_path)

    def rows(**options):
        batches = selfplay.load(tmp_path, augment=False, **options)
        return [
            obs.tobytes() + p.tobytes()
            for b in batches
            for obs, p in zip(b.obs, b.policy, strict=True)
        ]

    parts = [rows(shard=(index, 3)) for index in range(3)]
    assert all(parts)
    assert sorted(row for part in parts for row in part) == sorted(rows())
    with pytest.raises(ValueError, match="index must be at most 2"):
        rows(shard=(3, 3))


@pytest.mark.parametrize("name", ["ppo", "alphazero", "td"])
def test_ratings_come_when_they_are_asked_for_and_change_no_weight(
    name, tmp_path, monkeypatch, capsys
):
    options = BRIEF.get(name, {"setup": TINY, "games": 16}) | {"steps": 1500}
    plain = getattr(train, name)(**options)
    monkeypatch.undo()
    options |= {"out": tmp_path, "rate_every": 400, "rate_games": 6, "progress": True}
    assert same(getattr(train, name)(**options), plain)
    rows = curve(tmp_path)
    steps, rated = [int(row["steps"]) for row in rows], [row for row in rows if row["elo"]]
    due = {next(n for n in steps if n >= multiple) for multiple in range(0, steps[-1], 400)}
    assert {int(row["steps"]) for row in rated} == {*due, steps[-1]}
    for row in rated:
        assert float(row["elo_low"]) <= float(row["elo"]) <= float(row["elo_high"])
        assert row["elo_games"] == "6"
    for row in rows:
        with safetensors.safe_open(tmp_path / row["checkpoint"], "pt") as file:
            assert json.loads(file.metadata()["amazons"])["steps"] == int(row["steps"])
    assert re.search(r"Its Elo is (\S+ \(\S+ to \S+\)|(below|above) \S+),", capsys.readouterr().out)
    assert amazons.compare({"mine": tmp_path}).rows[0]["steps"] == 0
