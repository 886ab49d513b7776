"""What users have stored still opens.

The samples of records and shards are opened in test_writing.py and test_selfplay.py.
"""

import csv
import pickle
import shutil

import amazons
import numpy as np
import pytest
import stored
from amazons import Board, agents, train
from helpers import assert_same
from stored import DATA, TINY


@pytest.fixture
def old():
    return pickle.loads((DATA / "values-1.pickle").read_bytes())


def test_pickled_values_of_version_1_open_whole(old):
    new = stored.values()
    for name in ("board", "move", "color", "resign", "game", "solution", "tournament"):
        assert old[name] == new[name], name
    for name in ("clock", "search", "territory"):
        assert repr(old[name]) == repr(new[name]), name
    for name in ("random", "greedy", "search"):
        assert old[name].select(Board()) == new[name].select(Board()), name
    assert old["board"].moves == new["board"].moves
    assert old["analysis"].lines == new["analysis"].lines
    assert_same(old["territory"].king_distance, new["territory"].king_distance)


def test_pickled_environments_of_version_1_play_on(old):
    new = stored.values()
    action = old["env"].action_masks().argmax()
    assert_same(old["env"].step(action), new["env"].step(action))
    for _ in range(30):
        steps = [e["envs"].step(e["envs"].sample_actions(), seconds=1) for e in (old, new)]
        assert_same(*steps)
    assert old["envs"].take_games() == new["envs"].take_games() != []


def test_a_pickle_from_a_later_release_is_refused(monkeypatch):
    monkeypatch.setattr("amazons._support.pickles.PICKLE_VERSION", 2)
    later = [pickle.dumps(value) for value in (Board(), Board().territory(), amazons.Env())]
    monkeypatch.undo()
    for content in later:
        with pytest.raises(ValueError, match="upgrade amazons"):
            pickle.loads(content)


def test_a_checkpoint_of_version_1_gives_the_answers_that_it_gave():
    network = train.Network.load(DATA / "checkpoint-1.safetensors")
    logits, value = network.evaluate(Board(TINY).observation()[None])
    assert [*logits[0], *value] == pytest.approx(np.loadtxt(DATA / "checkpoint-1.txt"), abs=1e-5)


def test_a_run_folder_of_version_1_resumes(tmp_path):
    out = shutil.copytree(DATA / "run-1", tmp_path / "run")
    train.alphazero(out=out, resume=True, steps=500, progress=False)
    before, after = (
        list(csv.DictReader((run / "curve.csv").read_text().splitlines()))
        for run in (DATA / "run-1", out)
    )
    assert after[: len(before)] == before != after


@pytest.mark.parametrize("setup", ["6x6", "standard"])
def test_the_trained_agents_load_by_name_and_beat_a_random_player(setup):
    assert amazons._trained.CHECKPOINTS[f"trained-{setup}"].stat().st_size < 2_000_000
    result = amazons.match(f"trained-{setup}", "random", setup=setup, games=40, seed=0)
    assert result.score > 0.9
    assert agents.Neural(f"trained-{setup}", simulations=4).select(Board(setup))
