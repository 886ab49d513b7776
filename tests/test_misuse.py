"""Calls the public API in random orders, with good arguments and bad ones mixed."""

import copy
import inspect
import io
import pickle
import random
import warnings

import amazons
import numpy as np
import pytest
from amazons import Board, Clock, Color, Env, Game, Move, VectorEnv, agents, arrays, selfplay, train

# What docs/games.md says that a call may raise.
DOCUMENTED = (ValueError, TypeError, IndexError, RuntimeError, OSError, MemoryError)
TINY = "Q2Q/4/q2q w"


def flat(obs):
    return np.zeros((len(obs), obs[0, 0].size)), np.zeros(len(obs))


def junk():
    return [
        *(None, True, -1, 0, 2**63, -(2**70), 2**200, -0.5, float("nan"), float("inf"), 1j),
        *("", "x", "\0", "\ud800", "z99-a1/a1", "99/99 w", "search:nodes=x", b"6x6", "Q w"),
        *([], [[]], [None], [1, [2]], ["a", 1], [-1, 2**70], (), {}, {1: 2}, {"setup": 3}, {3}),
        *(np.zeros(0), np.zeros((2, 0, 3)), np.ones((3, 3), bool), np.array(2.5), np.array("a")),
        *(np.full(3, 2**64 - 1, np.uint64), np.zeros((1, 7, 40, 40), np.uint8), np.int8(-3)),
        *(object(), int, len, lambda *_: None, Board("1 w"), Game("6x6"), Color.BLACK),
    ]


def good(rng, owner):
    """For each argument's name, some values that may suit it. All budgets are tiny."""
    board = Board(TINY, teams=rng.random() < 0.5)
    game = amazons.play("random", "random", board, seed=rng.randrange(99))
    players = ["random", "greedy", agents.Search(nodes=20), agents.Neural(flat, simulations=2)]
    obs = np.stack([board.observation()] * 3)
    groups = {
        "setup start": [TINY, board, "Q1q w"],
        "board": [board, game.board()],
        "misere teams territory record adjudicate copy packed augment resume whole_turns "
        "coordinates last_move regions symmetric": [False, True],
        "progress": [False],
        "first side color winner": ["white", Color.BLACK],
        "white black a b opponent": players,
        "agents": [players[:2], {"x": "random", "y": "random"}],
        "num_envs i n lines threads workers seed symmetry action opening_turns simulations "
        "batch_size games_per_shard buffer_size size channels blocks": [1, 2, 3],
        "nodes": [50],
        "depth limit": [1],
        "items": [[TINY, TINY], board, []],
        "evaluation": [None, "classic"],
        "seconds step_seconds increment shaping shaping_gamma gamma lam timeout": [0.001],
        "games": [2, game, [game, game]],
        "move text": [game.moves[0], str(game.moves[1]), "a3-b3/c3"],
        "moves": [game.moves, game.moves[:1]],
        "origin destination arrow targets": ["a3", "b2"],
        "actions": ["turn", "phase", [0, 1, 2], *legal_actions(owner)],
        "clock": [None, Clock(9)],
        "options": [{"setup": TINY}, {"reset_mask": np.array([True, False])}],
        "render_mode": ["ansi", "rgb_array"],
        "autoreset_mode": ["NextStep", "Disabled"],
        "on_illegal": ["lose"],
        "evaluate network": [flat],
        "obs": [obs],
        "mask policy heat": [obs[:, 6].reshape(3, -1), obs[0, 0]],
        "rewards discounts values": [np.ones((2, 3))],
        "last_value": [np.ones(3)],
        "shape": [(3, 4), (7, 3, 4)],
        "path source out": ["games.sgf", "games.jsonl", "shards", io.StringIO("d1-d7/g7")],
        "headers": [{"white": "<A>"}],
        "command": [["true"]],
    }
    return {name: values for names, values in groups.items() for name in names.split()}


def legal_actions(owner):
    try:
        return [owner.sample_actions()] if isinstance(owner, VectorEnv) else []
    except RuntimeError:
        return []


FUNCTIONS = [
    *(Board, Move, Move.parse, Clock, Game, Env, VectorEnv, amazons.play, amazons.match),
    *(amazons.tournament, amazons.analyse, amazons.solve, amazons.read, amazons.write),
    *(agents.Random, agents.Greedy, agents.Search, agents.Neural, agents.External),
    *(arrays.transform, arrays.from_games, arrays.unpack, selfplay.generate, selfplay.load),
    *(train.advantages, amazons.Positions),
]
# Their defaults would be slow.
ALWAYS_GIVEN = {"setup", "nodes", "games", "simulations", "progress"}


def arguments(rng, function, owner):
    suitable, chosen = good(rng, owner), {}
    for name, parameter in inspect.signature(function).parameters.items():
        needed = parameter.default is parameter.empty or name in ALWAYS_GIVEN
        if not name.startswith(("_", "kwargs")) and (needed or rng.random() < 0.2):
            chosen[name] = rng.choice(suitable.get(name) or junk())
    if chosen and rng.random() < 0.6:
        name = rng.choice(list(chosen))
        chosen[name] = rng.choice([v for v in junk() if name != "nodes" or v is not None])
    return chosen


def methods(owner):
    names = [n for n in dir(type(owner)) if not n.startswith("_")]
    found = (getattr(owner, n) for n in names if inspect.isroutine(getattr(type(owner), n)))
    return [m for m in found if (getattr(m, "__module__", None) or "").startswith("amazons")]


class StatePickler(pickle.Pickler):
    """Takes lambdas too, which `junk` puts into agents and environments."""

    def persistent_id(self, part):
        return id(part) if inspect.isfunction(part) else None


def state_of(owner):
    StatePickler(file := io.BytesIO()).dump(owner)
    return file.getvalue()


def attempt(function, given):
    """The call's result, or its documented error."""
    try:
        result = function(**given)
        return list(result) if inspect.isgenerator(result) else result
    except DOCUMENTED as error:
        return error
    except BaseException as error:
        if isinstance(error, AttributeError) and function.__name__ in (
            "call",
            "get_attr",
            "set_attr",
        ):
            return error
        pytest.fail(f"{function} raised {error!r} for {given}")


@pytest.mark.parametrize("seed", range(3))
def test_only_documented_errors_escape_and_they_change_nothing(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")
    rng, made, outcomes = random.Random(seed), [Board(TINY), VectorEnv(2, TINY), Env(TINY)], []
    for _ in range(2500):
        owner = rng.choice(made) if rng.random() < 0.6 else None
        function = rng.choice(methods(owner) or FUNCTIONS)
        given, before = arguments(rng, function, owner), state_of(owner)
        result = attempt(function, given)
        outcomes.append(not isinstance(result, DOCUMENTED))
        if isinstance(result, DOCUMENTED):
            assert str(result), (function, given)
            # An opponent fails after the learner's action has been played.
            if not str(result).startswith("the opponent "):
                assert state_of(owner) == before, (function, given, result)
        elif type(result).__module__.startswith("amazons") and methods(result):
            made += [result, copy.deepcopy(result)]
    assert 0.25 < np.mean(outcomes) < 0.75
