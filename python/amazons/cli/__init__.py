"""The ``amazons`` command. Each module here is one subcommand."""

import argparse
import sys
import warnings
from collections.abc import Sequence

from .._core import __version__
from . import _analyse, _bench, _convert, _match, _options, _play, _train

__all__ = ["main"]

_COMMANDS = {
    "train": _train,
    "play": _play,
    "match": _match,
    "analyse": _analyse,
    "convert": _convert,
    "bench": _bench,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    parser = argparse.ArgumentParser(prog="amazons", description="The Game of the Amazons.")
    parser.add_argument("--version", action="version", version=f"amazons {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    args = parser.parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            warnings.simplefilter("always", UserWarning)
            _COMMANDS[args.command].run(args)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"amazons {args.command}: {_options.in_flags(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return 0
