"""The data that a run's trials share, and what one process keeps of it between trials."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from hashbench.core.arrays import Bits, Indices, Matrix, VectorDistance, View, digest
from hashbench.core.raw_views import RawView
from hashbench.datasets import Split
from hashbench.datasets.preprocessing import Step
from hashbench.datasets.vocabularies import ChooseWords
from hashbench.methods.blocks.sharing import SharedWork

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Problem:
    """One dataset, as a config resolves it."""

    views: dict[str, View]
    labels: Matrix
    present: dict[str, Bits]  # for each view that some items lack
    splits: dict[int, Split]  # by seed
    preprocess: dict[str, list[Step | ChooseWords]]  # by view
    n_neighbours: int | None = None  # if these, and not shared labels, make an item relevant
    stored_neighbours: Indices | None = None  # of the split's queries, as positions in its database
    distance: VectorDistance = "euclidean"  # that the features are compared by
    shared_space: bool = False  # whether the views can be compared with one another
    raw: dict[str, RawView] = field(default_factory=dict)  # what the backbones made some of `views` from

    def having(self, view: str, rows: Indices) -> Indices:
        """Those of `rows` that have the view. No other item can be a query or be found in it."""
        return rows[self.present[view][rows]] if view in self.present else rows

    def split_for(self, task: tuple[str, str], split: Split) -> Split:
        """With the queries and the database items that have the task's views."""
        return Split(split.train, self.having(task[0], split.query), self.having(task[1], split.database))

    @property
    def _groups(self) -> Indices | None:
        return next(iter(self.splits.values())).groups

    @cached_property
    def view_digests(self) -> dict[str, str]:
        """Of each view's features and preprocessing."""
        return {
            view: digest(view, features, self.present.get(view), repr(self.preprocess[view]))
            for view, features in self.views.items()
        }

    @cached_property
    def truth_digest(self) -> str:
        """Of all that scoring reads, besides the codes and the split."""
        if self.n_neighbours is None:
            return digest(self.labels, self.distance, self._groups)
        return digest(
            self.n_neighbours, self.distance, self.shared_space, self.view_digests, self.labels, self._groups
        )


Problems: TypeAlias = dict[str, Problem]  # by the dataset's name


@dataclass
class Workspace:
    """What a job is handed. Neighbouring trials have much in common, so the latest work is kept."""

    problems: Problems
    shared: SharedWork = field(default_factory=SharedWork)
    _kept: dict[tuple[str, ...], tuple[str, Any]] = field(default_factory=dict)

    def keep(self, slot: tuple[str, ...], key: str, make: Callable[[], Kept]) -> Kept:
        """The result of `make`, which is called again only when the slot is asked for another key."""
        if slot not in self._kept or self._kept[slot][0] != key:
            self._kept.pop(slot, None)  # first, so that two large results are never held at once
            self._kept[slot] = key, make()
        kept: Kept = self._kept[slot][1]
        return kept
