"""Cells and structs, flattened to the names that MATLAB would use: `X{1}`, `data.I_tr`, `runs(2).codes`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Matrix
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_NESTING
from hashbench.datasets.sizes import check_unpacked

# A cell with more entries than this has one for each item, not one for each view.
_MOST_VIEWS = 32


@dataclass(frozen=True)
class Unreadable:
    """Stands for a variable that is not plain data."""

    reason: str


@dataclass(frozen=True)
class Structs:
    records: list[dict[str, "Value"]]


Value: TypeAlias = Matrix | Unreadable | Structs | list["Value"]

MATLAB_OBJECT = Unreadable("a MATLAB object, such as a table or a string; save it as a matrix or a cellstr")
COMPLEX = Unreadable("complex numbers")


def check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"its cells or structs nest deeper than the limit of {MAX_NESTING}.")


def text_rows(code_units: NDArray[Any]) -> NDArray[np.str_]:
    """A MATLAB character matrix as one string a row, without the padding."""
    if not code_units.size:
        return np.array([""])
    rows = code_units.astype("<u2").reshape(len(code_units), -1)
    return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip() for row in rows])


def flatten(name: str, value: Value) -> Iterator[tuple[str, Matrix | Unreadable]]:
    if isinstance(value, Structs):
        if len(value.records) > _MOST_VIEWS:
            for key in value.records[0]:
                yield from flatten(f"{name}.{key}", [record[key] for record in value.records])
            return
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


def _as_one_array(cell: list[Value]) -> NDArray[Any] | None:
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
