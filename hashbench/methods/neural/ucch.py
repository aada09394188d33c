"""Unsupervised contrastive cross-modal hashing."""

from itertools import combinations
from math import sqrt
from typing import Any, ClassVar

import numpy as np

from hashbench.methods.base import Standing
from hashbench.methods.neural.base import BatchSize, NeuralHasher, Width
from hashbench.methods.neural.batches import Batch, Training
from hashbench.methods.neural.learner import Loss
from hashbench.methods.neural.losses import unit_rows
from hashbench.methods.neural.networks import perceptron
from hashbench.methods.neural.optimisers import Adam
from hashbench.methods.neural.pytorch import Module, Tensor, torch
from hashbench.methods.parameters import Count, NonNegative, Positive, Share

FIRST_POSITIVE = 0.31  # the share of the memory's signs that start positive
SCORE_ALL_WITHIN = 16  # times the number of negatives; a larger memory's keys are gathered first


class UCCH(NeuralHasher):
    """Unsupervised contrastive cross-modal hashing (Hu et al., TPAMI 2023).

    Each view's code must pick out its item's binary key from a running memory.
    The loss is β times that cross-entropy, against `negatives` keys drawn for each item, plus 1 − β times a
    soft ranking loss between the views of a batch. In the first epoch the keys are those of the batch.

    It was published on frozen features. Layers have 1,024 units, and 512 negatives are drawn. The release
    has 8,192 and 4,096. The first view has two hidden layers, and the others have one.
    The memory's signs are offered as learned codes.
    """

    standing = Standing.FROZEN
    citation = "ucch"
    cross_modal = True
    min_views = 2
    learns_codes = True
    optimiser = Adam(clip="together")
    whole_batches = True
    search_space: ClassVar[dict[str, list[Any]]] = {"beta": [0.3, 0.7, 0.9]}

    epochs: Count = 20
    batch_size: BatchSize = 256
    rate: Positive = 1e-4
    weight_decay: NonNegative = 1e-6
    hidden: Width = 1024
    beta: Share = 0.7
    tau: Positive = 0.9
    margin: NonNegative = 0.2
    shift: NonNegative = 0.1  # ξ
    delta: Share = 0.4  # how much of an item's memory is kept at each visit
    negatives: Count = 512

    def _head(self, position: int, n_inputs: int) -> Module:
        return perceptron(n_inputs, self.hidden, 0 if position else self.hidden, self.n_bits)

    def _prepare(self, training: Training) -> None:
        positive = training.rng.random((training.n_items, self.n_bits)) < FIRST_POSITIVE
        self.memory = training.tensor(np.where(positive, 1, -1) / sqrt(self.n_bits))

    def _loss(self, outputs: list[Tensor], batch: Batch) -> Loss:
        drawn = batch.training.rng.integers(len(self.memory), size=(len(batch.rows), self.negatives))
        negatives = torch.from_numpy(drawn).to(batch.rows.device) if batch.epoch else None
        return self._contrast_and_rank(unit_rows(torch.stack(outputs).tanh()), batch.rows, negatives)

    def _contrast_and_rank(self, codes: Tensor, rows: Tensor, negatives: Tensor | None) -> Loss:
        """`codes` is views by items by bits. The memory of `rows` is updated."""
        joint = unit_rows(codes.detach().sum(dim=0))
        scaled = codes / (self.tau * sqrt(self.n_bits))
        if negatives is None:
            chances = (scaled @ joint.sign().T).log_softmax(dim=2).diagonal(dim1=1, dim2=2)
            self.memory[rows] = joint
        else:
            chances = self._scores(scaled, torch.column_stack([rows, negatives])).log_softmax(dim=2)[:, :, 0]
            self.memory[rows] = unit_rows(self.delta * self.memory[rows] + (1 - self.delta) * joint)
        similarities = [first @ second.T for first, second in combinations(codes, 2)]
        ranking = sum(self._ranking(pairs) + self._ranking(pairs.T) for pairs in similarities)
        return {"contrast": -self.beta * chances.sum() / len(rows), "ranking": (1 - self.beta) * ranking}

    def _scores(self, codes: Tensor, keys: Tensor) -> Tensor:
        """Each item's inner products with the signs of its own list of memory rows."""
        if len(self.memory) > SCORE_ALL_WITHIN * self.negatives:
            return torch.einsum("vik,ijk->vij", codes, self.memory[keys].sign_())
        return (codes @ self.memory.sign().T).gather(2, keys.expand(len(codes), -1, -1))

    def _ranking(self, similarities: Tensor) -> Tensor:
        own = similarities.diagonal()
        well_below = similarities < own[:, None] - self.margin
        return (self.margin + (similarities - self.shift * well_below).logsumexp(dim=1) - own).mean()

    def _learned_codes(self) -> Tensor:
        return self.memory
