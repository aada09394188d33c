"""Each method beside its formulas written out with n x n matrices, on multi-label data.

The literal forms draw the same random numbers in the same order, so the two must agree step by step.
"""

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from scipy.special import expit

from hashbench.core.errors import Unsupported
from hashbench.core.linalg import Features, random_rotation
from hashbench.methods.blocks.supervision import balanced, principal_start
from hashbench.methods.blocks.unit_kernel import unit_kernel
from hashbench.methods.crossmodal.cmfh import CMFH
from hashbench.methods.registry import find_method
from hashbench.metrics import evaluate

N, K, ANCHORS, ROUNDS = 90, 8, 30, 3
_rng = np.random.default_rng(5)
Y = 1.0 * ((_rng.random((N, 12)) < 0.2) | (np.arange(N)[:, None] % 12 == np.arange(12)))
X = [Y @ _rng.normal(size=(12, width)) + _rng.normal(size=(N, width)) + 1 for width in (14, 11)]
VIEWS = dict(zip(("image", "text"), X, strict=True))
CHUNKS = [slice(0, 40), slice(40, 80), slice(80, N)]


def fitted(name, labels=Y, **params):
    return find_method(name)(**{"n_bits": K} | params).fit(VIEWS, labels)


def sgn(values):
    return np.where(values > 0, 1.0, -1.0)


def norm2(values):
    return (values**2).sum()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def centred(rows):
    return rows - rows.mean(axis=0)


def ridge(rows, targets, penalty):
    return np.linalg.solve(rows.T @ rows + penalty * np.eye(rows.shape[1]), rows.T @ targets)


def polar(matrix):
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def bal(matrix):
    return np.sqrt(len(matrix)) * polar(centred(matrix))


def clip(values, labels):
    return np.where(labels == 1, values.clip(min=1), values.clip(max=0))


def gaussian(rows, rng):
    distances = cdist(rows, rows[rng.choice(N, ANCHORS, replace=False)], "sqeuclidean")
    return centred(np.exp(-distances / (2 * distances.mean())))


def on_unit_rows(rows, sigma, rng):
    distances = cdist(unit(rows), unit(rows)[rng.choice(N, ANCHORS, replace=False)], "sqeuclidean")
    return np.c_[np.exp(-distances / (2 * sigma**2)), np.ones(N)]


def expect(model, cost, codes, projections, tolerance=1e-7):
    """`codes` and `projections` have an entry for each view."""
    assert model.objective_[-1] == pytest.approx(cost, rel=tolerance)
    for view, learned, projected in zip(VIEWS, codes, projections, strict=False):
        assert np.array_equal(model.learned_codes(view), learned > 0)
        error = model.functions_[view](VIEWS[view]) - projected
        assert np.linalg.norm(error) < 100 * tolerance * np.linalg.norm(projected)


def expect_descent(model):
    assert len(model.objective_) > 1
    assert (np.diff(model.objective_) <= 1e-9 * model.objective_[0]).all()


@pytest.mark.parametrize("exact", [False, True])
def test_hcch(exact):
    rng, hidden, alphas, lam, a = np.random.default_rng(0), 12, (1, 0.05), 0.1, Y @ Y.T
    f, w = [], []
    for x in X:
        distances = cdist(x, x[rng.choice(N, ANCHORS, replace=False)])
        f.append(np.exp(-distances / (2 * distances.mean())))  # scaled down to a mean distance of 1
        w.append(rng.standard_normal((ANCHORS, hidden)) @ rng.standard_normal((hidden, K)))
    h = sgn(rng.standard_normal((N, K)))
    for _ in range(ROUNDS):
        b = [sgn(f[t] @ w[t] + alphas[t] * K * a @ h) for t in (0, 1)]
        h = sgn(balanced(K * a @ (alphas[0] * b[0] + alphas[1] * b[1]), rng))  # its rank is low here
        for t in (0, 1):
            curvature = f[t].T @ f[t] + lam * np.diag(1 / (2 * np.linalg.norm(w[t], axis=1)))
            c = f[t].T @ b[t]
            g = np.linalg.solve(curvature, c @ c.T)
            p = np.eye(ANCHORS) if exact else np.linalg.eigh(np.maximum(g, g.T))[1][:, -hidden:]
            w[t] = p @ np.linalg.solve(p.T @ curvature @ p, p.T @ c)
    cost = sum(
        norm2(b[t] - f[t] @ w[t])
        + lam * np.linalg.norm(w[t], axis=1).sum()
        + alphas[t] * norm2(K * a - b[t] @ h.T)
        for t in (0, 1)
    )
    model = fitted("hcch", anchors=ANCHORS, hidden=hidden, alpha=alphas, lam=lam, rounds=ROUNDS, exact=exact)
    # The default's eigenvectors are in single precision.
    expect(model, cost, b, [f[t] @ w[t] for t in (0, 1)], 1e-7 if exact else 1e-5)


def test_amsh():
    rng, s, lam, beta = np.random.default_rng(0), unit(Y) @ unit(Y).T, 0.01, 0.02
    f = [gaussian(x, rng) for x in X]
    v = [principal_start(Features(rows), K, rng) for rows in f]
    b, relaxed = [sgn(start) for start in v], [Y, Y]
    for _ in range(ROUNDS):
        p = [ridge(v[t], relaxed[t], 0) for t in (0, 1)]
        for t in (0, 1):
            v[t] = bal(relaxed[t] @ p[t].T + b[t] + K * s @ (lam * b[t] + beta * v[1 - t]))
        b = [sgn(v[t] + lam * K * s @ v[t]) for t in (0, 1)]
        relaxed = [clip(v[t] @ p[t], Y) for t in (0, 1)]
    cost, projections = beta * norm2(K * s - v[0] @ v[1].T), []
    for t in (0, 1):
        cost += norm2(relaxed[t] - v[t] @ p[t]) + norm2(b[t] - v[t]) + lam * norm2(K * s - v[t] @ b[t].T)
        z = b[t]
        for _ in range(15):
            projected = f[t] @ ridge(f[t], z, 0.01)
            z = b[t] * np.maximum(b[t] * projected, 1)
        projections.append(projected)
    made_up = 200 / s.sum(axis=1).mean()  # for classes this small
    model = fitted("amsh", anchors=ANCHORS, lam=lam / made_up, beta=beta / made_up, rounds=ROUNDS)
    expect(model, cost, b, projections, 1e-6)
    expect_descent(model)


def test_amsh_needs_no_pairs():
    present = {"image": np.arange(N) < 45, "text": np.arange(N) >= 45}
    model = find_method("amsh")(n_bits=K, beta=0.01).fit(VIEWS, Y, present)
    agreement = sgn(model.learned_codes("image")[:45]) @ sgn(model.learned_codes("text")[45:]).T
    shares_label = Y[:45] @ Y[45:].T > 0
    assert agreement[shares_label].mean() > agreement[~shares_label].mean() + 1


def test_alech():
    rng, s = np.random.default_rng(0), 2 * unit(Y) @ unit(Y).T - 1
    alpha, beta, eta, lam = 1e-3, 1e-2, 0.1, 100
    f = [gaussian(x, rng) for x in X]
    v = principal_start(Features(f[1]), K, rng)
    g = ridge(v, Y, lam)
    for _ in range(ROUNDS):
        b = sgn(alpha * K * s @ v + beta * v)
        p = np.linalg.solve(2 * Y.T @ Y + eta * np.eye(12), Y.T @ (v @ g + Y))
        g = ridge(v, Y @ p, eta)
        v = bal(Y @ p @ g.T + beta * b + alpha * K * s @ b)
    cost = norm2(Y @ p - v @ g) + norm2(Y - Y @ p) + alpha * norm2(K * s - v @ b.T)
    cost += beta * norm2(b - v) + eta * (norm2(p) + norm2(g))
    targets = (K * s @ b + lam * b) @ np.linalg.inv(b.T @ b + lam * np.eye(K))
    model = fitted("alech", anchors=ANCHORS, alpha=alpha, beta=beta, eta=eta, lam=lam, rounds=ROUNDS)
    expect(model, cost, [b, b], [rows @ np.linalg.pinv(rows) @ targets for rows in f])
    expect_descent(model)


def test_fddh():
    """With a bit for each class no row of R is arbitrary, and a small gamma lets T move."""
    rng, mu, gamma, bits = np.random.default_rng(0), 0.5, 0.1, 12
    pairs = rng.choice(N, ANCHORS, replace=False)
    f = [np.exp(-cdist(x, x[pairs], "sqeuclidean") / cdist(x, x, "sqeuclidean").mean()) for x in X]
    b, relaxed = sgn(rng.standard_normal((N, bits))), Y
    r = [rng.random((bits, ANCHORS)) for _ in X]
    for _ in range(ROUNDS):
        c = polar(relaxed.T @ (b + mu * sum(f[t] @ r[t].T for t in (0, 1))))
        r = [polar(c.T @ relaxed.T @ rows) for rows in f]
        b = sgn(relaxed @ c)
        relaxed = clip((b + mu * sum(f[t] @ r[t].T for t in (0, 1))) @ c.T / (1 + gamma + 2 * mu), Y)
    cost = norm2(b - relaxed @ c) + gamma * norm2(relaxed)
    cost += mu * sum(norm2(f[t] - relaxed @ c @ r[t]) for t in (0, 1))
    model = fitted("fddh", n_bits=bits, anchors=ANCHORS, mu=mu, gamma=gamma, rounds=ROUNDS)
    expect(model, cost, [b, b], [rows @ ridge(rows, b, 1e-4) for rows in f])
    expect_descent(model)
    with pytest.raises(Unsupported, match="a bit for each of the 12 classes"):
        fitted("fddh")


def test_srlch():
    rng, mu, epsilon = np.random.default_rng(0), (0.5, 0.2), (0.01, 0.1)
    f = [on_unit_rows(centred(x), 0.6, rng) for x in X]
    b = sgn(rng.standard_normal((N, K)))
    for _ in range(ROUNDS):
        b = sgn(Y @ ridge(Y, b, 0.1) + sum(mu[t] * f[t] @ ridge(f[t], b, epsilon[t]) for t in (0, 1)))
    g, w = ridge(Y, b, 0.1), [ridge(f[t], b, epsilon[t]) for t in (0, 1)]
    cost = norm2(b - Y @ g) + 0.1 * norm2(g)
    cost += sum(mu[t] * (norm2(b - f[t] @ w[t]) + epsilon[t] * norm2(w[t])) for t in (0, 1))
    model = fitted("srlch", anchors=ANCHORS, mu=mu, rounds=ROUNDS)
    expect(model, cost, [b, b], [f[t] @ w[t] for t in (0, 1)], 1e-6)
    expect_descent(model)


def test_lcmfh():
    rng, x, y, mu, gamma = np.random.default_rng(0), [centred(rows) for rows in X], unit(Y), 2.0, 0.5
    v, p = y @ (rng.random((12, K)) - 0.5), [rng.random((rows.shape[1], K)) - 0.5 for rows in x]
    for _ in range(ROUNDS):
        u = [ridge(v, rows, 2 * gamma) for rows in x]
        pull = sum(x[t] @ (u[t].T / 2 + mu * p[t]) for t in (0, 1))
        curvature = sum(each @ each.T / 2 for each in u) + (2 * mu + gamma) * np.eye(K)
        v = y @ ridge(y, pull, 0) @ np.linalg.inv(curvature)
        p = [ridge(rows, v, gamma / mu) for rows in x]
    cost = gamma * sum(map(norm2, [v, *u, *p]))
    cost += sum(norm2(x[t] - v @ u[t]) / 2 + mu * norm2(v - x[t] @ p[t]) for t in (0, 1))
    model = fitted("lcmfh", mu=mu, gamma=gamma, rounds=ROUNDS)
    expect(model, cost, [centred(v)] * 2, [x[t] @ p[t] for t in (0, 1)])
    expect_descent(model)


def test_jimfh():
    x, beta, gamma = [centred(rows) for rows in X], 0.3, 0.1
    v, first, second = np.hsplit(np.random.default_rng(0).random((N, 14)), [2, 8])

    def over(curvature):
        return np.linalg.inv(curvature + gamma * np.eye(len(curvature)))

    for _ in range(ROUNDS):
        r = ridge(first, second, gamma / beta)
        u = [ridge(v, rows, 2 * gamma) for rows in x]
        q = [ridge(first, x[0], 2 * gamma), ridge(second, x[1], 2 * gamma)]
        v = (x[0] @ u[0].T + x[1] @ u[1].T) / 2 @ over((u[0] @ u[0].T + u[1] @ u[1].T) / 2)
        first = (x[0] @ q[0].T / 2 + beta * second @ r.T) @ over(q[0] @ q[0].T / 2 + beta * r @ r.T)
        second = (x[1] @ q[1].T / 2 + beta * first @ r) @ over(q[1] @ q[1].T / 2 + beta * np.eye(6))
    cost = sum(norm2(x[t] - v @ u[t]) + norm2(x[t] - own @ q[t]) for t, own in enumerate((first, second))) / 2
    cost += beta * norm2(second - first @ r) + gamma * sum(map(norm2, [v, first, second, r, *u, *q]))
    h = np.c_[v, second]
    model = fitted("jimfh", beta=beta, gamma=gamma, rounds=ROUNDS)
    expect(model, cost, [centred(h)] * 2, [rows @ ridge(rows, h, gamma) - h.mean(axis=0) for rows in x])
    expect_descent(model)


def test_sdh():
    rng, nu = np.random.default_rng(0), 0.05
    f, b = on_unit_rows(X[0], 0.4, rng), sgn(rng.standard_normal((N, K)))
    g, w = ridge(b, Y, 1), ridge(f, b, 0.01)
    for _ in range(ROUNDS):
        q = Y @ g.T + nu * f @ w
        for k in list(range(K)) * 10:
            b[:, k] = sgn(q[:, k] - sum(g[j] @ g[k] * b[:, j] for j in range(K) if j != k))
        g, w = ridge(b, Y, 1), ridge(f, b, 0.01)
    cost = norm2(Y - b @ g) + norm2(g) + nu * (norm2(b - f @ w) + 0.01 * norm2(w))
    model = fitted("sdh", anchors=ANCHORS, nu=nu, rounds=ROUNDS)
    expect(model, cost, [b], [f @ w], 1e-6)
    expect_descent(model)


def test_ksh():
    f, s = gaussian(X[0], np.random.default_rng(0)), K * sgn(Y @ Y.T)
    model = fitted("ksh", anchors=ANCHORS)
    b, gained = sgn(model.encode("image", X[0])), []
    for k in range(K):
        residual = s - b[:, :k] @ b[:, :k].T
        spectral = sgn(f @ linalg.eigh(f.T @ residual @ f, f.T @ f)[1][:, -1])
        gained.append(b[:, k] @ residual @ b[:, k] - spectral @ residual @ spectral)
        assert model.objective_[k] == norm2(residual - np.outer(b[:, k], b[:, k]))
    assert min(gained) >= 0
    assert np.median(gained) > 0
    expect_descent(model)


@pytest.mark.parametrize("centre", [False, True])
def test_lemon(centre):
    alpha, beta, s = 0.01, 2.0, 2 * unit(Y) @ unit(Y).T - 1
    b, v = np.zeros((N, K)), np.zeros((N, K))  # rows still to come are zero, and so count for nothing
    for new in CHUNKS:
        rng, size = np.random.default_rng([0, new.start]), new.stop - new.start
        b[new], v[new] = sgn(rng.standard_normal((size, K))), rng.standard_normal((size, K))
        r = random_rotation(K, rng)
        for _ in range(ROUNDS):
            p = ridge(v, Y, 0.1)
            v[new] = bal(b[new] @ r.T + beta * Y[new] @ p.T + alpha * K * s[new] @ b)
            r = polar(v.T @ b)
            b[new] = sgn(v[new] @ r + alpha * K * s[new] @ v)
    cost = alpha * norm2(K * s - v @ b.T) + beta * (norm2(Y - v @ p) + 0.1 * norm2(p)) + norm2(b - v @ r)
    x = [rows - rows[:40].mean(axis=0) if centre else rows for rows in X]
    model = fitted("lemon", chunk=40, alpha=alpha, beta=beta, rounds=ROUNDS, centre=centre)
    expect(model, cost, [b, b], [rows @ ridge(rows, b, 1) for rows in x])


def test_doch():
    a, theta, b = 0.45, 0.1, np.zeros((N, K))
    for number, new in enumerate(CHUNKS):
        rng = np.random.default_rng([0, new.start])
        b[new], p = sgn(rng.standard_normal((new.stop - new.start, K))), rng.standard_normal((K, 12))
        for _ in range(ROUNDS):
            for _ in range(3):
                rows = np.concatenate(
                    [old.start + rng.choice(40, 15, replace=False) for old in CHUNKS[: number or 1]]
                )
                c, similar = b[rows], Y[new] @ Y[rows].T > 0
                for k in range(K):
                    pull = a * (similar - expit(a * b[new] @ c.T)) @ c[:, k] + len(c) * a**2 / 4 * b[new, k]
                    b[new, k] = sgn(
                        pull + 2 * theta * ((Y[new] - b[new] @ p) @ p[k] + norm2(p[k]) * b[new, k])
                    )
            p = np.linalg.pinv(b) @ Y
    logits = a * b[new] @ c.T
    cost = (np.log1p(np.exp(logits)) - similar * logits).sum() + theta * norm2(Y - b @ p)
    model = fitted("doch", chunk=40, anchors=15, rounds=ROUNDS)
    expect(model, cost, [b, b], [rows @ ridge(rows, b, 0) for rows in X])


@pytest.mark.parametrize("exact", [False, True])
def test_ocmfh(exact):
    mu, gamma, seed = 3.0, 0.1, int(np.random.default_rng([0, 0]).integers(2**32))
    first = {view: rows[:40] for view, rows in VIEWS.items()}
    h = CMFH(n_bits=K, seed=seed, mu=mu, gamma=gamma, rounds=100).fit(first).codes_
    # What the U step and the P step regress on: a chunk's V and X, once or once for every round.
    for_u, for_p = ([(h, *map(centred, first.values()))] for _ in range(2))

    def stacked(parts):
        return [np.vstack(matrices) for matrices in zip(*parts, strict=True)]

    def best(x):
        pull = sum(x[t] @ (u[t].T / 2 + mu * p[t]) for t in (0, 1))
        return pull @ np.linalg.inv(sum(each @ each.T / 2 for each in u) + (2 * mu + gamma) * np.eye(K))

    u, p = [ridge(h, rows, gamma) for rows in for_u[0][1:]], [ridge(rows, h, gamma) for rows in for_p[0][1:]]
    for new in CHUNKS[1:]:
        x, before = [rows[new] - rows[: new.stop].mean(axis=0) for rows in X], np.hstack(u) / 2
        v, finished = best(x), len(for_u) if exact else None
        for _ in range(ROUNDS):
            for_u = [*for_u[:finished], (v, *x)]
            u = [ridge(stacked(for_u)[0], rows, gamma) for rows in stacked(for_u)[1:]]
            v = best(x)
            for_p = [*for_p[:finished], (v, *x)]
            p = [ridge(rows, stacked(for_p)[0], gamma) for rows in stacked(for_p)[1:]]
        after = np.hstack(u) / 2
        h = np.vstack([h @ before @ after.T @ np.linalg.inv(after @ after.T + gamma * np.eye(K)), v])
    (v, *x), latest = stacked(for_u), stacked(for_p)[0]
    cost = gamma * sum(map(norm2, [v, *u, *p]))
    cost += sum(norm2(x[t] - v @ u[t]) / 2 + mu * norm2(latest - x[t] @ p[t]) for t in (0, 1))
    cost += 2 * mu * (norm2(v) - norm2(latest))  # the sums keep V'V from the U step alone
    model = fitted("ocmfh", chunk=40, mu=mu, gamma=gamma, rounds=ROUNDS, exact=exact)
    expect(model, cost, [centred(h)] * 2, [centred(X[t]) @ p[t] - h.mean(axis=0) for t in (0, 1)])


@pytest.mark.parametrize("name", ["hcch", "amsh", "alech", "fddh", "srlch", "lcmfh"])
@pytest.mark.parametrize("n_bits", [16, 64])
def test_a_default_does_not_collapse_on_a_few_wide_unscaled_items(name, n_bits):
    rng, classes = np.random.default_rng(0), np.arange(200) % 10
    views = {view: 5 * rng.normal(rng.normal(size=(10, 150))[classes]) + 20 for view in VIEWS}
    model = find_method(name)(n_bits=n_bits).fit({view: x[:120] for view, x in views.items()}, classes[:120])
    codes = model.encode("text", views["text"][120:]), model.learned_codes("image")
    assert (
        evaluate(*codes, classes[120:], classes[:120], ["map"], copies="keep")["map"] > 0.7
    )  # chance is 0.13


@pytest.mark.parametrize("name", ["lemon", "doch", "ocmfh"])
@pytest.mark.parametrize("size", [2, 7, 44])
def test_a_stream_of_any_chunks_gives_what_fit_gives(name, size):
    model = find_method(name)(n_bits=K, rounds=2)
    for start in range(0, 45, size):
        rows = slice(start, min(start + size, 45))
        model.partial_fit({view: x[rows] for view, x in VIEWS.items()}, Y[rows] > 0)
    whole = find_method(name)(n_bits=K, rounds=2, chunk=size).fit(
        {v: x[:45] for v, x in VIEWS.items()}, Y[:45]
    )
    assert np.array_equal(model.learned_codes("text"), whole.learned_codes("text"))
    assert np.array_equal(model.encode("image", X[0]), whole.encode("image", X[0]))


@pytest.mark.parametrize("rank", [0, 3, K])
def test_a_balanced_factor_is_feasible_and_best_at_any_rank(rank):
    rng = np.random.default_rng(rank)
    targets = rng.normal(size=(N, rank)) * np.logspace(0, -4, rank) @ rng.normal(size=(rank, K)) + 2
    factor = balanced(targets, rng)
    assert np.allclose(factor.T @ factor, N * np.eye(K))
    assert np.allclose(factor.sum(axis=0), 0, atol=1e-6)
    assert np.vdot(factor, centred(targets)) == pytest.approx(
        np.sqrt(N) * linalg.svdvals(centred(targets)).sum()
    )


def test_the_start_holds_nearly_the_variance_of_the_principal_axes():
    kernel = gaussian(X[0], np.random.default_rng(0))
    start = principal_start(Features(kernel), K, np.random.default_rng(0))
    assert norm2(start) == pytest.approx(norm2(linalg.svdvals(kernel)[:K]), rel=1e-3)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_row_at_the_origin_keeps_length_zero(form):
    kernel = unit_kernel(form(X[0]), 5, 0.5, np.random.default_rng(0), centre=True)
    assert np.allclose(kernel(form(X[0].mean(axis=0)[None])), [[np.exp(-2)] * 5 + [1]])
