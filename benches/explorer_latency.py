"""The time from a click on the explorer to the frame that shows it, in real JupyterLab."""

import sys
import tempfile
from pathlib import Path

import amazons
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import lab

TURNS = 20
CASES = {
    "plain": [],
    "territory and regions": ["territory", "regions"],
    "with the engine's lines": ["territory", "regions", "lines"],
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


def delays(server: lab.Lab, show: list[str]) -> list[float]:
    """In milliseconds, for each click of the first turns of a standard game."""
    notebook = server.open(f"import amazons\namazons.Explorer(show={show})")
    explorer = notebook.explorer(0)
    lab.control(explorer, "square", "a1").wait_for()
    explorer.evaluate(STOPWATCH)
    moves = amazons.play("greedy", "greedy", seed=0).moves[:TURNS]
    squares = [square for move in moves for square in (move.origin, move.destination, move.arrow)]
    for count, square in enumerate(squares, 1):
        lab.control(explorer, "square", square).click()
        notebook.page.wait_for_function("count => delays.length >= count", arg=count)
    measured = notebook.page.evaluate("delays")
    notebook.page.close()
    return measured


def main() -> None:
    print(f"{f'ms, over {3 * TURNS} clicks':26} median    95%  worst")
    with tempfile.TemporaryDirectory() as folder, lab.running(folder) as server:
        for name, show in CASES.items():
            figures = np.percentile(delays(server, show), [50, 95, 100])
            print(f"{name:26}", *(f"{figure:6.0f}" for figure in figures))


if __name__ == "__main__":
    main()
