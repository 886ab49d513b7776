"""What is timed. Each workload replays recorded legal actions, so sampling is left out."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

import amazons
from amazons import Board, Env, VectorEnv, _core, analyse, play

from .timing import Workload, timed

# About three games on each board, so that resets and final observations are counted.
_STEPS = 600
_HORIZON = 16
_ONE_THREAD = 1, lambda: None


def _recorded_games(count: int = 40) -> list[list[int]]:
    """The actions of some random games on the standard board."""
    envs, env = VectorEnv(count, record=True), Env()
    envs.reset(seed=0)
    for _ in range(3 * 92):
        envs.step(envs.sample_actions())
    games = []
    for game in envs.take_games()[:count]:
        env.reset()
        games.append([_play(env, a) for move in game.moves for a in env.encode(move)])
    return games


def _play(env: Env, action: int) -> int:
    env.step(action)
    return action


def _recorded(envs: VectorEnv, steps: int) -> list[Any]:
    envs.reset(seed=0)
    actions = []
    for _ in range(steps):
        actions.append(envs.sample_actions())
        envs.step(actions[-1])
    return actions


def vector(
    boards: int, steps: int = _STEPS, *, threads: int = 1, copy: bool = False, **options: Any
) -> Workload:
    return _stepping(VectorEnv(boards, threads=threads, copy=copy, **options), steps)


def made(boards: int) -> Workload:
    """With the defaults of Gymnasium's registry, but for the copies."""
    envs: Any = gymnasium.make_vec("Amazons-v0", boards, threads=1, copy=False)
    return _stepping(envs, _STEPS)


def rollout(boards: int, direct: bool) -> Workload:
    """Each step ends up in the next row of a learner's buffer: through ``out=``, or by a copy."""
    envs = VectorEnv(boards, threads=1, copy=False)
    obs, info = envs.reset(seed=0)
    rows = [(obs.copy(), info["action_mask"].copy()) for _ in range(_HORIZON)]

    def copying(batch: Any, out: tuple[Any, Any]) -> None:
        out[0][:], _, _, _, info = envs.step(batch)
        out[1][:] = info["action_mask"]

    actions, step = _recorded(envs, _STEPS), envs.step if direct else copying

    def replay() -> None:
        for batch, row in zip(actions, itertools.cycle(rows)):
            step(batch, row)

    return _from_reset(envs, _STEPS, replay)


def _stepping(envs: VectorEnv, steps: int) -> Workload:
    actions = _recorded(envs, steps)

    def replay() -> None:
        for batch in actions:
            # A caller still holds one step's arrays during the next.
            _held = envs.step(batch)

    return _from_reset(envs, steps, replay)


def _from_reset(envs: VectorEnv, steps: int, replay: Callable[[], None]) -> Workload:
    def workload() -> tuple[int, float]:
        envs.reset(seed=0)
        return timed(envs.num_envs * steps, replay)

    return workload


def fill(boards: int) -> Workload:
    """No game at all: only writing a constant to outputs of the same size."""
    obs, info = VectorEnv(boards).reset(seed=0)
    mask = info["action_mask"]

    def replay() -> None:
        for _ in range(_STEPS):
            obs.fill(1)
            mask.fill(1)

    return lambda: timed(boards * _STEPS, replay)


def single() -> Workload:
    env, games = Env(), _recorded_games()

    def replay() -> None:
        for game in games:
            env.reset()
            for action in game:
                env.step(action)

    return lambda: timed(sum(map(len, games)), replay)


def openspiel_fastest() -> Workload:
    import pyspiel
    from open_spiel.python.observation import make_observation

    rules = pyspiel.load_game("amazons", {"board_size": 10})
    observation, games = make_observation(rules), _recorded_games()

    def replay() -> None:
        for game in games:
            state = rules.new_initial_state()
            for action in game:
                observation.set_from(state, 0)
                state.legal_actions_mask()
                state.apply_action(action)

    return lambda: timed(sum(map(len, games)), replay)


def openspiel_usual() -> Workload:
    from open_spiel.python import rl_environment

    env, games = rl_environment.Environment("amazons", board_size=10), _recorded_games()

    def replay() -> None:
        for game in games:
            env.reset()
            for action in game:
                env.step([action])

    return lambda: timed(sum(map(len, games)), replay)


def openspiel_children() -> Workload:
    import pyspiel
    from open_spiel.python.observation import make_observation

    rules, pairs = pyspiel.load_game("amazons", {"board_size": 10}), []
    for game in _recorded_games():
        state = rules.new_initial_state()
        for action in game[:-1]:
            pairs.append((state, action))
            state = state.child(action)
    observation = make_observation(rules)

    def expand() -> None:
        for state, action in pairs:
            child = state.child(action)
            observation.set_from(child, 0)
            child.legal_actions_mask()

    return lambda: timed(len(pairs), expand)


def tree(size: int) -> Workload:
    """Gather from random places in a tree, step, observe and mask."""
    envs, parts, chosen = VectorEnv(size // 200), [], []
    envs.reset(seed=0)
    for _ in range(200):
        parts.append(envs.states)
        chosen.append(envs.sample_actions())
        envs.step(chosen[-1])
    states, actions = amazons.States(parts), np.concatenate(chosen)
    draws = [(at, actions[at]) for at in np.random.default_rng(0).integers(size, size=(2000, 1024))]

    def expand() -> None:
        for rows, own in draws:
            after = states[rows].step(own)[0]
            _held = after.observations(), after.masks()

    return lambda: timed(1024 * len(draws), expand)


def perft() -> Workload:
    board = Board()
    count = board.perft(2)
    return lambda: timed(count, lambda: board.perft(2))


def output_bytes(**options: Any) -> int:
    obs, info = Env(**options).reset()
    return int(obs.nbytes + np.asarray(info["action_mask"]).nbytes)


def _middle_games() -> list[Board]:
    """`Greedy` is frozen, so every release is timed on the same positions."""
    games = [play("greedy", "greedy", seed=seed) for seed in range(4)]
    return [game.board(turn) for game in games for turn in (15, 25, 35)]


def evaluations() -> Workload:
    """Every move of a position is played and evaluated, as `Greedy` does."""
    boards = _middle_games()
    count = sum(len(board.legal_moves) for board in boards)
    rate = _core.Evaluator.classic().evaluate_moves
    return lambda: timed(count, lambda: [rate(board._history) for board in boards])


def search() -> Workload:
    boards = _middle_games()

    def workload() -> tuple[int, float]:
        began = time.perf_counter()
        nodes = sum(analyse(board, nodes=30_000).nodes for board in boards)
        return nodes, time.perf_counter() - began

    return workload


def children() -> Workload:
    batch = amazons.Positions(_middle_games() * 20)._batch
    count = len(batch.children(None, 0, _ONE_THREAD)[0])
    return lambda: timed(count, lambda: batch.children(None, 0, _ONE_THREAD))


def evaluate() -> Workload:
    """With the same evaluation and positions as `evaluations`."""
    batch, classic = (
        amazons.Positions(_middle_games()).children()[0]._batch,
        _core.Evaluator.classic(),
    )
    return lambda: timed(len(batch), lambda: batch.evaluate(classic, _ONE_THREAD))


def searches(threads: int) -> Workload:
    positions = amazons.Positions(_middle_games() * 20)
    return lambda: timed(len(positions), lambda: positions.analyse(nodes=1000, threads=threads))
