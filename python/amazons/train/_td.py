"""Temporal-difference learning: an evaluation learns from the engine's own games."""

import contextlib
import dataclasses
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

import torch

from .. import _core
from .._analysis.evaluators import Weights, as_weights
from .._games.matches import match
from .._nn.evaluation import Evaluation, layer_sizes
from .._nn.network import as_device
from .._support import checks
from .._support.files import StrPath
from .._support.stopping import obey
from .._values.board import Board
from .._values.color import Color
from ..agents import Search
from ..selfplay._plan import Runner
from ._cluster import players
from ._folder import Folder
from ._monitor import Callback, Monitor
from ._practice import Practice, Samples
from ._run import Run
from ._td_learner import Learner

_COLUMNS = ["generation", "games", "steps", "seconds", "value_loss", "elo"]
_RECIPE = "nodes", "lam", "exploration", "opening_turns", "other_boards"
_ROWS = 50
# Most is learned early, so the ratings are closer together there.
_RATINGS, _RATING_NODES = (0.001, 0.03, 0.08, 0.2, 0.4, 0.7, 1), 1000
_LAST_GAMES, _LAST_NODES = 100, 4000
# The learning rate falls in a line, to this share of its start.
_LAST_RATE = 0.03


@dataclasses.dataclass(frozen=True)
class _Run(Run):
    start: str = Board().fen()
    hidden: Sequence[int] = (32,)
    learning_rate: float = 0.01
    batch_size: int = 512
    nodes: int = 150
    lam: float = 0.7
    exploration: float = 0.2
    opening_turns: int = 4
    other_boards: float = 0.0
    games: int = 64
    window: int = 8
    reuse: float = 4.0

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(
            {
                name: checks.share(name, vars(self)[name])
                for name in ("lam", "exploration", "other_boards")
            },
            hidden=layer_sizes(self.hidden),
            learning_rate=checks.share("learning_rate", self.learning_rate),
            batch_size=checks.integer("batch_size", self.batch_size, most=10**6),
            nodes=checks.integer("nodes", self.nodes),
            opening_turns=checks.integer("opening_turns", self.opening_turns, 0, 128),
            games=checks.integer("games", self.games, most=100_000),
            window=checks.integer("window", self.window, most=10_000),
            reuse=checks.positive("reuse", self.reuse, 1000),
        )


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
        seed: The default is 0. With `steps` alone, a run repeats exactly on the same machine.
        device: Where PyTorch runs the module.
        out: A new or empty folder for the settings, the checkpoints and the curve.
        resume: Go on from the last checkpoint in `out`, under its settings. Only the budget can
            change, and it counts what is already spent.
        ray: The address of a Ray cluster on which to play the games.
        progress: Show a progress bar, and end with a match against ``greedy``.
        callback: Called with each row of ``curve.csv``, as a dict, and the module. Returning
            ``False`` ends the run as Ctrl-C does.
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
    given = locals()
    folder, device = None if out is None else Folder(out, "td", _COLUMNS), as_device(device)
    if checks.flag("resume", resume) and not folder:
        raise ValueError("resume=True needs out=, the folder of the run")
    before = folder.reopen() if folder and resume else None
    variant = {"misere": misere, "teams": teams, "first": first}
    settings = {name: given[name] for name in vars(_Run()) if name not in ("start", "misere")}
    run = _Run.asked(setup, variant, before, **settings)
    model = _model(run, evaluation, folder).to(device)
    if hidden is not None and run.hidden != model._sizes:
        raise ValueError("hidden= is for a new evaluation: the one given has its own layers")
    run = dataclasses.replace(run, hidden=model._sizes)
    as_weights(model).for_position(run.board._history)

    with players(ray) as cluster, Monitor(run, folder, progress, callback, _RATINGS) as monitor:
        try:
            _train(run, model, monitor, *cluster)
        except KeyboardInterrupt:
            if folder:
                model.save(folder.model)
            raise
        if progress:
            monitor.summary = _last_match(run, model)
    return model


def _model(run: _Run, evaluation: Evaluation | StrPath | None, folder: Folder | None) -> Evaluation:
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


def _train(run: _Run, model: Evaluation, monitor: Monitor, runner: Runner, shards: int) -> None:
    """A generation's games are played with the weights from before the last one was learned. So
    playing and learning overlap, and which of them ends first changes nothing."""
    recipe = {name: vars(run)[name] for name in _RECIPE}

    def play(generation: int, weights: Weights) -> list[list[Samples]]:
        job = Practice(run.board, recipe, _core.Rng(run.seed, generation).seed(), run.games)
        played = dict(runner(job, weights, range(shards), lambda games: None))
        return [played[shard] for shard in range(shards)]

    def record(loss: float | str) -> None:
        agent = Search(nodes=_RATING_NODES, evaluation=model)
        monitor.record(model, agent, generation=generation, games=games, value_loss=loss)

    generation, games = (int(monitor.last.get(name, 0)) for name in ("generation", "games"))
    if not monitor.last:
        # A run that is killed at once can then resume from the weights that it was given.
        record("")
    learner = Learner(model, run.batch_size, run.reuse)
    with _beside() as thread:
        playing = thread.submit(play, generation + 1, as_weights(model))
        while monitor.done < 1:
            played = _awaited(playing)
            generation, games = generation + 1, games + shards * run.games
            monitor.advance(sum(len(targets) for (_, targets), _ in played))
            if monitor.done < 1:
                playing = thread.submit(play, generation + 1, as_weights(model))
            # The first games are so poor that they are soon best forgotten.
            window = min(run.window, 1 + generation // 3)
            rate = run.learning_rate * max(_LAST_RATE, 1 - monitor.done)
            loss = learner.learn(played, window, rate, run.seed + generation)
            if monitor.passed(_ROWS) or monitor.rating_due:
                record(round(loss, 5))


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


def _awaited(games: Future[list[list[Samples]]]) -> list[list[Samples]]:
    # On Windows, a wait with no timeout cannot be ended by Ctrl-C.
    while not wait([games], timeout=0.2).done:
        pass
    return games.result()


def _last_match(run: _Run, model: Evaluation) -> str:
    agent = Search(nodes=_LAST_NODES, evaluation=model)
    result = match(agent, "greedy", games=_LAST_GAMES, setup=run.board, seed=run.seed)
    score = f"{result.wins} of {len(result.games)} games"
    rated = f"That is with {_RATING_NODES:,} nodes a turn."
    return f"{rated}\nWith {_LAST_NODES:,} nodes it won {score} against greedy."
