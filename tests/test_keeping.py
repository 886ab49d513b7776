"""No way of ending a match or a command loses work."""

import errno
import io
import os
import random
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest
from amazons import Clock, Game, NotationError, agents, match, read, review, tournament, write
from amazons._support import files, terminal
from amazons.cli import _analyse, _train, main
from helpers import AWKWARD, annotated_game, notes
from stored import DATA, TINY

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


@pytest.mark.parametrize("suffix", [".sgf", ".txt", ".jsonl"])
def test_a_match_file_that_is_cut_at_any_byte_gives_its_finished_games(tmp_path, suffix):
    rng, out = random.Random(suffix), tmp_path / f"games{suffix}"
    names = {f"{rng.choice(AWKWARD)} 王é😀 (1-0)": "greedy", "*".join(AWKWARD): "random"}
    options = {"games": 3, "setup": TINY, "seed": rng.randrange(99), "clock": Clock(99), "out": out}
    tournament(names, **options)
    games, whole, ends = read(out), out.read_bytes(), []
    for count in 1, 2, 3:
        write(games[:count], part := tmp_path / f"{count}{suffix}")
        ends.append(len(part.read_bytes().rstrip()))
    for length in range(1, len(whole)):
        finished = sum(end <= length for end in ends)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert read(io.BytesIO(whole[:length])) == games[:finished], length
        is_cut = len(whole[:length].rstrip()) not in ends
        assert ["cut short" in str(one.message) for one in caught] == [True] * is_cut, length
        if rng.random() < 0.01:
            out.write_bytes(whole[:length])
            resumed = tournament(names, **options, resume=True).games
            assert [game.moves for game in resumed] == [game.moves for game in games]
            assert read(out)[:finished] == games[:finished]


@pytest.mark.parametrize("suffix", [".sgf", ".jsonl"])
def test_a_game_that_is_cut_among_its_variations_is_left_out_too(tmp_path, suffix):
    rng = random.Random(5)
    write([Game(), game := annotated_game(rng, depth=2)], out := tmp_path / f"games{suffix}")
    text = out.read_text("utf-8").rstrip()
    assert game.variations
    for length in range(text.index("\n") + 2, len(text)):
        with pytest.warns(UserWarning, match="game 2, line 2: skipped: the file is cut short"):
            assert read(text=text[:length]) == [Game()]


def test_a_whole_last_game_with_a_bad_move_is_still_refused(tmp_path):
    write([Game(), Game(moves=["d1-d7/g7"])], out := tmp_path / "games.txt")
    with pytest.raises(NotationError, match="game 2"):
        read(text=out.read_text().replace("d7", "d10"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "the seed 0"),
        ({"setup": "6x6-4"}, "another opening"),
        ({"games": 4}, "more games"),
        ({"b": "greedy"}, "other players"),
        ({"clock": Clock(5)}, "the clock none"),
        ({"opening_turns": 1}, "2 opening turns"),
        ({"opening_turns": 3}, "2 opening turns"),
        ({"openings": ["6x6"]}, "2 opening turns"),
    ],
    ids=str,
)
@pytest.mark.parametrize("suffix", [".sgf", ".txt", ".jsonl"])
def test_resuming_another_match_is_refused(tmp_path, change, cause, suffix):
    options = {"a": "greedy", "b": "random", **OPTIONS, "out": tmp_path / f"a{suffix}"}
    games = match(**options).games
    with pytest.raises(ValueError, match=f"not this match's .*{cause}"):
        match(**options | {"games": 14} | change, resume=True)
    assert (read(options["out"]), list(tmp_path.iterdir())) == (games, [options["out"]])


@pytest.mark.parametrize("kind", ["evaluation", "checkpoint", "module", "pool", "named"])
def test_resuming_with_other_weights_under_the_same_name_is_refused(tmp_path, kind):
    from amazons import train

    path, is_engine = tmp_path / "model.safetensors", kind in ("evaluation", "pool", "named")
    sample = DATA / f"{'evaluation' if is_engine else 'checkpoint'}-1.safetensors"
    model = (train.Evaluation if is_engine else train.Network).load(sample)

    def play(games):
        model.save(path)
        agent = model if kind == "module" else f"{path}:nodes=9" if is_engine else path
        sides = {"a": agents.Pool([agent]) if kind == "pool" else agent, "b": "random"}
        sides = sides if kind == "named" else list(sides.values())
        return tournament(sides, games=games, setup=TINY, out=tmp_path / "a.sgf", resume=True).games

    assert play(2) == play(3)[:2]
    next(model.parameters()).data += 0.01
    with pytest.raises(ValueError, match="other weights"):
        play(4)


def test_a_sequential_test_leaves_the_games_that_it_did_not_need(tmp_path):
    options = OPTIONS | {"games": 120, "out": tmp_path / "a.sgf"}
    games = match("greedy", "random", **options).games
    tested = match("greedy", "random", **options | {"games": 200}, resume=True, sprt=(0, 50))
    assert tested.passed
    assert tested.games == games[: len(tested.games)] != games == read(tmp_path / "a.sgf")


@pytest.mark.parametrize("seed", ["1e999", "[" * 100_000, "-1", "1.5", "null"], ids=lambda s: s[:5])
def test_damaged_notes_are_named(tmp_path, seed):
    out = shutil.copy(DATA / "match-1.sgf", tmp_path)
    (tmp_path / "match-1.sgf.resume").write_text(f'{{"version": 1, "seed": {seed}, "clock": ""}}\n')
    with pytest.raises(ValueError, match=r"match-1\.sgf\.resume is damaged"):
        match("random", "greedy", out=out, resume=True)


def test_terms_of_version_1_give_the_seed_and_later_ones_are_refused(tmp_path):
    out, options = tmp_path / "a.sgf", {"games": 6, "setup": TINY}
    shutil.copy(DATA / "terms-1.sgf", out)
    resumed = match("random", "greedy", **options, out=out, resume=True)
    assert resumed.games == match("random", "greedy", **options, seed=7).games
    out.write_text(out.read_text().replace("version=1", "version=2"))
    with pytest.raises(ValueError, match="upgrade amazons"):
        match("random", "greedy", **options, out=out, resume=True)


def test_games_without_terms_resume_again_and_again_but_not_with_a_clock(tmp_path):
    out = tmp_path / "a.sgf"
    write(games := match("greedy", "random", games=4, setup="6x6", seed=3).games, out)
    with pytest.raises(ValueError, match="played without a clock"):
        match("greedy", "random", setup="6x6", clock=Clock(5), out=out, resume=True)
    for count in 6, 8:
        resumed = match("greedy", "random", games=count, setup="6x6", out=out, resume=True).games
        assert (resumed[:4], len(resumed)) == (games, count)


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


def test_nothing_else_writes_the_file_of_a_running_match(tmp_path, capsys):
    out, source = str(tmp_path / "a.sgf"), str(DATA / "terms-1.sgf")

    def intrude(board):
        for job in lambda: match("random", "random", out=out), lambda: write([], out):
            with pytest.raises(FileExistsError, match="another job is writing"):
                job()
        assert main(["convert", source, out]) == main(["analyse", source, "--out", out]) == 1
        assert capsys.readouterr().err.count("another job is writing") == 2
        return agents.RESIGN

    assert match(intrude, "random", games=2, out=out).games == read(out)


def test_write_keeps_a_file_that_had_more_than_it_gets(tmp_path):
    out = tmp_path / "a.txt"
    for count in 1, 2, 2:
        write([Game()] * count, out)
    assert list(tmp_path.iterdir()) == [out]
    write(Game("6x6"), out)
    assert (read(out), read(f"{out}.bak")) == ([Game("6x6")], [Game()] * 2)
    out.write_text("My notes")
    write([Game()] * 9, out)
    assert (tmp_path / "a.txt.bak2").read_text() == "My notes"


@pytest.mark.parametrize("name", ["in.sgf", "out.jsonl"])
def test_each_review_is_saved_as_it_ends_and_only_the_others_are_resumed(
    tmp_path, monkeypatch, name
):
    source, out, seen = tmp_path / "in.sgf", tmp_path / name, []
    write(games := match("random", "random", games=4, setup=TINY, seed=1).games, source)
    expected = [notes(review(game, nodes=500).game) for game in games]
    assert expected[:2] != list(map(notes, games[:2]))

    def watched(game, **limits):
        seen.append(game)
        if len(seen) == 3:
            shutil.copy(out, tmp_path / "killed")
        return review(game, **limits)

    monkeypatch.setattr(_analyse, "review", watched)
    monkeypatch.setattr(_analyse, "_WORK_FOR_A_WRITE", 0)
    words = ["analyse", str(source), "--out", str(out), "--nodes", "500"]
    assert main(words) == 0
    shutil.move(tmp_path / "killed", out)
    assert list(map(notes, read(out))) == expected[:2] + list(map(notes, games[2:]))
    assert main([*words, "--resume"]) == 0
    assert (seen[4:], list(map(notes, read(out)))) == (games[2:], expected)
    assert main([*words, "--resume", "--nodes", "400"]) == 0
    assert seen[6:] == games


def test_a_review_of_version_1_is_not_made_again(tmp_path, capsys):
    out = shutil.copy(DATA / "analysed-1.sgf", tmp_path)
    words = ["--evaluation", "classic", "--nodes", "9", "--out", out, "--resume"]
    assert main(["analyse", str(DATA / "study-1.sgf"), *words]) == 0
    assert "has its review" in capsys.readouterr().out


def test_reviews_of_other_games_are_not_resumed(tmp_path, capsys):
    write(Game(), out := tmp_path / "a.sgf")
    words = ["analyse", str(DATA / "terms-1.sgf"), "--resume"]
    assert main(words) == main([*words, "--out", str(out)]) == 1
    assert "holds other games" in capsys.readouterr().err
    assert read(out) == [Game()]


@pytest.mark.parametrize(("platform", "quote"), [("win32", '"'), ("linux", "'")])
def test_the_line_to_play_is_quoted_for_the_systems_shell(
    tmp_path, monkeypatch, capsys, platform, quote
):
    shutil.copytree(DATA / "run-2-td", tmp_path / "a&b")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_train, "sys", SimpleNamespace(platform=platform, executable="python"))
    _train._say_how_to_play(Path("a&b"))
    flags = f"--black '{Path('a&b', 'model.safetensors')}' --setup '{TINY} - - 0 1'\n"
    assert capsys.readouterr().out.endswith("amazons play " + flags.replace("'", quote))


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
    words = "train", "--algorithm=td", "--setup=6x6", "--steps=500", "--rate-games=2", "--out"
    subprocess.run(
        ["sh", "-c", f'"$@" {streams}', "sh", sys.executable, "-c", script, *words, tmp_path],
        capture_output=True,
    )
    assert int((tmp_path / "curve.csv").read_text().splitlines()[-1].split(",")[0]) >= 500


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
