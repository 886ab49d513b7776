"""The trainers and `Neural` on a PyTorch device: their speed, and where the time goes.

Usage: python benches/devices.py [--device cuda] [--seconds 15]
"""

import argparse
import collections
import contextlib
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import Any

from amazons import Board, train
from amazons.agents import Neural

LARGE = {"architecture": "graph", "channels": 48, "blocks": 6}
RUNS: dict[str, tuple[Any, dict[str, Any]]] = {
    "ppo": (train.ppo, {}),
    "ppo, large batches": (train.ppo, LARGE | {"boards": 8192, "batch_size": 4096}),
    "alphazero": (train.alphazero, LARGE | {"games": 512, "batch_size": 1024}),
    "imitation": (train.alphazero, LARGE | {"games": 512, "batch_size": 1024, "imitation": 1}),
    "td": (train.td, {}),
}
# What the main thread is doing, by the innermost of these functions that it is in.
WORK = {
    "advantages": "advantages",
    "recv": "environment",
    "batches": "drawing samples",
    "awaited": "waiting for games or samples",
    "outputs": "forward",
    "step": "learning",
}


@contextlib.contextmanager
def sampled() -> Iterator[collections.Counter[str]]:
    """A GPU works while Python goes on, so its time shows where Python next waits for it."""
    counts, over = collections.Counter[str](), threading.Event()

    def watch() -> None:
        while not over.wait(0.02):
            frame = sys._current_frames()[threading.main_thread().ident or 0]
            codes = [one.f_code for one, _ in traceback.walk_stack(frame)]
            names = [code.co_name for code in codes if "amazons" in code.co_filename]
            if not {"record", "_record"} & {*names}:
                counts.update([WORK[name] for name in names if name in WORK][:1])

    threading.Thread(target=watch).start()
    try:
        yield counts
    finally:
        over.set()


def trainer(name: str, device: str, seconds: float) -> None:
    run, options = RUNS[name]
    rows: list[dict[str, Any]] = []
    brief = {"minutes": seconds / 60, "rate_games": 2, "seed": 0, "progress": False}
    with sampled() as counts:
        run("standard", device=device, callback=lambda row, _: rows.append(row), **brief, **options)
    shares = (f"{work} {count / counts.total():.0%}" for work, count in counts.most_common(4))
    speed = rows[-1]["steps"] / rows[-1]["seconds"]
    print(f"{name}: {speed:,.0f} steps a second; {', '.join(shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--seconds", type=float, default=15)
    args = parser.parse_args()
    network = train.Network.load("trained-standard", args.device)
    for leaves in 32, 256, 1024:
        agent = Neural(network, seconds=1, leaves=leaves)
        # The first search warms the device up.
        nodes = [agent.analyse(Board(setup)).nodes for setup in ("standard", "standard")][1]
        print(f"Neural, leaves={leaves}: {nodes:,} evaluations in a second", flush=True)
    for name in RUNS:
        trainer(name, args.device, args.seconds)


if __name__ == "__main__":
    main()
