import errno
import functools
import json
import random
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from amazons import Board, Game, read, selfplay, solve
from amazons._records.shards import Shard
from amazons.agents import Neural
from amazons.arrays import transform
from helpers import board_of
from reference import Naive, random_naive


def flat(obs):
    return np.zeros((len(obs), obs[0, 0].size)), np.zeros(len(obs))


def opinionated(obs):
    """Depends on each row alone, and on whole numbers, so the batch cannot change it."""
    cells = obs.reshape(len(obs), obs.shape[1], -1).astype(int)
    mixed = cells[:, 0] @ np.arange(cells.shape[2]) + 3 * cells[:, 2].sum(1)
    return (mixed[:, None] * np.arange(cells.shape[2])) % 5 / 2, (mixed % 7 - 3) / 4


generate = functools.partial(selfplay.generate, setup="6x6", simulations=8, seed=0, progress=False)


def rows_of(paths):
    return [row for path in paths for row in pq.read_table(path).to_pylist()]


@pytest.mark.parametrize("algorithm", ["gumbel", "puct"])
def test_the_seed_decides_the_games_whatever_the_threads_batch_or_shards(tmp_path, algorithm):
    def games(name, **options):
        paths = generate(
            opinionated, games=200, out=tmp_path / name, algorithm=algorithm, **options
        )
        return [str(row) for row in rows_of(paths)]

    first = games("a", threads=1)
    assert first == games("b", threads=3) == games("c", batch_size=7, games_per_shard=64)
    assert len({game.partition("moves")[2] for game in first + games("d", seed=1)}) == 400


@pytest.mark.parametrize("teams", [False, True])
@pytest.mark.parametrize("misere", [False, True])
def test_search_with_a_flat_evaluator_finds_the_winning_move(misere, teams):
    rng, agent, tried = random.Random(0), Neural(flat, simulations=3000), 0
    while tried < 15:
        naive = random_naive(rng, 4, 3, teams=teams, most=1)
        board = Board(naive.fen(), misere=misere)
        if naive.cells.count(".") > 5:
            continue
        winners = {m: solve(Game(board, [m]).board()).winner for m in board.legal_moves}
        if len(set(winners.values())) == 2:
            assert winners[agent.select(board)] == board.turn
            tried += 1


def test_forced_actions_and_proven_endings_cost_no_evaluation(tmp_path):
    def checking(obs):
        assert (obs[:, 6].sum((1, 2)) > 1).all()
        return flat(obs)

    rows = rows_of(generate(checking, games=30, out=tmp_path, setup="Q4/5/5/4q w"))
    boards = [Game(row["start"], row["moves"]).board() for row in rows]
    assert not all(board.is_over for board in boards)
    for row, board in zip(rows, boards, strict=True):
        assert row["policy"][0::3] == [[]] * len(row["moves"])
        assert str(solve(board, seconds=60).winner) == row["winner"]


def expected_samples(row):
    """What `load` should make of one game, rebuilt with the naive rules."""
    game = Game(Board(row["start"], misere=row["misere"]), row["moves"])
    naive, end = Naive.from_fen(row["start"], row["misere"]), game.board()
    owner = end.territory().queen_owner.ravel().astype(np.float32)
    owner[Naive.from_fen(end.fen()).side(0)], owner[Naive.from_fen(end.fen()).side(1)] = 1, -1
    targets = iter(zip(row["policy"], row["value"], strict=True))
    for text in row["moves"]:
        (move,) = (move for move in naive.moves() if naive.text(move) == text)
        for phase in range(3):
            chances, searched = next(targets)
            if chances:
                policy, sign = np.zeros(len(owner), np.float32), (-1) ** naive.turn
                policy[naive.options(move[:phase])] = chances
                obs = naive.planes(move[:phase])
                result = sign if row["winner"] == "white" else -sign
                yield obs, policy, (sign * owner).reshape(obs.shape[1:]) + 0, result, searched
        naive = naive.after(move)


@pytest.mark.parametrize(
    ("start", "symmetries"),
    [(Board("Q3/4/4/1q2 w"), 8), (Board("Q3Q/5/q2q1 b", teams=True, misere=True), 4)],
)
def test_targets_line_up_with_the_positions_under_every_symmetry(tmp_path, start, symmetries):
    paths = generate(opinionated, games=20, games_per_shard=8, out=tmp_path, setup=start)
    expected, count = {}, 0
    for obs, policy, owner, *values in (s for r in rows_of(paths) for s in expected_samples(r)):
        count += 1
        for symmetry in range(symmetries):
            moved, owned = transform(obs, symmetry, policy=policy), transform(owner[None], symmetry)
            parts = moved.obs, moved.policy, owned.obs, np.float32(values)
            expected[b"".join(part.tobytes() for part in parts)] = symmetry

    def symmetries_met(**options):
        for batch in selfplay.load(tmp_path, batch_size=50, seed=0, buffer_size=60, **options):
            assert (batch.mask == batch.obs[:, 6].reshape(batch.mask.shape)).all()
            values = np.stack([batch.value, batch.search_value], 1)
            for parts in zip(batch.obs, batch.policy, batch.ownership, values, strict=True):
                yield expected[b"".join(part.tobytes() for part in parts)]

    met = list(symmetries_met())
    assert (len(met), set(met)) == (count, set(range(symmetries)))
    assert met == list(symmetries_met())
    assert set(symmetries_met(augment=False)) == {0}


def test_any_size_and_variant_can_be_played(tmp_path):
    rng = random.Random(0)
    for index, (width, height) in enumerate([(16, 8), (1, 16), (11, 11), (2, 3)]):
        while (start := board_of(random_naive(rng, width, height, teams=index % 2 == 0))).is_over:
            pass
        paths = generate(flat, games=3, out=tmp_path / str(index), setup=start, territory=True)
        for batch in selfplay.load(paths, territory=True):
            assert batch.obs.shape[1:] == start.observation(territory=True).shape
        assert len(rows_of(paths)) == 3


@pytest.mark.parametrize(
    ("answer", "error", "reason"),
    [
        (lambda logits, value: 1 / 0, RuntimeError, "the evaluator raised ZeroDivisionError"),
        (lambda logits, value: (logits, value * np.nan), ValueError, "NaN"),
        (lambda logits, value: (logits * np.nan, value), ValueError, "NaN"),
        (lambda logits, value: (logits[:, :9], value), ValueError, "logits must be"),
        (lambda logits, value: (logits, logits), ValueError, "value must be"),
        (lambda logits, value: None, TypeError, "must return arrays"),
    ],
)
def test_a_failing_evaluator_keeps_finished_shards_and_the_run_resumes(
    tmp_path, answer, error, reason
):
    def failing(obs):
        return answer(*flat(obs)) if any(tmp_path.glob("run/*.parquet")) else flat(obs)

    options = {"games": 6, "games_per_shard": 2}
    with pytest.raises(error, match=reason):
        generate(failing, out=tmp_path / "run", **options)
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["shard-000000.parquet"]
    resumed = generate(flat, out=tmp_path / "run", resume=True, **options)
    assert str(rows_of(resumed)) == str(rows_of(generate(flat, out=tmp_path / "whole", **options)))


def test_another_run_is_never_overwritten(tmp_path):
    (path,) = generate(flat, games=2, out=tmp_path)
    content = path.read_bytes()
    with pytest.raises(FileExistsError, match="not empty"):
        generate(flat, games=2, out=tmp_path)
    with pytest.raises(FileExistsError, match="another run, with a different value of seed"):
        generate(flat, games=2, out=tmp_path, seed=1, resume=True)
    assert path.read_bytes() == content


def test_a_full_disk_leaves_no_half_shard(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space left"):
        generate(flat, games=2, out=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_or_newer_shard_is_named(tmp_path):
    (path,) = generate(opinionated, games=20, out=tmp_path)
    content, table = path.read_bytes(), pq.read_table(path)
    middle = len(content) // 2
    for damaged in (content[:middle], content[:middle] + bytes(8) + content[middle + 8 :]):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=f"cannot read the shard .*{path.name}"):
            list(selfplay.load(path))
    pq.write_table(table.replace_schema_metadata({"amazons": json.dumps({"version": 2})}), path)
    with pytest.raises(ValueError, match="upgrade amazons"):
        list(selfplay.load(path))
    pq.write_table(table.set_column(3, "moves", table["moves"][::-1]), path)
    with pytest.raises(ValueError, match="cannot use a game"):
        list(selfplay.load(path))


def test_a_shard_of_version_1_still_opens():
    path = Path(__file__).parent / "data" / "shard-1.parquet"
    (batch,) = selfplay.load(path, batch_size=1000, augment=False)
    expected = [sample[0] for row in rows_of([path]) for sample in expected_samples(row)]
    assert sorted(obs.tobytes() for obs in batch.obs) == sorted(obs.tobytes() for obs in expected)


@pytest.mark.parametrize(("given", "used"), [(None, 3), (2, 2)])
@pytest.mark.parametrize("as_text", [False, True])
def test_an_agents_simulations_are_the_default(given, used, as_text, tmp_path):
    agent = "trained-6x6-v1:simulations=3" if as_text else Neural(flat, simulations=3)
    [path] = generate(agent, games=1, simulations=given, out=tmp_path)
    assert Shard.read(path).settings["simulations"] == used


def test_shards_and_games_are_not_taken_for_each_other(tmp_path):
    [path] = generate(flat, games=1, out=tmp_path)
    with pytest.raises(ValueError, match="is a Parquet file"):
        read(path)
    with pytest.raises(TypeError, match="paths of shards"):
        selfplay.Replay(10).add([Game()])
