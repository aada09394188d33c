"""Each loss against values and gradients that its original code gave for one batch of four items."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from hashbench import make_hasher
from hashbench.methods.neural import csq, dsph
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.losses import unit_rows
from hashbench.methods.neural.optimisers import SGD, Adam

torch = pytest.importorskip("torch")

RECORDED = json.loads((Path(__file__).parents[3] / "oracles/neural_losses.json").read_text())


def total(loss):
    return sum(loss.values()) if isinstance(loss, dict) else loss


class Case:
    def __init__(self, name):
        self.expected = RECORDED["cases"][name]["expected"]
        self.parameters = RECORDED["cases"][name]["parameters"]
        for key, values in (RECORDED["inputs"] | self.parameters).items():
            if isinstance(values, list):
                setattr(self, key, torch.tensor(values, dtype=torch.float32, requires_grad=key in "UVP"))
        if "Y" not in self.parameters:
            self.Y = self.Y_single if name.endswith("single") else self.Y_multi

    def prepared(self, method, rows=range(4), epoch=0, step=0):
        """The method at its defaults, which are the original's, and a batch."""
        features, labels = [self.X1.numpy(), self.X2.numpy()], sparse.csr_array(self.Y.numpy() > 0)
        training = Training(features, labels, torch.device("cpu"), np.random.default_rng(0))
        model = make_hasher(method, n_bits=4)
        model.notes_ = []
        model._prepare(training)
        return model, Batch(training, torch.tensor(rows), epoch, step)

    def check(self, loss, **others):
        loss = total(loss)
        found = {"loss": loss} | others
        wanted = [name for name in self.expected if name.startswith("grad_") and name not in others]
        if wanted:
            found |= zip(
                wanted, torch.autograd.grad(loss, [getattr(self, name[-1]) for name in wanted]), strict=True
            )
        for name, value in found.items():
            expected = np.array(self.expected[name])
            value = torch.as_tensor(value).detach().numpy()
            if value.ndim == 2:
                assert not value[len(expected) :].any()  # rows outside the batch
                value = value[: len(expected)]
            np.testing.assert_allclose(value, expected, rtol=1e-5, atol=1e-5, err_msg=name)


def dcmh_step(case, outputs, rows, view):
    model, batch = case.prepared("dcmh", rows, step=view)
    model.stored = torch.stack([case.U, case.V]).detach()
    model._batches(batch.training)
    return total(model._loss([outputs], batch))


def test_dcmh_image_step():
    case = Case("dcmh-image-step")
    case.check(dcmh_step(case, case.U[:2], [0, 1], view=0))


def test_dcmh_steps_over_all_items_descend_its_objective():
    case = Case("dcmh-objective")
    image, text = (16 * dcmh_step(case, codes, range(4), view) for view, codes in enumerate([case.U, case.V]))
    texts_own = ((case.U + case.V).sign() - case.V).square().sum() + case.V.sum(dim=0).square().sum()
    gradients = torch.autograd.grad(image + text, [case.U, case.V])
    case.check(image + texts_own, grad_U=gradients[0], grad_V=gradients[1])


@pytest.mark.parametrize("name", ["dsph-single", "dsph-multi", "dsph-pair-term"])
def test_dsph(name):
    case = Case(name)
    model, batch = case.prepared("dsph")
    model.proxies, model.zeta, model._codes = case.P, case.parameters["zeta"], lambda codes: codes
    case.check(model._loss([case.U, case.V], batch))


def test_dnph():
    case = Case("dnph")
    model, batch = case.prepared("dnph")
    model.proxies, model._codes, model._random_signs = case.P, lambda codes: codes, lambda like: case.Z
    terms = model._loss([torch.hstack([case.U, case.X1]), torch.hstack([case.V, case.X2])], batch)
    case.check(terms, proxy_plus_class=terms["proxies"] + terms["classes"])


@pytest.mark.parametrize("name", ["djsrh", "jdsh"])
def test_affinity_methods(name):
    case = Case(name)
    model, batch = case.prepared(name, epoch=3)
    case.check(model._loss([case.U.atanh() / 2, case.V.atanh() / 2], batch), target=model._target(batch))


@pytest.mark.parametrize(
    ("name", "n_negatives"), [("ucch-warm-up", 2), ("ucch-memory", 2), ("ucch-memory", 0)]
)
def test_ucch(name, n_negatives):
    case = Case(name)
    model, batch = case.prepared("ucch")
    model.negatives = n_negatives  # at 0, the memory counts as a large one
    model.memory = getattr(case, "memory", model.memory)
    negatives = case.negatives.long() if name == "ucch-memory" else None
    loss = model._contrast_and_rank(unit_rows(torch.stack([case.U, case.V])), batch.rows, negatives)
    case.check(loss, memory_after=model.memory)


def test_dpsh():
    case = Case("dpsh")
    model, batch = case.prepared("dpsh", [0, 1])
    model.stored[2:] = case.U.detach()[2:]
    case.check(model._loss([case.U[:2]], batch))


@pytest.mark.parametrize("name", ["csq-single", "csq-multi"])
def test_csq(name):
    case = Case(name)
    model, batch = case.prepared("csq")
    assert np.array_equal(csq.class_centres(3, 4, batch.training.rng), case.C)
    targets = csq.item_targets(batch.training.sparse_labels, case.C.numpy(), case.tie_breaker.numpy())
    model.targets = batch.training.tensor(targets)
    case.check(model._loss([case.U.atanh()], batch), targets=model.targets)


@pytest.mark.parametrize("name", ["orthohash-single", "orthohash-multi"])
def test_orthohash(name):
    case = Case(name)
    model, batch = case.prepared("orthohash")
    model.class_codes = case.C
    case.check(model._loss([case.U], batch))


def test_bihalf():
    case = Case("bihalf")
    model, batch = case.prepared("bihalf")
    terms = model._loss([case.U], batch)
    # The original adds the second term's gradient by hand, and leaves it out of the value.
    case.check(total(terms) - terms["quantisation"].detach())


@pytest.mark.parametrize(
    ("n_bits", "n_classes", "distance"),
    [(16, 10, 8), (64, 10, 33), (32, 80, 14), (24, 10, 12), (16, 2, 16), (4, 999, 0)],
)
def test_dsphs_margin_follows_the_best_linear_code(n_bits, n_classes, distance):
    assert dsph.best_distance(n_bits, n_classes) == distance


@pytest.mark.parametrize(("n_classes", "n_bits"), [(40, 16), (5, 12)])
def test_csq_draws_balanced_centres_where_hadamard_has_none(n_classes, n_bits):
    centres = csq.class_centres(n_classes, n_bits, np.random.default_rng(0))
    assert centres.shape == (n_classes, n_bits)
    assert not centres[-5:].sum(axis=1).any()


def test_csqs_drawn_centres_are_as_far_apart_and_repeat_fewer_bits():
    first, drawn = (csq.class_centres(10, 32, np.random.default_rng(0), drawn=each) for each in (False, True))
    assert set(pdist(first, "hamming")) == set(pdist(drawn, "hamming")) == {0.5}
    assert [len(np.unique(centres.T, axis=0)) for centres in (first, drawn)] == [16, 32]


def test_csq_judges_its_centres_as_a_table_of_all_their_distances_would(monkeypatch):
    monkeypatch.setattr(csq, "CENTRES_AT_ONCE", 2)
    drawn = np.random.default_rng(0).choice([-1.0, 1.0], (300, 5, 12))
    distances = [np.rint(12 * pdist(centres, "hamming")) for centres in drawn]
    expected = [each.min() > 3 and each.mean() >= 6 for each in distances]
    assert [csq._well_separated(centres) for centres in drawn] == expected
    assert 20 < sum(expected) < 280


@pytest.mark.parametrize(
    "rule",
    [
        SGD(),
        SGD(momentum=0.9),
        Adam(),
        Adam(clip="together"),
        Adam((0.9, 0.98), 1e-6, decoupled_decay=True, bias_correction=False, clip="each"),
    ],
    ids=repr,
)
def test_each_update_rule_equals_its_formula(rule):
    rng, rate, decay = np.random.default_rng(0), 0.1, 0.2
    weights = [rng.normal(size=(7, 5)), rng.normal(size=(5, 3)) / 20]
    tensors = [torch.tensor(each, dtype=torch.float32, requires_grad=True) for each in weights]
    optimiser, means, squares = rule(tensors, rate, decay), [0, 0], [0, 0]
    for step in range(1, 5):
        optimiser.zero_grad()
        sum(each.square().sum() for each in tensors).backward()
        optimiser.step()
        lengths = [np.linalg.norm(2 * each) for each in weights]
        for n, each in enumerate(weights):
            if isinstance(rule, SGD):
                means[n] = rule.momentum * means[n] + (2 + decay) * each
                each -= rate * means[n]
                continue
            length = {None: 1, "each": lengths[n], "together": np.hypot(*lengths)}[rule.clip]
            gradient = 2 * each / max(1, length) + (0 if rule.decoupled_decay else decay * each)
            means[n] = rule.betas[0] * means[n] + (1 - rule.betas[0]) * gradient
            squares[n] = rule.betas[1] * squares[n] + (1 - rule.betas[1]) * gradient**2
            first, second = (1 - beta**step if rule.bias_correction else 1 for beta in rule.betas)
            move = means[n] / first / (np.sqrt(squares[n] / second) + rule.epsilon)
            each -= rate * (move + (decay * each if rule.decoupled_decay else 0))
    for tensor, each in zip(tensors, weights, strict=True):
        np.testing.assert_allclose(tensor.detach(), each, atol=1e-5)
