"""The rows of the tables: one for each entry of `methods`, or for each point of its grid."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache, partial
from math import prod
from typing import Any

from hashbench.core.errors import InputError, suggest
from hashbench.core.limits import MAX_TRIALS
from hashbench.experiment.config.loading import Origins
from hashbench.experiment.config.schema import Config, MethodEntry
from hashbench.experiment.tuning import Candidate, auto_candidates, combinations
from hashbench.methods.base import Hasher, OnlineHasher
from hashbench.methods.parameters import ParameterError, given_name
from hashbench.methods.registry import MethodReference, locate_method
from hashbench.plugins.load import process_restored

# What a trial sets for itself, and the config key that decides it.
SET_BY_RUN = {"n_bits": "bits", "seed": "seeds", "view": "tasks"}


@dataclass(frozen=True)
class Row:
    """A method with one setting of its parameters, outside codes, or quoted scores."""

    label: str
    group: str  # the label before grid values were added
    position: int  # in the config's `methods`
    entry: MethodEntry
    method: MethodReference | None = None  # None unless it is trained here
    hasher: type[Hasher] = Hasher
    grid_point: dict[str, Any] = field(default_factory=dict)

    @property
    def method_name(self) -> str:
        """The `method` column of results."""
        if self.entry.quoted is not None:
            return "quoted"
        return self.method.name if self.method else str(self.entry.name or self.group).lower()

    @property
    def parameters(self) -> dict[str, Any]:
        """Those that the config fixes."""
        return self.entry.params | self.grid_point

    def protocol(self, asked: str) -> str:
        """Return how its database is coded in a table of `asked` codes. The row's own choice wins."""
        return self.entry.database_codes or asked

    def protocols(self, config: Config) -> tuple[str, ...]:
        """Return each way in which its database is coded."""
        return tuple(dict.fromkeys(map(self.protocol, config.database_codes)))

    def lengths(self, config: Config) -> list[int]:
        """Return the code lengths that it is run at."""
        return [n_bits for n_bits in config.bits if n_bits in (self.entry.bits or config.bits)]

    def candidates(self, n_bits: int, budget: int) -> list[Candidate]:
        """The parameters' values that tuning chooses among. There are none if it has none to tune."""
        if self.entry.tune == "auto":
            return auto_candidates(self.hasher, self.parameters | {"n_bits": n_bits}, budget)
        return combinations(self.entry.tuned_values) if self.entry.tune else []

    def first_candidate(self, config: Config) -> Candidate:
        """Return the values that tuning tries first, at the row's first code length."""
        return next(iter(self.candidates(self.lengths(config)[0], config.tune_budget)), {})

    def unfitted(self, config: Config) -> Hasher:
        """Return its method at its first code length, and with `first_candidate` if it is tuned."""
        return self.hasher(**self.parameters | self.first_candidate(config), n_bits=self.lengths(config)[0])


def expand_rows(config: Config, origins: Origins) -> list[Row]:
    """Find each method and check its settings, so that none is found wrong after hours of training."""
    _refuse_too_many_fits(config, origins)
    rows: dict[str, Row] = {}
    # Entries that name one plugin share one reading of it, and so its workers.
    locate = cache(partial(locate_method, relative_to=origins.folder_of("methods")))
    for position in range(len(config.methods)):
        for row in _rows_of_entry(config, position, origins, locate):
            if row.label in rows:
                raise InputError(
                    f"{origins.place('methods', position)}: methods[{rows[row.label].position}] is also "
                    f"labelled {row.label!r}. Give one of them another `label`."
                )
            rows[row.label] = row
    return list(rows.values())


def select_rows(rows: list[Row], only: Collection[str], skip: Collection[str]) -> list[Row]:
    """Filter by method name or by label, in any letter case."""

    def names(row: Row) -> set[str]:
        return {row.method_name, row.group.lower(), row.label.lower()}

    known = {name for row in rows for name in names(row)}
    for name in (*only, *skip):
        if name.lower() not in known:
            raise InputError(f"this config has no method or label {name!r}. {suggest(name, sorted(known))}")
    wanted, unwanted = {name.lower() for name in only} or known, {name.lower() for name in skip}
    selected = [row for row in rows if names(row) & wanted and not names(row) & unwanted]
    if all(row.entry.quoted is not None for row in selected):
        cause = "--only and --skip leave" if only or skip else "every row is quoted, so there is"
        raise InputError(f"{cause} no method to run.")
    return selected


def _refuse_too_many_fits(config: Config, origins: Origins) -> None:
    """Counted before any grid is expanded."""
    settings = 0
    for entry in config.methods:
        budget = config.tune_budget if (entry.tune or config.tune) == "auto" else 1
        settings += budget * prod(map(len, [*entry.grid.values(), *entry.tuned_values.values()]))
    conditions = prod(len(values) for _, values in config.conditions if values)
    with origins.blaming("methods"):
        check_number_of_fits(settings * conditions * len(config.bits) * len(config.seeds))


def check_number_of_fits(n_fits: int) -> None:
    """Raise InputError past the limit."""
    if n_fits > MAX_TRIALS:
        raise InputError(
            f"grids, conditions, bits and seeds multiply to {n_fits:,} fits. The limit is {MAX_TRIALS:,}."
        )


def _rows_of_entry(
    config: Config, position: int, origins: Origins, locate: Callable[[Any], MethodReference]
) -> list[Row]:
    entry = config.methods[position]
    if unlisted := [n_bits for n_bits in entry.bits or () if n_bits not in config.bits]:
        raise InputError(
            f"{origins.place('methods', position, 'bits')}: the run has no column for {unlisted[0]} bits. "
            "Add that length to the config's own `bits`."
        )
    if entry.codes is not None or entry.quoted is not None:
        label = entry.label or str(entry.name)
        return [Row(label, label, position, entry)]
    with origins.blaming("methods", position), process_restored():
        method = locate(entry.name)
        hasher = method.load()
        if config.stream and hasattr(hasher, "partial_fit") and not issubclass(hasher, OnlineHasher):
            raise InputError(
                f"to learn from a stream, {hasher.__name__} must subclass hashbench.OnlineHasher, and write "
                "`_partial_fit(self, views, labels, rng)`."
            )
        if config.stream and issubclass(hasher, OnlineHasher) and entry.params.get("sample_size"):
            raise InputError("in a stream, an online method sees every item. Remove its `sample_size`.")
    entry = _with_checked_values(entry, hasher, config, position, origins)
    shares_name = sum(str(other.name).lower() == str(entry.name).lower() for other in config.methods) > 1
    group = entry.label or _labelled(hasher.name(), entry.params if shares_name else {})
    if shares_name and entry.tune and not entry.label:
        group += " tuned"
    entry = entry.model_copy(update={"tune": entry.tune or config.tune or {}})
    return [
        Row(_labelled(group, point), group, position, entry, method, hasher, point)
        for point in combinations(entry.grid)
    ]


def _with_checked_values(
    entry: MethodEntry, hasher: type[Hasher], config: Config, position: int, origins: Origins
) -> MethodEntry:
    sections = {"params": entry.params, "grid": entry.grid, "tune": entry.tuned_values}
    section_of = {name: section for section, values in sections.items() for name in values}
    for name in section_of.keys() & SET_BY_RUN:
        place = origins.place("methods", position, section_of[name], name)
        raise InputError(f"{place}: {name} is not set here, but by the config's `{SET_BY_RUN[name]}`.")
    try:
        for setting in combinations(entry.grid | entry.tuned_values):
            for n_bits in entry.bits or config.bits:
                hasher(**entry.params, **setting, n_bits=n_bits)
    except ParameterError as error:
        name = error.parameter
        keys = (section_of[name],) if name in section_of else ()
        raise InputError(f"{origins.place('methods', position, *keys, at=name)}: {error}") from None
    renamed = {
        section: {given_name(hasher, name): value for name, value in values.items()}
        for section, values in sections.items()
        if values
    }
    return entry.model_copy(update=renamed)


def _labelled(name: str, values: dict[str, Any]) -> str:
    settings = ", ".join(f"{parameter}={_short(value)}" for parameter, value in values.items())
    return f"{name} ({settings})" if settings else name


def _short(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
