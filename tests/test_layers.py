"""Imports follow the order in which docs/architecture.md lists the layers."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
CORE, PACKAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("\n## ")[1:3]
LAZY = {("agents", "train"), ("train", "integrations")}


def upward(order, imports):
    return {(user, used) for user, used in imports if order.index(used) > order.index(user)}


def test_each_layer_of_the_core_uses_only_those_above_it():
    imports = {
        (path.relative_to(ROOT / "src").parts[0], used)
        for path in ROOT.glob("src/*/**/*.rs")
        for used in re.findall(r"crate::(\w+)", path.read_text("utf-8"))
    }
    assert ("env", "rules") in imports
    assert upward(re.findall(r"^\| `(\w+)`", CORE, re.MULTILINE), imports) == set()


def test_each_layer_of_the_package_uses_only_those_above_it():
    top, imports = ROOT / "python" / "amazons", set()
    for path in set(top.rglob("*.py")) - {top / "__init__.py", top / "__main__.py"}:
        parts = path.relative_to(top).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                names = [node.module] if node.module else [alias.name for alias in node.names]
                imports |= {(parts[0], name.partition(".")[0]) for name in names}
    rows = "".join(re.findall(r"^\|.*", PACKAGE, re.MULTILINE))
    order = ["_core", *re.findall(r"`(\w+)`", rows)]
    assert upward(order, imports) == LAZY
