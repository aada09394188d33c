"""Codes that were made elsewhere, read from a MAT, NumPy or HDF5 file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from hashbench.core.arrays import Bits, Matrix, dense
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_BITS
from hashbench.datasets.formats.variables import describe_variables, read_variables
from hashbench.metrics.hamming import PackedCodes, pack_codes

Pair = tuple[Matrix, Matrix]  # of the queries, then of the database


class ReadOptions(BaseModel):
    """How to read a file of codes. The command line's options and a config row's `read` are these."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    query_codes: str = "query_codes"  # this and the next three name variables
    database_codes: str = "database_codes"
    query_labels: str = "query_labels"
    database_labels: str = "database_labels"
    threshold: float | None = None
    packed_bits: Annotated[int, Field(ge=1, le=MAX_BITS)] | None = None
    transpose: bool | None = None  # whether the codes have a column for each item; None goes by the shapes


@dataclass(frozen=True)
class OutsideCodes:
    """Rows are items. The labels are in the file's own form, which `evaluate` takes."""

    query: PackedCodes
    database: PackedCodes
    query_labels: Matrix | None
    database_labels: Matrix | None
    variables: dict[str, Matrix]  # all that the file holds

    @property
    def query_codes(self) -> Bits:
        return self.query.unpacked()

    @property
    def database_codes(self) -> Bits:
        return self.database.unpacked()


@contextmanager
def errors_in(path: Path | str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_codes(
    path: Path | str, options: ReadOptions | None = None, *, n_items: tuple[int, int] | None = None
) -> OutsideCodes:
    """The file needs labels, unless `n_items` gives the numbers of queries and of database items."""
    options = options or ReadOptions()
    variables = read_variables(path)
    with errors_in(path):
        codes = _pair(variables, options, "codes")
        label_names = {options.query_labels, options.database_labels}
        named = options.model_fields_set & {"query_labels", "database_labels"}
        labelled = n_items is None or named or label_names <= variables.keys()
        labels = _pair(variables, options, "labels") if labelled else None
        transposed, labels = _layout(codes, labels, n_items, options)
        if transposed and options.transpose is None:
            logging.getLogger(__name__).info(
                f"{path}: the shapes show that each column of the codes is an item."
            )
        query, database = pack_codes(
            *(values.T if transposed else values for values in codes),
            (options.query_codes, options.database_codes),
            threshold=options.threshold,
            packed_bits=options.packed_bits,
        )
    query_labels, database_labels = labels or (None, None)
    return OutsideCodes(query, database, query_labels, database_labels, variables)


def _pair(variables: dict[str, Matrix], options: ReadOptions, kind: str) -> Pair:
    found = []
    for side in ("query", "database"):
        name = getattr(options, f"{side}_{kind}")
        if name not in variables:
            raise InputError(
                f"there is no variable {name!r}. Name the {side} {kind} with --{side}-{kind} NAME "
                f"({side}_{kind} in a config). The file holds:\n{describe_variables(variables)}"
            )
        if variables[name].ndim not in ((2,) if kind == "codes" else (1, 2)):
            raise InputError(f"{name} has shape {variables[name].shape}. Give a row of {kind} for each item.")
        found.append(variables[name])
    return found[0], found[1]


def _layout(
    codes: Pair, labels: Pair | None, n_items: tuple[int, int] | None, options: ReadOptions
) -> tuple[bool, Pair | None]:
    """Whether the codes must be transposed, and the labels with items as rows, such that all shapes agree."""
    fitting: dict[bool, Pair | None] = {}
    for transposed in (False, True) if options.transpose is None else (options.transpose,):
        counts, widths = zip(
            *(values.shape[::-1] if transposed else values.shape for values in codes), strict=True
        )
        if widths[0] != widths[1] or n_items not in (None, counts):
            continue
        for number, candidate in enumerate(_label_layouts(labels) if labels else [None]):
            if candidate is None or (candidate[0].shape[0], candidate[1].shape[0]) == counts:
                if not transposed and number == 0:
                    return False, candidate
                fitting.setdefault(transposed, candidate)
    if len(fitting) == 1:
        return fitting.popitem()

    names = options.query_codes, options.database_codes, options.query_labels, options.database_labels
    arrays: tuple[Any, ...] = (*codes, *(labels or ()))
    shapes = ", ".join(f"{name} {values.shape}" for name, values in zip(names, arrays, strict=False))
    if fitting:
        raise InputError(
            f"the shapes do not show whether items are rows or columns of the codes: {shapes}. "
            "Give --transpose for columns or --no-transpose for rows (transpose in a config)."
        )
    split = f" The split has {n_items[0]:,} queries and {n_items[1]:,} database items." if n_items else ""
    raise InputError(
        f"the shapes do not agree: {shapes}.{split} Each side needs one code and one set of labels for each "
        "item, and both sides the same number of bits."
    )


def _label_layouts(labels: Pair) -> Iterator[Pair]:
    """The first is the layout as saved. MATLAB has no plain vectors, so columns and rows stand for them."""
    query, database = labels
    if query.shape[1:] == database.shape[1:] == (1,):
        query, database = dense(query).ravel(), dense(database).ravel()
    yield query, database
    if all(values.ndim == 1 or 1 in values.shape for values in labels):
        yield dense(query).ravel(), dense(database).ravel()
    yield query.T, database.T
