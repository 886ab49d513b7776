"""Train an agent by self-play: with PPO on 6x6, unless the flags say otherwise."""

import argparse
import inspect
import re
import shlex
import shutil
import sys
import time
import typing
from pathlib import Path
from typing import Any

from .. import train
from .._runs.folder import read_settings
from .._runs.run import Run, resuming
from .._values.board import Board
from . import _options

_ALGORITHMS = "ppo", "alphazero", "td"
# What the trainers' own docstrings leave to the manual.
_SHARED = {
    "minutes": "stop after this long, not counting ratings",
    "steps": "stop after this many: actions in ppo, searched actions in alphazero, turns in td",
    "seed": "with --steps alone, a run on a CPU repeats on the same machine and threads",
    "device": "a PyTorch device, such as cuda (default: cpu)",
    "threads": "the most cores to use (default: all)",
    "keep": "keep this many checkpoints, and only the replay buffer's games (default: all)",
    "rate_every": "rate after each multiple of this many steps (default: in a tenth of the time)",
    "rate_games": "for each rating (default: 100, and 200 for the last)",
    "tensorboard": "write the curve for TensorBoard too",
    "learning_rate": "it decays linearly, in alphazero after a third of the run",
    "opening_turns": "the most random turns at the start of a game",
    "network": "a checkpoint to fine-tune (default: random weights)",
    "territory": "observe the territory planes, or those and the lookahead planes",
    "evaluation": "a saved evaluation to fine-tune (default: random weights)",
    "simulations": "of the tree search, for each destination and each arrow",
    "boards": "the number of environments (default: 512 on a CPU, 4,096 on a GPU)",
    "shaping": "the weight of a potential-based reward for territory",
    "channels": "the width of a new network",
    "blocks": "the depth of a new network",
    "architecture": "of a new model: graph or resnet, or in td counts or patterns",
    "batch_size": "samples in each update (default: by the device, and in td by the steps)",
    "endings": "the fraction of games that go on once they are decided",
    "ray": "play the games on the Ray cluster at this address",
    "games": "in each generation; with --ray, for each CPU (default: growing)",
    "window": "the generations in the replay buffer, which in td grow by default",
    "reuse": "the replay ratio: how often a sample is drawn; in alphazero 4, or 1.5 in imitation",
    "nodes": "for each turn that the engine plays, which in td grow by default",
    "lam": "the lambda of GAE, or of the TD targets",
}
_NO_FLAGS = "setup misere teams first out resume config progress callback loss optimizer schedule"


def _parameters() -> dict[str, dict[str, inspect.Parameter]]:
    """By name, and then by the trainers that have each."""
    found: dict[str, dict[str, inspect.Parameter]] = {}
    for algorithm in _ALGORITHMS:
        for name, parameter in inspect.signature(getattr(train, algorithm)).parameters.items():
            if name not in _NO_FLAGS.split():
                found.setdefault(name, {})[algorithm] = parameter
    return found


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--algorithm",
        choices=_ALGORITHMS,
        help="td learns fastest, and its default board is standard (default: ppo, on 6x6)",
    )
    _options.add_start(parser, default=None, many=True)
    parser.add_argument("--out", type=Path, help="the run's folder (default: a new one in runs/)")
    parser.add_argument(
        "--resume",
        nargs="?",
        const=True,
        default=False,
        choices=["auto"],
        help="go on with the run in --out; with auto, start one if there is none",
    )
    parser.add_argument(
        "--config", metavar="RUN", help="take the defaults from this run's settings"
    )
    groups: dict[tuple[str, ...], Any] = {}
    for name, owners in sorted(_parameters().items(), key=lambda item: (-len(item[1]), *item[1])):
        if (key := tuple(owners)) not in groups:
            groups[key] = parser.add_argument_group(
                "every trainer" if key == _ALGORITHMS else " and ".join(key)
            )
        form = _form(name, next(iter(owners.values())).annotation)
        groups[key].add_argument(f"--{name.replace('_', '-')}", help=_help(name, owners), **form)
        if name == "territory":
            plain = {"dest": name, "action": "store_const", "const": False}
            groups[key].add_argument("--no-territory", help="observe only the pieces", **plain)


def _form(name: str, annotation: Any) -> dict[str, Any]:
    from ..train._arguments import kind_of

    kind, _ = kind_of(annotation)
    if name == "territory":
        return {"nargs": "?", "const": True, "choices": ["lookahead"]}
    if typing.get_args(kind) == (int,):
        return {"type": int, "nargs": "+", "metavar": "N"}
    if kind is bool:
        return {"action": "store_const", "const": True}
    return {"type": kind, "metavar": "N"} if kind in (int, float) else {"metavar": "NAME"}


def _help(name: str, owners: dict[str, inspect.Parameter]) -> str:
    if not (meaning := _SHARED.get(name)):
        docstring = inspect.getdoc(getattr(train, next(iter(owners)))) or ""
        found = re.search(rf"^    {name}: (.*(?:\n {{8}}.*)*)", docstring, re.MULTILINE)
        meaning = " ".join(found[1].replace("`", "").split()).removesuffix(".") if found else ""
        meaning = meaning[:1].lower() + meaning[1:] if meaning[1:2].islower() else meaning
    defaults = {
        key: f"{one.default:,g}" for key, one in owners.items() if type(one.default) in (int, float)
    }
    if len(set(defaults.values())) == 1 and len(defaults) == len(owners):
        return f"{meaning} (default: {next(iter(defaults.values()))})"
    listed = ", ".join(f"{key} {value}" for key, value in defaults.items())
    return f"{meaning} (default: {listed})" if listed else meaning


def run(args: argparse.Namespace) -> None:
    if args.resume and not args.out:
        raise ValueError("--resume needs --out, the folder of the run")
    args.out = args.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    given = {name: value for name, value in vars(args).items() if value is not None}
    source = args.out if resuming(args.out, args.resume) else args.config
    settings = source and (Path(source, "settings.json") if Path(source).is_dir() else Path(source))
    implied = read_settings(settings).config.get("algorithm") if settings else "ppo"
    algorithm, _ = given.pop("algorithm", implied), given.pop("command")
    if algorithm not in _ALGORITHMS:
        raise ValueError(f"{settings} is of no trainer's run: it names the algorithm {algorithm!r}")
    for name, owners in _parameters().items():
        if name in given and algorithm not in owners:
            raise ValueError(
                f"--{name.replace('_', '-')} goes with --algorithm {' or '.join(owners)}"
            )
    getattr(train, algorithm)(**given)
    if algorithm == "td":
        _say_how_to_play(args.out)


def _say_how_to_play(out: Path) -> None:
    start = Run.open(out).start
    # Under `make run` the command is not on the PATH.
    program = ["amazons"] if shutil.which("amazons") else [sys.executable, "-m", "amazons"]
    flags = ["--black", str(out / "model.safetensors"), *["--misere"] * start.misere]
    flags += ["--setup", start.fen()] * (start.fen() != Board().fen())
    print("To play against it:", *map(_quoted, [*program, "play", *flags]))


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        # `subprocess.list2cmdline` would leave the shell's own signs, such as &, unquoted.
        return f'"{word}"' if re.search(r"[^\w\\/:.-]", word) else word
    return shlex.quote(word)
