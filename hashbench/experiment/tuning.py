"""Choosing parameters on held-out training rows. Nothing here is handed a query or its label."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from hashbench.core.arrays import Bits, Indices
from hashbench.core.errors import Unsupported
from hashbench.experiment.codes import database_with_learned_codes
from hashbench.experiment.config.schema import Task
from hashbench.methods.base import Hasher, Views
from hashbench.methods.encoding import pack
from hashbench.metrics import evaluate

HELD_OUT_SHARE = 0.2
MAX_HELD_OUT = 2000
_HOLD_OUT_STREAM = 1  # keeps these draws apart from those of the split and the method, which share the seed


def combinations(values: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


@dataclass(frozen=True)
class Tuning:
    candidates: dict[str, list[Any]]
    tasks: tuple[Task, ...]
    protocol: str
    metric: str

    def choose(
        self, method: type[Hasher], fixed: dict[str, Any], views: Views, labels: Bits
    ) -> dict[str, Any]:
        """The combination with the best mean score over the tasks. The earliest wins a tie."""
        order = np.random.default_rng([fixed["seed"], _HOLD_OUT_STREAM]).permutation(len(labels))
        n_held_out = min(MAX_HELD_OUT, round(HELD_OUT_SHARE * len(labels)))
        held_out, kept = np.sort(order[:n_held_out]), np.sort(order[n_held_out:])
        if not labels[held_out].any():
            raise Unsupported("has too few labelled training items to tune on")
        scored, reasons = [], []
        for candidate in combinations(self.candidates):
            try:
                scored.append(
                    (self._score(method(**fixed, **candidate), views, labels, kept, held_out), candidate)
                )
            except Unsupported as reason:
                reasons.append(reason)
        if not scored:
            raise reasons[0]
        return max(scored, key=lambda pair: pair[0])[1]

    def _score(self, hasher: Hasher, views: Views, labels: Bits, kept: Indices, held_out: Indices) -> float:
        training = {view: matrix[kept] for view, matrix in views.items()}
        hasher.fit(training, labels[kept])
        scores = []
        for task in self.tasks:
            queries = pack(hasher.encode(task.query, views[task.query][held_out]))
            database = pack(hasher.encode(task.database, training[task.database]))
            if self.protocol == "learned" and hasher.learns_codes:
                learned = pack(hasher.learned_codes(task.database))
                database, _ = database_with_learned_codes(database, kept, learned, kept[hasher.trained_rows_])
            evaluation = evaluate(
                queries, database, labels[held_out], labels[kept], [self.metric],
                packed_bits=hasher.n_bits, threads=1, warn=False,
            )  # fmt: skip
            scores.append(evaluation[self.metric])
        return float(np.mean(scores))
