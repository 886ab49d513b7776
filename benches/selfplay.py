"""Simulations per second beside OpenSpiel's MCTSBot, and the time spent outside the network."""

import tempfile
import time
from typing import Any

import amazons
import numpy as np
import pyspiel
import torch
from amazons import _core, selfplay, train
from amazons._models.driving import answer_batch
from amazons.cli._benchmark.timing import rates, timed
from amazons.selfplay._job import Settings
from open_spiel.python.algorithms import mcts

SIMULATIONS = 32


class Flat(mcts.Evaluator):
    def evaluate(self, state: Any) -> list[float]:
        return [0.0, 0.0]

    def prior(self, state: Any) -> list[tuple[int, float]]:
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]


def openspiel() -> tuple[int, float]:
    game = pyspiel.load_game("amazons", {"board_size": 10})
    options = {"child_selection_fn": mcts.SearchNode.puct_value, "solve": False}
    bot = mcts.MCTSBot(game, 1.25, SIMULATIONS, Flat(), **options)
    state, began = game.new_initial_state(), time.perf_counter()
    while not state.is_terminal():
        state.apply_action(bot.step(state))
    return SIMULATIONS * len(state.history()), time.perf_counter() - began


def ours() -> tuple[int, float]:
    settings = Settings(SIMULATIONS, territory=False, batch_size=256)
    games, logits = _core.SelfPlay(amazons.Board()._history, settings), np.zeros((256, 100))
    games.add([(amazons.Board()._history, 0, game) for game in range(512)])
    count, began = 0, time.perf_counter()

    def flat(obs: Any) -> Any:
        nonlocal count
        count += len(obs)
        return logits[: len(obs)], logits[: len(obs), 0]

    while games.finished < 512:
        answer_batch(games, flat)
    return count, time.perf_counter() - began


def share_outside(setup: str, games: int) -> float:
    network, inside = train.Network(amazons.Board(setup).observation().shape), 0.0

    def evaluate(obs: Any) -> Any:
        nonlocal inside
        began = time.perf_counter()
        answer = network.evaluate(obs)
        inside += time.perf_counter() - began
        return answer

    with tempfile.TemporaryDirectory() as out:
        options: dict[str, Any] = {
            "setup": setup,
            "simulations": 16,
            "threads": 1,
            "progress": False,
        }
        _, seconds = timed(0, lambda: selfplay.generate(evaluate, games=games, out=out, **options))
    return 1 - inside / seconds


if __name__ == "__main__":
    torch.set_num_threads(1)
    speed = rates({"ours": ours, "OpenSpiel": openspiel}, seconds=2)
    print({name: round(rate) for name, rate in speed.items()}, speed["ours"] / speed["OpenSpiel"])
    for setup, games in [("6x6", 256), ("standard", 64)]:
        print(f"{setup}: {share_outside(setup, games):.1%} of the time is outside the network")
