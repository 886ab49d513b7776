import copy
import pickle
import random
import re

import amazons
import pyffish
import pytest
from amazons import Board, Color, Move
from helpers import board_of
from reference import random_naive

SHAPES = [(1, 1), (1, 9), (16, 1), (2, 2), (16, 8), (8, 16), (11, 11), (5, 7), (13, 5), (8, 8)]


@pytest.mark.parametrize(
    ("depth", "count"), [(0, 1), (1, 2_176), (2, 4_307_152), (3, 8_350_439_170)]
)
def test_perft_matches_the_published_figures(depth, count):
    assert Board().perft(depth) == count


@pytest.mark.parametrize(
    ("name", "white", "black"),
    [
        ("standard", "a4 d1 g1 j4", "a7 d10 g10 j7"),
        ("cross", "d1 d10 g1 g10", "a4 a7 j4 j7"),
        ("8x8", "a3 c1 f1 h3", "a6 c8 f8 h6"),
        ("6x6", "b1 e1", "b6 e6"),
        ("6x6-4", "a2 b1 e1 f2", "a5 b6 e6 f5"),
    ],
)
def test_presets_put_the_amazons_where_they_belong(name, white, black):
    board = Board(name)
    assert (board.amazons(Color.WHITE), board.amazons("black")) == (white.split(), black.split())
    assert (board.turn, board.arrows, board.winner) == (Color.WHITE, [], None)


def test_legal_moves_equal_pyffish_through_a_random_game():
    rng, board = random.Random(0), Board()
    while True:
        ours = list(board.legal_moves)
        if len(board.moves) % 3 == 0 or board.is_over:
            spelt = {f"{m.origin}{m.destination},{m.destination}{m.arrow}" for m in ours}
            assert spelt == set(pyffish.legal_moves("amazons", board.fen(), []))
        if board.is_over:
            break
        board.push(rng.choice(ours))


@pytest.mark.parametrize(("width", "height"), SHAPES)
def test_the_naive_rules_agree_on_random_rectangles(width, height):
    rng = random.Random(width * 100 + height)
    for _ in range(12):
        naive = random_naive(rng, width, height, teams=width * height > 4 and rng.random() < 0.5)
        board = board_of(naive)
        for _ in range(6):
            moves = naive.moves()
            assert [str(move) for move in board.legal_moves] == [naive.text(m) for m in moves]
            assert (len(board.legal_moves), board.fen()) == (len(moves), naive.fen())
            assert (board.turn, board.seat, board.winner) == (naive.turn, naive.seat, naive.winner)
            assert (board.observation() == naive.planes()).all()
            if not moves:
                break
            move = rng.choice(moves)
            board.push(naive.text(move))
            naive = naive.after(move)


def test_arrow_may_land_on_the_square_just_left():
    board = Board("Q1q w")
    assert list(board.legal_moves) == [Move("a1", "b1", "a1")]
    board.push("a1-b1/a1")
    assert (board.fen(), board.winner) == ("*Qq b - - 0 1", Color.WHITE)
    assert board.winner


def test_in_misere_the_side_that_cannot_move_wins():
    assert Board("*Qq b", misere=True).winner is Color.BLACK


def test_none_keeps_what_the_setup_says():
    board = Board("6x6-4", misere=True, teams=True, first="black")
    assert Board(board) == board
    assert (board.misere, board.teams, board.seat) == (True, True, 1)
    assert Board(board, misere=False, teams=False, first="white") == Board("6x6-4")


def test_a_sides_first_seat_owns_its_left_half():
    assert Board(teams=True).fen() == "3q2t3/10/10/q8t/10/10/Q8T/10/10/3Q2T3 w - - 0 1"
    assert Board("qqq/Q2/Q1Q w", teams=True).fen() == "qqt/Q2/Q1T w - - 0 1"


def test_a_partner_stands_in_and_the_rotation_goes_on():
    board = Board("Q*T3/******/q2t2 w")
    seats = []
    for move in ["c3-d3/c3", "a1-b1/a1", "d3-e3/d3", "d1-e1/d1"]:
        seats.append(board.seat)
        board.push(move)
    assert seats == [2, 1, 2, 3]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("d1-d9/e9", "d1-d9/e9: the arrow on d5 blocks the amazon"),
        ("d1-d4/a4", "the amazon on a4 blocks the arrow"),
        ("d1-e3/e4", "share no row, column or diagonal"),
        ("d1-d1/d2", "the amazon must travel"),
        ("d1-d2/d2", "the arrow must travel"),
        ("e1-e2/e3", "there is no amazon on e1"),
        ("a7-a8/a9", "is Black's, and it is White's turn"),
        ("d1-d2/k2", "k2 is off the 10x10 board"),
        ("g1-g2/g3", "belongs to White 2, and it is White 1's turn"),
    ],
)
def test_an_illegal_move_is_explained_and_changes_nothing(move, reason):
    board = Board("3q2t3/10/10/q8t/10/3*6/Q8T/10/10/3Q2T3 w")
    before = board.copy()
    with pytest.raises(amazons.IllegalMoveError, match=re.escape(reason)):
        board.push(move)
    assert board == before
    assert move not in board.legal_moves


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        ("", "neither a preset"),
        ("7x7", "neither a preset"),
        ("Q2/2q", "side to move"),
        ("Q2/2q x", "w, b, w2 or b2"),
        ("Q2/3q w", "rank 1 has 4 squares, but rank 2 has 3"),
        ("K2/2q w", "'K' is not an amazon"),
        ("Q02/2q w", "not a count of squares"),
        ("Q99999999999999999999q w", "not a count of squares"),
        ("Q15q w", "17x1 board is not supported"),
        ("/".join(["12"] * 12) + " w", "at most 128 squares"),
        ("Q2/2q w - - 0 1 extra", "not a field"),
        ("QT1/2q w", "Black 2 has none"),
        ("Q2/2q w2", "White 2 has none"),
    ],
)
def test_a_bad_setup_is_explained(setup, reason):
    with pytest.raises(amazons.InvalidPositionError, match=reason):
        Board(setup)


@pytest.mark.parametrize(
    "text",
    ["", "d1-d7", "d1-d7(g7", "d1-d7/g7/h8", "d0-d7/g7", "q1-d7/g7", "d1-d17/g7", "é1-d7/g7"],
)
def test_text_that_is_no_move_is_refused(text):
    with pytest.raises(amazons.NotationError, match="is not a move"):
        Move.parse(text)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Board(10),
        lambda: Board(misere="yes"),
        lambda: Board(first=0),
        lambda: Board().push(3726),
        lambda: Board().perft(1.0),
    ],
)
def test_a_wrong_type_is_a_type_error(call):
    with pytest.raises(TypeError):
        call()


def test_pop_takes_back_a_move():
    board = Board()
    moves = board.legal_moves
    board.push("d1-d7/g7")
    assert len(moves) != 2176
    assert (board.pop(), board, len(moves)) == (Move("d1", "d7", "g7"), Board(), 2176)
    with pytest.raises(IndexError):
        board.pop()


@pytest.mark.parametrize(
    "clone", [Board.copy, copy.copy, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))]
)
def test_a_copy_keeps_the_board_its_variant_and_its_moves(clone):
    board = Board(misere=True, teams=True)
    board.push("d1-d7/g7")
    twin = clone(board)
    assert twin == board
    twin.pop()
    assert twin == Board(misere=True, teams=True) != board


def test_moves_are_frozen_values():
    move = Move.parse("D1-D7/G7")
    assert {move, pickle.loads(pickle.dumps(move))} == {Move("d1", "d7", "g7")}
    assert (str(move), move.origin, move.destination, move.arrow) == ("d1-d7/g7", "d1", "d7", "g7")
    with pytest.raises(AttributeError):
        move.arrow = "g8"


def test_the_observation_is_not_mirrored_against_the_picture():
    board = Board("Q3/1*2/3q b")
    assert str(board) == " 3 Q . . .\n 2 . * . .\n 1 . . . q\n   a b c d\nBlack to move"
    planes = board.observation()
    assert (planes[0, 2, 3], planes[1, 0, 0], planes[2, 1, 1]) == (1, 1, 1)
