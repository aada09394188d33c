"""Sets for nearest-neighbour search, which have true neighbours in place of labels.

ann-benchmarks' HDF5 files have `train`, `test` and `neighbors`. TEXMEX's SIFT and GIST sets have the files
`*_base`, `*_query`, `*_learn` and `*_groundtruth`.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Indices, RowSource, View, as_float64, dense, unit_rows
from hashbench.datasets.dataset import Split
from hashbench.datasets.formats.assembly import Imported, assemble
from hashbench.datasets.formats.file_rows import FileRows
from hashbench.datasets.formats.matrices import loaded
from hashbench.datasets.formats.names import parse_name, split_words
from hashbench.datasets.formats.roles import NO_NAME, Choices
from hashbench.datasets.formats.variables import Contents

_LAST_WORDS = {
    "neighbours": {"neighbors", "neighbours", "groundtruth"},
    "train": {"train", "learn"},
    "query": {"test", "query", "queries"},
    "database": {"base", "database"},
}
_CHECKED_QUERIES = 20
_ROUNDING = 1e-4  # of a distance that was computed in single precision


def read_variables(contents: Contents, choices: Choices) -> Imported | None:
    """None unless the variables have neighbours, or a base and queries."""
    last_words = {variable: "".join(split_words(variable)[-1:]) for variable in contents.variables}
    found = {
        role: [
            name for name, word in last_words.items() if word in words and contents.variables[name].ndim == 2
        ]
        for role, words in _LAST_WORDS.items()
    }
    stored = [name for name in found.pop("neighbours") if _are_positions(name, contents.variables[name])]
    if not stored and not (
        "base" in last_words.values() and len(found["query"]) == len(found["database"]) == 1
    ):
        return None
    if len(stored) > 1:
        raise contents.doubt(
            f"both {stored[0]} and {stored[1]} could be the neighbours.", "Give one set at a time."
        )
    if not choices.views and max(map(len, found.values())) == 1 and sum(map(len, found.values())) > 1:
        parts = (
            found["train"] + found["query"] + found["database"]
            if found["train"]
            else found["database"] + found["query"]
        )
        choices = replace(choices, views={NO_NAME: ",".join(parts)})
    neighbours = [dense(loaded(contents.variables.pop(name))) for name in stored]
    has_labels = choices.labels or any(parse_name(variable).is_labels for variable in contents.variables)
    imported = assemble(contents, replace(choices, no_labels=choices.no_labels or not has_labels))
    if not stored:
        return imported
    dataset, split = imported.dataset, imported.dataset.splits.get("standard")
    if not split or len(dataset.views) > 1 or len(neighbours[0]) != len(split.query):
        raise contents.doubt(
            f"{stored[0]} has neighbours for {len(neighbours[0]):,} queries.",
            "They need one view, with as many queries: --view features=DATABASE,QUERY",
        )
    ((view, features),) = dataset.views.items()
    lowest, highest = int(neighbours[0].min()), int(neighbours[0].max())
    bases = [base for base in (0, 1) if base <= lowest and highest - base < len(split.database)]
    if not (bases := [base for base in bases if choices.index_base in (None, base)]):
        raise contents.doubt(
            f"{stored[0]} runs from {lowest:,} to {highest:,}, "
            f"but the database has {len(split.database):,} items.",
            "Give the base that these neighbours were found in.",
        )
    positions = neighbours[0].astype(np.intp)
    orders = ((base, by_angle) for by_angle in (False, True) for base in bases)
    order = next(
        (each for each in orders if _are_in_order(features, split, positions - each[0], each[1])), None
    )
    base, by_angle = order or (bases[0], False)
    variant = ""
    if by_angle:
        features = _unit_length(features)
        variant = "rows scaled to length 1, since the stored neighbours are by angle"
    elif order is None:
        variant = "stored neighbours that are not in order of Euclidean distance or of angle"
    dataset = replace(
        dataset, views={view: features}, neighbours={"standard": positions - base}, variant=variant
    )
    note = f"Each query has {positions.shape[1]:,} true neighbours, from {stored[0]} (counting from {base})."
    return Imported(dataset, imported.origins, [note, *imported.notes])


def _are_positions(variable: str, value: View) -> bool:
    """`groundtruth` is also a name for labels, which are a vector or hold only 0 and 1."""
    if value.dtype.kind not in "iuf" or not min(value.shape):
        return False
    some = dense(value[:64])
    is_labels = split_words(variable)[-1] == "groundtruth" and (min(value.shape) == 1 or some.max() <= 1)
    return not is_labels and bool((some == np.rint(some)).all()) and bool(np.isfinite(some).all())


def _are_in_order(features: View, split: Split, positions: Indices, by_angle: bool) -> bool:
    """Whether the first queries' neighbours grow more distant, as the file's own measure must make them."""
    for query, nearest in zip(split.query[:_CHECKED_QUERIES], positions, strict=False):
        rows = as_float64(features[np.concatenate([[query], split.database[nearest[:100]]])])
        points = dense(unit_rows(rows) if by_angle else rows)
        distances = np.linalg.norm(points[1:] - points[0], axis=1)
        if (np.diff(distances) < -_ROUNDING * distances[1:]).any():
            return False
    return True


def _unit_length(features: View) -> View:
    """Euclidean distance then gives the order of angles."""
    dtype = np.result_type(features.dtype, np.float32)
    if not isinstance(features, RowSource):
        return unit_rows(as_float64(features)).astype(dtype)

    def read(start: int, stop: int) -> NDArray[Any]:
        return dense(unit_rows(as_float64(features[start:stop])))

    return FileRows(features.shape, dtype, read)
