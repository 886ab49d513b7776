"""What was played is never altered by looking, and work is dropped only by Delete or Undo."""

import random
import threading

import amazons
import pytest
from amazons import Board, Book, Clock, Game
from amazons._analysis.review import Line, Verdict
from amazons._explorer import analyst
from helpers import FakeTime, notes
from page import MOVES, first_move, until

NAMES = {"white": "Ann", "black": "José"}
REAL = Game("6x6", MOVES, headers=NAMES)
BLUNDER = Game("Q3*q1 w", ["a1-d1/c1"])


def comment(page, words):
    page.send("comment", f"{page.view['node'][0]} {words}")


def reviewed(page):
    page.send("review")
    until(lambda: not page.view["working"])
    return page


def all_comments(game):
    sides = (line for lines in game.variations.values() for line in lines)
    return "\n".join([*game.comments.values(), *map(all_comments, sides)])


@pytest.mark.parametrize("seed", range(6))
def test_any_looking_keeps_every_game_and_every_word(opened, seed):
    rng, words = random.Random(seed), []
    games = [REAL, Game("6x6", headers=NAMES), Game("6x6", MOVES[:2], winner="black")]
    games = games[seed % 3 :][: 1 + seed // 3 * 2]
    page = opened(games, book=Book([REAL, Game("6x6", ["e1-e4/c4"])]), opponent="random", seed=0)
    simple = ["start", "stop", "stop", "resign", "return", "review", "found", "more", "end"]
    record = f'[White "Zoë"]\n[FEN "{Board("6x6").fen()}"]\n1. b1-b2/b3 *\n\n'.encode("cp1252")
    for step in range(250):
        move = rng.choice([*page.explorer.board.legal_moves] or [""])
        visits = [game[0] for game in page.view["book"]["games"][0]] if page.view["book"] else []
        node, known, _ = page.view["node"]
        click = rng.choice(
            [
                [rng.choice(simple)],
                *[["move", move]] * 3,
                *[["step", rng.choice([-3, -1, 1])]] * 2,
                ["mode", rng.choice(["explore", "explore", "play", "edit"])],
                ["neighbour", rng.choice([-1, 1])],
                ["mark", rng.randrange(7)],
                ["comment", f"{node} {known} <{step}>"],
                rng.choice([["fen", "6x6"], ["due", "w"], ["square", "a1"], ["clear"]]),
                rng.choice([["open", "a.txt", record * (1 + bool(words))], ["encoding", 5]]),
                ["visit", rng.choice(visits or ["0 0"])],
            ]
        )
        if step == 0:
            click = ["comment", f"{node} <0>"]
        if "duel" in page.view["when"] and click[0] in ("comment", "open", "encoding"):
            continue
        page.send(*click)
        words += [f"<{step}>"] * (click[0] == "comment")
        studies = page.explorer.studies
        assert studies[: len(games)] == games, click
        assert all(word in "".join(map(all_comments, studies)) for word in words), click
        assert "failed" not in page.says("notice")
    page.explorer.close()
    assert list(map(notes, page.downloaded())) == list(map(notes, page.explorer.studies))


def test_a_move_at_the_end_of_a_record_is_a_side_line_and_on_a_board_is_the_next(opened):
    for setup, turns in (REAL, 3), (REAL.board(), 4):
        (page := opened(setup)).send("move", "e6-e5/e4")
        assert (len(page.explorer.study.moves), len(page.moves)) == (turns, 4)


def test_deleting_a_marked_move_ends_the_game_there(opened):
    (page := reviewed(opened(BLUNDER))).send("delete")
    assert (page.explorer.study.moves, len(page.explorer.study.variations[0])) == ((), 1)


def test_another_encoding_changes_the_names_and_texts_and_keeps_the_work(opened):
    page = opened()
    page.send("open", "a.txt", '[White "Иван"] 1. d1-d7/g7 {Да} 2. a7-b8/c8 *'.encode("koi8-r"))
    assert "Encoding menu" in page.says("notice")
    comment(page, "Mine")
    page.send("encoding", page.view["menus"]["encoding"][0].index("Cyrillic (KOI8-R)"))
    [game] = page.explorer.studies
    assert (game.headers, game.comments) == ({"white": "Иван"}, {1: "Да", 2: "Mine"})


def test_a_pasted_game_is_added_to_the_list_and_to_its_book(opened):
    comment(page := opened([REAL, REAL]), "Mine")
    page.send("open", "the text", f"{Board('6x6').fen()}\nb1-b2/b3".encode())
    page.send("go", 0)
    assert (page.view["game"], page.explorer.studies[0].comments) == (2, {3: "Mine"})
    assert page.view["book"]["summary"].startswith("3 games")


@pytest.mark.parametrize("click", [("fen", REAL.board().fen()), ("due", "b")])
def test_an_edit_that_changes_nothing_does_nothing(opened, click):
    (page := opened(REAL)).send(*click)
    assert (page.explorer.studies, page.view["changed"]) == ([REAL], False)


@pytest.fixture
def gate(monkeypatch):
    """A review gives each verdict only when this lets it."""

    def slowly(*arguments):
        for verdict in judge(*arguments):
            assert permits.acquire(timeout=60)
            yield verdict

    permits, judge = threading.Semaphore(0), analyst.judge
    monkeypatch.setattr(analyst, "judge", slowly)
    yield permits
    permits.release(100)


@pytest.mark.parametrize(
    ("during", "after"),
    [
        ([("move", "b1-b2/b3"), ("undo",)], []),
        ([("game", 1)], [("undo",)]),
        ([("comment",)], [("undo",)]),
    ],
)
def test_a_review_goes_on_whatever_is_done_and_undone_meanwhile(opened, gate, during, after):
    page = opened([game := amazons.play("random", "greedy", "6x6", seed=3), REAL])
    page.send("go", 0)
    page.send("review")
    gate.release(2)
    for click in during:
        comment(page, "Mine") if click == ("comment",) else page.send(*click)
    gate.release(100)
    until(lambda: not page.view["working"])
    for click in after:
        page.send(*click)
    assert notes(page.explorer.study) == notes(amazons.review(game).game)


def test_a_review_that_is_undone_says_that_it_has_stopped(opened, gate):
    (page := opened(REAL)).send("review")
    page.send("undo")
    assert "review has stopped" in page.says("notice")


def test_a_pasted_remark_stays_beside_the_real_one_through_another_review(opened):
    page, pasted = opened(BLUNDER), "? Mistake: it loses 0.44. a1-a2/a3 was better."
    remark = reviewed(page).explorer.study.comments[1]
    comment(page, pasted)
    assert reviewed(page).explorer.study.comments[1] == f"{pasted}\n{remark}"
    assert page.view["node"][1] == pasted


def test_a_remark_never_shows_the_loss_of_a_worse_mark():
    best, move = list(Board().legal_moves)[:2]
    verdict = Verdict(1, amazons.Color.WHITE, move, Line((best,), 0.398, False), 0)
    assert verdict.added_to("", "")[0].startswith("?! Inaccuracy: it loses 0.39.")


@pytest.mark.parametrize("back", [0, 1, 2])
def test_a_blitz_game_that_is_stopped_and_started_is_one_line_with_its_result(opened, back):
    page = opened("6x6", opponent=first_move, clock=Clock(60, now=(now := FakeTime())))
    page.send("move", MOVES[0])
    page.waits_for("your turn")
    for click in ("stop",), ("step", -back), ("start",):
        page.send(*click)
    page.waits_for("your turn")
    assert back or "undo" not in page.view["disabled"]
    now.seconds += 61
    page.waits_for("Black wins (time)")
    study = page.explorer.study
    assert (study.reason, len(study.moves)) == ("time", 0 if back == 2 else 2)
    assert page.explorer._tree.count("/") == 2


def test_the_comment_that_opens_a_side_line_can_be_edited(opened):
    aside = Game("6x6", ["b1-b2/b3"], comments={0: "Or"})
    (page := opened(Game("6x6", MOVES, variations={0: [aside]}))).send("go", 0)
    page.send("move", "b1-b2/b3")
    assert page.view["node"][2] == "Or"
    for words in "", "Better":
        page.send("preface", f"{page.view['node'][0]} {words}")
        assert "prefaced" in page.view["when"]
    assert page.explorer.study.variations[0][0].comments == {0: "Better"}


def test_the_editor_shows_no_result(opened):
    (page := opened(Game("6x6", MOVES, winner="white"))).send("mode", "edit")
    assert page.says("status") == "Black to move"
