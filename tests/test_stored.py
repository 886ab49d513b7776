"""What users have stored still opens.

The samples of records and shards are opened in test_writing.py and test_selfplay.py.
"""

import csv
import json
import pickle
import shutil

import amazons
import numpy as np
import pytest
import stored
from amazons import Board, agents, train
from amazons._support.pickles import PICKLE
from amazons.cli import main
from helpers import run_python
from stored import DATA, TINY


@pytest.fixture
def old():
    return pickle.loads((DATA / "values-1.pickle").read_bytes())


def test_pickles_of_version_1_open_whole_and_play_on(old):
    assert stored.facts(old) == json.loads((DATA / "values-1.json").read_text())


def test_a_pickled_search_of_version_1_keeps_its_seed(old):
    # Its moves may improve, so no stored move can stand for its seed.
    assert old["search"].__getstate__() == agents.Search(nodes=100, seed=3).__getstate__()


def test_pickles_of_version_1_open_in_a_process_that_has_not_imported_amazons(old):
    script = f"""
import pathlib, pickle, sys
assert "amazons" not in sys.modules
loaded = pickle.loads(pathlib.Path({str(DATA / "values-1.pickle")!r}).read_bytes())
print([type(value).__name__ for value in loaded.values()], loaded["board"].fen())
"""
    kinds = [type(value).__name__ for value in old.values()]
    assert run_python(script) == f"{kinds} 1q2t1/6/2*3/1Q4/6/4T1 b - - 0 1"


def test_pickled_positions_and_evaluations_of_version_1_open_whole():
    old = pickle.loads((DATA / "batches-1.pickle").read_bytes())
    assert old["positions"] == stored.batch_of_positions()
    values = (
        amazons.Positions("6x6").evaluate(e)
        for e in (old["search"], DATA / "evaluation-1.safetensors")
    )
    assert next(values) == pytest.approx(next(values))


def test_pickled_states_of_version_1_open_whole():
    assert pickle.loads((DATA / "states-1.pickle").read_bytes()) == stored.states()


def test_a_pickled_state_and_pool_of_version_1_play_on():
    pool, state = pickle.loads((DATA / "league-1.pickle").read_bytes())
    old, new = stored.league(pool), stored.in_mid_turn(stored.league(pool), 11)
    old.set_state(state)
    assert pool.weights == (1, 2)
    assert (
        len({stored.digest(e.step(e.sample_actions()) for _ in range(30)) for e in (old, new)}) == 1
    )


def test_pickled_ratings_of_version_1_open_whole():
    old, new = pickle.loads((DATA / "ratings-1.pickle").read_bytes()), stored.ratings()
    assert {name: repr(value) for name, value in old.items()} == {
        name: repr(value) for name, value in new.items()
    }
    assert old["strength"].games == new["strength"].games
    assert old["accuracy"].mistakes == new["accuracy"].mistakes
    assert old["greedy"].select(Board()) == new["greedy"].select(Board())


def test_a_pickle_from_a_later_release_is_refused(monkeypatch):
    monkeypatch.setitem(vars(PICKLE), "version", 2)
    later = [pickle.dumps(value) for value in (Board(), Board().territory(), amazons.Env())]
    monkeypatch.undo()
    for content in later:
        with pytest.raises(ValueError, match="upgrade amazons"):
            pickle.loads(content)


@pytest.mark.parametrize("name", ["checkpoint-1", "checkpoint-2"])
def test_a_checkpoint_of_each_version_gives_the_answers_that_it_gave(name):
    network = train.Network.load(DATA / f"{name}.safetensors")
    logits, value = network.evaluate(Board(TINY).observation()[None])
    assert [*logits[0], *value] == pytest.approx(np.loadtxt(DATA / f"{name}.txt"), abs=1e-5)


@pytest.mark.parametrize("sample", sorted(path.name for path in DATA.glob("run-*")))
def test_a_run_folder_of_each_version_resumes(tmp_path, sample):
    out = shutil.copytree(DATA / sample, tmp_path / "run")
    assert main(["train", "--resume", "--out", str(out), "--steps=500", "--rate-games=2"]) == 0
    before, after = (
        list(csv.DictReader((run / "curve.csv").read_text().splitlines()))
        for run in (DATA / sample, out)
    )
    assert len(after) > len(before)
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=False))


@pytest.mark.parametrize("name", amazons._models.trained.CHECKPOINTS)
def test_the_trained_agents_load_by_name_and_beat_a_weak_player(name):
    setup = name.split("-")[1]
    assert amazons._models.trained.CHECKPOINTS[name].stat().st_size < 1_000_000
    assert amazons.match(name, "greedy:moves=4", setup=setup, games=30, seed=0).score > 0.8
    searching = agents.Neural(name, simulations=4)
    assert searching.select(Board(setup)) in Board(setup).legal_moves
