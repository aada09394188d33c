"""Rows whose codes come from files, scored on the run's own split by the run's own scorer."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from hashbench.core.arrays import Bits
from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot
from hashbench.core.validation import explain
from hashbench.experiment.gathering import Cell, CellKey
from hashbench.experiment.outside_codes import OutsideCodes, ReadOptions, read_codes
from hashbench.experiment.plan import Plan
from hashbench.experiment.rows import Row
from hashbench.methods.encoding import pack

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
    n_bits = codes.query_codes.shape[1]
    if n_bits != key.bits:
        if _varies_by(row, "bits") or n_bits not in plan.config.bits:
            raise InputError(f"{path} has codes of {n_bits} bits, not {key.bits}.")
        return Cell("skipped", f"its codes have {n_bits} bits")
    if not _labels_agree(codes, labels):
        raise InputError(
            f"the labels in {path} are not those of seed {key.seed}'s split, so its rows are other items or "
            f"in another order. `hashbench data export --config FILE --seed {key.seed}` writes that split."
        )
    packed = pack(codes.query_codes), pack(codes.database_codes)
    return Cell("done", score=plan.scoring.score(packed, labels, n_bits, key.protocol, threads))


def _labels_agree(codes: OutsideCodes, labels: tuple[Bits, Bits]) -> bool:
    """Whether any labels in the file group the items as the dataset does, whatever the classes' names."""
    given = codes.query_labels, codes.database_labels
    return all(
        theirs is None or _members(as_multi_hot(theirs)[0]) == _members(ours)
        for theirs, ours in zip(given, labels, strict=True)
    )


def _members(labels: Bits) -> set[bytes]:
    return {np.packbits(column).tobytes() for column in labels.T if column.any()}
