"""Wiki's official release: raw_features.mat, with each item's ids and class in two lists."""

from dataclasses import replace

import numpy as np

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile, by_name
from hashbench.datasets.formats.text import read_list
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.variables import gather

_FEATURES, CLASSES_FILE = "raw_features.mat", "categories.list"
LIST_FILES = {"tr": "trainset_txt_img_cat.list", "te": "testset_txt_img_cat.list"}


def read_release(files: list[SourceFile], place: str, choices: Choices) -> Imported | None:
    """None unless this release is among the files."""
    found = by_name(files)
    if _FEATURES not in found or choices.labels:
        return None
    if not found[_FEATURES].member:  # the features alone have no labels, so look beside them
        beside = [found[_FEATURES].path.with_name(name) for name in (CLASSES_FILE, *LIST_FILES.values())]
        found = by_name([SourceFile(path) for path in beside if path.is_file()]) | found
    if not any(name in found for name in LIST_FILES.values()):
        return None
    contents = gather([found[_FEATURES]], place, choices)
    for part, name in LIST_FILES.items():
        if name not in found:
            raise InputError(f"{place}: Wiki's release also needs {name}.")
        rows = read_list(found[name], 3)
        contents.variables[f"ids_{part}"] = np.array([f"{text}+{image}" for text, image, _ in rows])
        if not all(row[2].isdecimal() and len(row[2]) < 9 for row in rows):
            raise InputError(f"{found[name]}: the third column must be a class number.")
        contents.variables[f"L_{part}"] = np.array([int(row[2]) for row in rows])
    if CLASSES_FILE in found:
        contents.variables["class_names"] = np.array([row[0] for row in read_list(found[CLASSES_FILE], 1)])
    imported = assemble(contents, choices)
    return replace(imported, origins=imported.origins | {"labels": ", ".join(LIST_FILES.values())})
