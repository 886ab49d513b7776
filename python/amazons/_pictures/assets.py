"""The HTML, CSS and JavaScript that the explorer and a page of games share."""

import functools
import re
from pathlib import Path

_SHARED = Path(__file__).with_name("page")


@functools.cache
def asset(name: str, folder: Path = _SHARED) -> str:
    """A file, in which each ``<!-- name.ext -->`` is replaced by that shared file."""
    text = (folder / name).read_text("utf-8")
    return re.sub(r"<!-- (\w+\.\w+) -->", lambda found: asset(found[1]), text)
