"""The explorer as a study board: its tree, its files, its review, and undo."""

import gzip
import json
import random

import amazons
import pytest
from amazons import Game, _core
from helpers import annotated_game, notes
from page import MOVES, until
from stored import DATA

RECORD = Game("6x6", MOVES, winner="white", reason="resignation", headers={"white": "A"})


def play(page, turn, *moves):
    page.send("return")
    page.send("go", turn)
    for move in moves:
        page.send("move", move)


def lines(game):
    return {n: [str(one.moves[0]) for one in side] for n, side in game.variations.items()}


def test_side_lines_nest_and_stay(opened):
    page = opened(RECORD)
    play(page, 1, "e6-e5/e4", "b4-a4/a5")
    page.send("step", -1)
    page.send("move", "e1-f1/f2")
    play(page, 1, "b6-a6/a5")
    play(page, 3, "e6-f6/f5")
    study = page.explorer.study
    assert study == RECORD
    assert lines(study) == {1: ["e6-e5/e4", "b6-a6/a5"], 3: ["e6-f6/f5"]}
    assert lines(study.variations[1][0]) == {1: ["e1-f1/f2"]}
    assert page.explorer._tree.count("/") == 8


def test_a_line_is_promoted_deleted_and_commented_and_all_is_undone_and_redone(opened):
    page = opened(RECORD)
    play(page, 1, "e6-e5/e4")
    page.send("comment", f"{page.view['node'][0]} two  words\n")
    page.send("promote")
    promoted = page.explorer.study
    assert (list(map(str, promoted.moves)), promoted.winner) == ([MOVES[0], "e6-e5/e4"], None)
    assert promoted.comments == {2: "two  words\n"}
    assert promoted.variations[1][0].reason == "resignation"
    page.send("delete")
    assert (page.moves, lines(page.explorer.study)) == (MOVES[:1], {1: [MOVES[1]]})
    for _ in range(9):
        page.send("undo")
    assert notes(page.explorer.study) == notes(RECORD)
    for _ in range(3):
        page.send("redo")
    assert notes(page.explorer.study) == notes(promoted)


@pytest.mark.parametrize(
    "clicks",
    [
        [("mode", "play"), ("start",), ("stop",)],
        [("undo",)],
        [("mode", "edit"), ("square", "a1")],
        [("fen", "8x8")],
        [("go", 1), ("delete",)],
        [("open", "other.txt", b"d1-d7/g7")],
    ],
)
def test_no_click_loses_a_loaded_game(opened, clicks):
    game = Game("6x6", MOVES, winner="white", comments={1: "kept"})
    page = opened(game)
    for click in clicks:
        page.send(*click)
    page.send("undo")
    assert notes(page.explorer.study) == notes(game)


def test_a_study_comes_back_as_it_went_in(opened):
    rng, page = random.Random(0), opened()
    for _ in range(50):
        page.explorer.study = game = annotated_game(rng, at_start=False)
        assert notes(page.explorer.study) == notes(game)


def test_any_clicks_leave_a_study_that_saves_and_can_be_undone(opened):
    rng = random.Random(1)
    page = opened(game := annotated_game(rng, at_start=False), opponent="random", seed=0)
    simple = ["undo", "redo", "promote", "delete", "return", "start", "stop", "resign", "review"]
    for _ in range(600):
        moves = list(page.explorer.board.legal_moves) or [""]
        click = rng.choice(
            [
                [rng.choice(simple)],
                ["move", rng.choice(moves)],
                ["step", rng.choice([-3, -1, 1])],
                ["mode", rng.choice(["explore", "explore", "play"])],
            ]
        )
        page.send(*click)
        study = page.explorer.study
        assert amazons.read(text=_core.write_record(study._whole(), "sgf")) == [study]
        assert "failed" not in page.says("notice")
    page.send("stop")
    while "undo" not in page.view["disabled"]:
        page.send("undo")
    assert page.explorer.study.moves == game.moves


def test_a_record_is_opened_and_one_of_its_games_chosen(opened):
    page = opened()
    page.send(
        "open",
        "two.txt.gz",
        gzip.compress('[White "李明"]\n1. d1-d7/g7 1-0\n\n1. g1-g2/g3 *'.encode("utf-16")),
    )
    assert page.explorer._games[0] == "1. 李明 against Black: White wins"
    page.send("game", 1)
    assert page.moves == ["g1-g2/g3"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"d1-d10/d9", "game.txt, game 1, line 1, move 1"),
        (b"", "is empty"),
        (b"\x89PNG\0", "game.txt"),
    ],
)
def test_a_bad_upload_shows_its_reason_and_changes_nothing(opened, content, reason):
    page = opened(RECORD)
    page.send("open", "game.txt", content)
    assert reason in page.says("notice")
    assert (page.explorer.study, "undo" in page.view["disabled"]) == (RECORD, True)


def test_a_review_marks_the_list_and_the_graph_and_adds_the_better_moves(opened):
    game = amazons.play("random", "greedy", "6x6", seed=3)
    page, expected = opened(game), amazons.review(game)
    page.send("review")
    until(lambda: not page.view["working"])
    assert notes(page.explorer.study) == notes(expected.game)
    marked = [row["turn"] for row in expected.rows if row["mark"]]
    assert [row[1] for row in json.loads(page.explorer._tree) if row[3]] == marked != []
    assert page.view["pictures"]["graph"].count("data-mark") == len(marked)
    page.send("go", 0)
    for turn in marked:
        page.send("mistake", 1)
        assert page.view["turns"][0] == turn
    page.send("undo")
    assert notes(page.explorer.study) == notes(game)


def test_the_users_words_and_a_reviews_mark_leave_each_other_alone(opened):
    [game] = amazons.read(DATA / "review-1.sgf")
    page, turn = opened(game), min(game.comments)
    page.send("go", turn)
    page.send("comment", f"{page.view['node'][0]} Before. {game.comments[turn]} After.")
    assert json.loads(page.explorer._tree)[turn][3] == page.explorer.study.marks[turn] == "??"
    page.send("review")
    until(lambda: not page.view["working"])
    words = page.explorer.study.comments[turn]
    assert words.startswith(f"Before. {game.comments[turn]} After.\n?? Blunder")
    page.send("comment", f"{page.view['node'][0]} Only mine")
    assert page.explorer.study.marks[turn] == "??"


def test_a_review_and_the_typing_in_its_move_keep_each_other(opened):
    page = opened(Game("Q3*q1 w", ["a1-d1/c1"]))
    node = page.view["node"][0]
    page.send("review")
    until(lambda: not page.view["working"])
    remark = page.explorer.study.comments[1]
    for typed in "M", "Mi", "Mine":
        page.send("comment", f"{node} {typed}")
    assert (page.view["node"][1], page.explorer.study.comments[1]) == ("Mine", f"Mine\n{remark}")
    page.send("undo")
    assert page.explorer.study.comments[1] == remark != ""
    page.send("redo")
    page.send("mark", 0)
    assert page.explorer.study.marks == {}
    assert page.explorer.study.comments == {1: "Mine\nIt loses 2.00. a1-b1/a1 was better."}


def test_a_reopened_review_draws_the_scores_that_its_remarks_speak_of(opened, tmp_path):
    # So few nodes give other scores than the graph's own search.
    found = amazons.review(amazons.play("random", "greedy", "6x6", seed=3), nodes=30)
    amazons.write(found.game, path := tmp_path / "reviewed.sgf")
    page = opened(amazons.read(path))
    scores = page.explorer._controller.analyst.scores
    *_, row = (row for row in found.rows if row["mark"])
    assert abs(scores[row["turn"]] - scores[row["turn"] - 1]) == pytest.approx(
        row["loss"], abs=1e-3
    )
    assert (None in scores, page.view["working"]) == (False, False)
    page.send("go", 0)
    assert page.says("score") == f"{scores[0]:+.2f}"


def test_stored_scores_of_version_1_are_shown_and_none_reads_as_minus_nothing(opened):
    page = opened(amazons.read(DATA / "scores-1.sgf"))
    assert page.says("score") == "0.00"
    assert "Turn 0: +0.25" in page.view["pictures"]["graph"]
    assert "-0.00" not in page.view["pictures"]["graph"]


@pytest.mark.parametrize(("start", "way", "reached"), [(2, 1, 3), (2, -1, 2), (0, 1, 2)])
def test_the_mistake_buttons_leave_a_side_line(opened, start, way, reached):
    page = opened(Game("6x6", MOVES, marks={2: "?", 3: "??"}))
    play(page, 1, "e6-e5/e4", "b4-a4/a5")
    page.send("go", start)
    assert f"mistake:{way}" not in page.view["disabled"]
    page.send("mistake", way)
    assert (page.moves, page.view["turns"][0]) == (MOVES, reached)


def test_a_second_click_that_outruns_the_redraw_deletes_nothing_more(opened):
    page = opened(RECORD)
    node = page.view["node"][0]
    for _ in range(2):
        page.send("delete", node)
    assert page.moves == MOVES[:2]


def test_a_long_comment_is_listed_with_an_ellipsis_and_kept_whole(opened):
    page = opened(Game("6x6", MOVES, comments={3: (words := "word " * 100)}))
    assert json.loads(page.explorer._tree)[3][5].endswith("word…")
    assert page.view["node"][1] == words


def test_properties_that_are_not_shown_are_saved_again(opened):
    [game] = amazons.read(text="(;GM[18]N[a](;B[djddgd]LB[aa:x])(;N[b];B[gjgigh]TR[aa]))")
    saved = _core.write_record(opened(game).explorer.study._whole(), "sgf")
    assert saved.endswith("N[a]\n(;B[djddgd]LB[aa:x])\n(;N[b]\n;B[gjgigh]TR[aa]))\n")
