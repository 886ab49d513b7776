"""The explorer with many games: their list, their book, and the files that they come in."""

import re

import amazons
import pytest
from amazons import Board, Book, Game
from helpers import notes
from page import MOVES, first_move, until


def named(white, black, moves=MOVES, **options):
    return Game("6x6", moves, headers={"white": white, "black": black}, **options)


GAMES = [
    named("Ann", "Bob", winner="white"),
    named("Bob", "Zoë", ["e1-e4/c4"], winner="black", comments={1: "Theirs"}),
    named("Zoë", "Ann", ["b1-b2/b3"]),
]


def menu(page):
    return [int(label.split(".")[0]) for label in page.explorer._games]


def test_each_game_keeps_its_review_lines_and_comments_and_all_are_saved(opened):
    page = opened([Game("Q3*q1 w", ["a1-d1/c1"]), *GAMES])
    page.send("review")
    until(lambda: not page.view["working"])
    reviewed = page.explorer.study
    page.send("game", 1)
    page.send("go", 1)
    page.send("move", "e6-e5/e4")
    page.send("comment", f"{page.view['node'][0]} Mine")
    page.send("game", 0)
    assert notes(page.explorer.study) == notes(reviewed)
    page.send("game", 1)
    assert (page.view["node"][1], page.moves) == ("Mine", [MOVES[0], "e6-e5/e4"])

    first, second, *rest = studies = page.explorer.studies
    assert (first.marks, second.variations[1][0].comments) == ({1: "??"}, {1: "Mine"})
    assert list(map(notes, rest)) == list(map(notes, GAMES[1:]))
    assert list(map(notes, page.downloaded())) == list(map(notes, studies))


def test_words_that_arrive_after_their_game_was_left_are_kept(opened):
    page = opened(GAMES)
    node = page.view["node"][0]
    page.send("game", 2)
    page.send("comment", f"{node} Late")
    assert [dict(game.comments) for game in page.explorer.studies[::2]] == [{3: "Late"}, {}]


def test_undo_and_redo_move_the_menu_and_bring_back_the_games_before_a_file(opened):
    page = opened(GAMES)
    page.send("game", 2)
    page.send("open", "other.txt", b"1. d1-d7/g7 *\n\n1. g1-g2/g3 *")
    assert menu(page) == [1, 2]
    for click, index in ("undo", 2), ("undo", 0), ("redo", 2):
        page.send(click)
        assert (page.view["game"], page.explorer.study) == (index, GAMES[index])
    assert page.explorer.studies == GAMES


def test_a_position_that_is_set_up_or_a_new_game_is_added_and_replaces_none(opened):
    page = opened(GAMES, opponent=first_move)
    page.send("start")
    page.send("move", MOVES[0])
    page.waits_for("your turn")
    page.send("game", 1)
    page.send("mode", "edit")
    page.click("a1 a2")
    *given, played, edited = page.explorer.studies
    assert (given, len(played.moves), edited.start.arrows) == (GAMES, 2, ["a1", "a2", "c4"])
    assert page.explorer._games[3] == "4. human against first_move: unfinished"


def test_playing_on_from_an_unfinished_game_leaves_it_its_players(opened):
    page = opened(GAMES, opponent=first_move, side="black")
    page.send("game", 2)
    for click in ("start",), ("move", "b6-c5/c3"):
        page.send(*click)
    until(lambda: len(page.moves) == 3)
    assert page.explorer.studies == GAMES
    assert page.explorer.study.variations[1][0].headers["black"] == "human"


def test_setting_the_study_replaces_one_game_and_setting_the_studies_all(opened):
    explorer = opened(iter(GAMES)).explorer
    explorer.study = other = Game("8x8")
    explorer.studies[1].headers.clear()
    assert explorer.studies == [other, *GAMES[1:]]
    with pytest.raises(ValueError, match="empty"):
        explorer.studies = []
    explorer.studies = GAMES[1:]
    assert (explorer.studies, explorer.board) == (GAMES[1:], GAMES[1].board())


@pytest.mark.parametrize(
    ("query", "found"),
    [("ZOË", [2, 3]), ("zoe", [2, 3]), ("zo ann", [3]), ("2", [2]), ("nobody", [])],
)
def test_a_search_lists_its_games(opened, query, found):
    page = opened(GAMES)
    page.send("search", query)
    assert (menu(page), page.says("found")) == (found, f"{len(found)} of 3 games")
    for number in found * 2:
        page.send("found")
        assert page.view["game"] == number - 1


def test_the_menu_of_a_large_file_is_the_part_around_the_game_on_show(opened):
    page = opened(GAMES * 1000)
    assert (menu(page)[::999], page.says("found")) == ([1, 1000], "3,000 games")
    page.send("game", 2998)
    page.send("neighbour", 1)
    assert (menu(page)[::999], page.view["game"]) == ([2001, 3000], 2999)
    assert "neighbour:1" in page.view["disabled"]
    page.send("go", 0)
    assert page.view["book"]["games"][1] == "and 2,970 more games"
    page.send("more")
    assert page.view["book"]["games"][1] == "and 2,940 more games"


def test_a_number_opens_that_game_before_any_whose_name_has_it(opened):
    page = opened([named("v10", "v1,000")] * 1001)
    for query, index in ("10", 9), ("1,000", 999):
        page.send("search", query)
        page.send("found")
        assert page.view["game"] == index


def test_the_book_says_that_a_result_is_inferred(opened):
    page = opened([Game("Q2*q w"), Game("Q2*q w", winner="white")])
    assert [game[1::2] for game in page.view["book"]["games"][0]] == [
        ["1-0", "inferred"],
        ["1-0", ""],
    ]


def test_several_games_are_their_own_book_and_one_opens_where_it_meets_the_board(opened):
    page = opened(GAMES)
    page.send("go", 0)
    assert page.view["book"]["moves"][0] == [
        [MOVES[0], "2", [1, 0, 1]],
        ["b1-b2/b3", "1", [0, 1, 0]],
    ]
    page.send("go", 1)
    own, (place, *shown) = page.view["book"]["games"][0]
    assert (own[3], shown) == ("", ["0-1", "2. Bob against Zoë", "mirrored"])
    page.send("visit", place)
    assert (page.view["game"], page.explorer.board, menu(page)) == (1, GAMES[1].board(), [1, 2, 3])
    page.send("show", "book")
    assert page.view["book"] is None


def test_a_game_from_another_book_is_added_once_and_again_if_its_moves_were_deleted(opened):
    page = opened(Game("6x6", MOVES[:1], comments={1: "Mine"}), book=Book(GAMES, turns=2))
    place = page.view["book"]["games"][0][0][0]
    for _ in range(2):
        page.send("visit", place)
    assert (page.view["turns"], page.explorer.studies[0].comments) == ([1, 3], {1: "Mine"})
    page.send("end")
    assert page.view["book"]["summary"] == "No game got here by turn 2"
    page.send("go", 1)
    page.send("delete")
    page.send("visit", place)
    assert [len(game.moves) for game in page.explorer.studies] == [1, 0, 3]


def test_an_upload_of_several_games_takes_the_place_of_the_book_and_one_game_does_not(opened):
    page = opened("6x6", book=Book(GAMES))
    for copies, games in (1, 3), (2, 2):
        page.send("open", "games.txt", f"{Board('6x6').fen()}\n{MOVES[0]} *\n".encode() * copies)
        page.send("go", 0)
        assert page.view["book"]["summary"].startswith(f"{games} games")


LINES = "d1-d2/d3 a7-a8/a9 g1-g2/g3 j7-j8/j9\na4-b4/c4 d10-d9/d8 j4-i4/h4 g10-g9/g8"
TINY_MISERE = '[FEN "Q1q w"]\n1. a1-b1/a1 0-1'


@pytest.mark.parametrize(
    ("text", "choice", "answer"),
    [
        (LINES, "It is one game", {"format": "one-game"}),
        (LINES, "Each line is a game", {"format": "game-per-line"}),
        (LINES.replace("\n", "\n\n"), "Each paragraph is a game", {"format": "game-per-paragraph"}),
        (TINY_MISERE, "It is misère", {"misere": True}),
        ("b1-b2/b3", "It starts from 6x6", {"setup": "6x6"}),
        ("1. a7-a8/a9 1-0", "Black moves first", {"first": "black"}),
        ("(;GM[18]SZ[3];B[aabaca])", "It starts from the position on show", {"setup": "Q2/3/2q w"}),
    ],
)
def test_what_read_wants_as_an_argument_is_a_choice(opened, text, choice, answer):
    page = opened("Q2/3/2q w")
    page.send("mode", "file")
    page.send("open", "games.txt", text.encode())
    assert re.fullmatch(r"games.txt, [^=]+", page.says("notice"))
    assert page.explorer.board == Board("Q2/3/2q w")
    page.send("choice", choice)
    assert page.explorer.studies == amazons.read(text=text, **answer)
    assert (page.view["choices"], "explore" in page.view["when"]) == ([], True)


def test_a_bad_game_can_be_skipped_and_is_named(opened):
    page = opened()
    page.send("open", "games.txt", b"1. d1-d7/g7 *\n\n1. d1-d10/d9 *\n\n1. g1-g2/g3 *")
    [choice] = page.view["choices"]
    page.send("choice", choice)
    assert (len(page.explorer.studies), choice) == (2, "Open the 2 good games, and skip the rest")
    assert "game 2, line 3, move 1: skipped" in page.says("notice")
    page.send("open", "games.txt", b"1. d1-d7/g7 *\n\n" + b"1. d1-d10/d9 *\n\n" * 3)
    page.send("choice", page.view["choices"][0])
    assert re.findall(r"game (\d)", page.says("skipped")) == ["2", "3", "4"]


@pytest.mark.parametrize(("name", "encoding"), [("Иван", "KOI8-R"), ("山田", "Shift JIS")])
def test_another_encoding_can_be_chosen(opened, name, encoding):
    page = opened()
    page.send("open", "game.txt", f'[White "{name}"] 1. d1-d7/g7 *'.encode(encoding))
    assert "=" not in page.says("notice") != ""
    assert "encoded" in page.view["when"]
    labels = page.view["menus"]["encoding"][0]
    page.send("encoding", next(n for n, label in enumerate(labels) if encoding in label))
    assert page.explorer.study.headers == {"white": name}
