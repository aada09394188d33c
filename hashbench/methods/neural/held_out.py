"""Training items that are set aside to choose the epoch. The queries never are."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator

from hashbench.core.arrays import Indices, Matrix, unit_rows
from hashbench.core.errors import Unsupported
from hashbench.core.raw_views import RawView
from hashbench.methods.base import Functions, Views

FEWEST = 4
MOST = 4000
NEIGHBOUR_SHARE = 0.1


@dataclass(frozen=True)
class HeldOut:
    """Half search the other half, since a network can memorise the items that it was trained on."""

    queries: Views
    database: Views
    relevance: dict[str, Any]  # as `evaluate` takes it

    @classmethod
    def drawn(
        cls, views: Views, raw: Mapping[str, RawView], labels: Matrix, share: float, rng: Generator
    ) -> tuple["HeldOut", Indices]:
        """Return it with the rows that are left to train on. A view in `raw` is encoded from there."""
        order = rng.permutation(labels.shape[0])
        n_held = min(round(share * len(order)), MOST)
        if n_held < FEWEST:
            raise Unsupported(f"held_out sets aside {n_held} training items, and needs {FEWEST}")
        halves = np.array_split(order[:n_held], 2)
        queries, database = ({view: rows[half] for view, rows in views.items()} for half in halves)
        relevance: dict[str, Any]
        if labels.shape[1]:
            relevance = {"query_labels": labels[halves[0]], "database_labels": labels[halves[1]]}
        else:  # an unsupervised method sees no label, even here
            cosines = sum(unit_rows(queries[view]) @ unit_rows(database[view]).T for view in views)
            n_neighbours = max(1, round(NEIGHBOUR_SHARE * len(halves[1])))
            relevance = {
                "neighbours": np.argsort(np.negative(cosines), axis=1, kind="stable")[:, :n_neighbours]
            }
        for items, half in zip((queries, database), halves, strict=True):
            items.update({view: rows[half] for view, rows in raw.items()})
        return cls(queries, database, relevance), np.sort(order[n_held:])

    def score(self, functions: Functions) -> float:
        """The mean mAP from each view to each other, or within the only one."""
        from hashbench.metrics import evaluate

        queries, database = (
            {view: functions[view](rows) > 0 for view, rows in half.items()}
            for half in (self.queries, self.database)
        )
        tasks = list(permutations(functions, 2)) or [(view, view) for view in functions]
        scores = [
            evaluate(queries[source], database[target], **self.relevance, threads=1, warn=False)["map"]
            for source, target in tasks
        ]
        return float(np.mean(scores))
