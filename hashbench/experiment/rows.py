"""The rows of the tables: one for each entry of `methods`, or for each point of its grid."""

from collections.abc import Collection
from dataclasses import dataclass, field
from math import prod
from typing import Any

from hashbench.core.errors import InputError, suggest
from hashbench.core.limits import MAX_TRIALS
from hashbench.experiment.config.loading import Origins
from hashbench.experiment.config.schema import Config, MethodEntry
from hashbench.experiment.tuning import combinations
from hashbench.methods.base import Hasher
from hashbench.methods.parameters import ParameterError, given_name
from hashbench.methods.registry import MethodReference, locate_method

# What a trial sets for itself, and the config key that decides it.
SET_BY_RUN = {"n_bits": "bits", "seed": "seeds", "view": "tasks"}


@dataclass(frozen=True)
class Row:
    label: str
    group: str  # the label before grid values were added
    position: int  # in the config's `methods`
    entry: MethodEntry
    method: MethodReference | None = None  # None for outside codes
    hasher: type[Hasher] = Hasher
    grid_point: dict[str, Any] = field(default_factory=dict)

    @property
    def method_name(self) -> str:
        return self.method.name if self.method else (self.entry.name or self.group).lower()

    @property
    def parameters(self) -> dict[str, Any]:
        return self.entry.params | self.grid_point


def expand_rows(config: Config, origins: Origins) -> list[Row]:
    _refuse_too_many_fits(config, origins)
    rows: dict[str, Row] = {}
    for position in range(len(config.methods)):
        for row in _rows_of_entry(config, position, origins):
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
    if not selected:
        raise InputError("--only and --skip leave no method to run.")
    return selected


def _refuse_too_many_fits(config: Config, origins: Origins) -> None:
    """Counted before any grid is expanded."""
    settings = sum(prod(map(len, [*entry.grid.values(), *entry.tune.values()])) for entry in config.methods)
    if (n_fits := settings * len(config.bits) * len(config.seeds)) > MAX_TRIALS:
        raise InputError(
            f"{origins.place('methods')}: grids, bits and seeds multiply to {n_fits:,} fits. "
            f"The limit is {MAX_TRIALS:,}."
        )


def _rows_of_entry(config: Config, position: int, origins: Origins) -> list[Row]:
    entry = config.methods[position]
    if entry.codes is not None:
        return [Row(entry.label or entry.name, entry.label or entry.name, position, entry)]
    with origins.blaming("methods", position):
        method = locate_method(entry.name, origins.folder_of("methods"))
        hasher = method.load()
    entry = _with_checked_values(entry, hasher, config, position, origins)
    shares_name = sum(other.name.lower() == entry.name.lower() for other in config.methods) > 1
    group = entry.label or _labelled(hasher.name(), entry.params if shares_name else {})
    if shares_name and entry.tune and not entry.label:
        group += " tuned"
    return [
        Row(_labelled(group, point), group, position, entry, method, hasher, point)
        for point in combinations(entry.grid)
    ]


def _with_checked_values(
    entry: MethodEntry, hasher: type[Hasher], config: Config, position: int, origins: Origins
) -> MethodEntry:
    """Try every setting now, so that none is found wrong after hours of training."""
    sections = {"params": entry.params, "grid": entry.grid, "tune": entry.tune}
    section_of = {name: section for section, values in sections.items() for name in values}
    for name in section_of.keys() & SET_BY_RUN:
        place = origins.place("methods", position, section_of[name], name)
        raise InputError(f"{place}: {name} is not set here, but by the config's `{SET_BY_RUN[name]}`.")
    try:
        for setting in combinations(entry.grid | entry.tune):
            for n_bits in config.bits:
                hasher(**entry.params, **setting, n_bits=n_bits)
    except ParameterError as error:
        name = error.parameter
        keys = (section_of[name],) if name in section_of else ()
        raise InputError(f"{origins.place('methods', position, *keys, at=name)}: {error}") from None
    renamed = {
        section: {given_name(hasher, name): value for name, value in values.items()}
        for section, values in sections.items()
    }
    return entry.model_copy(update=renamed)


def _labelled(name: str, values: dict[str, Any]) -> str:
    settings = ", ".join(f"{parameter}={_short(value)}" for parameter, value in values.items())
    return f"{name} ({settings})" if settings else name


def _short(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
