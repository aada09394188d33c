"""Moved."""

from hashbench.datasets.vocabularies import (
    COUNTS,
    ChooseWords,
    restrict_stored_view,
    unfitted_view,
    with_chosen_words,
)

__all__ = ["COUNTS", "ChooseWords", "restrict_stored_view", "unfitted_view", "with_chosen_words"]
