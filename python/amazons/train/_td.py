"""Temporal-difference learning: an evaluation learns from the engine's own games."""

import contextlib
import dataclasses
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from .. import _core
from .._analysis.evaluators import Weights, as_weights
from .._games.matches import match
from .._networks.network import as_device
from .._nn.evaluation import Evaluation
from .._nn.native import NativeModule
from .._nn.patterns import PatternEvaluation
from .._nn.samples import Samples
from .._support.files import StrPath
from .._support.jobs import Runner
from .._support.stopping import awaited, executor
from ..agents import Search
from . import _arguments
from ._arguments import Setups
from ._cluster import players
from ._folder import Folder
from ._monitor import Monitor
from ._settings import TdRun
from ._td_games import TdGames
from ._td_learner import TdLearner

_COLUMNS = ["generation", "games", "steps", "seconds", "value_loss", "elo", "elo_search"]
_RECIPE = "lam", "exploration", "opening_turns", "other_boards"
_ROWS = 50
# Most is learned early, so the ratings are closer together there.
_RATINGS = 0.005, 0.015, 0.04, 0.1, 0.2, 0.4, 0.7
_LAST_GAMES, _LAST_NODES = 100, 4000
# The learning rate falls in a line, to this share of its start.
_LAST_RATE = 0.03


@_arguments.with_settings
def td(
    setup: Setups = None,
    *,
    evaluation: Evaluation | PatternEvaluation | StrPath | None = None,
    ray: str | None = None,
    **settings: Any,
) -> Any:
    """Train an evaluation on the engine's games against itself, and return it.

    Rust plays one generation of games while PyTorch learns from the last. Ctrl-C stops early, and
    still saves and returns it. Play it with ``Search(evaluation=...)``.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``standard``. Given a list of
            setups, one model learns them all, and the curve rates the first.
        evaluation: A module to train in place, or a file of one. By default it is a new one of
            the `architecture`, with random weights.
        ray: The address of a Ray cluster on which to play the games.
    """
    run, options, folder = _arguments.read("td", setup, settings)
    device = as_device(options.device)
    model = _model(run, evaluation, folder).to(device)
    own: dict[str, Any] = {
        "architecture": model._ARCHITECTURE,
        "hidden": getattr(model, "_sizes", ()),
    }
    for name, value in own.items():
        if settings.get(name) is not None and vars(run)[name] != value:
            raise ValueError(f"{name}= does not fit the evaluation, which has {_shape(model)}")
    run = dataclasses.replace(run, **own)
    as_weights(model).for_position(run.board._history)

    learner = TdLearner(model, run.batch_size, run.reuse)
    monitor = Monitor(run, learner, folder, options, _COLUMNS, _RATINGS)
    with players(ray) as cluster, monitor.running():
        _train(run, learner, monitor, *cluster)
        if options.progress:
            monitor.summary = _last_match(run, model)
    return model


def _model(
    run: TdRun, evaluation: NativeModule | StrPath | None, folder: Folder | None
) -> NativeModule:
    if folder and folder.rows:
        saved = _load(folder.checkpoint(len(folder.rows)), run.misere)
        if not isinstance(evaluation, NativeModule):
            return saved
        if (given := _shape(evaluation)) != _shape(saved):
            raise ValueError(f"the run's evaluation has {_shape(saved)}, not {given}")
        evaluation.load_state_dict(saved.state_dict())
    if evaluation is not None:
        return evaluation if isinstance(evaluation, NativeModule) else _load(evaluation, run.misere)
    if run.architecture == "patterns":
        return PatternEvaluation(run.misere, run.seed)
    return Evaluation(run.hidden, run.misere, run.seed)


def _load(path: StrPath, misere: bool) -> NativeModule:
    is_new = as_weights(path).native.architecture == "patterns"
    return (PatternEvaluation if is_new else Evaluation).load(path, misere=misere)


def _shape(model: NativeModule) -> str:
    return f"hidden={model._sizes}" if isinstance(model, Evaluation) else "architecture='patterns'"


def _train(run: TdRun, learner: TdLearner, monitor: Monitor, runner: Runner, shards: int) -> None:
    """A generation's games are played with the weights from before the last one was learned. So
    playing and learning overlap, and which of them ends first changes nothing."""

    def play(generation: int, weights: Weights, done: float) -> Samples:
        # Short searches teach much at first, but then only what a deeper search finds for itself.
        nodes = round(run.nodes * ((run.last_nodes or run.nodes) / run.nodes) ** min(done, 1))
        recipe = {name: vars(run)[name] for name in _RECIPE} | {"nodes": nodes}
        job = TdGames(run.setups, recipe, _core.Rng(run.seed, generation).seed(), run.games)
        played = dict(runner(job, weights, range(shards), lambda games: None))
        return np.concatenate([played[shard] for shard in range(shards)])

    generation, games = (int(monitor.last.get(name, 0)) for name in ("generation", "games"))
    if not monitor.last:
        # A run that is killed at once can then resume from the weights that it was given.
        monitor.note(generation=0, games=0)
        monitor.record()
    with _beside() as thread:
        playing = thread.submit(play, generation + 1, as_weights(learner.module), monitor.done)
        while monitor.done < 1:
            played = awaited(playing)
            generation, games = generation + 1, games + shards * run.games
            steps = int(np.count_nonzero(played["awaits_arrow"] == 0))
            monitor.advance(steps, generation=generation, games=games)
            if monitor.done < 1:
                playing = thread.submit(
                    play, generation + 1, as_weights(learner.module), monitor.done
                )
            # The first games are so poor that they are soon best forgotten.
            window = min(run.window, 1 + generation // 3)
            rate = run.learning_rate * max(_LAST_RATE, 1 - monitor.done)
            monitor.note(value_loss=learner.learn(played, window, rate, run.seed + generation))
            if monitor.passed(_ROWS) or monitor.rating_due:
                monitor.record()


@contextlib.contextmanager
def _beside() -> Iterator[ThreadPoolExecutor]:
    """A thread for the games, which stops when the block ends.

    PyTorch keeps to one thread meanwhile. More would only take cores from the games, and would
    make its sums depend on their number.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with executor(1) as thread:
            yield thread
    finally:
        torch.set_num_threads(threads)


def _last_match(run: TdRun, model: NativeModule) -> str:
    agent = Search(nodes=_LAST_NODES, evaluation=model)
    result = match(agent, "greedy", games=_LAST_GAMES, setup=run.board, seed=run.seed)
    score = f"{result.wins} of {len(result.games)} games"
    return f"With {_LAST_NODES:,} nodes it won {score} against greedy."
