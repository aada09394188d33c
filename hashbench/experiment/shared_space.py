"""A method for one view, used across views that lie in one space, as CLIP's images and texts do.

The views are stacked into one, in which item i's view number v is the row v * n + i. So the method, and its
preprocessing, learn one function from the training items of every view.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, RowSource, View, dense
from hashbench.core.errors import Unsupported
from hashbench.datasets import Split
from hashbench.experiment.conditions import Scene
from hashbench.experiment.fitting import Codes, Model
from hashbench.experiment.problem import Workspace
from hashbench.methods.base import Hasher


class Stacked(RowSource):
    """Views of one shape, each below the last, without a copy of any."""

    def __init__(self, views: list[View]) -> None:
        self._views, (self._n_items, n_dims) = views, views[0].shape
        self.shape, self.dtype = (
            (len(views) * self._n_items, n_dims),
            np.result_type(*(view.dtype for view in views)),
        )

    def __getitem__(self, rows: Any) -> NDArray[Any]:
        numbers, items = np.divmod(np.arange(len(self))[rows], self._n_items)
        found = np.empty((len(items), self.shape[1]), self.dtype)
        for number in np.unique(numbers):
            found[numbers == number] = dense(self._views[number][items[numbers == number]])
        return found


@dataclass
class SharedSpaceModel(Model):
    """A model whose method hashes one view, and is given all of `views` under the first one's name."""

    def fit(self, scene: Scene, purpose: str = "trial") -> None:
        """Learn from every view of the scene's training items."""
        if self.raw:
            raise Unsupported("hashes one view, so it cannot fine-tune the backbones of several")
        self._inner.fit(self._stacked(scene, self.views), purpose)
        self.seconds = self._inner.seconds

    def fit_chunk(self, scene: Scene, chunk: Indices) -> None:
        """Learn from every view of one more chunk."""
        self._inner.fit_chunk(self._stacked(scene, self.views), self._rows(chunk, self.views))
        self.seconds = self._inner.seconds

    def encode(self, scene: Scene, *, only_encoded: bool = False) -> Codes:
        """Code the scene's queries and database in every view."""
        merged = Codes(self.ranked_by)
        for view in self.views:
            codes = self._inner.encode(self._stacked(scene, (view,)), only_encoded=only_encoded)
            for name, by_view in vars(codes).items():
                if isinstance(by_view, dict) and by_view:
                    getattr(merged, name)[view] = by_view[self.views[0]]
        return merged

    def with_hasher(self, hasher: Hasher) -> "SharedSpaceModel":
        """Return the same model with another state of its method."""
        other = replace(self, hasher=hasher)
        other._inner = self._inner.with_hasher(hasher)
        return other

    @cached_property
    def _inner(self) -> Model:
        problem, name = self.problem, self.views[0]
        stacked = replace(
            problem,
            views={name: Stacked([problem.views[view] for view in self.views])},
            present={},
            preprocess={name: problem.preprocess[name]},
        )
        workspace = Workspace({self.dataset: stacked})
        return Model(self.hasher, self.dataset, (name,), workspace, added_steps=self.added_steps)

    def _rows(self, items: Indices, views: tuple[str, ...]) -> Indices:
        n_items = self.problem.labels.shape[0]
        return np.concatenate(
            [self.problem.having(view, items) + n_items * self.views.index(view) for view in views]
        )

    def _stacked(self, scene: Scene, views: tuple[str, ...]) -> Scene:
        """The scene in the stacked rows, with the queries and the database of these views."""
        everyone = np.arange(n_items := scene.labels.shape[0])
        present = np.concatenate(
            [scene.present.get(view, np.ones(n_items, dtype=bool)) for view in self.views]
        )
        donors = np.concatenate(
            [scene.donors.get(view, everyone) + n_items * n for n, view in enumerate(self.views)]
        )
        train = self._rows(scene.split.train, self.views)
        split = Split(
            train[present[train]],
            self._rows(scene.split.query, views),
            self._rows(scene.split.database, views),
        )
        return Scene(split, scene.labels[np.tile(everyone, len(self.views))], {}, {self.views[0]: donors})
