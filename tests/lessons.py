"""Runs the notebooks. As a script, it saves them with their new outputs."""

import itertools
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from lab import private_environment
from nbclient import NotebookClient

LESSONS = sorted(Path(__file__).parent.parent.glob("notebooks/*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"
# The largest budgets of the lessons, and what a test runs in their place.
BRIEFLY = {
    "GAMES = 300": "GAMES = 20",
    "STEPS = 40_000": "STEPS = 500",
    "40_000": "4_000",
    "games=200, setup": "games=10, setup",
    "tournament(agents, games=40": "tournament(agents, games=4",
    '"greedy", "greedy", games=100': '"greedy", "greedy", games=40',
    "STEPS // 4": "STEPS",
    "steps=100_000": "steps=20_000",
    '"rate_games": 60': '"rate_games": 10',
    "run(weight, seed) for seed in range(3)": "run(weight, 0)",
    "seed in range(3)": "seed in range(2)",
    "turn in range(600)": "turn in range(60)",
}


def executed(path, folder, briefly=False):
    """The notebook after a run in `folder`. An error in a cell is raised."""
    notebook = nbformat.read(path, as_version=4)
    for cell, (long, short) in itertools.product(notebook.cells * briefly, BRIEFLY.items()):
        cell.source = cell.source.replace(long, short)
    options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    client = NotebookClient(notebook, timeout=1200, **options)
    client.execute(cwd=str(folder), env={**os.environ, **private_environment(folder)})
    return notebook


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def save(path):
    with tempfile.TemporaryDirectory() as folder:
        notebook = executed(path, folder)
    # Of each widget, only the still picture is kept.
    for cell in (cell for cell in notebook.cells if cell.get("outputs")):
        cell.outputs = [output for output in cell.outputs if WIDGET not in output.get("data", {})]
    for data in (output.get("data", {}) for output in outputs(notebook)):
        if still := re.search('class="amazons-still">(.*?)</div>', data.get("text/html", "")):
            data["text/html"] = still[1]
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for lesson in map(Path, sys.argv[1:] or LESSONS):
        print(lesson.name)
        save(lesson)
