"""Texts as counts of words, or as 0/1 tags."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Matrix, unit_rows
from hashbench.datasets.extractors.base import Extractor

_TAG = re.compile(r"[^\s,;|]+")
_AROUND_A_TAG = "\"'#()[].!?"
_LONGEST_WORD = 100  # longer ones are noise, and would widen every entry of an array of words


@dataclass(frozen=True)
class Words(Extractor):
    """Counts of lower-cased words of two or more characters, scaled to length 1."""

    kind = "words"
    words: NDArray[np.str_]
    cuts_at_marks: bool = False  # as an earlier release did; its indexes must go on doing so

    @classmethod
    def of_every_word(cls, texts: Sequence[str]) -> Self:
        """With all the words of `texts`, in order of spelling."""
        split = cls(np.array([], dtype=str)).split
        found = {word for text in texts for word in split(text) if len(word) <= _LONGEST_WORD}
        return cls(np.array(sorted(found - cls.stop_words()), dtype=str))

    @staticmethod
    def stop_words() -> frozenset[str]:
        """What never enters a vocabulary."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return ENGLISH_STOP_WORDS

    def split(self, text: str) -> list[str]:
        """Each word, as often as it counts."""
        return re.findall(r"\w\w+" if self.cuts_at_marks or text.isascii() else _whole_word(), _folded(text))

    def describe(self) -> str:
        """The size of the vocabulary."""
        return f"{len(self.words):,} text words"

    def count(self, texts: Sequence[str]) -> sparse.csr_array:
        """How often each of the vocabulary's words is in each text."""
        columns = {word: column for column, word in enumerate(self.words.tolist())}
        pairs = [
            (row, columns[word])
            for row, text in enumerate(texts)
            for word in self.split(text)
            if word in columns
        ]
        places = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(pairs)), tuple(places)), shape=(len(texts), len(columns)))

    def combine(self, prepared: Sequence[str]) -> Matrix:
        """Sparse rows. A text with no word of the vocabulary gets zeros."""
        return unit_rows(self.count(prepared)).astype(np.float32)


@dataclass(frozen=True)
class Tags(Words):
    """1 for each tag that an item has. Tags are separated by blanks, commas, semicolons or bars."""

    kind = "tags"

    @staticmethod
    def stop_words() -> frozenset[str]:
        """None, since a tag such as `fire` or `back` was chosen for its meaning."""
        return frozenset()

    def split(self, text: str) -> list[str]:
        """Each tag once."""
        return sorted({tag.strip(_AROUND_A_TAG) for tag in _TAG.findall(_folded(text))} - {""})

    def describe(self) -> str:
        """The size of the vocabulary."""
        return f"{len(self.words):,} tags"

    def combine(self, prepared: Sequence[str]) -> Matrix:
        """Sparse rows of 0 and 1."""
        return self.count(prepared).astype(np.float32)


@cache
def _whole_word() -> re.Pattern[str]:
    """Python's `\\w` leaves out combining marks, such as Hindi's vowel signs, and Persian's joiners."""
    marks = "".join(mark for mark in map(chr, range(0x20000)) if unicodedata.category(mark).startswith("M"))
    return re.compile(f"\\w[\\w{marks}\u200c\u200d]+")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
