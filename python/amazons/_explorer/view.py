"""Everything that the page shows, as JSON. Only ``pictures`` holds markup."""

import re
from collections.abc import Sequence
from typing import Any

from .._models.model import HasModel
from .._pictures.board import totals
from .._pictures.scene import Scene, caption
from .._pictures.scores import graph, signed
from .._records.page import label
from .._values.board import Board
from .._values.color import Color
from .._values.territory import value_labels
from . import clocks, drawings, editing
from .backup import order
from .book_panel import book_panel
from .controller import MARKS, Controller
from .policy import misfit, policy
from .uploads import ENCODINGS

_MOVES_IN_A_LINE = 3


def view(state: Controller) -> dict[str, Any]:
    """Controls are named ``do`` or ``do:value``, after the messages that they send."""
    study, scores, book = state.study, state.analyst.scores, state.studies.book
    picture, problem = scene(state)
    status, score = _status(state), scores[study.turn] if scores else None
    when = _conditions(state)
    return {
        "pictures": {
            "board": drawings.clickable_board(picture, status),
            "graph": graph(scores, study.marks, study.turn),
        },
        "texts": {
            "status": status,
            "notice": _capitalised(state.notice or problem or _misfit(state)),
            "totals": totals(picture) if picture.territory else "",
            "score": "" if score is None else signed(score),
            "place": f"{study.turn} / {len(study.game.moves)}",
            "skipped": state.upload.details if state.upload else "",
            "found": state.listing.summary,
            "start": "New game" if study.at_result else "Start",
            "review": "Stop at {} of {}".format(*done)
            if (done := state.analyst.reviewing)
            else "Review",
        },
        "players": [_player(state, color) for color in Color],
        "node": [study.node.id, study.node.words, study.node.preface],
        "order": order(study.root)[study.node.id],
        "turns": [study.turn, len(study.line) - 1],
        "files": study.start.width,
        "prompt": _prompt(study.board),
        "working": _is_working(state),
        "heard": state.messages,
        "changed": bool(state.past.done),
        "lines": _lines(state),
        "book": book_panel(book, study.board, state.more)
        if book is not None and "book" in when
        else None,
        "choices": list(state.upload.choices) if state.upload else [],
        "fen": study.board.fen(),
        "game": state.studies.index,
        "title": label(state.studies.index, study.main),
        "query": state.listing.query,
        "menus": _menus(state),
        "when": when,
        "pressed": _pressed(state),
        "disabled": _disabled(state),
    }


def _menus(state: Controller) -> dict[str, tuple[list[str], int]]:
    """The labels of each, and the place of the one that is picked."""
    encoding = state.upload.answers.get("encoding") if state.upload else None
    return {
        "opponent": (list(state.opponents.options), state.opponents.index),
        "side": (list(state.sides.options), state.sides.index),
        "clock": (list(state.clocks.options), state.clocks.index),
        "mark": ([mark or "No mark" for mark in MARKS], MARKS.index(state.study.node.mark)),
        "encoding": (list(ENCODINGS), list(ENCODINGS.values()).index(encoding)),
    }


def _prompt(board: Board) -> str:
    example = next(iter(board.legal_moves), None)
    return f"Type a move, such as {example}, and press Enter" if example else "No move is left"


def _misfit(state: Controller) -> str:
    """The opponents include the engine, which has any network that is the evaluation."""
    for agent in state.network, *state.opponents.options.values():
        if isinstance(agent, HasModel) and (
            why := misfit(agent, state.study.start, state.first_board)
        ):
            return why
    return ""


def _capitalised(notice: str) -> str:
    """A square's name or a file's stays as it is."""
    return notice[0].upper() + notice[1:] if re.match(r"[a-z]+[ :]", notice) else notice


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
    if state.mode == "edit":
        # A position that is being set up has no winner yet.
        return mover.partition(":")[0]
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
    left: Sequence[float | None]
    if duel:
        left = duel.seconds_left()
    elif state.mode == "play" and not study.at_result:
        left = clocks.resumed(study, state.clocks.picked)
    else:
        left = clocks.recorded(study)
    return {
        "name": name or color.name.title(),
        "due": color is study.board.turn and not study.at_result,
        "seconds": left[color] if left else None,
        "running": duel is not None and color is duel.mover and not duel.is_paused,
    }


def _lines(state: Controller) -> list[dict[str, str]]:
    return [
        {
            "move": str(line.moves[0]),
            "score": line._verdict() if line.proven else signed(line.score),
            "text": " ".join(map(str, line.moves[:_MOVES_IN_A_LINE])),
        }
        for line in (state.analyst.analysis.lines if state.analyst.analysis else ())
    ]


def _conditions(state: Controller) -> list[str]:
    """The page shows an element only when all of its ``data-when`` are among these."""
    has_book, node = state.studies.book is not None, state.study.node
    conditions = {
        state.mode: True,
        "record": state.mode in ("explore", "play"),
        "named": state.mode != "edit",
        "games": len(state.studies.games) > 1,
        "library": has_book,
        "book": has_book and "book" in state.shown and state.mode == "explore",
        "encoded": state.upload is not None and state.upload.has_encoding,
        "duel" if state.duel else "idle": True,
        "teams": state.study.board.teams,
        "network": state.network is not None,
        "lines": "lines" in state.shown,
        "prefaced": bool(node.preface) or state.prefaced == node.id,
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
        **{f"neighbour:{way}": state.listing.neighbour(way) is None for way in (-1, 1)},
        "undo": not state.can_undo,
        "redo": duel is not None or not state.past.undone,
        "promote": study.is_main,
        "return": study.is_main,
        **dict.fromkeys(["delete", "mark"], study.turn == 0),
        "review": len(study.line) == 1,
        "resign": not (duel and duel.listening),
    }
    return _true(controls)


def _true(flags: dict[str, bool]) -> list[str]:
    return [name for name, flag in flags.items() if flag]
