"""The dataset file: plain HDF5, as laid out in docs/datasets.md."""

from math import ceil
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Bits, Indices, Matrix, dense
from hashbench.core.errors import InputError
from hashbench.core.files import atomic_write
from hashbench.core.labels import as_multi_hot
from hashbench.datasets.dataset import ROLES, Dataset, Split
from hashbench.datasets.hdf5 import CSR_PARTS, is_csr, open_hdf5, read_array, read_csr

FORMAT_VERSION = 1
_CHUNK_BYTES = 2**20
_TEXT_ATTRIBUTES = ("source", "variant", "citation")


def as_features(matrix: Matrix) -> Matrix:
    """Single or double precision, so that no product of narrow integers can wrap."""
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"features must be real numbers, not {matrix.dtype}.")
    dtype = np.float32 if matrix.dtype.kind == "f" and matrix.dtype.itemsize <= 4 else np.float64
    if isinstance(matrix, np.ndarray):
        return np.ascontiguousarray(matrix, dtype=dtype)
    rows = sparse.csr_array(matrix, dtype=dtype)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def write_dataset(dataset: Dataset, path: Path, *, compress: bool = False) -> None:
    """`path` changes only once the whole file is written. HDF5's checksums cover all of it."""
    views = {name: as_features(features) for name, features in dataset.views.items()}
    labels = np.asarray(dataset.labels, dtype=bool)
    arrays: dict[str, Any] = {
        "labels": labels.view(np.uint8),
        "class_names": np.array(dataset.class_names, str),
    }
    for name, features in views.items():
        if isinstance(features, np.ndarray):
            arrays[f"views/{name}"] = features
        else:
            arrays |= {f"views/{name}/{part}": getattr(features, part) for part in CSR_PARTS}
    for name, split in dataset.splits.items():
        arrays |= {f"splits/{name}/{role}": rows for role, rows in split.by_role().items()}
    if dataset.item_ids is not None:
        arrays["item_ids"] = dataset.item_ids
    arrays |= {f"attachments/{name}": values for name, values in dataset.attachments.items()}
    texts = {key: getattr(dataset, key) for key in _TEXT_ATTRIBUTES}
    texts["copies"] = dataset.copies
    texts["fingerprint"] = Dataset("", views, labels, []).fingerprint

    with (
        atomic_write(path) as scratch,
        h5py.File(scratch, "w", libver=("v108", "v108"), locking=False) as file,
    ):
        file.attrs.update({key: _stored(text) for key, text in texts.items()}, format_version=FORMAT_VERSION)
        for group in ("views", "splits"):
            file.create_group(group, track_order=True)
        for name, values in arrays.items():
            array = _stored(values)
            file.create_dataset(name, data=array, **_layout(array, compress))
        for name, features in views.items():
            if sparse.issparse(features):
                file[f"views/{name}"].attrs.update(format=_stored("csr"), shape=features.shape)


def _stored(values: Any) -> NDArray[Any]:
    """Text becomes UTF-8 of fixed width, since no checksum covers HDF5's strings of variable length."""
    array = np.asarray(values)
    if array.dtype.kind not in "UO":
        return array
    encoded = np.array([text.encode(errors="replace") for text in array.ravel().tolist()], dtype=bytes)
    return encoded.astype(h5py.string_dtype("utf-8", max(encoded.itemsize, 1))).reshape(array.shape)


def _layout(array: NDArray[Any], compress: bool) -> dict[str, Any]:
    if not array.ndim or not array.size:
        return {}
    # Chunks of whole rows, all but equal in size: a last chunk is stored in full however little it holds.
    n_chunks = min(len(array), ceil(array.nbytes / _CHUNK_BYTES))
    layout = {"chunks": (ceil(len(array) / n_chunks), *array.shape[1:]), "fletcher32": True}
    if compress:  # shuffling bytes helps whole numbers, and harms decimals
        layout |= {"compression": 9, "shuffle": array.dtype.kind != "S" and bool((array % 1 == 0).all())}
    return layout


def is_dataset_file(path: Path) -> bool:
    if not h5py.is_hdf5(path) or path.suffix.lower() == ".mat":
        return False
    with open_hdf5(path, place=path) as file:
        return _has_layout(file)


def _has_layout(file: h5py.File) -> bool:
    return isinstance(file.get("views"), h5py.Group) and "labels" in file


def read_dataset(path: Path) -> Dataset:
    """The validated contents, named after the file. Only /views and /labels are required."""
    if path.suffix.lower() in (".mat", ".npz", ".npy", ".csv", ".txt", ".zip"):
        raise InputError(f"{path}: this is not a dataset yet. Run: hashbench data import {path} --name NAME")
    with open_hdf5(path, place=path) as file:
        version = file.attrs.get("format_version", FORMAT_VERSION)
        if _text(version) != str(FORMAT_VERSION):
            raise InputError(
                f"it has format version {_text(version)}, not {FORMAT_VERSION}. Upgrade hashbench."
            )
        if not _has_layout(file):
            raise InputError(
                f"a dataset needs /views/NAME and /labels, but this has: {', '.join(file) or 'nothing'}. "
                "Convert it with `hashbench data import`."
            )
        labels, class_names = _labels(file)
        dataset = Dataset(
            name=path.stem,
            views={name: as_features(_matrix(node)) for name, node in file["views"].items()},
            labels=labels,
            class_names=class_names,
            splits={name: _split(group) for name, group in file.get("splits", {}).items()},
            item_ids=_strings(file["item_ids"]) if "item_ids" in file else None,
            attachments=_attachments(file["attachments"]) if "attachments" in file else {},
            copies=_text(file.attrs.get("copies", "refuse")),  # type: ignore[arg-type]
            **{key: _text(file.attrs.get(key, "")) for key in _TEXT_ATTRIBUTES},  # type: ignore[arg-type]
        )
        dataset.validate()
    return dataset


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _strings(node: h5py.Dataset) -> list[str]:
    return read_array(node).astype(str).ravel().tolist()


def _matrix(node: h5py.HLObject) -> Matrix:
    if is_csr(node):
        return read_csr(node)
    if not isinstance(node, h5py.Dataset):
        raise InputError(f"{node.name} must be a matrix, or a group with data, indices and indptr.")
    return read_array(node)


def _labels(file: h5py.File) -> tuple[Bits, list[str]]:
    values = dense(_matrix(file["labels"]))
    names = _strings(file["class_names"]) if "class_names" in file else None
    if values.ndim == 2 and values.shape[1] <= 1 and values.shape[1] == len(names or []):
        return values > 0, names or []  # so few columns would be taken for class numbers
    labels, found = as_multi_hot(values)
    return labels, found if names is None else names


def _split(group: h5py.Group) -> Split:
    def rows(role: str) -> Indices:
        if not isinstance(group, h5py.Group) or role not in group:
            raise InputError(f"{group.name} has no {role}. A split needs train, query and database.")
        values = read_array(group[role])
        if values.dtype.kind not in "iuf" or (values % 1 != 0).any():
            raise InputError(f"{group.name}/{role} must hold row numbers, from 0.")
        return values.astype(np.intp)

    return Split(*map(rows, ROLES))


def _attachments(group: h5py.Group) -> dict[str, NDArray[Any]]:
    names: list[str] = []
    group.visit(names.append)
    return {name: read_array(group[name]) for name in names if isinstance(group[name], h5py.Dataset)}
