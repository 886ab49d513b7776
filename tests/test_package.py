import pytest
from amazons import _core
from amazons.cli import main
from helpers import run_python


def test_the_light_parts_import_no_heavy_library():
    script = """
import sys, amazons, amazons.cli
from amazons.train import advantages
heavy = "torch", "pyarrow", "ray", "IPython", "anywidget", "chardet"
print([name for name in heavy if name in sys.modules])
"""
    assert run_python(script) == "[]"


def test_a_missing_extra_names_the_install_command():
    script = "import sys; sys.modules['torch'] = None; from amazons.train import ppo"
    with pytest.raises(AssertionError, match=r'extra train: pip install .*"torch>='):
        run_python(script)


@pytest.mark.skipif(_core.PROFILE != "release", reason="the benchmark refuses a debug build")
def test_the_benchmark_runs(capsys, monkeypatch):
    monkeypatch.setattr("amazons.cli._bench.ROUNDS", 1)
    assert main(["bench", "--seconds", "0.001", "--perft", "2", "--no-pipeline"]) == 0
    said = capsys.readouterr().out
    assert "OpenSpiel, fastest Python path" in said
    assert "4,307,152" in said
