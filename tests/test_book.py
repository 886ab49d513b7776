"""Books. The core's own tests compare every look-up with a search through all the games."""

import io
import pickle
import threading

import amazons
import numpy as np
import pytest
import stored
from amazons import Board, Book, Game
from amazons._support import stopping

A, B, C, D = "d1-d2/d3", "a7-a8/a9", "j4-i4/h4", "j7-j8/j9"
MIRRORED_A = "g1-g2/g3"


def game(*moves, start="standard", **options):
    return Game(start, moves, **options)


def table(entry):
    names = "games", "white", "black", "undecided"
    return [(str(row["move"]), *(row[name] for name in names)) for row in entry.rows]


def test_rows_count_each_move_and_its_results_and_the_commonest_is_first():
    games = [game(C), game(A, B, winner="white"), game(A, D, winner="black"), game(A), game()]
    book = Book(games)
    assert table(book[Board()]) == [(A, 3, 1, 1, 1), (C, 1, 0, 0, 1)]
    assert table(book[game(A).board()]) == [(B, 1, 1, 0, 0), (D, 1, 0, 1, 0)]
    assert (len(book), book["standard"].games, book.games(game(A).board())) == (5, 5, games[1:4])


def test_a_position_that_no_game_reached_has_no_rows():
    for book in Book([]), Book(game(A)):
        board = game(C).board()
        assert (book[board].rows, book.games(board), board in book) == ([], [], False)
    assert Board() in book


def test_transpositions_meet_and_a_board_needs_no_moves():
    games = [game(A, B, C, D), game(C, B, A, D)]
    board = Board(games[0].board(3).fen())
    book = Book(games, symmetric=False)
    assert (table(book[board]), book.games(board)) == ([(D, 2, 0, 0, 2)], games)


def test_mirrored_moves_share_a_row_that_names_the_one_played_most():
    games = [game(A, B), game(MIRRORED_A, D), game(MIRRORED_A, D)]
    book = Book(games)
    assert table(book[Board()]) == [(MIRRORED_A, 3, 0, 0, 3)]
    assert table(book[game(A).board()]) == [(B, 3, 0, 0, 3)]
    assert table(book[game(MIRRORED_A).board()]) == [(D, 3, 0, 0, 3)]
    assert table(Book(games[:1])[Board()]) == [(A, 1, 0, 0, 1)]
    assert [row[:2] for row in table(Book(games, symmetric=False)[Board()])] == [
        (MIRRORED_A, 2),
        (A, 1),
    ]


def test_a_move_is_turned_with_its_board():
    book = Book(game("a4-b4/c4", start="Q3/*3/4/2q1 w"))
    assert table(book["2*Q/4/q3/4 w"])[0][0] == "d4-d3/d2"


def test_starts_sizes_and_variants_stay_apart():
    variants = [{}, {"misere": True}, {"teams": True}, {"first": "black"}]
    starts = [Board(name, **one) for name in ("standard", "cross", "6x6-4") for one in variants]
    games = [game(next(iter(start.legal_moves)), start=start) for start in starts]
    book = Book(games)
    for one in games:
        assert book.games(one.start) == book.games(one.board()) == [one]
        assert [row["move"] for row in book[one.start].rows] == list(one.moves)


def test_turns_ends_the_index_but_not_the_games():
    played = amazons.play("random", "random", "6x6", seed=0)
    book = Book(played, turns=2)
    assert [len(book[played.board(n)].rows) for n in range(4)] == [1, 1, 0, 0]
    assert [played.board(n) in book for n in range(4)] == [True, True, True, False]
    assert book[played.start].rows[0][str(played.winner)] == 1


@pytest.mark.parametrize(
    ("start", "move", "stated", "counted"),
    [
        (Board("1*1*q3/*Q****** b"), "e2-f2/e2", None, "black"),
        (Board("1*1*q3/*Q****** b"), "e2-f2/e2", "white", "white"),
        (Board(".#.o#.o#x##o..|..#x#.#..###x."), "d1-c2/d1", None, "white"),
        (Board("Q3*q1 w", misere=True), "a1-d1/c1", None, "white"),
        (Board("6x6"), "b1-b4/d4", None, "undecided"),
    ],
)
def test_a_game_without_a_result_is_won_if_its_end_is_proven(start, move, stated, counted):
    [row] = Book(game(move, start=start, winner=stated))[start].rows
    assert row[counted] == row["games"] == 1


def test_openings_are_the_commonest_distinct_lines_and_a_match_plays_them():
    usual = game(C, B, A, D, winner="white", headers={"white": "Ann"})
    games = [game(A, D, C), game(A, B, C), usual, usual, game(A)]
    book = Book(games)
    assert book.openings(3, 5) == [game(C, B, A), game(A, D, C)]
    assert book.openings(1, 1) == [game(A)]
    assert len(Book([game(A), game(MIRRORED_A)]).openings(1)) == 1
    played = amazons.match("random", "random", games=4, openings=book.openings(3, 2), seed=0)
    assert {one.moves[:3] for one in played.games} == {line.moves for line in book.openings(3)}
    assert Book(game("a1-b1/a1", start="Q1q w")).openings(1) == []


def test_games_come_from_files_and_from_self_play(tmp_path):
    amazons.write([game(A), game(C)], path := tmp_path / "two.sgf")
    assert len(Book(str(path))) == 2
    assert Book([path, game(A, B), io.StringIO(C)])[Board()].games == 4

    def uniform(obs):
        return np.zeros((len(obs), 16)), np.zeros(len(obs))

    out = tmp_path / "selfplay"
    amazons.selfplay.generate(uniform, out=out, setup=stored.TINY, games=6, simulations=2, seed=0)
    assert sum(row["white"] + row["black"] for row in Book(out)[stored.TINY].rows) == 6


def test_an_entry_prints_and_displays_its_first_rows():
    moves = list(Board().legal_moves)[:12]
    entry = Book([game(move, winner="black") for move in [moves[1], *moves]])[Board()]
    summary, _, first, *_, rest = repr(entry).splitlines()
    assert (summary, rest) == ("13 games, 12 moves", "and 2 more moves, in 2 games")
    assert first.split() == [str(moves[1]), "2", "0", "2", "0"]
    assert entry._repr_html_().count(">100%<") == 10
    assert "0 games" in Book([])[Board()]._repr_html_()


def test_a_pickled_book_of_version_1_opens_whole():
    book, entry = pickle.loads((stored.DATA / "book-1.pickle").read_bytes())
    assert book[stored.TINY] == entry == stored.book()[stored.TINY]
    assert repr(pickle.loads(pickle.dumps(book))) == "<Book of 2 games, to turn 1>"


def test_a_long_build_can_be_stopped(monkeypatch):
    monkeypatch.setattr(stopping._this_thread, "stop", stop := threading.Event(), raising=False)
    stop.set()
    # Each of these takes the solver's whole budget.
    with pytest.raises(stopping.Stopped):
        Book([game(start="Q3/4/4/3q w")] * 200_000)


@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [
        (lambda: Book(3), TypeError, "games must be a Game, a file, or a list"),
        (lambda: Book([Board()]), TypeError, "each of the games must be a Game or a file"),
        (lambda: Book("nowhere.sgf"), FileNotFoundError, "there is no file"),
        (lambda: Book([], turns=-1), ValueError, "turns must be at least 0"),
        (lambda: Book([], symmetric="no"), TypeError, "symmetric must be True or False"),
        (lambda: Book([])[game()], TypeError, "board must be a Board"),
        (lambda: Book([], turns=2).openings(3, 1), ValueError, "at most the book's 2"),
        (lambda: Book([]).openings(1, -1), ValueError, "count must be at least 0"),
    ],
)
def test_bad_arguments_are_refused_with_the_reason(call, error, reason):
    with pytest.raises(error, match=reason):
        call()
