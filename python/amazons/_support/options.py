"""The options in an agent's spec string, such as ``nodes=4000,threads=2``."""

import contextlib
from collections.abc import Collection

# Their values are names, even if they look like numbers.
_WORDS = "evaluation", "device"


def parse_options(text: str, known: Collection[str], owner: str) -> dict[str, object]:
    options: dict[str, object] = {}
    for option in filter(None, text.split(",")):
        key, _, value = (part.strip() for part in option.partition("="))
        if key not in known:
            raise ValueError(f"{owner} has no option {key!r}; it has {', '.join(known) or 'none'}")
        options[key] = value if key in _WORDS else _number_or_word(value)
    return options


def _number_or_word(text: str) -> object:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)
