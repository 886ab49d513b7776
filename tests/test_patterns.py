"""`train.PatternEvaluation`: the module, its native twin, and `td` on it."""

import json
import os
import re

import amazons
import numpy as np
import pytest
import safetensors.torch
import torch
from amazons import Board, Positions, _core, match, train
from amazons.agents import Search
from amazons.train import PatternEvaluation
from helpers import run_python
from stored import DATA

SETUPS = ["standard", "6x6", "q2*q2/7/2*4/Q3Q1* w", "q1/2/2/2/2/2/2/1q/Q1 w", "Q14q w"]


def positions(setup, **variant):
    games = [amazons.play("random", "greedy:moves=4", setup, seed=n, **variant) for n in range(8)]
    return Positions([game.board(n) for game in games for n in range(len(game.moves) + 1)])


def images(board):
    def grid():
        rows = board.fen().split()[0].split("/")
        return np.array([list(expanded(row)) for row in rows])

    def expanded(row):
        return re.sub(r"\d+", lambda run: "1" * int(run[0]), row)

    for cells in (np.rot90(side, turns) for side in (grid(), grid().T) for turns in range(4)):
        rows = (re.sub("1+", lambda run: str(len(run[0])), "".join(row)) for row in cells)
        yield f"{'/'.join(rows)} {board.fen().split()[1]}"


pytestmark = pytest.mark.usefixtures("unrated")


@pytest.mark.parametrize("misere", [False, True])
@pytest.mark.parametrize("setup", SETUPS)
def test_the_native_value_is_the_modules(setup, misere):
    batch = positions(setup, misere=misere, teams=setup == "6x6")
    trained, new = PatternEvaluation.load(misere=misere), PatternEvaluation(misere, seed=0)
    assert np.array_equal(batch.evaluate(trained), batch.evaluate())
    for module in trained, new:
        assert batch.evaluate(module) == pytest.approx(module(batch).detach().numpy(), abs=2e-3)
        assert torch.equal(module(batch), module(batch.patterns()))
    assert batch.evaluate().std() > 0.1


@pytest.mark.parametrize("setup", SETUPS)
def test_a_mirrored_or_turned_board_has_exactly_the_same_value(setup):
    for board in list(positions(setup))[::9]:
        assert len({Positions(fen).evaluate()[0] for fen in images(board)}) == 1


def test_every_kernel_gives_the_same_values_and_the_same_game():
    script = """
import amazons, hashlib
for setup in "cross", "6x6":
    batch = amazons.Positions(setup).children(limit=9)[0].children(limit=99)[0]
    print(hashlib.sha256(batch.evaluate()).hexdigest())
    print(amazons.play("search:nodes=2000", "search:nodes=500", setup, seed=0).moves)
"""
    said = {run_python(script, env={**os.environ, "AMAZONS_KERNEL": k}) for k in _core.KERNELS}
    assert len(said) == 1


def test_it_learns_with_a_users_own_loss():
    module, batch = PatternEvaluation(seed=0), positions("8x8").children(limit=5, seed=0)[0]
    rows, targets = batch.patterns(), batch.evaluate()
    optimiser = torch.optim.Adam(module.parameters(), 0.01)
    before = np.abs(batch.evaluate(module) - targets).mean()
    for _ in range(100):
        optimiser.zero_grad()
        (module(rows) - torch.from_numpy(targets)).square().mean().backward()
        optimiser.step()
    assert np.abs(batch.evaluate(module) - targets).mean() < before / 4
    assert match(Search(nodes=1000, evaluation=module), "random", games=10, seed=0).wins == 10


def test_a_run_keeps_its_architecture_when_it_resumes(tmp_path):
    options = {"out": tmp_path, "progress": False}
    train.td(["Q3/4/4/3q w", "6x6"], architecture="patterns", steps=1, games=4, **options)
    assert isinstance(train.td(resume=True, steps=500, **options), PatternEvaluation)
    with pytest.raises(ValueError, match=r"trains a PatternEvaluation.*as evaluation="):
        train.td(resume=True, evaluation=train.Evaluation(), **options)
    with pytest.raises(ValueError, match=r"PatternEvaluation\.load"):
        train.Evaluation.load(tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match=r"with Evaluation\.load"):
        PatternEvaluation.load(DATA / "evaluation-1.safetensors")


@pytest.mark.parametrize("name", ["evaluation-2", "patterns-2"])
def test_an_evaluation_of_version_2_gives_the_values_that_it_gave(name):
    batch, path = Positions("6x6").children()[0][::40], DATA / f"{name}.safetensors"
    assert batch.evaluate(path) == pytest.approx(np.loadtxt(path.with_suffix(".txt")), abs=1e-5)
    module = (PatternEvaluation if name == "patterns-2" else train.Evaluation).load(path)
    assert batch.evaluate(module) == pytest.approx(batch.evaluate(path), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tensors, about: tensors.pop("rings"), "no float32 tensor rings"),
        (lambda tensors, about: tensors.update(rings=torch.zeros(3, 32)), "rings has the shape"),
        (lambda tensors, about: tensors["third.bias"].fill_(torch.nan), "diverged"),
        (lambda tensors, about: about.update(architecture="lines"), "upgrade amazons"),
        (lambda tensors, about: about.update(misere=True), "is for misère"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, change, cause):
    with safetensors.safe_open(DATA / "patterns-2.safetensors", "pt") as file:
        tensors, about = {n: file.get_tensor(n) for n in file.keys()}, file.metadata()  # noqa: SIM118
    change(tensors, about := json.loads(about["amazons"]))
    safetensors.torch.save_file(tensors, tmp_path / "e", {"amazons": json.dumps(about)})
    with pytest.raises(ValueError, match=cause):
        amazons.analyse(Board(), nodes=9, evaluation=tmp_path / "e")


def test_huge_weights_give_values_and_no_panic():
    module = PatternEvaluation(seed=0)
    for tensor in module.parameters():
        tensor.data.normal_(0, 1000)
    assert np.abs(positions("standard").evaluate(module)).max() <= 1
    assert amazons.analyse(Board(), nodes=2000, evaluation=module).best in Board().legal_moves
