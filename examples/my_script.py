"""A training script with its own loop. Name it in a config as `my_script.py:MyScript`.

The port to hashbench is the class at the end, and the two lines that are marked "added".
"""

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import hashbench  # added


class HashNetwork(nn.Module):
    def __init__(self, n_inputs, n_bits):
        super().__init__()
        self.body = nn.Sequential(
            nn.BatchNorm1d(n_inputs), nn.Linear(n_inputs, 256), nn.ReLU(), nn.Dropout(0.2)
        )
        self.hash_layer = nn.Linear(256, n_bits)

    def forward(self, features):
        return torch.tanh(self.hash_layer(self.body(features)))


def pairwise_loss(codes, labels):
    similar = (labels @ labels.T > 0).float()
    likelihood = nn.functional.binary_cross_entropy_with_logits(codes @ codes.T / 2, similar)
    return likelihood + 0.01 * (codes.abs() - 1).square().mean()


def train(features, labels, n_bits, epochs):
    loader = DataLoader(TensorDataset(features, labels), batch_size=64, shuffle=True, drop_last=True)
    network = HashNetwork(features.shape[1], n_bits)
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3, weight_decay=1e-5)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    best = float("inf")
    for epoch in range(1, epochs + 1):
        total = 0.0
        for batch_features, batch_labels in loader:
            optimiser.zero_grad()
            loss = pairwise_loss(network(batch_features), batch_labels)
            loss.backward()
            optimiser.step()
            total += loss.item() / len(loader)
        schedule.step()
        hashbench.report_step("epoch", epoch, epochs, total)  # added
        if total < best:
            best = total
            torch.save(network.state_dict(), "best.pt")
    network.load_state_dict(torch.load("best.pt"))
    return network.eval()


class MyScript(hashbench.Hasher):
    supervised = True
    epochs: int = 20

    def _fit(self, views, labels, rng):
        torch.manual_seed(self.seed)
        features, labels = (torch.tensor(rows).float() for rows in (views[self.view_], labels))
        self.network_ = train(features, labels, self.n_bits, self.epochs)

    def _project(self, view, features):
        return self.network_(torch.tensor(features).float()).detach().numpy()
