"""Queries as users give them (a photo, a sentence, a file of features), as rows of one view."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from hashbench.core.arrays import Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.extractors import vocabularies
from hashbench.datasets.formats.sources import SourceFile, list_files
from hashbench.retrieval.index import Index

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Queries:
    view: str
    features: Matrix
    names: list[str]


def photo_query(index: Index, path: Path) -> Queries:
    from hashbench.datasets.extractors.photos import sift_descriptors

    view = index.choose_view("image")
    visual_words = vocabularies.stored_vocabulary(index.attachments, vocabularies.VISUAL_WORDS)
    descriptors = sift_descriptors(SourceFile(path))
    if not len(descriptors):
        logger.warning(
            "SIFT finds no keypoints in %s, so it is coded like any other featureless photo.", path
        )
    return Queries(view, vocabularies.bag_of_visual_words(descriptors, visual_words), [str(path)])


def text_query(index: Index, text: str) -> Queries:
    view = index.choose_view("text")
    words = vocabularies.stored_vocabulary(index.attachments, vocabularies.WORDS)
    features = vocabularies.bags_of_words([text], words)
    if not features.sum():
        raise InputError(f"no word of {text!r} is in the vocabulary, which begins: {', '.join(words[:8])}.")
    return Queries(view, features, [text])


def feature_queries(index: Index, path: Path, view: str | None, variable: str | None) -> Queries:
    """Without `view`, the features' length decides it, if only one view has that length."""
    matrix = _read_matrix(path, variable)
    lengths = index.dimensions if view is None else {view: index.dimensions[index.choose_view(view)]}
    if matrix.shape[1] not in lengths.values() and matrix.shape[0] in lengths.values():
        matrix = matrix.T  # items as columns, or one query as a column
    fitting = [name for name, length in lengths.items() if length == matrix.shape[1]]
    if not fitting:
        expected = " or ".join(f"{length} ({name})" for name, length in lengths.items())
        raise InputError(f"{path} has rows of {matrix.shape[1]} numbers, but the index takes {expected}.")
    if len(fitting) > 1:
        raise InputError(f"{path} could be {' or '.join(fitting)}. Say which: --view {fitting[0]}")
    return Queries(fitting[0], matrix, [f"row {row}" for row in range(matrix.shape[0])])


def _read_matrix(path: Path, variable: str | None) -> Matrix:
    from hashbench.datasets.formats.gathering import gather
    from hashbench.datasets.formats.variables import describe_variables

    with ExitStack() as stack:
        variables = gather(list_files([path], stack), str(path)).variables
    matrices = {
        name: value
        for name, value in variables.items()
        if hasattr(value, "dtype")
        and value.dtype.kind in "biuf"
        and value.ndim in (1, 2)
        and variable in (None, name)
    }
    if len(matrices) != 1:
        raise InputError(
            f"{path}: choose one matrix of features with --variable. It has:\n{describe_variables(variables)}"
        )
    (matrix,) = matrices.values()
    return matrix.reshape(1, -1) if matrix.ndim == 1 else matrix
