"""Rows whose codes come from files, scored on the run's own split by the run's own scorer."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from hashbench.core.arrays import Bits, dense
from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot
from hashbench.core.validation import explain
from hashbench.datasets import Split
from hashbench.experiment.codes import Codes
from hashbench.experiment.gathering import Cell, CellKey
from hashbench.experiment.outside_codes import OutsideCodes, ReadOptions, read_codes
from hashbench.experiment.plan import Plan
from hashbench.experiment.rows import Row

PLACEHOLDERS = ("bits", "seed", "query", "database", "protocol")


def score_outside_rows(plan: Plan, threads: int | None) -> dict[CellKey, Cell]:
    """Done before any training, so that a missing or wrong file stops the run early."""
    config, cells = plan.config, {}
    for row in plan.rows:
        if row.method is not None:
            continue
        with plan.experiment.origins.blaming("methods", row.position, "codes"):
            _refuse_one_file_for_many(row, plan)
            for values in product([row.label], config.bits, config.seeds, plan.tasks, config.database_codes):
                cells[CellKey(*values)] = _cell(row, CellKey(*values), plan, threads)
    return cells


def _varies_by(row: Row, placeholder: str) -> bool:
    return any(f"{{{placeholder}}}" in str(text) for text in (row.entry.codes, *row.entry.read.values()))


def _filled(text: Any, key: CellKey) -> Any:
    if isinstance(text, str):
        for name, value in zip(PLACEHOLDERS, (key.bits, key.seed, *key.task, key.protocol), strict=True):
            text = text.replace(f"{{{name}}}", str(value))
    return text


def _refuse_one_file_for_many(row: Row, plan: Plan) -> None:
    sides = [side for side in ("query", "database") if _varies_by(row, side)]
    if len({tuple(getattr(task, side) for side in sides) for task in plan.tasks}) < len(plan.tasks):
        raise InputError(
            "the same codes would stand for several tasks. Put {query} and {database} in the file's name, "
            "or in the variables' names under `read`."
        )
    if len(plan.config.database_codes) > 1 and not _varies_by(row, "protocol"):
        raise InputError(
            "the same codes would stand as encoded and as learned. Put {protocol} in their name."
        )


def _cell(row: Row, key: CellKey, plan: Plan, threads: int | None) -> Cell:
    if key.seed != plan.config.seeds[0] and not _varies_by(row, "seed"):
        return Cell("skipped", "its codes are of one run, which stands for the first seed alone")
    try:
        options = ReadOptions.model_validate(
            {name: _filled(value, key) for name, value in row.entry.read.items()}
        )
    except ValidationError as error:
        raise InputError(explain(error, lambda _: ReadOptions.model_fields, owner="`read`")[1]) from None
    path = plan.experiment.origins.folder_of("methods") / Path(_filled(row.entry.codes, key)).expanduser()
    if not path.is_file():
        offered = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
        raise InputError(f"there is no file {path}. Its name may hold {offered}.")
    split = plan.problem.splits[key.seed]
    labels = plan.problem.labels[split.query], plan.problem.labels[split.database]
    codes = read_codes(path, options, n_items=(len(split.query), len(split.database)))
    n_bits = codes.query.n_bits
    if n_bits != key.bits:
        if _varies_by(row, "bits") or n_bits not in plan.config.bits:
            raise InputError(f"{path} has codes of {n_bits} bits, not {key.bits}.")
        return Cell("skipped", f"its codes have {n_bits} bits")
    evidence = _evidence_of_split(codes, options, split, plan.problem.labels)
    if wrong := [name for name, agrees in evidence.items() if not agrees]:
        raise InputError(
            f"{wrong[0]} in {path} is not that of seed {key.seed}'s split, so its rows are other items or "
            f"in another order. `hashbench data export --config FILE --seed {key.seed}` writes that split."
        )
    notes = (
        [] if evidence else ["its files hold no labels, so their rows could not be checked against the split"]
    )
    return Cell(
        "done",
        score=plan.scoring.score((codes.query, codes.database), labels, n_bits, key.protocol, threads),
        fit=Codes(notes=notes),
    )


def _evidence_of_split(
    codes: OutsideCodes, options: ReadOptions, split: Split, labels: Bits
) -> dict[str, bool]:
    """For each variable of labels or row numbers in the file, whether it is that of this split."""
    evidence = {}
    for rows, own_name, part in [
        (split.query, options.query_labels, "te"),
        (split.database, options.database_labels, "db"),
    ]:
        for name in codes.variables.keys() & {own_name, f"L_{part}"}:
            given = dense(codes.variables[name])
            multi_hot, _ = as_multi_hot(given if len(given) == len(rows) else given.T, name)
            evidence[name] = len(multi_hot) == len(rows) and _members(multi_hot) == _members(labels[rows])
        if (numbers := codes.variables.get(f"rows_{part}")) is not None:
            evidence[f"rows_{part}"] = any(
                np.array_equal(np.ravel(numbers), rows + first) for first in (0, 1)
            )
    return evidence


def _members(labels: Bits) -> set[bytes]:
    """How the items are grouped, whatever the classes' names and order."""
    return {np.packbits(column).tobytes() for column in labels.T if column.any()}
