"""Nothing is sent out, lost or mixed up under the default settings."""

import errno
import json
import os
import pickle
import shutil
import sys
from pathlib import Path

import filelock
import pyarrow.parquet as pq
import pytest
from amazons import Book, Clock, Game, VectorEnv, match, read, selfplay, write
from amazons.agents import External
from amazons.cli import main
from helpers import run_python

NAME = "ORT_DISABLE_TELEMETRY"


@pytest.mark.parametrize("own", [None, "0"])
def test_onnxruntime_is_told_not_to_report_before_it_loads(own, tmp_path):
    stand_in = f"import os\nprint(os.environ.get({NAME!r}), flush=True)\nos._exit(0)"
    (tmp_path / "onnxruntime.py").write_text(stand_in)
    (tmp_path / "a.onnx").touch()
    env = {name: value for name, value in os.environ.items() if name != NAME}
    env |= {"PYTHONPATH": str(tmp_path)} | ({NAME: own} if own else {})
    said = run_python("import amazons; amazons.agents.Neural('a.onnx')", env=env, cwd=tmp_path)
    assert said == (own or "1")


def test_a_copied_environment_keeps_its_clock_times_in_place(tmp_path):
    envs = VectorEnv(8, "6x6", clock=Clock(99), step_seconds=1, opening_turns=4, record=True)
    envs.reset(seed=0)
    copy = pickle.loads(pickle.dumps(envs))
    for _ in range(120):
        envs.step(envs.sample_actions()), copy.step(copy.sample_actions())
        copy = pickle.loads(pickle.dumps(copy))
    write(games := copy.take_games(), tmp_path / "a.jsonl")
    assert read(tmp_path / "a.jsonl") == games == envs.take_games()
    assert all(len(game.times) == len(game.moves) for game in games)
    assert any(game.times[0] is None for game in games)


def test_times_that_lack_an_openings_blanks_are_the_last_moves():
    moves = ["d1-d7/g7", "a7-b8/c8"]
    game = {"amazons": 1, "start": "standard", "misere": False, "moves": moves, "times": [5]}
    with pytest.warns(UserWarning, match="1 clock times for 2 moves"):
        assert read(text=json.dumps(game))[0].times == (None, 5)


def test_a_resumed_review_keeps_what_either_file_has_gained(tmp_path, capsys):
    source, out = tmp_path / "in.sgf", tmp_path / "out.sgf"
    moves = match("random", "random", games=1, setup="6x6", seed=0).games[0].moves[:6]
    write(Game("6x6", moves, comments={1: "first"}), source)
    command = ["analyse", str(source), "--nodes", "200", "--out", str(out), "--resume"]
    assert main(command) == 0
    out.write_text(out.read_text().replace("C[first", "C[first, in the review"))

    aside = Game("6x6", ["e1-e2/e3"], comments={1: "aside"})
    notes = {"comments": {1: "first", 2: "second"}, "marks": {3: "!!"}, "variations": {0: [aside]}}
    write(Game("6x6", moves, **notes), source)
    assert main(command) == main(command) == 0
    [game] = read(out)
    assert game.comments[1].startswith("first, in the review")
    assert (game.comments[2].count("second"), game.marks[3]) == (1, "!!")
    assert [line.comments[1] for line in game.variations[0] if line == aside] == ["aside"]
    assert "has its review" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="runs a script as a program")
@pytest.mark.parametrize("through", [[], [sys.executable]])
def test_a_match_does_not_resume_with_a_rebuilt_program(through, tmp_path):
    program, log = tmp_path / "engine.py", tmp_path / "log"
    source = Path(__file__).with_name("mock_engine.py").read_text()
    program.write_text(f"#!{sys.executable}\n{source}")
    program.chmod(0o755)
    log.touch()

    def play(games):
        engine = External([*through, program, "uci", "good", log])
        return match(engine, "random", games=games, seed=0, out=tmp_path / "a.sgf", resume=True)

    play(1)
    assert len(play(2).games) == 2
    program.write_text(f"{program.read_text()}\n# rebuilt")
    with pytest.raises(
        ValueError, match="a program, or a file that its command names, has changed"
    ):
        play(3)


@pytest.fixture
def shards(tmp_path):
    options = {
        "games": 4,
        "games_per_shard": 2,
        "setup": "6x6",
        "seed": 0,
        "out": tmp_path / "data",
    }
    return selfplay.generate("search:nodes=20", **options), options


def test_hidden_files_are_no_shards(shards, tmp_path):
    (first, second), options = shards
    folder, before = first.parent, selfplay.count(first.parent)
    shutil.copytree(folder, tmp_path / "copy")
    (tmp_path / "copy").rename(folder / ".ipynb_checkpoints")
    (folder / f"._{first.name}").write_bytes(b"\0\5\26\7")
    second.unlink()
    selfplay.generate("search:nodes=20", resume=True, **options | {"seed": None})
    assert selfplay.count(folder) == selfplay.count([folder, first]) == before
    assert sum(len(batch.obs) for batch in selfplay.load([first, folder])) == before[1]
    assert len(Book([folder, first])) == 4

    first.unlink(), second.unlink()
    with pytest.raises(FileNotFoundError, match="no shard"):
        selfplay.count(folder)
    assert len(selfplay.generate("search:nodes=20", **options)) == 2


def test_a_file_that_a_book_is_given_twice_counts_once(tmp_path):
    write(Game("6x6", ["b1-b4/e4"]), tmp_path / "a.sgf")
    assert len(Book([tmp_path / "a.sgf", f"{tmp_path}/./a.sgf"])) == 1


def test_a_shard_without_its_metadata_is_told_so(shards):
    path = shards[0][0]
    pq.write_table(pq.read_table(path).replace_schema_metadata({"pandas": "{}"}), path)
    with pytest.raises(ValueError, match="lost its metadata"):
        selfplay.count(path)


@pytest.mark.skipif(sys.platform == "win32", reason="stands in for flock")
def test_a_disk_without_locks_is_named_and_left_clean(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(OSError, match=r"a\.sgf: its disk has no lock service .* local disk"):
        write(Game(), tmp_path / "a.sgf")
    assert not list(tmp_path.iterdir())


def test_a_held_lock_is_named(tmp_path):
    with (
        filelock.FileLock(lock := tmp_path / ".a.sgf.lock"),
        pytest.raises(FileExistsError) as error,
    ):
        write(Game(), tmp_path / "a.sgf")
    assert f"delete {lock}" in str(error.value)
