"""The dataset file: plain HDF5, as laid out in docs/formats.md."""

from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Indices, Matrix, RowSource, View, as_matrix_of, dense, row_blocks
from hashbench.core.errors import InputError
from hashbench.core.files import atomic_write
from hashbench.core.labels import are_many_labels, as_labels
from hashbench.core.memory import memory_limit
from hashbench.datasets.attachments import Attachments, is_raw
from hashbench.datasets.damage import reading
from hashbench.datasets.dataset import ROLES, Dataset, Split
from hashbench.datasets.formats.hdf5 import as_text, is_csr, open_hdf5, read_array, read_csr
from hashbench.datasets.formats.hdf5_writing import CHUNK_BYTES, new_hdf5, storable, write_array
from hashbench.datasets.migrations import upgrade_dataset

FORMAT_VERSION = 3
_TEXT_ATTRIBUTES = {"source": "", "variant": "", "citation": "", "copies": "refuse", "release": ""}
_HELD_SHARE = 1 / 8  # of memory: views that together take more stay in the file
_ALWAYS_HELD_BYTES = 2**23
_RAW_CHUNK_BYTES = 2**15  # fine-tuning reads scattered rows, and each costs a whole chunk


class FileView(RowSource):
    """A dense view that stays in its HDF5 file. It is pickled as a path.

    It is not mapped into memory, since a mapping counts in full against `ulimit -v`.
    Its rows are read as floats, unless it is `raw`.
    """

    def __init__(
        self, path: Path, name: str, stamp: tuple[int, int] | None = None, raw: bool = False
    ) -> None:
        self.path, self.name, self.is_raw = path.absolute(), name, raw
        with reading(path, "HDF5 file"):
            self._node = h5py.File(path, "r", locking=False)[name]
            status = path.stat()
        self._stamp = status.st_size, status.st_mtime_ns
        if stamp not in (None, self._stamp):
            raise InputError(f"{path} was replaced while it was in use. Run the command again.")
        self.shape = self._node.shape
        self.dtype = self._node.dtype if raw else _feature_type(self._node.dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return FileView, (self.path, self.name, self._stamp, self.is_raw)

    def __getitem__(self, rows: Any) -> NDArray[Any]:
        if isinstance(rows, slice) and rows.step in (None, 1):
            with reading(self.path, "HDF5 file"):
                return self._node[rows].astype(self.dtype, copy=False)
        numbers = np.arange(len(self))[rows]
        wanted = numbers.ravel()
        # HDF5 reads and checks a chunk whole, so each is visited once.
        chunk = (self._node.chunks or (max(1, CHUNK_BYTES * len(self) // self.nbytes),))[0]
        return self._gathered(wanted, wanted // chunk).reshape(*numbers.shape, self.shape[1])


def _feature_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind not in "biuf":
        raise InputError(f"features must be real numbers, not {dtype}.")
    return np.dtype(np.float32 if dtype.kind == "f" and dtype.itemsize <= 4 else np.float64)


def as_features(matrix: Matrix) -> Matrix:
    """Single or double precision, so that no product of narrow integers can wrap."""
    return as_matrix_of(_feature_type(matrix.dtype), matrix)


def write_dataset(dataset: Dataset, path: Path, *, compress: bool = False) -> None:
    """`path` changes only once the whole file is written. HDF5's checksums cover all of it."""
    views = {
        name: view if isinstance(view, RowSource) or is_raw(dataset.attachments, name) else as_features(view)
        for name, view in dataset.views.items()
    }
    labels = dataset.labels.astype(bool, copy=False)
    fingerprint = replace(dataset, views=views, labels=labels).fingerprint
    texts = {key: getattr(dataset, key) for key in _TEXT_ATTRIBUTES} | {"fingerprint": fingerprint}
    texts["distance"] = dataset.distance or ""
    if dataset.release and ":" not in dataset.release:
        texts["release"] += f":{fingerprint}"
    groups: dict[str, Any] = {
        "views": views,
        "attachments": dataset.attachments,
        "present": {name: mask.view(np.uint8) for name, mask in dataset.present.items()},
        "neighbours": dataset.neighbours,
    } | {f"splits/{name}": split.by_role() for name, split in dataset.splits.items()}
    arrays = {"labels": labels.astype(np.uint8), "class_names": np.array(dataset.class_names, str)}
    if dataset.item_ids is not None:
        arrays["item_ids"] = dataset.item_ids
    arrays |= {f"{group}/{name}": values for group, parts in groups.items() for name, values in parts.items()}
    raw = [f"views/{name}" for name in views if is_raw(dataset.attachments, name)]

    with (
        atomic_write(path) as scratch,
        new_hdf5(scratch) as file,
    ):
        file.attrs.update({key: storable(text) for key, text in texts.items()}, format_version=FORMAT_VERSION)
        for group in ("views", "splits"):
            file.create_group(group, track_order=True)
        for name, values in arrays.items():
            chunk_bytes = _RAW_CHUNK_BYTES if name in raw else CHUNK_BYTES
            write_array(file, name, values, compress=compress, chunk_bytes=chunk_bytes)


def is_dataset_file(path: Path) -> bool:
    """Whether a file has a dataset's layout."""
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
        version = as_text(file.attrs.get("format_version", FORMAT_VERSION))
        if version not in map(str, range(1, FORMAT_VERSION + 1)):
            raise InputError(f"it has format version {version}, not {FORMAT_VERSION}. Upgrade hashbench.")
        if not _has_layout(file):
            raise InputError(
                f"a dataset needs /views/NAME and /labels, but this has: {', '.join(file) or 'nothing'}. "
                "Convert it with `hashbench data import`."
            )
        texts: dict[str, Any] = {
            key: as_text(file.attrs.get(key, none)) for key, none in _TEXT_ATTRIBUTES.items()
        }
        texts["distance"] = (
            as_text(file.attrs.get("distance", "euclidean" if "neighbours" in file else "")) or None
        )
        labels, class_names = _labels(file)
        attachments = _arrays(file, "attachments")
        dataset = Dataset(
            name=path.stem,
            views=_views(file["views"], path, attachments),
            labels=labels,
            class_names=class_names,
            splits={name: _split(group) for name, group in file.get("splits", {}).items()},
            item_ids=_strings(file["item_ids"]) if "item_ids" in file else None,
            attachments=attachments,
            present={name: mask.astype(bool) for name, mask in _arrays(file, "present").items()},
            neighbours={
                name: _row_numbers(values, f"/neighbours/{name}")
                for name, values in _arrays(file, "neighbours").items()
            },
            **texts,
        )
        dataset.validate()
        return upgrade_dataset(dataset, int(version), as_text(file.attrs.get("fingerprint")))


def _views(group: h5py.Group, path: Path, attachments: Attachments) -> dict[str, View]:
    """The smallest are held in memory, as far as a share of it goes. Raw views never are."""
    raw = {name for name in group if is_raw(attachments, name)}
    sizes = {
        name: prod(node.shape) * _feature_type(node.dtype).itemsize
        for name, node in group.items()
        if isinstance(node, h5py.Dataset) and node.ndim == 2 and name not in raw
    }
    room, left_in_file = memory_limit() * _HELD_SHARE, set(raw)
    for name in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[name]
        if room < 0 and sizes[name] > _ALWAYS_HELD_BYTES:
            left_in_file.add(name)
    return {
        name: FileView(path, node.name, raw=name in raw)
        if name in left_in_file
        else as_features(_matrix(node))
        for name, node in group.items()
    }


def _strings(node: h5py.Dataset) -> list[str]:
    return read_array(node).astype(str).ravel().tolist()


def _matrix(node: h5py.HLObject) -> Matrix:
    if is_csr(node):
        return read_csr(node)
    if not isinstance(node, h5py.Dataset):
        raise InputError(f"{node.name} must be a matrix, or a group with data, indices and indptr.")
    return read_array(node)


def _labels(file: h5py.File) -> tuple[Matrix, list[str]]:
    node = file["labels"]
    if isinstance(node, h5py.Dataset) and node.ndim == 2 and are_many_labels(node.shape):
        rows = row_blocks(len(node), max(1, 2**22 // node.shape[1]))
        values = sparse.vstack([sparse.csr_array(node[block]) for block in rows], format="csr")
    else:
        values = _matrix(node)
    names = _strings(file["class_names"]) if "class_names" in file else None
    if values.ndim == 2 and values.shape[1] <= 1 and values.shape[1] == len(names or []):
        return dense(values) > 0, names or []  # so few columns would be taken for class numbers
    labels, found = as_labels(values)
    return labels, found if names is None else names


def _split(group: h5py.Group) -> Split:
    def rows(role: str) -> Indices:
        if not isinstance(group, h5py.Group) or role not in group:
            raise InputError(f"{group.name} has no {role}. A split needs train, query and database.")
        return _row_numbers(read_array(group[role]), f"{group.name}/{role}")

    return Split(*map(rows, ROLES))


def _row_numbers(values: NDArray[Any], place: str) -> Indices:
    if values.dtype.kind not in "iuf" or (values % 1 != 0).any():
        raise InputError(f"{place} must hold row numbers, from 0.")
    return values.astype(np.intp)


def _arrays(file: h5py.File, group_name: str) -> dict[str, NDArray[Any]]:
    """All the arrays under a group, which need not exist."""
    names: list[str] = []
    if isinstance(group := file.get(group_name), h5py.Group):
        group.visit(names.append)
    return {name: read_array(group[name]) for name in names if isinstance(group[name], h5py.Dataset)}
