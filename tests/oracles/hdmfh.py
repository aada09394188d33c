"""HDMFH as its paper writes it, with dense Laplacians and a call of `solve_sylvester` in each round."""

import numpy as np
from scipy import linalg


def hypergraph_laplacian(rows, k):
    lengths = (rows**2).sum(axis=1)
    distances = lengths[:, None] + lengths - 2 * rows @ rows.T
    np.fill_diagonal(distances, -1)
    incidence = np.zeros_like(distances)
    np.put_along_axis(incidence, np.argsort(distances, axis=0, kind="stable")[: k + 1], 1, axis=0)
    return np.diag(incidence.sum(axis=1)) - incidence @ incidence.T / (k + 1)


def literal_hdmfh(views, labels, n_bits, rounds, weights, mu, alpha, beta, gamma, theta, k=10, seed=0):
    """B, each W_t and the objective's values, from our start. Items are columns, as in the paper."""
    xs, y, eye = [(rows - rows.mean(axis=0)).T for rows in views], labels.T.astype(float), np.eye(n_bits)
    graph = sum(hypergraph_laplacian(rows, k) for rows in views)
    rng = np.random.default_rng(seed)
    v, b = rng.standard_normal((len(labels), n_bits)).T, np.sign(rng.standard_normal((len(labels), n_bits))).T
    b -= b.mean(axis=1, keepdims=True)
    r = linalg.polar(rng.standard_normal((n_bits, n_bits)))[0].T

    def bases():
        return [w * x @ v.T @ linalg.inv(w * v @ v.T + gamma * eye) for w, x in zip(weights, xs, strict=True)]

    terms, objective = list(zip(weights, xs, bases(), strict=True)), []
    for _ in range(rounds):
        g = beta * b @ y.T @ linalg.inv(beta * y @ y.T + gamma * np.eye(len(y)))
        left = sum(w * u.T @ u for w, _, u in terms) + (alpha + gamma) * eye
        v = linalg.solve_sylvester(left, mu * graph, sum(w * u.T @ x for w, x, u in terms) + alpha * r.T @ b)
        r = linalg.polar(b @ v.T)[0]
        b = np.where(alpha * r @ v + beta * g @ y > 0, 1.0, -1.0)
        terms = list(zip(weights, xs, bases(), strict=True))
        objective.append(
            sum(w * np.sum((x - u @ v) ** 2) + gamma * np.sum(u**2) for w, x, u in terms)
            + mu * np.trace(v @ graph @ v.T)
            + alpha * np.sum((b - r @ v) ** 2)
            + beta * np.sum((b - g @ y) ** 2)
            + gamma * (np.sum(v**2) + np.sum(g**2))
        )
    return b, [b @ x.T @ linalg.inv(x @ x.T + theta * np.eye(len(x))) for x in xs], objective
