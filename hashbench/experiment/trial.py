"""One trial: fit a method at one code length and seed, then code the queries and the database."""

import random
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hashbench.core.arrays import Matrix, as_float64
from hashbench.core.errors import Unsupported
from hashbench.datasets import Split
from hashbench.experiment.codes import Codes, database_with_learned_codes
from hashbench.experiment.executors.jobs import use_one_thread
from hashbench.experiment.problem import Workspace
from hashbench.experiment.tuning import Tuning
from hashbench.methods.base import Hasher, Standing
from hashbench.methods.encoding import Packed, pack, packed_codes
from hashbench.methods.plugins import always_import_copies
from hashbench.methods.registry import MethodReference


@dataclass(frozen=True)
class Trial:
    method: MethodReference
    planned_source: str  # the digest of the method's source where the run was planned
    parameters: dict[str, Any]  # with n_bits, seed and view
    views: tuple[str, ...]  # that it trains on
    tuning: Tuning | None = None
    key: str = field(default="", compare=False)  # in the cache

    @property
    def seed(self) -> int:
        return int(self.parameters["seed"])

    def __call__(self, workspace: Workspace) -> Codes:
        always_import_copies()
        if self.method.source_digest != self.planned_source:
            raise RuntimeError(
                f"this worker's source of {self.method.name} is not the one that the run began with. "
                "Install the same version everywhere, and restart the workers"
            )
        use_one_thread()  # the method's module, now imported, may have loaded another BLAS
        try:
            with workspace.shared.active():
                return self._fit_and_encode(workspace)
        except Unsupported as reason:
            return Codes(skipped=str(reason))

    def _fit_and_encode(self, workspace: Workspace) -> Codes:
        problem, method = workspace.problem, self.method.load()
        split = problem.splits[self.seed]
        views = {view: workspace.prepared(view, self.seed).training for view in self.views}
        labels = problem.labels[split.train]
        # For methods that draw from the global generators, and not from the one that they are handed.
        np.random.seed(self.seed)  # noqa: NPY002
        random.seed(self.seed)
        tuned = self.tuning.choose(method, self.parameters, views, labels) if self.tuning else {}
        hasher = method(**self.parameters, **tuned)

        start = time.thread_time() + workspace.shared.seconds_saved
        hasher.fit(views, labels)
        fit_seconds = time.thread_time() + workspace.shared.seconds_saved - start

        codes = Codes(
            parameters=hasher.fitted_with_,
            tuned=tuned,
            notes=[str(note) for note in hasher.notes_],
            objective=[float(value) for value in hasher.objective_],
            fit_seconds=fit_seconds,
        )
        for view in hasher.dimensions_:
            self._encode_view(hasher, view, split, workspace, codes)
        return codes

    def _encode_view(
        self, hasher: Hasher, view: str, split: Split, workspace: Workspace, codes: Codes
    ) -> None:
        features = workspace.problem.views[view]
        preprocessing = workspace.prepared(view, self.seed).preprocessing
        # The database goes first, so that any compilation is over before the queries are timed.
        codes.encoded[view] = packed_codes(hasher, view, preprocessing, features, split.database)
        queries = preprocessing(as_float64(features[split.query]))
        start = time.thread_time()
        codes.queries[view] = pack(hasher.encode(view, queries))
        codes.encode_seconds[view] = time.thread_time() - start
        if hasher.standing is Standing.PLUGIN and _depends_on_batch(
            hasher, view, queries, codes.queries[view]
        ):
            codes.notes.append(f"a query's {view} code depends on the other queries; run `hashbench check`")
        if hasher.learns_codes:
            codes.learned[view], codes.learned_share = database_with_learned_codes(
                codes.encoded[view],
                split.database,
                pack(hasher.learned_codes(view)),
                split.train[hasher.trained_rows_],
            )


def _depends_on_batch(hasher: Hasher, view: str, queries: Matrix, together: Packed) -> bool:
    """Whether a few queries, encoded alone, change more bits than rounding could explain."""
    alone = np.vstack([pack(hasher.encode(view, queries[[row]])) for row in range(min(4, len(together)))])
    return bool(np.bitwise_count(alone ^ together[: len(alone)]).sum() > 0.05 * len(alone) * hasher.n_bits)
