"""A split that a file gives: as parts of its matrices, row numbers, masks or a column of names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from hashbench.core.arrays import Indices, Matrix, as_float64, dense
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import ROLES, Split
from hashbench.datasets.formats.naming import PARTS, parse_name
from hashbench.datasets.formats.roles import Roles, is_vector
from hashbench.datasets.inspection import row_hashes

Parts = Mapping[str, Matrix]


def split_from_parts(matrices: Sequence[Parts]) -> tuple[list[str], Split]:
    """The parts to store, and their split. Training items that the database repeats are stored once."""
    parts = list(matrices[0])
    within = _places_in_database(matrices) if len(parts) == len(ROLES) else None
    kept = sorted(parts if within is None else ["database", "query"], key=lambda part: part == "query")
    rows, start = {}, 0
    for part in kept:
        rows[part] = np.arange(start, start := start + matrices[0][part].shape[0])
    searched = rows["database" if "database" in rows else "train"]
    return kept, Split(rows.get("train", searched) if within is None else within, rows["query"], searched)


def _places_in_database(matrices: Sequence[Parts]) -> Indices | None:
    """The database row of each training item, or None unless all have one."""

    def keys(part: str) -> list[tuple[int, ...]]:
        pieces = [matrix[part] for matrix in matrices]
        pieces = [piece if isinstance(piece, np.ndarray) else as_float64(piece) for piece in pieces]
        return list(zip(*(row_hashes(piece, np.arange(piece.shape[0])) for piece in pieces), strict=True))

    places = defaultdict(list)
    for row, key in reversed(list(enumerate(keys("database")))):
        places[key].append(row)
    try:
        return np.array([places[key].pop() for key in keys("train")], dtype=np.intp)
    except IndexError:
        return None


def split_from_rows(roles: Roles, n_items: int) -> tuple[Split, list[str], str] | None:
    """The split, the variables that gave it, and a description of them."""
    variables = _find_variables(roles)
    if "query" in variables:
        rows, origin = _row_numbers(roles, variables, n_items)
        used = list(variables.values())
    elif variables and roles.choices.rows:
        raise roles.contents.doubt("a split needs queries.", "Name their rows with --query VARIABLE.")
    elif column := _find_column(roles, n_items):
        rows, origin, used = _rows_by_name(roles, column), column, [column]
    else:
        return None
    others = np.setdiff1d(np.arange(n_items), np.concatenate([rows["query"], rows.get("validation", [])]))
    train = rows.get("train", rows.get("database", others))
    return Split(train, rows["query"], rows.get("database", train)), used, origin


def _find_variables(roles: Roles) -> dict[str, str]:
    contents = roles.contents
    for role, variable in roles.choices.rows.items():
        if variable not in contents.variables:
            raise contents.doubt(f"--{role}: there is no usable variable {variable!r}.", "Name one of them.")
    if roles.choices.rows:
        return roles.choices.rows
    found: dict[str, str] = {}
    for variable, value in contents.variables.items():
        name = parse_name(variable)
        is_list = value.dtype.kind in "biuf" and value.size > 1 and (name.word or is_vector(value))
        if name.is_rows and name.part in ROLES and is_list:
            if name.part in found or not is_vector(value):
                raise contents.doubt(
                    f"it holds more than one list of {name.part} rows.",
                    "Choose a split with --train VARIABLE --query VARIABLE [--database VARIABLE].",
                )
            found[name.part] = variable
    return found


def _row_numbers(roles: Roles, variables: dict[str, str], n_items: int) -> tuple[dict[str, Indices], str]:
    masks, lists = {}, {}
    for role, variable in variables.items():
        values = dense(roles.contents.variables[variable]).ravel()
        if values.dtype.kind not in "biuf" or not np.isin(values, np.arange(n_items + 1)).all():
            raise InputError(f"{roles.contents.place}: {variable} must hold row numbers, up to {n_items:,}.")
        if len(values) == n_items and values.max() <= 1:
            masks[role] = np.flatnonzero(values)
        else:
            lists[role] = values.astype(np.intp)
    origin = ", ".join(variables.values())
    if not lists:
        return masks, origin
    base = roles.choices.index_base
    if base is None:
        numbers = np.concatenate(list(lists.values()))
        if (0 in numbers) == (n_items in numbers):
            raise roles.contents.doubt(
                f"{origin} hold {'both 0 and' if 0 in numbers else 'neither 0 nor'} {n_items}, so it is not "
                "clear whether they count rows from 0 or from 1.",
                "Say which: --index-base 0 (Python) or --index-base 1 (MATLAB).",
            )
        base = int(n_items in numbers)
    return masks | {role: rows - base for role, rows in lists.items()}, f"{origin} (counting from {base})"


def _find_column(roles: Roles, n_items: int) -> str | None:
    for variable, value in roles.contents.variables.items():
        if parse_name(variable).is_split_column and value.dtype.kind == "U" and value.size == n_items:
            return variable
    return None


def _rows_by_name(roles: Roles, variable: str) -> dict[str, Indices]:
    words = np.char.lower(dense(roles.contents.variables[variable]).ravel())
    parts = np.array([PARTS.get(word, "") for word in words.tolist()])
    if "" in parts or "query" not in parts:
        found = f"it has {str(words[parts == ''][0])!r}" if "" in parts else "no row is a query"
        raise InputError(
            f"{roles.contents.place}: {variable} must say train, query or database, but {found}."
        )
    return {str(part): np.flatnonzero(parts == part) for part in np.unique(parts)}
