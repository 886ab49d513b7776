import csv
import os
import shlex

import pytest
import torch
from amazons import Board, match, train
from amazons.agents import Search
from amazons.cli import main
from amazons.train import _actors
from forking import run_forked
from helpers import run_python

TINY = {"setup": "Q3/4/4/3q w", "steps": 1200, "games": 16, "progress": False}


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return list(csv.DictReader(file))


def same(a, b):
    return all(map(torch.equal, a.state_dict().values(), b.state_dict().values()))


def score_after_learning(board, **options):
    model = train.td(
        board, steps=40_000, nodes=60, games=16, rate_games=2, progress=False, **options
    )
    return match(Search(nodes=600, evaluation=model), "greedy", setup=board, games=60, seed=0).score


@pytest.mark.parametrize(
    ("variant", "architecture"),
    [({}, "patterns"), ({"misere": True}, "patterns"), ({"teams": True}, "counts")],
    ids=str,
)
def test_it_learns_from_random_weights(variant, architecture, unrated):
    assert score_after_learning(Board("6x6-4", **variant), architecture=architecture) > 0.3


def test_that_test_fails_with_no_learning_or_with_flipped_targets(monkeypatch, unrated):
    assert score_after_learning(Board("6x6-4"), learning_rate=0) < 0.2
    played = _actors.played

    def flipped(*arguments):
        samples = played(*arguments).copy()
        samples["target"] *= -1
        return samples

    monkeypatch.setattr(_actors, "played", flipped)
    assert score_after_learning(Board("6x6-4")) < 0.2


def test_the_command_leaves_a_curve_its_picture_and_a_way_to_play(tmp_path, capsys, monkeypatch):
    flags = ["--algorithm", "td", "--setup", TINY["setup"], "--misere", "--steps", "4000"]
    assert main(["train", *flags, "--hidden", "8", "4", "--out", str(tmp_path / "a b")]) == 0
    said, rows = capsys.readouterr().out, curve(tmp_path / "a b")
    assert "of 100 games against greedy" in said
    assert {"steps", "seconds", "generation", "games", "value_loss", "elo"} < rows[0].keys()
    assert len(rows) == len(list(tmp_path.glob("*/checkpoints/*")))
    rated = [row for row in rows if row["elo"]]
    assert (tmp_path / "a b" / "curve.svg").read_text().count("<circle") == sum(
        "inf" not in row["elo"] for row in rated
    )
    assert rated[0] == rows[0] != rows[-1] == rated[-1]
    words = shlex.split(said.splitlines()[-1].partition("To play against it: ")[2])
    assert main([*words[words.index("play") :], "--white", "random"]) == 0
    assert "wins" in capsys.readouterr().out


def test_a_run_limited_by_steps_repeats_whatever_the_threads(tmp_path, unrated):
    script = f"""
import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import amazons, forking; amazons._runs.run._rating = forking.no_rating
amazons.train.td(**{TINY!r}, out={str(tmp_path)!r})
"""
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("it limits a process to one core")
    run_python(script, cwd=os.path.dirname(__file__))
    threads = torch.get_num_threads()
    assert same(train.td(**TINY), train.PatternEvaluation.load(tmp_path / "model.safetensors"))
    assert torch.get_num_threads() == threads


def test_each_hyperparameter_changes_the_result(unrated):
    usual = train.td(**TINY)
    changes = {"seed": 1, "learning_rate": 0.001, "batch_size": 99, "nodes": 9, "lam": 0}
    changes |= {"exploration": 1, "opening_turns": 0, "other_boards": 0.5, "window": 1, "reuse": 9}
    changes |= {"last_nodes": 900, "games": 9}
    assert [
        name for name, value in changes.items() if same(usual, train.td(**TINY | {name: value}))
    ] == []


@pytest.mark.parametrize(
    "victim", ["00003.safetensors", "model.safetensors", "state-00003.safetensors"]
)
def test_a_run_killed_in_the_middle_of_a_write_resumes(tmp_path, victim, unrated):
    second = str(tmp_path / "checkpoints" / "00002.safetensors")
    script = f"""
import os, pathlib, amazons.train
real = pathlib.Path.replace
def dying(draft, target):
    if target.name == {victim!r} and os.path.exists({second!r}):
        os.truncate(draft, 10)
        os._exit(0)
    return real(draft, target)
pathlib.Path.replace = dying
amazons.train.td(**{TINY!r}, evaluation="classic", learning_rate=0, out={str(tmp_path)!r})
"""
    run_forked(script)
    before = curve(tmp_path)
    assert len(list(tmp_path.rglob("*.part"))) == 1
    assert main(["train", "--resume", "--out", str(tmp_path)]) == 0
    rows = curve(tmp_path)
    assert rows[:2] == before[:2]
    assert [int(row["generation"]) for row in rows] == list(range(len(rows)))
    assert int(rows[-1]["steps"]) >= TINY["steps"]
    assert same(
        train.Evaluation.load(tmp_path / "model.safetensors"), train.Evaluation.load("classic")
    )
    assert list(tmp_path.rglob("*.part")) == []


def test_a_callback_sees_each_row_and_can_end_the_run_which_then_resumes(tmp_path, unrated):
    seen, module = [], train.Evaluation(8, seed=0)

    def callback(row, model):
        seen.append(row)
        assert model is module
        return len(seen) < 3

    assert train.td(**TINY, evaluation=module, out=tmp_path, callback=callback) is module
    assert [{k: str(row[k]) for k in curve(tmp_path)[0]} for row in seen] == curve(tmp_path)
    assert len(seen) == 3
    assert same(module, train.Evaluation.load(tmp_path / "model.safetensors"))
    with pytest.raises(ValueError, match="another run, with a different value of lam"):
        train.td(out=tmp_path, resume=True, lam=0.1)
    assert not same(module, train.td(out=tmp_path, resume=True, progress=False))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lam": 2}, "lam must be from 0 to 1"),
        ({"learning_rate": -1}, "learning_rate must be"),
        ({"hidden": [8] * 5}, "from 1 to 4 layers"),
        ({"hidden": 8, "evaluation": "classic"}, "hidden= is for a new evaluation"),
        ({"resume": True, "out": None}, "needs out="),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        train.td(**{"out": tmp_path / "run", **options})
    assert not (tmp_path / "run").exists()


def test_a_flag_of_another_trainer_is_named(capsys):
    assert main(["train", "--other-boards", "0.5"]) == 1
    assert "--other-boards goes with --algorithm td" in capsys.readouterr().err
