"""The vocabularies of an extracted dataset, kept among its attachments. Rows come out with length 1."""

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
