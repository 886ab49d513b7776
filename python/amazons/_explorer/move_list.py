"""The tree of moves as the page lists it."""

import functools
import json
from typing import Any

from .._analysis.review import joined
from .._records.page import shortened
from .tree import Node

_LETTERS_OF_A_COMMENT = 200


@functools.lru_cache(4)
def move_list(root: Node) -> str:
    """As JSON text. Most clicks leave it as it is, so it travels apart from the view."""
    return json.dumps(_line(root, 0), separators=(",", ":"))


def _line(first: Node, turn: int) -> list[list[Any]]:
    """For each node: its id, turn, move, mark and comments, and the lines that could replace it."""
    rows: list[list[Any]] = []
    asides: tuple[Node, ...] = ()
    for n, node in enumerate(first.line(), turn):
        words, remark = node.words, node.remark
        preface, words = (shortened(text, _LETTERS_OF_A_COMMENT) for text in (node.preface, words))
        lines = [_line(aside, n) for aside in asides]
        rows.append(
            [node.id, n, str(node.move or ""), node.mark, preface, joined(words, remark), lines]
        )
        asides = node.asides
    if asides:
        rows.append([node.id, n + 1, "", "", "", "", [_line(aside, n + 1) for aside in asides]])
    return rows
