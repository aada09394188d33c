"""Labels in any usual form, as one multi-hot matrix."""

from typing import Any

import numpy as np

from hashbench.core.arrays import Bits


def as_multi_hot(labels: Any) -> tuple[Bits, list[str]]:
    """An items x classes matrix, and the names of its columns."""
    values = np.asarray(labels)
    if values.ndim == 2 and values.shape[1] > 1:
        return values > 0, [str(column) for column in range(values.shape[1])]
    classes, members = np.unique(values.ravel(), return_inverse=True)
    return members[:, None] == np.arange(len(classes)), [str(name) for name in classes]
