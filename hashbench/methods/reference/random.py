"""The chance row."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Floats, Matrix
from hashbench.core.transforms import Transform
from hashbench.methods.base import Hasher, Standing, Views

WORD = 64


def scramble(words: np.ndarray) -> np.ndarray:
    """SplitMix64's output function: each input bit flips each output bit about half the time."""
    words = (words ^ (words >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> 27)) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> 31)


@dataclass(frozen=True)
class RowFingerprint(Transform):
    """Bits of a keyed checksum of the row: the sum of a scrambled word for each value that is not zero."""

    key: int
    n_bits: int

    def __call__(self, features: Matrix) -> Floats:
        salts = scramble(np.arange(features.shape[1] + self.n_bits, dtype=np.uint64) + np.uint64(self.key))
        column_salts, word_salts = salts[: features.shape[1]], salts[features.shape[1] :: WORD]
        words = scramble(_checksums(features, column_salts)[:, None] ^ word_salts)
        bits = np.unpackbits(words.astype("<u8").view(np.uint8), axis=1, count=self.n_bits)
        return bits.astype(np.float64)


def _checksums(features: Matrix, salts: np.ndarray) -> np.ndarray:
    def terms(values: Floats, value_salts: np.ndarray) -> np.ndarray:
        return scramble(values.view(np.uint64) ^ value_salts) * (values != 0)

    if isinstance(features, np.ndarray):
        blocks = np.array_split(features, 1 + features.size // 2**14)  # small enough to stay in cache
        return np.concatenate([terms(block, salts).sum(axis=1) for block in blocks])
    stored = terms(features.data, salts[features.indices])
    return sparse.csr_array((stored, features.indices, features.indptr), features.shape) @ np.ones_like(salts)


class Random(Hasher):
    """Codes that say nothing about an item: what any score is worth by chance.

    A code is a checksum of the row under a key drawn for its view, so it does not depend on the batch,
    and rows that differ at all get unrelated codes. Identical rows of one view must share a code, so
    within a view a query still finds its exact copies. Across views not even those are found.
    """

    standing = Standing.OWN
    cross_modal = True
    accepts_sparse = True
    learns_codes = True

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        self.functions_ = {name: RowFingerprint(int(rng.integers(2**62)), self.n_bits) for name in views}
        self.codes_ = rng.uniform(-1, 1, (len(labels), self.n_bits))
