"""Combinatorial game values, against pycgt and the laws; and the solver that adds regions."""

import functools
import itertools
import pickle
import random
import signal
import threading
from fractions import Fraction
from xml.etree import ElementTree

import pycgt
import pytest
from amazons import Board, Color, Game, cgt, solve
from amazons.cgt import Value
from amazons.cli import main
from reference import Naive
from stored import DATA, SAMPLE_VALUE

ENDING = "1Q1*Q2*q1/q1**2q***/1Q1*****Q1 w"


@functools.cache
def by_pycgt(placement):
    """From the whole game tree, as the naive rules give it."""
    sides = [Naive.from_fen(f"{placement} {side}") for side in "wb"]
    options = ([side.after(move).fen().split()[0] for move in side.moves()] for side in sides)
    return pycgt.game(*(map(by_pycgt, side) for side in options))


@functools.cache
def spelled_out(game):
    return "{{{}|{}}}".format(*(",".join(map(spelled_out, s)) for s in (game.left, game.right)))


@functools.cache
def small_regions():
    rng, boards = random.Random(0), []
    for _ in range(300):
        width, height = rng.choice([(3, 3), (4, 2), (5, 2), (7, 1)])
        cells = ("xo" + rng.choice(["", "x", "o"]) + "." * rng.randint(3, 5)).ljust(
            width * height, "#"
        )
        cells = "".join(rng.sample(cells[: width * height], width * height))
        rows = [cells[row * width :][:width] for row in range(height)]
        boards.append(Board("|".join([*rows, "#" * width])))
    return [(board, cgt.value(board, seconds=60)) for board in boards]


def test_values_equal_those_of_pycgt():
    for board, value in small_regions():
        game = by_pycgt(board.fen().split()[0])
        assert value == Value(spelled_out(game)), board
        assert (len(value.left), len(value.right)) == (len(game.left), len(game.right))
        assert (value.left_stop, value.right_stop) == pycgt.stops(game)
        assert (value.mean, value.temperature) == (pycgt.mean(game), pycgt.temperature(game))
    assert len({value for _, value in small_regions()}) > 80


def test_sums_and_order_equal_those_of_pycgt():
    for (a, g), (b, h) in itertools.pairwise(small_regions()[:60]):
        x, y = (by_pycgt(board.fen().split()[0]) for board in (a, b))
        assert g + h == Value(spelled_out(x + y))
        assert (g <= h, g.confused_with(h)) == (pycgt.leq(x, y), pycgt.confused(x, y))


def test_the_laws_hold():
    rng, values = random.Random(1), [value for _, value in small_regions()]
    for board, g in small_regions():
        h, k = rng.sample(values, 2)
        assert g - g == 0
        assert cgt.value(Board(board.fen().split()[0].swapcase() + " b")) == -g
        assert Value(str(g)) == pickle.loads(pickle.dumps(g)) == g
        assert (g + h) + k == k + (h + g)
        assert hash(g + h) == hash(h + g)
        assert (g + h).mean == g.mean + h.mean
    chains = [(g, k) for g, h, k in itertools.permutations(values[:25], 3) if g <= h <= k]
    assert len(chains) > 100
    assert all(g <= k for g, k in chains)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("{|}", "0"),
        ("{1/2|1}", "3/4"),
        ("6/4", "3/2"),
        ("{0|0}", "*"),
        ("{0,*|0,*}", "*2"),
        ("{0|*}", "^"),
        ("{0|0,*}", "v*"),
        ("{0|^*}", "^^"),
        ("-1vvv*2", "-1v3*2"),
        ("\u21d1\u2217", "^^*"),
        (" { 2 | 1 * } ", "{2|1*}"),
        ("{3|2||0}", "{{3|2}|0}"),
        ("1\u00b12", "{3|-1}"),
        ("+-1", "{1|-1}"),
        ("-{2|1}", "{-1|-2}"),
        ("\u22121/2", "-1/2"),
    ],
)
def test_text_reads_and_prints_as_in_the_literature(text, printed):
    assert str(Value(text)) == printed
    assert Value(printed) == Value(text)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("+-{2,{3|0}}", "{2,{3|0}|-2,{0|-3}}"),
        ("+-{2|1}", "{2|1||-1|-2}"),
        ("+-(1*)", "{1*|-1*}"),
        ("+-1/2", "{1/2|-1/2}"),
        ("+-1+-2", "{3|1||-1|-3}"),
        ("1+*", "{1|1}"),
        ("{2|1}-1-^", "{1v|v}"),
        ("Tiny(2)", "{0||0|-2}"),
        ("Tiny({3|1})", "{0|||0||-1|-3}"),
        ("1Tiny(2)", "{1||1|-1}"),
        ("-1Tiny(2)", "{-1||-1|-3}"),
        ("Miny(1)", "{1|0||0}"),
        ("-Tiny(1)", "{1|0||0}"),
        ("^[1]", "^"),
        ("^[2]", "{^|*}"),
        ("^[2]*", "{0,^*|0}"),
        ("^[4]", "{0|*||*|||*||||*}"),
        ("1v[2]", "{1*|1v}"),
        ("^<2>", "{0|v*}"),
        ("^<2>*", "{0,*|v}"),
        ("v<2>", "{^*|0}"),
        ("^+^<2>+^<3>", "{0|*||*|||*}"),
    ],
)
def test_what_cgsuite_prints_has_its_meaning_there(text, meaning):
    assert Value(text) == Value(meaning)


def test_numbers_mix_in():
    half = Value(Fraction(1, 2))
    assert half + half == 1 == 2 - Value(1)
    assert {half: "found"}[Fraction(1, 2)] == "found"
    assert (half.left, half.right, Value(3).right) == ((0,), (1,), ())
    assert (half.temperature, Value(3).temperature, Value("*").temperature) == (-0.5, -1, 0)
    assert 0 < Value("^") < Fraction(1, 2**40)
    assert Value("^").confused_with(Value("*"))
    assert half != Fraction(1, 3)
    assert Value("-3/4^*")._repr_latex_() == r"$-\tfrac{3}{4}{\uparrow}{\ast}$"


@pytest.mark.parametrize(
    ("rows", "mean", "temperature"),
    [
        (".x.|o.#|.x.", "3/2", "1/2"),
        ("..o|...|..x", "0", "11/4"),
        ("o#.|..x|...", "2", "3"),
        (".xo|#..|...", "1/4", "5/4"),
        ("...|x.o|.#.", "0", "1"),
    ],
)
def test_known_rooms(rows, mean, temperature):
    value = cgt.value(Board(rows), seconds=60)
    assert (value.mean, value.temperature) == (Fraction(mean), Fraction(temperature))


def test_a_thermograph_has_its_corners_and_a_picture():
    found = Value("{{5|3}|0}").thermograph()
    assert (found.left, found.right) == (((3, 0), (3, 1), (2, 2)), ((0, 0), (2, 2)))
    for value in Value("{{5|3}|0}"), Value(2), Value("*"):
        assert ElementTree.fromstring(value.thermograph()._repr_svg_()).tag.endswith("svg")


def test_the_regions_values_add_up_and_are_drawn():
    board = Board(ENDING)
    pairs = cgt.values(board, seconds=60)
    assert [region.owner for region, _ in pairs] == ["shared", "shared", "black", "white"]
    assert sum(value for _, value in pairs) == cgt.value(board, seconds=60)
    texts = set(ElementTree.fromstring(board.svg(values=True)).itertext())
    assert {"{2|1*}", "-1", "1"} <= texts
    texts = set(ElementTree.fromstring(Board("..o|...|..x").svg(values=True)).itertext())
    assert {"mean 0", "temp 11/4"} <= texts
    assert "shared" in Board().svg(values=True)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("rows", "winners"),
    [
        ("x.##...|...#o..|.o.#x.#|#######|o..#o.x|..##...|..x#.#.", ["black", "black"]),
        ("..##x..|..o#o..|x..#.#.|#######|...#.ox|.xo#...|#..##..", ["white", "black"]),
    ],
)
def test_sums_of_four_rooms_are_solved(rows, winners, threads):
    for first, winner in zip(["white", "black"], winners, strict=True):
        found = solve(board := Board(rows, first=first), nodes=5_000_000, threads=threads)
        assert str(found.winner) == winner
        assert solve(Game(board, [found.move]).board(), nodes=5_000_000).winner == found.winner


def test_a_budget_that_runs_out_gives_none():
    assert cgt.value(Board(), seconds=0.05) is None
    pairs = cgt.values(Board("Q4*Q1/5***/5***/5***/4q*** w"), seconds=0.2)
    assert [value for _, value in pairs] == [None, 1]
    assert solve(Board(), nodes=1000, threads=2).winner is None


def test_a_huge_value_prints_shortened_and_says_so():
    value = Value("{1|-1}")
    for size in range(2, 30):
        value += Value(f"+-{size}")
    assert all("shortened" in text for text in (str(value), repr(value), value._repr_latex_()))
    assert len(repr(value)) < 1000
    assert pickle.loads(pickle.dumps(value)) == value
    with pytest.raises(ValueError, match="shortened"):
        Value(str(value))


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("", "expected a value"),
        ("{1|", "expected a value"),
        ("{1|0", "expected }"),
        ("{1}", r"expected \|"),
        ("{2|1|0}", "two equal bars"),
        ("1 apple", "expected the end"),
        ("1+", "expected a value"),
        ("Tiny(1", r"expected \)"),
        ("^[on]", "expected a power"),
        ("^<2]", "expected >"),
        ("^<999>", "nested at most 255"),
        ("(" * 1_000_000, "nested at most 255"),
        ("Tiny(" * 100_000, "nested at most 255"),
        ("1/0", "no power of two"),
        (Fraction(1, 3), "no power of two"),
        (Fraction(1, 2**49), r"at most 2\*\*48"),
        (10**5000, r"at most 2\*\*48"),
        ("*256", "nested at most 255"),
        ("^99999999999", "nested at most 255"),
        ("{" * 1_000_000, "nested at most 255"),
        ("0" * 10_000_001, "at most 10 MB"),
    ],
    ids=lambda _: "",
)
def test_what_is_no_value_is_refused(bad, reason):
    with pytest.raises(ValueError, match=reason):
        Value(bad)


def test_other_misuse_is_explained():
    for call in (lambda: Value(0.5), lambda: Value(1) + "1", lambda: cgt.value("8x8")):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="at most 2"):
        Value(2**48) + 1
    with pytest.raises(ValueError, match="in misère"):
        cgt.value(Board(misere=True))
    with pytest.raises(ValueError, match="with teams"):
        cgt.values(Board(teams=True))


def test_any_text_is_a_value_that_reads_back_or_a_value_error():
    rng, read = random.Random(2), 0
    for _ in range(20_000):
        text = "".join(rng.choices("{{|||}},0012/*^v-+\u00b1 ", k=rng.randint(1, 9)))
        try:
            value = Value(text)
        except ValueError:
            continue
        assert Value(str(value)) == value
        read += 1
    assert read > 500


def test_valuing_stops_on_ctrl_c():
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        cgt.value(Board(), seconds=600)
    timer.join()


def test_a_pickled_value_of_version_1_opens():
    value, thermograph = pickle.loads((DATA / "cgt-1.pickle").read_bytes())
    assert (str(value), thermograph) == (SAMPLE_VALUE, value.thermograph())


def test_the_command_proves(capsys):
    assert main(["analyse", "--solve", "--setup", "1qq1/q2q/Q2Q/1QQ1 w", "--threads", "2"]) == 0
    assert capsys.readouterr().out.endswith("Black wins.\n")
    assert main(["analyse", "--solve", "--setup", "Q2*q1 w"]) == 0
    move = capsys.readouterr().out.split("White wins by ")[1].strip(".\n")
    assert solve(Game("Q2*q1 w", [move]).board()).winner is Color.WHITE
    assert main(["analyse", "--solve", "--nodes", "10"]) == 0
    assert "Not proven" in capsys.readouterr().out
