"""Generated features of any shape, for tests and benchmarks. Their scores say nothing about real data."""

import numpy as np
from scipy import sparse

from hashbench.core.arrays import row_blocks


def generated_labels(n_items, n_classes, rng, extra_labels=0.0):
    """One label for each item, and on average `extra_labels` more."""
    labels = rng.random((n_items, n_classes), dtype=np.float32) < extra_labels / n_classes
    labels[np.arange(n_items), rng.permutation(n_items) % n_classes] = True
    return labels


def _word_rates(labels, n_dims, words_per_item, rng):
    """Blocks of expected word counts. An item mixes its classes' topics with a few that are unrelated."""
    n_classes, n_unrelated = labels.shape[1], 30
    topics = rng.dirichlet(np.full(n_dims, 0.2), n_classes + n_unrelated)
    for block in row_blocks(len(labels), 8192):
        unrelated = rng.dirichlet(np.full(n_unrelated, 0.1), len(labels[block]))
        mixture = np.hstack([labels[block] * rng.random(labels[block].shape), unrelated])
        yield words_per_item * (mixture / mixture.sum(axis=1, keepdims=True)) @ topics


def generated_counts(labels, n_dims, rng, words_per_item=400):
    """Dense counts, like bags of visual words."""
    rates = _word_rates(labels, n_dims, words_per_item, rng)
    return np.vstack([rng.poisson(block).astype(np.float32) for block in rates])


def generated_tags(labels, n_dims, rng, tags_per_item=7):
    """Sparse 0/1 rows, like tags. Some are empty."""
    rates = _word_rates(labels, n_dims, tags_per_item, rng)
    blocks = [sparse.csr_array(rng.random(block.shape) < block, dtype=np.float32) for block in rates]
    return sparse.vstack(blocks, format="csr")
