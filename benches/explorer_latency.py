"""The time from a click on the explorer to the frame that shows it, in real JupyterLab."""

import sys
import tempfile
from pathlib import Path

import amazons
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import lab

TURNS = 20
# A game with 500 moves in its variations, on show at its start.
TREE = """
start = amazons.Board()
games = [amazons.play("random", "random", seed=n) for n in range(25)]
lines = [amazons.Game(start, game.moves[:20]) for game in games]
explorer = amazons.Explorer(amazons.Game(start, variations={0: lines}))
explorer"""
CASES = {
    "plain": "amazons.Explorer()",
    "in a tree of 500 moves": TREE,
    "every overlay and the lines": "amazons.Explorer(show=['territory', 'values', 'lines'])",
}

# Each click of a turn changes the status, in the same redraw as the board. A timer that is set
# in an animation frame fires after that frame is painted.
STOPWATCH = """root => {
    let pressed;
    window.delays = [];
    root.addEventListener("pointerdown", event => pressed = event.timeStamp, {capture: true});
    const painted = () => delays.push(performance.now() - pressed);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(painted)))
        .observe(root.querySelector(".status"), {childList: true});
}"""


def delays(server: lab.Lab, cell: str) -> list[float]:
    """In milliseconds, for each click of the first turns of a standard game."""
    notebook = server.open(f"import amazons\n{cell}")
    explorer = notebook.explorer(0)
    lab.control(explorer, "square", "a1").wait_for()
    explorer.evaluate(STOPWATCH)
    moves = amazons.play("greedy", "greedy", seed=0).moves[:TURNS]
    squares = [square for move in moves for square in (move.origin, move.destination, move.arrow)]
    for count, square in enumerate(squares, 1):
        lab.control(explorer, "square", square).click()
        notebook.page.wait_for_function("count => delays.length >= count", arg=count)
    measured = notebook.page.evaluate("delays")
    notebook.close()
    return measured


def main() -> None:
    print(f"{f'ms, over {3 * TURNS} clicks':28} median    95%  worst")
    with tempfile.TemporaryDirectory() as folder, lab.running(folder) as server:
        for name, cell in CASES.items():
            figures = np.percentile(delays(server, cell), [50, 95, 100])
            print(f"{name:28}", *(f"{figure:6.0f}" for figure in figures))


if __name__ == "__main__":
    main()
