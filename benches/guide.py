"""Train the evaluation that guides `solve` on small boards, and replace the one that ships.

Usage: python benches/guide.py
"""

import torch
from amazons import train
from release import ROOT
from solving import BOARDS, OPEN_BOARD

# A solver that believes leads more wastes less on second-best moves. At 0.7 it took three times as
# long as at 1, and from 1.5 to 2.2 about as long.
TRUST = 1.5


def main() -> None:
    setups = [OPEN_BOARD, *(BOARDS[name] for name in ("6x4", "5x5", "4x7", "5x6"))]
    guide = train.td(setups, minutes=3, nodes=200, last_nodes=1000, rate_games=2, seed=0)
    with torch.no_grad():
        for tensor in (*guide.output.parameters(), *guide.linear.parameters()):
            tensor *= TRUST
    guide.save(ROOT / "src/solver/guide.safetensors")


if __name__ == "__main__":
    main()
