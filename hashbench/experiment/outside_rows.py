"""Rows whose codes come from files, scored on the run's own split by the run's own scorer."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from hashbench.core.arrays import Bits, Matrix, dense
from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot
from hashbench.core.validation import explain
from hashbench.datasets import Split
from hashbench.datasets.importing.codes import OutsideCodes, ReadOptions, read_codes
from hashbench.experiment.collecting import CellKey, cell_keys, unscored, with_fit
from hashbench.experiment.fitting import Codes
from hashbench.experiment.problem import Workspace
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import Row
from hashbench.experiment.scoring import Rows, score_cell, truth_of
from hashbench.experiment.trial import Fit
from hashbench.methods.encoding import compact
from hashbench.metrics.copies import Copies, check_codes

PLACEHOLDERS = ("dataset", "bits", "seed", "query", "database", "protocol")


def score_outside_rows(
    setup: Setup, rows: list[Row], threads: int | None, *, among_others: bool
) -> dict[CellKey, Rows]:
    """The cells of the rows that have `codes`, on one dataset, which may be `among_others`."""
    cells, workspace = {}, Workspace({setup.name: setup.problem})
    for row in rows:
        if row.entry.codes is not None:
            with setup.origins.blaming("methods", row.position, "codes"):
                _refuse_one_file_for_many(row, setup, among_others)
                for key in cell_keys(setup, [row]):
                    own = key._replace(protocol=row.protocol(key.protocol))
                    cells[key] = _cell(row, own, setup, workspace, threads)
    return cells


def _varies_by(row: Row, placeholder: str) -> bool:
    return any(f"{{{placeholder}}}" in str(text) for text in (row.entry.codes, *row.entry.read.values()))


def _filled(text: Any, dataset: str, key: CellKey) -> Any:
    if isinstance(text, str):
        values = (dataset, key.bits, key.seed, *key.task, key.protocol)
        for name, value in zip(PLACEHOLDERS, values, strict=True):
            text = text.replace(f"{{{name}}}", str(value))
    return text


def _refuse_one_file_for_many(row: Row, setup: Setup, among_others: bool) -> None:
    sides = [side for side in ("query", "database") if _varies_by(row, side)]
    if len({tuple(getattr(task, side) for side in sides) for task in setup.tasks}) < len(setup.tasks):
        raise InputError(
            "the same codes would stand for several tasks. Put {query} and {database} in the file's name, "
            "or in the variables' names under `read`."
        )
    if len(row.protocols(setup.config)) > 1 and not _varies_by(row, "protocol"):
        raise InputError(
            f"the same codes would stand as {' and as '.join(sorted(setup.config.database_codes))}. "
            "Put {protocol} in their name."
        )
    if among_others and not _varies_by(row, "dataset"):
        raise InputError("the same codes would stand for several datasets. Put {dataset} in their name.")


def _cell(row: Row, key: CellKey, setup: Setup, workspace: Workspace, threads: int | None) -> Rows:
    config, problem, condition = setup.config, setup.problem, key.condition
    split = problem.splits[key.seed]
    if key.seed != config.seeds[0] and not _varies_by(row, "seed"):
        return unscored("skipped", "its codes are of one run, which stands for the first seed alone")
    is_whole = setup.n_training(condition, key.seed) == len(split.train)
    if (
        condition.label_noise
        or condition.missing
        or condition.pair_noise
        or not is_whole
        or key.step < setup.steps(condition, key.seed)[-1]
    ):
        return unscored("skipped", "its codes were made elsewhere, from the whole training set as it is")
    try:
        options = ReadOptions.model_validate(
            {name: _filled(value, setup.name, key) for name, value in row.entry.read.items()}
        )
    except ValidationError as error:
        raise InputError(explain(error, lambda _: ReadOptions.model_fields, owner="`read`")[1]) from None
    path = setup.origins.folder_of("methods") / Path(_filled(row.entry.codes, setup.name, key)).expanduser()
    if not path.is_file():
        offered = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
        raise InputError(f"there is no file {path}. Its name may hold {offered}.")
    given = read_codes(path, options, n_items=(len(split.query), len(split.database)))
    if (n_bits := given.query.n_bits) != key.bits:
        if _varies_by(row, "bits") or n_bits not in config.bits:
            raise InputError(f"{path} has codes of {n_bits} bits, not {key.bits}.")
        return unscored("skipped", f"its codes have {n_bits} bits")
    evidence = _evidence_of_split(given, split, problem.labels)
    if wrong := [name for name, agrees in evidence.items() if not agrees]:
        raise InputError(
            f"{wrong[0]} in {path} is not that of seed {key.seed}'s split, so its rows are other items or "
            f"in another order. `hashbench data export --config FILE --seed {key.seed}` writes that split."
        )
    for side, view in zip(given.sides, key.task, strict=True):
        if side.view in setup.dataset.views and side.view != view:
            raise InputError(
                f"by its name, {side.codes} in {path} is of the view {side.view}, but {key.task} needs "
                f"{view}. Name the task's variables under `read`."
            )
    notes = (
        [] if evidence else ["its files hold no labels, so their rows could not be checked against the split"]
    )
    codes = _as_codes(given, key, split, problem.split_for(key.task, split))
    truth = truth_of(workspace, setup.name, split, key.task, problem.labels)
    copies: Copies | None = None
    queries, database, _ = codes.searched(key.task, key.protocol)
    # The items are clean, but these codes may be of other items. Where the queries are searched, a query
    # may honestly have its partner's code, so only the same codes on both sides are suspect.
    is_suspect = not split.searches_queries or np.array_equal(queries, database)
    if is_suspect and setup.copies["action"] != "kept":
        _, count = check_codes(
            queries, database, truth.get("query_labels"), truth.get("database_labels"), config.copies
        )
        copies = "drop" if count["action"] == "dropped" else None
        notes += [count["note"]] if count["note"] else []
    rows = score_cell(
        codes,
        workspace,
        setup.name,
        split,
        key.task,
        key.protocol,
        config.conventions,
        threads=threads,
        copies=copies,
    )
    return with_fit(rows, Fit(), key.task, notes)


def _as_codes(given: OutsideCodes, key: CellKey, whole: Split, kept: Split) -> Codes:
    """Of the items that have the task's views. They are taken to be what the protocol says."""
    queries = compact(given.query.unpacked()[np.isin(whole.query, kept.query)])
    database = {key.task.database: compact(given.database.unpacked()[np.isin(whole.database, kept.database)])}
    return Codes(
        widths={key.task.query: key.bits},
        queries={key.task.query: queries},
        encoded=database,
        learned=database,
        fused=database,
        learned_share={key.task.database: 1.0},
    )


def _evidence_of_split(codes: OutsideCodes, split: Split, labels: Matrix) -> dict[str, bool]:
    """For each variable of labels or row numbers in the file, whether it is that of this split."""
    evidence = {}
    for rows, own_name, part in [
        (split.query, codes.sides[0].labels, "te"),
        (split.database, codes.sides[1].labels, "db"),
    ]:
        for name in codes.variables.keys() & {own_name or "", f"L_{part}"}:
            given = dense(codes.variables[name][:])
            multi_hot, _ = as_multi_hot(given if len(given) == len(rows) else given.T, name)
            evidence[name] = len(multi_hot) == len(rows) and _members(multi_hot) == _members(
                dense(labels[rows])
            )
        if (numbers := codes.variables.get(f"rows_{part}")) is not None:
            evidence[f"rows_{part}"] = any(
                np.array_equal(np.ravel(numbers), rows + first) for first in (0, 1)
            )
    return evidence


def _members(labels: Bits) -> set[bytes]:
    """How the items are grouped, whatever the classes' names and order."""
    return {np.packbits(column).tobytes() for column in labels.T if column.any()}
