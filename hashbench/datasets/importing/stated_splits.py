"""A split that a file gives: as parts of its matrices, row numbers, masks or a column of names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_intdigest

from hashbench.core.arrays import Indices, View, as_float64, blocks_of, dense
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import ROLES, Split
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import PARTS, WHOLE, parse_name
from hashbench.datasets.importing.roles import is_vector
from hashbench.datasets.importing.variables import Contents


def split_from_parts(matrices: Sequence[Mapping[str, View]]) -> tuple[list[str], Split]:
    """The parts to store, and their split. Training items that the database repeats are stored once."""
    parts = list(matrices[0])
    within = _places_in_database(matrices) if len(parts) == len(ROLES) else None
    kept = sorted(parts if within is None else ["database", "query"], key=lambda part: part == "query")
    rows, start = {}, 0
    for part in kept:
        rows[part] = np.arange(start, start := start + matrices[0][part].shape[0])
    searched = rows["database" if "database" in rows else "train"]
    return kept, Split(rows.get("train", searched) if within is None else within, rows["query"], searched)


def _places_in_database(matrices: Sequence[Mapping[str, View]]) -> Indices | None:
    """The database row of each training item, or None unless all have one."""

    def keys(part: str) -> Iterator[tuple[int, ...]]:
        return zip(*(_row_hashes(matrix[part]) for matrix in matrices if matrix[part].shape[1]), strict=True)

    wanted = list(keys("train"))
    places, needed = defaultdict(list), set(wanted)
    for row, key in enumerate(keys("database")):
        if key in needed:
            places[key].append(row)
    try:
        return np.array([places[key].pop(0) for key in wanted], dtype=np.intp)
    except IndexError:
        return None


def _row_hashes(matrix: View) -> Iterator[int]:
    for _, block in blocks_of(matrix):
        if isinstance(rows := as_float64(block) * 1.0, sparse.csr_array):
            rows.eliminate_zeros()
            entries = np.column_stack([rows.indices, rows.data])
            yield from (
                xxh3_64_intdigest(entries[start:stop].tobytes()) for start, stop in pairwise(rows.indptr)
            )
        else:
            yield from map(xxh3_64_intdigest, rows + 0.0)  # adding 0 turns -0.0 into 0.0


def split_from_rows(
    contents: Contents, choices: Choices, n_items: int
) -> tuple[Split, list[str], str] | None:
    """The split, the variables that gave it, and a description of them."""
    for role, variable in choices.rows.items():
        if variable not in contents.variables:
            raise contents.doubt(f"--{role}: there is no usable variable {variable!r}.", "Name one of them.")
    variables = choices.rows or _find_row_numbers(contents)
    if "query" in variables:
        rows, origin = _row_numbers(contents, variables, n_items, choices)
        train = rows.get("train", rows.get("database", np.setdiff1d(np.arange(n_items), rows["query"])))
        return Split(train, rows["query"], rows.get("database", train)), list(variables.values()), origin
    if choices.rows:
        raise contents.doubt("a split needs queries.", "Name their rows with --query VARIABLE.")
    choices.refuse("there are no row numbers", "index_base")
    splits = {
        variable: parse_split(np.ravel(value).tolist(), f"{contents.place}: {variable}")
        for variable, value in contents.variables.items()
        if parse_name(variable).is_split_column and value.dtype.kind == "U" and np.size(value) == n_items
    }
    if len({tuple(rows.tobytes() for rows in split.by_role().values()) for split in splits.values()}) > 1:
        raise InputError(
            f"{contents.place}: {' and '.join(splits)} give different splits. Sort the files alike."
        )
    return (next(iter(splits.values())), list(splits), ", ".join(splits)) if splits else None


def parse_split(cells: Sequence[str], place: str) -> Split:
    """The split that a column of names gives. Rows for validation are in no role."""
    parts = np.array([PARTS.get(cell.strip().lower(), WHOLE) for cell in cells])
    if WHOLE in parts or "query" not in parts:
        found = f"it has {cells[parts.tolist().index(WHOLE)]!r}" if WHOLE in parts else "no row is a query"
        raise InputError(f"{place} must say train, query or database, but {found}.")
    train, query, database = (np.flatnonzero(parts == role) for role in ROLES)
    if not len(train) and not len(database):
        raise InputError(f"{place} must say train, query or database, but every row is held out.")
    return Split(train if len(train) else database, query, database if len(database) else train)


def _find_row_numbers(contents: Contents) -> dict[str, str]:
    found: dict[str, str] = {}
    for variable, value in contents.variables.items():
        name = parse_name(variable)
        is_list = (
            value.dtype.kind in "biuf" and max(value.shape, default=0) > 1 and (name.word or is_vector(value))
        )
        if name.is_rows and name.part in ROLES and is_list:
            if name.part in found or not is_vector(value):
                raise contents.doubt(
                    f"it holds more than one list of {name.part} rows.",
                    "Choose a split with --train VARIABLE --query VARIABLE [--database VARIABLE].",
                )
            found[name.part] = variable
    return found


def _row_numbers(
    contents: Contents, variables: dict[str, str], n_items: int, choices: Choices
) -> tuple[dict[str, Indices], str]:
    masks, lists = {}, {}
    for role, variable in variables.items():
        values = dense(loaded(contents.variables[variable])).ravel()
        if values.dtype.kind not in "biuf" or not np.isin(values, np.arange(n_items + 1)).all():
            raise InputError(f"{contents.place}: {variable} must hold row numbers, up to {n_items:,}.")
        if len(values) == n_items and values.max() <= 1:
            masks[role] = np.flatnonzero(values)
        else:
            lists[role] = values.astype(np.intp)
    origin = ", ".join(variables.values())
    if not lists:
        choices.refuse("the split is given by masks", "index_base")
        return masks, origin
    if (base := choices.index_base) is None:
        numbers = np.concatenate(list(lists.values()))
        if (0 in numbers) == (n_items in numbers):
            raise contents.doubt(
                f"{origin} hold {'both 0 and' if 0 in numbers else 'neither 0 nor'} {n_items}, so it is not "
                "clear whether they count rows from 0 or from 1.",
                "Say which: --index-base 0 (Python) or --index-base 1 (MATLAB).",
            )
        base = int(n_items in numbers)
    return masks | {role: rows - base for role, rows in lists.items()}, f"{origin} (counting from {base})"
