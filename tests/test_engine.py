import os
import pickle
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import amazons
import pytest
from amazons import Board, Clock, Color, VectorEnv, _core, analyse, match, play, solve
from amazons.agents import Greedy, Search
from amazons.cli import main
from helpers import assert_same, board_of, run_python
from reference import random_naive


@pytest.mark.parametrize(
    ("stronger", "weaker", "variant"),
    [
        ("greedy", "random", {}),
        ("search:nodes=20000", "greedy", {}),
        ("search:nodes=20000", "greedy", {"teams": True}),
        ("search:nodes=2000", "random", {"misere": True}),
        ("search:nodes=2000", "random", {"setup": "Q1Q1Q11/16/16/16/11q1q1q w"}),
    ],
)
def test_each_agent_beats_the_one_below(stronger, weaker, variant):
    assert match(stronger, weaker, games=20, seed=0, **{"setup": "8x8", **variant}).wins >= 15


def test_a_search_by_nodes_repeats_on_every_kernel():
    script = """
import amazons
print(*amazons.play("search:nodes=3000", "greedy", seed=4).moves)
print(amazons.analyse(amazons.Board(), nodes=20000).score)
"""
    runs = {run_python(script, env=os.environ | {"AMAZONS_KERNEL": k}) for k in _core.KERNELS}
    assert len(runs) == 1


@pytest.mark.parametrize("options", [{"nodes": 1}, {"seconds": 1e-9}, {"nodes": 900, "threads": 3}])
def test_any_budget_gives_legal_moves_on_any_board(options):
    rng = random.Random(0)
    for _ in range(25):
        board = board_of(random_naive(rng, rng.randint(1, 16), rng.randint(4, 8), teams=True))
        if not board.is_over:
            assert play(Search(**options), Greedy(), board, seed=0).reason == "no moves"


def test_what_the_engine_calls_proven_is_true():
    rng, proven = random.Random(0), 0
    for _ in range(150):
        board = board_of(random_naive(rng, 5, 4, teams=rng.random() < 0.3, arrows=0.6, most=2))
        for line in () if board.is_over else analyse(board, nodes=3000, lines=3).lines:
            after = board.copy()
            after.push(line.moves[0])
            if line.proven and (winner := solve(after, nodes=300_000).winner):
                assert line.score == (1 if winner is Color.WHITE else -1)
                proven += 1
    assert proven > 100


def test_an_analysis_has_distinct_legal_lines_and_scores_for_white():
    board = Board("q*4/1*4/6/6/6/Q4Q b")
    found = analyse(board, nodes=20_000, lines=3)
    assert found.score > 0.5
    assert (found.best, found.score) == (found.lines[0].moves[0], found.lines[0].score)
    assert len({line.moves[0] for line in found.lines}) == 3
    for line in found.lines:
        amazons.Game(board, line.moves)
    assert analyse(Board("Q*4/1*4/6/6/6/q4q w"), nodes=20_000).score < -0.5


def test_the_engine_fills_its_territory_without_waste():
    game = play("search:nodes=3000", "search:nodes=3000", "Q2*q3/3*4/3*1***/1******* w", seed=0)
    assert (game.winner, len(game.moves)) == (Color.WHITE, 17)


def test_a_clock_is_spread_over_the_game():
    board, left = Board(), 5.0
    for move in play("random", "random", seed=0).moves:
        left -= _core.seconds_on_clock(board._history, left, 0) * (board.turn is Color.WHITE)
        board.push(move)
    assert 0 < left < 1
    assert Search().select(Board(), Clock(0.001)) in Board().legal_moves


def test_the_engine_accepts_only_a_true_result():
    board = Board("Q2*q1 w")
    assert Search().accept(board, Color.WHITE)
    assert not Search().accept(Board(), Color.WHITE)


@pytest.mark.parametrize("opponent", ["greedy", "search:nodes=500"])
def test_a_native_opponent_is_strong_and_ignores_the_thread_count(opponent):
    one, two = (VectorEnv(9, "6x6", opponent=opponent, side="random", threads=n) for n in (1, 2))
    assert_same(one.reset(seed=0), two.reset(seed=0))
    rewards = []
    for step in range(100):
        two = pickle.loads(pickle.dumps(two)) if step == 50 else two
        result = one.step(one.sample_actions())
        assert_same(result, two.step(two.sample_actions()))
        rewards.extend(result[1][result[2]])
    assert rewards.count(-1) > 0.9 * len(rewards) > 10


def reset_against_a_slow_opponent():
    VectorEnv(4, opponent="search:seconds=600", side="black").reset()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Board().perft(5),
        lambda: analyse(Board(), seconds=600, threads=2),
        lambda: solve(Board(), seconds=600, threads=2),
        lambda: play("search:seconds=600", "random"),
        reset_against_a_slow_opponent,
    ],
)
def test_long_work_releases_the_gil_and_stops_on_ctrl_c(call):
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    timer.join()


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: analyse(Board("Qq w")), "the game is over"),
        (lambda: Search().select(Board("Qq w")), "the game is over"),
        (lambda: Greedy().select(Board("Qq w")), "the game is over"),
        (lambda: Search(nodes=0), "nodes must be at least 1"),
        (lambda: Search(seconds=float("nan")), "seconds must be finite"),
        (lambda: Search(threads=10**6), "threads must be at most"),
        (lambda: play("search:nodes=many", "random"), "nodes must be an integer"),
    ],
)
def test_bad_input_is_explained(call, reason):
    with pytest.raises(ValueError, match=reason):
        call()


def test_the_command_shows_territory_and_lines(capsys):
    assert main(["analyse", "--setup", "6x6", "--moves", "b1-b4/e4", "--nodes", "2000"]) == 0
    said = capsys.readouterr().out
    assert "Black to move" in said
    assert "Nearer by queen moves" in said
    assert "+ is good for White" in said


def test_the_command_finds_the_blunder_in_a_game(tmp_path, capsys):
    game = play("search:nodes=9000", "search:nodes=9000", "6x6", seed=0)
    board = game.board(2)
    board.push(worst := min(board.legal_moves, key=lambda move: score_after(board, move)))
    amazons.write(amazons.Game("6x6", board.moves), tmp_path / "game.sgf")
    assert main(["analyse", str(tmp_path / "game.sgf"), "--nodes", "9000"]) == 0
    assert f"The worst moves:\n  3. white {worst}" in capsys.readouterr().out


def score_after(board, move):
    return analyse(amazons.Game(board, [move]).board(), nodes=100).score


def test_threads_can_share_one_greedy():
    agent, board = amazons.agents.Greedy(seed=0), Board()
    with ThreadPoolExecutor(2) as threads:
        moves = list(threads.map(lambda _: agent.select(board), range(40)))
    assert all(move in board.legal_moves for move in moves)


def test_every_line_of_an_ending_is_proven_rightly_and_the_best_comes_first():
    rng, lines = random.Random(1), 0
    boards = [Board("2*3/1**3/*q*QQ1/1*1q*1/****2/2*2* b")]
    for _ in range(120):
        naive = random_naive(rng, 4, 4, teams=rng.random() < 0.2, arrows=0.4, most=2)
        boards += [board_of(naive)] * (naive.cells.count(".") < 9)
    for board in (board for board in boards if not board.is_over):
        found, sign = analyse(board, nodes=3_000_000, lines=3), 1 - 2 * board.turn
        assert len(found.lines) == min(3, len(board.legal_moves))
        winners = [
            solve(amazons.Game(board, line.moves[:1]).board()).winner for line in found.lines
        ]
        assert [line.score for line in found.lines] == [1 - 2 * winner for winner in winners]
        assert winners[0] == solve(board).winner
        assert sorted(found.lines, key=lambda line: -sign * line.score) == list(found.lines)
        lines += len(found.lines)
    assert lines > 60


def test_each_line_is_searched_and_they_are_in_the_order_of_their_scores():
    found = analyse(Board("8x8"), nodes=100_000, lines=4)
    assert all(len(line.moves) > 2 for line in found.lines)
    assert sorted(found.lines, key=lambda line: -line.score) == list(found.lines)
    assert found.nodes < 101_000
    assert len(analyse(Board("6x6"), nodes=1, lines=10**9).lines) == len(Board("6x6").legal_moves)


def test_analysing_improves_until_its_block_is_left_in_any_way():
    seen = []

    def follow():
        with amazons.analysing(Board(), lines=2) as search:
            seen.append(search)
            for analysis in search:
                seen.append(analysis.nodes)
                if len(set(seen)) > 3:
                    raise KeyError

    with pytest.raises(KeyError):
        follow()
    search, *nodes = seen
    assert nodes == sorted(nodes)
    assert len(list(search)) == 1
    with amazons.analysing(Board(), nodes=5000) as search:
        assert list(search)[-1] == analyse(Board(), nodes=5000)
