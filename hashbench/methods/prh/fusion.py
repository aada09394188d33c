"""Combining what several views of one item say of its classes.

Evidence adds up if the views are independent, given the labels. Real views partly repeat one another, so m
views count as m / (1 + (m - 1) overlap) independent ones. An overlap of 0 gives the sum, and 1 the mean.
"""

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Bits, Floats
from hashbench.methods.prh.posteriors import Posteriors

OVERLAPS = (0.0, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
JUDGING_ROWS = 1000
FUSED_ROWS = 3000
PARTIAL_SHARE = 0.3  # of the items that a network learns from, which may lose some of their views


def combined(thetas: Floats, has_view: Bits, overlap: float) -> Floats:
    """Return each item's evidence. `thetas` is views x items x classes, and `has_view` is views x items."""
    total: Floats = (thetas * has_view[:, :, None]).sum(axis=0)
    return total / (1 + (has_view.sum(axis=0)[:, None] - 1) * overlap)


def likeliest_overlap(posteriors: Posteriors) -> float:
    """Return the overlap under which left-out items' labels are likeliest. It is 0 if none has two views."""
    thetas, has_view, labels = _left_out(posteriors)
    judges = np.flatnonzero(has_view.sum(axis=0) > 1)
    judges = judges[:: len(judges) // JUDGING_ROWS + 1]

    def loss(overlap: float) -> float:
        theta = combined(thetas[:, judges], has_view[:, judges], overlap)
        return float(posteriors.groups.prototypes.normalised(theta)[0].sum() - theta[labels[judges]].sum())

    return min(OVERLAPS, key=loss) if len(judges) else 0.0


def typical_fused_evidence(posteriors: Posteriors, overlap: float, rng: Generator) -> Floats:
    """Return left-out items' combined evidence. Some keep only a few of their views, as new items may."""
    thetas, has_view, _ = _left_out(posteriors)
    rows = np.argsort(-has_view.sum(axis=0), kind="stable")[:FUSED_ROWS]
    thetas, has_view = thetas[:, rows], has_view[:, rows]
    draws = rng.random(has_view.shape) * has_view
    is_whole = rng.random(len(rows)) >= PARTIAL_SHARE
    stays = is_whole | (draws >= draws.max(axis=0) * rng.random(len(rows)))  # so at least one does
    return combined(thetas, has_view & stays, overlap)


def _left_out(posteriors: Posteriors) -> tuple[Floats, Bits, Bits]:
    """For the items that any view's regression left out: each view's evidence, who has it, and the labels."""
    groups, views = posteriors.groups, posteriors.evidence.values()
    items = np.unique(np.concatenate([view.rows for view in views]))
    thetas = np.zeros((len(views), len(items), groups.sets.shape[1]))
    has_view = np.zeros(thetas.shape[:2], dtype=bool)
    for number, view in enumerate(views):
        places = np.searchsorted(items, view.rows)
        thetas[number, places], has_view[number, places] = view.mixing(view.held_out), True
    return thetas, has_view, groups.sets[groups.of_items[items]]
