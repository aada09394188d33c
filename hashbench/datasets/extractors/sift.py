"""A bag of visual words: how often each k-means centre is the nearest to a photo's SIFT descriptors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hashbench.core.arrays import Matrix, unit_rows
from hashbench.core.errors import InputError
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import LONGEST_SIDE, open_photo
from hashbench.datasets.formats.sources import SourceFile

try:
    import cv2
except ImportError as error:
    raise InputError(f'SIFT needs the `extract` extra ({error}). Run: pip install ".[extract]"') from None

MOST_DESCRIPTORS = 200_000  # that are clustered


@dataclass(frozen=True)
class SiftWords(Extractor):
    """Counts of visual words, scaled to length 1. A photo with no keypoints gets zeros."""

    kind = "sift"
    visual_words: NDArray[np.uint8]
    image_size: int = LONGEST_SIDE

    def describe(self) -> str:
        """The size of the vocabulary."""
        return f"{len(self.visual_words):,} SIFT words"

    def prepare(self, source: SourceFile) -> Matrix:
        """One row. Every sum is a whole number below 2^24, which single precision holds exactly."""
        words = self.visual_words.astype(np.float32)
        closeness = sift_descriptors(source, self.image_size).astype(np.float32) @ words.T
        closeness -= np.einsum("ij,ij->i", words, words) / 2
        counts = np.bincount(closeness.argmax(axis=1), minlength=len(words))
        return unit_rows(counts[None].astype(np.float64))


def sift_descriptors(file: SourceFile, image_size: int) -> NDArray[np.uint8]:
    """One row of 128 for each keypoint. OpenCV gives whole numbers up to 255, so bytes lose nothing."""
    grey = np.asarray(open_photo(file, image_size).convert("L"))
    _, descriptors = cv2.SIFT.create().detectAndCompute(grey, None)
    return np.empty((0, 128), dtype=np.uint8) if descriptors is None else descriptors.astype(np.uint8)


def learn_visual_words(descriptors: NDArray[np.uint8], n_words: int, seed: int) -> NDArray[np.uint8]:
    """k-means centres, rounded so that distances to them are exact and a photo's words never vary."""
    from sklearn.cluster import MiniBatchKMeans

    if not len(descriptors):
        raise InputError(
            "SIFT found no keypoints in the photos that make its words. Try --image-features edge-histogram."
        )
    chosen = descriptors[np.random.default_rng(seed).permutation(len(descriptors))[:MOST_DESCRIPTORS]]
    n_words = min(n_words, len(chosen))
    k_means = MiniBatchKMeans(
        n_words, init="random", n_init=1, max_iter=5, batch_size=4096, compute_labels=False, random_state=seed
    )
    with threadpool_limits(1):  # the same words on any number of cores
        return k_means.fit(chosen.astype(np.float32)).cluster_centers_.round().astype(np.uint8)
