"""Train an agent by self-play: with PPO on 6x6, unless the flags say otherwise."""

import argparse
import dataclasses
import re
import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from .. import train
from .._values.board import Board
from ..train._arguments import usual
from ..train._folder import read_settings
from ..train._run import PLANES
from ..train._settings import RUNS
from . import _options

# Flags that are no settings of a run, with the trainers that have them.
_OTHERS = {
    "network": (["ppo", "alphazero"], "a checkpoint to fine-tune (default: random weights)"),
    "evaluation": (["td"], "start from classic or a saved one (default: random weights)"),
    "ray": (["alphazero", "td"], "play the games on the Ray cluster at this address"),
}


def _settings() -> dict[str, dict[str, dataclasses.Field[Any]]]:
    """By name, and then by the trainers that have each."""
    found: dict[str, dict[str, dataclasses.Field[Any]]] = {}
    for algorithm, settings in RUNS.items():
        for field in settings.settings():
            found.setdefault(field.name, {})[algorithm] = field
    return found


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--algorithm",
        choices=list(RUNS),
        help="td learns fastest, and its default board is standard (default: ppo)",
    )
    _options.add_start(parser, default=None, many=True)
    parser.add_argument("--device", default="cpu", help="a PyTorch device (default: cpu)")
    parser.add_argument("--out", type=Path, help="the run's folder (default: a new one in runs/)")
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out")
    parser.add_argument("--tensorboard", action="store_true", help="write its files in --out too")
    for name, (algorithms, meaning) in _OTHERS.items():
        parser.add_argument(f"--{name}", help=f"{' and '.join(algorithms)}: {meaning}")
    group = parser.add_argument_group(
        "settings, with the trainers that have each and their defaults"
    )
    for name, fields in _settings().items():
        about = next(iter(fields.values())).metadata
        forms: dict[type, dict[str, Any]] = {
            bool: {"action": argparse.BooleanOptionalAction},
            tuple: {"type": int, "nargs": "+", "metavar": "N"},
            str: {"choices": about["limits"]},
            PLANES: {"nargs": "?", "const": True, "choices": ["lookahead"]},
        }
        form = forms.get(about["kind"], {"type": about["kind"], "metavar": "N"})
        group.add_argument(f"--{name.replace('_', '-')}", help=_help(fields), **form)
    group.add_argument(
        "--no-territory",
        dest="territory",
        action="store_const",
        const=False,
        help="only the planes of the pieces",
    )


def _help(fields: dict[str, dataclasses.Field[Any]]) -> str:
    trainers: dict[str, list[str]] = {}
    for algorithm, field in fields.items():
        meaning = field.metadata["meaning"].replace("`", "")
        trainers.setdefault(meaning, []).append(f"{algorithm} {usual(field)}".strip())
    return ". ".join(f"{meaning} ({', '.join(own)})" for meaning, own in trainers.items())


def run(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise ValueError("--resume needs --out, the folder of the run")
    args.out = args.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    given = {name: value for name, value in vars(args).items() if value is not None}
    implied = read_settings(args.out).get("algorithm", "alphazero") if args.resume else "ppo"
    algorithm, _ = given.pop("algorithm", implied), given.pop("command")
    if algorithm not in RUNS:
        raise ValueError(
            f"the run's settings.json is damaged: it names the algorithm {algorithm!r}"
        )
    owners = {name: found[0] for name, found in _OTHERS.items()} | _settings()
    for name in given.keys() & owners.keys():
        if algorithm not in owners[name]:
            raise ValueError(
                f"--{name.replace('_', '-')} goes with --algorithm {' or '.join(owners[name])}"
            )
    getattr(train, algorithm)(**given)
    if algorithm == "td":
        _say_how_to_play(args.out)


def _say_how_to_play(out: Path) -> None:
    settings = read_settings(out)
    start = Board(settings["start"])
    # Under `make run` the command is not on the PATH.
    program = ["amazons"] if shutil.which("amazons") else [sys.executable, "-m", "amazons"]
    flags = ["--black", str(out / "model.safetensors"), *["--misere"] * settings["misere"]]
    flags += ["--setup", start.fen()] * (start != Board())
    print("To play against it:", *map(_quoted, [*program, "play", *flags]))


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        # `subprocess.list2cmdline` would leave the shell's own signs, such as &, unquoted.
        return f'"{word}"' if re.search(r"[^\w\\/:.-]", word) else word
    return shlex.quote(word)
