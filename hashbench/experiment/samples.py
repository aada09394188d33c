"""What a run keeps of a trial's codes, for the figures that show items: top results and a map of the codes.

The arrays are stored under `results.sample_key`, so that a report draws them with no dataset at hand.
"""

import io
import logging
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Indices
from hashbench.core.errors import InputError, suggest
from hashbench.datasets.dataset import Dataset, Split
from hashbench.experiment.config.report_options import ReportOptions
from hashbench.experiment.results import sample_key

logger = logging.getLogger(__name__)

N_QUERIES = 2  # unless the config names some
N_RESULTS = 8
PHOTO_PIXELS = 128
MAP_ITEMS = 500
MAP_CLASSES = 10

Samples = dict[str, NDArray[Any]]


def take_samples(
    options: ReportOptions,
    dataset: Dataset,
    split: Split,
    label: str,
    task: str,
    bits: int,
    queries: NDArray[Any],
    database: NDArray[Any],
    ranked_by: str = "hamming",
    neighbours: Indices | None = None,
) -> Samples:
    """From one row's codes for the split's queries and database: boolean matrices, or real vectors.

    `neighbours` gives each query's relevant database positions, where labels do not decide relevance.
    """
    kinds = options.figures or []
    samples: Samples = {}
    if "code-map" in kinds and len(database) > 3:
        samples |= _code_map(dataset, split, database)
    if "top-results" in kinds and _has_photos(dataset):
        chosen = chosen_queries(options, dataset, split)
        found = np.array([_nearest(queries[query], database, ranked_by) for query in chosen], dtype=np.intp)
        if len(chosen):
            samples |= _top_results(dataset, split, chosen, found, neighbours)
    if samples:
        samples["bits"] = np.array(bits)
    named = {sample_key(dataset.name, label, task, what): array for what, array in samples.items()}
    if "found" in samples:
        rows = {*samples["queries"].tolist(), *samples["found"].ravel().tolist()}
        named |= {
            sample_key(dataset.name, "", "", f"photo {row}"): jpeg for row, jpeg in _photos(dataset, rows)
        }
    return named


def chosen_queries(options: ReportOptions, dataset: Dataset, split: Split) -> Indices:
    """Positions among the queries: those that the config names, or else a few drawn blind to any result."""
    if not options.queries:
        return np.random.default_rng(0).permutation(len(split.query))[:N_QUERIES]
    ids = dataset.item_ids or []
    positions = {ids[row]: position for position, row in enumerate(split.query)} if ids else {}
    for name in set(options.queries).intersection(ids).difference(positions):  # others are another dataset's
        raise InputError(
            f"{name!r} is not a query of {dataset.name} under the first seed. "
            f"{suggest(name, list(positions)[:20])}"
        )
    return np.array([positions[name] for name in options.queries if name in positions], dtype=np.intp)


def _nearest(query: NDArray[Any], database: NDArray[Any], ranked_by: str) -> Indices:
    """Ties are broken at random: a database that is sorted by class would otherwise decide them."""
    if ranked_by == "hamming":
        distances = (database != query).sum(axis=1)
    elif ranked_by == "euclidean":
        distances = np.einsum("ij,ij->i", database, database) - 2 * (database @ query)
    else:
        distances = -(database @ query)
    return np.lexsort((np.random.default_rng(0).random(len(database)), distances))[:N_RESULTS]


def _labels(dataset: Dataset, rows: Indices) -> NDArray[np.bool_]:
    labels = dataset.labels[rows]
    return np.asarray(sparse.csr_array(labels).toarray(), dtype=bool)


def _top_results(
    dataset: Dataset, split: Split, chosen: Indices, found: Indices, neighbours: Indices | None
) -> Samples:
    queries, rows = split.query[chosen], split.database[found]
    if neighbours is None:
        pairs = zip(_labels(dataset, queries), rows, strict=True)
        relevant = [(_labels(dataset, results) & own).any(axis=1) for own, results in pairs]
    else:
        relevant = [np.isin(results, true) for results, true in zip(found, neighbours[chosen], strict=True)]
    return {"queries": queries, "found": rows, "relevant": np.array(relevant)}


def _code_map(dataset: Dataset, split: Split, database: NDArray[Any]) -> Samples:
    """t-SNE of the same items for every row. Between bit vectors, its squared distance is Hamming's."""
    from sklearn.manifold import TSNE

    positions = np.random.default_rng(0).permutation(len(database))[:MAP_ITEMS]
    codes = np.asarray(database[positions], dtype=np.float32)
    embedding = TSNE(perplexity=min(30, (len(codes) - 1) / 3), init="random", max_iter=500, random_state=0)
    labels = _labels(dataset, split.database[positions])
    counts = labels.sum(axis=0)
    commonest = np.argsort(-counts, kind="stable")[:MAP_CLASSES]
    classes = np.full(len(positions), "", dtype=object)
    for column in commonest:  # the rarest of an item's classes comes last, and says most about it
        classes[labels[:, column]] = dataset.class_names[column]
    return {"points": embedding.fit_transform(codes).astype(np.float32), "classes": classes.astype(str)}


def _has_photos(dataset: Dataset) -> bool:
    from hashbench.datasets.attachments import PHOTO_ROOT

    return PHOTO_ROOT in dataset.attachments and dataset.item_ids is not None


def _photos(dataset: Dataset, rows: Iterable[int]) -> Iterable[tuple[int, NDArray[np.uint8]]]:
    """Each row's photo as the bytes of a small, square JPEG."""
    from PIL import ImageOps

    from hashbench.datasets.attachments import PHOTO_ROOT
    from hashbench.datasets.extractors.photos import PhotoFinder, UnreadablePhoto, open_photo

    assert dataset.item_ids is not None
    with ExitStack() as stack:
        find_photo = PhotoFinder(Path(dataset.attachments[PHOTO_ROOT][0]), stack)
        for row in sorted(rows):
            try:
                photo = open_photo(find_photo(dataset.item_ids[row]))
            except UnreadablePhoto as error:
                logger.warning("%s The figure of top results leaves its place empty.", error)
                continue
            ImageOps.fit(photo, (PHOTO_PIXELS, PHOTO_PIXELS)).save(jpeg := io.BytesIO(), "JPEG", quality=85)
            yield row, np.frombuffer(jpeg.getvalue(), np.uint8)
