"""The explorer without a browser: messages go in as the page sends them, and views come out."""

import threading
import time

import amazons
import numpy as np
import pytest
from amazons import Board, Clock, Color, Game
from amazons._explorer.jobs import Job
from helpers import FakeTime, run_python

MOVES = ["b1-b4/d4", "b6-c5/c3", "e1-e3/f3"]


class Page:
    def __init__(self, *arguments, **options):
        self.explorer = amazons.Explorer(*arguments, **options)

    @property
    def view(self):
        return self.explorer._view

    @property
    def moves(self):
        return [str(move) for move in self.explorer.game.moves]

    def send(self, action, value=""):
        self.explorer._handle_custom_msg({"do": action, "value": str(value)}, [])

    def click(self, squares):
        for square in squares.split():
            self.send("square", square)

    def says(self, part):
        return self.view["texts"][part]

    def waits_for(self, status):
        until(lambda: status in self.says("status"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def first_move(board):
    return next(iter(board.legal_moves))


@pytest.fixture
def opened():
    """Opens explorers, and checks that closing them leaves no thread behind."""
    pages = []

    def open_one(*arguments, **options):
        pages.append(Page(*arguments, **options))
        return pages[-1]

    yield open_one
    for page in pages:
        page.explorer.close()
    until(lambda: not any(isinstance(thread, Job) for thread in threading.enumerate()))


def test_three_clicks_play_a_turn_and_undo_takes_it_back(opened):
    page = opened("6x6")
    page.click("b1 b4")
    assert (page.says("status"), page.moves) == ("Shoot an arrow from b4", [])
    page.click("b1")
    assert page.moves == ["b1-b4/b1"]
    assert page.explorer.board.arrows == ["b1"]
    page.send("undo")
    assert page.explorer.board == Board("6x6")


def test_a_half_made_move_can_be_taken_back_or_changed(opened):
    page = opened("6x6")
    page.click("b1 b4 b4")
    assert page.says("status") == "Move the amazon on b1"
    page.click("e1 e2")
    page.send("undo")
    assert page.says("status") == "Move the amazon on e1"
    page.send("cancel")
    assert page.says("status") == "White to move"


def test_an_illegal_click_says_why_and_changes_nothing(opened):
    page = opened("6x6")
    page.click("b1")
    before = page.view["pictures"]
    page.click("b6")
    assert page.says("notice") == "The amazon on b6 blocks the amazon"
    assert page.view["pictures"]["board"] == before["board"]


def test_a_side_line_leaves_the_game_as_it_was(opened):
    game = Game("6x6", MOVES, winner="white", reason="resignation", headers={"white": "A"})
    page = opened(game)
    assert page.says("status") == "White wins (resignation)"
    page.send("go", 1)
    page.click("e6 e5 e4 b4 a4 a5")
    assert page.moves == [MOVES[0], "e6-e5/e4", "b4-a4/a5"]
    assert (page.view["fork"], page.explorer.game.winner) == (1, None)
    page.send("return")
    assert (page.explorer.game, page.explorer.board) == (game, game.board(1))


def test_the_games_own_move_follows_the_game_and_undo_leaves_an_empty_side_line(opened):
    page = opened(Game("6x6", MOVES))
    page.send("go", 0)
    page.click("b1 b4 d4")
    assert (page.view["turn"], page.moves) == (1, MOVES)
    page.click("e6 e5 e4")
    page.send("undo")
    assert (page.view["turn"], page.moves) == (1, MOVES)


def test_stepping_stops_at_both_ends(opened):
    page = opened(Game("6x6", MOVES))
    page.send("step", 1)
    assert page.view["turn"] == 3
    for _ in range(4):
        page.send("step", -1)
    assert page.explorer.board == Board("6x6")


def test_setting_the_board_or_the_game_redraws_and_shares_nothing(opened):
    page, board = opened(), Game("6x6", MOVES).board()
    page.explorer.board = board
    board.pop()
    page.explorer.board.pop()
    page.explorer.game.headers["white"] = "A"
    assert (page.view["moves"], page.explorer.game.headers) == (MOVES, {})
    page.explorer.game = Game("8x8", headers={"black": "B"})
    assert (page.view["fen"], page.view["players"][1]["name"]) == (Board("8x8").fen(), "B")


def test_the_graph_and_the_best_lines_arrive_and_a_line_can_be_played(opened):
    game = amazons.play("greedy", "random", "6x6", seed=0)
    page = opened(game, show="lines")
    page.send("end")
    until(lambda: page.says("score") == ("+1.00" if game.winner is Color.WHITE else "-1.00"))
    page.send("go", 0)
    until(lambda: page.view["lines"])
    best = page.view["lines"][0]["move"]
    page.send("move", best)
    assert str(page.explorer.board.moves[-1]) == best


def test_the_policy_is_over_the_legal_squares_of_each_phase(opened):
    def uniform(obs):
        return np.zeros((len(obs), 10)), np.zeros(len(obs))

    page = opened("Q3q/Q1*** w", network=uniform, show="policy")
    assert page.view["pictures"]["board"].count(">0.50<") == 2
    page.click("a2")
    assert page.view["pictures"]["board"].count(">0.25<") == 4
    page.explorer.board = "6x6"
    assert "No policy: the evaluator's logits must be (1, 36)" in page.says("notice")


def test_an_opponent_replies_and_undo_takes_back_both_moves(opened):
    page = opened("6x6", opponent=first_move)
    page.click("b1 b4 d4")
    page.waits_for("your turn")
    assert page.moves == [MOVES[0], str(first_move(Game("6x6", MOVES[:1]).board()))]
    page.send("undo")
    until(lambda: page.moves == [])
    page.send("resign")
    page.waits_for("Black wins (resignation)")
    assert page.explorer.game.headers == {"white": "human", "black": "first_move"}


def test_a_whole_team_game_can_be_played_as_black(opened):
    page = opened("6x6-4", teams=True, opponent="random", side="black", seed=0)
    while True:
        until(lambda: "your turn" in page.says("status") or "wins" in page.says("status"))
        if page.explorer.board.is_over:
            break
        move = first_move(page.explorer.board)
        page.click(f"{move.origin} {move.destination} {move.arrow}")
    assert page.explorer.game.reason == "no moves"
    until(lambda: "idle" in page.view["when"])


def test_the_page_answers_while_the_opponent_thinks_and_a_late_move_is_dropped(opened):
    asked, released = threading.Event(), threading.Event()

    def slow(board):
        asked.set()
        released.wait(60)
        return first_move(board)

    page = opened("6x6", opponent=slow)
    page.click("b1 b4 d4")
    assert asked.wait(60)
    page.click("b6 b5 a5")
    page.send("show", "territory")
    assert (page.moves, page.says("status")) == (MOVES[:1], "Black to move: thinking…")
    assert page.says("totals")
    page.explorer.board = "8x8"
    released.set()
    until(lambda: not any(isinstance(thread, Job) for thread in threading.enumerate()))
    assert page.explorer.board == Board("8x8")


def test_a_clock_starts_with_the_first_click_and_its_flag_loses_the_game(opened):
    now = FakeTime()
    page = opened("6x6", opponent=first_move, clock=Clock(10, 2, now))
    now.seconds += 100
    page.click("b1 b4 d4")
    page.waits_for("your turn")
    now.seconds += 5
    page.send("refresh")
    assert [(one["seconds"], one["running"]) for one in page.view["players"]] == [
        (7, True),
        (12, False),
    ]

    def flag_fell():
        now.seconds += 5
        return page.explorer.game.reason == "time"

    until(flag_fell)
    assert page.explorer.game.winner is Color.BLACK


def test_an_opponent_that_fails_is_reported_and_the_moves_are_kept(opened):
    page = opened("6x6", opponent=lambda board: 1 / 0)
    page.click("b1 b4 d4")
    until(lambda: "ZeroDivisionError" in page.says("notice"))
    assert page.moves == MOVES[:1]


def test_edits_change_the_position_and_undo_brings_the_game_back(opened):
    game = Game("Q3/3q w", ["a2-b2/a2"])
    page = opened(game)
    page.send("mode", "edit")
    page.click("a2 c1")
    page.send("brush", "q")
    page.click("d2")
    page.send("due", "w")
    page.send("misere")
    assert page.explorer.board == Board("1Q1q/2*q w", misere=True)
    for _ in range(5):
        page.send("undo")
    assert page.explorer.game == game


@pytest.mark.parametrize(
    ("action", "value", "reason"),
    [
        ("fen", "Q3/2q w", "rank 1 has 3 squares, but rank 2 has 4"),
        ("fen", "Qx/2 w", "'x' is not an amazon"),
        ("teams", "", "Teams need at least two amazons a side"),
    ],
)
def test_a_bad_edit_says_why_and_changes_nothing(opened, action, value, reason):
    game = Game("Q3/3q w", ["a2-b2/a2"])
    page = opened(game)
    page.send(action, value)
    assert reason in page.says("notice")
    assert page.explorer.game == game


@pytest.mark.parametrize(
    ("options", "error", "reason"),
    [
        ({"setup": 3}, TypeError, "setup must be a Board, a Game"),
        ({"setup": Game(), "misere": True}, ValueError, "a game has its own rules"),
        ({"show": "colours"}, ValueError, "show must be 'territory' or"),
        ({"show": "policy"}, ValueError, "needs network="),
        ({"opponent": "nobody"}, ValueError, "unknown agent"),
        ({"side": "red"}, ValueError, "side must be"),
        ({"clock": 300}, TypeError, "clock must be a Clock"),
        ({"network": lambda obs: ([[0]], [0])}, ValueError, "logits must be"),
    ],
)
def test_bad_arguments_are_refused_with_the_reason(options, error, reason):
    with pytest.raises(error, match=reason):
        amazons.Explorer(**options)


def test_a_wrong_value_for_the_board_or_the_game_changes_nothing(opened):
    explorer = opened("6x6").explorer
    with pytest.raises(TypeError, match="game must be a Game"):
        explorer.game = Board()
    with pytest.raises(amazons.InvalidPositionError):
        explorer.board = "Q/qq w"
    assert explorer.board == Board("6x6")


def test_python_exits_while_an_opponent_thinks():
    script = "import amazons; amazons.Explorer(opponent='search:seconds=600', side='black')"
    assert run_python(f"{script}; print('done')") == "done"


def test_without_its_extra_only_the_explorer_is_missing():
    script = """
import sys
sys.modules["anywidget"] = None
from amazons import *
Board().svg()
from amazons import Explorer
"""
    with pytest.raises(AssertionError, match=r"pip install 'amazons\[notebook\]'"):
        run_python(script)
