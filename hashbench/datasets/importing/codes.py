"""Codes that were made elsewhere: which variables hold them, and which way round."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from hashbench.core.arrays import Bits, Matrix, dense
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_BITS
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import PARTS, WHOLE, parse_name, split_words
from hashbench.datasets.importing.variables import Contents, describe_variables, read_contents
from hashbench.metrics.hamming import PackedCodes, pack_codes

BothSides = tuple[Matrix, Matrix]  # of the queries, then of the database

# The parts of a dataset that each side may be, the likeliest first.
_SIDES = {"query": ("query", "validation"), "database": ("database", "train")}
_PARTS = PARTS | {"r": "database", "d": "database", "base": "database"}
_CODE_WORDS = re.compile(r"b|h|bin|binary|binaries|bits|(hash|binary)?codes?|hash(es)?")
_INITIALS = re.compile(r"(db|q|r|d|)([bh]?)([itxyl]?)(tr|te|db|)")  # as in Qi, qBX and Bte
_PARTS_IN_A_WORD = re.compile(r"(training|train|testing|test|query|database|retrieval)")
_LETTERED_VIEWS = {"x": "image", "y": "text"}


class ReadOptions(BaseModel):
    """How to read a file of codes. The command line's options and a config row's `read` are these."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    query_codes: str | None = None  # this and the next three name variables; None goes by the usual names
    database_codes: str | None = None
    query_labels: str | None = None
    database_labels: str | None = None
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
    def direction(self) -> str:
        """Such as image->text, if the names show it."""
        return "->".join(side.view or side.codes for side in self.sides)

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
    found = find_codes(read_contents(path), options or ReadOptions(), n_items)
    if len(found) > 1:
        choices = " or ".join(" and ".join(side.codes for side in each.sides) for each in found)
        raise InputError(
            f"{path} has codes for several tasks. As query_codes and database_codes, name {choices}."
        )
    return found[0]


def find_codes(
    contents: Contents, options: ReadOptions, n_items: tuple[int, int] | None = None
) -> list[OutsideCodes]:
    """The codes of each direction: one, or from each view to the other where there are two."""
    with errors_in(contents.place):
        queries, databases = (
            _find_side(contents, options, side, needs_labels=n_items is None) for side in _SIDES
        )
        pairs = [(query, database) for query in queries for database in databases]
        if len(pairs) > 1:
            pairs = [(query, database) for query, database in pairs if query.view != database.view]
        return [_read(contents, sides, options, n_items) for sides in pairs]


class _Meaning(NamedTuple):
    """What a name says. `certainty` is 2 for `test_hash`, 1 for `q_img`, and 0 for `test` or `y_test`."""

    kind: str  # codes, labels or other
    part: str
    view: str | None
    certainty: int


def _meaning(variable: str) -> _Meaning:
    components = [
        [each for word in split_words(text) for each in _pieces(word)]
        for text in re.split(r"[./:]", variable)
    ]
    words = [word for component in components for word in component]
    part = next((_PARTS[word] for word in reversed(words) if _PARTS.get(word, WHOLE) != WHOLE), WHOLE)
    view = next((name.view for name in map(parse_name, reversed(words)) if name.view), None)
    own = [word for word in components[-1] if word not in _PARTS]  # a table's column, or a struct's field
    says_codes = any(map(_CODE_WORDS.fullmatch, words))
    if own and (parse_name(own[-1]).is_ids or parse_name("_".join(own)).is_class_names):
        return _Meaning("other", part, view, 0)
    if any(parse_name(word).is_labels for word in own if word != "y" or not says_codes):
        return _Meaning("labels", part, view, 0 if "y" in own else 2)
    view = view or next((_LETTERED_VIEWS[word] for word in own if word in _LETTERED_VIEWS), None)
    if says_codes and (len(components) == 1 or not own or any(map(_CODE_WORDS.fullmatch, own)) or view):
        return _Meaning("codes", part, view, 2)
    if all(parse_name(word).view for word in own):
        return _Meaning("codes", part, view, 1 if own else 0)
    return _Meaning("other", part, view, 0)


def _pieces(word: str) -> list[str]:
    initials = _INITIALS.fullmatch(word)
    return [piece for piece in (initials.groups() if initials else _PARTS_IN_A_WORD.split(word)) if piece]


def _find_side(contents: Contents, options: ReadOptions, side: str, *, needs_labels: bool) -> list[Side]:
    """One, or one for each view."""
    meanings = {name: _meaning(name) for name in contents.variables}

    def choose(kind: str, candidates: list[str]) -> list[str]:
        """The variable that the options name, or that has the plain name, or else the most certain ones."""
        given = getattr(options, f"{side}_{kind}")
        if given is not None and given not in meanings:
            raise ask(kind, f"there is no variable {given!r}.")
        if given is not None or f"{side}_{kind}" in meanings:
            return [given or f"{side}_{kind}"]
        best = max((meanings[name].certainty for name in candidates), default=0)
        return [name for name in candidates if meanings[name].certainty == best]

    def ask(kind: str, problem: str) -> InputError:
        return InputError(
            f"{problem} Name the {side} {kind} with --{side}-{kind} NAME ({side}_{kind} in a config). "
            f"The variables are:\n{describe_variables(contents.variables | contents.unreadable)}"
        )

    def named(kind: str, part: str) -> list[str]:
        return [name for name, meaning in meanings.items() if (meaning.kind, meaning.part) == (kind, part)]

    usual, other = (named("codes", part) for part in _SIDES[side])
    is_called_codes = [any(meanings[name].certainty == 2 for name in names) for names in (usual, other)]
    codes = choose("codes", other if not usual or is_called_codes == [False, True] else usual)  # not features
    views = [meanings[name].view for name in codes]
    if not codes:
        raise ask("codes", f"no variable has a usual name for the {side} codes.")
    if len(codes) > 1 and (None in views or len(set(views)) < len(views)):
        raise ask("codes", f"any of {', '.join(codes)} could be the {side} codes.")

    found = []
    for name, view in zip(codes, views, strict=True):
        part = meanings[name].part if meanings[name].part != WHOLE else side
        candidates = [each for each in named("labels", part) if each != name]
        same_view = [each for each in candidates if meanings[each].view == view]
        labels = choose("labels", same_view or [each for each in candidates if meanings[each].view is None])
        if len(labels) > 1 and needs_labels:
            raise ask("labels", f"any of {', '.join(labels)} could be the labels of {name}.")
        if not labels and needs_labels:
            raise ask("labels", f"no variable has a usual name for the labels of {name}.")
        found.append(Side(name, labels[0] if len(labels) == 1 else None, view))
    return found


def _read(
    contents: Contents, sides: tuple[Side, Side], options: ReadOptions, n_items: tuple[int, int] | None
) -> OutsideCodes:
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
    if transposed:
        codes = codes[0].T, codes[1].T
        if options.transpose is None:
            logging.getLogger(__name__).info(
                f"{contents.place}: the shapes show that each column of the codes is an item."
            )
    packed = pack_codes(*codes, code_names, threshold=options.threshold, packed_bits=options.packed_bits)
    query_labels, database_labels = labels or (None, None)
    return OutsideCodes(*packed, query_labels, database_labels, sides, contents.variables)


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
