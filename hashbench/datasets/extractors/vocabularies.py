"""Keeping queries out of an extracted dataset's vocabularies, whichever split is used later.

Words are cheap to choose again, so the dataset keeps its counts of every word, and each split chooses among
them by its own training rows. Visual words are not, so the photos that made them are never queries.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Indices, Matrix, View
from hashbench.core.errors import InputError
from hashbench.core.transforms import Chain, Transform, UnitRows
from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.extractors.base import IMAGE, TEXT, extractor_settings
from hashbench.datasets.extractors.words import commonest

VOCABULARY_ROWS = "image/vocabulary_rows"
COUNTS = "text/counts"  # a CSR matrix of items by `COUNTS/words`, and `COUNTS/kept`, the vocabulary's size
_CSR_PARTS = ("data", "indices", "indptr")


def vocabulary_rows(dataset: Dataset) -> Indices:
    """The items that shaped a vocabulary which cannot be learned again. None of them may be a query."""
    stored = dataset.attachments
    if VOCABULARY_ROWS in stored:
        return stored[VOCABULARY_ROWS].astype(np.intp)
    if extractor_settings(stored, IMAGE).get("kind") != "sift":
        return np.arange(0)
    return _extraction_training_rows(dataset)  # release 0.1.0 kept no record


@dataclass(frozen=True)
class KeepColumns(Transform):
    """These columns, in this order."""

    columns: Indices

    def __call__(self, features: Matrix) -> Matrix:
        """Sparse rows stay sparse, with their entries in order."""
        kept = features[:, self.columns]
        return kept if isinstance(kept, np.ndarray) else kept.sorted_indices()


@dataclass(frozen=True)
class ChooseWords:
    """The first preprocessing step of extracted text: from counts of every word to the view's features."""

    n_words: int
    unit_length: bool

    def fit(self, training_counts: Matrix) -> Transform:
        """Keep the words that are commonest in the training rows."""
        columns = commonest(training_counts, self.n_words)
        if not len(columns):
            raise InputError("no training item has any text. Train on more items, or leave out that view.")
        return self.keeping(columns)

    def keeping(self, columns: Indices) -> Transform:
        """The features of these words alone."""
        return KeepColumns(columns).then(UnitRows()) if self.unit_length else KeepColumns(columns)


def counts_attachments(
    counts: sparse.csr_array, words: NDArray[np.str_], n_words: int
) -> dict[str, NDArray[Any]]:
    """The stored form of the counts of every word, which `unfitted_view` reads."""
    parts = {part: getattr(counts, part) for part in _CSR_PARTS} | {
        "words": words,
        "kept": np.array([n_words]),
    }
    return {f"{COUNTS}/{name}": value for name, value in parts.items()}


def unfitted_view(dataset: Dataset, view: str) -> tuple[View, list[ChooseWords]]:
    """A view as a split must take it: its rows, and the steps that go before the user's preprocessing."""
    stored = dataset.attachments
    if view != TEXT or f"{COUNTS}/words" not in stored:
        return dataset.views[view], []
    parts = tuple(stored[f"{COUNTS}/{part}"] for part in _CSR_PARTS)
    counts = sparse.csr_array(parts, shape=(dataset.n_items, len(stored[f"{COUNTS}/words"])))
    counts.check_format(full_check=True)
    is_words = extractor_settings(stored, TEXT)["kind"] == "words"
    return counts, [ChooseWords(int(stored[f"{COUNTS}/kept"][0]), unit_length=is_words)]


def with_chosen_words(features: View, steps: Sequence[object], rows: Indices) -> View:
    """An `unfitted_view` after its own step, fitted to `rows`, and before any of the user's."""
    if not steps or not isinstance(steps[0], ChooseWords):
        return features
    return steps[0].fit(features[rows])(features[:]).astype(np.float32)


def restrict_stored_view(dataset: Dataset, view: str, split: Split) -> Transform:
    """What an index must first do to a view as it is stored, so that the split's queries shape nothing."""
    counts, steps = unfitted_view(dataset, view)
    if not steps or not np.isin(split.query, _extraction_training_rows(dataset)).any():
        return Chain()
    chosen = dataset.attachments[f"{COUNTS}/words"][commonest(counts[split.train], steps[0].n_words)]
    stored = dataset.attachments[f"{TEXT}/words"]
    if not np.isin(chosen, stored).all():
        raise InputError(
            f"this split's queries helped to choose the words of {dataset.name}. Leave out --split, or "
            "extract the dataset again with a `split` column in items.csv."
        )
    return steps[0].keeping(np.flatnonzero(np.isin(stored, chosen)))


def _extraction_training_rows(dataset: Dataset) -> Indices:
    return dataset.splits["standard"].train if "standard" in dataset.splits else np.arange(dataset.n_items)


import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import Matrix, unit_rows
from hashbench.core.errors import InputError

VISUAL_WORDS = "image/visual_words"
PHOTO_ROOT = "image/root"  # the folder or zip that item ids are relative to
WORDS = "text/words"

# Indexes store features made with this rule, so changing it would need a new index format.
_WORD = re.compile(r"\w\w+")


def stored_vocabulary(attachments: Mapping[str, NDArray[Any]], key: str) -> NDArray[Any]:
    if key not in attachments:
        raise InputError(
            f"this index has no vocabulary for {key.partition('/')[0]}s, since its dataset was not made from "
            "them by `hashbench data extract`. Give the query's features with --features."
        )
    return attachments[key]


def learn_visual_words(descriptors: NDArray[np.uint8], n_words: int, seed: int) -> NDArray[np.uint8]:
    """k-means centres, rounded so that distances to them are exact and a photo's words never vary."""
    from sklearn.cluster import MiniBatchKMeans

    if not len(descriptors):
        raise InputError("SIFT found no keypoints in any photo, so there is nothing to make words of.")
    n_words = min(n_words, len(descriptors))
    k_means = MiniBatchKMeans(
        n_words, init="random", n_init=1, max_iter=5, batch_size=4096, compute_labels=False, random_state=seed
    )
    with threadpool_limits(1):  # the same words on any number of cores
        return k_means.fit(descriptors.astype(np.float32)).cluster_centers_.round().astype(np.uint8)


def bag_of_visual_words(descriptors: NDArray[np.uint8], visual_words: NDArray[np.uint8]) -> Matrix:
    """One row. Every sum is a whole number below 2^24, which single precision holds exactly."""
    words = visual_words.astype(np.float32)
    closeness = descriptors.astype(np.float32) @ words.T
    closeness -= np.einsum("ij,ij->i", words, words) / 2
    counts = np.bincount(closeness.argmax(axis=1), minlength=len(words))
    return unit_rows(counts[None].astype(np.float64)).astype(np.float32)


def learn_words(texts: Sequence[str], n_words: int) -> NDArray[np.str_]:
    """The commonest words that are not English stop words. Of equally common ones, the first by spelling."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    counts = Counter(word for text in texts for word in _words(text) if word not in ENGLISH_STOP_WORDS)
    return np.array(sorted(counts, key=lambda word: (-counts[word], word))[:n_words], dtype=str)


def bags_of_words(texts: Sequence[str], words: NDArray[np.str_]) -> Matrix:
    columns = {word: column for column, word in enumerate(words.tolist())}
    pairs = [
        (row, columns[word]) for row, text in enumerate(texts) for word in _words(text) if word in columns
    ]
    places = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    counts = sparse.csr_array((np.ones(len(pairs)), tuple(places)), shape=(len(texts), len(words)))
    return unit_rows(counts).astype(np.float32)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())

