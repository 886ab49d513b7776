"""Tests on a real cluster, which `test_ray.py` runs in a network namespace. Order matters: the
first ones need no cluster to exist, and the last one kills a node."""

import ast
import csv
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import ray
import ray_cluster
from amazons import selfplay, train
from amazons._analysis.proofs import work
from amazons.cli import main
from amazons.integrations import ray as on_ray
from amazons.selfplay._job import Plan
from ray_cluster import ADDRESS

if not ray_cluster.is_isolated():
    pytest.exit("run these through test_ray.py", returncode=1)

# The workers cannot import this module.
ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])

JOB = {"games": 22, "games_per_shard": 2, "setup": "6x6", "simulations": 4, "seed": 7}
JOB["progress"] = False


def evaluate(obs):
    return obs[:, 3].reshape(len(obs), -1) * 0.5, obs[:, 0, 0].mean(1) - obs[:, 1, -1].mean(1)


def beginning_with(action):
    """`evaluate`, but each task calls `action` first."""
    tasks = set()

    def hooked(obs):
        if (task := ray.get_runtime_context().get_task_id()) not in tasks:
            tasks.add(task)
            action()
        return evaluate(obs)

    return hooked


def ticket(folder):
    """A number that no other task gets, counted from 0."""
    for number in range(1000):
        try:
            Path(folder, f"ticket-{number}").touch(exist_ok=False)
            return number
        except FileExistsError:
            pass


def tickets(folder):
    return len(list(folder.glob("ticket-*")))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    selfplay.generate(evaluate, out=out, **JOB)
    return files(out)


@pytest.fixture(scope="module")
def cluster():
    ray_cluster.start(nodes=2)


@pytest.fixture
def connection(cluster):
    """The user's own. Tests share it, since each new one starts new workers."""
    if not ray.is_initialized():
        ray.init(ADDRESS)


@pytest.mark.parametrize(
    ("address", "error", "message"),
    [
        (ADDRESS, ConnectionError, f"no Ray cluster answers at {ADDRESS}"),
        ("ray://127.0.0.1", ConnectionError, "no Ray cluster answers"),
        ("auto", ConnectionError, "found no running Ray cluster"),
        ("local", ValueError, "does not name a running Ray cluster"),
        ("", ValueError, "does not name"),
        ("127.0.0.1", ValueError, "host:port"),
        ("127.0.0.1:port", ValueError, "host:port"),
        ("127.0.0.1:99999", ValueError, "host:port"),
        ("http://127.0.0.1:8265", ValueError, "host:port"),
        (None, TypeError, "address"),
    ],
)
def test_a_bad_address_fails_at_once_and_starts_nothing(address, error, message, tmp_path):
    began = time.monotonic()
    with pytest.raises(error, match=message):
        on_ray.generate(evaluate, address=address, out=tmp_path / "out", **JOB)
    assert time.monotonic() - began < 5
    assert not ray.is_initialized()
    assert not (tmp_path / "out").exists()


def test_the_environment_cannot_make_it_start_a_cluster(monkeypatch, tmp_path):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    with pytest.raises(ValueError, match="does not name a running Ray cluster"):
        on_ray.generate(evaluate, out=tmp_path, **JOB)


def test_the_environment_may_name_a_ray_client_address(monkeypatch, tmp_path):
    monkeypatch.setenv("RAY_ADDRESS", "ray://127.0.0.1:10001")
    with pytest.raises(ConnectionError, match="no Ray cluster answers at ray://"):
        on_ray.generate(evaluate, out=tmp_path, **JOB)


def test_a_cluster_that_has_died_is_not_waited_for(monkeypatch, tmp_path):
    (tmp_path / "ray").mkdir()
    (tmp_path / "ray" / "ray_current_cluster").write_text(ADDRESS)
    monkeypatch.setenv("RAY_TMPDIR", str(tmp_path))
    with pytest.raises(ConnectionError, match=f"no Ray cluster answers at {ADDRESS}"):
        on_ray.generate(evaluate, out=tmp_path / "out", **JOB)


def test_the_command_trains_on_games_that_only_the_cluster_plays(cluster, monkeypatch, tmp_path):
    monkeypatch.delattr(Plan, "play")
    command = ["train", "--algorithm", "alphazero", "--ray", ADDRESS, "--out", str(tmp_path)]
    assert main([*command, "--setup", "2q/3/Q2 w", "--simulations", "2", "--steps", "1"]) == 0
    *_, row = csv.DictReader((tmp_path / "curve.csv").read_text().splitlines())
    assert int(row["games"]) > 0
    assert len(list(tmp_path.rglob("*.parquet"))) >= 2
    assert not ray.is_initialized()


def test_a_client_without_the_token_is_refused(cluster, tmp_path):
    env = os.environ | {"HOME": str(tmp_path), "RAY_AUTH_MODE": "disabled"}
    command = [sys.executable, "-c", f"import ray; ray.init({ADDRESS!r})"]
    tried = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert tried.returncode != 0
    assert "AuthenticationError" in tried.stderr


def test_both_nodes_play_and_the_shards_are_those_of_a_local_run(connection, local, tmp_path):
    def meet():
        (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
        wait_until(lambda: len(list(tmp_path.glob("node-*"))) == 2)

    paths = on_ray.generate(beginning_with(meet), out=tmp_path / "out", **JOB)
    assert [path.name for path in paths] == sorted(local)
    assert files(tmp_path / "out") == local
    assert ray.is_initialized()


def test_tasks_share_the_gpu_and_a_worker_keeps_its_network(connection, local, tmp_path):
    calls = []

    def note():
        calls.append(ray.get_gpu_ids())
        (tmp_path / f"seen-{os.getpid()}").write_text(repr(calls))

    on_ray.generate(beginning_with(note), gpus=0.5, out=tmp_path / "out", **JOB)
    assert files(tmp_path / "out") == local
    # Only the head has a GPU.
    seen = [ast.literal_eval(path.read_text()) for path in tmp_path.glob("seen-*")]
    assert [len(ids) for calls in seen for ids in calls] == [1] * 11
    assert len(seen) <= 2


def test_the_examples_in_the_manual_run(connection, monkeypatch, tmp_path):
    page = Path(__file__).parent.parent / "docs" / "ray.md"
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"^```py\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        exec(re.sub(r"(?m)^GAMES = [\d_]+", "GAMES = 2", example), {"__name__": "example"})
    assert list(tmp_path.rglob("*.parquet"))


def test_td_plays_its_games_on_the_cluster_and_repeats(connection, monkeypatch):
    monkeypatch.delattr("amazons.train._actors.played")
    options = {"setup": "Q3/4/4/3q w", "steps": 1000, "progress": False}
    here, there = (train.td(**options, games=20, ray=ADDRESS) for _ in range(2))
    assert here.evaluation_file() == there.evaluation_file()


def test_workers_do_not_run_far_ahead_of_a_slow_caller(connection, tmp_path):
    def slowly(*arguments):
        for taken, result in enumerate(runner(*arguments)):
            time.sleep(0.1 if taken else 1)
            assert tickets(tmp_path) <= taken + 4
            yield result

    counted = beginning_with(lambda: ticket(tmp_path))
    with on_ray.cluster(ADDRESS) as (runner, _):
        selfplay.generate(counted, out=tmp_path / "out", _runner=slowly, **JOB)
    assert tickets(tmp_path) == 11


def test_an_evaluator_that_cannot_travel_is_named(connection, tmp_path):
    with pytest.raises(TypeError, match="the evaluator cannot be pickled"):
        on_ray.generate(beginning_with(threading.Lock().locked), out=tmp_path, **JOB)


def test_a_bad_answer_gives_the_error_of_a_local_run(connection, tmp_path):
    with pytest.raises(ValueError, match=r"^the evaluator returned NaN"):
        on_ray.generate(
            lambda obs: (evaluate(obs)[0], np.full(len(obs), np.nan)),
            out=tmp_path,
            **{**JOB, "games": 1},
        )


def test_a_worker_with_another_release_is_refused(connection, monkeypatch, tmp_path):
    monkeypatch.setattr(on_ray, "__version__", "0.0.0")
    with pytest.raises(RuntimeError, match=r"the caller has 0\.0\.0"):
        on_ray.generate(evaluate, out=tmp_path, **{**JOB, "games": 1})


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_error_or_ctrl_c_ends_the_tasks_and_keeps_the_shards(connection, local, error, tmp_path):
    out, caller, numbers = tmp_path / "out", os.getpid(), {}

    def troubled(obs):
        if (task := ray.get_runtime_context().get_task_id()) in numbers:
            # Every task after the first two would outlast the wait below.
            time.sleep(0.5 * (numbers[task] >= 2))
            return evaluate(obs)
        numbers[task] = ticket(tmp_path)
        if numbers[task] == 3:
            wait_until(lambda: len(list(out.glob("*.parquet"))) == 2)
            if error is RuntimeError:
                raise KeyError("oops")
            os.kill(caller, signal.SIGINT)
        return evaluate(obs)

    with pytest.raises(error, match="raised KeyError" if error is RuntimeError else None):
        on_ray.generate(troubled, out=out, **JOB)
    time.sleep(0.5)  # Ray's count of free CPUs lags.
    wait_until(lambda: ray.available_resources().get("CPU") == 2, seconds=10)
    assert len(files(out)) == 2
    on_ray.generate(evaluate, out=out, resume=True, **JOB)
    assert files(out) == local


def test_a_killed_workers_shard_is_played_again_and_counted_once(connection, local, tmp_path):
    def die_once():
        if ticket(tmp_path) == 2:
            os.kill(os.getpid(), signal.SIGKILL)

    arrived = []

    def noting(*arguments):
        for shard, content in runner(*arguments):
            arrived.append(shard)
            yield shard, content

    with on_ray.cluster(ADDRESS) as (runner, _):
        selfplay.generate(beginning_with(die_once), out=tmp_path / "out", _runner=noting, **JOB)
    assert (sorted(arrived), tickets(tmp_path)) == (list(range(11)), 12)
    assert files(tmp_path / "out") == local


def test_a_proof_is_shared_out_and_outlives_a_worker(connection, tmp_path, monkeypatch, capsys):
    class Dying(work.Round):
        def play(self, *arguments):
            if ticket(tmp_path) == 5:
                os.kill(os.getpid(), signal.SIGKILL)
            return super().play(*arguments)

    monkeypatch.setattr("amazons._analysis.proofs.work.SUBPROBLEM_NODES", 3000)
    monkeypatch.setattr(work, "Round", Dying)
    words = ["--setup", "1qq1/q2q/Q2Q/1QQ1 w", "--solve", "--proof", str(tmp_path / "proof")]
    assert main(["analyse", *words, "--ray", ADDRESS]) == 0
    assert "Black wins" in capsys.readouterr().out
    assert tickets(tmp_path) > 6


def test_a_dead_nodes_shard_is_played_again(connection, local, tmp_path):
    def kill_the_second_node():
        if "SECOND_NODE" in os.environ:
            (tmp_path / "killed").touch()
            # A worker's parent is its node's raylet.
            os.kill(os.getppid(), signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
        wait_until((tmp_path / "killed").exists)

    on_ray.generate(beginning_with(kill_the_second_node), out=tmp_path / "out", **JOB)
    assert files(tmp_path / "out") == local
    wait_until(lambda: sum(node["Alive"] for node in ray.nodes()) == 1)
