"""What programs rely on. The API reference pins the Python names, and data/flags.txt the flags."""

import contextlib
import io
import re
from pathlib import Path

import manual
import pytest
from amazons.cli import main

PINNED = Path(__file__).parent / "data" / "flags.txt"


def help_of(*command):
    with contextlib.redirect_stdout(io.StringIO()) as text, pytest.raises(SystemExit):
        main([*command, "--help"])
    return text.getvalue()


def surface():
    for command in re.search(r"\{(.*?)\}", help_of())[1].split(","):
        flags = re.findall(r"^  (--[\w-]+)", help_of(command), re.MULTILINE)
        yield from (f"amazons {command} {flag}" for flag in flags)


def test_the_flags_are_the_pinned_ones():
    assert sorted(surface()) == PINNED.read_text().splitlines()


def test_the_api_reference_says_what_the_docstrings_say():
    assert manual.PAGE.read_text("utf-8") == manual.page(), "run `make docs`"
