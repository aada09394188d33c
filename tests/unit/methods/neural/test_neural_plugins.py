"""What a researcher brings to the loop: layers, optimisers, schedules, losses, devices and many classes."""

import tracemalloc
from copy import deepcopy
from functools import partial

import numpy as np
import pytest

import hashbench
from hashbench.core.progress import listening_to_steps
from hashbench.methods.neural import METHODS

torch = pytest.importorskip("torch")
nn, schedulers = torch.nn, torch.optim.lr_scheduler

CLASSES = np.arange(96) % 4
VIEWS = {
    name: np.random.default_rng(width).normal(size=(96, width)) + 2 * np.eye(width)[CLASSES]
    for name, width in (("image", 10), ("text", 6))
}


def pair_loss(codes, labels):
    return (codes @ codes.T / codes.shape[1] - labels @ labels.T).square().mean()


class Mine(hashbench.NeuralHasher):
    supervised = True
    n_bits: int = 8
    epochs: int = 3
    batch_size: int = 32
    hidden: int = 16

    def _loss(self, outputs, batch):
        return pair_loss(outputs[0].tanh(), batch.labels)


def fit(*, device="cpu", params=None, **members):
    return type("Variant", (Mine,), members)(device=device, **params or {}).fit(VIEWS, CLASSES)


def weights_of(network):
    return torch.cat([tensor.detach().flatten() for tensor in network.parameters()])


# Optimisers and schedules.

RECIPES = {
    "a class": (torch.optim.RMSprop, None, "epoch"),
    "by epoch": (partial(torch.optim.SGD, momentum=0.9), partial(schedulers.StepLR, step_size=1), "epoch"),
    "by step": (torch.optim.AdamW, partial(schedulers.OneCycleLR, max_lr=0.1, total_steps=9), "step"),
}


@pytest.mark.parametrize(("kind", "make_schedule", "schedule_by"), RECIPES.values(), ids=RECIPES)
def test_a_fit_is_the_usual_pytorch_loop(kind, make_schedule, schedule_by):
    network = nn.Sequential(nn.Linear(10, 16), nn.BatchNorm1d(16), nn.GELU(), nn.Linear(16, 8))
    twin, batches = deepcopy(network), []

    def loss(self, outputs, batch):
        batches.append(batch.rows)
        return Mine._loss(self, outputs, batch)

    model = fit(
        _head=lambda *_: network,
        _loss=loss,
        optimiser=kind,
        _schedule=lambda self, optimiser, steps_per_epoch: make_schedule and make_schedule(optimiser),
        schedule_by=schedule_by,
        params={"rate": 0.01, "weight_decay": 0.1, "checkpoint_every": 1},
    )

    inputs = torch.from_numpy(model.functions_["image"].steps[0](VIEWS["image"].astype("f")))
    optimiser, losses = kind(twin.parameters(), lr=0.01, weight_decay=0.1), []
    schedule = make_schedule and make_schedule(optimiser)
    for step, rows in enumerate(batches, 1):
        optimiser.zero_grad()
        losses.append(pair_loss(twin(inputs[rows]).tanh(), torch.eye(4)[CLASSES][rows]))
        losses[-1].backward()
        optimiser.step()
        if schedule and (schedule_by == "step" or step % 3 == 0):
            schedule.step()
    torch.testing.assert_close(network.state_dict(), twin.state_dict())
    np.testing.assert_allclose(model.objective_, torch.stack(losses).detach().view(3, 3).mean(1), rtol=1e-5)


def test_rate_scales_every_group_of_the_first_optimiser():
    rates = []

    def optimiser(self, parameters):
        self.sgd = torch.optim.SGD([{"params": parameters[:2], "lr": 0.5}, {"params": parameters[2:]}], 1)
        return self.sgd

    def loss(self, outputs, batch):
        rates.append([group["lr"] for group in self.sgd.param_groups])
        return Mine._loss(self, outputs, batch)

    fit(_optimiser=optimiser, _loss=loss, _rate=lambda self, epoch: self.rate * (1 - epoch / 3))
    np.testing.assert_allclose(rates, np.outer(1 - np.arange(9) / 9, [0.5, 1]))


def test_an_optimiser_may_need_a_closure_and_a_schedule_the_loss():
    made = []

    def schedule(self, optimiser, steps_per_epoch):
        made.append(schedulers.ReduceLROnPlateau(optimiser))
        return made[0]

    lbfgs = partial(torch.optim.LBFGS, max_iter=4, line_search_fn="strong_wolfe")
    model = fit(_optimiser=lambda self, parameters: lbfgs(parameters), _schedule=schedule)
    assert made[0].best == min(model.objective_) < model.objective_[0] / 2


@pytest.mark.parametrize("setting", ["lr", "weight_decay"])
def test_an_optimisers_own_setting_is_never_silently_replaced(setting):
    with pytest.raises(ValueError, match="would override"):
        fit(optimiser=partial(torch.optim.SGD, **{setting: 0.1}))


def test_parameters_in_a_list_are_trained():
    def prepare(self, training):
        self.shifts_ = [nn.Parameter(torch.zeros(8)), {"more": torch.zeros(8, requires_grad=True)}]

    def loss(self, outputs, batch):
        return Mine._loss(self, [outputs[0] + self.shifts_[0] + self.shifts_[1]["more"]], batch)

    first, others = fit(_prepare=prepare, _loss=loss).shifts_
    assert first.all()
    assert others["more"].all()


# What a fit tells.


def test_named_terms_are_added_and_logged_and_each_epoch_is_reported():
    def loss(self, outputs, batch):
        late = {"late": torch.tensor(3.0 * batch.step)} if batch.epoch == 1 else {}
        return {"pairs": Mine._loss(self, outputs, batch)} | late

    steps = []
    with listening_to_steps(steps.append):
        model = fit(_loss=loss)
    assert model.loss_terms_ == {"pairs": fit().objective_, "late": [0, 3, 0]}
    np.testing.assert_allclose(model.objective_, np.sum(list(model.loss_terms_.values()), axis=0), rtol=1e-6)
    assert [(step.unit, step.number, step.total, step.loss) for step in steps] == [
        ("epoch", epoch, 3, loss) for epoch, loss in enumerate(model.objective_, 1)
    ]


def test_one_nan_loss_stops_the_fit_and_names_its_epoch():
    def loss(self, outputs, batch):
        assert (batch.epoch, batch.step) <= (1, 1)
        return Mine._loss(self, outputs, batch) + (np.nan if (batch.epoch, batch.step) == (1, 1) else 0)

    with pytest.raises(FloatingPointError, match="in epoch 2 of 3: its loss is nan"):
        fit(_loss=loss)


def test_a_loss_for_each_item_is_refused():
    with pytest.raises(ValueError, match=r"shape \(32,\), and must be one number"):
        fit(_loss=lambda self, outputs, batch: outputs[0].square().sum(dim=1))


CUTS = {
    "sign": torch.sign,
    "round": torch.round,
    "comparison": lambda outputs: (outputs > 0).float(),
    "detach": torch.detach,
}


@pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)
@pytest.mark.parametrize("has_classifier", [False, True])
def test_a_loss_that_passes_no_gradient_is_an_error(cut, has_classifier):
    class Cut(Mine):
        weight_decay: float = 0.1  # which moves the weights all the same

        def _prepare(self, training):
            self.after = nn.Linear(self.n_bits, 5) if has_classifier else nn.Identity()

        def _loss(self, outputs, batch):
            return pair_loss(self.after(cut(outputs[0])), batch.labels)

    with pytest.raises(ValueError, match="learned nothing: no weight of its network got a gradient"):
        Cut().fit(VIEWS, CLASSES)
    with pytest.raises(AssertionError, match="no weight of its network got a gradient"):
        hashbench.check_hasher(Cut)


def test_a_view_that_the_loss_forgets_is_named():
    assert fit(cross_modal=True).notes_ == [
        "no weight of its text network got a gradient, so that is untrained"
    ]


def test_a_loss_may_have_nothing_to_learn_from_at_first():
    model = fit(
        _loss=lambda self, outputs, batch: Mine._loss(self, outputs, batch) if batch.epoch == 2 else 0
    )
    assert model.objective_[:2] == [0, 0]
    assert not model.notes_


# Frozen layers.


class FreezesItself(nn.Sequential):
    def train(self, mode=True):
        super().train(mode)
        self[0].eval()
        return self


@pytest.mark.parametrize(
    "params", [{}, {"checkpoint_every": 1, "held_out": 0.25}], ids=["last", "each epoch"]
)
@pytest.mark.parametrize("way", ["eval", "override", "in the loss"])
def test_a_frozen_layer_stays_frozen_and_the_others_train(way, params):
    frozen, free = nn.BatchNorm1d(10).requires_grad_(False), nn.BatchNorm1d(8)
    members = {"_head": lambda *_: FreezesItself(frozen, nn.Linear(10, 8), free)}
    if way == "eval":
        members = {"_head": lambda *_: nn.Sequential(frozen.eval(), nn.Linear(10, 8), free)}
    if way == "in the loss":
        members = {
            "_head": lambda *_: nn.Sequential(nn.Linear(10, 8), free),
            "_prepare": lambda self, training: setattr(self, "teacher", frozen.eval()),
            "_loss": lambda self, outputs, batch: (outputs[0] - self.teacher(torch.ones(2, 10))[0, 0]).std(),
        }
    fit(params=params, **members)
    assert (frozen.num_batches_tracked, free.num_batches_tracked) == (0, 9)
    assert weights_of(frozen).tolist() == [1] * 10 + [0] * 10


# Devices.


@pytest.fixture
def broken_gpu(monkeypatch):
    if torch.cuda.is_available():
        pytest.skip("needs a machine on which CUDA does not start")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


@pytest.mark.usefixtures("broken_gpu")
def test_a_gpu_that_is_listed_but_cannot_start(caplog):
    assert fit(device="auto").device_ == "cpu"
    assert "The GPU cannot start" in caplog.text
    with pytest.raises(hashbench.InputError, match=r"cuda cannot start: .*`device: cpu`"):
        fit(device="cuda")


def test_new_tensors_follow_the_model(monkeypatch):
    """PyTorch's `meta` device, which holds no values, stands in for a GPU."""
    monkeypatch.setattr("hashbench.methods.neural.devices._choose_device", lambda *_: torch.device("meta"))

    def prepare(self, training):
        self.centres = training.labels.T @ torch.randn(training.n_items, 8)

    def loss(self, outputs, batch):
        raise StopIteration({each.device.type for each in (*outputs, self.centres, torch.eye(2))})

    with pytest.raises(StopIteration, match=r"^\{'meta'\}$"):
        fit(_prepare=prepare, _loss=loss)


needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@needs_gpu
def test_on_a_gpu_a_loss_written_for_the_processor_trains_alike():
    def prepare(self, training):
        self.centres = {"fixed": [torch.from_numpy(np.eye(4, 8, dtype="f"))], "free": torch.ones(8)}

    def loss(self, outputs, batch):
        targets = batch.labels @ self.centres["fixed"][0] * self.centres["free"]
        return (outputs[0] @ torch.eye(8) - targets).square().mean()

    state = torch.cuda.get_rng_state()
    on_gpu, on_cpu = (fit(device=device, _prepare=prepare, _loss=loss) for device in ("auto", "cpu"))
    assert on_gpu.device_ == torch.cuda.get_device_name(0)
    assert torch.equal(torch.cuda.get_rng_state(), state)
    np.testing.assert_allclose(on_gpu.objective_, on_cpu.objective_, rtol=1e-3)


@needs_gpu
@pytest.mark.parametrize("name", METHODS)
def test_on_a_gpu_a_built_in_method_keeps_the_contract(name):
    assert hashbench.check_hasher(type(hashbench.make_hasher(name)), epochs=3, device="cuda", held_out=0.2)


# Many classes.

SUPERVISED = [name for name in METHODS if hashbench.make_hasher(name).supervised]


@pytest.mark.parametrize("name", ["csq", "orthohash", "dpsh", "dsph"])
def test_many_classes_need_no_table_of_items_or_classes_by_classes(name):
    n_classes, features = 6000, np.random.default_rng(0).normal(size=(6000, 4))
    model = hashbench.make_hasher(name, n_bits=16, epochs=1, hidden=0, batch_size=128, device="cpu")
    model.fit(VIEWS, CLASSES)  # imports what training needs
    tracemalloc.start()
    model.fit({"image": features, "text": features}, np.arange(n_classes))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_classes**2  # bytes


@pytest.mark.parametrize("name", SUPERVISED)
def test_labels_that_are_read_by_the_batch_train_the_same_network(name, monkeypatch):
    labels = np.random.default_rng(0).random((96, 5)) < 0.3
    model = hashbench.make_hasher(
        name, n_bits=8, epochs=2, hidden=8, batch_size=32, held_out=0.2, device="cpu"
    )
    whole = list(model.fit(VIEWS, labels).objective_)
    monkeypatch.setattr("hashbench.methods.neural.batches.LABELS_HELD_WHOLE", 0)
    assert model.fit(VIEWS, labels).objective_ == whole
