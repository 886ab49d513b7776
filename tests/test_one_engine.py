"""The engine is one player, wherever it is held, and keeps its tree there."""

import copy
import os
import pickle
import runpy
import sys
from pathlib import Path

import amazons
import pytest
from amazons import Board, Env, VectorEnv, _core, analyse, analysing
from amazons.agents import External, Random, Search
from helpers import assert_same, run_python


class Subclass(Search):
    def __init__(self):
        super().__init__(nodes=300)
        self.asked = 0

    def select(self, board, clock=None):
        self.asked += 1
        return super().select(board, clock)


class Wrapper:
    def __init__(self, inner=None):
        self.inner = inner or Search(nodes=300)

    def select(self, board, clock=None):
        return self.inner.select(board, clock)

    def for_game(self, seed):
        return Wrapper(self.inner.for_game(seed))


OPPONENTS = [lambda: "search:nodes=300", Subclass, Wrapper]


def steps(envs, count):
    return [envs.step(envs.sample_actions())[0] for _ in range(count)]


def game_of(agent):
    board, other = Board("8x8"), Random(seed=0)
    while not board.is_over:
        board.push((other if board.turn.value else agent).select(board))
    return board.moves


def test_the_engine_over_uci_plays_the_moves_of_search():
    command = [sys.executable, "-m", "amazons", "engine", "search:nodes=800", "--seed", "5"]
    served, direct = External(command, seconds=60), Search(nodes=800, seed=5)
    board, other, afresh = Board(), Random(seed=0), []
    for _ in range(12):
        afresh.append(Search(nodes=800, seed=5).select(board))
        board.push(direct.select(board))
        assert (
            served.select(Board(amazons.Game("standard", board.moves[:-1]).board()))
            == board.moves[-1]
        )
        board.push(other.select(board))
    served.close()
    assert tuple(afresh) != board.moves[::2]


def test_an_environments_opponent_is_the_same_player_however_it_is_wrapped():
    found = []
    for make in OPPONENTS:
        envs = VectorEnv(5, "8x8", opponent=make(), side="random", actions="turn")
        envs.reset(seed=0)
        found.append(steps(envs, 40))
    for other in found[1:]:
        assert_same(found[0], other)


@pytest.mark.parametrize("make", OPPONENTS)
@pytest.mark.parametrize("count", [1, 3])
def test_a_state_repeats_against_a_searching_opponent(make, count):
    envs = VectorEnv(count, "8x8", opponent=make())
    envs.reset(seed=0)
    steps(envs, 20)
    state, twin = envs.get_state(), pickle.loads(pickle.dumps(envs))
    expected = steps(envs, 100)
    assert_same(steps(twin, 100), expected)
    for saved in state, pickle.loads(pickle.dumps(state)):
        envs.set_state(saved)
        assert_same(steps(envs, 100), expected)


def test_a_copy_in_mid_game_plays_on_alike_and_keeps_its_attributes():
    agent, board = Subclass(), Board("8x8")
    for _ in range(6):
        board.push(agent.select(board))
    twin = copy.deepcopy(agent)
    assert twin.asked == 6
    for _ in range(10):
        board.push(move := agent.select(board))
        assert twin.select(Board(amazons.Game("8x8", board.moves[:-1]).board())) == move


def test_one_agent_varies_its_games_and_repeats_them_from_its_seed():
    agent, twin = Search(nodes=300, seed=1), Search(nodes=300, seed=1)
    games = [game_of(agent) for _ in range(4)]
    assert games == [game_of(twin) for _ in range(4)]
    assert len(set(games)) > 1


def test_an_opponent_for_another_variant_is_refused_at_once():
    path = Path(__file__).parent / "data" / "evaluation-1.safetensors"
    with pytest.raises(ValueError, match="is for normal play"):
        Env(misere=True, opponent=Search(nodes=9, evaluation=path))


def test_a_refuted_line_gives_way():
    board = Board("qQ/2/Qt/*1/*1/1q/*T/2/2 b2", misere=True)
    found = (analyse(board, nodes=nodes, lines=3).lines for nodes in (175, 2000, 20_000))
    proven = {(one.moves[0], one.score) for lines in found for one in lines if one.proven}
    assert proven
    for move, score in proven:
        assert (
            score == 1 - 2 * amazons.solve(amazons.Game(board, [move]).board(), nodes=10**7).winner
        )
    assert analyse(Board("1q1q4/4Q3 w"), nodes=102, lines=3).score > -1
    large = "*Q2*2**1/1q***1**1*/**1***q*Q1/1***1**1**/***3***1/"
    large += "6*3/1***2*3/1*1*Q***2/1******1*1/*Qq***3q w"
    assert analyse(Board(large), nodes=10_000, lines=3).score > -1


@pytest.mark.parametrize("lines", [1, 3])
def test_an_endless_search_has_lines_while_it_proves(lines):
    with analysing(Board("1q2q1/q4q/Q4Q/1Q2Q1 w"), lines=lines) as search:
        first = next(search)
        assert len(first.lines) == lines
        assert not first.lines[0].proven
    with analysing(Board("1qq1/q2q/Q2Q/1QQ1 w"), lines=lines) as search:
        assert list(search)[-1].lines[0].proven


def test_lines_have_their_share_of_the_nodes():
    found = analyse(Board(), nodes=50_000, lines=3)
    assert all(line.visits > 3000 for line in found.lines)
    assert sum(line.visits for line in found.lines) < found.nodes


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_forked_child_can_leave_an_analysing_block():
    script = """
import os, amazons
with amazons.analysing(amazons.Board(), threads=2) as search:
    next(search)
    child = os.fork()
if child:
    print(os.waitpid(child, 0)[1])
"""
    assert run_python(script) == "0"


def test_the_tuner_plays_other_constants_within_their_ranges():
    tuner = runpy.run_path(str(Path(__file__).parent.parent / "benches" / "tune.py"))
    assert all(least <= value <= most for _, value, least, most in _core.PARAMETERS)
    games = [
        game_of(tuner["Tried"](tuner[key], nodes=300).for_game(0)) for key in ("TUNED", "MOST")
    ]
    assert games[0] == game_of(Search(nodes=300, seed=0)) != games[1]
