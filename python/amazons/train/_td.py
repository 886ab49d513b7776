"""Temporal-difference learning: an evaluation learns from the engine's own games."""

import contextlib
import dataclasses
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from .. import _core
from .._analysis.evaluators import Weights, as_weights
from .._games.matches import match
from .._nn.evaluation import Evaluation
from .._nn.network import as_device
from .._support.files import StrPath
from .._support.stopping import awaited, obey
from .._values.board import Board
from .._values.color import Color
from ..agents import Search
from ..selfplay._plan import Runner
from ._cluster import players
from ._folder import Folder
from ._monitor import Callback, Monitor, Watchers
from ._practice import Practice, Samples
from ._settings import TdRun
from ._td_learner import Learner

_COLUMNS = ["generation", "games", "steps", "seconds", "value_loss", "elo", "elo_search"]
_RECIPE = "nodes", "lam", "exploration", "opening_turns", "other_boards"
_ROWS = 50
# Most is learned early, so the ratings are closer together there.
_RATINGS = 0.001, 0.03, 0.08, 0.2, 0.4, 0.7, 1
_LAST_GAMES, _LAST_NODES = 100, 4000
# The learning rate falls in a line, to this share of its start.
_LAST_RATE = 0.03


def td(
    setup: Board | str | None = None,
    *,
    evaluation: Evaluation | StrPath | None = None,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    device: str | torch.device = "cpu",
    out: StrPath | None = None,
    resume: bool = False,
    ray: str | None = None,
    progress: bool = True,
    callback: Callback | None = None,
    tensorboard: bool = False,
    hidden: int | Sequence[int] | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    nodes: int | None = None,
    lam: float | None = None,
    exploration: float | None = None,
    opening_turns: int | None = None,
    other_boards: float | None = None,
    games: int | None = None,
    window: int | None = None,
    reuse: float | None = None,
) -> Evaluation:
    """Train an evaluation on the engine's games against itself, and return it.

    Rust plays one generation of games while PyTorch learns from the last. Ctrl-C stops early, and
    still saves and returns it. Play it with ``Search(evaluation=...)``.

    Args:
        setup, misere, teams, first: As for `Board`. The default is ``standard``.
        evaluation: A module to train in place, or what `Evaluation.load` reads. By default it
            starts from random weights.
        minutes, steps: Stop after the generation that passes either. A step is one turn. With
            neither, train for two minutes.
        seed: The default is 0. With `steps` alone, a run on a CPU repeats on the same machine.
        device: Where PyTorch runs the module.
        out: A new or empty folder for the settings, the checkpoints and the curve.
        resume: Go on from the last checkpoint in `out`, under its settings. Only the budget can
            change, and it counts what is already spent.
        ray: The address of a Ray cluster on which to play the games.
        progress: Show a progress bar, and end with a match against ``greedy``.
        callback: Called with each row of ``curve.csv``, as a dict, and the module. Returning
            ``False`` ends the run as Ctrl-C does.
        tensorboard: Write the curve for TensorBoard too, in `out`.
        hidden: As for a new `Evaluation` (32).
        learning_rate: Adam's, at the start (0.01).
        batch_size: Samples in each update (512).
        nodes: For each turn's search (150).
        lam: The share of a target that comes from later turns, as in TD(λ) (0.7).
        exploration: The side that is ahead plays at random with this chance times its value (0.2).
        opening_turns: The most random turns at the start of a game (4).
        other_boards: The share of games on random rectangles with random amazons (0).
        games: In each generation (64). With `ray`, for each CPU.
        window: The generations from which samples are drawn (8).
        reuse: How often a sample is drawn, on average (4).
    """
    arguments, folder, device = dict(locals()), Folder.of(out, "td", resume), as_device(device)
    watchers = Watchers(progress, callback, tensorboard)
    run = TdRun.asked(arguments, folder)
    model = _model(run, evaluation, folder).to(device)
    if hidden is not None and run.hidden != model._sizes:
        raise ValueError("hidden= is for a new evaluation: the one given has its own layers")
    run = dataclasses.replace(run, hidden=model._sizes)
    as_weights(model).for_position(run.board._history)

    learner = Learner(model, run.batch_size, run.reuse)
    monitor = Monitor(run, learner, folder, watchers, _COLUMNS, _RATINGS)
    with players(ray) as cluster, monitor.running():
        _train(run, learner, monitor, *cluster)
        if progress:
            monitor.summary = _last_match(run, model)
    return model


def _model(
    run: TdRun, evaluation: Evaluation | StrPath | None, folder: Folder | None
) -> Evaluation:
    if folder and folder.rows:
        saved = Evaluation.load(folder.checkpoint(len(folder.rows)))
        if not isinstance(evaluation, Evaluation):
            return saved
        if evaluation._sizes != saved._sizes:
            raise ValueError(
                f"the run's evaluation has hidden={saved._sizes}, not {evaluation._sizes}"
            )
        evaluation.load_state_dict(saved.state_dict())
    if evaluation is None:
        return Evaluation(run.hidden, run.misere, run.seed)
    if isinstance(evaluation, Evaluation):
        return evaluation
    return Evaluation.load(evaluation, misere=run.misere)


def _train(run: TdRun, learner: Learner, monitor: Monitor, runner: Runner, shards: int) -> None:
    """A generation's games are played with the weights from before the last one was learned. So
    playing and learning overlap, and which of them ends first changes nothing."""
    recipe = {name: vars(run)[name] for name in _RECIPE}

    def play(generation: int, weights: Weights) -> list[list[Samples]]:
        job = Practice(run.board, recipe, _core.Rng(run.seed, generation).seed(), run.games)
        played = dict(runner(job, weights, range(shards), lambda games: None))
        return [played[shard] for shard in range(shards)]

    generation, games = (int(monitor.last.get(name, 0)) for name in ("generation", "games"))
    if not monitor.last:
        # A run that is killed at once can then resume from the weights that it was given.
        monitor.note(generation=0, games=0)
        monitor.record()
    with _beside() as thread:
        playing = thread.submit(play, generation + 1, as_weights(learner.module))
        while monitor.done < 1:
            played = awaited(playing)
            generation, games = generation + 1, games + shards * run.games
            steps = sum(len(targets) for (_, targets), _ in played)
            monitor.advance(steps, generation=generation, games=games)
            if monitor.done < 1:
                playing = thread.submit(play, generation + 1, as_weights(learner.module))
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
    stop, threads = threading.Event(), torch.get_num_threads()
    with ThreadPoolExecutor(1, initializer=obey, initargs=(stop,)) as thread:
        try:
            torch.set_num_threads(1)
            yield thread
        finally:
            stop.set()
            torch.set_num_threads(threads)


def _last_match(run: TdRun, model: Evaluation) -> str:
    agent = Search(nodes=_LAST_NODES, evaluation=model)
    result = match(agent, "greedy", games=_LAST_GAMES, setup=run.board, seed=run.seed)
    score = f"{result.wins} of {len(result.games)} games"
    return f"With {_LAST_NODES:,} nodes it won {score} against greedy."
