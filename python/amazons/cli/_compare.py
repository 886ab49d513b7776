"""Compare training runs by the mean of their curves across seeds."""

import argparse
import glob
import os

from .._runs.compare import compare
from .._support.files import replacing, writable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        metavar="[LABEL=]FOLDER",
        help="as in: wide=runs/a0 runs/a1 narrow=runs/b0,runs/b1 deep='runs/c*'. "
        "A folder before any label is a label of its own",
    )
    parser.add_argument(
        "--x", default="steps", metavar="COLUMN", help="such as seconds (default: steps)"
    )
    parser.add_argument(
        "--y", default="elo", metavar="COLUMN", help="any that is logged (default: elo)"
    )
    parser.add_argument("--out", metavar="FILE", help="write the plot, as SVG")


def run(args: argparse.Namespace) -> None:
    if args.out:
        if not args.out.lower().endswith(".svg"):
            raise ValueError(f"the plot is SVG, so --out must end in .svg, not {args.out!r}")
        writable(args.out)
    runs, label = dict[str, list[str]](), None
    for word in args.runs:
        if "=" in word and not os.path.exists(word):
            label, _, word = word.partition("=")
        runs.setdefault(word if label is None else label, []).extend(_folders(word))
    print(result := compare(runs, args.x, args.y))
    if args.out:
        with replacing(args.out) as file:
            file.write(result.svg().encode())


def _folders(word: str) -> list[str]:
    """A shell does not expand a pattern that follows a label."""
    if os.path.exists(word):
        return [word]
    parts = filter(None, word.split(","))
    return [folder for part in parts for folder in sorted(glob.glob(part)) or [part]]
