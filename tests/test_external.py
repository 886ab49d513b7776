import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from amazons import Board, Clock, match, play
from amazons.agents import External, _resolve

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="looks for processes with ps")


@pytest.fixture
def mock(tmp_path):
    """Makes commands for the mock engine, and afterwards checks that none is left running."""
    pid_file = tmp_path / "pids"
    pid_file.touch()

    def command(protocol, behaviour):
        script = Path(__file__).with_name("mock_engine.py")
        return [sys.executable, str(script), protocol, behaviour, str(pid_file)]

    command.started = lambda: pid_file.read_text().split()
    yield command
    for pid in command.started():
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        assert state.stdout.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("clock", [None, Clock(600)])
def test_a_uci_engine_plays_whole_games(mock, clock):
    result = match(External(mock("uci", "good")), "random", games=2, seed=0, clock=clock)
    assert [game.reason for game in result.games] == ["no moves"] * 2
    assert len(mock.started()) == 2


@pytest.mark.parametrize("first", ["white", "black"])
def test_a_botzone_bot_that_keeps_running_is_started_twice_in_a_game(mock, first):
    bot = External(mock("botzone", "stay"), "botzone")
    result = match(bot, "random", games=2, seed=0, setup="8x8", first=first)
    assert [game.reason for game in result.games] == ["no moves"] * 2
    assert len(mock.started()) == 4


def test_fairy_stockfish_14_gets_its_own_fen_and_is_understood(mock):
    assert play(External(mock("uci", "14")), "random", seed=0).reason == "no moves"


def test_a_bot_that_stays_but_reads_no_data_lines_still_plays(mock):
    bot = External(mock("botzone", "stay, careless"), "botzone")
    assert play("random", bot, "8x8", seed=0).reason == "no moves"


def test_a_windows_path_keeps_its_backslashes():
    words = _resolve._words(r'C:\engines\new.exe "D:\my nets\a.nnue" #1')
    assert words == [r"C:\engines\new.exe", r"D:\my nets\a.nnue", "#1"]
    assert _resolve._words(r"./my\ engine 'a b'") == ["./my engine", "a b"]


@pytest.mark.parametrize("behaviour", ["good", "data", "to the end"])
def test_any_other_botzone_bot_is_started_for_each_turn(mock, behaviour):
    text = f"external:protocol=botzone,command={shlex.join(mock('botzone', behaviour))}"
    game = play("greedy", text, "8x8", seed=0)
    assert (game.reason, len(mock.started())) == ("no moves", len(game.moves) // 2)


@pytest.mark.parametrize(
    ("protocol", "behaviour", "reason", "fault"),
    [
        ("uci", "crash", "illegal move", "ended without answering"),
        ("uci", "hang", "time", "did not answer in time"),
        ("uci", "flood", "time", "did not answer in time"),
        ("uci", "nonsense", "illegal move", "pineapple"),
        ("uci", "illegal", "illegal move", "a1-a2/a3"),
        ("botzone", "crash", "illegal move", "ended without answering"),
        ("botzone", "nonsense", "illegal move", "pineapple"),
    ],
)
def test_a_faulty_engine_forfeits_and_the_match_goes_on(mock, protocol, behaviour, reason, fault):
    timeout = 2 if reason == "time" else 60
    engine = External(mock(protocol, behaviour), protocol, seconds=0.01, timeout=timeout)
    result = match(engine, "random", games=2, seed=0, setup="8x8" if protocol != "uci" else "cross")
    assert (result.losses, {game.reason for game in result.games}) == (2, {reason})
    assert fault in str(result)


def test_what_an_engine_cannot_play_is_an_error_not_a_loss(mock):
    with pytest.raises(ValueError, match="does not play Amazons"):
        play(External(mock("uci", "chess")), "random")
    with pytest.raises(ValueError, match="without misere"):
        External(mock("uci", "good")).select(Board(misere=True))
    with pytest.raises(ValueError, match="8x8 start"):
        External(mock("botzone", "good"), "botzone").select(Board())


def test_a_command_is_a_list_that_names_a_program():
    with pytest.raises(TypeError, match="a list"):
        External("engine --flag")
    with pytest.raises(FileNotFoundError, match="no program"):
        External(["no-such-engine; echo hello"])
