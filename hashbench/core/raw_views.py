"""A raw view with its backbone: what a dataset offers, and a method takes, for fine-tuning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, View
from hashbench.core.transforms import Transform


@dataclass(frozen=True)
class RawView:
    """Photos or texts as rows of bytes, and the pretrained model that reads them.

    Indexing selects items and reads none, so the view may be larger than memory. `np.asarray` reads them.
    The backbone is a `torch.nn.Module` from a batch of rows to their features. Its `photo_side` is None if it
    reads texts.
    """

    stored: View
    rows: Indices  # of `stored`
    load_backbone: Callable[[], Any]  # a new one each time, in training mode
    snapshot: Callable[[Any], Transform]  # a copy of such a backbone as it now stands, which can be saved
    stamp: str  # of the dataset and the model

    @property
    def shape(self) -> tuple[int, int]:
        """The number of items, and the bytes of each."""
        return len(self.rows), self.stored.shape[1]

    def __getitem__(self, selection: Any) -> "RawView":
        return replace(self, rows=self.rows[selection])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.stored[self.rows], dtype)
