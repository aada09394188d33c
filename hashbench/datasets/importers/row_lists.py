"""A split that a file gives as row numbers, masks or a column of names."""

import numpy as np

from hashbench.core.arrays import Indices, dense
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import ROLES, Split
from hashbench.datasets.importers.naming import PARTS, parse_name
from hashbench.datasets.importers.roles import Roles, is_vector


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
        if name.is_rows and name.part in ROLES and value.dtype.kind in "biuf":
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
