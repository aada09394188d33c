"""The data that a run's trials share, and what one process keeps of it between trials."""

from dataclasses import dataclass, field
from functools import cached_property

from hashbench.core.arrays import Bits, Matrix, digest
from hashbench.datasets import Split
from hashbench.datasets.preprocessing import PreparedView, Step, prepare_view
from hashbench.methods.blocks.sharing import SharedWork


@dataclass(frozen=True)
class Problem:
    views: dict[str, Matrix]
    labels: Bits
    splits: dict[int, Split]  # by seed
    preprocess: dict[str, list[Step]]  # by view

    def digest(self, views: tuple[str, ...], seed: int) -> str:
        """Of all the data that a trial on `views` can see."""
        return digest([self._view_digests[view] for view in views], self._split_digests[seed])

    @cached_property
    def _view_digests(self) -> dict[str, str]:
        return {
            view: digest(view, matrix, repr(self.preprocess[view])) for view, matrix in self.views.items()
        }

    @cached_property
    def _split_digests(self) -> dict[int, str]:
        labels = digest(self.labels)
        return {
            seed: digest(labels, split.train, split.query, split.database)
            for seed, split in self.splits.items()
        }


@dataclass
class Workspace:
    problem: Problem
    shared: SharedWork = field(default_factory=SharedWork)
    _prepared: dict[str, tuple[str, PreparedView]] = field(default_factory=dict)

    def prepared(self, view: str, seed: int) -> PreparedView:
        """Kept until a trial comes that has other training rows."""
        train = self.problem.splits[seed].train
        key = digest(train)
        if view not in self._prepared or self._prepared[view][0] != key:
            self._prepared[view] = (
                key,
                prepare_view(self.problem.views[view][train], self.problem.preprocess[view]),
            )
        return self._prepared[view][1]
