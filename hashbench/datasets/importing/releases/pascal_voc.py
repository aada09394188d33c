"""Pascal VOC 2007's labels, with features made elsewhere, cut down to the items of one class.

A label is 1, -1, or 0 for "difficult". Counting difficult objects as present gives the usual 2,808 and 2,841.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from hashbench.core.arrays import Bits
from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile, is_among_release
from hashbench.datasets.formats.text import read_list, read_text
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.columns import read_table
from hashbench.datasets.importing.matrices import chosen_items
from hashbench.datasets.importing.names import parse_name
from hashbench.datasets.importing.variables import gather

_PARTS = {"train": "trainval", "query": "test"}
_RELEASE_FOLDERS = {"ImageSets", "Annotations"}


@dataclass(frozen=True)
class Kit:
    """The labels of a release. Its parts are `train` and `query`."""

    ids: dict[str, list[str]]  # such as 000005, for JPEGImages/000005.jpg
    labels: dict[str, Bits]
    class_names: list[str]
    files: list[SourceFile]  # that they were read from


def is_of_another_year(file: SourceFile) -> bool:
    """Every year's kit unpacks into one VOCdevkit, with the same file names."""
    years = re.findall(r"(?i)(?<=/)VOC(20\d\d)(?=/)", f"/{file.location}")
    return bool(years) and years[-1] != "2007"


def read_kit(files: list[SourceFile], place: str) -> Kit | None:
    """None unless VOC's labels are among the files."""
    of_2007 = [file for file in files if not is_of_another_year(file)]
    label_files = {part: _label_files(of_2007, word) for part, word in _PARTS.items()}
    if not any(label_files.values()):
        if any(file.location.match("Main/*_trainval.txt") for file in files):
            raise InputError(f"{place}: these are the labels of another year. Give Pascal VOC 2007's.")
        return None
    for part, word in _PARTS.items():
        if not label_files[part]:
            raise InputError(f"{place}: Pascal VOC needs labels for trainval and test; {word} is missing.")
    ids, labels, names = zip(*map(_read_labels, label_files.values()), strict=True)
    if names[0] != names[1]:
        raise InputError(f"{place}: the labels of trainval and test do not have the same classes.")
    taken = [file for found in label_files.values() for file in found.values()]
    return Kit(dict(zip(_PARTS, ids, strict=True)), dict(zip(_PARTS, labels, strict=True)), names[0], taken)


def read_release(files: list[SourceFile], place: str, choices: Choices) -> Imported | None:
    """None unless this release is among the files."""
    if not (kit := read_kit(files, place)):
        return None
    single = {part: labels.sum(axis=1) == 1 for part, labels in kit.labels.items()}
    selection = " and ".join(
        f"{rows.sum():,} of {len(rows):,} {_PARTS[part]}" for part, rows in single.items()
    )
    selection += " items have exactly one class"

    others = [
        file
        for file in files
        if file not in kit.files and not is_among_release(file, _RELEASE_FOLDERS)
        if file.named or not is_of_another_year(file)
    ]
    choices.refuse("VOC's release has its own labels", "labels", "label_column", "no_labels")
    contents = gather(others, place, choices)
    if not any(parse_name(variable).part in _PARTS for variable in contents.variables):
        raise InputError(
            f"{place}: {selection}, but VOC's release has no features. Also give a file with I_tr, I_te, "
            "T_tr and T_te in the labels' order, or use `hashbench data fetch pascal-voc`."
        )
    for variable, values in contents.variables.items():
        rows = single.get(parse_name(variable).part)
        if rows is not None:
            contents.variables[variable] = chosen_items(values, len(rows), np.flatnonzero(rows))
    for part, labels in kit.labels.items():
        contents.variables[f"voc.labels_{part}"] = labels[single[part]]
    contents.variables["class_names"] = np.array(kit.class_names)
    imported = assemble(contents, replace(choices, labels="voc.labels_train"))
    return Imported(
        replace(imported.dataset, variant="single-label items"),
        imported.origins | {"labels": "VOC's classification labels"},
        [f"{selection}.", *imported.notes],
    )


def _label_files(files: list[SourceFile], word: str) -> dict[str, SourceFile]:
    """One table of all classes under the key "", or else the development kit's file for each class."""
    pattern = rf"(?:^|/)classification_{word}\.csv$|/Main/(\w+)_{word}\.txt$"
    found: dict[str, SourceFile] = {}
    for file in files:
        if match := re.search(pattern, f"/{file.location}", re.IGNORECASE):
            other = found.setdefault(match[1] or "", file)
            if other is not file and read_text(other) != read_text(file):
                raise InputError(f"{other} and {file} are different labels. Give only Pascal VOC 2007's.")
    return {"": found[""]} if "" in found else found


def _read_labels(files: dict[str, SourceFile]) -> tuple[list[str], Bits, list[str]]:
    """The images' ids, their labels and the classes."""
    if "" in files:
        table = read_table(files[""], "marks")
        ids: list[str] = next(
            (values.tolist() for name, values in table.variables.items() if name != "marks"), []
        )
        marks = table.variables.get("marks", np.empty(0))
        if not marks.size or not np.isin(marks, (-1, 0, 1)).all():
            raise InputError(
                f"{files['']}: each image needs a row with its name, then -1, 0 or 1 for each class."
            )
        return ids, marks >= 0, table.headings
    lists = {name: read_list(file, 2) for name, file in sorted(files.items())}
    ids = [image for image, _ in next(iter(lists.values()))]
    for name, rows in lists.items():
        if [image for image, mark in rows if mark in ("-1", "0", "1")] != ids:
            raise InputError(
                f"{files[name]}: it must list the same images as the other classes, each with -1, 0 or 1."
            )
    return ids, np.array([[mark != "-1" for _, mark in rows] for rows in lists.values()]).T, list(lists)
