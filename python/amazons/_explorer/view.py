"""Everything that the page shows, as JSON. Only ``pictures`` holds markup."""

import functools
import json
import re
from typing import Any

from .._pictures.board import totals
from .._pictures.scene import Scene, caption
from .._values.color import Color
from .._values.territory import value_labels
from . import drawings, editing
from .controller import Controller
from .menus import Menu
from .policy import policy
from .study import Study
from .tree import Node

_MOVES_IN_A_LINE = 3
_LETTERS_OF_A_COMMENT = 200


def view(state: Controller) -> dict[str, Any]:
    """Controls are named ``do`` or ``do:value``, after the messages that they send."""
    study, scores = state.study, state.analyst.scores
    picture, problem = scene(state)
    notice, score = state.notice or problem, scores[study.turn] if scores else None
    menus: dict[str, Menu[Any]] = {
        "opponent": state.opponents,
        "side": state.sides,
        "clock": state.clocks,
    }
    return {
        "pictures": {
            "board": drawings.clickable_board(picture),
            "graph": drawings.graph(scores, study.marks, study.turn),
        },
        "texts": {
            "status": _status(state),
            "notice": _capitalised(notice),
            "totals": totals(picture) if picture.territory else "",
            "score": "" if score is None else f"{score:+.2f}",
            "place": f"{study.turn} / {len(study.game.moves)}",
            "start": "New game" if study.at_result else "Start",
            "review": "Stop at {} of {}".format(*done)
            if (done := state.analyst.reviewing)
            else "Review",
        },
        "players": [_player(state, color) for color in Color],
        "node": [study.node.id, study.node.comment],
        "turns": [study.turn, len(study.line) - 1],
        "files": study.start.width,
        "working": _is_working(state),
        "lines": _lines(state),
        "fen": study.board.fen(),
        "game": state.games.index,
        "menus": {name: [list(menu.options), menu.index] for name, menu in menus.items()},
        "when": _conditions(state),
        "pressed": _pressed(state),
        "disabled": _disabled(state),
    }


def _capitalised(notice: str) -> str:
    """A square's name or a file's stays as it is."""
    return notice[0].upper() + notice[1:] if re.match(r"[a-z]+[ :]", notice) else notice


@functools.lru_cache(4)
def move_list(root: Node) -> str:
    """The tree as JSON text. Most clicks leave it as it is, so it travels apart from the view."""
    return json.dumps(_line(root, 0), separators=(",", ":"))


def _line(first: Node, turn: int) -> list[list[Any]]:
    """For each node: its id, turn, move, mark and comments, and the lines that could replace it."""
    rows: list[list[Any]] = []
    asides: tuple[Node, ...] = ()
    for n, node in enumerate(first.line(), turn):
        said = (text[:_LETTERS_OF_A_COMMENT] for text in (node.preface, node.comment))
        lines = [_line(aside, n) for aside in asides]
        rows.append([node.id, n, str(node.move or ""), node.mark, *said, lines])
        asides = node.asides
    if asides:
        rows.append([node.id, n + 1, "", "", "", "", [_line(aside, n + 1) for aside in asides]])
    return rows


def _is_working(state: Controller) -> bool:
    """Whether another thread will soon have news."""
    analyst, duel = state.analyst, state.duel
    return analyst.is_thinking or bool(analyst.reviewing) or bool(duel and not duel.listening)


def scene(state: Controller) -> tuple[Scene, str]:
    """What is on the board, and why an overlay is not, if one failed."""
    study, board, analysis = state.study, state.study.board, state.analyst.analysis
    lines = analysis.lines if analysis and not study.chosen else ()
    heat, problem = None, ""
    if state.network and "policy" in state.shown and not board.is_over:
        try:
            heat = policy(state.network, board, study.chosen)
        except Exception as error:
            problem = f"no policy: {error}"
    values = []
    if "values" in state.shown:
        try:
            values = value_labels(board._history)
        except ValueError as error:
            problem = str(error)
    picture = Scene(
        board._history,
        chosen=study.chosen if _takes_a_move(state) else None,
        territory="territory" in state.shown,
        regions=board.territory().regions if values or "regions" in state.shown else (),
        values=values,
        heat=heat,
        moves=[line.moves[0] for line in lines],
        caption=False,
    )
    return picture, problem


def _takes_a_move(state: Controller) -> bool:
    study = state.study
    if state.duel:
        return state.duel.listening and study.at_end
    if state.mode == "play":
        return study.board.turn is state.sides.picked and not study.at_result
    return state.mode != "edit" and (bool(study.chosen) or not study.at_result)


def _status(state: Controller) -> str:
    study, mover = state.study, caption(state.study.board._history)
    if study.chosen:
        task = "Move the amazon on {}" if len(study.chosen) == 1 else "Shoot an arrow from {}"
        return task.format(study.chosen[-1])
    if study.at_result and not study.board.is_over:
        return study.game._result()
    if state.duel and study.at_end and not study.at_result:
        return f"{mover}: {'your turn' if state.duel.listening else 'thinking…'}"
    return mover


def _player(state: Controller, color: Color) -> dict[str, Any]:
    study, duel = state.study, state.duel
    name = {**study.headers, **(duel or study).game.headers}.get(str(color), "")
    if duel:
        seconds = left[color] if (left := duel.seconds_left()) else None
    elif state.mode == "play" and not study.at_result:
        left, clock = study.clocks(state.clocks.label), state.clocks.picked
        seconds = left[color] if left else clock.seconds if clock else None
    else:
        seconds = _recorded_time(study, color)
    return {
        "name": name or color.name.title(),
        "due": color is study.board.turn and not study.at_result,
        "seconds": seconds,
        "running": duel is not None and color is duel.mover and not duel.is_paused,
    }


def _recorded_time(study: Study, color: Color) -> float | None:
    game = study.game
    if study.at_result and game.reason == "time" and color is not game.winner:
        return 0
    own = game.times[int(color is not game.start.turn) : study.turn : 2]
    return own[-1] if own else None


def _lines(state: Controller) -> list[dict[str, str]]:
    return [
        {
            "move": str(line.moves[0]),
            "score": line._verdict(),
            "text": " ".join(map(str, line.moves[:_MOVES_IN_A_LINE])),
        }
        for line in (state.analyst.analysis.lines if state.analyst.analysis else ())
    ]


def _conditions(state: Controller) -> list[str]:
    """The page shows an element only when all of its ``data-when`` are among these."""
    conditions = {
        state.mode: True,
        "record": state.mode in ("explore", "play"),
        "games": len(state.games.options) > 1,
        "duel" if state.duel else "idle": True,
        "teams": state.study.board.teams,
        "network": state.network is not None,
        "lines": "lines" in state.shown,
        "graph": bool(state.analyst.scores),
    }
    return _true(conditions)


def _pressed(state: Controller) -> list[str]:
    board = state.study.board
    return [
        f"mode:{state.mode}",
        f"brush:{state.brush}",
        f"due:{editing.due(board)}",
        *(f"show:{overlay}" for overlay in sorted(state.shown)),
        *_true({"misere": board.misere, "teams": board.teams}),
    ]


def _disabled(state: Controller) -> list[str]:
    study, duel = state.study, state.duel
    controls = {
        **dict.fromkeys(["go:0", "step:-1"], study.turn == 0),
        **dict.fromkeys(["step:1", "end"], study.at_end),
        **dict.fromkeys(["mode:explore", "mode:edit", "mode:file"], duel is not None),
        **{f"mistake:{way}": study.at_mark(way) is study for way in (-1, 1)},
        "undo": not state.can_undo,
        "redo": duel is not None or not state.past.undone,
        "promote": study.is_main,
        "return": study.is_main,
        "delete": study.turn == 0,
        "review": len(study.line) == 1,
        "resign": not (duel and duel.listening),
    }
    return _true(controls)


def _true(flags: dict[str, bool]) -> list[str]:
    return [name for name, flag in flags.items() if flag]
