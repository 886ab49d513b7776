"""Each file in examples/ runs for a moment."""

import re
from pathlib import Path

import pytest
from forking import run_forked

EXAMPLES = Path(__file__).parent.parent / "examples"
BRIEFLY = {
    "afterstates": "--minutes 0.02 --games 2",
    "best_response": "",
    "extra_loss": "--steps 1",
    "jax_scan": "",
    "jax_selfplay": "--rounds 2 --games 64",
    "masked_ppo": "--steps 30000",
    "mctx_gumbel": "--simulations 4",
    "numpy_mcts": "--simulations 8",
    "own_alphazero": "--steps 3000",
    "q_learning": "--steps 12000",
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_is_short_uses_public_names_and_runs(path, tmp_path):
    text = path.read_text("utf-8")
    assert len(text.splitlines()) < 100
    assert not re.search(r"[. ]_[a-z]", text)
    words = [str(path), *BRIEFLY[path.stem].split()]
    said = run_forked(f"import sys; sys.argv = {words!r}\n{text}", tmp_path)
    assert re.search(r"against \S+: \d+-\d+|No game beats the solver", said)
