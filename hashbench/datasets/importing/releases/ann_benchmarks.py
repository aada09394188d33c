"""Sets for nearest-neighbour search, which have true neighbours in place of labels.

ann-benchmarks' HDF5 files have `train`, `test` and `neighbors`. TEXMEX's SIFT and GIST sets have the files
`*_base`, `*_query`, `*_learn` and `*_groundtruth`.
"""

from dataclasses import replace

import numpy as np

from hashbench.core.arrays import VectorDistance, View, dense
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import DISTANCES, ROLES
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import parse_name, split_words
from hashbench.datasets.importing.roles import NO_NAME
from hashbench.datasets.importing.variables import Contents
from hashbench.datasets.neighbours import distance_of_neighbours

_DISTANCES: dict[str, VectorDistance] = {
    **dict.fromkeys(["euclidean", "l2"], "euclidean"),
    **dict.fromkeys(["dot", "ip", "inner-product", "dot-product"], "inner-product"),
    **dict.fromkeys(["angular", "cosine"], "cosine"),
}


def read_variables(contents: Contents, choices: Choices, stated: VectorDistance | None) -> Imported | None:
    """None unless the variables have neighbours, or a base and queries."""
    names = {
        variable: parse_name(variable, short_parts=len(variable) > 1)
        for variable, value in contents.variables.items()
        if value.ndim == 2
    }
    stored = [
        variable
        for variable, name in names.items()
        if name.rank("neighbours") and _are_positions(variable, contents.variables[variable])
    ]
    vectors = {
        variable: name for variable, name in names.items() if variable not in stored and not name.is_labels
    }
    found = {role: [variable for variable, name in vectors.items() if name.part == role] for role in ROLES}
    has_base = any(split_words(variable)[-1] == "base" for variable in found["database"])
    if not stored and not (has_base and len(found["query"]) == len(found["database"]) == 1):
        return None
    if len(stored) > 1:
        raise contents.doubt(
            f"both {stored[0]} and {stored[1]} could be the neighbours.", "Give one set at a time."
        )
    is_named = any(name.view for name in vectors.values())
    if (
        not (choices.views or is_named)
        and max(map(len, found.values())) == 1
        and sum(map(len, found.values())) > 1
    ):
        parts = (
            found["train"] + found["query"] + found["database"]
            if found["train"]
            else found["database"] + found["query"]
        )
        choices = replace(choices, views={NO_NAME: ",".join(parts)})
    neighbours = [dense(loaded(contents.variables.pop(name))) for name in stored]
    has_labels = choices.labels or any(parse_name(variable).is_labels for variable in contents.variables)
    others = replace(choices, no_labels=choices.no_labels or not (has_labels or choices.label_column))
    if stored:  # these two options are then about the neighbours
        is_split_by_rows = choices.no_neighbours or not found["query"]
        others = replace(
            others, no_neighbours=False, index_base=choices.index_base if is_split_by_rows else None
        )
    imported = assemble(contents, others)
    if not stored or choices.no_neighbours:
        return imported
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
    candidates = [stated] if stated else DISTANCES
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


def take_stated_distance(contents: Contents) -> VectorDistance | None:
    """The distance that a variable `distance` or `metric` names, if it is one of ours. It is taken out."""
    for name in ("distance", "metric"):
        value = contents.variables.get(name)
        is_word = isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.size == 1
        if is_word and (distance := _DISTANCES.get("-".join(split_words(np.asarray(value).item())))):
            del contents.variables[name]
            return distance
    return None


def _are_positions(variable: str, value: View) -> bool:
    """`groundtruth` is also a name for labels, which are a vector or hold only 0 and 1."""
    if value.dtype.kind not in "iuf" or not min(value.shape):
        return False
    some = dense(value[:64])
    is_labels = split_words(variable)[-1] == "groundtruth" and (min(value.shape) == 1 or some.max() <= 1)
    return not is_labels and bool((some == np.rint(some)).all()) and bool(np.isfinite(some).all())
