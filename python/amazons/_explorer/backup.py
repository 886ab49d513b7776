"""Every game as SGF, for the page to keep, so that Download needs no kernel."""

import functools
import weakref

from .._records.page import sgf_of
from .._values.game import Game
from .studies import Studies
from .study import Study
from .tree import Node


class Backup:
    """In three parts, so that a change sends only the game on show.

    Attributes:
        originals: The games as they came.
        others: By their places, those that were changed or added since.
        record: The game on show.
    """

    def __init__(self) -> None:
        self.originals, self.others, self.record = list[str](), dict[str, str](), ""
        self._games: tuple[Game, ...] = ()
        self._known = weakref.WeakKeyDictionary[Node, str]()

    def update(self, studies: Studies) -> None:
        if studies.games is not self._games:
            known = {id(game): sgf for game, sgf in zip(self._games, self.originals, strict=True)}
            self.originals = [known.get(id(game)) or sgf_of(game) for game in studies.games]
            self._games = studies.games
        touched = (item for item in studies.others.items() if item[1].is_touched)
        self.others = {str(index): self._of(study) for index, study in touched}
        self.record = self._of(studies.study)

    def _of(self, study: Study) -> str:
        if study.root not in self._known:
            self._known[study.root] = sgf_of(study.whole())
        return self._known[study.root]


@functools.lru_cache(4)
def order(root: Node) -> dict[int, int]:
    """For each node's id, its place among the positions of the SGF."""
    pending, places = [root], dict[int, int]()
    while pending:
        places[(node := pending.pop()).id] = len(places)
        pending += reversed(node.children)
    return places
