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
from hashbench.datasets.attachments import TEXT, extractor_settings
from hashbench.datasets.dataset import Dataset, Split

VOCABULARY_ROWS = "image/vocabulary_rows"
COUNTS = "text/counts"  # a CSR matrix of items by `COUNTS/words`, and `COUNTS/kept`, the vocabulary's size
_CSR_PARTS = ("data", "indices", "indptr")


def vocabulary_rows(dataset: Dataset) -> Indices:
    """The items that shaped a vocabulary which cannot be learned again. None of them may be a query."""
    return dataset.attachments.get(VOCABULARY_ROWS, np.arange(0)).astype(np.intp)


def commonest(counts: Matrix, n_words: int) -> Indices:
    """The columns of the commonest words that occur at all. Of equally common ones, the first."""
    totals = counts.sum(axis=0)
    return np.argsort(-totals, kind="stable")[: min(n_words, np.count_nonzero(totals))]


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
    if not steps or not np.isin(split.query, extraction_training_rows(dataset)).any():
        return Chain()
    chosen = dataset.attachments[f"{COUNTS}/words"][commonest(counts[split.train], steps[0].n_words)]
    stored = dataset.attachments[f"{TEXT}/words"]
    if not np.isin(chosen, stored).all():
        raise InputError(
            f"this split's queries helped to choose the words of {dataset.name}. Leave out --split, or "
            "extract the dataset again with a `split` column in items.csv."
        )
    return steps[0].keeping(np.flatnonzero(np.isin(stored, chosen)))


def extraction_training_rows(dataset: Dataset) -> Indices:
    """The items that an extraction could learn a vocabulary from."""
    return dataset.splits["standard"].train if "standard" in dataset.splits else np.arange(dataset.n_items)
