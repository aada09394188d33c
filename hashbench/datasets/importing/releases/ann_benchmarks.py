"""Sets for nearest-neighbour search, which have true neighbours in place of labels.

ann-benchmarks' HDF5 files have `train`, `test` and `neighbors`. TEXMEX's SIFT and GIST sets have the files
`*_base`, `*_query`, `*_learn` and `*_groundtruth`.
"""

from dataclasses import replace

import numpy as np

from hashbench.core.arrays import VectorDistance, View, dense
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import DISTANCES
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import parse_name, split_words
from hashbench.datasets.importing.roles import NO_NAME, Choices
from hashbench.datasets.importing.variables import Contents
from hashbench.datasets.neighbours import distance_of_neighbours

_LAST_WORDS = {
    "neighbours": {"neighbors", "neighbours", "groundtruth"},
    "train": {"train", "learn"},
    "query": {"test", "query", "queries"},
    "database": {"base", "database"},
}
_DISTANCES: dict[str, VectorDistance] = {
    **dict.fromkeys(["euclidean", "l2"], "euclidean"),
    **dict.fromkeys(["dot", "ip", "inner-product", "dot-product"], "inner-product"),
    **dict.fromkeys(["angular", "cosine"], "cosine"),
}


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
    stated = _stated_distance(contents)
    has_labels = choices.labels or any(parse_name(variable).is_labels for variable in contents.variables)
    imported = assemble(contents, replace(choices, no_labels=choices.no_labels or not has_labels))
    if not stored or choices.no_neighbours:
        return replace(imported, dataset=replace(imported.dataset, distance=_DISTANCES.get(stated)))
    dataset, split = imported.dataset, imported.dataset.splits.get("standard")
    if not split or len(dataset.views) > 1 or len(neighbours[0]) != len(split.query):
        raise contents.doubt(
            f"{stored[0]} has neighbours for {len(neighbours[0]):,} queries.",
            "They need one view, with as many queries: --view features=DATABASE,QUERY",
        )
    (features,) = dataset.views.values()
    lowest, highest = int(neighbours[0].min()), int(neighbours[0].max())
    bases = [base for base in (0, 1) if base <= lowest and highest - base < len(split.database)]
    if not (bases := [base for base in bases if choices.index_base in (None, base)]):
        raise contents.doubt(
            f"{stored[0]} runs from {lowest:,} to {highest:,}, "
            f"but the database has {len(split.database):,} items.",
            "Give the base that these neighbours were found in.",
        )
    positions = neighbours[0].astype(np.intp)
    candidates = [_DISTANCES[stated]] if stated in _DISTANCES else DISTANCES
    for base in bases:
        if distance := distance_of_neighbours(features, split, positions - base, candidates):
            break
    else:
        raise InputError(
            f"{contents.place}: {stored[0]} does not list the queries' nearest items in this database by "
            f"{' or '.join(candidates)} distance. It may have been found among other vectors, or by another "
            "distance. Give the base that it belongs to, or add --no-neighbours to have each run find them."
        )
    dataset = replace(dataset, neighbours={"standard": positions - base}, distance=distance)
    note = f"Each query has {positions.shape[1]:,} true neighbours, from {stored[0]} (counting from {base})."
    return Imported(dataset, imported.origins, [note, *imported.notes])


def _stated_distance(contents: Contents) -> str:
    """Take out the word that a variable `distance` or `metric` holds."""
    for name in ("distance", "metric"):
        value = contents.variables.get(name)
        if isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.size == 1:
            del contents.variables[name]
            return "-".join(split_words(value.item()))
    return ""


def _are_positions(variable: str, value: View) -> bool:
    """`groundtruth` is also a name for labels, which are a vector or hold only 0 and 1."""
    if value.dtype.kind not in "iuf" or not min(value.shape):
        return False
    some = dense(value[:64])
    is_labels = split_words(variable)[-1] == "groundtruth" and (min(value.shape) == 1 or some.max() <= 1)
    return not is_labels and bool((some == np.rint(some)).all()) and bool(np.isfinite(some).all())
