"""Codes or vectors that were made elsewhere: which variables hold them, and which way round."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from hashbench.core.arrays import Bits, Distance, Matrix, dense
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_BITS
from hashbench.datasets.importing.choices import refuse_options
from hashbench.datasets.importing.label_text import label_array
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import SURE, VIEWS, WHOLE, Name, highest, parse_name
from hashbench.datasets.importing.variables import Contents, describe_variables, read_contents
from hashbench.metrics.hamming import PackedCodes, pack_codes
from hashbench.metrics.task import RetrievalTask

BothSides = tuple[Matrix, Matrix]  # of the queries, then of the database

# The parts of a dataset that each side may be, the likeliest first.
_SIDES = {"query": ("query", "validation"), "database": ("database", "train")}
_CALLED_SO = 4  # the rank of a name that says "codes"
ARRAYS = ("query_codes", "database_codes", "query_labels", "database_labels")


class ReadOptions(BaseModel):
    """How to read a file of codes. The command line's options and a config row's `read` are these."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    query_codes: str | None = None  # this and the next three name variables; None goes by the usual names
    database_codes: str | None = None
    query_labels: str | None = None
    database_labels: str | None = None
    label_separator: str | None = None
    threshold: float | None = None
    packed_bits: Annotated[int, Field(ge=1, le=MAX_BITS)] | None = None
    transpose: bool | None = None  # whether the codes have a column for each item; None goes by the shapes


class Side(NamedTuple):
    """The variables of the queries, or of the database."""

    codes: str
    labels: str | None
    view: str | None


@dataclass(frozen=True)
class OutsideCodes:
    """Rows are items. The labels are in the file's own form, which `evaluate` takes."""

    query: PackedCodes
    database: PackedCodes
    query_labels: Matrix | None
    database_labels: Matrix | None
    sides: tuple[Side, Side]
    variables: dict[str, Any]  # all that the files hold

    @property
    def query_codes(self) -> Bits:
        """A row of bits for each query."""
        return self.query.unpacked()

    @property
    def database_codes(self) -> Bits:
        """A row of bits for each database item."""
        return self.database.unpacked()


@contextmanager
def errors_in(place: Path | str) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_codes(
    path: Path | str, options: ReadOptions | None = None, *, n_items: tuple[int, int] | None = None
) -> OutsideCodes:
    """The codes of one task. Labels are needed, unless `n_items` gives the numbers of queries and items."""
    options = options or ReadOptions()
    contents = read_contents(path, labels=_named_labels(options))
    with errors_in(contents.place):
        found = _Finder(contents, options).directions(needs_labels=n_items is None)
        if len(found) > 1:
            choices = " or ".join(" and ".join(side.codes for side in sides) for sides in found)
            raise InputError(
                f"it has codes for several tasks. As query_codes and database_codes, name {choices}."
            )
        codes, labels = _read(contents, found[0], options, n_items)
        query, database = _packed(codes, found[0], options)
    query_labels, database_labels = labels or (None, None)
    return OutsideCodes(query, database, query_labels, database_labels, found[0], contents.variables)


def read_tasks(
    sources: Sequence[Path], options: ReadOptions, distance: Distance = "hamming"
) -> dict[tuple[Side, Side], RetrievalTask]:
    """What is to be scored in each direction: one, or from each view to the other where there are two.

    An option that names one of the four arrays may give a file in place of a variable.
    """
    if distance != "hamming":
        given = [name for name in ("threshold", "packed_bits") if getattr(options, name) is not None]
        refuse_options(given, f"it makes binary codes, and {distance} ranks real vectors")
    finder = _with_named_files(sources, options, distance)
    tasks = {}
    with errors_in(finder.contents.place):
        for sides in finder.directions(needs_labels=True):
            codes, labels = _read(finder.contents, sides, options, None)
            query, database = _packed(codes, sides, options) if distance == "hamming" else codes
            tasks[sides] = RetrievalTask.checked(query, database, *labels or (), distance=distance)
    return tasks


def _named_labels(options: ReadOptions) -> list[str]:
    return [name for name in (options.query_labels, options.database_labels) if name]


def _packed(
    codes: BothSides, sides: tuple[Side, Side], options: ReadOptions
) -> tuple[PackedCodes, PackedCodes]:
    names = sides[0].codes, sides[1].codes
    return pack_codes(*codes, names, threshold=options.threshold, packed_bits=options.packed_bits)


class _Finder:
    """Chooses the variable for each of the four arrays, by the options or else by the usual names."""

    def __init__(self, contents: Contents, options: ReadOptions, distance: Distance = "hamming") -> None:
        self.contents, self.options, self.distance = contents, options, distance
        self.names = {variable: parse_name(variable, short_parts=True) for variable in contents.variables}
        self.files: dict[str, list[str]] = {}  # the variables of each file that an option gives

    def add_file(self, file: str, own: Contents) -> None:
        """Take in the variables of a file that an option gives. Its only array goes by the file's path."""
        self.files[file] = []
        for variable, value in own.variables.items():
            key = file if variable in own.alone or len(own.variables) == 1 else f"{file}:{variable}"
            self.contents.variables[key], self.names[key] = value, parse_name(variable, short_parts=True)
            if variable in own.tables:
                self.contents.tables[key] = own.tables[variable]
            self.files[file].append(key)

    def directions(self, *, needs_labels: bool) -> list[tuple[Side, Side]]:
        """The pairs of sides to score."""
        queries, databases = (self._sides(side, needs_labels) for side in _SIDES)
        pairs = [(query, database) for query in queries for database in databases]
        return [pair for pair in pairs if len(pairs) == 1 or pair[0].view != pair[1].view]

    def _sides(self, side: str, needs_labels: bool) -> list[Side]:
        """One, or one for each view."""
        usual, other = (
            {variable: self._codes_rank(name) for variable, name in self.names.items() if name.part == part}
            for part in _SIDES[side]
        )
        # A file may hold the database's features, beside the codes of the training items that are searched.
        best_usual, best_other = (max(ranks.values(), default=0) for ranks in (usual, other))
        is_other = not best_usual or (best_other == _CALLED_SO and best_usual < _CALLED_SO)
        codes = self._given(side, "codes") or highest(other if is_other else usual)
        views = [self.names[variable].mentioned_view for variable in codes]
        if not codes:
            raise self._ask(side, "codes", f"no variable has a usual name for the {side} codes.")
        if len(codes) > 1 and (None in views or len(set(views)) < len(views)):
            raise self._ask(side, "codes", f"any of {', '.join(codes)} could be the {side} codes.", codes)

        found = []
        for variable, view in zip(codes, views, strict=True):
            labels = self._given(side, "labels") or self._labels_of(variable, side)
            if len(labels) > 1 and needs_labels:
                problem = f"any of {', '.join(labels)} could be the labels of {variable}."
                raise self._ask(side, "labels", problem, labels)
            if not labels and needs_labels:
                raise self._ask(side, "labels", f"no variable has a usual name for the labels of {variable}.")
            found.append(Side(variable, labels[0] if len(labels) == 1 else None, view))
        return found

    def _codes_rank(self, name: Name) -> int:
        """Highest for `test_hash`, then `q_img`, `test` and `query_f`. For vectors, the last comes first."""
        if _labels_rank(name) or name.is_ids or name.is_class_names:
            return 0
        if name.rank("codes"):
            return _CALLED_SO
        if name.rank("features") and self.distance != "hamming":
            return _CALLED_SO + 1
        if any(name.rank(view) == SURE for view in VIEWS):
            return 3
        return 1 if name.rank("features") else 0 if name.stem else 2

    def _given(self, side: str, kind: str) -> list[str]:
        """The variable that the options give, or that has the plain name; or the best in a given file."""
        given = getattr(self.options, f"{side}_{kind}")
        if given is None:
            return [f"{side}_{kind}"] if f"{side}_{kind}" in self.names else []
        inside = [variable for variable in self.files.get(given, []) if variable != given]
        rank = self._codes_rank if kind == "codes" else _labels_rank
        of_side = [variable for variable in inside if self.names[variable].part in (WHOLE, *_SIDES[side])]
        found = highest({variable: rank(self.names[variable]) for variable in of_side or inside})
        if given in self.names and (kind == "codes" or not found):
            return [given]
        if not found:
            problem = (
                f"no variable of {given} has a usual name for them"
                if inside
                else f"there is no variable {given!r}"
            )
            raise self._ask(side, kind, f"{problem}.")
        return found

    def _labels_of(self, codes: str, side: str) -> list[str]:
        """The labels in the codes' own table or given file, or else those of their part and view."""
        table = self.contents.tables.get(codes)
        beside = next(
            (keys for keys in self.files.values() if codes in keys), list(table.variables) if table else []
        )
        part, view = self.names[codes].part, self.names[codes].mentioned_view
        for candidates in (
            [variable for variable in beside if self.names[variable].part in (part, WHOLE)],
            [
                variable
                for variable, name in self.names.items()
                if name.part == (side if part == WHOLE else part)
            ],
        ):
            for wanted in (view, None):
                ranks = {
                    variable: _labels_rank(self.names[variable])
                    for variable in candidates
                    if variable != codes and _view_of_labels(self.names[variable]) == wanted
                }
                if found := highest(ranks):
                    return found
        return []

    def _ask(self, side: str, kind: str, problem: str, tied: Sequence[str] = ()) -> InputError:
        options = " or ".join(f"--{side}-{kind} {shlex.quote(name)}" for name in tied or ["NAME"])
        return InputError(
            f"{problem} Name the {side} {kind} with {options} ({side}_{kind} in a config). "
            f"The variables are:\n{describe_variables(self.contents.variables | self.contents.unreadable)}"
        )


def _labels_rank(name: Name) -> int:
    return 0 if name.is_class_names or name.is_ids else name.rank("labels")


def _view_of_labels(name: Name) -> str | None:
    return None if name.word == "y" else name.mentioned_view  # y_test is not the text's


def _with_named_files(sources: Sequence[Path], options: ReadOptions, distance: Distance) -> _Finder:
    """A finder over `sources`, and over each file that an option gives in place of a variable."""
    labels = _named_labels(options)
    contents = read_contents(*sources, labels=labels) if sources else Contents("")
    given = dict.fromkeys(getattr(options, array) for array in ARRAYS)
    files = [name for name in given if name and name not in contents.variables and Path(name).is_file()]
    if not sources and not files:
        raise InputError("give CODES: a file, a folder, or a file for each array.")
    finder = _Finder(replace(contents, place=contents.place or ", ".join(files)), options, distance)
    for file in files:
        finder.add_file(file, read_contents(file, labels=labels))
    return finder


def _read(
    contents: Contents, sides: tuple[Side, Side], options: ReadOptions, n_items: tuple[int, int] | None
) -> tuple[BothSides, BothSides | None]:
    """The codes and any labels, with items as rows."""
    query, database = sides
    code_names = query.codes, database.codes
    codes = _both_sides(contents, code_names, "codes")
    if options.packed_bits and codes[0].ndim == codes[1].ndim == 1:  # a word for each item
        codes = codes[0][:, None], codes[1][:, None]
    for name, values in zip(code_names, codes, strict=True):
        if values.ndim == 1:
            raise InputError(
                f"{name} has shape {values.shape}. Give a row of bits for each item, "
                "or --packed-bits if each number is a whole code."
            )
    labels, shapes = None, dict(zip(code_names, codes, strict=True))
    if query.labels and database.labels:
        labels = _both_sides(contents, (query.labels, database.labels), "labels")
        shapes |= {query.labels: labels[0], database.labels: labels[1]}
        for side in sides:
            _check_same_items(contents, side)
    transposed, labels = _layout(codes, labels, n_items, options.transpose, shapes)
    if labels and all(values.dtype.kind == "U" and values.ndim == 1 for values in labels):
        cells, place = np.concatenate(labels).tolist(), f"{query.labels}, {database.labels}"
        both = label_array(
            cells, place, in_table=query.labels in contents.tables, separator=options.label_separator
        )
        labels = both[: len(labels[0])], both[len(labels[0]) :]
    elif options.label_separator is not None:
        refuse_options(["label_separator"], "the labels are not text")
    if transposed and options.transpose is None:
        logging.getLogger(__name__).info(
            f"{contents.place}: the shapes show that each column of the codes is an item."
        )
    return ((codes[0].T, codes[1].T) if transposed else codes), labels


def _both_sides(contents: Contents, names: tuple[str, str], kind: str) -> BothSides:
    """Where both are tables with the same headings, the database's columns are put in the queries' order."""
    query, database = (loaded(contents.variables[name]) for name in names)
    for name, values in zip(names, (query, database), strict=True):
        if values.ndim not in (1, 2):
            raise InputError(f"{name} has shape {values.shape}. Give a row of {kind} for each item.")
    first, second = (contents.tables[name].headings if name in contents.tables else [] for name in names)
    if query.ndim == database.ndim == 2 and first != second and len(first) == len(second) > 1:
        if sorted(first) == sorted(second) and len(set(first)) == len(first):
            return query, database[:, [second.index(heading) for heading in first]]
        if set(first) & set(second):
            raise InputError(
                f"the columns of {names[0]} and {names[1]} cannot be matched by heading. "
                "Give both the same headings, each once."
            )
    return query, database


def _check_same_items(contents: Contents, side: Side) -> None:
    """Tables of codes and of labels that both name their items must name the same ones, in one order."""
    ids = []
    for name in (side.codes, side.labels):
        columns = contents.tables[name].variables if name in contents.tables else {}
        ids.append(
            {each.rpartition(".")[2]: values for each, values in columns.items() if parse_name(each).is_ids}
        )
    for heading in ids[0].keys() & ids[1].keys():
        if not np.array_equal(ids[0][heading], ids[1][heading]):
            raise InputError(
                f"the column {heading!r} shows that {side.codes} and {side.labels} have other items, or the "
                "same in another order. Sort both files alike."
            )


def _layout(
    codes: BothSides,
    labels: BothSides | None,
    n_items: tuple[int, int] | None,
    transpose: bool | None,
    by_name: dict[str, Matrix],
) -> tuple[bool, BothSides | None]:
    """Whether the codes must be transposed, and the labels with items as rows, such that all shapes agree."""
    fitting: dict[bool, BothSides | None] = {}
    for transposed in (False, True) if transpose is None else (transpose,):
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

    shapes = ", ".join(f"{name} {values.shape}" for name, values in by_name.items())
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


def _label_layouts(labels: BothSides) -> Iterator[BothSides]:
    """The first is the layout as saved. MATLAB has no plain vectors, so columns and rows stand for them."""
    query, database = labels
    if query.shape[1:] == database.shape[1:] == (1,):
        query, database = dense(query).ravel(), dense(database).ravel()
    yield query, database
    if all(values.ndim == 1 or 1 in values.shape for values in labels):
        yield dense(query).ravel(), dense(database).ravel()
    yield query.T, database.T
