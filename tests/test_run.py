"""`Run`, as the author of a new algorithm uses it, and `compare`."""

import csv
import json
import math
import os
from unittest import mock

import amazons
import numpy as np
import pytest
import torch
from amazons import Run, compare
from forking import run_forked
from helpers import run_python
from test_own_networks import TINY, Mlp, mlp, same


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_needs_no_pytorch(tmp_path):
    script = f"""
import sys; sys.modules["torch"] = None
import amazons, numpy as np
for goal in 20, 40:
    with amazons.Run({str(tmp_path)!r}, setup="6x6", config={{"lr": 0.1}}, resume="auto") as run:
        model, state = {{"w": np.zeros(2)}}, {{"count": 0}}
        for steps in range(run.restore(model, adam=state) + 10, goal + 1, 10):
            model["w"] += 1
            state["count"] += 1
            run.log(steps, loss=1 / steps)
            run.save(steps, model, adam=state)
        run.rate(goal, "random", games=2)
print(*model["w"], state["count"])
"""
    assert run_python(script) == "4.0 4.0 4"
    run = Run.open(tmp_path)
    assert run.config == {"lr": 0.1}
    assert [(row["steps"], "elo" in row) for row in run.rows][:2] == [(10, False), (20, True)]


LOOP = """
import amazons, numpy as np
with amazons.Run("run", setup="6x6", resume="auto", keep=3) as run:
    model, state = {"w": np.zeros(1)}, {"m": np.zeros(1)}
    steps = run.restore(model, state=state)
    assert model["w"] == state["m"] == steps
    while steps < 6:
        steps, model["w"], state["m"] = steps + 1, model["w"] + 1, state["m"] + 1
        run.log(steps, loss=steps)
        if steps % 2 == 0:
            run.save(steps, model, state=state)
"""
# It dies at the given one of the calls that change the disk, and leaves half of a line.
DYING = """
import itertools, os, sys
calls = itertools.count()
def hook(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (writes or event in ("os.rename", "os.remove")) and next(calls) == {moment}:
        if writes and str(arguments[0]).endswith(".jsonl"):
            with open(arguments[0], "ab") as file:
                file.write(b'{{"steps": 9')
        print("killed", flush=True)
        os._exit(0)
sys.addaudithook(hook)
"""


def test_a_run_that_is_killed_at_any_moment_resumes_from_its_last_checkpoint(tmp_path, monkeypatch):
    for moment in range(200):
        (folder := tmp_path / str(moment)).mkdir()
        said = run_forked(DYING.format(moment=moment) + LOOP, folder)
        monkeypatch.chdir(folder)
        exec(LOOP, {})
        with open("run/curve.csv") as file:
            assert [row["loss"] for row in csv.DictReader(file)] == [*"123456"], moment
        if not said:
            break
    assert 30 < moment < 199


def test_adding_a_row_leaves_the_earlier_ones_alone(tmp_path):
    with Run(tmp_path) as run:
        run.log(0, loss=1)
        with mock.patch("os.replace", wraps=os.replace) as replace:
            for steps in range(1, 100):
                run.log(steps, loss=1)
        assert len(Run.open(tmp_path).rows) == 100
        assert len((tmp_path / "curve.csv").read_text().splitlines()) == 101
    assert not replace.called


def test_modules_optimisers_and_schedulers_go_on_as_if_they_had_not_stopped(tmp_path):
    def trained(folder, goal):
        optimizer = torch.optim.Adam((module := mlp()).parameters())
        state = {"adam": optimizer, "decay": torch.optim.lr_scheduler.StepLR(optimizer, 2)}
        with Run(folder, TINY, resume="auto") as run:
            for steps in range(run.restore(module, **state), goal):
                module(torch.ones(1, 11, 4, 4))[1].backward()
                for part in state.values():
                    part.step()
                optimizer.zero_grad()
                run.save(steps + 1, module, **state)
        return module

    with mock.patch.object(Run, "_export"):
        trained(tmp_path / "a", 3)
        assert same(trained(tmp_path / "a", 6), trained(tmp_path / "b", 6))


def test_any_checkpoint_is_an_agent_and_they_meet_in_a_tournament(tmp_path):
    made = {steps: Mlp() for steps in range(0, 50, 10)}
    with Run(tmp_path, TINY) as run:
        for steps, module in made.items():
            run.save(steps, module)

    def games(agent):
        return [g.moves for g in amazons.match(agent, "random", games=6, setup=TINY, seed=0).games]

    run = Run.open(tmp_path)
    assert games(run.agent(10, network=Mlp)) == games(made[10])
    assert games(run.agent()) == games(tmp_path) == games(made[40])
    with pytest.raises(ValueError, match="the nearest is at 10"):
        run.agent(12)
    result = run.tournament(games=4, neighbours=2, network=Mlp)
    assert [row["steps"] for row in result.rows] == [*made]
    assert len(result.games) == 7 * 4
    assert all(row["low"] <= row["elo"] <= row["high"] for row in result.rows)


def test_the_kept_checkpoints_are_evenly_spaced(tmp_path):
    with Run(tmp_path, keep=6) as run:
        for steps in range(101):
            run.save(steps, {"w": np.zeros(1)})
    kept = [row["steps"] for row in Run.open(tmp_path).rows if "checkpoint" in row]
    assert (kept[0], kept[-1], len(kept)) == (0, 100, len([*tmp_path.glob("checkpoints/*")]))
    assert len(kept) == 6
    assert max(np.diff(kept)) <= 40


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda run: run.log(9, a=1, b="low"), TypeError, "the metric 'b' must be a number"),
        (lambda run: run.log(9, a=np.zeros(2)), TypeError, "must be a number"),
        (lambda run: run.log(9, a=math.nan), ValueError, "is NaN"),
        (lambda run: run.log(9, seconds=1), ValueError, "cannot be named"),
        (lambda run: run.log(4, a=1), ValueError, "cannot go back, from 5 to 4"),
        (lambda run: run.save(4, {}), ValueError, "cannot go back"),
        (lambda run: run.save(9, {"w": {1}}), TypeError, "without pickling"),
        (lambda run: run.save(9, {}, other=7), TypeError, "state_dict"),
        (lambda run: run.restore({"w": np.zeros(3)}), ValueError, r"differ in model\.w"),
        (lambda run: run.restore({}, adam={}), ValueError, "has no 'adam'"),
        (lambda run: Run(run.folder, resume=True).__enter__(), FileExistsError, "another job"),
    ],
)
def test_a_bad_call_changes_nothing(misuse, error, cause, tmp_path):
    with Run(tmp_path) as run:
        run.save(5, {"w": np.zeros(2)})
        before = contents(tmp_path), run.rows
        with pytest.raises(error, match=cause):
            misuse(run)
        assert (contents(tmp_path), run.rows) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"config": {"lr": 2}}, "'lr' is 1 there, and 2 here"),
        ({"config": {"lr": 1, "new": 1}}, "another config: 'new'"),
        ({"config": {"lr": {1}}}, "config must be JSON"),
        ({"setup": "8x8"}, "another game"),
        ({"misere": True}, "another game"),
        ({"resume": "yes"}, "resume must be"),
    ],
)
def test_another_run_is_not_resumed(options, cause, tmp_path):
    with Run(tmp_path, "6x6", config={"lr": 1}) as run:
        run.save(5, {})
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=cause), Run(tmp_path, **{"resume": "auto"} | options):
        pass
    assert contents(tmp_path) == before


def logged(folder, rows, search=None, **config):
    with Run(folder, "6x6", config=config) as run:
        for steps, metrics in rows.items():
            run.log(steps, **metrics)
            if search:
                run.rate(steps, search, games=2)
    return folder


def test_a_metrics_name_stays_text(tmp_path):
    name = '=1+1,"<script>\n'
    logged(tmp_path, {0: {name: 1}, 1: {name: 2}})
    with (tmp_path / "curve.csv").open(newline="") as file:
        assert next(csv.reader(file))[-1] == f"'{name}"
    result = compare({"mine": tmp_path}, y=name)
    assert [row[name] for row in result.rows] == [1, 2]
    assert "<script>" not in result.svg() + result._repr_html_()
    assert json.loads((tmp_path / "progress.jsonl").read_text().splitlines()[0])[name] == 1


def test_runs_are_compared_by_any_two_columns(tmp_path):
    runs = [
        logged(tmp_path / str(seed), {n: {"games": 2 * n, "loss": n + seed} for n in (0, 1)})
        for seed in range(3)
    ]
    row = compare({"mine": runs}, x="games", y="loss").rows[-1]
    margin = 4.303 / 3**0.5
    assert (row["games"], row["runs"], row["loss"]) == (2, 3, 2)
    assert (row["low"], row["high"]) == pytest.approx((2 - margin, 2 + margin), abs=0.01)
    with pytest.raises(ValueError, match="its columns are steps, seconds, games, loss"):
        compare({"mine": runs}, y="lost")


def test_runs_that_share_a_seed_count_as_one(tmp_path):
    runs = [logged(tmp_path / name, {0: {"loss": 1}}, seed=0) for name in "abc"]
    [row], notes = (result := compare({"mine": runs}, y="loss")).rows, result.notes
    assert row["runs"] == 1
    assert math.isnan(row["low"])
    assert "share seeds" in notes[0]


def test_ratings_and_steps_that_differ_in_kind_are_marked(tmp_path, unrated):
    runs = {
        "a": logged(tmp_path / "a", {0: {}}, "trained-6x6", step="one action"),
        "b": logged(tmp_path / "b", {0: {}}, "trained-6x6:simulations=8", step="one turn"),
    }
    result = compare(runs)
    assert [row["search"] for row in result.rows] == ["no search", "8 simulations"]
    for shown in repr(result), result.svg():
        assert "8 simulations; a step is one turn" in shown
        assert "differ in kind" in shown


@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_the_interval_across_seeds_holds_the_truth(seeds, tmp_path):
    rng = np.random.default_rng(0)
    runs = [
        logged(tmp_path / str(seed), {n: {"score": rng.normal()} for n in range(300)}, seed=seed)
        for seed in range(seeds)
    ]
    held = [row["low"] <= 0 <= row["high"] for row in compare({"": runs}, y="score").rows]
    assert 0.9 <= np.mean(held) < 1
