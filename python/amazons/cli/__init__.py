"""The ``amazons`` command. Each module here is one subcommand."""

import argparse
import sys
import warnings
from collections.abc import Sequence

from .._core import __version__
from .._support import terminal
from . import (
    _analyse,
    _bench,
    _compare,
    _convert,
    _engine,
    _match,
    _options,
    _play,
    _rate,
    _strength,
    _train,
)
from ._process import unattended

__all__ = ["main"]

_COMMANDS = {
    "train": _train,
    "play": _play,
    "match": _match,
    "strength": _strength,
    "compare": _compare,
    "rate": _rate,
    "analyse": _analyse,
    "engine": _engine,
    "convert": _convert,
    "bench": _bench,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parser(next(iter(words), "")).parse_args(words)
    except ModuleNotFoundError as error:
        _complain(f"amazons {words[0]}: {error}")
        return 1
    # As under `python -m`, a ``python:`` agent may be in the current folder.
    if any("python:" in word for word in words):
        sys.path.append("")
    try:
        with unattended(vars(args).pop("quiet")), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain(str(message))
            warnings.simplefilter("always", UserWarning)
            _COMMANDS[args.command].run(args)
    except BrokenPipeError:
        return 141
    except (ValueError, OSError, RuntimeError, MemoryError, ModuleNotFoundError) as error:
        _complain(f"amazons {args.command}: {str(error) or 'there is not enough memory'}")
        return 1
    except KeyboardInterrupt:
        terminal.tell("\n")
        return 130
    return 0


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="amazons", description="The Game of the Amazons.")
    parser.add_argument("--version", action="version", version=f"amazons {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        # The flags of `train` come from its trainers, which import PyTorch.
        if name == chosen:
            module.configure(command)
        command.add_argument("--quiet", action="store_true", help="show no progress")
    return parser


def _complain(message: str) -> None:
    terminal.tell(f"{terminal.lines(*_options.in_flags(message).splitlines())}\n")
