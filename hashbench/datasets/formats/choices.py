"""What the user says about a file, where its names do not."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Choices:
    """The options of `hashbench data import`. A variable may be a list: TRAIN,QUERY[,DATABASE]."""

    views: dict[str, str] = field(default_factory=dict)
    labels: str | None = None
    label_column: str | None = None
    rows: dict[str, str] = field(default_factory=dict)  # variables of row numbers, by role
    index_base: int | None = None
    items: Literal["rows", "columns"] | None = None
    concepts: int = 10  # of NUS-WIDE
