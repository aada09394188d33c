"""From a collection of photos and texts to a Dataset that keeps its extractors."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import Bits, Indices, RowSource, View, blocks_of, dense
from hashbench.core.errors import InputError
from hashbench.datasets.attachments import IMAGE, PHOTO_ROOT, TEXT
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.batches import Batches, no_photos, save_checkpoint
from hashbench.datasets.extractors.collection import Collection
from hashbench.datasets.extractors.edge_histogram import EdgeHistogram
from hashbench.datasets.extractors.gist import Gist
from hashbench.datasets.extractors.photos import LONGEST_SIDE, UnreadablePhoto
from hashbench.datasets.extractors.raw import USUAL_SIDE, RawPhotos, RawTexts
from hashbench.datasets.extractors.words import Tags, Words
from hashbench.datasets.formats.file_rows import FileRows
from hashbench.datasets.importing.choices import refuse_options
from hashbench.datasets.vocabularies import VOCABULARY_ROWS, commonest, counts_attachments
from hashbench.metrics.twins import Twins

logger = logging.getLogger(__name__)

VOCABULARY_PHOTOS = 2000  # at most, and at most half of the training items, so that queries can be drawn
_VISUAL_WORDS, _WORDS = 1000, 2000
_IMAGE_FEATURES = ("sift", "edge-histogram", "gist", "raw")
_TEXT_FEATURES = ("words", "tags", "raw")


@dataclass(frozen=True)
class Features:
    """The options of `hashbench data extract` that decide what comes out. None is an option's default."""

    image_features: str = "sift"
    text_features: str | None = None
    image_size: int | None = None
    text_prompt: str | None = None
    visual_words: int | None = None
    words: int | None = None
    min_words: int = 0
    seed: int | None = None
    drop_like: Sequence[str] = ()  # photos, each of which is left out with all its copies

    def __post_init__(self) -> None:
        _check_spelling("--image-features", self.image_features, _IMAGE_FEATURES)
        _check_spelling("--text-features", self.text_features or "words", _TEXT_FEATURES)
        if self.image_features != "sift":
            self.refuse("only SIFT has visual words to learn", "visual_words", "seed")
        if not self.has_text_model:
            self.refuse("only a text model takes a prompt", "text_prompt")
        elif not self.min_words:
            self.refuse("a text model has its own vocabulary", "words")
        if self.text_features == "raw" and not self.min_words:
            self.refuse("raw texts have no vocabulary", "words")

    @property
    def raw_photos(self) -> RawPhotos:
        """The extractor that `raw` stands for."""
        return RawPhotos(self.image_size or USUAL_SIDE)

    @property
    def has_text_model(self) -> bool:
        """Whether a pretrained model makes the text's features."""
        return self.text_features not in (None, *_TEXT_FEATURES)

    def refuse(self, reason: str, *options: str) -> None:
        """Raise InputError if any of `options` is given, since for this `reason` it would do nothing."""
        refuse_options([name for name in options if getattr(self, name) is not None], reason)


def extract_features(collection: Collection, name: str, features: Features, batches: Batches) -> Dataset:
    """The dataset. Items whose photos cannot be read are named in warnings, and left out."""
    if unknown := [photo for photo in features.drop_like if photo not in collection.paths]:
        raise InputError(
            f"--drop-like: no item is {unknown[0]!r}. Name it as listed, like {collection.paths[0]}."
        )
    text = _text_extractor(collection, features)
    if features.min_words:
        collection = _with_enough_words(collection, features, text)
    attachments: dict[str, NDArray[Any]] = {PHOTO_ROOT: np.array([str(collection.root.resolve())])}

    sample = None
    if features.image_features == "sift":
        sample = _vocabulary_sample(collection, features.seed or 0)
        with threadpool_limits(1):  # the threads are ours
            image = _sift_words(collection, sample, features, batches)
            rows, kept = batches.extract(image, collection.photos, "Photos")
    else:
        image = _fixed_image_extractor(features)
        rows, kept = batches.extract(image, collection.photos, "Photos")
    is_filled = np.concatenate([dense(block).any(axis=1) for _, block in blocks_of(rows)])
    if len(blank := kept[~is_filled]):
        logger.warning(
            "%s of %s photos have features that are all zero, such as %s. They may be blank or very dark.",
            *(f"{len(blank):,}", f"{len(kept):,}", collection.paths[blank[0]]),
        )
    if skipped := len(collection.photos) - len(kept):
        total = len(collection.photos)
        logger.warning("Skipped %s of %s items, whose photos are unreadable.", f"{skipped:,}", f"{total:,}")
    if features.drop_like:
        is_unlike = ~_are_like(rows, np.isin(np.array(collection.paths)[kept], features.drop_like))
        logger.info("Left out %s items by --drop-like.", f"{np.count_nonzero(~is_unlike):,}")
        rows, kept = _subset(rows, np.flatnonzero(is_unlike)), kept[is_unlike]
    if sample is not None:
        attachments[VOCABULARY_ROWS] = np.flatnonzero(np.isin(kept, sample))
    collection = collection.subset(kept)

    extractors = {IMAGE: image}
    views: dict[str, View] = {IMAGE: rows if isinstance(image, RawPhotos) else rows[:]}
    if isinstance(text, Words):
        extractors[TEXT], views[TEXT] = text, text(collection.texts)
        every = text.of_every_word(collection.texts)
        counts = every.count(collection.texts).astype(np.float32)
        attachments |= counts_attachments(counts, every.words, features.words or _WORDS)
    elif isinstance(text, RawTexts):
        extractors[TEXT], views[TEXT] = text, text.view_of(collection.texts)
    elif text:
        extractors[TEXT], views[TEXT] = text, batches.extract(text, collection.texts, "Texts")[0][:]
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


def _subset(rows: RowSource, kept: Indices) -> RowSource:
    return FileRows((len(kept), rows.shape[1]), rows.dtype, lambda start, stop: rows[kept[start:stop]])


def _are_like(rows: View, is_example: Bits) -> Bits:
    kinds = Twins.of(rows).near
    return np.isin(kinds, kinds[is_example])


def _check_spelling(option: str, name: str, own: tuple[str, ...]) -> None:
    """Any other name is taken for a model's, and the hub's answer to a slip would not help."""
    if name in own or "/" in name or Path(name).is_dir():
        return
    if name in _IMAGE_FEATURES + _TEXT_FEATURES or get_close_matches(name.lower(), own):
        raise InputError(f"{option} takes {', '.join(own)}, or a model's name or folder, but not {name!r}.")


def _text_extractor(collection: Collection, features: Features) -> Extractor | None:
    if features.text_features == "raw":
        if any(collection.texts):
            return RawTexts.holding(collection.texts)
    elif not features.has_text_model:
        vocabulary = _vocabulary(collection, features)
        if len(vocabulary.words):
            return vocabulary
        if features.text_features in (None, "words"):  # the default, so photos alone are no mistake
            features.refuse("no training item has any text", "words")
            return None
    elif any(collection.texts):
        from hashbench.datasets.extractors.pretrained import TextModel

        return TextModel.find(str(features.text_features), features.text_prompt)
    raise InputError(f"{collection.source} has no text for its training items. Leave out --text-features.")


def _vocabulary(collection: Collection, features: Features) -> Words:
    kind = Tags if features.text_features == "tags" else Words
    texts = [collection.texts[row] for row in collection.training_rows]
    every = kind.of_every_word(texts)
    return kind(every.words[commonest(every.count(texts), features.words or _WORDS)])


def _with_enough_words(collection: Collection, features: Features, text: Extractor | None) -> Collection:
    vocabulary = text if isinstance(text, Words) else _vocabulary(collection, features)
    kept = np.flatnonzero(np.diff(vocabulary.count(collection.texts).indptr) >= features.min_words)
    if not len(kept):
        raise InputError(f"no item has {features.min_words} words of the vocabulary. Lower --min-words.")
    logger.info("%s of %s items have enough words.", f"{len(kept):,}", f"{len(collection.texts):,}")
    return collection.subset(kept)


def _vocabulary_sample(collection: Collection, seed: int) -> Indices:
    """One row of each photo that is to make the visual words. A photo may have a row for each caption."""
    rows = collection.training_rows
    firsts = np.sort(np.unique(np.array(collection.paths)[rows], return_index=True)[1])
    shuffled = np.random.default_rng(seed).permutation(rows[firsts])
    return np.sort(shuffled[: min(VOCABULARY_PHOTOS, (len(shuffled) + 1) // 2)])


def _sift_words(collection: Collection, sample: Indices, features: Features, batches: Batches) -> Extractor:
    from hashbench.datasets.extractors.sift import SiftWords, learn_visual_words, sift_descriptors

    photos, size = [collection.photos[row] for row in sample], features.image_size or LONGEST_SIDE
    n_words, seed = features.visual_words or _VISUAL_WORDS, features.seed or 0
    path = batches.checkpoint(["visual words", n_words, size, seed], photos)
    if not path.is_file():
        results = list(batches.each(lambda photo: sift_descriptors(photo, size), photos, "Visual words"))
        if not (found := [result for result in results if not isinstance(result, UnreadablePhoto)]):
            raise no_photos(results[0])
        save_checkpoint(path, words=learn_visual_words(np.vstack(found), n_words, seed))
    with np.load(path) as saved:
        return SiftWords(saved["words"], size)


def _fixed_image_extractor(features: Features) -> Extractor:
    if features.image_features == "raw":
        return features.raw_photos
    if features.image_features == "edge-histogram":
        return EdgeHistogram(features.image_size or LONGEST_SIDE)
    if features.image_features == "gist":
        return Gist(features.image_size) if features.image_size else Gist()
    from hashbench.datasets.extractors.pretrained import ImageModel, find_model

    return ImageModel(*find_model(features.image_features), features.image_size)
