"""What a reader needs to trust a run or to repeat it: its settings, data, rows and versions."""

from collections.abc import Iterable
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, computed_field

from hashbench.results.report_options import ReportOptions

OUTSIDE_STANDING = "codes made elsewhere"
QUOTED_STANDING = "quoted"
OWN_STANDING = "defined by hashbench"
RECONSTRUCTION = "a reconstruction"
CHOSEN_STEPS = "preprocess "  # in the JSON of `tuned`, this and a view's name stand before its preprocessing
# What an entry of a config's `dataset` may set for itself, besides its name and its fingerprint.
SET_BY_A_DATASET = ("label", "split", "copies", "views", "tasks", "backbone", "preprocess")

Value = TypeVar("Value")


class _Facts(BaseModel):
    model_config = ConfigDict(frozen=True)

    def changed(self, **values: Any) -> Self:
        """Return a copy with other values in some fields."""
        return self.model_copy(update=values)


class Quote(_Facts):
    """A score that a paper printed for whole and clean training."""

    metric: str
    protocol: str
    task: str
    bits: int
    value: float


class FineTuning(_Facts):
    """The recipe of a row that runs its backbones in training."""

    backbone_rates: dict[str, float]  # the highest, by view
    epochs: int
    batch_size: int
    rate: float | None  # the heads' highest, or None if the method has its own optimiser or schedule
    weight_decay: float
    flips: bool
    crops: bool
    frozen_batch_norm: bool
    held_out: float  # the share of the training items that chose the epoch
    scales_batches: bool = True  # whether each batch of features is scaled, besides being centred

    @property
    def moves_backbones(self) -> bool:
        """Whether they learn, and are not held fixed."""
        return any(self.backbone_rates.values())


class RowInfo(_Facts):
    """What a row of the tables stands for: a method with its parameters, outside codes or quoted scores."""

    label: str
    method: str
    group: str  # the label that the points of a grid share
    entry: dict[str, Any]  # of the config's `methods`, with every default spelt out
    title: str = ""
    standing: str = ""
    citation: str = ""  # a BibTeX key
    supervised: bool = False
    own: bool = False  # whether the method is the user's
    named_by_user: bool = False  # whether the config gave its `group`
    distance: str = "hamming"
    fusion: str = ""  # the rule by which it fuses an item's views, if the run asks for that
    has_length: bool = True
    several_views: bool = False  # whether it trains on several, even for a task within one
    online: bool = False
    missing: bool = False  # whether it trains on items that lack a view
    tuned: bool = False
    fine_tuning: FineTuning | None = None
    grid: dict[str, Any] = {}  # this row's point of the grid
    grid_defaults: dict[str, Any] = {}  # what follows from that point, as `epochs` does from `fine_tune`
    defaults: dict[str, Any] = {}  # of those parameters that it sets otherwise
    source_digest: str = ""
    plugin_files: dict[str, str] = {}  # a digest of each file of the user's that its trials read
    source: str = ""  # of the quotes
    quotes: list[Quote] = []

    @property
    def is_quoted(self) -> bool:
        """Whether its scores are a paper's, and were not run."""
        return self.standing == QUOTED_STANDING

    @property
    def is_outside(self) -> bool:
        """Whether its codes were made by another program."""
        return self.standing == OUTSIDE_STANDING

    @property
    def parameters(self) -> dict[str, Any]:
        """The values that it was run with, apart from those that tuning chose."""
        return dict(self.entry.get("params", {}) | self.grid_defaults | self.grid)

    def protocol(self, asked: str) -> str:
        """Return how its database is coded in a table of `asked` codes. The row's own choice wins."""
        return str(self.entry.get("database_codes") or asked)

    def answers_to(self, name: str) -> bool:
        """Whether a config means this row by the name."""
        return name.casefold() in (
            own.casefold() for own in (self.label, self.group, self.method, self.title)
        )


class DatasetInfo(_Facts):
    """The data that was scored."""

    name: str
    label: str = ""  # what tables call it, if not by its name
    catalogue_name: str | None = None
    source: str = ""
    variant: str = ""
    steps: str = ""  # the catalogue's. The photos, or the options that were given, may have been others
    citation: str = ""  # BibTeX entries
    fingerprint: str
    items: int
    classes: int
    views: dict[str, int]  # their dimensions
    backbones: dict[str, str] = {}  # by raw view: the model that gave its features, with its revision


class SplitInfo(_Facts):
    """The split. Its counts are those of the first seed."""

    description: str
    drawn: bool
    train: int
    query: int
    database: int
    database_seen: float | None = None  # the share of the database that is in the training set
    searches_queries: bool = False  # whether the queries are themselves the database
    digests: dict[str, str] = {}  # by seed


class CopyInfo(_Facts):
    """What the check for copies of the queries found. Its other counts are kept as further fields."""

    model_config = ConfigDict(extra="allow")

    action: str = "none"
    duplicates: dict[str, dict[str, int]] = {}  # by view: the queries with one in `train` and in `database`
    note: str = ""


class Settings(_Facts):
    """A dataset's part of the config. The keys that no report reads are kept as further fields."""

    model_config = ConfigDict(extra="allow")

    dataset: str  # its name, or its path from the results folder
    backbone: dict[str, str] = {}  # by view: a model's name, or its path from the results folder
    preprocess: dict[str, list[Any]] = {}
    bits: list[int]
    seeds: list[int]
    tasks: list[str]
    conditions: dict[str, list[Any] | None] = {}
    stream: dict[str, Any] | None = None
    relevance: str | dict[str, Any] = "labels"
    shared_space: bool = False
    database_codes: list[str]
    metrics: list[str]
    ties: str = "expected"
    ap_divisor: str = "hits"
    empty_queries: str = "zero"
    tune_by: str = "map"
    tune_budget: int = 8


class DatasetRun(_Facts):
    """One dataset's part of a run."""

    config: Settings
    dataset: DatasetInfo
    split: SplitInfo
    copies: CopyInfo = CopyInfo()
    rows: list[RowInfo]
    versions: dict[str, str] = {}
    platform: str = ""
    warnings: list[str] = []

    @property
    def fine_tunes(self) -> bool:
        """Whether any row trains a backbone."""
        return any(row.fine_tuning and row.fine_tuning.moves_backbones for row in self.rows)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seeds(self) -> list[int]:
        """The seeds that every row was run with."""
        return self.config.seeds


class Provenance(_Facts):
    """A run on one or more datasets."""

    name: str
    title: str = ""
    assumptions: list[str] = []
    report: ReportOptions = ReportOptions()
    datasets: dict[str, DatasetRun]  # by name

    @property
    def settings(self) -> Settings:
        """The first dataset's. All have the same conventions, relevance and stream."""
        return next(iter(self.datasets.values())).config

    def configs(self) -> list[dict[str, Any]]:
        """Derive what repeats the run: one config, or one for each dataset if they have other methods."""
        entries, shared = [], []
        for run in self.datasets.values():
            settings = run.config.model_dump(mode="json")
            entry = {"name": settings.pop("dataset"), "fingerprint": run.dataset.fingerprint}
            entries.append(entry | {key: settings.pop(key) for key in SET_BY_A_DATASET if key in settings})
            shared.append(settings | {"methods": distinct(row.entry for row in run.rows)})
        if len(distinct(settings.get("scopes") for settings in shared)) > 1:
            shared = [settings | {"scopes": None} for settings in shared]  # they follow the database's size
        head = {"title": self.title, "assumptions": self.assumptions}
        report = {"report": self.report.model_dump(mode="json", exclude_defaults=True)}
        if len(entries) > 1 and len(distinct(shared)) == 1:
            return [head | {"dataset": entries} | shared[0] | report]
        return [head | {"dataset": entry} | own | report for entry, own in zip(entries, shared, strict=True)]


def distinct(values: Iterable[Value]) -> list[Value]:
    """Return each value once, in order. They need not be hashable."""
    found: list[Value] = []
    for value in values:
        if value not in found:
            found.append(value)
    return found
