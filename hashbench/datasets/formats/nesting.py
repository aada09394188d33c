"""Arrays within cells, structs, lists and dicts, named as MATLAB would: `X{1}`, `data.I_tr`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Matrix
from hashbench.datasets.damage import Unreadable
from hashbench.datasets.sizes import check_unpacked

_MOST_VIEWS = 32  # a cell with more entries has one for each item, not one for each view


@dataclass(frozen=True)
class Structs:
    """One struct or dict, or an array of them."""

    records: list[dict[str, "Nested"]]


Nested: TypeAlias = Matrix | Unreadable | Structs | list["Nested"]
Variables: TypeAlias = Iterator[tuple[str, Matrix | Unreadable]]


def flatten(name: str, value: Nested) -> Variables:
    """Each array within `value`, with its name."""
    if isinstance(value, Structs) and len(value.records) > _MOST_VIEWS:
        for key in value.records[0]:
            yield from flatten(f"{name}.{key}", [record[key] for record in value.records])
    elif isinstance(value, Structs):
        for number, record in enumerate(value.records, 1):
            prefix = name if len(value.records) == 1 else f"{name}({number})"
            for key, inner in record.items():
                yield from flatten(f"{prefix}.{key}", inner)
    elif not isinstance(value, list):
        yield name, value
    elif (joined := _as_one_array(value)) is not None:
        yield name, joined
    else:
        for number, inner in enumerate(value, 1):
            yield from flatten(f"{name}{{{number}}}", inner)


def _as_one_array(cell: list[Nested]) -> NDArray[Any] | None:
    """A cell of words or numbers as a vector, and a long cell of vectors as their rows."""
    arrays = [
        entry.ravel() for entry in cell if isinstance(entry, np.ndarray) and entry.size in (1, *entry.shape)
    ]
    if not cell or len(arrays) < len(cell):
        return None
    sizes = {array.size for array in arrays}
    if len({array.dtype.kind == "U" for array in arrays if array.size}) > 1:
        return None
    check_unpacked(len(arrays) * max(array.nbytes for array in arrays), sum(array.nbytes for array in arrays))
    if sizes == {1}:
        return np.concatenate(arrays)
    if len(cell) <= _MOST_VIEWS:
        return None
    return np.stack(arrays) if len(sizes) == 1 else np.fromiter(arrays, dtype=object, count=len(arrays))
