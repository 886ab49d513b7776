"""`amazons engine`, as other programs meet it."""

import io
import random
import subprocess
import sys

import pytest
from amazons import Board, Clock, Game, match, play
from amazons.agents import External
from amazons.cli import main

ENGINE = [sys.executable, "-m", "amazons", "engine"]


@pytest.fixture
def uci():
    """Sends lines to an engine, and returns its answers up to one that starts with `until`."""
    with subprocess.Popen(
        ENGINE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def talk(*lines, until):
            print(*lines, sep="\n", file=child.stdin, flush=True)
            said = [child.stdout.readline()]
            while said[-1] and not said[-1].startswith(until):
                said.append(child.stdout.readline())
            return [line.strip() for line in said]

        yield talk
        talk("position startpos", "go infinite", until="info")
        child.communicate(timeout=60)
    assert child.returncode == 0


@pytest.mark.parametrize(
    ("agent", "clock"),
    [("search:nodes=500", None), ("search:nodes=500", Clock(60)), ("greedy", Clock(60))],
)
def test_it_plays_a_whole_game_over_uci(agent, clock):
    game = play("random", External([*ENGINE, agent]), seed=0, clock=clock)
    assert (str(game.winner), game.reason) == ("black", "no moves")


def test_it_plays_whole_games_over_botzone():
    bot = External([*ENGINE, "search:nodes=500", "--protocol", "botzone"], "botzone")
    result = match(bot, "random", games=2, setup="8x8", seed=0)
    assert (result.wins, {game.reason for game in result.games}) == (2, {"no moves"})


def test_one_shot_answers_and_ends(monkeypatch, capsys):
    flags = ["engine", "greedy", "--protocol", "botzone", "--one-shot"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\r\n5 0 3 2 6 5\r\n\r\n\r\n"))
    assert main(flags) == 0
    assert len(capsys.readouterr().out.split()) == 6
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n5 0 5 0 5 0\n"))
    assert main(flags) == 1


def test_it_shows_its_lines_until_it_is_stopped(uci):
    assert any("MultiPV" in line for line in uci("uci", until="uciok"))
    options = "setoption name MultiPV value 3", "setoption name Threads value 2"
    said = uci(
        *options, "position startpos moves d1d7,d7g7", "go infinite", "isready", until="readyok"
    )
    said += uci("", until="info") + uci("stop", until="bestmove")
    lines = [line.split() for line in said[-4:-1]]
    assert [line[line.index("multipv") + 1] for line in lines] == ["1", "2", "3"]
    for line in lines:
        Game("standard", ["d1-d7/g7", *line[line.index("pv") + 1 :]])
    assert said[-1] == f"bestmove {lines[0][lines[0].index('pv') + 1]}"
    assert uci("position fen Qq w", "go movetime 5", until="bestmove") == ["bestmove (none)"]
    assert "score cp 10000" in uci("position fen Q*q1 b", "go nodes 99", until="bestmove")[0]


def test_bad_input_gets_one_line_and_keeps_the_position(uci):
    uci("position fen Q3/4/3q b", "isready", until="readyok")
    bad = [
        "pineapple \x1b",
        "position fen 9/x",
        "position startpos moves a1a2,a2a3",
        "position",
        "go nodes many",
        "setoption name Threads value 0",
        "setoption name UCI_Variant value chess",
    ]
    for line in bad:
        complaint, _ = uci(line, "isready", until="readyok")
        assert complaint.startswith("info string ")
    Board("Q3/4/3q b").push(uci("go wtime 0 btime 100", until="bestmove")[-1].split()[1])


def test_the_default_agent_needs_no_pytorch():
    script = (
        "import sys; sys.modules['torch'] = None; from amazons.cli import main; main(['engine'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input="go\n", capture_output=True, text=True
    )
    Board().push(done.stdout.split("bestmove")[1].strip())


def test_no_line_of_its_own_words_ends_it(uci):
    rng = random.Random(0)
    words = "position startpos fen moves d1d7,d7g7 Q1/1q w setoption name value MultiPV Threads"
    words += (
        " go nodes movetime wtime binc infinite stop ucinewgame 0 1 -1 nan 1e999 \u0663 " + "9" * 30
    )
    for _ in range(300):
        line = [
            rng.choice(["position", "go", "setoption"]),
            *rng.choices(words.split(), k=rng.randint(0, 5)),
        ]
        assert uci(" ".join(line), "stop", "isready", until="readyok")[-1] == "readyok", line
