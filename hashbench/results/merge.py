"""Several runs as one: a check of what must agree, and then their tables end to end."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from typing import Any

import pandas as pd

from hashbench.core.errors import InputError
from hashbench.core.files import relative
from hashbench.results.migrations import EARLIER_DIGEST
from hashbench.results.provenance import DatasetRun, Provenance, RowInfo, distinct
from hashbench.results.report_options import ReportOptions
from hashbench.results.schema import AXES, CLEAN, TABLES, Results, key_of

_CONVENTIONS = ("ties", "ap_divisor", "empty_queries", "relevance", "stream")
_LISTS = ("bits", "seeds", "tasks", "metrics", "database_codes")
_ROUNDING = 1e-9  # the order of a sum moves a score by less


def merge(parts: Sequence[Results]) -> Results:
    """Join runs into one. Raises InputError, with the reason, if their numbers are not comparable."""
    if len(parts) == 1:
        return parts[0]
    for first, second in combinations(parts, 2):
        _check_comparable(first, second)
    runs: dict[str, DatasetRun] = {}
    files: dict[str, bytes] = {}
    for given in parts:
        part = _with_files_apart(given, files)
        files = part.files | files
        for name, run in part.provenance.datasets.items():
            runs[name] = _joined_runs(runs[name], run) if name in runs else run
    provenance = parts[0].provenance.changed(
        assumptions=distinct(line for part in parts for line in part.provenance.assumptions),
        report=_joined_reports([part.provenance.report for part in parts]),
        datasets=runs,
    )
    axes = [axis for axis in AXES if any(axis in part.axes for part in parts)]
    tables = {
        name: pd.concat([_along(part, name, axes) for part in parts], ignore_index=True) for name in TABLES
    }
    _check_shared_cells(tables["scores"], tables["cells"])
    tables["cells"] = tables["cells"].sort_values("status", kind="stable")  # `done` wins over a failure
    for name, table in tables.items():
        tables[name] = table.drop_duplicates([*key_of(table), *TABLES[name].within_key]).sort_index()
    return Results.of(provenance, tables, "".join(distinct(part.failure_log for part in parts)), files)


def updated(earlier: Results, newer: Results) -> Results:
    """Put the rows and report options of `newer` in place of the earlier ones, and keep the other rows."""
    now = newer.provenance.datasets
    kept = without_rows(earlier, {(name, row.label) for name, run in now.items() for row in run.rows})
    if not kept.provenance.datasets:
        return newer
    for name, run in kept.provenance.datasets.items():
        if name in now and set(run.seeds) != set(now[name].seeds):
            raise InputError(
                f"on {name}, they have seeds {run.seeds} and these {now[name].seeds}, so cannot be paired."
            )
    whole, before = merge([newer, kept]), earlier.provenance.datasets
    runs = {}
    for name in before | now:
        run = whole.provenance.datasets[name]
        groups = distinct(row.group for row in [*before.get(name, run).rows, *run.rows])
        runs[name] = run.changed(rows=sorted(run.rows, key=lambda row: groups.index(row.group)))
    return replace(whole, provenance=newer.provenance.changed(datasets=runs))


def without_rows(results: Results, dropped: Collection[tuple[str, str]]) -> Results:
    """Leave out the rows of these datasets and labels, and the plugins that only they used."""
    runs = {
        name: run.changed(rows=rows)
        for name, run in results.provenance.datasets.items()
        if (rows := [row for row in run.rows if (name, row.label) not in dropped])
    }
    tables = {
        name: table[~pd.MultiIndex.from_frame(table[["dataset", "label"]]).isin(list(dropped))]
        if "label" in table
        else table
        for name, table in results.tables.items()
    }
    places = {"", *(_place(row.entry.get("name", "")) for run in runs.values() for row in run.rows)}
    files = {path: content for path, content in results.files.items() if _place(path) in places}
    kept = Results.of(results.provenance.changed(datasets=runs), tables, files=files)
    return replace(kept, failure_log=results.failure_log if kept.failed else "")


def moved(results: Results, written_in: Path, destination: Path) -> Results:
    """Make the paths of datasets, backbones and outside codes lead from `destination`, not `written_in`."""

    def rebased(path: str) -> str:
        return relative((written_in / path).resolve(), destination.resolve())

    def with_file_rebased(run: DatasetRun) -> DatasetRun:
        is_file = Path(path := run.config.dataset).suffix and (written_in / path).is_file()
        models = {
            view: rebased(model) if (written_in / model).is_dir() else model
            for view, model in run.config.backbone.items()
        }
        return run.changed(
            config=run.config.changed(dataset=rebased(path) if is_file else path, backbone=models)
        )

    provenance = _with_entries(
        results.provenance,
        lambda entry: entry | {"codes": rebased(entry["codes"])} if "codes" in entry else entry,
    )
    runs = {name: with_file_rebased(run) for name, run in provenance.datasets.items()}
    return replace(results, provenance=provenance.changed(datasets=runs))


def check_same_test(first: DatasetRun, second: DatasetRun) -> None:
    """Raise InputError unless both runs on a dataset put the same queries to the same database."""
    _check_settings(first, second, ["relevance"])
    name = first.dataset.name
    if first.dataset.fingerprint != second.dataset.fingerprint:
        raise InputError(
            f"each has other data under the name {name!r}: the fingerprints differ. Run both on one."
        )
    _check_same(name, "the split", first.split.description, second.split.description)
    for part in ("train", "query", "database"):
        _check_same(
            name, f"the split's sizes ({part})", getattr(first.split, part), getattr(second.split, part)
        )
    one, other = first.split.digests, second.split.digests
    if any(one[seed] != other[seed] for seed in one.keys() & other.keys()):
        raise InputError(f"on {name}, their splits hold other items. Run both alike.")


def _check_comparable(first: Results, second: Results) -> None:
    for one in first.provenance.datasets.values():
        for other in second.provenance.datasets.values():
            _check_settings(one, other, _CONVENTIONS)
            is_same_dataset = one.dataset.name == other.dataset.name
            if is_same_dataset:
                _check_same_training(one, other)
            by_label = {row.label: row for row in other.rows}
            for row in (row for row in one.rows if row.label in by_label):
                twin = by_label[row.label]
                difference = _other_method(row, twin, first, second) or (
                    is_same_dataset and _other_settings(row, twin)
                )
                if difference:
                    raise InputError(f"both have a row labelled {row.label!r}, {difference}. Relabel one.")


def _check_same_training(first: DatasetRun, second: DatasetRun) -> None:
    check_same_test(first, second)
    name, both = first.dataset.name, (first, second)
    _check_same(name, "the backbones", first.dataset.backbones, second.dataset.backbones)
    _check_same(name, "the views", first.dataset.views, second.dataset.views)
    steps = ({view: steps for view, steps in run.config.preprocess.items() if steps} for run in both)
    _check_same(name, "preprocessing", *steps)
    _check_settings(first, second, ["shared_space"])
    if all(any(row.tuned for row in run.rows) for run in both):
        _check_settings(first, second, ["tune_by", "tune_budget"])


def _other_method(row: RowInfo, twin: RowInfo, first: Results, second: Results) -> str:
    if row.method != twin.method:
        return "for different methods"
    if not (row.own and twin.own):
        return ""
    if row.source_digest.startswith(EARLIER_DIGEST) == twin.source_digest.startswith(EARLIER_DIGEST):
        in_both = row.plugin_files.keys() & twin.plugin_files.keys()
        differs = row.source_digest != twin.source_digest or any(
            row.plugin_files[name] != twin.plugin_files[name] for name in in_both
        )
    else:
        sources = [
            each.files.get(own.entry["name"].rpartition(":")[0])
            for each, own in ((first, row), (second, twin))
        ]
        differs = None not in sources and sources[0] != sources[1]
    return "from different versions of its plugin" if differs else ""


def _other_settings(row: RowInfo, twin: RowInfo) -> str:
    # A later release may spell out parameters that an earlier one lacked.
    changed = [name for name, value in row.parameters.items() if twin.parameters.get(name, value) != value]
    changed += [
        key
        for key in ("tune", "grid", "source", "database_codes")
        if row.entry.get(key) != twin.entry.get(key)
    ]
    quotes = distinct([*row.quotes, *twin.quotes])
    if len({quote.changed(value=0) for quote in quotes}) < len(quotes):
        changed.append("quoted score")
    return f"with another {changed[0]}" if changed else ""


def _check_settings(first: DatasetRun, second: DatasetRun, keys: Sequence[str]) -> None:
    for key in keys:
        if (one := getattr(first.config, key)) != (other := getattr(second.config, key)):
            raise InputError(f"one has `{key}: {one}` and the other `{key}: {other}`. Run both alike.")


def _check_same(dataset: str, aspect: str, one: object, other: object) -> None:
    if one != other:
        raise InputError(f"on {dataset}, they differ in {aspect}: {one} and {other}. Run both alike.")


def _check_shared_cells(scores: pd.DataFrame, cells: pd.DataFrame) -> None:
    """Runs on one dataset may share rows, if they agree on them and all rows have the same seeds."""
    values = scores.groupby([*key_of(scores), "metric"])["value"]
    if len(differing := scores[values.transform("max") - values.transform("min") > _ROUNDING]):
        raise InputError(
            f"both have {differing['label'].iloc[0]!r} on {differing['dataset'].iloc[0]}, with different "
            "scores. Give each its own label, or see what moved with `hashbench compare`."
        )
    # Seeds may differ in their number of training items, and so in the steps of a stream.
    columns = cells.groupby([name for name in key_of(cells) if name not in ("seed", "step")], sort=False)
    for dataset, seeds in columns["seed"].agg(lambda held: tuple(sorted(set(held)))).groupby("dataset"):
        if len(kinds := seeds.unique()) > 1:
            raise InputError(
                f"on {dataset}, some rows have seeds {list(kinds[0])} and others {list(kinds[1])}, so they "
                "cannot be paired. Run both with the same seeds."
            )


def _along(results: Results, name: str, axes: list[str]) -> pd.DataFrame:
    """A table with a column for each axis. A run that did not vary one trained on clean, whole data."""
    table = results.tables[name]
    sizes = {dataset: run.split.train for dataset, run in results.provenance.datasets.items()}
    plain = CLEAN | {"train_size": table["dataset"].map(sizes).astype(int)}
    lacking = [axis for axis in axes if axis not in table and TABLES[name].has_axes]
    return table.assign(**{axis: plain[axis] for axis in lacking})


def _joined_runs(first: DatasetRun, second: DatasetRun) -> DatasetRun:
    one, other = first.config, second.config
    plain = {"train_size": first.split.train, **CLEAN}
    conditions = {
        name: distinct([*(one.conditions.get(name) or [value]), *(other.conditions.get(name) or [value])])
        for name, value in plain.items()
        if one.conditions.get(name) or other.conditions.get(name)
    }
    lists = {key: distinct(getattr(one, key) + getattr(other, key)) for key in _LISTS}
    rows = {row.label: row for row in first.rows}
    for row in second.rows:
        earlier = rows.get(row.label, row)
        rows[row.label] = earlier.changed(quotes=distinct([*earlier.quotes, *row.quotes]))
    return first.changed(
        config=one.changed(conditions=conditions, **lists),
        dataset=first.dataset.changed(
            label=first.dataset.label or second.dataset.label,
            steps=first.dataset.steps or second.dataset.steps,
        ),
        split=first.split.changed(
            digests=second.split.digests | first.split.digests,
            database_seen=second.split.database_seen
            if first.split.database_seen is None
            else first.split.database_seen,
        ),
        rows=list(rows.values()),
        versions={
            package: _both(first.versions.get(package, ""), second.versions.get(package, ""))
            for package in first.versions | second.versions
        },
        platform=_both(first.platform, second.platform),
        warnings=distinct(first.warnings + second.warnings),
    )


def _both(one: str, other: str) -> str:
    return " and ".join(distinct(part for text in (one, other) for part in text.split(" and ") if part))


def _joined_reports(reports: Sequence[ReportOptions]) -> ReportOptions:
    """Each option from the first run that sets it, and the claims and names of all."""
    joined: dict[str, Any] = {}
    for report in reversed(reports):
        joined |= report.model_dump(exclude_defaults=True) | {"names": joined.get("names", {}) | report.names}
    claims = distinct(claim for report in reports for claim in report.claims)
    return ReportOptions.model_validate(joined | {"claims": claims})


def _with_files_apart(results: Results, taken: dict[str, bytes]) -> Results:
    """Move any plugin to a folder of its own, if another version of one of its files has its place."""
    clashing = {
        _place(path) for path, content in results.files.items() if taken.get(path, content) != content
    }
    used = {_place(path) for path in (*taken, *results.files)}
    free = (place for number in count(2) if (place := f"plugins-{number}") not in used)
    moves = dict(zip(sorted(clashing - {""}), free, strict=False))

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [renamed(each) for each in value]
        is_moved = isinstance(value, str) and _place(value) in moves
        return moves[_place(value)] + value.removeprefix(_place(value)) if is_moved else value

    files = {renamed(path): content for path, content in results.files.items()}
    return replace(results, provenance=_with_entries(results.provenance, renamed), files=files)


def _with_entries(provenance: Provenance, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> Provenance:
    runs = {
        name: run.changed(rows=[row.changed(entry=edit(row.entry)) for row in run.rows])
        for name, run in provenance.datasets.items()
    }
    return provenance.changed(datasets=runs)


def _place(path: str) -> str:
    """The folder that holds a plugin and its helpers, or "" for any other file or a method's name."""
    return path.partition("/")[0] if "/" in path else ""
