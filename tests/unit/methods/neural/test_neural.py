"""The training loop that the neural methods share."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import RunOptions, run_experiment
from hashbench.methods.neural import METHODS
from hashbench.methods.neural.networks import TorchNetwork, hash_function, perceptron
from tests.oracles.generated import generated_counts, generated_labels, generated_tags

torch = pytest.importorskip("torch")

EXAMPLE = f"{Path(__file__).parents[4]}/examples/my_network.py:MyNetwork"


@pytest.fixture(scope="module")
def items():
    rng = np.random.default_rng(0)
    labels = generated_labels(129, 4, rng, extra_labels=0.3)
    return {"image": generated_counts(labels, 20, rng), "text": generated_tags(labels, 30, rng)}, labels


def fitted(name, items, **params):
    return hashbench.make_hasher(name, **{"n_bits": 12, "epochs": 4, "hidden": 16} | params).fit(*items)


def codes_of(model, items):
    return np.hstack([model.encode(view, items[0][view]) for view in model.dimensions_])


def normalised(**options):
    layers = perceptron(5, 9, 4)
    layers.append(norm := torch.nn.BatchNorm1d(4, **options))
    for tensor in norm.parameters():
        torch.nn.init.normal_(tensor)
    return layers


def hooked():
    layer = torch.nn.Linear(5, 4)
    layer.register_forward_hook(lambda layer, inputs, outputs: outputs.flip(1))
    return layer


HEADS = {  # and whether NumPy can run each
    "linear": (lambda: torch.nn.Linear(5, 4, bias=False), True),
    "dropout": (lambda: perceptron(5, 9, 7, 4, dropout=0.5), True),
    "normalised": (normalised, True),
    "normalised without weights": (lambda: normalised(affine=False), True),
    "another layer": (lambda: perceptron(5, 4).append(torch.nn.Tanh()), False),
    "hooked": (hooked, False),
}


@pytest.mark.parametrize(("make_head", "is_simple"), HEADS.values(), ids=HEADS)
def test_a_hash_function_is_its_head_in_evaluation_mode(make_head, is_simple):
    torch.manual_seed(0)
    head, inputs = make_head(), torch.randn(20, 5) + 3
    head(inputs)  # moves the running statistics
    function = hash_function(head, 3, inputs[:4])
    assert all(layer.training for layer in head.modules())
    assert isinstance(function, TorchNetwork) != is_simple
    np.testing.assert_allclose(function(inputs.numpy()), head.eval()(inputs).detach()[:, :3], atol=1e-5)


@pytest.mark.parametrize("name", [name for name in METHODS if hashbench.make_hasher(name).cross_modal])
def test_a_cross_modal_method_takes_three_views(name, items):
    views = items[0] | {"third": items[0]["image"][:, :7]}
    assert len(np.unique(fitted(name, (views, items[1])).encode("third", views["third"]), axis=0)) > 1


def test_a_fit_neither_reads_nor_changes_pytorchs_global_state(items):
    codes = []
    for seed in (1, 2):
        before = torch.manual_seed(seed).get_state()
        with torch.no_grad():
            codes.append(codes_of(fitted("dsph", items), items))
        assert torch.equal(torch.get_rng_state(), before)
    assert np.array_equal(*codes)


def test_a_checkpoint_is_the_model_that_stopping_there_would_give(items):
    model = fitted("csq", items, epochs=5, checkpoint_every=2)
    assert (list(model.epoch_functions_), model.epoch_, len(model.objective_)) == ([2, 4, 5], 5, 5)
    assert np.array_equal(codes_of(model.at_epoch(2), items), codes_of(fitted("csq", items, epochs=2), items))
    assert np.array_equal(codes_of(model.at_epoch(5), items), codes_of(model, items))
    assert not np.array_equal(codes_of(model.at_epoch(2), items), codes_of(model, items))


class Relapsing(hashbench.NeuralHasher):
    """Learns the classes for 10 epochs, and then to give every item one code."""

    supervised = True
    rate: float = 0.05

    def _prepare(self, training):
        self.classifier = torch.nn.Linear(self.n_bits, training.labels.shape[1])
        self.seen_, self.first_weights_ = len(training.labels), self.classifier.weight.detach().clone()
        self.weights_ = self.classifier.weight

    def _loss(self, outputs, batch):
        if batch.epoch >= 10:
            return (outputs[0] - 9).square().mean()
        return torch.nn.functional.cross_entropy(self.classifier(outputs[0].tanh()), batch.labels)


def test_held_out_items_choose_the_epoch_and_are_not_trained_on(items):
    last, chosen = (Relapsing(epochs=25, hidden=16, held_out=share).fit(*items) for share in (0, 0.4))
    assert (last.epoch_, last.seen_) == (25, 129)
    assert chosen.epoch_ < 20
    assert chosen.seen_ == len(chosen.trained_rows_) == 77
    assert (
        len(np.unique(codes_of(chosen, items), axis=0)) > len(np.unique(codes_of(last, items), axis=0)) == 1
    )
    assert not torch.equal(last.weights_, last.first_weights_)
    assert not hasattr(last, "classifier")


def test_an_unsupervised_method_chooses_its_epoch_without_labels(items):
    model = fitted("ucch", (items[0], None), held_out=0.2)
    assert len(model.learned_codes("text")) == len(model.trained_rows_) == 103


@pytest.mark.parametrize(("name", "epochs"), [("dcmh", 9), ("dpsh", 9), ("bihalf", 9), ("dnph", 30)])
def test_a_diverging_loss_is_an_error_that_says_so(name, epochs, items):
    with pytest.raises(FloatingPointError, match=r"diverged in epoch \d+ of .*`rate` below 1e\+06"):
        fitted(name, items, rate=1e6, epochs=epochs)


def test_a_gpu_that_is_not_there_is_refused(items):
    with pytest.raises(hashbench.InputError, match="PyTorch sees"):
        fitted("csq", items, device="cuda:99")


def test_the_example_keeps_the_contract():
    assert hashbench.check_hasher(type(hashbench.make_hasher(EXAMPLE)), epochs=2)


class Gated(torch.nn.Module):
    def __init__(self, n_inputs, n_outputs):
        super().__init__()
        self.norm, self.activation = torch.nn.BatchNorm1d(n_inputs), torch.nn.functional.gelu
        self.layers = torch.nn.ModuleList([torch.nn.Linear(n_inputs, n_outputs) for _ in range(2)])
        self.dropout = torch.nn.Dropout(0.5)

    def forward(self, rows):
        rows = self.dropout(self.norm(rows))
        return self.layers[0](rows) * self.activation(self.layers[1](rows))


class WithOwnLayers(Relapsing):
    def _head(self, position, n_inputs):
        return Gated(n_inputs, self.n_bits)


class WithOwnLoop(hashbench.Hasher):
    def _fit(self, views, labels, rng):
        self.network_ = Gated(20, self.n_bits).double().eval()

    def _project(self, view, features):
        return self.network_(torch.tensor(features)).detach().numpy()


@pytest.mark.parametrize("model", [WithOwnLayers(epochs=2), WithOwnLoop()], ids=["our loop", "its own"])
def test_a_plugins_network_is_saved_without_pickle(model, items, tmp_path):
    hashbench.save_model(model.fit(*items), tmp_path / "model.h5")
    loaded = hashbench.load_model(tmp_path / "model.h5", type(model))
    assert np.array_equal(codes_of(loaded, items), codes_of(model, items))


WITHOUT_PYTORCH = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)

import numpy as np, pytest, hashbench
from hashbench.methods.registry import find_method, method_names

assert all(find_method(name)().get_params() for name in method_names())
np.save("codes.npy", hashbench.load_model("model.h5").encode("image", np.load("rows.npy")))
with pytest.raises(hashbench.InputError, match=r"DCMH needs torch.*neural"):
    hashbench.run({"dataset": "mfeat", "methods": ["itq", "dcmh"]})
"""


def test_without_pytorch_a_saved_network_encodes_and_training_says_what_to_install(items, tmp_path):
    model = fitted("orthohash", items)
    hashbench.save_model(model, tmp_path / "model.h5")
    np.save(tmp_path / "rows.npy", items[0]["image"])
    subprocess.run([sys.executable, "-c", WITHOUT_PYTORCH], cwd=tmp_path, check=True)
    assert np.array_equal(np.load(tmp_path / "codes.npy"), codes_of(model, items))


def test_a_plugin_may_be_the_first_to_import_pytorch_and_a_diverging_trial_fails_alone():
    methods = [{"name": EXAMPLE, "params": {"epochs": 1}}, {"name": "dpsh", "params": {"rate": 1e9}}]
    config = {"dataset": "mfeat", "tasks": "fou->fou", "bits": 8, "seeds": 0, "methods": methods}
    results = run_experiment(load_experiment(config), RunOptions(jobs=1))
    assert results.cells["status"].tolist() == ["done", "failed"]
    assert "DPSH diverged in epoch" in results.cells["reason"][1]
    assert results.scores["label"].tolist() == ["MyNetwork"]


def test_the_ported_script_runs_with_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = {
        "name": EXAMPLE.replace("my_network.py:MyNetwork", "my_script.py:MyScript"),
        "params": {"epochs": 3},
    }
    config = {"dataset": "mfeat", "tasks": "kar->kar", "bits": 16, "seeds": [0, 1], "methods": [script]}
    scores = run_experiment(load_experiment(config), RunOptions(jobs=2)).scores
    assert (scores["value"] > 0.6).tolist() == [True, True]
