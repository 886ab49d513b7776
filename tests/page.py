"""The explorer without a browser: messages go in as the page sends them, and views come out."""

import threading
import time

import amazons
import pytest
from amazons._explorer.jobs import Job

MOVES = ["b1-b4/d4", "b6-c5/c3", "e1-e3/f3"]


class Page:
    def __init__(self, *arguments, **options):
        self.explorer = amazons.Explorer(*arguments, **options)

    @property
    def view(self):
        return self.explorer._view

    @property
    def moves(self):
        return [str(move) for move in self.explorer.game.moves]

    def send(self, action, value="", *buffers):
        self.explorer._handle_custom_msg({"do": action, "value": str(value)}, buffers)

    def click(self, squares):
        for square in squares.split():
            self.send("square", square)

    def downloaded(self):
        """From the parts that the page holds."""
        own = self.explorer
        records = dict(enumerate(own._originals)) | {int(n): sgf for n, sgf in own._others.items()}
        return amazons.read(text="".join((records | {self.view["game"]: own._record}).values()))

    def says(self, part):
        return self.view["texts"][part]

    def waits_for(self, status):
        until(lambda: status in self.says("status"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def first_move(board):
    return next(iter(board.legal_moves))


@pytest.fixture
def opened():
    """Opens explorers, and checks that closing them leaves no thread behind."""
    pages = []

    def open_one(*arguments, **options):
        pages.append(Page(*arguments, **options))
        return pages[-1]

    yield open_one
    for page in pages:
        page.explorer.close()
    until(lambda: not any(isinstance(thread, Job) for thread in threading.enumerate()))
