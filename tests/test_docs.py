"""Runs the Python examples of each page, in order, in one namespace."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for games in "_GAMES_PER_RATING", "_GAMES_AT_THE_END":
        monkeypatch.setattr(f"amazons.train._training.{games}", 4)
    names = {"__name__": "example"}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        # A training example names its budget STEPS. Here it trains for only a moment.
        brief = re.sub(r"^STEPS = [\d_]+", "STEPS = 1", example, flags=re.MULTILINE)
        # Other processes could not import a class that a page defines.
        brief = re.sub(r"^WORKERS = \d+", "WORKERS = 0", brief, flags=re.MULTILINE)
        exec(compile(brief, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_rust_files_that_a_page_names_exist(page):
    names = re.findall(r"`([\w/]+\.rs)`", page.read_text("utf-8"))
    files = [path.as_posix() for path in (ROOT / "src").rglob("*.rs")]
    assert [name for name in names if not any(file.endswith(f"/{name}") for file in files)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
