import shutil
import subprocess
import sys
from pathlib import Path

import amazons
import pytest
from forking import run_forked

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif(amazons._core.PROFILE != "release", reason="a debug build is refused")
def test_another_build_is_timed_beside_the_checkout_on_the_rows_that_it_can_run(tmp_path):
    package = shutil.copytree(Path(amazons.__file__).parent, tmp_path / "amazons")
    with (package / "__init__.py").open("a") as file:
        file.write("del Board.perft\n")
    options = ["--build", tmp_path, "--rows", "perft", "filling", "--seconds", "0.001"]
    said = subprocess.check_output(
        [sys.executable, ROOT / "benches" / "release.py", *options, "--rounds", "2"], text=True
    )
    refusal, _, row = said.splitlines()
    assert refusal.startswith("The earlier build cannot run 'perft(2)'")
    assert row.startswith("Only filling")


def test_every_benchmark_finds_what_it_imports():
    names = ", ".join(path.stem for path in (ROOT / "benches").glob("*.py"))
    assert run_forked(f"import {names}; print('found')", ROOT / "benches") == "found"
