"""What a trial yields, and the cache keeps: packed codes for each view, and facts about the fit."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hashbench.core.arrays import Indices
from hashbench.methods.encoding import Packed


@dataclass
class Codes:
    skipped: str | None = None  # why the method could not be fitted
    queries: dict[str, Packed] = field(default_factory=dict)
    encoded: dict[str, Packed] = field(default_factory=dict)  # the database through the hash functions
    learned: dict[str, Packed] = field(default_factory=dict)  # the same, but training items keep their codes
    learned_share: float = 0.0  # of the database
    parameters: dict[str, Any] = field(default_factory=dict)
    tuned: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    objective: list[float] = field(default_factory=list)
    fit_seconds: float = float("nan")
    encode_seconds: dict[str, float] = field(default_factory=dict)

    def database(self, view: str, protocol: str) -> tuple[Packed, str]:
        """The codes to search, and the name of what they are."""
        if protocol == "encoded" or self.learned_share == 0:
            return self.encoded[view], "encoded"
        return self.learned[view], "learned" if self.learned_share == 1 else "learned+encoded"


def database_with_learned_codes(
    encoded: Packed, database_rows: Indices, learned: Packed, learned_rows: Indices
) -> tuple[Packed, float]:
    """The database's codes, with the learned one for each item that has one, and the share that do."""
    _, in_database, in_learned = np.intersect1d(database_rows, learned_rows, return_indices=True)
    database = encoded.copy()
    database[in_database] = learned[in_learned]
    return database, len(in_database) / len(database)
