"""CMFH and its descendants, each against its update equations written densely."""

from itertools import combinations

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.spatial.distance import cdist

from hashbench.methods.blocks.discrete import nearest_whitened
from hashbench.methods.crossmodal.batch import BATCH
from hashbench.methods.crossmodal.cmfh import CMFH
from hashbench.methods.crossmodal.iisph import IISPH
from hashbench.methods.crossmodal.scratch import SCRATCH
from hashbench.methods.crossmodal.smfh import SMFH
from tests.oracles.paired import (
    assert_falls,
    centred,
    laplacian,
    neighbour_matrix,
    norm2,
    paired_views,
    polar,
    ridge,
    sign,
    unit,
)

BITS, ROUNDS, MU, GAMMA, WEIGHTS = 5, 4, 1.5, 0.3, [0.2, 0.5, 0.3]
SHARED = {"n_bits": BITS, "rounds": ROUNDS, "mu": MU, "gamma": GAMMA, "lambda": WEIGHTS}
VIEWS, LABELS = paired_views(dimensions=(9, 7, 6))
XS = [centred(rows) for rows in VIEWS.values()]
N = len(LABELS)


@pytest.fixture(params=["dense", "mixed"])
def views(request):
    if request.param == "dense":
        return VIEWS
    return VIEWS | {name: sparse.csr_array(VIEWS[name]) for name in ("view0", "view2")}


def bases(v, exact=True):
    return [ridge(v, x, GAMMA / w if exact else GAMMA) for w, x in zip(WEIGHTS, XS, strict=True)]


def projections(v, *_):
    return [ridge(x, v, GAMMA / MU) for x in XS]


def normal_equations(us, ps):
    terms = list(zip(WEIGHTS, XS, us, ps, strict=True))
    curvature = sum(w * u @ u.T for w, _, u, _ in terms) + (3 * MU + GAMMA) * np.eye(BITS)
    return curvature, sum(x @ (w * u.T + MU * p) for w, x, u, p in terms)


def cmfh_objective(v, us, ps):
    terms = zip(WEIGHTS, XS, us, ps, strict=True)
    return sum(w * norm2(x - v @ u) + MU * norm2(v - x @ p) for w, x, u, p in terms) + GAMMA * norm2(
        v, *us, *ps
    )


def dense_cmfh(project=projections, graph=None, exact=True):
    """V, each P, and CMFH's own terms of the objective."""
    rng = np.random.default_rng(0)
    v, ps = rng.random((N, BITS)) - 0.5, [rng.random((x.shape[1], BITS)) - 0.5 for x in XS]
    for _ in range(ROUNDS):
        v = linalg.solve_sylvester(
            np.zeros((N, N)) if graph is None else graph, *normal_equations(bases(v, exact), ps)
        )
        ps = project(v, ps)
    return v, ps, cmfh_objective(v, bases(v, exact), ps)


def assert_matches(model, codes, ps, objective):
    assert model.objective_[-1] == pytest.approx(objective, rel=1e-6)
    np.testing.assert_allclose(model.codes_, codes, atol=1e-4)
    for (name, rows), x, p in zip(VIEWS.items(), XS, ps, strict=True):
        np.testing.assert_allclose(model.functions_[name](rows), x @ p, atol=1e-4)


def test_cmfh_with_exact_steps(views):
    assert_matches(CMFH(exact=True, **SHARED).fit(views), *dense_cmfh())


def test_cmfh_with_the_authors_ridges(views):
    expected = dense_cmfh(lambda v, _: [ridge(x, v, GAMMA) for x in XS], exact=False)
    assert_matches(CMFH(**SHARED).fit(views), *expected)


def test_smfh(views):
    neighbours = [neighbour_matrix(x, 3) for x in XS]
    graph = 0.1 * laplacian(LABELS @ LABELS.T + sum(np.maximum(one, one.T) for one in neighbours))
    v, ps, objective = dense_cmfh(graph=graph)
    assert_matches(
        SMFH(nu=0.1, k=3, **SHARED).fit(views, LABELS), v, ps, objective + np.trace(v.T @ graph @ v)
    )


def test_iisph(views):
    a, b, related = 0.8, 2.0, LABELS @ LABELS.T > 0
    similarity = related / related.sum(axis=1).mean()
    graphs = []
    for x in XS:
        delta, neighbours = cdist(x, x, "sqeuclidean"), neighbour_matrix(x, 3)
        shrunk = np.where(related, delta * np.exp(-delta / delta.mean()), delta)
        graphs.append(laplacian(np.exp(-shrunk / delta.mean()) * np.maximum(neighbours, neighbours.T)))

    def project(v, ps):
        for t, x in enumerate(XS):
            inner = MU * np.eye(N) + a * graphs[t] + 2 * b * np.diag(similarity.sum(axis=1))
            others = sum(XS[u] @ ps[u] for u in range(3) if u != t)
            system = x.T @ inner @ x + GAMMA * np.eye(x.shape[1])
            ps[t] = np.linalg.solve(system, x.T @ (MU * v + b * similarity @ others))
        return ps

    v, ps, objective = dense_cmfh(project)
    zs = [x @ p for x, p in zip(XS, ps, strict=True)]
    objective += a * sum(np.trace(z.T @ graph @ z) for z, graph in zip(zs, graphs, strict=True))
    objective += b * sum((similarity * cdist(*pair, "sqeuclidean")).sum() for pair in combinations(zs, 2))
    assert_matches(IISPH(a=a, b=b, k=3, **SHARED).fit(views, LABELS), v, ps, objective)


def test_scratch(views):
    alpha, rng = 0.7, np.random.default_rng(0)
    v, r = rng.standard_normal((N, BITS)), polar(rng.standard_normal((BITS, BITS)))
    for _ in range(ROUNDS):
        b, us, g, ps = sign(v @ r), bases(v), ridge(v, LABELS, GAMMA / alpha), projections(v)
        objective = (
            cmfh_objective(v, us, ps) + alpha * norm2(LABELS - v @ g) + norm2(b - v @ r) + GAMMA * norm2(g)
        )
        curvature, targets = normal_equations(us, ps)
        v = (targets + alpha * LABELS @ g.T + b @ r.T) @ np.linalg.inv(
            curvature + alpha * g @ g.T + np.eye(BITS)
        )
        r = polar(v.T @ b)
    model = SCRATCH(alpha=alpha, anchors=None, **SHARED).fit(views, LABELS)
    assert_matches(model, b, [p @ r for p in ps], objective)


def test_batch(views):
    model = BATCH(n_bits=BITS, eta=0.4, omega=2, anchors=[12, 8], rounds=3).fit(views, LABELS)
    rng = np.random.default_rng(0)
    fs = []
    for x, count in zip(XS, [12, 8, 8], strict=True):
        distances = cdist(x, x[rng.choice(N, count, replace=False)], "sqeuclidean")
        fs.append(centred(np.exp(-distances / (2 * distances.mean()))))
    similarity = BITS * unit(LABELS) @ unit(LABELS).T
    b, v = sign(rng.standard_normal((N, BITS))), rng.standard_normal((N, BITS))
    for _ in range(3):
        factors = sum(
            w * f @ ridge(v, f, 1e-3).T for w, f in zip([0.4, 0.2, 0.2, 0.2], [LABELS, *fs], strict=True)
        )
        v = np.sqrt(N) * polar(centred(similarity @ b + 2 * b + factors))
        b = sign(similarity @ v + 2 * v)
    np.testing.assert_array_equal(model.codes_, b)
    np.testing.assert_allclose(
        model.functions_["view2"](VIEWS["view2"]), fs[2] @ ridge(fs[2], b, 0.01), atol=1e-4
    )


@pytest.mark.parametrize("rank", [0, 2, 6])
def test_batchs_latent_matrix_is_centred_and_white_at_any_rank(rank):
    rng = np.random.default_rng(0)
    targets = rng.normal(size=(40, rank)) @ rng.normal(size=(rank, 6)) + 3
    latent = nearest_whitened(targets)
    np.testing.assert_allclose(latent.T @ latent, 40 * np.eye(6), atol=1e-10)
    np.testing.assert_allclose(latent.sum(axis=0), 0, atol=1e-10)
    best = np.sqrt(40) * linalg.svdvals(centred(targets)).sum()
    assert np.vdot(latent, targets) == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize(
    "model", [CMFH(exact=True), SMFH(), IISPH(), SCRATCH(), SCRATCH(anchors=None)], ids=type
)
def test_the_objective_falls_at_the_defaults(model):
    assert_falls(model.fit(VIEWS, LABELS).objective_)


@pytest.mark.parametrize("method", [CMFH, SMFH, IISPH])
def test_training_goes_on_until_the_objective_settles(method):
    falls = -np.diff(np.log(method(n_bits=4).fit(VIEWS, LABELS).objective_))
    assert falls[-1] <= 1e-4 < falls[:-1].min()


def test_training_that_is_cut_short_says_so():
    assert CMFH(n_bits=4, rounds=3).fit(VIEWS).notes_[1:] == [
        "its objective was still falling after 3 rounds"
    ]
    assert CMFH(n_bits=4).fit(VIEWS).notes_[1:] == []


def test_scratch_in_single_precision_equals_double(monkeypatch, views):
    double = SCRATCH(anchors=10, **SHARED).fit(views, LABELS)
    monkeypatch.setattr("hashbench.core.linalg.SINGLE_PAST", 10)
    single = SCRATCH(anchors=10, **SHARED).fit(views, LABELS)
    assert single.codes_.dtype == np.float32
    np.testing.assert_array_equal(single.codes_, double.codes_)
    np.testing.assert_allclose(single.objective_, double.objective_, rtol=1e-5)


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_gram_rounds_survive_more_bits_than_dimensions_at_any_scale(scale):
    model = CMFH(n_bits=32, rounds=20).fit({name: scale * rows for name, rows in VIEWS.items()})
    assert len(np.unique(model.learned_codes("view0"), axis=0)) > 5
