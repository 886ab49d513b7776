"""`train.Evaluation`, its file, and everything that takes ``evaluation=``."""

import json
import os
import pickle

import amazons
import numpy as np
import pytest
import safetensors.torch
import torch
from amazons import Board, Positions, VectorEnv, _core, match, train
from amazons._models.trained import EVALUATIONS
from amazons.agents import Search
from amazons.cli import main
from helpers import run_python
from stored import DATA


def positions(setup="8x8", **variant):
    games = [amazons.play("random", "random", setup, seed=seed, **variant) for seed in range(5)]
    return Positions([game.board(n) for game in games for n in range(len(game.moves) + 1)])


def values(module, batch):
    return module(batch.features()).detach().numpy()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    train.Evaluation.load("classic").save(
        path := tmp_path_factory.mktemp("saved") / "e.safetensors"
    )
    return str(path)


@pytest.mark.parametrize("hidden", [1, 16, 64, 100, 512, (64, 16), (9, 33, 5, 8)])
@pytest.mark.parametrize("variant", [{}, {"misere": True, "teams": True}])
def test_the_native_value_is_the_modules(hidden, variant):
    module = train.Evaluation(hidden, misere=bool(variant), seed=1)
    for batch in positions("standard", **variant), positions("q2*q2/7/2*4/Q3Q1* w", **variant):
        assert batch.evaluate(module) == pytest.approx(values(module, batch), abs=1e-4)
        assert batch.evaluate(module).std() > 0.05


def test_every_kernel_gives_the_same_bits(tmp_path):
    train.Evaluation((40, 12), seed=0).save(tmp_path / "e")
    script = f"""
import amazons, hashlib
batch = amazons.Positions("cross").children(limit=9)[0].children(limit=99)[0]
print(hashlib.sha256(batch.evaluate({str(tmp_path / "e")!r})).hexdigest())
"""
    assert (
        len({run_python(script, env={**os.environ, "AMAZONS_KERNEL": k}) for k in _core.KERNELS})
        == 1
    )


@pytest.mark.parametrize("misere", [False, True])
def test_classic_loads_as_a_module_with_its_values(misere):
    batch, module = positions(misere=misere), train.Evaluation.load("classic", misere=misere)
    assert values(module, batch) == pytest.approx(batch.evaluate("classic"), abs=1e-4)


def test_a_file_keeps_every_bit_and_the_variant(tmp_path):
    module, batch = train.Evaluation((8, 4), misere=True, seed=0), positions(misere=True)
    module.save(tmp_path / "e")
    again = train.Evaluation.load(tmp_path / "e")
    assert again.misere
    assert np.array_equal(values(again, batch), values(module, batch))
    assert np.array_equal(batch.evaluate(tmp_path / "e"), batch.evaluate(module))


def test_an_evaluation_of_version_1_gives_the_values_that_it_gave():
    batch, path = Positions("6x6").children()[0][::40], DATA / "evaluation-1.safetensors"
    expected = pytest.approx(np.loadtxt(path.with_suffix(".txt")), abs=1e-5)
    assert batch.evaluate(path) == expected
    assert values(train.Evaluation.load(path), batch) == expected


def test_the_seed_decides_the_weights_and_leaves_pytorchs_own_stream():
    state, batch = torch.get_rng_state(), positions()
    a, b, c = (batch.evaluate(train.Evaluation(seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)
    assert torch.equal(state, torch.get_rng_state())


def test_a_module_that_learned_only_whole_positions_makes_a_good_engine():
    module, batch = train.Evaluation(seed=0), positions("6x6-4").children(limit=100)[0]
    features, targets = batch.features(), torch.from_numpy(batch.evaluate("classic"))
    optimiser = torch.optim.Adam(module.parameters(), 0.03)
    for _ in range(150):
        optimiser.zero_grad()
        (module(features) - targets).square().mean().backward()
        optimiser.step()
    assert match(Search(nodes=3000, evaluation=module), "greedy", setup="6x6-4", seed=0).score > 0.6


def test_an_agent_keeps_the_weights_that_it_was_handed_and_so_does_its_pickle():
    module = train.Evaluation.load("classic")
    agent, before = (Search(nodes=500, seed=0, evaluation=module) for _ in range(2))
    move = before.select(Board())
    torch.nn.init.normal_(module.linear.weight)
    assert pickle.loads(pickle.dumps(agent)).select(Board()) == agent.select(Board()) == move
    assert Search(nodes=500, seed=0, evaluation=module).select(Board()) != move


def test_a_saved_evaluation_plays_without_pytorch(saved):
    script = f"""
import sys; sys.modules["torch"] = None
import amazons
path = {saved!r}
print(amazons.match(path + ":nodes=300", "random", games=10, setup="6x6", seed=0).wins)
envs = amazons.VectorEnv(2, "6x6", opponent=f"search:nodes=300,evaluation={{path}}", side="black")
print(envs.reset(seed=0)[0][:, 2].sum())
amazons.Explorer("6x6", evaluation=path, opponent=path + ":nodes=300", show="lines").close()
"""
    assert run_python(script).split() == ["10", "2"]


def test_each_user_of_an_evaluation_uses_the_one_that_it_is_given(tmp_path, capsys):
    # This one wants to lose.
    module = train.Evaluation.load("classic")
    for tensor in (*module.linear.parameters(), *module.output.parameters()):
        tensor.data.neg_()
    module.save(path := str(tmp_path / "e"))
    assert match(f"{path}:nodes=200", "random", games=20, setup="8x8", seed=0).score < 0.5
    envs = VectorEnv(20, "8x8", opponent=Search(nodes=200, evaluation=module), record=True)
    envs.reset(seed=0)
    for _ in range(90):
        envs.step(envs.sample_actions())
    assert np.mean([game.winner for game in envs.take_games()]) < 0.5
    best = amazons.analyse(Board(), nodes=200, evaluation=path).best
    assert best != amazons.analyse(Board(), nodes=200).best
    assert main(["analyse", "--nodes", "200", "--lines", "1", "--evaluation", path]) == 0
    assert str(best) in capsys.readouterr().out
    assert repr(Search(nodes=9, evaluation="classic")) == "search:nodes=9,evaluation=classic"


def test_an_evaluation_for_another_variant_is_refused_everywhere(saved):
    board = Board("6x6", misere=True)
    for use in (
        lambda: Positions(board).evaluate(saved),
        lambda: Positions(board).analyse(nodes=9, evaluation=saved),
        lambda: amazons.analyse(board, nodes=9, evaluation=saved),
        lambda: match(f"{saved}:nodes=9", "random", setup=board),
        lambda: VectorEnv(2, board, opponent=saved),
        lambda: amazons.Explorer(board, evaluation=saved),
        lambda: train.Evaluation.load(saved, misere=True),
        lambda: train.td(board, evaluation=train.Evaluation()),
    ):
        with pytest.raises(ValueError, match="is for normal play, and this game is misère"):
            use()


@pytest.mark.parametrize(
    ("about", "tensors", "cause"),
    [
        ({"version": 3}, {}, "format version 3.*upgrade amazons"),
        ({"features": 2}, {}, "features of version 2"),
        ({}, {"output.weight": torch.zeros(1, 31)}, "does not fit"),
        (
            {},
            {"hidden.0.weight": torch.zeros(0, 65), "hidden.0.bias": torch.zeros(0)},
            "does not fit",
        ),
        ({}, {"linear.bias": torch.zeros(1).double()}, "no float32 tensor"),
        ({}, {"linear.bias": torch.tensor([np.nan])}, "linear.bias holds NaN"),
    ],
)
def test_a_file_that_does_not_suit_is_refused(saved, tmp_path, about, tensors, cause):
    about = {"kind": "evaluation", "version": 1, "features": 1, **about}
    changed = {f"normal.between_turns.{name}": tensor for name, tensor in tensors.items()}
    every = safetensors.torch.load_file(saved) | changed
    safetensors.torch.save_file(every, tmp_path / "e", {"amazons": json.dumps(about)})
    for use in train.Evaluation.load, lambda path: Search(evaluation=path):
        with pytest.raises(ValueError, match=cause):
            use(tmp_path / "e")


def test_what_is_no_evaluation_is_refused(saved, tmp_path):
    with open(saved, "rb") as file:
        (tmp_path / "short").write_bytes(file.read()[:-5])
    with pytest.raises(ValueError, match="it is damaged"):
        Search(evaluation=tmp_path / "short")
    with pytest.raises(ValueError, match="is an evaluation"):
        amazons.agents.Neural(saved)
    with pytest.raises(TypeError, match="not int"):
        Search(evaluation=7)
    with pytest.raises(FileNotFoundError, match="there is no model 'clasic'"):
        Search(evaluation="clasic")
    with pytest.raises(TypeError, match=r"pass Search\("):
        match(train.Evaluation(), "random")
    with pytest.raises(TypeError, match="has its own forward"):
        Search(evaluation=type("Own", (train.Evaluation,), {"forward": lambda self, x: x})())


def test_weights_with_nan_are_neither_played_nor_saved_over_good_ones(tmp_path):
    (module := train.Evaluation()).save(tmp_path / "e")
    module.hidden[0].weight.data[3, 5] = np.nan
    for use in lambda: Search(evaluation=module), lambda: module.save(tmp_path / "e"):
        with pytest.raises(ValueError, match=r"hidden\.0\.weight holds NaN"):
            use()
    assert np.isfinite(positions().evaluate(tmp_path / "e")).all()


@pytest.mark.parametrize("misere", [False, True])
def test_the_default_is_one_file_for_every_size(misere):
    for batch in (
        Positions([setup], misere=misere).children(9)[0] for setup in ("standard", "8x8")
    ):
        assert (batch.evaluate() == batch.evaluate(EVALUATIONS[misere])).all()
        assert (batch.evaluate() != batch.evaluate("classic")).any()


def test_calibration_belongs_to_the_weights_that_were_calibrated(tmp_path):
    board, positions = amazons.Board("6x6"), amazons.Positions("6x6").children()[0]

    def sharpening(evaluation):
        """A line that is not yet searched has its evaluation."""
        lines = amazons.analyse(board, nodes=1, lines=9, evaluation=evaluation).lines
        after = amazons.Positions([amazons.Game(board, line.moves[:1]).board() for line in lines])
        return np.arctanh([line.score for line in lines]) / np.arctanh(-after.evaluate(evaluation))

    assert sharpening("classic") == pytest.approx(1.55, abs=0.01)
    assert sharpening(train.Evaluation(seed=0)) == pytest.approx(1, abs=0.01)
    (model := train.Evaluation.load("classic")).save(tmp_path / "same")
    assert sharpening(tmp_path / "same") == pytest.approx(1.55, abs=0.01)
    model(positions.features()).square().mean().backward()
    torch.optim.SGD(model.parameters(), 1e-5).step()
    assert sharpening(model) == pytest.approx(1, abs=0.01)


def test_weights_that_quantise_badly_are_run_exactly():
    plain, lopsided = (train.Evaluation.load("classic") for _ in range(2))
    # No square is owned yet, so this changes no value. But it rounds the others to nothing.
    column = amazons.Positions.FEATURES.index("our_owned")
    with torch.no_grad():
        raw = torch.zeros(65).double().index_fill(0, torch.tensor(column), 30_000)
        change = raw @ plain.input.weight.double().inverse()
        lopsided.hidden[0].weight += change.float()
        lopsided.hidden[0].bias -= (change @ plain.input.bias.double()).float()
    start = amazons.Positions("standard").children(limit=30)[0]
    assert np.abs(start.evaluate(plain) - start.evaluate(lopsided)).max() < 0.02
    raw = [np.arctanh(start.analyse(nodes=1, evaluation=e)[1]) for e in (plain, lopsided)]
    assert np.abs(raw[0] / 1.55 - raw[1]).mean() < 0.02


def test_an_unknown_architecture_is_named(tmp_path):
    about = {"kind": "evaluation", "version": 2, "features": 1, "architecture": "later"}
    safetensors.torch.save_file({}, tmp_path / "new", {"amazons": json.dumps(about)})
    with pytest.raises(ValueError, match='no architecture "later": upgrade'):
        amazons.analyse(amazons.Board(), evaluation=tmp_path / "new")
