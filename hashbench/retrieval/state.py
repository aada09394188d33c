"""Fitted state in HDF5 with no pickle: a JSON tree whose leaves point at arrays beside it.

Reading builds only arrays, containers, and transforms and networks whose classes are already imported,
so a file cannot make code run.
"""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.core.transforms import Transform
from hashbench.datasets.fine_tuning import TunedBackbone
from hashbench.datasets.formats.hdf5 import checked_sparse, read_array
from hashbench.datasets.formats.hdf5_writing import write_array
from hashbench.methods.neural.saving import descendants, from_torch_parts, torch_parts


def write_state(group: h5py.Group, state: dict[str, Any]) -> None:
    """Write named values into an empty group, or refuse one that would need pickle."""
    arrays = group.create_group("arrays")

    def stored(array: np.ndarray) -> dict[str, Any]:
        name = str(len(arrays))
        write_array(arrays, name, array)
        # The order in memory decides the order of BLAS's sums, and so the last bit of a projection.
        return {"array": name, "by_columns": bool(array.ndim > 1 and array.strides[0] < array.strides[-1])}

    def tree(value: Any, place: str) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufcU":
            return stored(value)
        if sparse.issparse(value):
            rows = sparse.csr_array(value)
            return {
                "csr": [stored(part) for part in (rows.data, rows.indices, rows.indptr)],
                "shape": rows.shape,
            }
        if type(value) in (list, tuple):
            return {type(value).__name__: [tree(element, place) for element in value]}
        if isinstance(value, dict):
            return {"dict": [[tree(key, place), tree(element, place)] for key, element in value.items()]}
        if isinstance(value, Transform) and is_dataclass(value):
            parts = {field.name: tree(getattr(value, field.name), place) for field in fields(value)}
            return {"transform": _stored_name(type(value)), "fields": parts}
        if of_torch := torch_parts(value):
            return {"torch": tree(of_torch, place)}
        raise InputError(
            f"{place} holds a {type(value).__name__}, which cannot be saved without pickle. "
            "Keep fitted state as arrays, numbers, text, and lists and dicts of those."
        )

    write_array(group, "tree", [json.dumps({name: tree(value, name) for name, value in state.items()})])


def read_state(group: h5py.Group) -> dict[str, Any]:
    """What `write_state` wrote."""
    kinds: list[type[Any]] = [TunedBackbone, *descendants(Transform)]  # a method imports all the others
    transforms = {_stored_name(kind): kind for kind in kinds}

    def value(tree: Any) -> Any:
        match tree:
            case {"array": name, "by_columns": by_columns}:
                return np.asarray(read_array(group["arrays"][name]), order="F" if by_columns else "C")
            case {"csr": parts, "shape": shape}:
                return checked_sparse(tuple(map(value, parts)), tuple(shape), by_columns=False)
            case {"list": elements}:
                return [value(element) for element in elements]
            case {"tuple": elements}:
                return tuple(value(element) for element in elements)
            case {"dict": pairs}:
                return {value(key): value(element) for key, element in pairs}
            case {"transform": name, "fields": parts}:
                return transforms[name](**{field: value(part) for field, part in parts.items()})
            case {"torch": parts}:
                return from_torch_parts(value(parts))
        return tree

    return {name: value(tree) for name, tree in json.loads(read_array(group["tree"]).item()).items()}


def _stored_name(kind: type) -> str:
    """Ours go by class name alone, so that they may move between modules."""
    return kind.__name__ if kind.__module__.startswith("hashbench.") else f"{kind.__module__}.{kind.__name__}"
