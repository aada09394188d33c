"""Facts about a dataset that bear on its scores."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from hashbench.core.arrays import Bits, Indices, Matrix, row_blocks
from hashbench.datasets.dataset import Dataset, Split


def zero_rows(features: Matrix) -> Bits:
    if isinstance(features, np.ndarray):
        return np.logical_not(features.any(axis=1))
    return features.count_nonzero(axis=1) == 0


def row_hashes(features: Matrix, rows: Indices) -> Iterator[int]:
    for block in row_blocks(len(rows), 1024):
        part = features[rows[block]]
        if isinstance(part, np.ndarray):
            yield from map(xxh3_64_intdigest, np.add(part, 0.0, order="C"))  # adding 0 turns -0.0 into 0.0
        else:
            part.eliminate_zeros()
            entries = np.column_stack([part.indices, part.data]).tobytes()
            bounds = part.indptr.astype(np.int64) * (len(entries) // max(part.nnz, 1))
            yield from (xxh3_64_intdigest(entries[start:stop]) for start, stop in pairwise(bounds.tolist()))


def duplicate_queries(features: Matrix, split: Split) -> int:
    """How many queries have the same features as some database item. Rows of zeros do not count."""
    searched = set(row_hashes(features, split.database))
    queries = split.query[~zero_rows(features[split.query])]
    return sum(row in searched for row in row_hashes(features, queries))


def summarise(dataset: Dataset) -> dict[str, Any]:
    """What `hashbench data info --json` prints."""
    labels_per_item = dataset.labels.sum(axis=1)
    return {
        "name": dataset.name,
        "items": dataset.n_items,
        "classes": len(dataset.class_names),
        "views": dataset.dimensions,
        "sparse_views": [name for name, view in dataset.views.items() if not isinstance(view, np.ndarray)],
        "splits": {name: split.sizes() for name, split in dataset.splits.items()},
        "drawn_splits": {
            name: spec.model_dump(exclude_none=True) for name, spec in dataset.drawn_splits.items()
        },
        "class_sizes": dict(zip(dataset.class_names, dataset.labels.sum(axis=0).tolist(), strict=True)),
        "labels_per_item": float(labels_per_item.mean()),
        "unlabelled_items": int((labels_per_item == 0).sum()),
        "zero_rows": {name: int(zero_rows(view).sum()) for name, view in dataset.views.items()},
        "duplicate_queries": {
            name: {view: duplicate_queries(features, split) for view, features in dataset.views.items()}
            for name, split in dataset.splits.items()
        },
        "source": dataset.source,
        "variant": dataset.variant,
        "catalogue_name": dataset.catalogue_name,
        "mismatches": dataset.mismatches,
        "fingerprint": dataset.fingerprint,
        "citation": dataset.citation,
    }
