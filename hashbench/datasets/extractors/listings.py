"""Files that list the items: a table with a header, such as items.csv, or lines such as `a.jpg 0 1 0`."""

import os
import re
import shlex
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from hashbench.core.errors import InputError, suggest
from hashbench.core.labels import as_multi_hot
from hashbench.datasets.dataset import ROLES, Split
from hashbench.datasets.extractors.collection import labelled
from hashbench.datasets.extractors.photos import PHOTO_SUFFIXES, PhotoFinder, is_photo_name
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.text import read_text
from hashbench.datasets.importing.choices import refuse_options
from hashbench.datasets.importing.label_text import parse_labels
from hashbench.datasets.importing.layout import read_records
from hashbench.datasets.importing.names import LIKELY, SURE, Kind, highest, parse_heading, parse_name
from hashbench.datasets.importing.stated_splits import parse_split

ITEMS_FILE = "items.csv"
_COLUMNS: tuple[Kind, ...] = ("image", "text", "labels", "split")
_LIST_SUFFIXES = (".txt", ".list", ".lst", ".csv", ".tsv")
_NUMBERS = r"-?\d{1,9}(?:[ \t,;]+-?\d{1,9})*"
# A path, a separator and the labels. Any suffix may end a path that numbers follow.
_LIST_LINES = [
    re.compile(
        rf'"?(?P<path>[^\s"][^\t"]*?{suffix})"?(?:(?P<mark> *[\t,;]| )[ \t]*(?P<labels>{labels}))?',
        re.IGNORECASE,
    )
    for suffix, labels in [
        (f"(?:{'|'.join(map(re.escape, PHOTO_SUFFIXES))})", ".*?"),
        (r"\.[a-z]\w{1,4}(?=\s+-?\d)", _NUMBERS),
    ]
]
_SAMPLED_PATHS = 20


@dataclass(frozen=True)
class Columns:
    """The options that say how a listing is read. None goes by the usual names."""

    image_column: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    label_separator: str | None = None

    @property
    def given(self) -> list[str]:
        """The names of the options that are set."""
        return [name for name, value in asdict(self).items() if value is not None]


class _Row(NamedTuple):
    place: str  # its file and line
    image: str
    text: str
    labels: str
    split: str | None


def find_listings(files: list[SourceFile]) -> tuple[list[SourceFile], list[SourceFile]]:
    """Those that the user named, or else any items.csv; and those in a folder that are named for a part."""
    named = [file for file in files if file.named and not is_photo_name(file.location.name)]
    given = named or [file for file in files if file.location.name.lower() == ITEMS_FILE]
    found = [
        file
        for file in files
        if not given and file.location.suffix.lower() in _LIST_SUFFIXES
        if parse_name(file.location.stem).part in ROLES and file.size
    ]
    return given, found


def starts_with_photo(file: SourceFile) -> bool:
    """Whether a listing's first line is an item, and not a header."""
    return _is_list(read_text(file))


def read_listings(files: list[SourceFile], columns: Columns, find_photo: PhotoFinder) -> dict[str, Any]:
    """The parts of a `Collection`. With several files, each one's name says which part it lists."""
    items: list[_Row] = []
    numbers: dict[object, int] = {}
    members: dict[str, list[int]] = {}
    are_lists = []
    for role, file in _roles(files).items():
        are_lists.append(_is_list(text := read_text(file)))
        rows = _list_rows(file, text, columns) if are_lists[-1] else _table_rows(file, columns)
        paths = _without_foreign_folders([row.image for row in rows], find_photo)
        for row, path in zip(rows, paths, strict=True):
            # A training item that the database lists again is one item. A query that is listed again stays
            # an item of its own, for the check for copies to find.
            key = (path, row.text, role == "query") if role or are_lists[-1] else len(items)
            if (number := numbers.setdefault(key, len(items))) == len(items):
                items.append(row._replace(image=path))
            elif items[number].labels != row.labels:
                raise InputError(f"{row.place} gives {row.image} other labels than it had before.")
            members.setdefault(role, []).append(number)
    place = ", ".join(map(str, files))
    return {
        "paths": [item.image for item in items],
        "texts": [item.text for item in items],
        "split": _split(items, members, place),
        **_labels(items, place, columns.label_separator, is_list=all(are_lists)),
    }


def _roles(files: list[SourceFile]) -> dict[str, SourceFile]:
    """The files by part, in the order of their rows. A file that stands alone has no role."""
    if len(files) == 1:
        return {"": files[0]}
    roles = {parse_name(file.location.stem).part: file for file in files}
    if "validation" in roles and "query" not in roles:
        roles["query"] = roles.pop("validation")
    if len(roles) < len(files) or not roles.keys() <= set(ROLES) or "query" not in roles:
        raise InputError(
            f"the names of {', '.join(map(str, files))} do not make a split. Give one of them, or one list "
            "of queries (test.txt) with train.txt, database.txt or both."
        )
    return {role: roles[role] for role in ("database", "train", "query") if role in roles}


def _match_line(line: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(line.strip()) for form in _LIST_LINES)), None)


def _is_list(text: str) -> bool:
    return _match_line(text.lstrip().partition("\n")[0][:100_000]) is not None


def _list_rows(file: SourceFile, text: str, columns: Columns) -> list[_Row]:
    refuse_options([name for name in columns.given if name.endswith("column")], f"{file} has no header")
    rows = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip(" \t,;"):
            continue
        place = f"{file}: line {number}"
        if not (match := _match_line(line)):
            raise InputError(f"{place} is not a photo's path followed by its labels.")
        labels, mark = (match["labels"] or "").strip(" \t,;"), (match["mark"] or "").strip(" ")
        if re.fullmatch(_NUMBERS, unquoted := labels.replace('"', "")):
            separator = columns.label_separator or " "  # so that whichever the user names parts the numbers
            labels = (" " if separator == "none" else separator).join(re.findall(r"-?\d+", unquoted))
        elif mark and mark in re.sub(r'^".*"$', "", labels):
            raise InputError(f"{place} has several columns. Head them, as in: image{mark}text{mark}labels")
        rows.append(_Row(place, match["path"], "", labels.strip('"'), None))
    return rows


def _table_rows(file: SourceFile, columns: Columns) -> list[_Row]:
    given = dict(
        zip(_COLUMNS, (columns.image_column, columns.text_column, columns.label_column, None), strict=True)
    )
    wanted = {heading.lower() for heading in given.values() if heading}
    records = read_records(
        file, lambda cell: cell.lower() in wanted or any(_rank(cell, kind) for kind in _COLUMNS)
    )
    if not records:
        raise InputError(
            f"{file} lists no items under a header row. It should name the columns: {', '.join(_COLUMNS)}."
        )
    image, text, labels, split = (_column(file, list(records[0].cells), kind, given) for kind in _COLUMNS)
    if blank := [record.line for record in records if not record.cells[image]]:
        raise InputError(f"{file}: line {blank[0]} names no image.")
    return [
        _Row(
            f"{file}: line {record.line}",
            cells[image],
            cells.get(text, ""),
            cells.get(labels, ""),
            cells.get(split),
        )
        for record in records
        if (cells := record.cells)
    ]


def _rank(heading: str, kind: Kind) -> int:
    """A column that is headed by the kind's own name comes before any other."""
    rank = parse_heading(heading).rank(kind) if 1 < len(heading) < 30 else 0
    return SURE + 1 if heading.lower() == kind else rank if rank >= LIKELY else 0


def _column(file: SourceFile, headings: list[str], kind: Kind, given: dict[Kind, str | None]) -> str:
    """The heading of the column of this kind, or "" if there is none."""
    option = f"--{kind.removesuffix('s')}-column"
    if wanted := given[kind]:
        if not (found := [heading for heading in headings if heading.lower() == wanted.lower()]):
            raise InputError(f"{option}: {file} has no column {wanted!r}. {suggest(wanted, headings)}")
        return found[0]
    taken = {heading.lower() for heading in given.values() if heading}
    free = [heading for heading in headings if heading.lower() not in taken]
    if len(found := highest({heading: _rank(heading, kind) for heading in free})) == 1:
        return found[0]
    if found:
        options = " or ".join(f"{option} {shlex.quote(heading)}" for heading in found)
        way_out = "Rename all but one." if kind == "split" else f"Add {options}."
        raise InputError(f"{file}: any of {', '.join(found)} could be the {kind} column. {way_out}")
    if near := get_close_matches(kind, map(str.lower, free), n=1, cutoff=0.8):
        raise InputError(f"{file} has a column {near[0]!r} but no {kind!r}. Rename it.")
    if kind == "image":
        raise InputError(f"{file} has no column `image`. Name one of {', '.join(headings)} with {option}.")
    return ""


def _without_foreign_folders(paths: list[str], find_photo: PhotoFinder) -> list[str]:
    """Published lists often start with their author's own folders. Drop as many as finds the most photos."""

    def shortened(path: str, count: int) -> str:
        parts = PurePosixPath(path.replace("\\", "/")).parts
        return "/".join(parts[min(count, len(parts) - 1) :]) if count else path

    def n_found(count: int) -> int:
        photos = [find_photo(shortened(path, count)) for path in sample]
        # Path.is_file would raise where another's folder is forbidden.
        return sum(bool(photo.member) or os.path.isfile(photo.path) for photo in photos)  # noqa: PTH113

    sample = paths[:: max(1, len(paths) // _SAMPLED_PATHS)]
    count = max(range(max(len(re.split(r"[/\\]", path)) for path in sample)), key=n_found)
    return [shortened(path, count) for path in paths]


def _split(items: list[_Row], members: dict[str, list[int]], place: str) -> Split | None:
    if len(members) == 1:
        names = [item.split for item in items if item.split is not None]
        return parse_split(names, f"{place}: the column of the split") if names else None
    parts = {role: np.unique(numbers) for role, numbers in members.items()}
    searched = parts["database" if "database" in parts else "train"]
    return Split(parts.get("train", searched), parts["query"], searched)


def _labels(items: list[_Row], place: str, separator: str | None, *, is_list: bool) -> dict[str, Any]:
    cells = [item.labels for item in items]
    if is_list and any(cells) and not all(cells):
        raise InputError(f"{items[cells.index('')].place} is not a photo's path followed by its labels.")
    if not any(cells):
        refuse_options([] if separator is None else ["label_separator"], "there are no labels")
    if is_list and separator is None and all(re.fullmatch(_NUMBERS, cell) for cell in cells):
        return _numbered_labels(items)
    if is_list and len(set(cells)) == len(cells) >= 10:
        raise InputError(
            f"{place}: no two items share a label. If those are captions, add the header: image,text"
        )
    return labelled(parse_labels(cells, f"{place}: the labels", in_table=True, separator=separator))


def _numbered_labels(items: list[_Row]) -> dict[str, Any]:
    """Each line has a class number, or else a 0 or a 1 for each class."""
    rows = [list(map(int, item.labels.split())) for item in items]
    width = len(rows[0])
    for item, marks in zip(items, rows, strict=True):
        if len(marks) != width or (width > 1 and not {0, 1} >= set(marks)):
            raise InputError(
                f"{item.place} needs {width} labels like the first, each 0 or 1. "
                'For several class numbers on a line, add --label-separator " ".'
            )
    labels, class_names = as_multi_hot(np.array(rows) if width > 1 else np.array(rows)[:, 0])
    return {"labels": labels, "class_names": class_names}
