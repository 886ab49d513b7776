"""What a researcher can replace in a trainer, and what its folder says of it."""

import collections
import copy
import inspect
import json
import runpy
import shutil
import threading

import pytest
import torch
from amazons import Run, train
from amazons._models import slices
from amazons.cli import main
from test_own_networks import BRIEF, TINY, Mlp, each_trainer, mlp, run, same, unmeasured  # noqa: F401
from torch import nn

Batch = collections.namedtuple("Batch", "obs")
ALL = BRIEF | {"td": {"setup": TINY, "steps": 600, "games": 16, "progress": False}}
all_trainers = pytest.mark.parametrize("name", list(ALL))


def any_run(name, **options):
    return getattr(train, name)(**ALL[name] | options)


@all_trainers
def test_a_trainer_runs_the_same_when_it_is_copied_out(name, tmp_path):
    source = inspect.getsourcefile(inspect.unwrap(getattr(train, name)))
    mine = runpy.run_path(shutil.copy(source, tmp_path / "mine.py"))[name]
    assert same(mine(**ALL[name]), any_run(name))


@each_trainer
def test_a_further_loss_trains_a_further_output_and_is_logged(name, tmp_path):
    class Counting(Mlp):
        def __init__(self):
            super().__init__()
            self.arrows = nn.Linear(16, 1)

        def forward(self, obs):
            return *super().forward(obs), {"arrows": self.arrows(obs[:, 2].flatten(1))[:, 0]}

    def loss(model, batch):
        error = model(batch.obs)[2]["arrows"] - batch.obs[:, 2].mean((1, 2))
        return getattr(train, f"{name}_loss")(model, batch) | {"arrows": error.square().mean()}

    run(name, network=Counting, loss=loss, out=tmp_path, steps=3000)
    rows = Run.open(tmp_path).rows
    assert rows[-1]["arrows"] < rows[1]["arrows"] / 2
    assert "policy_loss" in rows[-1]


@each_trainer
@pytest.mark.parametrize(
    ("loss", "error", "cause"),
    [
        (lambda model, batch: model(batch.obs)[1].mean(), TypeError, "a dict of tensors"),
        (lambda model, batch: {"mine": model(batch.obs)[1]}, TypeError, "'mine' is not"),
        (lambda m, batch: {"mine": m(batch.obs)[1].mean() / 0 * 0}, ValueError, "mine turned NaN"),
    ],
)
def test_a_bad_loss_is_named_and_spoils_no_checkpoint(name, loss, error, cause, tmp_path):
    with pytest.raises(error, match=cause):
        run(name, loss=loss, out=tmp_path)
    assert train.Network.load(tmp_path / "model.safetensors").stem.weight.isfinite().all()


@all_trainers
def test_the_optimiser_follows_the_schedule_and_a_callback_can_log(name, tmp_path):
    made, asked = [], []

    def optimizer(tensors):
        made.append(torch.optim.SGD(tensors, 0.01))
        return made[0]

    def schedule(progress):
        asked.append(progress)
        return 0.5

    def callback(row, model):
        return {"rate": made[0].param_groups[0]["lr"]}

    any_run(name, optimizer=optimizer, schedule=schedule, callback=callback, out=tmp_path)
    assert Run.open(tmp_path).rows[-1]["rate"] == 0.005
    assert asked == sorted(asked)
    assert 0 <= asked[0] < asked[-1] <= 1
    with pytest.raises(ValueError, match="pass it again"):
        any_run(name, out=tmp_path, resume=True)


@all_trainers
def test_a_learning_rate_that_is_given_applies_to_a_given_optimiser(name, tmp_path):
    made = []

    def optimizer(tensors):
        made.append(train.Muon(tensors, 0.5, weight_decay=0))
        return made[-1]

    options = {"optimizer": optimizer, "schedule": lambda progress: 1.0, "steps": 1}
    any_run(name, learning_rate=0.001, out=tmp_path / "given", **options)
    any_run(name, out=tmp_path / "own", **options)
    assert [{group["lr"] for group in one.param_groups} for one in made] == [{0.001}, {0.5}]
    rates = [Run.open(tmp_path / out).config["learning_rate"] for out in ("given", "own")]
    assert rates == [0.001, None]


def test_muon_finds_the_same_hidden_layers_in_a_module_and_in_its_parameters():
    module = torch.nn.Sequential(*(torch.nn.Linear(8, 8) for _ in range(3)))
    for given in module, module.parameters():
        assert list(map(id, train.Muon(given).param_groups[1]["params"])) == [id(module[1].weight)]


@pytest.mark.parametrize("name", ["ppo", "alphazero"])
def test_a_loss_can_invert_its_mask(name):
    def loss(model, batch):
        seen.add(batch.mask.dtype)
        return {"mine": model(batch.obs)[0].masked_fill(~batch.mask, 0).square().mean()}

    seen = set()
    run(name, loss=loss, steps=1)
    assert seen == {torch.bool}


def test_advantages_take_tensors_that_have_gradients():
    assert train.advantages([1], [0], torch.zeros(1, requires_grad=True), 0).tolist() == [1]


def test_the_average_of_the_weights_plays_and_is_saved(tmp_path):
    start = train.Network((7, 4, 4), channels=4)
    still, stuck = ({"network": copy.deepcopy(start), "out": tmp_path / name} for name in "ab")
    run("alphazero", learning_rate=0, **still)
    assert same(run("alphazero", ema=1, **stuck), start)
    assert same(train.Network.load(tmp_path / "b" / "model.safetensors"), start)
    games = ([p.read_bytes() for p in sorted(tmp_path.glob(f"{n}/data/*/*"))] for n in "ab")
    assert next(games) == next(games)


@all_trainers
@pytest.mark.parametrize("fine_tuned", [False, True])
def test_a_run_from_anothers_config_is_equal_to_it(name, fine_tuned, tmp_path):
    key, shape = ("evaluation", {"hidden": 5}) if name == "td" else ("network", {"channels": 5})
    any_run(name, out=tmp_path / "start", steps=1, **shape)
    options = {key: tmp_path / "start"} if fine_tuned else shape
    first = any_run(name, out=tmp_path / "a", seed=7, opening_turns=1, **options)
    config = Run.open(tmp_path / "a").config
    assert (config.get("channels") or config["hidden"][0], config["device"]) == (5, "cpu")
    assert (config[key] is not None) == fine_tuned
    shutil.rmtree(tmp_path / "start")
    assert main(["train", "--config", str(tmp_path / "a"), "--out", str(tmp_path / "b")]) == 0
    assert same(first, type(first).load(tmp_path / "b" / "model.safetensors"))
    other = getattr(train, name)(config=tmp_path / "a" / "settings.json", seed=8, progress=False)
    assert not same(first, other)


def test_an_unknown_key_in_a_config_is_named(tmp_path):
    run("ppo", out=tmp_path, steps=1)
    settings = json.loads((path := tmp_path / "settings.json").read_text())
    settings["config"]["lambda"] = 1
    path.write_text(json.dumps(settings))
    with pytest.raises(ValueError, match="ppo has no setting 'lambda'"):
        train.ppo(config=path)


@each_trainer
def test_the_seed_covers_a_module_that_the_run_makes(name):
    assert same(run(name, network=Mlp), run(name, network=lambda: Mlp()))
    assert not same(run(name, network=Mlp, learning_rate=0, seed=1), mlp())


@all_trainers
def test_a_run_resumes_automatically(name, tmp_path):
    first = any_run(name, out=tmp_path, resume="auto")
    assert same(any_run(name, out=tmp_path, resume="auto"), first)
    assert not same(any_run(name, out=tmp_path, resume="auto", steps=2000), first)


def test_keep_bounds_the_checkpoints_and_the_games(tmp_path):
    options = {"steps": 500, "games": 2, "window": 2}
    assert same(run("alphazero", keep=3, out=tmp_path, **options), run("alphazero", **options))
    assert len(Run.open(tmp_path).rows) > 8
    assert [len([*tmp_path.glob(f"{name}/*")]) for name in ("checkpoints", "data")] == [3, 2]


@all_trainers
@pytest.mark.parametrize("threads", [1, 2])
def test_pytorch_never_spins_and_gets_its_threads_back(name, threads):
    seen, before = set(), torch.get_num_threads()

    def schedule(_):
        seen.add(torch.get_num_threads())
        return 1

    torch.set_num_threads(3)
    try:
        any_run(name, threads=threads, schedule=schedule)
        assert (seen, torch.get_num_threads()) == ({1}, 3)
    finally:
        torch.set_num_threads(before)
    # The threads that take slices sleep between batches, and serve the whole process.
    left = {t.name for t in threading.enumerate() if not (t.daemon or "amazons slice" in t.name)}
    assert left == {"MainThread"}


@pytest.mark.parametrize("is_mean", [True, False])
def test_a_step_in_slices_equals_a_step_on_the_whole_batch(is_mean, monkeypatch):
    def loss(model, batch):
        value = model(batch.obs)[1]
        sizes.add(len(value))
        return {"loss": value.square().mean() if is_mean else value.mean().square()}

    def stepped(threads):
        sgd = {"optimizer": lambda tensors: torch.optim.SGD(tensors, 1)}
        with train.Learner(mlp(), 1, threads=threads, **sgd) as learner:
            learner.step(loss, Batch(obs))
        return torch.cat([tensor.flatten() for tensor in learner.module.parameters()])

    monkeypatch.setattr(slices, "count", lambda rows, work, threads: threads)
    obs, sizes = torch.rand(100, 11, 4, 4), set()
    assert torch.allclose(stepped(1), stepped(3), atol=1e-6)
    assert (33 in sizes) == is_mean
