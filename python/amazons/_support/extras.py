"""Imports that need an extra."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs(extra: str) -> Iterator[None]:
    """Turn a missing module into an error that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}: pip install 'amazons[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
