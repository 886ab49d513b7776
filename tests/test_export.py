"""ONNX files, and modules that PyTorch has wrapped or put on another device."""

import json
import pickle
import random

import amazons
import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from amazons import Board, Positions, VectorEnv, selfplay, train
from amazons._models.onnx import OnnxNetwork
from amazons.agents import Neural
from helpers import run_python
from onnx import TensorProto, helper
from stored import DATA
from test_own_networks import TINY, Mlp, mlp, run, same, unmeasured  # noqa: F401

pytestmark = pytest.mark.exports


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    train.export("trained-6x6", path := tmp_path_factory.mktemp("export") / "net.onnx")
    return path


@pytest.mark.parametrize(("setup", "rows"), [("6x6", 1), ("6x6", 37), ("q6/7/7/7/6Q w", 5)])
def test_an_export_answers_as_its_module_for_any_batch_and_size(exported, setup, rows):
    module, file = train.Network.load("trained-6x6"), OnnxNetwork.read(str(exported))
    obs = Positions(setup).children(limit=rows)[0].observations(file.spec.territory)
    for ours, theirs in zip(module.evaluate(obs), file(obs), strict=True):
        assert np.abs(ours - theirs).max() < 1e-4


def test_an_export_plays_everywhere_without_pytorch(exported, tmp_path):
    script = f"""
import sys; sys.modules["torch"] = None
import amazons
path = {str(exported)!r}
assert amazons.match(path + ":simulations=4", "random", games=6, setup="6x6", seed=0).wins == 6
envs = amazons.VectorEnv(3, "6x6", opponent=path, side="black"); envs.reset(seed=0)
amazons.selfplay.generate(path, games=2, simulations=2, setup="6x6", out={str(tmp_path)!r})
found = amazons.analyse(amazons.Board("6x6"), nodes=20, evaluation=path)
print(found.nodes, len(envs.board(0).arrows))
"""
    assert run_python(script) == "20 1"
    assert b"site-packages" not in exported.read_bytes()
    agent = Neural(exported, simulations=3)
    assert pickle.loads(pickle.dumps(agent)).select(Board("6x6")) == agent.select(Board("6x6"))


def test_a_stored_export_plays_as_its_checkpoint():
    obs = Board(TINY).observation()[None]
    logits, value = OnnxNetwork.read(str(DATA / "export-1.onnx"))(obs)
    assert [*logits[0], *value] == pytest.approx(np.loadtxt(DATA / "checkpoint-1.txt"), abs=1e-5)


def test_a_run_of_ones_own_module_is_playable_by_its_folder(tmp_path):
    module = run("ppo", network=mlp(), out=tmp_path)
    games = [amazons.play(agent, "greedy", TINY, seed=0).moves for agent in (module, tmp_path)]
    assert games[0] == games[1]
    with pytest.raises(ValueError, match="another size than 6x6"):
        Neural(tmp_path).select(Board("6x6"))
    run("ppo", out=tmp_path / "plain")
    assert amazons.play(f"{tmp_path / 'plain'}:simulations=2", "random", TINY).moves


def test_a_module_that_cannot_be_exported_leaves_no_file(tmp_path):
    class Branching(Mlp):
        def forward(self, obs):
            return super().forward(torch.from_numpy(obs.numpy() + int(obs.sum() > 0)))

    with pytest.raises(ValueError, match="Branching cannot be exported to ONNX"):
        train.export(Branching(), tmp_path / "a.onnx", TINY)
    with pytest.raises(ValueError, match=r"must end in \.onnx"):
        train.export(mlp(), tmp_path / "a.pt", TINY)
    assert not list(tmp_path.iterdir())


def foreign(shape=(2, 7, 4, 4), outputs=("a", "b"), about=None, external=False):
    """A file from elsewhere: its logits are the plane of empty squares, and its batch is fixed."""
    numbers = {"plane": [3], "flat": [0, -1], "axes": [1, 2, 3]}
    constants = [onnx.numpy_helper.from_array(np.array(v), name) for name, v in numbers.items()]
    if external:
        onnx.external_data_helper.set_external_data(constants[0], "weights.bin")
    nodes = [
        helper.make_node("Gather", ["x", "plane"], ["empty"], axis=1),
        helper.make_node("Reshape", ["empty", "flat"], ["a"]),
        helper.make_node("ReduceMean", ["x", "axes"], ["b"], keepdims=0),
    ]
    ends = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
    results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
    graph = helper.make_graph(nodes, "foreign", ends, results, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    helper.set_model_props(model, {"amazons": json.dumps(about)} if about else {})
    return model.SerializeToString()


def test_a_file_from_elsewhere_plays_if_its_shapes_fit(tmp_path):
    (path := tmp_path / "jax.onnx").write_bytes(foreign())
    assert len(amazons.match(f"{path}:simulations=5", "random", games=3, setup=TINY).games) == 3
    VectorEnv(5, TINY, opponent=path, side="black").reset(seed=0)
    assert selfplay.generate(path, games=3, setup=TINY, out=tmp_path / "games")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (foreign(shape=(2, 7, 4, 5)), "another size than 4x4"),
        (foreign(shape=("n", 7, 4, 4, 1)), "must have one input"),
        (foreign(outputs=["b", "a"]), "logits must be"),
        (foreign(about={"misere": True}), "trained for misère"),
        (foreign(about={"encoding": 99}), "upgrade amazons"),
        (foreign(about={"version": "x"}), "it has no version"),
        (foreign(about={"sizes": 1}), "is damaged"),
        (foreign(external=True), "keeps its weights in other files"),
        (foreign()[:-40], "is damaged"),
        (b"", "is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_does_not_suit_is_refused(content, cause, tmp_path):
    (path := tmp_path / "bad.onnx").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        Neural(path).select(Board(TINY))


def test_any_metadata_or_damage_plays_or_is_refused(tmp_path):
    rng, path, whole = random.Random(0), tmp_path / "odd.onnx", foreign(about={"version": 1})
    odd = [None, True, -1, 1e999, "é", [], {"version": 1}, [[]] * 3, 10**400]
    keys = "version", "encoding", "misere", "teams", "territory"
    contents = [foreign(about=about) for about in odd + [{k: v} for k in keys for v in odd]]
    for at in rng.choices(range(len(whole)), k=150):
        contents.append(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
    played, refused = 0, []
    for content in contents:
        path.write_bytes(content)
        try:
            played += Neural(path).select(Board(TINY)) in Board(TINY).legal_moves
        except (ValueError, RuntimeError) as error:
            refused.append(str(error))
    assert min(played, len(refused)) > 10
    assert played + len(refused) == len(contents)


WRAPPERS = {
    "compiled": lambda module: torch.compile(module, backend="eager"),
    "parallel": torch.nn.DataParallel,
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=list(WRAPPERS))
def test_a_wrapped_module_trains_saves_and_resumes_as_the_plain_one(wrap, tmp_path):
    def network():
        torch.manual_seed(0)
        return train.Network((7, 4, 4), channels=4)

    run("alphazero", network=wrap(network()), steps=1, out=tmp_path / "ours")
    assert same(
        train.Network.load(tmp_path / "ours/model.safetensors"),
        run("alphazero", network=network(), steps=1),
    )
    run("ppo", network=wrap(mlp()), steps=1, out=tmp_path / "own")
    mlp().load_state_dict(safetensors.torch.load_file(tmp_path / "own/model.safetensors"))
    run("ppo", network=mlp(), steps=300, out=tmp_path / "own", resume=True)
    assert repr(Neural(wrap(mlp()))) == "Mlp"


def test_an_old_pytorch_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.8.1"))
    with pytest.raises(ValueError, match="upgrade torch"):
        train.export("trained-6x6", tmp_path / "net.onnx")


def test_nothing_is_forced_on_a_device_that_may_lack_it():
    with torch.device("meta"):
        network, evaluation = train.Network((7, 4, 4)), train.Evaluation()
        logits, value = network(torch.zeros(2, 7, 4, 4))
        assert evaluation(torch.zeros(3, 65)).shape == (3,)
    (logits.sum() + value.sum()).backward()
    (optimiser := train.Muon(network)).step()
    assert optimiser.defaults["foreach"] is None
    assert {tensor.device.type for tensor in evaluation.state_dict().values()} == {"meta"}
