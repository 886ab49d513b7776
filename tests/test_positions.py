"""Every member of `Positions` agrees with `Board`, one position at a time."""

import collections
import pickle
import random

import amazons
import numpy as np
import pytest
from amazons import (
    Board,
    IllegalMoveError,
    InvalidPositionError,
    Move,
    Positions,
    VectorEnv,
    arrays,
)
from helpers import run_python

SETUPS = (
    "standard",
    "8x8",
    "6x6",
    "qq14/16/16/16/16/16/16/Q14Q w",
    "q/q/1/1/1/Q/Q w",
    "q2*q2/7/2*4/Q3Q1* w",
)
VARIANTS = {}, {"misere": True}, {"teams": True}, {"misere": True, "teams": True, "first": "black"}


@pytest.fixture(scope="module", params=[(s, v) for s in SETUPS for v in VARIANTS], ids=str)
def boards(request):
    """From the start to the very end of some random games."""
    setup, variant = request.param
    games = [amazons.play("random", "random", setup, seed=seed, **variant) for seed in range(3)]
    rng = random.Random(0)
    return [
        g.board(n) for g in games for n in (rng.randrange(len(g.moves)), -len(g.moves) // 4, -1)
    ]


def move_of(board, row):
    places = (divmod(int(square), board.width) for square in row)
    return Move(*(f"{chr(97 + column)}{board.height - top}" for top, column in places))


def after(board, move):
    (board := board.copy()).push(move)
    return board


def for_mover(board, white_value):
    return white_value if board.turn is amazons.Color.WHITE else -white_value


def test_it_holds_the_boards_that_it_was_given(boards):
    positions = Positions(boards)
    assert list(positions) == boards == list(pickle.loads(pickle.dumps(positions)))
    assert positions.turn.tolist() == [board.turn for board in boards]
    assert positions.winner.tolist() == [board.winner if board.is_over else -1 for board in boards]
    assert Positions([positions[:2], boards[2], positions[3:]]) == positions != positions[::-1]


def test_the_children_of_a_position_are_its_legal_moves(boards):
    positions = Positions(boards)
    children, parents, moves = positions.children()
    expected = [(row, move) for row, board in enumerate(boards) for move in board.legal_moves]
    assert [
        (row, move_of(boards[0], move)) for row, move in zip(parents, moves, strict=True)
    ] == expected
    assert list(children[::37]) == [after(boards[row], move) for row, move in expected[::37]]
    assert positions[parents].play(moves) == children
    some, their_parents, their_moves = positions.children(limit=150, seed=1)
    assert positions[their_parents].play(their_moves) == some
    assert len(np.unique(np.column_stack([their_parents, their_moves]), axis=0)) == len(some)
    counts = np.bincount(their_parents, minlength=len(boards))
    assert counts.tolist() == [min(150, len(board.legal_moves)) for board in boards]


def test_observations_are_the_boards_own(boards):
    positions, shape = Positions(boards), (boards[0].height, boards[0].width)
    for territory in False, True:
        expected = np.stack([board.observation(territory) for board in boards])
        assert np.array_equal(positions.observations(territory), expected)
        assert np.array_equal(positions.observations(territory, np.float32), expected)
        assert np.array_equal(
            arrays.unpack(positions.observations(territory, packed=True), shape), expected
        )


def test_features_count_what_their_names_say(boards):
    for board, row in zip(boards, Positions(boards).features(), strict=True):
        found, territory = dict(zip(Positions.FEATURES, row, strict=True)), board.territory()
        queen, king = territory.queen_distance, territory.king_distance
        both = (king > 0).all(0)
        assert found["contested"] == both.sum()
        assert found["empty"] == board.observation()[3].sum()
        assert found["both_queen_1"] == (queen == 1).all(0).sum()
        assert found["both_queen_2"] == (queen == 2).all(0).sum()
        for whose, us, them in (
            ("our", board.turn, board.turn.other),
            ("their", board.turn.other, board.turn),
        ):
            expected = {
                "owned": (king[us] > 0) & ~both,
                "queen_1": queen[us] == 1,
                "nearer_by_king": both & (king[us] < king[them]),
                "king_lead_2": both & (king[us] + 2 <= king[them]),
                "king_1": both & (king[us] == 1),
                "queen_1_before_3": both & (queen[us] == 1) & (queen[them] >= 3),
                "queen_2_before_3": both & (queen[us] <= 2) & (queen[them] >= 3),
            }
            assert {n: found[f"{whose}_{n}"] for n in expected} == {
                n: s.sum() for n, s in expected.items()
            }


def test_values_are_exact_where_the_game_is_over_and_greedy_plays_the_best_child(boards):
    for board, value in zip(boards, Positions(boards).evaluate("classic"), strict=True):
        if board.is_over:
            assert value == (1 if board.winner is board.turn else -1)
        else:
            chosen = Positions(after(board, amazons.agents.Greedy(seed=0).select(board)))
            assert (
                chosen.evaluate("classic")
                == Positions(board).children()[0].evaluate("classic").min()
            )


def test_searches_and_proofs_are_those_of_each_board(boards):
    positions = Positions(boards)
    moves, values = positions.analyse(nodes=300, seed=5, threads=3)
    for board, move, value, then in zip(boards, moves, values, positions.play(moves), strict=True):
        if board.is_over:
            assert (move.tolist(), value, then) == ([-1] * 3, 1 if board.misere else -1, board)
        else:
            alone = amazons.analyse(board, nodes=300, seed=5)
            assert (move_of(board, move), value) == (alone.best, for_mover(board, alone.score))
    winners = [amazons.solve(board, nodes=500).winner for board in boards]
    assert positions.solve(nodes=500).tolist() == [
        -1 if winner is None else winner for winner in winners
    ]


def test_keys_tell_positions_apart_unless_one_mirrors_the_other(boards):
    children = Positions(boards).children(limit=100)[0]
    fens = [board.fen() for board in children]
    assert (
        len(set(zip(fens, children.keys(), strict=True)))
        == len(set(fens))
        == len(set(children.keys()))
    )
    flipped = ["/".join(fen.split()[0].split("/")[::-1]) + " " + fen.split()[1] for fen in fens]
    images = Positions(flipped, misere=boards[0].misere)
    assert np.array_equal(images.keys(symmetric=True), children.keys(symmetric=True))
    assert (images.keys() != children.keys()).any()


def test_a_turned_board_has_the_same_symmetric_key_and_other_rules_do_not():
    assert (
        len(set(Positions(["Q2/1*1/q2 w", "q1Q/1*1/3 w", "3/1*1/Q1q w"]).keys(symmetric=True))) == 1
    )
    others = [
        Positions("6x6", **variant).keys(True)[0] for variant in (*VARIANTS, {"first": "black"})
    ]
    assert len(set(others)) == 5


def test_keys_and_draws_are_the_same_in_another_process():
    script = "p = amazons.Positions('6x6').children(limit=3, seed=9)[0]; found = p.keys().tolist()"
    exec(script, names := {"amazons": amazons})
    assert run_python(f"import amazons; {script}; print(found)") == str(names["found"])


def test_a_limit_draws_each_move_equally_often():
    board = Board("Q2/3/2q w")
    moves = Positions([board] * 3000).children(limit=5, seed=0)[2]
    counts, mean = (
        collections.Counter(map(tuple, moves.tolist())),
        3000 * 5 / len(board.legal_moves),
    )
    assert len(counts) == len(board.legal_moves)
    assert all(abs(count - mean) < 4 * mean**0.5 for count in counts.values())


def test_an_environment_gives_each_position_at_the_start_of_its_turn():
    envs = VectorEnv(5, "6x6", teams=True)
    envs.reset(seed=0)
    for _ in range(11):
        envs.step(envs.sample_actions())
        assert list(envs.positions) == [envs.board(i) for i in range(5)]


def test_indices_work_as_numpys_do():
    positions = Positions("6x6").children()[0][:6]
    boards = np.array([*positions, None])[:6]
    for index in (
        slice(1, None, 2),
        slice(None, None, -1),
        [5, -6, 5],
        np.arange(6) > 3,
        [],
        np.uint8([2]),
    ):
        assert list(positions[index]) == list(boards[index])
    assert positions[-1] == positions[np.int8(5)] == boards[5]
    for index in 6, -7, [0, 6], 2**70, [True, False]:
        with pytest.raises(IndexError):
            positions[index]
    for index in 1.0, "a", [[0]], None, True:
        with pytest.raises(TypeError, match="an index must be"):
            positions[index]


@pytest.mark.parametrize("none", [Positions([]), Positions("6x6", teams=True, misere=True)[:0]])
def test_an_empty_selection_works_everywhere(none):
    children, parents, moves = none.children(limit=3)
    found = [children, parents, none.turn, none.winner, none.evaluate(), none.keys(), none.play([])]
    found += [none.solve(nodes=9), none.observations(), *none.analyse(nodes=9), none.play(moves)]
    assert [len(one) for one in found] == [0] * len(found)
    assert (moves.shape, none.features().shape) == ((0, 3), (0, len(Positions.FEATURES)))
    assert Positions([none, "8x8", none]) == Positions("8x8")
    assert pickle.loads(pickle.dumps(none)) == none


def test_bad_input_is_named():
    with pytest.raises(
        InvalidPositionError, match="item 2 is 8x8, but the items before it are 6x6"
    ):
        Positions(["6x6", "6x6-4", "8x8"])
    with pytest.raises(InvalidPositionError, match="item 1 is 6x6 misère"):
        Positions(["6x6", Board("6x6", misere=True)])
    with pytest.raises(InvalidPositionError, match="item 1: "):
        Positions(["6x6", "nonsense"])
    pair = Positions(["Q2/3/2q w"] * 2)
    with pytest.raises(IllegalMoveError, match="row 1: a3-c1/a3: the amazon on c1 blocks"):
        pair.play([[0, 1, 0], [0, 8, 0]])
    with pytest.raises(IllegalMoveError, match=r"row 0: \[-1, -1, -1\] are not three squares"):
        pair.play([[-1, -1, -1], [0, 1, 9]])
    with pytest.raises(ValueError, match=r"shape \(2, 3\)"):
        pair.play([0, 1, 0])
    with pytest.raises(ValueError, match="pass limit="):
        Positions("standard")[np.zeros(30_000, int)].children()
