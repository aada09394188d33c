"""The layouts that a collection is read from: an items file, list files, or a dataset's own release."""

import html
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from hashbench.core.errors import InputError
from hashbench.core.labels import as_multi_hot
from hashbench.datasets.catalogue import CATALOGUE
from hashbench.datasets.dataset import ROLES, Split
from hashbench.datasets.extractors.collection import Collection
from hashbench.datasets.extractors.photos import PhotoFinder
from hashbench.datasets.formats.sources import SourceFile, by_name, list_files
from hashbench.datasets.formats.text import read_list, read_records, read_text
from hashbench.datasets.importing.columns import parse_labels, parse_split
from hashbench.datasets.importing.names import is_split_heading, parse_name
from hashbench.datasets.importing.releases import mirflickr, pascal_voc, wiki

COLUMNS = ("image", "text", "labels", "split")
ITEMS_FILE = "items.csv"
_OTHER_NAMES = {
    "text": ("caption", "captions", "tags", "keywords", "description"),
    "labels": ("class", "classes", "category", "categories"),
}
_LIST_SUFFIXES = (".txt", ".list", ".lst")
_LIST_LINE = re.compile(r"(\S.*?\.[A-Za-z]\w{1,4})((?:[ \t]+-?\d{1,9})+)")  # a path, then its labels


@dataclass(frozen=True)
class _Sources:
    """What the user gave."""

    files: list[SourceFile]
    place: str  # for messages
    name: str  # for captions, so without folders
    photos: Path | None
    stack: ExitStack

    def collection(self, root: Path, paths: list[str], **parts: Any) -> Collection:
        """`root` is where the layout has its photos, unless the user has said otherwise."""
        root = self.photos or root
        find_photo = PhotoFinder(root, self.stack)
        parts.setdefault("texts", [""] * len(paths))
        return Collection(self.name, root, paths, [find_photo(path) for path in paths], **parts)

    def release(self, dataset: str, photos: Sequence[str], **parts: Any) -> Collection:
        """Of a catalogue entry, whose photos are found by their file names."""
        found = by_name(self.files)
        located = {name: Path(str(found[name.lower()])) for name in photos if name.lower() in found}
        if not located and not self.photos:
            raise InputError(f"{self.place} has {dataset}'s labels, but no photos such as {photos[0]}.")
        root = Path(os.path.commonpath([path.absolute().parent for path in located.values()] or [Path()]))
        paths = [
            located[name].absolute().relative_to(root).as_posix() if name in located else name
            for name in photos
        ]
        return self.collection(root, paths, citation=CATALOGUE[dataset].citation, **parts)


def read_collection(paths: Sequence[Path], stack: ExitStack, photos: Path | None = None) -> Collection:
    """From files, folders and zips, which stay open until `stack` closes. `photos` is where paths start."""
    if tars := [path for path in paths if {".tar", ".tgz"} & set(path.suffixes) and path.is_file()]:
        raise InputError(f"only zips are read as they are. Run `tar xf {tars[0]}`, and give its folder.")
    place, name = ", ".join(map(str, paths)), ", ".join(path.resolve().name for path in paths)
    sources = _Sources(list_files(paths, stack), place, name, photos, stack)
    for read in (_from_items_file, _from_mirflickr, _from_voc, _from_wiki, _from_list_files):
        if collection := read(sources):
            return collection
    raise InputError(
        f"{place} has no {ITEMS_FILE}, no list files such as train.txt, and no release of Wiki, MIRFlickr or "
        f"VOC 2007. Write an {ITEMS_FILE} with the columns image, text and labels."
    )


def _from_items_file(sources: _Sources) -> Collection | None:
    named = [file for file in sources.files if file.named and not _is_list_file(file)]
    found = named or [file for file in sources.files if file.location.name.lower() == ITEMS_FILE]
    if not found:
        return None
    if len(found) > 1:
        raise InputError(f"{found[0]} and {found[1]} would each list the items. Give one of them.")
    (file,) = found
    if not (records := read_records(file, COLUMNS)):
        raise InputError(f"{file} lists no items.")
    headings = list(records[0].cells)
    split_heading = next(filter(is_split_heading, headings), "split")
    _check_headings(file, ["split" if heading == split_heading else heading for heading in headings])
    if blank := [record.line for record in records if not record.cells["image"]]:
        raise InputError(f"{file}: line {blank[0]} names no image.")
    paths, texts, labels, parts = (
        [record.cells.get(heading, "") for record in records] for heading in (*COLUMNS[:3], split_heading)
    )
    return sources.collection(
        Path(str(file)).parent,
        paths,
        texts=texts,
        split=parse_split(parts, f"{file}: column {split_heading}") if split_heading in headings else None,
        **_labelled(parse_labels(labels, f"{file}: column labels")),
    )


def _check_headings(file: SourceFile, headings: list[str]) -> None:
    if "image" not in headings:
        raise InputError(f"{file} has no column `image`. Its columns are: {', '.join(headings)}.")
    others = [heading for heading in headings if heading not in COLUMNS]
    for column in set(COLUMNS).difference(headings):
        near = get_close_matches(column, others, n=1, cutoff=0.8)
        near += [heading for heading in others if heading in _OTHER_NAMES.get(column, ())]
        if near:
            raise InputError(f"{file} has a column {near[0]!r} but no {column!r}. Rename it.")


def _labelled(names: list[list[str]]) -> dict[str, Any]:
    if not any(names):
        return {"labels": np.zeros((len(names), 0), dtype=bool), "class_names": []}
    labels, class_names = as_multi_hot(np.fromiter(names, dtype=object, count=len(names)))
    return {"labels": labels, "class_names": class_names}


def _is_list_file(file: SourceFile) -> bool:
    if file.location.suffix.lower() not in _LIST_SUFFIXES:
        return False
    if not file.named and parse_name(file.location.stem).part not in ROLES:
        return False
    return bool(_LIST_LINE.fullmatch(read_text(file).lstrip().partition("\n")[0].strip()))


def _from_list_files(sources: _Sources) -> Collection | None:
    """Lines of `path 0 1 0` or `path 7`. A file's name says whether it lists training items or queries."""
    if not (files := list(filter(_is_list_file, sources.files))):
        return None
    roles = _list_roles(files)
    # A query that is also listed elsewhere stays an item of its own, for the check of leaks to find.
    items: dict[tuple[str, bool], tuple[int, list[int]]] = {}
    rows: dict[str, list[int]] = {role: [] for role in roles}
    width = 0
    for role, file in roles.items():
        for number, line in enumerate(map(str.strip, read_text(file).split("\n")), start=1):
            if not line:
                continue
            if not (match := _LIST_LINE.fullmatch(line)):
                raise InputError(f"{file}: line {number} is not a photo's path followed by its labels.")
            marks = list(map(int, match[2].split()))
            if len(marks) != (width := width or len(marks)) or (width > 1 and not {0, 1} >= set(marks)):
                raise InputError(f"{file}: line {number} needs {width} labels like the first, each 0 or 1.")
            row, earlier = items.setdefault((match[1], role == "query"), (len(items), marks))
            if earlier != marks:
                raise InputError(f"{file}: line {number} gives {match[1]} other labels than it had before.")
            rows[role].append(row)
    matrix = np.array([marks for _, marks in items.values()])
    labels, class_names = as_multi_hot(matrix if width > 1 else matrix[:, 0])
    parts = {role: np.unique(listed) for role, listed in rows.items()}
    split = None
    if len(parts) > 1:
        searched = parts["database" if "database" in parts else "train"]
        split = Split(parts.get("train", searched), parts["query"], searched)
    root = Path(str(files[0])).parent
    paths = _without_foreign_folders(
        [path for path, _ in items], PhotoFinder(sources.photos or root, sources.stack)
    )
    return sources.collection(root, paths, labels=labels, class_names=class_names, split=split)


def _list_roles(files: list[SourceFile]) -> dict[str, SourceFile]:
    """In the order of their rows. A list that stands alone has no role."""
    if len(files) == 1:
        return {"": files[0]}
    roles = {parse_name(file.location.stem).part: file for file in files}
    if len(roles) < len(files) or not roles.keys() <= set(ROLES) or "query" not in roles:
        raise InputError(
            f"the names of {', '.join(map(str, files))} do not make a split. Give one list of queries "
            "(test.txt), with train.txt, database.txt or both."
        )
    return {role: roles[role] for role in ("database", "train", "query") if role in roles}


def _without_foreign_folders(paths: list[str], find_photo: PhotoFinder) -> list[str]:
    """Published lists often start with their author's own folders. The first photo shows how many."""
    first = PurePosixPath(paths[0].replace("\\", "/")).parts
    for count in range(len(first)):
        photo = find_photo(str(PurePosixPath(*first[count:])))
        if photo.member or os.path.isfile(photo.path):  # noqa: PTH113, as another's folder may be forbidden
            prefix = f"{PurePosixPath(*first[:count])}".rstrip("/") + "/"
            return [path.replace("\\", "/").removeprefix(prefix) if count else path for path in paths]
    return paths


def _from_wiki(sources: _Sources) -> Collection | None:
    """Each line of a list has a text's id, an image's id and a class number from 1."""
    files = by_name(sources.files)
    if not all(name in files for name in wiki.LIST_FILES.values()):
        return None
    train, query = (read_list(files[name], 3) for name in wiki.LIST_FILES.values())
    text_ids, image_ids, numbers = zip(*train, *query, strict=True)
    if missing := [name for name in text_ids if f"{name}.xml".lower() not in files]:
        raise InputError(f"{sources.place} lists {missing[0]}.xml, but does not have it.")
    labels = _labelled([[number] for number in numbers])
    if wiki.CLASSES_FILE in files:
        names = {str(n): row[0] for n, row in enumerate(read_list(files[wiki.CLASSES_FILE], 1), start=1)}
        labels["class_names"] = [names.get(number, number) for number in labels["class_names"]]
    return sources.release(
        "wiki",
        [f"{name}.jpg" for name in image_ids],
        texts=[_article(files[f"{name}.xml".lower()]) for name in text_ids],
        split=_training_then_queries(len(train), len(query)),
        **labels,
    )


def _article(file: SourceFile) -> str:
    """By pattern, since an article may hold a bare `&`. Attributes are dropped: one of them is the class."""
    with file.open() as stream:
        document = stream.read().decode(errors="replace").replace("<![CDATA[", "")
    body = re.search(r"<text\b[^>]*>(.*)</text>", document, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[/?\w][^<>]*>", " ", body[1] if body else document))


def _from_mirflickr(sources: _Sources) -> Collection | None:
    """The usual 20,015 photos: those with a label, and with one of the common tags, which are their text."""
    if not (annotations := mirflickr.read_annotations(sources.files, sources.place)):
        return None
    tags, labels = annotations
    kept = [row for row in range(len(tags)) if tags[row] and labels[row].any()]
    return sources.release(
        "mirflickr",
        [f"im{row + 1}.jpg" for row in kept],
        texts=[b" ".join(sorted(tags[row])).decode(errors="backslashreplace") for row in kept],
        labels=labels[kept],
        class_names=mirflickr.CONCEPTS,
    )


def _from_voc(sources: _Sources) -> Collection | None:
    """All of trainval and test, with no text: the names of a photo's objects are its labels."""
    if not (kit := pascal_voc.read_kit(sources.files, sources.place)):
        return None
    train, query = kit.ids["train"], kit.ids["query"]
    return sources.release(
        "pascal-voc",
        [f"{name}.jpg" for name in [*train, *query]],
        labels=np.vstack([kit.labels["train"], kit.labels["query"]]),
        class_names=kit.class_names,
        split=_training_then_queries(len(train), len(query)),
    )


def _training_then_queries(n_train: int, n_query: int) -> Split:
    return Split(np.arange(n_train), np.arange(n_train, n_train + n_query), np.arange(n_train))
