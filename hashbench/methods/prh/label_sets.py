"""The distinct sets of labels in a training set, and the few that stand in for all of them."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Bits, Indices, row_blocks, unit_rows
from hashbench.methods.prh.posteriors import class_log_odds
from hashbench.methods.prh.relevance import Prototypes

COMMONEST = 256
SAMPLED = 768  # times the share of items whose sets are not among the commonest


class LabelSets(NamedTuple):
    sets: Bits  # distinct, the commonest first
    of_items: Indices  # each item's row of `sets`
    prototypes: Prototypes
    chosen: Indices  # each prototype's row of `sets`

    def nearest_prototypes(self) -> Indices:
        """For each set, by cosine."""
        directions = unit_rows(self.prototypes.sets.astype(float)).T
        blocks = row_blocks(len(self.sets), 4096)
        nearest = np.concatenate([(self.sets[block] @ directions).argmax(axis=1) for block in blocks])
        nearest[self.chosen] = np.arange(len(self.chosen))
        return nearest


def group_by_labels(labels: Bits, rng: Generator) -> LabelSets:
    """The commonest sets, and each class's commonest, stand for themselves. A sample stands for the rest."""
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((labels[first].sum(axis=1), -counts))
    sets, of_items, shares = labels[first[order]], np.argsort(order)[inverse], counts[order] / len(labels)

    common = np.arange(len(sets)) < COMMONEST
    common[sets.argmax(axis=0)] = True
    rare_items = np.flatnonzero(~common[of_items])
    rare_share = len(rare_items) / len(labels)
    sample = rng.permutation(rare_items)[: int(np.ceil(SAMPLED * rare_share))]
    shares[~common] = 0
    shares += np.bincount(of_items[sample], minlength=len(sets)) * rare_share / max(len(sample), 1)
    chosen = np.flatnonzero(shares)
    prototypes = Prototypes(sets[chosen], shares[chosen], class_log_odds(labels), rare_share)
    return LabelSets(sets, of_items, prototypes, chosen)
