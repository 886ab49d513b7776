"""Long proofs: `solve(out=)`, its folder and its command."""

import json
import random
import re
import shutil

import amazons
import pytest
from amazons import Board, Color, solve
from amazons._analysis.proofs import folder, work
from amazons._analysis.proofs.tree import Attempt, Tree
from amazons._support import files
from amazons.cli import main
from helpers import run_python
from stored import DATA

SQUARE = "1qq1/q2q/Q2Q/1QQ1 w"
WIDE = "1q1q1/q3q/Q3Q/1Q1Q1 w"


@pytest.fixture(autouse=True)
def small_subproblems(monkeypatch):
    monkeypatch.setattr(work, "SUBPROBLEM_NODES", 200)
    monkeypatch.setattr(work, "_SOONER", 2)


def rows(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()[1:]]


def after(board, *moves):
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def winner(board):
    return solve(board, nodes=10**9).winner


@pytest.mark.parametrize("teams", [False, True])
@pytest.mark.parametrize("misere", [False, True])
def test_every_result_is_that_of_the_solver_in_one_piece(tmp_path, misere, teams):
    deepest = 0
    for seed in range(12):
        game = amazons.play("random", "random", WIDE, misere=misere, teams=teams, seed=seed)
        board, out = (
            game.board(min(3 + 2 * misere + seed % 2, len(game.moves))),
            tmp_path / str(seed),
        )
        found = solve(board, out=out, threads=1 + seed % 2)
        assert found.winner == winner(board)
        assert board.is_over or winner(after(board, found.move)) == found.winner
        for row in rows(out)[:200]:
            if "winner" in row:
                assert row["winner"] == str(winner(after(board, *row["moves"])))
            deepest = max(deepest, len(row["moves"]))
    assert deepest > 1


def test_the_tree_has_a_winning_move_for_each_reply(tmp_path):
    board = Board(SQUARE)
    assert str(solve(board, out=tmp_path).winner) == "black"
    first, *lines = (tmp_path / "tree.txt").read_text().splitlines()
    assert first == f"{board.fen()}: Black wins"
    replies = dict(re.findall(r"^  (\S+): Black wins by (\S+)$", "\n".join(lines), re.MULTILINE))
    assert all(str(winner(after(board, *pair))) == "black" for pair in replies.items())
    keys = amazons.Positions([after(board, move) for move in replies]).keys(symmetric=True)
    assert set(keys) == set(amazons.Positions(board).children()[0].keys(symmetric=True))
    assert "open" not in "".join(lines)


def test_a_proof_goes_on_from_any_byte_and_repeats_nothing(tmp_path):
    board, whole = Board(SQUARE), tmp_path / "whole"
    solve(board, out=whole)
    content = (whole / "results.jsonl").read_bytes()
    for size in random.Random(0).sample(range(content.index(b"\n") + 1, len(content)), 5):
        (out := tmp_path / str(size)).mkdir()
        (out / "results.jsonl").write_bytes(content[:size])
        assert str(solve(board, out=out, resume=True).winner) == "black"
        assert (out / "results.jsonl").read_bytes().startswith(content[:size].rpartition(b"\n")[0])
        lines = [tuple(row["moves"]) for row in rows(out)]
        assert len(lines) == len(set(lines))
    assert solve(board, out=whole, resume=True) == solve(board, out=whole, resume=True, nodes=1)
    assert (whole / "results.jsonl").read_bytes() == content


def test_a_kill_loses_only_the_subproblem_in_progress(tmp_path):
    run_python(f"""
import os, amazons
from amazons._analysis.proofs import work
work.SUBPROBLEM_NODES, play, calls = 200, work.Round.play, []
work.Round.play = lambda *a: os._exit(0) if calls.append(1) or len(calls) > 7 else play(*a)
amazons.solve(amazons.Board({SQUARE!r}), out={str(tmp_path)!r})
""")
    assert len(rows(tmp_path)) == 7
    assert str(solve(Board(SQUARE), out=tmp_path, resume=True).winner) == "black"


def test_the_limits_are_for_one_call_and_progress_counts_the_replies(tmp_path, monkeypatch):
    said, status = [], work._status
    monkeypatch.setattr(work, "_status", lambda tree: said.append(status(tree)) or "")
    calls = 0
    while solve(Board(SQUARE), out=tmp_path, resume=True, nodes=400).winner is None:
        calls += 1
        assert (tmp_path / "tree.txt").read_text().startswith(f"{Board(SQUARE).fen()}: open")
    assert calls > 2
    pattern = r"(\d+) of (\d+) moves refuted(; \d+ of \d+ replies to \S+ refuted)?"
    counts = [re.fullmatch(pattern, text) for text in said]
    refuted = [int(count[1]) for count in counts if count]
    assert refuted == sorted(refuted)
    assert len(set(refuted)) > 3
    assert solve(Board(), out=tmp_path / "open", seconds=0.05).winner is None


def test_cheap_refutations_come_before_a_costly_try_for_a_win():
    tree = Tree(Color.WHITE)
    costs = {"best": (900, 600), "dear": (500, 1e6), "cheap": (100, 1e6), "cheapest": (10, 1e6)}
    tree.add(Attempt((), 1, costs=costs))
    assert list(tree.subproblems()) == [("cheapest",), ("cheap",), ("best",)]
    assert [tree.is_a_reply(line) for line in [(), ("cheap",), ("best",)]] == [False, True, False]
    for move in "cheap", "cheapest":
        tree.add(Attempt((move,), 1, Color.BLACK, "reply"))
    assert work._status(tree) == "2 of 4 moves refuted"
    tree.add(Attempt(("best",), 1, costs={"one": (200, 1e6), "two": (400, 1e6)}))
    tree.add(Attempt(("best", "one"), 1, Color.WHITE, "answer"))
    assert work._status(tree) == "2 of 4 moves refuted; 1 of 2 replies to best refuted"


@pytest.mark.parametrize("saved", [bytes, bytes.rstrip, lambda text: text.replace(b"\n", b"\r\n")])
def test_a_proof_of_version_1_resumes_however_an_editor_saved_it(tmp_path, saved):
    out = shutil.copytree(DATA / "proof-1", tmp_path / "proof")
    before = rows(out)
    (out / folder.RESULTS).write_bytes(saved((out / folder.RESULTS).read_bytes()))
    assert solve(Board(SQUARE), out=out, resume=True, nodes=1).winner is None
    assert rows(out)[: len(before)] == before
    assert str(solve(Board(SQUARE), out=out, resume=True).winner) == "black"
    assert not any(row["moves"] == [] for row in rows(out)[len(before) :])


@pytest.mark.parametrize(
    ("board", "change", "options", "cause"),
    [
        (Board(WIDE), {}, {}, "the proof of another position"),
        (Board(SQUARE, misere=True), {}, {}, "another position"),
        (Board(SQUARE, teams=True), {}, {}, "another position"),
        (Board(SQUARE), {}, {"resume": False}, "is not empty"),
        (Board(SQUARE), {b'"version": 1': b'"version": 2'}, {}, "upgrade amazons"),
        (Board(SQUARE), {b'"kind"': b"\0"}, {}, "damaged at line 1"),
        (Board(SQUARE), {b'"white"': b'"black"'}, {}, r"damaged at line \d+"),
    ],
)
def test_a_wrong_folder_is_refused_and_left_as_it_was(tmp_path, board, change, options, cause):
    out = shutil.copytree(DATA / "proof-1", tmp_path / "proof")
    for old, new in change.items():
        (out / folder.RESULTS).write_bytes((out / folder.RESULTS).read_bytes().replace(old, new))
    before = {path: path.read_bytes() for path in out.iterdir()}
    with pytest.raises((ValueError, FileExistsError), match=cause):
        solve(board, out=out, **{"resume": True} | options)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_no_damage_gives_a_wrong_winner_or_another_kind_of_error(tmp_path):
    rng, content, refused = random.Random(0), (DATA / "proof-1" / folder.RESULTS).read_bytes(), 0
    for _ in range(300):
        at = rng.randrange(rng.choice([90, len(content)]))
        piece = rng.choice([b"", b"\n", b"[" * 5000, b"null", b"1e999", rng.randbytes(1)])
        (tmp_path / folder.RESULTS).write_bytes(content[:at] + piece + content[at + 1 :])
        try:
            assert solve(Board(SQUARE), out=tmp_path, resume=True, nodes=1).winner is None
        except (ValueError, FileExistsError) as error:
            refused += bool(re.search("damaged|another position|newer", str(error)))
            assert str(tmp_path) in str(error)  # noqa: PT017
    assert refused > 250


def test_a_second_job_and_a_folder_of_something_else_are_refused(tmp_path):
    with files.own_folder(tmp_path, None), pytest.raises(FileExistsError, match="another job"):
        solve(Board(SQUARE), out=tmp_path, resume=True)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError, match="holds no proof"):
        solve(Board(SQUARE), out=tmp_path, resume=True)
    with pytest.raises(ValueError, match="resume needs out"):
        solve(Board(SQUARE), resume=True)


def test_the_command_stops_at_its_limit_and_goes_on(tmp_path, capsys):
    words = ["analyse", "--setup", WIDE, "--solve", "--proof", str(tmp_path)]
    assert main([*words, "--nodes", "50"]) == 0
    assert "Go on with --resume" in capsys.readouterr().out
    assert main([*words, "--resume"]) == 0
    assert "White wins by" in capsys.readouterr().out
    for wrong in ["--proof", "p"], ["--solve", "--ray", "auto"], ["--solve", "--resume"]:
        assert main(["analyse", *wrong]) == 1
        assert "--proof" in capsys.readouterr().err
