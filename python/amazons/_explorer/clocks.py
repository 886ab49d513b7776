"""What the clocks show in a position of a study."""

from .._values.clock import Clock
from .._values.color import Color
from .study import Study


def recorded(study: Study) -> list[float | None]:
    """White's and Black's last known times on the way to the position on show."""
    pause, first = study.paused, study.start.turn
    left: list[float | None] = [pause.clock.seconds if pause else None] * 2
    for turn, node in enumerate(study.line[: study.turn + 1]):
        if node.time is not None:
            left[(first + turn - 1) % 2] = node.time
        if pause and pause.node == node.id:
            left = list(pause.left)
    if study.at_result and study.game.reason == "time":
        left[study.game.winner is Color.WHITE] = 0
    return left


def resumed(study: Study, clock: Clock | None) -> tuple[float, ...]:
    """The times with which a game goes on. After a game on another clock, this one is full."""
    if clock is None:
        return ()
    if study.paused and study.paused.clock is not clock:
        return clock.seconds, clock.seconds
    # A record may have been played with more time than this clock can hold.
    most = clock.seconds + clock.increment * ((study.turn + 1) // 2)
    return tuple(clock.seconds if left is None else min(left, most) for left in recorded(study))
