"""`amazons engine`, as other programs meet it."""

import io
import json
import random
import re
import subprocess
import sys
import threading

import amazons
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


@pytest.mark.parametrize(
    ("fen", "score"),
    [("Qq w", "mate 0"), ("Q*q1 b", "mate 1"), ("Q2*q3 b", "mate 3"), ("Q2*q3 w", "mate -2")],
)
def test_a_result_of_known_length_is_a_mate(fen, score, monkeypatch, capsys):
    said = converse(monkeypatch, capsys, "search", f"position fen {fen}", "go nodes 999")
    assert f"score {score}" in said[-2]
    assert (said[-1] == "bestmove (none)") == (score == "mate 0")


def converse(monkeypatch, capsys, agent, *lines):
    """Each ``go`` that ends by itself is left to do so."""

    def client():
        for line in lines:
            yield line
            if line == "ponderhit" or re.fullmatch(r"go(?!.*(ponder|infinite)).*", line):
                for thread in threading.enumerate():
                    if type(thread).__name__ == "_Answer":
                        thread.join()

    monkeypatch.setattr(sys, "stdin", client())
    amazons.serve(agent)
    return capsys.readouterr().out.splitlines()


@pytest.mark.parametrize("agent", ["search:nodes=500", "random", lambda _: "d1-d2/d3"])
@pytest.mark.parametrize(
    "asked",
    [
        ["go"],
        ["go pineapple depth 3 nodes many"],
        ["go ponder wtime 9000 btime 9000", "ponderhit"],
        ["go ponder", "stop"],
        ["go infinite", "stop"],
        ["go searchmoves a4a5,a5a6 a1a2,a2a3 j4j5,j5j4 movetime 900"],
        ["go infinite searchmoves a4a5,a5a6", "stop"],
    ],
    ids=" ".join,
)
def test_every_go_gets_one_legal_move_and_a_score(agent, asked, monkeypatch, capsys):
    said = converse(monkeypatch, capsys, agent, "position startpos", *asked)
    (best,) = (line.split()[1] for line in said if line.startswith("bestmove"))
    Board().push(best)
    assert " score cp " in said[-2]
    assert "searchmoves" not in asked[0] or best in asked[0]


def test_a_client_that_ponders_is_told_the_reply(monkeypatch, capsys):
    said = converse(
        monkeypatch, capsys, "search", "setoption name Ponder value true", "go nodes 9999"
    )
    _, best, word, reply = said[-1].split()
    assert (word, len(Game("standard", [best, reply]).moves)) == ("ponder", 2)


def test_botzones_json_gets_json(monkeypatch, capsys):
    def move(numbers):
        return dict(zip(["x0", "y0", "x1", "y1", "x2", "y2"], numbers, strict=True))

    plain = "2\n-1 -1 -1 -1 -1 -1\n5 0 3 2 6 5\n0 5 4 5 3 4\n7 5 7 6 7 7\n"
    first, ours, theirs, later = (move(map(int, x.split())) for x in plain.splitlines()[1:])
    request = {"requests": [first, theirs], "responses": [ours], "data": ""}
    said = []
    for text in plain, f"{json.dumps(request)}\n{json.dumps(later)}\n":
        monkeypatch.setattr(sys, "stdin", io.StringIO(text))
        assert main(["engine", "greedy", "--protocol", "botzone"]) == 0
        said.append(capsys.readouterr().out.splitlines()[::2])
    assert [{"response": move(map(int, x.split()))} for x in said[0]] == [*map(json.loads, said[1])]
    assert len(said[0]) == 2
    monkeypatch.setattr(sys, "stdin", io.StringIO('{"requests": [1]}'))
    assert main(["engine", "--protocol", "botzone"]) == 1
    assert "is not a request" in capsys.readouterr().err


def test_bad_input_gets_one_line_and_keeps_the_position(uci):
    uci("position fen Q3/4/3q b", "isready", until="readyok")
    bad = [
        "pineapple \x1b",
        "position fen 9/x",
        "position startpos moves a1a2,a2a3",
        "position",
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
    for _ in range(150):
        line = [
            rng.choice(["position", "go", "setoption"]),
            *rng.choices(words.split(), k=rng.randint(0, 5)),
        ]
        assert uci(" ".join(line), "stop", "isready", until="readyok")[-1] == "readyok", line
