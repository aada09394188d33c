"""Neural methods beside the usual PyTorch loop of the same network and loss, at 16 bits.

The two sides take turns, for a tenth of the epochs. The last row is a plugin whose optimiser is not fused, so
the two sides differ there only in the loop.
"""

import sys
import time
from functools import partial

from harness import best_seconds, can_measure, print_table, real_file
from oracles.problems import WIKI_FILE, digits, wiki
from scipy.linalg import hadamard
from threadpoolctl import threadpool_limits

from hashbench import NeuralHasher, make_hasher

if not can_measure("neural methods", "torch"):
    sys.exit()

import torch
from torch import nn
from torch.nn import functional as f

BITS = 16
SHARE = 10  # one in so many epochs is run


def cosines(first, second):
    return f.normalize(first) @ f.normalize(second).T


def csq(views, classes):
    (rows,), width = views, views[0].shape[1]
    layers = nn.Linear(width, width), nn.ReLU(), nn.Dropout(), nn.Linear(width, width), nn.ReLU()
    head, centres = (
        nn.Sequential(*layers, nn.Linear(width, BITS), nn.Tanh()),
        torch.tensor(hadamard(BITS, "f")),
    )

    def loss(batch):
        codes = head(rows[batch])
        entropy = f.binary_cross_entropy((codes + 1) / 2, (centres[classes[batch]] + 1) / 2)
        return entropy + 0.05 * (codes.abs() - 1).square().mean()

    return loss, torch.optim.Adam(head.parameters(), 1e-3)


def orthohash(views, classes):
    (rows,), targets = views, torch.randn(10, BITS).sign()
    layers = nn.Linear(rows.shape[1], 512), nn.ReLU(), nn.Linear(512, BITS, bias=False)
    head = nn.Sequential(*layers, nn.BatchNorm1d(BITS))

    def loss(batch):
        scores = cosines(head(rows[batch]), targets) - 0.2 * f.one_hot(classes[batch], 10)
        return f.cross_entropy(8 * scores, classes[batch])

    return loss, torch.optim.Adam(head.parameters(), 1e-4, weight_decay=5e-4)


def bihalf(views, classes):
    (rows,), head = views, nn.Linear(views[0].shape[1], BITS)

    def loss(batch):
        outputs = head(features := rows[batch])
        codes = torch.full_like(outputs, -1).scatter(0, outputs.topk(len(batch) // 2, dim=0).indices, 1)
        passed = codes + outputs - outputs.detach()
        fit = f.mse_loss(f.cosine_similarity(*passed.chunk(2)), f.cosine_similarity(*features.chunk(2)))
        return fit + 3 * f.mse_loss(outputs, codes)

    return loss, torch.optim.SGD(head.parameters(), 1e-4, 0.9, weight_decay=5e-4)


def djsrh(views, classes):
    heads = nn.ModuleList(
        nn.Sequential(nn.Linear(rows.shape[1], 512), nn.ReLU(), nn.Linear(512, BITS), nn.Tanh())
        for rows in views
    )

    def loss(batch):
        images, texts = (rows[batch] for rows in views)
        joint = 0.3 * (2 * cosines(images, images) - 1) + 0.7 * (2 * cosines(texts, texts) - 1)
        target = 1.5 * (0.6 * joint + 0.4 * joint @ joint / len(batch))
        first, second = f.normalize(heads[0](images)), f.normalize(heads[1](texts))
        within = f.mse_loss(first @ first.T, target) + f.mse_loss(second @ second.T, target)
        return 0.3 * within + f.mse_loss(first @ second.T, target)

    return loss, torch.optim.SGD(heads.parameters(), 0.01, 0.9, weight_decay=5e-4)


def mlp(rows):
    return nn.Sequential(nn.Linear(rows.shape[1], 512), nn.ReLU(), nn.Linear(512, BITS))


def dpsh(views, classes):
    (rows,), head = views, mlp(views[0])
    stored, labels = torch.zeros(len(rows), BITS), f.one_hot(classes).float()

    def loss(batch):
        outputs = head(rows[batch])
        stored[batch] = outputs.detach()
        theta, similar = outputs @ stored.T / 2, (labels[batch] @ labels.T > 0).float()
        pairs = (f.softplus(theta) - similar * theta).sum()
        return (pairs + 10 * (outputs - outputs.sign()).square().sum()) / theta.numel()

    return loss, torch.optim.SGD(head.parameters(), 0.05, weight_decay=1e-5)


def pair_loss(outputs, labels):
    codes = outputs.tanh()
    return f.mse_loss(codes @ codes.T / BITS, labels @ labels.T)


class Plugin(NeuralHasher):
    supervised = True
    optimiser = torch.optim.Adam
    epochs: int = 300

    def _loss(self, outputs, batch):
        return pair_loss(outputs[0], batch.labels)


def plugin(views, classes):
    (rows,), head, labels = views, mlp(views[0]), f.one_hot(classes).float()
    return lambda batch: pair_loss(head(rows[batch]), labels[batch]), torch.optim.Adam(head.parameters())


def plain_fit(method, problem, model):
    centred = [torch.tensor(rows - rows.mean(axis=0)).float() for rows in problem.train.values()]
    views, n_items = [rows / rows.std() for rows in centred], len(problem.train_labels)
    loss, optimiser = method(views, torch.tensor(problem.train_labels).long())
    end = n_items - n_items % model.batch_size if model.whole_batches else n_items
    for _ in range(model.epochs):
        for batch in torch.randperm(n_items)[:end].split(model.batch_size):
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()


def compare(method, problem):
    build = Plugin if method is plugin else partial(make_hasher, method.__name__)
    model = build(n_bits=BITS, device="cpu")
    model.epochs //= SHARE
    fits = {"plain": partial(plain_fit, method, problem, model), "ours": partial(problem.fit, model)}
    seconds = best_seconds(fits, repeats=5, clock=time.process_time)
    return [
        model.name(),
        SHARE * seconds["ours"],
        SHARE * seconds["plain"],
        seconds["ours"] / seconds["plain"],
    ]


if __name__ == "__main__":
    path = real_file(WIKI_FILE)
    runs = [(djsrh, wiki(path))] if path else []
    runs += [(method, digits()) for method in (csq, orthohash, bihalf, dpsh, plugin)]
    torch.set_num_threads(1)
    with threadpool_limits(1):
        header = ["Method", "Seconds", "Plain PyTorch", "Ratio"]
        print_table("Neural methods beside a plain PyTorch loop", header, [compare(*run) for run in runs])
