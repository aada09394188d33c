"""Queries as users give them (a photo, a sentence, a file of features), as rows of one view."""

import logging
import shlex
from dataclasses import dataclass
from pathlib import Path

from hashbench.core.arrays import Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.attachments import IMAGE, TEXT
from hashbench.datasets.extractors.base import Extractor, stored_extractor
from hashbench.datasets.extractors.words import Words
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.importing.names import Name, highest, parse_name
from hashbench.retrieval.index import Index

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Queries:
    """Raw features of one view, and what to call each row."""

    view: str
    features: Matrix
    names: list[str]


def photo_query(index: Index, path: Path) -> Queries:
    """A photo, through the extractor that made the index's items."""
    features = _extractor(index, IMAGE)([SourceFile(path)])
    if not abs(features).sum() and IMAGE not in index.hasher.raw_views_:
        logger.warning("%s has no features, so it is coded like any other blank photo.", path)
    return Queries(IMAGE, features, [str(path)])


def text_query(index: Index, text: str) -> Queries:
    """Some words, through the extractor that made the index's items."""
    from hashbench.datasets.extractors.raw import RawTexts  # loads Pillow

    extractor = _extractor(index, TEXT)
    if isinstance(extractor, RawTexts):  # a query may be longer than any stored text
        extractor = RawTexts.holding([text or " "])
    features = extractor([text])
    if isinstance(extractor, Words) and not features.sum():
        commonest = ", ".join(extractor.words[:8])
        raise InputError(f"no word of {text!r} is in the vocabulary, which begins: {commonest}.")
    return Queries(TEXT, features, [text])


def _extractor(index: Index, view: str) -> Extractor:
    if (extractor := stored_extractor(index.attachments, index.choose_view(view))) is None:
        raise InputError(
            f"this index cannot make features of {view}s, since its dataset did not come from "
            "`hashbench data extract`. Give the query's features with --features."
        )
    return extractor


def feature_queries(index: Index, path: Path, view: str | None, variable: str | None) -> Queries:
    """Each row is a query. Without `view`, its length decides, if only one view has that length."""
    views = index.dimensions if view is None else [index.choose_view(view)]
    lengths = {name: index.dimensions[name] for name in views if name not in index.hasher.raw_views_}
    if not lengths:
        raise InputError(
            "a fine-tuned backbone makes its own features. Give the query with --image or --text."
        )
    matrix = _read_matrix(path, view, variable)
    if matrix.shape[1] == 1 and 1 not in lengths.values():
        matrix = matrix.T  # one vector, as MATLAB keeps it
    n_rows, width = matrix.shape
    fitting = [name for name, length in lengths.items() if length == width]
    if not fitting:
        expected = " or ".join(f"{length} ({name})" for name, length in lengths.items())
        advice = " If its columns are the queries, save it transposed." if n_rows in lengths.values() else ""
        raise InputError(f"{path} has rows of {width} numbers, but the index takes {expected}.{advice}")
    if len(fitting) > 1:
        raise InputError(f"{path} could be {' or '.join(fitting)}. Say which: --view {fitting[0]}")
    return Queries(fitting[0], matrix, [f"row {row}" for row in range(n_rows)])


def _read_matrix(path: Path, view: str | None, variable: str | None) -> Matrix:
    from hashbench.datasets.importing.variables import describe_variables, read_variables

    variables = read_variables(path)
    ranks = {
        name: 1 if variable else _features_rank(parse_name(name), view)
        for name, value in variables.items()
        if value.dtype.kind in "biuf" and value.ndim in (1, 2) and variable in (None, name)
    }
    found = highest(ranks) or list(ranks)
    if len(found) != 1:
        options = " or ".join(f"--variable {shlex.quote(name)}" for name in found[:6] or ["NAME"])
        raise InputError(
            f"{path}: choose the matrix of features with {options}. It has:\n{describe_variables(variables)}"
        )
    matrix = variables[found[0]]
    return matrix.reshape(1, -1) if matrix.ndim == 1 else matrix


def _features_rank(name: Name, view: str | None) -> int:
    """A name counts for being the wanted view's, and then for being the queries'."""
    if name.is_labels or name.is_ids or name.is_rows:
        return 0
    return 1 + 2 * (view is not None and view in (name.view, name.stem)) + (name.part == "query")
