"""Parquet files, through pyarrow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.sizes import check_unpacked

_LONGEST_TEXT = 1000  # a column with a longer one holds documents, and each entry would take that much room


def read_parquet(file: SourceFile) -> dict[str, NDArray[Any]]:
    """The columns by heading: numbers, text, a matrix for vectors of one length, or else lists.

    A missing number or vector is NaN, and missing text is empty. Other types and documents are left out.
    """
    try:
        from pyarrow import parquet, types
    except ImportError:
        raise InputError('Parquet files need the `parquet` extra. Run: pip install ".[parquet]"') from None

    with parquet.ParquetFile(file.seekable()) as source:
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        n_values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
        check_unpacked(4 * n_values, file.size)
        table = source.read()
    columns = {}
    for heading, column in zip(table.column_names, table.columns, strict=True):
        if types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if types.is_string(column.type) or types.is_large_string(column.type):
            cells = column.fill_null("").to_pylist()
            if max(map(len, cells), default=0) <= _LONGEST_TEXT:
                columns[heading] = np.array(cells, dtype=str)
        elif types.is_integer(column.type) or types.is_floating(column.type):
            columns[heading] = column.to_numpy()
        elif types.is_boolean(column.type):
            columns[heading] = column.cast("uint8").to_numpy()
        elif (
            types.is_list(column.type)
            or types.is_large_list(column.type)
            or types.is_fixed_size_list(column.type)
        ):
            columns[heading] = _lists(column.to_numpy())
    if not columns or not table.num_rows:
        raise InputError("it has no rows of numbers, text or vectors.")
    return columns


def _lists(rows: NDArray[np.object_]) -> NDArray[Any]:
    present = [row for row in rows if row is not None]
    if len({len(row) for row in present}) != 1 or present[0].dtype.kind not in "biuf" or not len(present[0]):
        return np.fromiter(
            ([] if row is None else row.tolist() for row in rows), dtype=object, count=len(rows)
        )
    absent = np.full(len(present[0]), np.nan, dtype=np.float32)
    return np.stack([absent if row is None else row for row in rows])
