"""Distil a network's values into the engine's evaluation, and test the result against the original.

The target is the mean of the two's values, since the network's alone make a weaker engine.
Positions before an arrow, which the network cannot judge, are held to the values that they had.

Usage: python benches/distil.py OUT [--teacher trained-standard] [--evaluation FILE] [--games N]
"""

import argparse
import copy
from collections.abc import Iterator
from pathlib import Path

import amazons
import numpy as np
import torch
from amazons._models.modules import autocast
from amazons.agents import Search
from amazons.train import Actors, Network, PatternEvaluation
from torch import Tensor

NODES, BATCH_SIZE, UPDATES, LEARNING_RATE = 300, 512, 3000, 0.001
ARROW_GAMES, ARROW_SIZE, ARROW_WEIGHT = 600, 128, 0.2


def positions(student: PatternEvaluation, games: int) -> Iterator[amazons.Positions]:
    """Those of the engine's games, and from each a plausible child, such as a search evaluates."""
    now = amazons.Positions(["standard"] * games)
    for seed in range(2):
        now = now.children(limit=1, seed=seed)[0]
    while len(now):
        moves, values = now.analyse(nodes=NODES, evaluation=student, seed=len(now))
        now, moves = now[np.abs(values) < 1], moves[np.abs(values) < 1]
        children, parent, _ = now.children(limit=30, seed=len(now))
        order = np.lexsort((children.evaluate(student), parent))
        best = children[order[np.searchsorted(parent, np.arange(len(now)))]]
        yield from (part for part in (now, best[best.winner < 0]) if len(part))
        now = now.play(moves)


@torch.no_grad()
def labelled(teacher: Network, student: PatternEvaluation, games: int) -> tuple[Tensor, Tensor]:
    rows, targets = [], []
    for part in positions(student, games):
        with autocast(torch.device("cpu"), True):
            batches = torch.from_numpy(part.observations()).split(128)
            taught = torch.cat([teacher(obs.float())[1] for obs in batches])
        rows.append(torch.from_numpy(part.patterns()))
        targets.append((taught + student(rows[-1])) / 2)
    return torch.cat(rows), torch.cat(targets)


def distil(teacher: Network, original: PatternEvaluation, games: int) -> PatternEvaluation:
    rows, targets = labelled(teacher, original, games)
    recipe = {"nodes": NODES, "lam": 0.7, "exploration": 0.2, "opening_turns": 4, "other_boards": 0}
    with Actors() as actors:
        samples = actors.td_games(
            original, [amazons.Board()], games=ARROW_GAMES, seed=0, **recipe
        )()
    arrows = samples[samples["awaits_arrow"] != 0]
    with torch.no_grad():
        parts = np.array_split(arrows, 1 + len(arrows) // BATCH_SIZE)
        before = torch.cat([original.values(arrows[:0], part) for part in parts])

    model, rng = copy.deepcopy(original), np.random.default_rng(0)
    optimizer = torch.optim.Adam(model.parameters(), betas=(0.9, 0.99), foreach=True)
    for step in range(UPDATES):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1 - step / UPDATES, (step + 1) / 100)
        batch = rng.integers(len(rows), size=BATCH_SIZE)
        held = rng.integers(len(arrows), size=ARROW_SIZE)
        error = model(rows[batch]) - targets[batch]
        drift = model.values(arrows[:0], arrows[held]) - before[held]
        optimizer.zero_grad()
        (error.square().mean() + ARROW_WEIGHT * drift.square().mean()).backward()
        optimizer.step()
    model.calibrate(original._sharpness)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="the new evaluation's file")
    parser.add_argument("--teacher", default="trained-standard")
    parser.add_argument("--evaluation", help="the default is the engine's own")
    parser.add_argument("--games", type=int, default=4000, help="whose positions are labelled")
    args = parser.parse_args()
    original = PatternEvaluation.load(args.evaluation)
    distil(Network.load(args.teacher).eval(), original, args.games).save(args.out)
    sides = [Search(nodes=4000, evaluation=one) for one in (args.out, original)]
    print(amazons.match(*sides, games=4000, seed=0, sprt=(0, 20)))


if __name__ == "__main__":
    main()
