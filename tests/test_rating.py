"""`Greedy(moves=)`, the ladder, `strength`, `accuracy` and `compare`."""

import collections
import itertools
import json
import math
import pickle
import runpy
from pathlib import Path
from xml.etree import ElementTree

import amazons
import numpy as np
import pytest
from amazons import Board, Positions, VectorEnv, accuracy, compare, ladder, strength
from amazons._games.ladder import TABLES, ladder_of
from amazons.agents import RESIGN, Greedy, Pool, Search
from amazons.cli import main
from helpers import run_python

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
SHIPPED = [(setup, False) for setup in ("standard", "cross", "8x8", "6x6", "6x6-4")]
SHIPPED += [("standard", True), ("6x6", True)]
SMALL = "q3/4/4/3Q w"


def test_greedy_with_one_move_is_uniform_and_with_enough_is_plain_greedy():
    board, agent = Board("q2/1*1/2Q w"), Greedy(1, seed=0)
    counts = collections.Counter(agent.select(board) for _ in range(200 * len(board.legal_moves)))
    assert counts.keys() == set(board.legal_moves)
    assert all(150 < count < 250 for count in counts.values())
    games = [amazons.play(Greedy(k), Greedy(k), "8x8", seed=0).moves for k in (None, 10**12)]
    assert games[0] == games[1]


def test_greedy_with_two_moves_plays_the_better():
    board, agent = Board("6x6"), Greedy(moves=2, seed=0)
    after, _, moves = Positions(board).children()
    ranks = dict(
        zip(map(board.decode, moves), after.evaluate("classic").argsort().argsort(), strict=True)
    )
    # The lower of two ranks lies a third of the way up, on average.
    assert np.mean([ranks[agent.select(board)] for _ in range(3000)]) / len(ranks) == pytest.approx(
        1 / 3, abs=0.02
    )


def test_greedy_keeps_its_options_in_its_text_and_its_pickle():
    agent = pickle.loads(pickle.dumps(Greedy(3, epsilon=0.5)))
    assert repr(agent) == "greedy:moves=3,epsilon=0.5"
    assert amazons.match(repr(agent), "greedy:moves=4", games=1, setup=SMALL).names[0] == repr(
        agent
    )
    for bad, error in [(0, ValueError), (-1, ValueError), (2.5, TypeError), (True, TypeError)]:
        with pytest.raises(error, match="moves must be"):
            Greedy(bad)


def test_an_opponent_with_few_moves_plays_alike_in_any_batch_and_in_a_pool():
    def last(count, opponent, threads=1):
        envs = VectorEnv(count, "8x8", opponent=opponent, threads=threads)
        envs.reset(seed=0)
        return [envs.step(envs.sample_actions())[0] for _ in range(30)][-1][:3]

    alone = last(3, "greedy:moves=40")
    assert np.array_equal(alone, last(1001, "greedy:moves=40", threads=2))
    assert np.array_equal(alone, last(20, Pool([Greedy(40)])))
    assert not np.array_equal(alone, last(3, "greedy:moves=41"))


@pytest.mark.parametrize(("setup", "misere"), SHIPPED)
def test_a_shipped_ladder_has_no_wide_gap_and_is_of_this_engine(setup, misere, capsys):
    anchors = ladder(setup, misere=misere)
    assert anchors == ladder(setup, misere=misere, first="black")
    assert (next(iter(anchors)), anchors["greedy"]) == ("random", 0)
    assert "search:nodes=64000" in anchors
    assert all(0 <= b - a <= 400 for a, b in itertools.pairwise(anchors.values()))
    assert [amazons.play(text, "random", SMALL).headers["white"] for text in anchors] == list(
        anchors
    )
    assert not capsys.readouterr().err
    tables = {(t["setup"], t["misere"]): t for t in json.loads(TABLES.read_bytes())["tables"]}
    digest = runpy.run_path(str(ROOT / "benches" / "ladder.py"))["engine_digest"]
    assert tables[setup, misere]["engine"] == digest(Board(setup, misere=misere)), "measure again"


@pytest.mark.parametrize("anchor", ["random", "greedy:moves=4", "greedy:moves=64", "greedy"])
def test_a_rung_is_rated_where_it_stands(anchor):
    found = strength(anchor, seed=0)
    low, high = found.interval
    assert low - 30 < ladder()[anchor] < high + 30
    assert low < found.elo < high < low + 200
    assert sum(row["wins"] + row["losses"] for row in found.rows) == len(found.games) == 200
    near = [row for row in found.rows if abs(row["elo"] - found.elo) < 400]
    assert sum(row["wins"] + row["losses"] for row in near) > 170
    assert repr(pickle.loads(pickle.dumps(found))) == repr(strength(anchor, seed=0))


def test_beyond_the_ladder_there_is_only_a_bound():
    def resigner(board):
        return RESIGN

    resigner.__name__ = "<b>"
    found = strength(resigner, 41, setup="6x6", seed=0)
    assert found.elo == found.interval[0] == -math.inf
    assert -1000 < found.interval[1] - ladder("6x6")["random"] < -250
    assert len(found.games) == 41
    assert "below" in repr(found)
    assert "<b>" not in found._repr_html_()


def test_another_games_ladder_is_measured_once_and_only_as_far_as_needed(capsys):
    options = {"setup": "q5/6/6/6/5Q w", "seed": 0, "games": 20}
    first = strength("greedy:moves=3", **options)
    said = capsys.readouterr().err
    assert "measuring" in said
    assert "search:nodes=16000" not in str(ladder_of(Board(options["setup"])).reaching(-1))
    assert strength("greedy:moves=3", **options).elo == first.elo < 0
    assert not capsys.readouterr().err


def test_ctrl_c_gives_the_rating_so_far():
    asked = itertools.count()

    def agent(board):
        if next(asked) == 300:
            raise KeyboardInterrupt
        return next(iter(board.legal_moves))

    with pytest.warns(UserWarning, match="Ctrl-C stopped the rating"):
        found = strength(agent, setup="6x6", seed=0)
    assert found.interrupted
    assert 0 < len(found.games) < 200


def test_the_command_rates_or_says_why_not(capsys):
    assert main(["strength", "greedy:moves=5", "--setup", "6x6", "--games", "20"]) == 0
    assert "greedy:moves=5: Elo -" in capsys.readouterr().out
    assert main(["strength", str(DATA / "evaluation-1.safetensors"), "--misere"]) == 1
    assert "is for normal play" in capsys.readouterr().err


def endings(count=150):
    positions = Positions([SMALL] * count)
    for seed in range(2):
        positions = positions.children(limit=1, seed=seed)[0]
    return positions


def test_accuracy_agrees_with_solving_each_position():
    def first_move(board):
        return next(iter(board.legal_moves))

    def keeps(board):
        board.push(first_move(board))
        return amazons.solve(board, nodes=10**8).winner != board.turn

    positions = endings()
    distinct = {board.fen(): board for board in positions}.values()
    won = [b for b in distinct if amazons.solve(b, nodes=10**8).winner == b.turn]
    found, wrong = accuracy(first_move, positions, 10**7), [b for b in won if not keeps(b.copy())]
    assert (found.count, found.unproven, list(found.mistakes)) == (len(won), 0, wrong)
    assert (
        found.interval[0]
        < found.share
        == (len(won) - len(wrong)) / len(won)
        < found.interval[1]
        < 1
    )
    assert "<img" in found._repr_html_()
    assert accuracy(Search(nodes=10**6), positions, 10**7).share == 1
    assert accuracy(Search(nodes=10, solver=False), positions, 10**7, seed=0).share < 1
    assert accuracy(lambda _: RESIGN, positions).share == 0


def test_accuracy_counts_a_repeated_or_mirrored_position_once():
    won = [Board(fen) for fen in ["2Q1/4/3*/1*1q w", "Q3/4/3*/1*1q w", "1Q2/4/3*/1*1q w"]]
    once, often = (accuracy("search:nodes=9999", given) for given in (won, won * 29 + won[:1]))
    assert (often.count, often.interval) == (3, once.interval)
    assert often.interval[0] < 0.5
    mirrored = accuracy("search:nodes=9999", [*won[1:2], "3Q/4/*3/q1*1 w"])
    assert mirrored.interval == accuracy("search:nodes=9999", won[1:2]).interval


def test_accuracy_says_when_nothing_is_proven():
    found = accuracy("greedy", ["standard"], nodes=10)
    assert (found.count, found.unproven, len(found.mistakes)) == (0, 1, 0)
    assert math.isnan(found.share)
    assert "No position is proven won" in repr(found)


def run_folder(folder, ratings, start="6x6"):
    folder.mkdir()
    settings = {"version": 3, "algorithm": "ppo", "start": Board(start).fen(), "misere": False}
    (folder / "settings.json").write_text(json.dumps(settings))
    rows = [
        {"steps": steps, "seconds": 0, "elo": elo, "elo_low": -2000, "elo_high": 2000}
        for steps, elo in ratings.items()
    ]
    (folder / "progress.json").write_text(json.dumps(rows))
    return folder


def test_runs_rated_at_different_steps_are_interpolated(tmp_path):
    runs = [
        run_folder(tmp_path / "a", {0: -900, 500: -500, 1000: -100}),
        run_folder(tmp_path / "b", {0: -1000, 1020: 20}),
        run_folder(tmp_path / "c", {0: -800, 2000: -800}),
    ]
    result = compare({"<script>": runs, "alone": runs[0]})
    rows = [(r["steps"], r["runs"], r["elo"]) for r in result.rows if r["label"] == "<script>"]
    assert rows == [(0, 3, -900), (500, 3, -600), (1000, 3, pytest.approx(-300)), (2000, 1, -800)]
    assert result.rows[0]["high"] == pytest.approx(-900 + 4.303 * 100 / 3**0.5)
    assert math.isnan(result.rows[-1]["low"])
    assert "alone has one run" in repr(result)
    assert "<script>" in "".join(ElementTree.fromstring(result.svg()).itertext())
    assert "<script>" not in result._repr_html_()


def test_an_old_runs_score_of_nothing_is_a_bound(tmp_path):
    old = run_folder(tmp_path / "old", {})
    rows = [{"steps": n, "seconds": n, "elo": elo} for n, elo in enumerate([-844, "", 0, 844])]
    (old / "progress.json").write_text(json.dumps(rows))
    first, middle, last = compare({"old": [old]}).rows
    assert (first["elo"], first["low"], round(first["high"])) == (-math.inf, -math.inf, -489)
    assert (middle["elo"], last["elo"], round(last["low"])) == (0, math.inf, 489)


def test_the_command_compares_released_runs_without_pytorch(tmp_path):
    words = [f"zero={DATA / 'run-1'}", str(DATA / "run-2"), f"td={DATA}/run-2-t*"]
    said = run_python(f"""
import sys; from amazons.cli import main
assert main(["compare", *{words!r}, "--out", {str(tmp_path / "a.svg")!r}]) == 0
assert "torch" not in sys.modules
""")
    assert [line.split()[0] for line in said.splitlines()[1:4]] == ["zero", "zero", "td"]
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_what_cannot_be_compared_is_named(tmp_path):
    good = run_folder(tmp_path / "good", {0: 0})
    for runs, cause in [
        ([tmp_path], "there is no run in"),
        ([run_folder(tmp_path / "unrated", {0: ""})], "has no ratings"),
        ([good, run_folder(tmp_path / "other", {0: 0}, "8x8")], "of different games"),
        ([run_folder(tmp_path / "damaged", {0: "x"})], "is damaged"),
        ([good, good], "names a run twice"),
        ([], "has no run"),
    ]:
        with pytest.raises((ValueError, FileNotFoundError), match=cause):
            compare({"label": runs})


def test_the_example_beats_a_weak_agent_and_not_a_perfect_one():
    respond = runpy.run_path(str(ROOT / "examples" / "best_response.py"))["best_response"]
    start = Board("q3/4/3Q w")
    game, _ = respond(lambda board: next(iter(board.legal_moves)), start)
    assert game.winner == amazons.solve(start).winner.other
    assert respond(lambda board: amazons.solve(board, nodes=10**8).move, start)[0] is None
