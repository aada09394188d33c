"""MIRFlickr-25000's release: meta/tags/tags<N>.txt for each photo, and a list of photos for each concept."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Bits
from hashbench.core.errors import InputError
from hashbench.datasets.damage import reading
from hashbench.datasets.formats.sources import SourceFile, by_name, is_among_release
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import chosen_items
from hashbench.datasets.importing.variables import gather

_CONCEPT_WORDS = (
    "animals baby bird car clouds dog female flower food indoor lake male night people plant_life portrait "
    "river sea sky structures sunset transport tree water"
)
CONCEPTS = _CONCEPT_WORDS.split()
_LEAST_PHOTOS_PER_TAG = 20
_RELEASE_FOLDERS = {"meta", "doc"}


def read_annotations(files: list[SourceFile], place: str) -> tuple[list[set[bytes]], Bits] | None:
    """Each photo's common tags, and its labels by CONCEPTS. None unless the release is among the files."""
    tag_files = {
        int(match[1]): file
        for file in files
        if (match := re.search(r"(?:^|/)tags/tags(\d{1,9})\.txt$", str(file.location)))
    }
    if not tag_files:
        return None
    if sorted(tag_files) != list(range(1, len(tag_files) + 1)):
        raise InputError(f"{place}: some of tags1.txt to tags{max(tag_files)}.txt are missing.")
    found = by_name(files)
    if missing := [f"{concept}.txt" for concept in CONCEPTS if f"{concept}.txt" not in found]:
        raise InputError(f"{place}: MIRFlickr also needs the zip of annotations; {missing[0]} is missing.")

    n_photos = len(tag_files)
    labels = np.zeros((n_photos, len(CONCEPTS)), dtype=bool)
    for column, concept in enumerate(CONCEPTS):
        numbers = _lines(file := found[f"{concept}.txt"])
        if not all(number.isdigit() and len(number) < 10 and int(number) in tag_files for number in numbers):
            raise InputError(f"{file}: each line must be the number of a photo, from 1 to {n_photos:,}.")
        labels[[int(number) - 1 for number in numbers], column] = True
    tags = [_lines(tag_files[number]) for number in sorted(tag_files)]
    counts = Counter(tag for some in tags for tag in some)
    return [{tag for tag in some if counts[tag] >= _LEAST_PHOTOS_PER_TAG} for some in tags], labels


def read_release(files: list[SourceFile], place: str, choices: Choices) -> Imported | None:
    """None unless this release is among the files."""
    if not (annotated := read_annotations(files, place)):
        return None
    tags, labels, n_photos = _tag_matrix(annotated[0]), annotated[1], len(annotated[0])
    kept = np.flatnonzero(labels.any(axis=1) & (np.diff(tags.indptr) > 0))
    if not len(kept):
        raise InputError(f"{place}: no labelled photo has a tag that {_LEAST_PHOTOS_PER_TAG} photos share.")

    annotations = {f"{concept}{ending}.txt" for concept in CONCEPTS for ending in ("", "_r1")}
    others = [
        file
        for file in files
        if file.location.name not in annotations and not is_among_release(file, _RELEASE_FOLDERS)
    ]
    contents = gather(others, place, choices)
    contents.variables |= {"tags": tags, "labels": labels, "ids": np.arange(1, n_photos + 1)}
    for variable, values in contents.variables.items():
        contents.variables[variable] = chosen_items(values, n_photos, kept)
    contents.variables["class_names"] = np.array(CONCEPTS)
    imported = assemble(contents, choices)
    variant = f"photos with a label and one of the tags that at least {_LEAST_PHOTOS_PER_TAG} photos have"
    notes = [f"{len(kept):,} of {n_photos:,} are {variant}.", *imported.notes]
    return Imported(replace(imported.dataset, variant=variant), imported.origins, notes)


def _lines(file: SourceFile) -> set[bytes]:
    """As bytes: tags are only counted, so their encoding does not matter. A photo may have none."""
    with reading(file, "file"), file.open() as stream:
        return {line.strip() for line in stream.read().splitlines()} - {b""}


def _tag_matrix(photos: list[set[bytes]]) -> sparse.csr_array:
    common = sorted(set().union(*photos))
    columns = {tag: column for column, tag in enumerate(common)}
    rows = [sorted(columns[tag] for tag in tags) for tags in photos]
    indices = np.array([column for row in rows for column in row], dtype=np.int64)
    parts = (np.ones(len(indices), dtype=np.float32), indices, np.cumsum([0, *map(len, rows)]))
    return sparse.csr_array(parts, shape=(len(photos), len(common)))
