"""What `get_state` returns."""

from typing import Any

from .. import _core
from .._support.pickles import PICKLE


class State:
    """The boards of an environment and their random streams, for `set_state`. It pickles."""

    __slots__ = ("_arguments", "_boards", "_players")

    def __init__(self, arguments: dict[str, Any], boards: _core.Saved | str, players: Any) -> None:
        self._arguments, self._boards, self._players = arguments, boards, players

    def _for(self, arguments: dict[str, Any], batch: _core.Batch) -> _core.Saved:
        """The boards, if the state is from an environment with these arguments."""
        if arguments is not self._arguments:
            # Older states lack some of the arguments.
            for name in self._arguments:
                if (theirs := self._arguments.get(name)) != (ours := arguments.get(name)):
                    raise ValueError(
                        f"the state is from an environment with {name}={theirs}, "
                        f"and this one has {name}={ours}"
                    )
        # A pickle holds text, which only a batch can read.
        if isinstance(self._boards, str):
            self._boards = batch.read(self._boards)
        return self._boards

    def __getstate__(self) -> dict[str, Any]:
        text = self._boards if isinstance(self._boards, str) else self._boards.snapshot()
        return PICKLE.stamped(arguments=self._arguments, boards=text, players=self._players)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        State.__init__(self, state["arguments"], state["boards"], state["players"])
