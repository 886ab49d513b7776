"""A batched PUCT search in numpy, with its trees kept in `States`.

Run it with `python examples/numpy_mcts.py`.
"""

import argparse

import amazons
import numpy as np
from amazons import Board, Move, States

EXPLORATION = 1.0


def evaluate(states: States) -> tuple[np.ndarray, np.ndarray]:
    """Uniform priors, and the lead in territory of the side to act. A network would go here."""
    queen = states.distances()[:, :, 0].astype(np.uint8)  # An unreachable square's -1 becomes 255.
    lead = np.sign(queen[:, 1].astype(int) - queen[:, 0]).sum((1, 2))
    mask = states.masks()
    return mask / mask.sum(1, keepdims=True).clip(1), np.tanh(lead / 8) * (1 - 2 * states.player)


def search(roots: States, simulations: int) -> np.ndarray:
    """The visits of each root's actions. Simulation s adds node s * count + i to tree i."""
    count = len(roots)
    tree, trees = roots[np.tile(np.arange(count), simulations + 1)], np.arange(count)
    priors, visits, totals = np.zeros((3, len(tree), roots.masks().shape[1]))
    rewards, discounts, children = *np.zeros((2, len(tree))), np.zeros(priors.shape, int)
    priors[:count] = evaluate(roots)[0]
    for simulation in range(1, simulations + 1):
        # Descend in all the trees at once, each as far as an action that has no node yet.
        path, rows = [], trees
        node, action = trees.copy(), np.zeros(count, int)
        while len(rows):
            at = node[rows]
            mean = totals[at].sum(1, keepdims=True) / visits[at].sum(1, keepdims=True).clip(1)
            q = np.where(visits[at] > 0, totals[at] / visits[at].clip(1), mean)
            bonus = priors[at] * np.sqrt(1 + visits[at].sum(1, keepdims=True)) / (1 + visits[at])
            action[rows] = np.where(priors[at] > 0, q + EXPLORATION * bonus, -np.inf).argmax(1)
            path.append((rows, at, action[rows]))
            child = children[at, action[rows]]
            node[rows[child > 0]], rows = child[child > 0], rows[child > 0]

        new = simulation * count + trees
        children[node, action] = new
        tree[new], rewards[new], discounts[new] = tree[node].step(action)
        priors[new], value = evaluate(tree[new])
        # The discount is -1 where the side to act changes, and 0 at the end of a game.
        for rows, at, taken in reversed(path):
            child = children[at, taken]
            value[rows] = rewards[child] + discounts[child] * value[rows]
            visits[at, taken] += 1
            totals[at, taken] += value[rows]
    return visits[:count]


class Mcts:
    """An agent. `match` hands it the boards of many games at once."""

    def __init__(self, simulations: int) -> None:
        self.simulations = simulations

    def select_many(self, boards: list[Board]) -> np.ndarray:
        states, actions = States(boards), []
        for _ in "amazon", "destination", "arrow":
            actions.append(search(states, self.simulations).argmax(1))
            states = states.step(actions[-1])[0]
        return np.stack(actions, 1)

    def select(self, board: Board, clock: object = None) -> Move:
        return board.decode(self.select_many([board])[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=200)
    agent = Mcts(parser.parse_args().simulations)
    print(amazons.match(agent, "greedy:moves=16", setup="6x6", seed=0))
