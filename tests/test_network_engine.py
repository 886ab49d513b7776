"""A network as an engine: batches, time, lines, and everywhere that ``evaluation=`` goes."""

import collections
import pickle
import sys
import time

import amazons
import numpy as np
import pytest
from amazons import Board, Clock, Game, Positions, analyse, analysing, selfplay
from amazons.agents import Neural
from amazons.cli import main
from test_engine_command import converse


class Counting:
    """A network that likes its side's mobility, and notes what it is asked."""

    __name__ = "counting"

    def __init__(self, seconds=0.0):
        self.seconds, self.batches = seconds, []

    def __call__(self, obs):
        self.batches.append([row.tobytes() for row in obs])
        time.sleep(self.seconds)
        cells = obs.reshape(len(obs), len(obs[0]), -1).astype(np.float32)
        noise = np.sin(
            cells[:, 0] @ np.arange(cells.shape[2]) + 3 * cells[:, 2] @ np.arange(cells.shape[2])
        )
        return np.sin(np.arange(cells.shape[2]) * (1 + noise[:, None])), 0.3 * noise

    @property
    def rows(self):
        return [row for batch in self.batches for row in batch]


@pytest.mark.parametrize("leaves", [None, 1, 7])
def test_one_game_is_evaluated_in_batches_and_nothing_twice(leaves):
    agent, board = Neural(network := Counting(), simulations=200, leaves=leaves), Board("8x8")
    for _ in range(6):
        board.push(agent.select(board))
    assert max(map(len, network.batches)) == (leaves or 32)
    assert len(set(network.rows)) == len(network.rows) < 6 * 500


def test_with_simulations_alone_the_move_depends_on_the_position_alone():
    agent, board, boards = Neural(Counting(), simulations=40), Board("6x6"), []
    while not board.is_over:
        boards.append(board.copy())
        board.push(agent.select(board))
    assert tuple(agent.select_many(boards)) == board.moves
    assert tuple(Neural(Counting(), simulations=40).select(one) for one in boards) == board.moves
    assert tuple(agent.analyse(one).best for one in boards) == board.moves


def test_a_network_that_has_learned_since_is_asked_again():
    best = [0]
    agent = Neural(lambda obs: (np.eye(36)[best * len(obs)], np.zeros(len(obs))))
    for square, name in (31, "b1"), (34, "e1"):
        best[0] = square
        assert agent.select(Board("6x6")).origin == name


def test_a_timed_search_keeps_its_tree():
    agent, board = Neural(Counting(), seconds=0.1), Board("6x6")
    board.push(agent.select(board))
    expected = agent._engine._threads.native.found(1, 1)[0].lines[0].moves[1]
    assert agent.select(board, Clock(1e-9)) == expected


def test_a_network_too_slow_for_its_clock_is_passed_over():
    network = Counting(seconds=0.03)
    game = amazons.play(Neural(network, simulations=800), "random", "8x8", clock=Clock(0.3), seed=0)
    assert game.reason == "no moves"
    assert 0 < len(network.batches) < 10


@pytest.mark.parametrize("variant", [{}, {"misere": True}, {"teams": True}], ids=str)
def test_its_proofs_are_right_and_it_keeps_its_wins(variant):
    positions = Positions(["q2q/4/4/Q2Q w"] * 40, **variant)
    for seed in range(6):
        positions = positions.children(limit=1, seed=seed)[0]
    proven = collections.Counter()
    for index, board in enumerate(positions[positions.winner < 0]):
        found = analyse(board, nodes=3 + 9 * index, lines=1 + index % 3, evaluation=Counting())
        for line in [*found.lines, *Neural(Counting(), simulations=60).analyse(board).lines]:
            winner = amazons.solve(Game(board, line.moves[:1]).board(), nodes=10**8).winner
            proven[line.proven] += 1
            assert not line.proven or line.score == 1 - 2 * winner
    assert proven[True] > 30
    assert amazons.accuracy(Neural(Counting(), simulations=20_000), positions).share == 1


def test_analyse_counts_rows_and_gives_lines_with_visits():
    found = analyse(Board(), nodes=600, lines=3, evaluation=(network := Counting()))
    assert found.nodes == len(network.rows) == 600
    assert len({line.moves[0] for line in found.lines}) == 3
    assert [line.score for line in found.lines] == sorted(
        (x.score for x in found.lines), reverse=True
    )
    assert all(line.visits > 30 and Game("standard", line.moves) for line in found.lines)
    assert sum(line.visits for line in found.lines) <= found.nodes
    assert repr(analyse(Board(), nodes=600, lines=3, evaluation=Neural(Counting()))) == repr(found)
    own = Neural(Counting(), simulations=100).analyse(Board())
    assert own.lines[0].moves[0] == own.best
    assert own.lines[0].visits > own.lines[-1].visits
    assert pickle.loads(pickle.dumps(own)).lines == own.lines


def test_analysing_review_and_the_command_take_a_network(capsys):
    with analysing(Board("6x6"), lines=2, evaluation=Counting()) as search:
        assert next(search).nodes < next(search).nodes
    game = amazons.play("random", "greedy", "6x6", seed=0)
    review = amazons.review(game, nodes=30, evaluation="trained-6x6")
    assert len(review.rows) == len(game.moves)
    assert review.rows[-1]["score"] == -1
    flags = ["--setup", "6x6", "--nodes", "50", "--evaluation", "trained-6x6:leaves=4"]
    assert main(["analyse", *flags]) == 0
    assert "(50 nodes" in capsys.readouterr().out
    agent = amazons.agents.Search(nodes=30, evaluation="trained-6x6")
    assert agent.select(Board("6x6")) in Board("6x6").legal_moves


def test_the_explorer_takes_a_network():
    explorer = amazons.Explorer("6x6", evaluation=(network := Counting()), show=["lines", "policy"])
    while explorer._controller.analyst.is_thinking:
        time.sleep(0.01)
    assert explorer._controller.analyst.analysis.nodes <= len(network.rows)
    explorer.close()


@pytest.mark.parametrize("fault", ["nan", "raise"])
def test_a_fault_in_mid_search_is_named_and_the_engine_goes_on(fault):
    inner = Counting()

    def network(obs):
        logits, value = inner(obs)
        if len(inner.batches) == 5:
            return logits, value * np.nan if fault == "nan" else value[10**6]
        return logits, value

    agent = Neural(network, simulations=50, seconds=100)
    with pytest.raises((RuntimeError, ValueError), match="NaN" if fault == "nan" else "IndexError"):
        agent.select(Board("6x6"))
    assert agent.select(Board("6x6")) in Board("6x6").legal_moves
    inner.batches.clear()
    with (
        pytest.raises((RuntimeError, ValueError)),
        analysing(Board(), evaluation=network) as search,
    ):
        list(search)


def test_under_uci_a_limit_makes_it_search(monkeypatch, capsys):
    agent = Neural(network := Counting())
    said = converse(monkeypatch, capsys, agent, "go")
    assert (len(network.rows), " score cp " in said[0]) == (3, True)
    lines = "setoption name MultiPV value 2", "go nodes 300 searchmoves a4a5,a5a6 j4j5,j5j4"
    *_, first, second, best = converse(monkeypatch, capsys, agent, *lines)
    assert " multipv 2 " in second
    assert " nodes 300 " in first
    assert best.split()[1] in lines[1]
    assert converse(monkeypatch, capsys, agent, "go infinite", "stop")[-1].startswith("bestmove")


def test_self_play_keeps_the_evaluations_of_its_subtree(tmp_path):
    selfplay.generate(network := Counting(), setup="6x6", games=1, seed=0, out=tmp_path)
    # Only transpositions come twice.
    assert len(set(network.rows)) > 0.95 * len(network.rows)


def test_select_many_may_give_square_ids():
    class Engine:
        def select(self, board, clock=None):
            return board.decode(self.select_many([board])[0])

        def select_many(self, boards):
            return Positions(boards).analyse(nodes=200)[0]

    assert amazons.match(Engine(), "random", games=6, setup="6x6", seed=0).wins == 6
    assert str(Board().decode([93, 33, 36])) == "d1-d7/g7"
    for ids in [1, 2], [0, 1, 100], [-1, -1, -1], [0.0, 1.0, 2.0]:
        with pytest.raises((TypeError, ValueError), match="ids"):
            Board().decode(ids)


def test_a_python_agent_is_imported_from_an_argument(tmp_path, monkeypatch, capsys):
    (tmp_path / "mine.py").write_text(
        "import amazons\n"
        "agent = amazons.agents.Greedy(9)\n"
        "def net(): return amazons.train.Network((7, 6, 6))\n"
        "def first(board): return next(iter(board.legal_moves))\n"
        "number = 3\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    texts = ["python:mine.agent", "python:mine.net:simulations=2", "python:mine.first"]
    assert main(["match", *texts, "--games", "2", "--setup", "6x6"]) == 0
    assert "greedy:moves=9 against network:simulations=2" in capsys.readouterr().out
    for text, cause in [
        ("python:absent.agent", "No module named 'absent'"),
        ("python:mine.absent", "has no attribute 'absent'"),
        ("python:mine.number", "is no agent"),
        ("python:mine.agent:nodes=3", "has no option 'nodes'"),
    ]:
        assert main(["match", text, "random"]) == 1
        assert cause in capsys.readouterr().err
