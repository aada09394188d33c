"""CSV files in which users' text stays text, even in a spreadsheet that would run `=1+1`."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

# A leading apostrophe is guarded too, so that reading can tell ours from the user's.
_NEEDS_GUARD = ("=", "+", "-", "@", "\t", "\r", "'")


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_NEEDS_GUARD) else value


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table, with an apostrophe before any text that a spreadsheet would take for a formula."""
    safe = table.copy()
    for column in safe.select_dtypes(exclude="number"):
        guards = {value: _guarded(value) for value in safe[column].unique()}
        if any(guarded is not value for value, guarded in guards.items()):
            safe[column] = safe[column].map(guards)
    undated = (
        {"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
    )  # so equal tables are equal files
    safe.rename(columns=_guarded).to_csv(path, index=False, lineterminator="\n", compression=undated)


def read_csv(path: Path, columns: Mapping[str, type]) -> pd.DataFrame:
    """Undo `write_csv`, for those of `columns` that the file has. Text such as `NA` or `007` stays text."""
    # Numbers are read as text too, because older versions of pandas parse them inexactly.
    table = pd.read_csv(path, usecols=columns.__contains__, dtype=str, keep_default_na=False)
    for name in table.columns:
        cells, kind = table[name], columns[name]
        table[name] = cells.str.removeprefix("'") if kind is str else cells.replace("", "nan").astype(kind)
    return table
