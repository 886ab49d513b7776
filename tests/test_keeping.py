"""No way of ending a match or a command loses work."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from amazons import Game, agents, match, read, tournament, write
from amazons._support import files, terminal
from amazons.cli import main
from stored import DATA

OPTIONS = {"games": 12, "setup": "6x6", "seed": 0}
AGENTS = ["greedy", "random", "search:nodes=100"]
COMMAND = [sys.executable, "-m", "amazons"]


class Failing:
    """Plays as `Random` does, but raises in its `fatal`th game."""

    def __init__(self, fatal=0, error=ZeroDivisionError):
        self.left, self.error = fatal, error

    def select(self, board, clock=None):
        raise self.error

    def for_game(self, seed):
        self.left -= 1
        return agents.Random(seed=seed) if self.left else self


def count(path):
    return path.read_text().count("GM[18]") if path.exists() else 0


@pytest.mark.parametrize("suffix", [".sgf", ".txt", ".jsonl"])
def test_the_finished_file_has_the_games_in_order_and_can_be_extended(tmp_path, suffix):
    out, whole = tmp_path / f"games{suffix}", tournament(AGENTS, **OPTIONS)
    tournament(AGENTS, **OPTIONS | {"games": 5}, out=out)
    assert tournament(AGENTS, **OPTIONS, out=out, resume=True).games == whole.games == read(out)
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("seed", [0, None])
def test_an_agent_that_raises_leaves_the_finished_games_to_resume(tmp_path, workers, seed):
    options = OPTIONS | {
        "out": tmp_path / "a.sgf",
        "workers": workers,
        "seed": seed,
        "opening_turns": 0,
    }
    with pytest.raises(ZeroDivisionError) as caught:
        match(Failing(7), "greedy", **options)
    assert 4 <= len(caught.value.finished) < 12
    assert caught.value.finished == read(tmp_path / "a.sgf")
    shutil.copy(tmp_path / "a.sgf.resume", tmp_path / "b.sgf.resume")
    (tmp_path / "b.sgf").touch()
    again = match(Failing(), "greedy", **options | {"out": tmp_path / "b.sgf"}, resume=True)
    counted = Failing()
    assert match(counted, "greedy", **options, resume=True).games == again.games
    assert -counted.left == 12 - len(caught.value.finished)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGHUP"])
def test_a_signal_loses_no_game(tmp_path, name):
    out = tmp_path / "games.sgf"
    words = [
        "match",
        "search:nodes=300",
        "random",
        "--games",
        "500",
        "--setup",
        "6x6",
        "--out",
        str(out),
    ]
    with subprocess.Popen(
        [*COMMAND, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while (seen := count(out)) < 20:
            time.sleep(0.005)
        process.send_signal(getattr(signal, name))
        said = process.communicate()
    assert seen <= len(read(out)) < 500
    assert name == "SIGKILL" or ("Interrupted" in said[0] and process.returncode == 130)
    assert main([*words, "--resume"]) == 0
    assert read(out) == match("search:nodes=300", "random", **OPTIONS | {"games": 500}).games
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("suffix", [".sgf", ".txt", ".jsonl"])
def test_a_file_that_is_cut_short_or_shuffled_and_alone_resumes(tmp_path, suffix):
    out, whole = tmp_path / f"games{suffix}", match("greedy", "random", **OPTIONS).games
    write([whole[5], whole[0], whole[2], whole[1]], out)
    os.truncate(out, out.stat().st_size - 45)
    assert match("greedy", "random", **OPTIONS, out=out, resume=True).games == whole == read(out)


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"setup": "6x6-4"}, {"games": 4}, {"b": "greedy"}], ids=str
)
def test_resuming_another_match_is_refused(tmp_path, change):
    options = {"a": "greedy", "b": "random", **OPTIONS, "out": tmp_path / "a.sgf"}
    games = match(**options).games
    with pytest.raises(ValueError, match="not this match's"):
        match(**options | change, resume=True)
    assert read(tmp_path / "a.sgf") == games


def test_an_unfinished_match_of_version_1_resumes(tmp_path):
    for name in "match-1.sgf", "match-1.sgf.resume":
        shutil.copy(DATA / name, tmp_path)
    options = {"games": 6, "setup": "Q3/4/4/3q w", "opening_turns": 0}
    resumed = match("random", "greedy", **options, out=tmp_path / "match-1.sgf", resume=True)
    assert resumed.games == match("random", "greedy", **options, seed=7).games


def test_a_full_disk_leaves_whole_games(tmp_path):
    class Full:
        def __init__(self, file):
            self.fileno, self.truncate, self.room = file.fileno, file.truncate, [file]

        def write(self, data):
            if self.room:
                return self.room.pop().write(data[:3])
            raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "a").write_text("whole")
    with path.open("ab", 0) as file, pytest.raises(OSError, match="No space"):
        files.append(Full(file), b"another")
    assert path.read_text() == "whole"


@pytest.mark.parametrize(
    "fault", ["no folder", "read-only", "symbolic links", "a folder", "extension"]
)
def test_a_bad_place_is_refused_before_the_first_game(tmp_path, fault, capsys):
    write(Game(), source := tmp_path / "in.sgf")
    out = tmp_path / {"no folder": "a/b.sgf", "extension": "b.pgn"}.get(fault, "b.sgf")
    if fault == "read-only":
        out.touch(0o444)
    elif fault == "symbolic links":
        if sys.platform == "win32":
            pytest.skip("making a link needs a privilege")
        out.symlink_to(out)
    elif fault == "a folder":
        out.mkdir()
    with pytest.raises((OSError, ValueError), match=fault):
        match(Failing(1), "random", out=out)
    assert main(["convert", str(source), str(out)]) == 1
    assert fault in capsys.readouterr().err


def test_two_matches_cannot_share_a_file(tmp_path):
    with pytest.raises(FileExistsError, match="another job is writing"):
        match(
            lambda _: match("random", "random", out=tmp_path / "a.sgf"),
            "random",
            out=tmp_path / "a.sgf",
        )


def test_a_replaced_file_is_kept_and_no_games_replace_nothing(tmp_path, caplog, capsys):
    a, b = tmp_path / "a.sgf", tmp_path / "b.sgf"
    write(Game("6x6"), a)
    write(Game("8x8"), b)
    assert main(["convert", str(a), str(b)]) == 0
    assert main(["match", "random", "random", "--games", "2", "--out", str(b)]) == 0
    assert (read(f"{b}.bak"), read(f"{b}.bak2")) == ([Game("8x8")], [Game("6x6")])
    assert f"is kept as {b}.bak2" in caplog.text
    a.write_text("(;GM[18];B[aaaaaa])")
    assert main(["convert", "--skip", str(a), str(b)]) == 1
    assert "no game was read" in capsys.readouterr().err
    assert len(read(b)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")
@pytest.mark.parametrize("streams", ["2>&-", "2>&1 | true", ">/dev/null 2>/dev/full"])
def test_no_stream_ends_a_run(tmp_path, streams):
    script = "import sys; from amazons._support import terminal; from amazons.cli import main\n"
    script += "terminal._SECONDS_BETWEEN_LOGGED_LINES = 0; sys.exit(main())"
    words = [
        "train",
        "--algorithm",
        "td",
        "--setup",
        "Q2/3/2q w",
        "--steps",
        "500",
        "--out",
        tmp_path,
    ]
    subprocess.run(
        ["sh", "-c", f'"$@" {streams}', "sh", sys.executable, "-c", script, *words],
        capture_output=True,
    )
    assert int((tmp_path / "curve.csv").read_text().splitlines()[-1].split(",")[2]) >= 500


def test_a_name_that_the_terminal_cannot_show_is_spelled_out(tmp_path):
    write(Game(winner="white", headers={"white": "先手", "black": "b"}), tmp_path / "a.sgf")
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert (
        rb"\u5148"
        in subprocess.run(
            [*COMMAND, "rate", tmp_path / "a.sgf"], env=env, capture_output=True
        ).stdout
    )


@pytest.mark.parametrize("quiet", [False, True])
def test_progress_in_a_log_is_an_occasional_plain_line(monkeypatch, capsys, quiet):
    now = [0]
    monkeypatch.setattr(terminal, "quiet", quiet)
    monkeypatch.setattr(terminal, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    with terminal.bar(total=100) as bar:
        for now[0] in range(100):
            bar.refresh()
    said = capsys.readouterr().err
    assert (said.count("\n"), "\r" in said) == (0 if quiet else 3, False)
