"""Imports that need an extra."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs(extra: str) -> Iterator[None]:
    """Turn a missing module into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}, from the extra {extra}: pip install {_packages(extra)}"
        raise ModuleNotFoundError(message, name=error.name) from error


def _packages(extra: str) -> str:
    """Named one by one, since the index's package `amazons` is not ours to vouch for."""
    import importlib.metadata  # Here, because it is slow to import.

    needed = (line.partition(";") for line in importlib.metadata.requires("amazons") or ())
    return " ".join(f'"{name.strip()}"' for name, _, when in needed if f"'{extra}'" in when)
