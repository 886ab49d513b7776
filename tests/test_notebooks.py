import nbformat
import pytest
from lessons import LESSONS, WIDGET, executed, outputs

each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


@each_lesson
def test_a_notebook_runs_without_an_error_or_a_warning(path, tmp_path):
    said = outputs(executed(path, tmp_path, briefly=True))
    assert [output.text for output in said if "Warning" in output.get("text", "")] == []


@each_lesson
def test_a_notebook_is_saved_small_and_with_its_pictures(path):
    notebook = nbformat.read(path, as_version=4)
    kinds = {kind for output in outputs(notebook) for kind in output.get("data", {})}
    assert "image/svg+xml" in str(outputs(notebook))
    assert WIDGET not in kinds
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert path.stat().st_size < 150_000
