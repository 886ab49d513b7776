"""`Explorer`."""

from __future__ import annotations

import dataclasses
import html
import secrets
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from IPython.display import display

from .._models.driving import Evaluate
from .._models.model import ModelLike, as_model
from .._pictures.assets import asset
from .._pictures.board import draw
from .._pictures.svg import Svg, as_svg
from .._records.book import Book
from .._records.page import page
from .._support import checks
from .._support.files import StrPath
from .._support.pickles import exported
from .._values.board import Board
from .._values.clock import Clock, optional_clock
from .._values.color import Color, as_color
from .._values.game import Game, each_game
from ..agents import Neural
from ..agents._resolve import AgentLike, as_agent
from . import drawings
from .backup import Backup
from .controller import OVERLAYS, Controller
from .move_list import move_list
from .policy import policy
from .studies import Studies
from .view import scene, view

if TYPE_CHECKING:
    from .._models.network import Network


_PAGE = Path(__file__).with_name("page")
# A widget has one module, so these share a scope.
_SCRIPTS = "lists", "link", "keys", "boxes", "files", "notice", "explorer"


@exported("amazons")
class Explorer(anywidget.AnyWidget):
    """A board in a notebook, on which to play, study, edit and analyse.

    Args:
        setup: A `Game`, a list of them, or anything that `Board` takes. A game opens at its last
            position.
        misere, teams, first: As for `Board`.
        book: A `Book`, whose moves and games are shown for each position. By default it is built
            from the games, if there are several.
        show: What is on at first, among ``territory``, ``regions``, ``values``, ``lines`` and
            ``policy``.
        network: Whose policy can be shown: a `Neural` agent, or what `Neural` takes. The default
            is the opponent or the evaluation, if that is one.
        opponent: An agent to play against, as for `play`.
        side: Yours, against the opponent.
        clock: Makes that game Blitz. It starts when you do.
        seed: Decides the opponent's play.
        evaluation: For the engine's lines, the graph, reviews and an opponent, as for `analyse`.
    """

    _esm = "\n".join([asset("moves.js"), *(asset(f"{name}.js", _PAGE) for name in _SCRIPTS)])
    _css = asset("study.css")
    _html = traitlets.Unicode(asset("explorer.html", _PAGE)).tag(sync=True)
    _brushes = traitlets.Dict(drawings.brushes()).tag(sync=True)
    _view: traitlets.Dict[str, Any] = traitlets.Dict().tag(sync=True)
    _tree = traitlets.Unicode().tag(sync=True)
    # Apart from the view, since a file may hold thousands.
    _games: traitlets.List[str] = traitlets.List().tag(sync=True)
    # Those of `Backup`.
    _originals: traitlets.List[str] = traitlets.List().tag(sync=True)
    _others: traitlets.Dict[str, str] = traitlets.Dict().tag(sync=True)
    _record = traitlets.Unicode().tag(sync=True)
    # Names the output that stands in for the widget when it has no kernel.
    _standby = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        setup: Board | Game | str | Iterable[Game] = "standard",
        *,
        misere: bool | None = None,
        teams: bool | None = None,
        first: Color | str | None = None,
        show: str | Collection[str] = (),
        network: Neural | StrPath | Network | Evaluate | None = None,
        opponent: AgentLike | None = None,
        side: Color | str = "white",
        clock: Clock | None = None,
        seed: int | None = None,
        evaluation: ModelLike = None,
        book: Book | None = None,
    ) -> None:
        if not isinstance(book, Book | None):
            raise checks.wrong_type("book", "a Book, such as Book(games)", book)
        self._book, self._backup = book, Backup()
        # The record that the standby output shows, once there is such an output.
        self._displayed: str | None = None
        games = _games(setup, misere=misere, teams=teams, first=first)
        studies = Studies.of(games, book, is_open=isinstance(setup, Board))
        study = studies.study
        agent = None if opponent is None else as_agent(opponent)
        if network is None:
            network = agent if isinstance(agent, Neural) else None
        elif not isinstance(network, Neural):
            network = Neural(network)
        shown, model = _overlays(show), as_model(evaluation)
        if network is None and model.is_network:
            network = Neural(model)
        model.check(study.board)
        if network is None and "policy" in shown:
            raise ValueError('show="policy" needs network=')
        if network is not None and not study.board.is_over:
            policy(network, study.board, ())
        self._controller = Controller(
            studies,
            shown=shown,
            network=network,
            opponent=agent,
            side=as_color("side", side),
            clock=optional_clock(clock),
            seed=None if seed is None else checks.seed(seed),
            model=model,
            redraw=self._redraw,
        )
        super().__init__(_standby=f"amazons-{secrets.token_hex(8)}")
        self.on_msg(self._receive)
        self._controller.load(lambda same: same)

    @property
    def board(self) -> Board:
        """A copy of the position on show, with the moves that led to it. Set it to show another."""
        return self._controller.study.board

    @board.setter
    def board(self, board: Board | str) -> None:
        if not isinstance(board, (Board, str)):
            raise checks.wrong_type("board", "a Board, a preset's name or a FEN", board)
        [game] = _games(board)
        self._controller.load(lambda studies: studies.begun(game, is_open=True, replaces=True))

    @property
    def game(self) -> Game:
        """A copy of the line on show, with its comments. Set it to show another."""
        return Game._of(self._controller.study.game._whole())

    @game.setter
    def game(self, game: Game) -> None:
        game = _checked(game)
        self._controller.load(lambda studies: studies.begun(game, replaces=True))

    @property
    def study(self) -> Game:
        """A copy of the whole tree: the game, with its comments and variations. It can be set."""
        return self._controller.study.whole()

    @study.setter
    def study(self, game: Game) -> None:
        game = _checked(game)
        self._controller.load(lambda studies: studies.replaced(game))

    @property
    def studies(self) -> list[Game]:
        """A copy of every game in the list, each as a `study`. Set it to begin with other games."""
        return self._controller.studies.wholes()

    @studies.setter
    def studies(self, games: Iterable[Game]) -> None:
        studies = Studies.of(_listed(games), self._book)
        self._controller.load(lambda _: studies)

    def close(self) -> None:
        """Stop the engine and any opponent, and take the widget off the page."""
        # It is also called on an explorer whose arguments were refused.
        if hasattr(self, "_controller"):
            self._controller.close()
        super().close()

    def _receive(self, _widget: object, message: dict[str, str], buffers: list[bytes]) -> None:
        action = message["do"]
        if action == "page":
            self.send({"html": page(self.studies)})
            action = "refresh"
        self._controller.handle(action, message.get("value", ""), *map(bytes, buffers or ()))
        if action == "refresh":
            # What another thread changed may never have reached the page, so it goes again.
            self.send({"view": self._view, "tree": self._tree, "record": self._record})

    def _redraw(self) -> None:
        state, backup = self._controller, self._backup
        backup.update(state.studies)
        with self.hold_sync():
            self._originals, self._others = backup.originals, backup.others
            self._record = backup.record
            self._tree, self._games = move_list(state.study.root), state.listing.labels
            self._view = view(state)
        if self._displayed not in (None, backup.record) and not state.analyst.reviewing:
            self._display_standby(update=True)

    def __repr__(self) -> str:
        return f"<Explorer of {self.board!r}>"

    def _still(self) -> Svg:
        with self._controller.lock:
            still = dataclasses.replace(scene(self._controller)[0], chosen=None, caption=True)
        return as_svg(draw(still)[0])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """The widget, and a still picture for viewers that have no kernel."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        still = self._still()
        return {**data, "image/svg+xml": str(still), "text/html": still._repr_html_()}, metadata

    def _ipython_display_(self) -> None:
        data, metadata = super()._repr_mimebundle_() or ({}, {})
        display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        self._display_standby(update=False)

    def _display_standby(self, update: bool) -> None:
        """It is saved with the notebook, and the widget hides it."""
        with self._controller.lock:
            self._displayed, study = self._backup.record, self._controller.study
            parts = {
                "picture": self._still()._repr_html_(),
                "page": html.escape(page([study.whole()])),
            }
            data = {"text/html": asset("standby.html", _PAGE).format(key=self._standby, **parts)}
            display(data, raw=True, display_id=self._standby, update=update)  # type: ignore[no-untyped-call]


def _games(setup: Board | Game | str | Iterable[Game], **variant: Any) -> list[Game]:
    if not isinstance(setup, (Board, Game, Iterable)):
        expected = "a Board, a Game or a list of them, a preset's name or a FEN"
        raise checks.wrong_type("setup", expected, setup)
    varied = any(value is not None for value in variant.values())
    if isinstance(setup, Board) and not varied:
        return [Game(Board._of(setup._history.prefix(0)), setup.moves)]
    if isinstance(setup, (Board, str)):
        return [Game(Board(setup, **variant))]
    if varied:
        raise ValueError("a game has its own rules, so misere=, teams= and first= need a board")
    return _listed(setup)


def _listed(games: Game | Iterable[Game]) -> list[Game]:
    if not (listed := list(each_game(games))):
        raise ValueError("the list of games is empty, so there is nothing to show")
    return listed


def _checked(game: Game) -> Game:
    if not isinstance(game, Game):
        raise checks.wrong_type("game", "a Game", game)
    return game


def _overlays(show: str | Collection[str]) -> set[str]:
    if not isinstance(show, Collection):
        raise checks.wrong_type("show", "a name or a list of names", show)
    names = [show] if isinstance(show, str) else show
    return {checks.choice("show", name, OVERLAYS) for name in names}
