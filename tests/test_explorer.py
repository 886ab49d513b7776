"""The explorer's board, games against agents, and editor."""

import re
import threading
from types import SimpleNamespace

import amazons
import numpy as np
import pytest
from amazons import Board, Clock, Color, Game
from amazons._explorer.jobs import Job
from amazons._pictures import palette
from helpers import FakeTime, run_python
from IPython.core.events import EventManager, available_events
from page import MOVES, first_move, until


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
    assert (page.explorer.game.winner, page.explorer.study) == (None, game)
    page.send("return")
    assert (page.explorer.game, page.explorer.board) == (game, game.board(1))


def test_the_games_own_move_follows_the_game_and_undo_leaves_an_empty_side_line(opened):
    page = opened(Game("6x6", MOVES))
    page.send("go", 0)
    page.click("b1 b4 d4")
    assert (page.view["turns"][0], page.moves) == (1, MOVES)
    page.click("e6 e5 e4")
    page.send("undo")
    assert (page.view["turns"][0], page.moves) == (1, MOVES)


def test_stepping_stops_at_both_ends(opened):
    page = opened(Game("6x6", MOVES))
    page.send("step", 1)
    assert page.view["turns"] == [3, 3]
    for _ in range(4):
        page.send("step", -1)
    assert page.explorer.board == Board("6x6")


def test_setting_the_board_or_the_game_redraws_and_shares_nothing(opened):
    page, board = opened(), Game("6x6", MOVES).board()
    page.explorer.board = board
    board.pop()
    page.explorer.board.pop()
    page.explorer.game.headers["white"] = "A"
    assert (page.moves, page.explorer.game.headers) == (MOVES, {})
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
        ({"setup": []}, ValueError, "the list of games is empty"),
        ({"setup": [Board()]}, TypeError, "each of the games must be a Game"),
        ({"book": [Game()]}, TypeError, "book must be a Book"),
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
    with pytest.raises(AssertionError, match=r'extra notebook: pip install "anywidget>='):
        run_python(script)


def seconds(page):
    page.send("refresh")
    return [one["seconds"] for one in page.view["players"]]


def test_the_clocks_go_on_after_stop_and_start(opened):
    now = FakeTime()
    page = opened("6x6", opponent=first_move, clock=Clock(60, 2, now))
    page.click("b1 b4 d4")
    page.waits_for("your turn")
    now.seconds += 20
    page.send("stop")
    now.seconds += 1000
    assert seconds(page) == [42, 62]
    page.send("start")
    assert (seconds(page), len(page.moves)) == ([42, 62], 2)


@pytest.fixture
def stopped_blitz(opened):
    """White has spent 20 seconds on each of two turns, and 5 on a third."""
    now = FakeTime()
    page = opened("6x6", opponent=first_move, clock=Clock(60, 2, now))
    page.send("start")
    for _ in range(2):
        now.seconds += 20
        page.send("move", first_move(page.explorer.board))
        page.waits_for("your turn")
    now.seconds += 5
    page.send("stop")
    return page


@pytest.mark.parametrize(("turn", "left"), [(0, [60, 60]), (2, [42, 62]), (4, [19, 64])])
def test_a_game_goes_on_with_the_times_of_the_turn_on_show(stopped_blitz, turn, left):
    stopped_blitz.send("go", turn)
    assert seconds(stopped_blitz) == left
    stopped_blitz.send("start")
    assert seconds(stopped_blitz) == left


def test_moves_in_explore_take_no_time_and_another_clock_starts_full(stopped_blitz):
    page = stopped_blitz
    page.send("mode", "explore")
    for _ in range(2):
        page.send("move", first_move(page.explorer.board))
    page.send("mode", "play")
    page.send("start")
    assert seconds(page) == [19, 64]
    page.send("stop")
    page.send("clock", 4)
    assert seconds(page) == [300, 300]


def test_a_record_goes_on_with_its_own_times_as_far_as_the_clock_holds_them(opened):
    page = opened(Game("6x6", MOVES[:2], times=[30, 500]), clock=Clock(60, now=FakeTime()))
    page.send("start")
    assert seconds(page) == [30, 60]


def test_both_clocks_stay_after_resigning_before_any_move(opened):
    now = FakeTime()
    page = opened("6x6", opponent=first_move, clock=Clock(60, now=now))
    page.send("start")
    now.seconds += 7
    page.send("resign")
    page.waits_for("Black wins")
    assert seconds(page) == [53, 60]


def test_the_time_that_a_cell_runs_is_not_charged(opened, monkeypatch):
    now, shell = FakeTime(), SimpleNamespace(events=EventManager(None, available_events))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    page = opened("6x6", opponent=first_move, clock=Clock(60, now=now))
    page.send("start")
    now.seconds += 5
    shell.events.trigger("pre_run_cell", None)
    now.seconds += 1000
    assert not page.view["players"][0]["running"]
    shell.events.trigger("post_run_cell", None)
    page.click("b1 b4 d4")
    page.waits_for("your turn")
    assert page.explorer.game.times == (55, 60)
    page.send("stop")
    assert shell.events.callbacks["pre_run_cell"] == []


def test_undo_after_a_lost_game_goes_back_to_your_last_choice_and_redo_loses_it_again(opened):
    page = opened("6x6", opponent=first_move)
    page.click("b1 b4 d4")
    page.waits_for("your turn")
    page.send("resign")
    page.waits_for("Black wins (resignation)")
    lost = page.explorer.game
    page.send("undo")
    assert (page.explorer.game.moves, page.explorer.game.winner) == (lost.moves, None)
    page.send("redo")
    assert page.explorer.game == lost

    page.explorer.board = "Q1*q2 w"
    page.click("a1 b1 a1")
    page.waits_for("Black wins")
    page.send("undo")
    assert page.explorer.board == Board("Q1*q2 w")


def test_a_game_against_an_agent_from_the_middle_of_a_record_is_a_side_line(opened):
    game = Game("6x6", MOVES, winner="white", headers={"white": "A"})
    page = opened(game, opponent=first_move)
    page.send("go", 2)
    page.send("start")
    page.send("resign")
    until(lambda: "idle" in page.view["when"])
    page.click("b4 a4 a5")
    page.waits_for("your turn")
    page.send("resign")
    page.waits_for("Black wins (resignation)")
    assert page.explorer.study == game
    [played] = page.explorer.study.variations[2]
    assert (len(played.moves), played.reason, played.headers["white"]) == (
        2,
        "resignation",
        "human",
    )


@pytest.mark.parametrize("edit", [("clear",), ("fen", "8x8"), ("due", "b"), ("square", "c3")])
def test_teams_stay_through_an_edit(opened, edit):
    page = opened("6x6-4", teams=True)
    page.send("mode", "edit")
    page.send(*edit)
    assert page.explorer.board.teams
    assert page.explorer.board != Board("6x6-4", teams=True)


def test_an_error_that_starts_with_a_square_keeps_its_name(opened):
    page = opened()
    page.send("move", "d1-d10/d9")
    assert page.says("notice").startswith("d1-d10/d9: ")


def test_values_and_the_last_move_show_with_the_lines(opened):
    page = opened(Game("1Q1*q1/q1****/1Q1*** b", ["e3-f3/e3"]), show=["values", "lines"])
    until(lambda: page.view["lines"])
    assert ">{2|1*}<" in page.view["pictures"]["board"]
    assert palette.LAST_MOVE in page.view["pictures"]["board"]
    page.send("misere")
    assert "do not add in misère" in page.says("notice")


def test_the_move_box_suggests_a_move_that_is_legal(opened):
    page = opened("6x6")
    assert re.search(r"such as (\S+),", page.view["prompt"])[1] in Board("6x6").legal_moves


def test_a_position_that_is_being_edited_has_no_winner(opened):
    page = opened("6x6")
    page.send("mode", "edit")
    page.send("clear")
    assert page.says("status") == "White cannot move"
    assert "wins" not in page.view["pictures"]["board"]


def test_a_reason_stays_when_the_page_asks_for_news(opened):
    page = opened("6x6")
    page.click("c3")
    page.send("refresh")
    assert page.says("notice") == "There is no amazon on c3"


@pytest.mark.filterwarnings("ignore:the network was trained")
@pytest.mark.parametrize("role", ["network", "opponent", "evaluation"])
def test_a_network_for_the_other_rule_of_winning_gets_a_notice(opened, role):
    network = amazons.train.Network((7, 6, 6), channels=2)
    network.amazons_spec["misere"] = False
    page = opened("6x6", **{role: amazons.agents.Neural(network)})
    page.send("misere")
    assert "trained for normal play, and this game is misère" in page.says("notice")
    # An evaluation for another variant refuses the change.
    assert page.explorer.board.misere == (role != "evaluation")
    page.send("refresh" if role == "evaluation" else "misere")
    assert (page.says("notice") == "") == (role != "evaluation")
