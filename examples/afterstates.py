"""Learn an evaluation from afterstates: rate the positions that moves lead to, and play the best.

Run it with `python examples/afterstates.py`. Play the result with
`amazons play --black afterstates.safetensors`.
"""

import argparse
import time

import amazons
import numpy as np
import torch
from amazons.train import Evaluation

BOARDS = 128
CANDIDATES = 96  # The random moves that each board looks at in a turn.
TURNS = 12  # Played on every board between two rounds of learning.
LAMBDA = 0.7
EXPLORATION = 0.05
LEARNING_RATE = 0.01
BATCH, UPDATES = 512, 12


def best_moves(
    now: amazons.Positions, model: Evaluation, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each board's best move among some, and its value for the side that makes it."""
    after, parent, moves = now.children(limit=CANDIDATES, seed=seed)
    values = -after.evaluate(model)  # Natively, with the weights as they are now.
    order = np.lexsort((-values, parent))
    best = order[np.searchsorted(parent, np.arange(len(now)))]
    return moves[best], values[best]


def play(
    envs: amazons.VectorEnv, model: Evaluation, rng: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """Play some turns. Returns the features of each position, and its TD(λ) target."""
    features, turns = [], []
    for _ in range(TURNS):
        now = envs.positions
        moves, values = best_moves(now, model, seed := int(rng.integers(2**63)))
        exploring = rng.random(BOARDS) < EXPLORATION
        moves[exploring] = now[exploring].children(limit=1, seed=seed)[2]
        for actions in moves.T:  # The amazon, its destination and the arrow.
            _, reward, _, _, info = envs.step(actions)
        features.append(now.features())
        turns.append((values, exploring, reward, info["discount"]))

    targets: list[np.ndarray] = []
    later = None
    for values, exploring, reward, discount in reversed(turns):
        outcome = values if later is None else reward + discount * later
        # What follows a random move says nothing about the position before it.
        later = np.where(exploring, values, values + LAMBDA * (outcome - values))
        targets.insert(0, later)
    return torch.from_numpy(np.concatenate(features)), torch.from_numpy(np.concatenate(targets))


def learn(minutes: float, seed: int) -> Evaluation:
    torch.set_num_threads(1)  # The other cores are for the games.
    torch.manual_seed(seed)
    model, rng = Evaluation(seed=seed), np.random.default_rng(seed)
    optimiser = torch.optim.Adam(model.parameters())
    envs = amazons.VectorEnv(BOARDS, adjudicate=True)
    envs.reset(seed=seed)
    recent: list[tuple[torch.Tensor, torch.Tensor]] = []
    began = time.monotonic()
    while (done := (time.monotonic() - began) / (60 * minutes)) < 1:
        recent = [*recent[-30:], play(envs, model, rng)]
        features, targets = map(torch.cat, zip(*recent, strict=True))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
        for rows in torch.randint(len(targets), (UPDATES, BATCH)):
            loss = (model(features[rows]) - targets[rows]).square().mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        print(f"\r{done:4.0%}  loss {loss.item():.4f}", end="", flush=True)
    print()
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--games", type=int, default=200, help="against greedy, at the end")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    learn(args.minutes, args.seed).save("afterstates.safetensors")
    agent = amazons.agents.Search(nodes=4000, evaluation="afterstates.safetensors")
    print(amazons.match(agent, "greedy", games=args.games, seed=args.seed))
