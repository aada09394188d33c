"""Pascal VOC 2007's labels, with features made elsewhere, cut down to the items of one class.

A label is 1, -1, or 0 for "difficult". Counting difficult objects as present gives the usual 2,808 and 2,841.
"""

import re
from dataclasses import replace

import numpy as np

from hashbench.core.arrays import Bits
from hashbench.core.errors import InputError
from hashbench.datasets.formats.assembly import Imported, assemble
from hashbench.datasets.formats.choices import Choices
from hashbench.datasets.formats.gathering import gather, is_data_file
from hashbench.datasets.formats.naming import parse_name
from hashbench.datasets.formats.sources import SourceFile, by_name, is_among_release
from hashbench.datasets.formats.tables import read_table

_PARTS = {"train": "trainval", "query": "test"}
_RELEASE_FOLDERS = {"ImageSets", "Annotations"}


def read_release(files: list[SourceFile], place: str, choices: Choices) -> Imported | None:
    label_files = {part: _label_files(files, word) for part, word in _PARTS.items()}
    if not any(label_files.values()):
        return None
    for part, word in _PARTS.items():
        if not label_files[part]:
            raise InputError(f"{place}: Pascal VOC needs labels for trainval and test; {word} is missing.")
    tables = {part: _read_labels(found) for part, found in label_files.items()}
    if tables["train"][1] != tables["query"][1]:
        raise InputError(f"{place}: the labels of trainval and test do not have the same classes.")
    single = {part: labels.sum(axis=1) == 1 for part, (labels, _) in tables.items()}
    selection = " and ".join(
        f"{rows.sum():,} of {len(rows):,} {_PARTS[part]}" for part, rows in single.items()
    )
    selection += " items have exactly one class"

    taken = [file for found in label_files.values() for file in found.values()]
    others = [file for file in files if file not in taken and not is_among_release(file, _RELEASE_FOLDERS)]
    contents = gather(list(filter(is_data_file, others)), place)
    if not any(parse_name(variable).part in _PARTS for variable in contents.variables):
        raise InputError(
            f"{place}: {selection}, but VOC's release has no features. Also give a file with I_tr, I_te, "
            "T_tr and T_te in the labels' order, or use `hashbench data fetch pascal-voc`."
        )
    for variable, values in contents.variables.items():
        rows = single.get(parse_name(variable).part)
        if rows is not None and values.ndim and len(rows) in values.shape[:2]:
            chosen = np.flatnonzero(rows)
            contents.variables[variable] = (
                values[chosen] if values.shape[0] == len(rows) else values[:, chosen]
            )
    for part, (labels, names) in tables.items():
        contents.variables[f"voc.labels_{part}"] = labels[single[part]]
        contents.variables["class_names"] = np.array(names)
    imported = assemble(contents, replace(choices, labels="voc.labels_train"))
    return Imported(
        replace(imported.dataset, variant="single-label items"),
        imported.origins | {"labels": "VOC's classification labels"},
        [f"{selection}.", *imported.notes],
    )


def _label_files(files: list[SourceFile], word: str) -> dict[str, SourceFile]:
    """One table of all classes under the key "", or else the development kit's file for each class."""
    if table := by_name(files).get(f"classification_{word}.csv"):
        return {"": table}
    return {
        match[1]: file
        for file in files
        if file.location.parent.name == "Main"
        and (match := re.fullmatch(rf"(\w+)_{word}\.txt", file.location.name))
    }


def _read_labels(files: dict[str, SourceFile]) -> tuple[Bits, list[str]]:
    columns: list[Bits] = []
    names: list[str] = []
    for name, file in sorted(files.items()):
        table = read_table(file, "labels")
        values = table.variables.get("labels", np.empty((0, 0)))
        values = values[:, -1:] if name else values
        if (
            not values.size
            or not np.isin(values, (-1, 0, 1)).all()
            or (columns and len(values) != len(columns[0]))
        ):
            raise InputError(f"{file}: each image needs a row with its name, then -1, 0 or 1 for each class.")
        columns.append(values >= 0)
        names += [name] if name else table.headings
    return np.hstack(columns), names
