import csv
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from amazons import VectorEnv, train
from amazons.cli import main


def test_an_advantage_keeps_its_sign_inside_a_turn_and_flips_after_the_arrow():
    envs, steps = VectorEnv(1, "Q3/4/3q w"), []
    _, info = envs.reset(seed=0)
    while not steps or steps[-1][2] != 0:
        actor = info["player"][0]
        _, reward, _, _, info = envs.step(envs.sample_actions())
        steps.append((actor, reward[0], info["discount"][0]))
    actors, rewards, discounts = np.transpose(steps)
    result = train.advantages(rewards, discounts, np.zeros(len(steps)), 9, lam=1)
    assert result.tolist() == np.where(actors == info["winner"][0], 1, -1).tolist()


def test_advantages_match_a_case_worked_out_on_paper():
    # The errors are 0.5 * 0.4 - 0.1 = 0.1 and 1 - 0.5 * 0.8 - 0.4 = 0.2.
    result = train.advantages([0, 1], [1, -1], [0.1, 0.4], 0.8, gamma=0.5, lam=0.5)
    assert result == pytest.approx([0.1 + 0.25 * 0.2, 0.2])
    with pytest.raises(ValueError, match="last_value"):
        train.advantages([0, 1], [1, -1], [0.1, 0.4], [0.8])


def test_the_command_learns_and_leaves_a_checkpoint_and_a_curve(tmp_path, capsys):
    arguments = ["train", "--setup", "Q3/4/4/3q w", "--steps", "60000", "--out", str(tmp_path)]
    arguments += ["--boards", "128", "--batch-size", "256"]
    assert main(arguments) == 0
    assert "against a random player" in capsys.readouterr().out
    with (tmp_path / "curve.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {"steps", "seconds", "elo", "policy_loss", "value_loss", "entropy", "kl"} < rows[
        0
    ].keys()
    assert float(rows[-1]["win_rate"]) > max(float(rows[0]["win_rate"]), 0.75)
    assert len(rows) == len(list(tmp_path.glob("checkpoints/*"))) == 21
    assert int(rows[-1]["elo"]) < 0
    assert json.loads((tmp_path / "settings.json").read_text())["config"]["steps"] == 60000
    assert train.Network.load(tmp_path / "model.safetensors").shape[1:] == (4, 4)
    assert main(arguments) == 1
    assert "is not empty" in capsys.readouterr().err


def test_a_run_limited_by_steps_repeats_and_its_checkpoint_round_trips(tmp_path):
    options = {"setup": "Q3/4/3q w", "steps": 7000, "seed": 5, "progress": False}
    first = train.ppo(**options).state_dict()
    train.ppo(**options, out=tmp_path)
    second = train.Network.load(tmp_path / "model.safetensors").state_dict()
    assert all(torch.equal(first[name], second[name]) for name in first)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_saves_what_there_is(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "amazons", "train", "--minutes", "30", "--out", tmp_path],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while process.poll() is None and not (tmp_path / "curve.csv").exists():
            time.sleep(0.1)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert "Stopped after" in process.communicate(timeout=60)[0]
    assert train.Network.load(tmp_path / "model.safetensors").shape[1:] == (6, 6)


@pytest.mark.parametrize("options", [{"minutes": -1}, {"steps": 0}, {"device": "abacus"}])
def test_bad_options_are_explained_before_anything_is_written(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        train.ppo(**options, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_damaged_checkpoint_is_explained(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"not a checkpoint")
    with pytest.raises(ValueError, match="cannot load the checkpoint"):
        train.Network.load(tmp_path / "model.safetensors")
