"""From a collection of photos and texts to a Dataset that keeps its vocabularies."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import Bits, Matrix
from hashbench.core.errors import InputError
from hashbench.core.progress import with_progress
from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.extractors import vocabularies
from hashbench.datasets.extractors.items import Collection, Item
from hashbench.datasets.extractors.photos import UnreadablePhoto, sift_descriptors

logger = logging.getLogger(__name__)

VOCABULARY_PHOTOS = 2000
VOCABULARY_DESCRIPTORS = 200_000


def extract_dataset(
    collection: Collection, name: str, *, n_visual_words: int, n_words: int, seed: int, threads: int
) -> Dataset:
    """Items whose photos cannot be read are named in warnings, and left out. Queries shape no vocabulary."""
    visual_words, bags = _visual_features(collection.items, n_visual_words, seed, threads)
    items = [collection.items[position] for position in bags]
    views: dict[str, Matrix] = {"image": np.vstack(list(bags.values()))}
    attachments: dict[str, NDArray[Any]] = {
        vocabularies.VISUAL_WORDS: visual_words,
        vocabularies.PHOTO_ROOT: np.array([str(collection.root.resolve())]),
    }
    variant = f"{len(visual_words):,} SIFT words"
    words = vocabularies.learn_words([item.text for item in items if not item.is_query], n_words)
    if len(words):
        views["text"] = vocabularies.bags_of_words([item.text for item in items], words)
        attachments[vocabularies.WORDS] = words
        variant += f" and {len(words):,} text words"
    is_query = np.array([item.is_query for item in items])
    train, query = np.flatnonzero(~is_query), np.flatnonzero(is_query)
    return Dataset(
        name,
        views,
        *_labels(items, collection.class_order),
        splits={"standard": Split(train, query, train)} if len(query) else {},
        item_ids=[item.path for item in items],
        source=collection.root.resolve().name,
        variant=f"{variant}, extracted by hashbench",
        attachments=attachments,
    )


def _visual_features(
    items: list[Item], n_words: int, seed: int, threads: int
) -> tuple[NDArray[np.uint8], dict[int, Matrix]]:
    """The vocabulary, and each readable item's row. Only a sample's descriptors are ever held at once."""
    rng = np.random.default_rng(seed)
    training = [position for position, item in enumerate(items) if not item.is_query]
    sample = sorted(rng.permutation(training)[:VOCABULARY_PHOTOS].tolist())
    described = _for_each_photo("Describing", sample, lambda n: sift_descriptors(items[n].photo), threads)
    if not described:
        raise InputError("no photo could be read. Paths in an items file are relative to that file.")
    descriptors = np.vstack(list(described.values()))
    chosen = rng.permutation(len(descriptors))[:VOCABULARY_DESCRIPTORS]
    logger.info("Clustering %s descriptors", f"{len(chosen):,}")
    visual_words = vocabularies.learn_visual_words(descriptors[chosen], n_words, seed)

    def bag(position: int) -> Matrix:
        found = described[position] if position in described else sift_descriptors(items[position].photo)
        return vocabularies.bag_of_visual_words(found, visual_words)

    remaining = sorted(set(range(len(items))) - (set(sample) - set(described)))
    return visual_words, _for_each_photo("Counting", remaining, bag, threads)


def _for_each_photo(
    stage: str, positions: Sequence[int], work: Callable[[int], Any], threads: int
) -> dict[int, Any]:
    def attempt(position: int) -> Any:
        try:
            return work(position)
        except UnreadablePhoto as error:
            logger.warning("Skipped %s", error)
            return None

    pool = ThreadPoolExecutor(threads)  # OpenCV and BLAS release the interpreter's lock
    try:
        with threadpool_limits(1):
            results = with_progress(pool.map(attempt, positions), stage, len(positions), "photo")
            return {n: result for result, n in zip(results, positions, strict=True) if result is not None}
    finally:
        pool.shutdown(cancel_futures=True)


def _labels(items: list[Item], class_order: list[str]) -> tuple[Bits, list[str]]:
    """Names that differ only in letter case are one class, spelt as it first appears."""
    spellings = {label.casefold(): label for item in reversed(items) for label in reversed(item.labels)}
    known = [name.casefold() for name in class_order if name.casefold() in spellings]
    columns = {key: column for column, key in enumerate(dict.fromkeys([*known, *sorted(spellings)]))}
    labels = np.zeros((len(items), len(columns)), dtype=bool)
    for row, item in enumerate(items):
        labels[row, [columns[label.casefold()] for label in item.labels]] = True
    return labels, [spellings[key] for key in columns]
