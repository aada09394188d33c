"""From a collection of photos and texts to a Dataset that keeps its extractors."""

import logging
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import Indices, Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.attachments import IMAGE, PHOTO_ROOT, TEXT
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.batches import Batches, no_photos, save_checkpoint
from hashbench.datasets.extractors.collection import Collection
from hashbench.datasets.extractors.edge_histogram import EdgeHistogram
from hashbench.datasets.extractors.photos import LONGEST_SIDE, UnreadablePhoto
from hashbench.datasets.extractors.words import Tags, Words
from hashbench.datasets.vocabularies import VOCABULARY_ROWS, commonest, counts_attachments

logger = logging.getLogger(__name__)

VOCABULARY_PHOTOS = 2000  # at most, and at most half of the training items, so that queries can be drawn
_IMAGE_FEATURES = ("sift", "edge-histogram")
_TEXT_FEATURES = ("words", "tags")


@dataclass(frozen=True)
class Features:
    """The options of `hashbench data extract` that decide what comes out."""

    image_features: str
    text_features: str
    image_size: int | None
    visual_words: int
    words: int
    min_words: int
    seed: int


def extract_dataset(collection: Collection, name: str, features: Features, batches: Batches) -> Dataset:
    """Items whose photos cannot be read are named in warnings, and left out."""
    _check_spelling("--image-features", features.image_features, _IMAGE_FEATURES)
    _check_spelling("--text-features", features.text_features, _TEXT_FEATURES)
    text = _text_extractor(collection, features)
    if features.min_words:
        collection = _with_enough_words(collection, features, text)
    attachments: dict[str, NDArray[Any]] = {PHOTO_ROOT: np.array([str(collection.root.resolve())])}

    if features.image_features == "sift":
        sample = _vocabulary_sample(collection, features.seed)
        with threadpool_limits(1):  # the threads are ours
            image = _sift_words(collection, sample, features, batches)
            rows, readable = batches.extract(image, collection.photos, "Photos")
        attachments[VOCABULARY_ROWS] = np.flatnonzero(np.isin(readable, sample))
    else:
        image = _fixed_image_extractor(features)
        rows, readable = batches.extract(image, collection.photos, "Photos")
    if skipped := len(collection.photos) - len(readable):
        total = len(collection.photos)
        logger.warning("Skipped %s of %s items, whose photos are unreadable.", f"{skipped:,}", f"{total:,}")
        collection = collection.subset(readable)

    extractors = {IMAGE: image}
    views: dict[str, Matrix] = {IMAGE: rows}
    if isinstance(text, Words):
        extractors[TEXT], views[TEXT] = text, text(collection.texts)
        every = text.of_every_word(collection.texts)
        counts = every.count(collection.texts).astype(np.float32)
        attachments |= counts_attachments(counts, every.words, features.words)
    elif text:
        extractors[TEXT], views[TEXT] = text, batches.extract(text, collection.texts, "Texts")[0]
    for view, extractor in extractors.items():
        attachments |= extractor.attachments(view)
    return Dataset(
        name,
        views,
        collection.labels,
        collection.class_names,
        splits={"standard": collection.split} if collection.split else {},
        item_ids=collection.paths,
        source=collection.source,
        variant=f"{' and '.join(each.describe() for each in extractors.values())}, extracted by hashbench",
        citation=collection.citation,
        attachments=attachments,
    )


def _check_spelling(option: str, name: str, own: tuple[str, ...]) -> None:
    """Any other name is taken for a model's, and the hub's answer to a slip would not help."""
    if name in own or "/" in name or Path(name).is_dir():
        return
    if name in _IMAGE_FEATURES + _TEXT_FEATURES or get_close_matches(name.lower(), own):
        raise InputError(f"{option} takes {', '.join(own)}, or a model's name or folder, but not {name!r}.")


def _text_extractor(collection: Collection, features: Features) -> Extractor | None:
    if features.text_features in _TEXT_FEATURES:
        vocabulary = _vocabulary(collection, features)
        if len(vocabulary.words):
            return vocabulary
        if features.text_features == "words":  # the default, so photos alone are no mistake
            return None
    elif any(collection.texts):
        from hashbench.datasets.extractors.pretrained import TextModel

        return TextModel.find(features.text_features)
    raise InputError(f"{collection.source} has no text for its training items. Leave out --text-features.")


def _vocabulary(collection: Collection, features: Features) -> Words:
    kind = Tags if features.text_features == "tags" else Words
    texts = [collection.texts[row] for row in collection.training_rows]
    every = kind.of_every_word(texts)
    return kind(every.words[commonest(every.count(texts), features.words)])


def _with_enough_words(collection: Collection, features: Features, text: Extractor | None) -> Collection:
    vocabulary = text if isinstance(text, Words) else _vocabulary(collection, features)
    kept = np.flatnonzero(np.diff(vocabulary.count(collection.texts).indptr) >= features.min_words)
    if not len(kept):
        raise InputError(f"no item has {features.min_words} words of the vocabulary. Lower --min-words.")
    logger.info("%s of %s items have enough words.", f"{len(kept):,}", f"{len(collection.texts):,}")
    return collection.subset(kept)


def _vocabulary_sample(collection: Collection, seed: int) -> Indices:
    shuffled = np.random.default_rng(seed).permutation(collection.training_rows)
    return np.sort(shuffled[: min(VOCABULARY_PHOTOS, (len(shuffled) + 1) // 2)])


def _sift_words(collection: Collection, sample: Indices, features: Features, batches: Batches) -> Extractor:
    from hashbench.datasets.extractors.sift import SiftWords, learn_visual_words, sift_descriptors

    photos, size = [collection.photos[row] for row in sample], features.image_size or LONGEST_SIDE
    path = batches.checkpoint(["visual words", features.visual_words, size, features.seed], photos)
    if not path.is_file():
        results = list(batches.each(lambda photo: sift_descriptors(photo, size), photos, "Visual words"))
        if not (found := [result for result in results if not isinstance(result, UnreadablePhoto)]):
            raise no_photos(results[0])
        save_checkpoint(
            path, words=learn_visual_words(np.vstack(found), features.visual_words, features.seed)
        )
    with np.load(path) as saved:
        return SiftWords(saved["words"], size)


def _fixed_image_extractor(features: Features) -> Extractor:
    if features.image_features == "edge-histogram":
        return EdgeHistogram(features.image_size or LONGEST_SIDE)
    from hashbench.datasets.extractors.pretrained import ImageModel, find_model

    return ImageModel(*find_model(features.image_features), features.image_size)
