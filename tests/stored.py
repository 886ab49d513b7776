"""The values behind the samples in data/. Run this file to write those of a new format version.

A sample that exists is never written again: it stands for what users have stored. Write the
pickle with the oldest numpy and Gymnasium that are supported, since it holds their objects. The
JSON file beside it has the facts that the release which wrote the pickle found in it.
"""

import hashlib
import json
import pickle
from pathlib import Path
from unittest import mock

import amazons
import numpy as np
from amazons import Board, Clock, Color, Env, Move, VectorEnv, _core, agents, cli, train
from amazons._analysis.proofs import work
from amazons._games import journal
from amazons._models import checkpoints, onnx
from amazons._runs import folder
from amazons._support.pickles import PICKLE
from amazons.arrays import _positions_file

DATA = Path(__file__).parent / "data"
TINY = "Q3/4/4/3q w"
SAMPLE_VALUE = "{{5|3/4^*}|-1*2}"


def in_mid_turn(env, steps):
    _, info = env.reset(seed=1)
    for _ in range(steps):
        info = env.step(info["action_mask"].argmax(-1), **({"seconds": 1} if env._clock else {}))[4]
    return env


def values():
    """One of each thing that can be pickled."""
    board = Board("6x6", misere=True, teams=True)
    board.push("b1-b3/c4")
    ending = Board("Q1*1q/2*** w")
    return {
        "board": board,
        "move": Move.parse("d1-d7/g7"),
        "color": Color.BLACK,
        "resign": agents.RESIGN,
        "clock": Clock(300, 2),
        "game": amazons.play("random", "random", "6x6", seed=0),
        "random": agents.Random(seed=3),
        "greedy": agents.Greedy(seed=3),
        "search": agents.Search(nodes=100, seed=3),
        "territory": ending.territory(),
        "solution": amazons.solve(Board("Q*q w")),
        "analysis": amazons.analyse(Board("Q1*q w"), nodes=100),
        "tournament": amazons.tournament(["random"] * 3, games=2, setup=TINY, seed=0),
        "env": in_mid_turn(Env("6x6", dtype=np.float32, territory=True, shaping=1), 5),
        "envs": in_mid_turn(
            VectorEnv(3, TINY, opponent="random", side="random", clock=Clock(99), record=True), 19
        ),
    }


def batch_of_positions():
    return amazons.Positions(["1q2t1/6/2*3/1Q4/6/4T1 b", "1q2t1/6/6/6/6/1Q2T1 w2"], misere=True)


def states():
    found = amazons.States([TINY] * 3, misere=True)
    found[1:] = found[1:].step([0, 0])[0]
    found[2] = found[2].step([1])[0]
    return found


def study():
    deeper = amazons.Game(amazons.Game(TINY, ["a4-a3/a2"]).board(), ["d1-c1/b1"], winner="black")
    aside = amazons.Game(
        TINY, ["a4-a3/a2", "d1-d2/d3"], comments={0: "Or"}, variations={1: [deeper]}
    )
    return amazons.Game(TINY, ["a4-b4/c4"], comments={1: "Two\n[lines]"}, variations={0: [aside]})


MARKED = "(;GM[18]SZ[4]AB[aa]AW[dd]N[Start](;B[aabaca]BM[2]LB[aa:x][ba:y]C[Mine])(;B[aaabac]TE[1]))"


SCORED = "(;GM[18]SZ[4]AB[aa]AW[dd]VAMZ[0.2500];B[aabaca]VAMZ[-0.0012])"


def book():
    games = [amazons.Game(TINY, [move], winner="black") for move in ("a4-a3/a2", "a4-b4/c4")]
    return amazons.Book(games, turns=1, symmetric=False)


def ratings():
    """Of frozen players, below `greedy`."""
    endings = [amazons.play("random", "random", TINY, seed=seed).board(4) for seed in range(6)]
    return {
        "strength": amazons.strength("greedy:moves=3", 8, setup="6x6", seed=0),
        "accuracy": amazons.accuracy("random", amazons.Positions(endings), seed=0),
        "comparison": amazons.compare({"old": [DATA / "run-2"]}),
        "greedy": agents.Greedy(moves=3, seed=1),
        "search": agents.Search(nodes=9, solver=False, seed=1),
    }


def league(pool):
    return VectorEnv(3, TINY, opponent=pool, opening_turns=2, max_episode_steps=7, record=True)


def game_facts(game):
    start = repr(game.start)
    return [start, game.moves, game.winner, game.reason, dict(game.headers), game.times]


def digest(steps):
    seen = hashlib.sha256()
    for obs, reward, over, _, info in steps:
        keys = "action_mask", "player", "phase", "discount", "winner", "time_left"
        for array in (obs, reward, over, *(info[key] for key in keys if key in info)):
            seen.update(np.asarray(array).tobytes())
    return seen.hexdigest()[:16]


def facts(loaded):
    """What `values` hold, and how the frozen ones play on, as JSON's types. It uses them up."""
    board, analysis, territory, table, env, envs = (
        loaded[name] for name in ("board", "analysis", "territory", "tournament", "env", "envs")
    )
    found = {name: repr(loaded[name]) for name in ("move", "color", "resign", "clock", "solution")}
    found |= {
        "board": [board.fen(), board.misere, board.moves],
        "game": game_facts(loaded["game"]),
        "random": [loaded["random"].select(Board()) for _ in range(3)],
        "greedy": [loaded["greedy"].select(Board()) for _ in range(3)],
        "search": [getattr(loaded["search"], name) for name in ("nodes", "seconds", "threads")],
        "territory": [territory, territory.mobility, territory.queen_totals, territory.king_totals],
        "distances": [territory.queen_distance.tolist(), territory.king_distance.tolist()],
        "analysis": [analysis.board.fen(), analysis.best, analysis.score, analysis.nodes],
        "lines": [[line.moves, line.score] for line in analysis.lines],
        "tournament": [table, *map(game_facts, table.games)],
        "env": digest(env.step(env.action_masks().argmax()) for _ in range(10)),
        "envs": digest(envs.step(envs.sample_actions(), seconds=1) for _ in range(30)),
        "recorded": list(map(game_facts, envs.take_games())),
    }
    return json.loads(json.dumps(found, default=str))


def write_facts(path):
    found = facts(pickle.loads(path.read_bytes()))
    rows = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in found.items())
    path.with_suffix(".json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


def main():
    if not (path := DATA / f"values-{PICKLE.version}.pickle").exists():
        path.write_bytes(pickle.dumps(values(), protocol=4))
        write_facts(path)
    if not (path := DATA / f"checkpoint-{checkpoints.FORMAT.version}.safetensors").exists():
        network = train.Network((7, 4, 4), channels=4, blocks=2, architecture="graph")
        network.policy.reset_parameters()
        network.save(path)
        logits, value = network.evaluate(Board(TINY).observation()[None])
        np.savetxt(path.with_suffix(".txt"), [*logits[0], *value], "%.6f")
    if not (path := DATA / f"evaluation-{_core.EVALUATION_VERSION}.safetensors").exists():
        train.td(TINY, steps=500, hidden=(6, 3), progress=False).save(path)
        batch = amazons.Positions("6x6").children()[0][::40]
        np.savetxt(path.with_suffix(".txt"), batch.evaluate(path), "%.6f")
    if not (path := DATA / f"patterns-{_core.EVALUATION_VERSION}.safetensors").exists():
        train.td(TINY, steps=500, architecture="patterns", progress=False).save(path)
        batch = amazons.Positions("6x6").children()[0][::40]
        np.savetxt(path.with_suffix(".txt"), batch.evaluate(path), "%.6f")
    if not (path := DATA / f"positions-{_positions_file.FORMAT.version}.parquet").exists():
        columns = {"moves": np.arange(6).reshape(2, 3), "name": ["é", "b"], "value": np.ones(2)}
        batch_of_positions().save(path, **columns)
    if not (path := DATA / f"proof-{work.folder.FORMAT.version}").exists():
        with mock.patch.object(work, "SUBPROBLEM_NODES", 300):
            amazons.solve(Board("1qq1/q2q/Q2Q/1QQ1 w"), out=path, nodes=2000)
    if not (path := DATA / f"ratings-{PICKLE.version}.pickle").exists():
        path.write_bytes(pickle.dumps(ratings(), 4))
    if not (path := DATA / f"export-{onnx.FORMAT.version}.onnx").exists():
        train.export(DATA / "checkpoint-1.safetensors", path)
    if not (path := DATA / f"batches-{PICKLE.version}.pickle").exists():
        search = agents.Search(
            nodes=9, evaluation=train.Evaluation.load(DATA / "evaluation-1.safetensors")
        )
        path.write_bytes(pickle.dumps({"positions": batch_of_positions(), "search": search}, 4))
    if not (path := DATA / f"league-{PICKLE.version}.pickle").exists():
        envs = in_mid_turn(league(pool := agents.Pool(["random", "greedy"], [1, 2])), 11)
        path.write_bytes(pickle.dumps((pool, envs.get_state()), 4))
    for name in "study-1.sgf", "study-1.txt", "study-2.jsonl", "study-1.html":
        if not (DATA / name).exists():
            amazons.write(study(), DATA / name)
    if not (path := DATA / f"study-{PICKLE.version}.pickle").exists():
        path.write_bytes(pickle.dumps((study(), amazons.review(study(), nodes=10)), 4))
    for name in "marks-1.sgf", "marks-1.txt", "marks-3.jsonl":
        if not (DATA / name).exists():
            amazons.write(amazons.read(text=MARKED), DATA / name)
    if not (path := DATA / "scores-1.sgf").exists():
        amazons.write(amazons.read(text=SCORED), path)
    if not (path := DATA / f"marks-{PICKLE.version}.pickle").exists():
        path.write_bytes(pickle.dumps(amazons.read(text=MARKED), 4))
    if not (path := DATA / f"terms-{journal.TERMS.version}.sgf").exists():
        amazons.match("random", "greedy", games=3, setup=TINY, seed=7, out=path)
    if not (path := DATA / "analysed-1.sgf").exists():
        words = ["--evaluation", "classic", "--nodes", "9", "--out", str(path)]
        cli.main(["analyse", str(DATA / "study-1.sgf"), *words])
    if not (path := DATA / f"cgt-{PICKLE.version}.pickle").exists():
        value = amazons.cgt.Value(SAMPLE_VALUE)
        path.write_bytes(pickle.dumps((value, value.thermograph()), 4))
    if not (path := DATA / f"states-{PICKLE.version}.pickle").exists():
        path.write_bytes(pickle.dumps(states(), 4))
    if not (path := DATA / f"book-{PICKLE.version}.pickle").exists():
        path.write_bytes(pickle.dumps((book(), book()[TINY]), 4))
    if not (path := DATA / f"match-{journal.NOTES.version}.sgf").exists():
        with mock.patch.object(journal.Journal, "finish"):
            amazons.match(
                "random", "greedy", games=3, setup=TINY, opening_turns=0, seed=7, out=path
            )
    if not (path := DATA / f"run-{folder.FORMAT.version}-td").exists():
        train.td(TINY, out=path, steps=1, hidden=2)
    if not (path := DATA / f"run-{folder.FORMAT.version}").exists():
        train.alphazero(TINY, out=path, steps=1, simulations=4, channels=2, games=8)
    if not (path := DATA / f"run-{folder.FORMAT.version}-ppo").exists():
        train.ppo(TINY, out=path, steps=1, channels=2, boards=4)


if __name__ == "__main__":
    main()
