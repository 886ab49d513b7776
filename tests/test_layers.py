"""Imports follow the order in which docs/architecture.md lists the layers."""

import ast
import importlib.util
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CORE, PACKAGE = (
    re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)
    for section in (ROOT / "docs" / "architecture.md").read_text("utf-8").split("\n## ")[1:3]
)


def upward(order, imports):
    return {(user, used) for user, used in imports if order.index(used) > order.index(user)}


def core_imports(src):
    for path in src.glob("*/**/*.rs"):
        # An import of several layers at once, or one that climbs with `super`, would go unseen.
        text = path.read_text("utf-8")
        assert "crate::{" not in text, path
        assert path.parent.parent != src or "super::super" not in text, path
        yield from (
            (path.relative_to(src).parts[0], used) for used in re.findall(r"crate::(\w+)", text)
        )


def modules_named(tree, package):
    """By any import statement, inside functions too, and by `import_module`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and "import_module" in ast.unparse(node.func):
            names = (arg.value for arg in node.args[:1] if isinstance(arg, ast.Constant))
            yield from (importlib.util.resolve_name(name, package) for name in names)


def package_imports(top):
    for path in top.glob("*/**/*.py"):
        folders = path.parent.relative_to(top).parts
        tree = ast.parse(path.read_text("utf-8"))
        for module in modules_named(tree, ".".join(["amazons", *folders])):
            # The package's root imports the layers above `integrations`, so it counts as that one.
            if (parts := module.split("."))[0] == "amazons" and parts[-1] != "__version__":
                yield folders[0], parts[1] if parts[1:] and parts[1] in PACKAGE else "integrations"


def test_each_layer_of_the_core_uses_only_those_above_it():
    assert upward(CORE, core_imports(ROOT / "src")) == set()


def test_each_layer_of_the_package_uses_only_those_above_it():
    assert upward(PACKAGE, package_imports(ROOT / "python" / "amazons")) == set()


@pytest.mark.parametrize(
    "planted",
    [
        "from ..train import ppo",
        "from .. import train",
        "import amazons.train",
        "from amazons.train._ppo import ppo",
        "importlib.import_module('..train', __package__)",
    ],
)
def test_an_import_planted_in_a_function_is_found(planted, tmp_path):
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents" / "_late.py").write_text(f"def late():\n    {planted}\n")
    assert upward(PACKAGE, package_imports(tmp_path)) == {("agents", "train")}


def test_an_import_planted_in_the_frozen_layer_is_found(tmp_path):
    src = shutil.copytree(ROOT / "src", tmp_path / "src")
    (src / "frozen" / "late.rs").write_text("fn late() { crate::solver::solve(); }")
    assert upward(CORE, core_imports(src)) == {("frozen", "solver")}


def siblings_used(folder):
    """Each file of a Rust module with another of which it names something."""
    exports = re.findall(r"use (\w+)::([^;]+);", (folder / "mod.rs").read_text("utf-8"))
    homes = {name: file for file, names in exports for name in re.findall(r"\w+", names)}
    homes |= {path.stem: path.stem for path in folder.glob("*.rs")}
    for path in folder.glob("*.rs"):
        code = path.read_text("utf-8").partition("#[cfg(test)]")[0]
        names = re.findall(r"\w+", " ".join(re.findall(r"super::(\{[^}]*\}|\w+)", code)))
        yield from ((path.stem, homes[name]) for name in names if name in homes)


def test_no_two_files_of_the_core_import_each_other():
    for module in (ROOT / "src").rglob("mod.rs"):
        used = set(siblings_used(module.parent))
        assert {(a, b) for a, b in used if a < b and (b, a) in used} == set(), module.parent


def names_missing(text):
    """What stands between backticks, and is neither a file's path nor defined in the source."""
    files = [*ROOT.glob("src/**/*.rs"), *ROOT.glob("python/amazons/**/*.py*")]
    files = [path for path in files if path.suffix != ".pyc"]
    source = "\n".join(path.read_text("utf-8") for path in files)
    paths = "\n".join(path.as_posix() for path in files)
    kinds = (
        r"(?:fn|struct|enum|trait|type|mod|const|macro_rules!|def|class) (\w+)|^(\w+)(?::.*)? = "
    )
    known = {a or b for a, b in re.findall(kinds, source, re.MULTILINE)}
    known |= {*re.findall(r"\w+", paths), "u128", "libm", "unsafe", "cargo", "test"}
    for name in re.findall(r"`([^`]+)`", text):
        is_path = re.search(r"/|\.(rs|py)$", name)
        if not (f"/{name}" in paths if is_path else {*re.findall(r"\w+", name)} <= known):
            yield name


def test_every_name_in_the_architecture_exists():
    assert [*names_missing((ROOT / "docs" / "architecture.md").read_text("utf-8"))] == []
    assert len([*names_missing("`search::Background`, `train/_settings.py`, `Model`")]) == 2


@pytest.mark.parametrize("name", ["ppo", "alphazero", "td"])
def test_a_trainer_uses_only_public_names(name):
    tree = ast.parse((ROOT / "python" / "amazons" / "train" / f"_{name}.py").read_text("utf-8"))
    assert not [module for module in modules_named(tree, "amazons.train") if "._" in module]
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    private = {ast.unparse(node) for node in attributes if node.attr.startswith("_")}
    assert {text for text in private if not text.startswith("self.")} <= {"Batch._make"}
